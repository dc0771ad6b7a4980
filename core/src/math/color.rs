//! Transfer functions and pixel packing.

use super::elementary::pow;
use super::lanes::{Floats, Simd, Uints};
use super::vector::Vecs;

#[inline(always)]
pub(crate) fn linear_to_srgb<S: Simd>(linear: Floats<S>) -> Floats<S> {
    let curve = pow(linear, Floats::splat(linear.simd(), 1.0 / 2.4)) * 1.055 - 0.055;
    curve.only(linear.gt(0.003_130_8), linear * 12.92)
}

#[inline(always)]
pub(crate) fn srgb_to_linear<S: Simd>(encoded: Floats<S>) -> Floats<S> {
    let curve = pow((encoded + 0.055) / 1.055, Floats::splat(encoded.simd(), 2.4));
    curve.only(encoded.gt(0.040_45), encoded / 12.92)
}

#[inline(always)]
fn to_byte<S: Simd>(value: Floats<S>) -> Uints<S> {
    (value.saturate() * 255.0 + 0.5).truncate()
}

/// Clamps and rounds a colour to `0xFFRRGGBB`.
#[inline(always)]
pub(crate) fn pack_pixel<S: Simd>(color: Vecs<S>) -> Uints<S> {
    (to_byte(color.x) << 16) | (to_byte(color.y) << 8) | to_byte(color.z) | 0xff00_0000
}

/// Clamps and rounds to four bytes, from the lowest.
#[inline(always)]
#[cfg(feature = "alloc")]
pub(crate) fn pack_bytes<S: Simd>(first: Vecs<S>, last: Floats<S>) -> Uints<S> {
    to_byte(first.x) | (to_byte(first.y) << 8) | (to_byte(first.z) << 16) | (to_byte(last) << 24)
}

/// Up to half an 8-bit step either way, which hides the bands in a smooth gradient.
#[inline(always)]
pub(crate) fn dither<S: Simd>(x: Uints<S>, y: u32) -> Floats<S> {
    (x * 0xc13f_a9a9 + y.wrapping_mul(0x91e1_0da5)).to_float() * (1.0 / 255.0 / 4_294_967_296.0)
}

#[inline(always)]
fn develop_channel<S: Simd>(light: Floats<S>) -> Floats<S> {
    let over = (light - 0.6).max(0.0);
    let root = (light.max(0.0).min(0.6) + over / (1.0 + over * 2.5)).sqrt();
    (((root * 0.11093661 - 0.011844838) * root - 0.39010736) * root + 1.323937) * root - 0.030323854
}

/// Eases light above 0.6 toward 1, and encodes it with a short polynomial that is within two
/// 8-bit steps of sRGB.
#[inline(always)]
pub(crate) fn develop<S: Simd>(light: Vecs<S>) -> Vecs<S> {
    Vecs::new(develop_channel(light.x), develop_channel(light.y), develop_channel(light.z))
}
