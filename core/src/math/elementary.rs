//! Minimax polynomials for the elementary functions. Bounds are stated on the public wrappers.

use super::lanes::{Floats, Simd, Uints};
use core::f32::consts::{FRAC_2_PI, FRAC_PI_2, LOG2_E, PI};

/// Adding 1.5 * 2^23 rounds to an integer and leaves it in the low bits of the sum.
pub(crate) const ROUNDER: f32 = 12_582_912.0;

#[inline(always)]
pub(crate) fn sin_cos<S: Simd>(x: Floats<S>) -> (Floats<S>, Floats<S>) {
    let rounded = x * FRAC_2_PI + ROUNDER;
    let (quadrant, k) = (rounded.to_bits(), rounded - ROUNDER);
    // Pi / 2 in pieces so short that their products with k are exact.
    let r = x - k * 1.570_312_5 - k * 4.806_518_6e-4 - k * 3.173_947_3e-6 - k * 9.920_935e-10;
    let z = r * r;
    let sin = ((z * -1.950_524e-4 + 8.332_09e-3) * z - 0.166_666_54) * z * r + r;
    let cos = (((z * 2.437_514_4e-5 - 1.388_660_2e-3) * z + 4.166_662e-2) * z - 0.5) * z + 1.0;
    let even = (quadrant & 1).eq(0);
    (
        (sin.only(even, cos).to_bits() ^ ((quadrant & 2) << 30)).bits_as_float(),
        (cos.only(even, sin).to_bits() ^ (((quadrant + 1) & 2) << 30)).bits_as_float(),
    )
}

/// `2^fraction * 2^k` for a fraction within 1/2, where `x` is their sum.
#[inline(always)]
fn scaled_exp2<S: Simd>(x: Floats<S>, fraction: Floats<S>, k: Uints<S>) -> Floats<S> {
    let f = fraction;
    let high = (f * 1.535_336_2e-4 + 1.339_887_5e-3) * f + 9.618_437e-3;
    let power =
        (((high * f + 5.550_332_4e-2) * f + 0.240_226_48) * f + core::f32::consts::LN_2) * f + 1.0;
    let scaled = (power.to_bits() + (k << 23)).bits_as_float();
    // Out of range, x + infinity keeps a NaN and overflows the rest.
    scaled.only(x.lt(128.0), x + f32::INFINITY).only(!x.lt(-126.0), 0.0)
}

#[inline(always)]
pub(crate) fn exp2<S: Simd>(x: Floats<S>) -> Floats<S> {
    let rounded = x + ROUNDER;
    scaled_exp2(x, x - (rounded - ROUNDER), rounded.to_bits())
}

#[inline(always)]
pub(crate) fn exp<S: Simd>(x: Floats<S>) -> Floats<S> {
    let exponent = x * LOG2_E;
    let rounded = exponent + ROUNDER;
    let k = rounded - ROUNDER;
    // Reducing by ln 2 in two pieces keeps the rounding of `exponent` out of the result.
    let reduced = x - k * 0.693_359_4 + k * 2.121_944_4e-4;
    scaled_exp2(exponent, reduced * LOG2_E, rounded.to_bits())
}

#[inline(always)]
pub(crate) fn log2<S: Simd>(x: Floats<S>) -> Floats<S> {
    // Splits x into 2^exponent and a mantissa between sqrt(1/2) and sqrt(2).
    const SQRT_HALF_BITS: u32 = 0x3f35_04f3;
    let shifted = x.to_bits() + (0x3f80_0000 - SQRT_HALF_BITS);
    let exponent = ((shifted >> 23) - 127).to_float();
    let mantissa = ((shifted & 0x007f_ffff) + SQRT_HALF_BITS).bits_as_float();
    let s = (mantissa - 1.0) / (mantissa + 1.0);
    let z = s * s;
    let log = (((z * 0.431_791_5 + 0.576_712_25) * z + 0.961_798_85) * z + 2.885_39) * s + exponent;
    log.only(x.lt(f32::INFINITY), x).only(!x.lt(f32::MIN_POSITIVE), f32::NEG_INFINITY)
}

#[inline(always)]
pub(crate) fn pow<S: Simd>(x: Floats<S>, y: Floats<S>) -> Floats<S> {
    exp2(y * log2(x)).only(!y.eq(0.0), 1.0)
}

#[inline(always)]
pub(crate) fn atan2<S: Simd>(y: Floats<S>, x: Floats<S>) -> Floats<S> {
    let (small, large) = (x.abs().min(y.abs()), x.abs().max(y.abs()));
    let t = (small / large).only(large.gt(0.0), 0.0);
    let z = t * t;
    let high = ((z * 2.974_586_6e-3 - 1.658_116_8e-2) * z + 4.355_351_6e-2) * z - 7.580_576e-2;
    let low =
        (((high * z + 0.106_789_395) * z - 0.142_142_09) * z + 0.199_941_37) * z - 0.333_331_67;
    let angle = low * z * t + t;
    let angle = (FRAC_PI_2 - angle).only(y.abs().gt(x.abs()), angle);
    let angle = (PI - angle).only(x.lt(0.0), angle);
    (-angle).only(y.lt(0.0), angle)
}

/// A smooth wave of period 2 between -1 and 1, much cheaper than a sine.
#[inline(always)]
pub(crate) fn wave<S: Simd>(x: Floats<S>) -> Floats<S> {
    // Adding 1.5 * 2^24 rounds to an even number.
    let centred = x - (x + 25_165_824.0 - 25_165_824.0);
    centred * 4.0 * (1.0 - centred.abs())
}
