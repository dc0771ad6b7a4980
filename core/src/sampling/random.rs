//! The counter-based hash, and the distributions drawn from it.

// The distributions serve the tracer, which needs `alloc`.
#![cfg_attr(not(feature = "alloc"), allow(dead_code))]

use crate::math::elementary::{log2, sin_cos};
use crate::math::lanes::{Floats, Simd, Uints};
use crate::math::vector::Vecs;
use core::f32::consts::{LN_2, TAU};

const GOLDEN: u32 = 0x9e37_79b9;

/// An invertible mix, with the multipliers that Chris Wellons found for `lowbias32`.
#[inline(always)]
pub(crate) fn mix<S: Simd>(x: Uints<S>) -> Uints<S> {
    let x = (x ^ (x >> 16)) * 0x7feb_352d;
    let x = (x ^ (x >> 15)) * 0x846c_a68b;
    x ^ (x >> 16)
}

/// The part of the hash that all draws of one item share.
#[inline(always)]
pub(crate) fn item_key<S: Simd>(seed: u32, item: Uints<S>) -> Uints<S> {
    let seed = mix(Uints::splat(item.simd(), seed ^ GOLDEN));
    mix(item + seed) ^ seed
}

#[inline(always)]
pub(crate) fn draw_bits<S: Simd>(key: Uints<S>, draw: u32) -> Uints<S> {
    mix(key + draw.wrapping_mul(GOLDEN))
}

#[inline(always)]
pub(crate) fn to_unit<S: Simd>(bits: Uints<S>) -> Floats<S> {
    (bits >> 8).to_float() * (1.0 / 16_777_216.0)
}

/// Where in its pixel a sample falls: first the centre, then the R2 sequence, which fills the
/// square evenly, shifted at random for each pixel.
#[inline(always)]
pub(crate) fn pixel_jitter<S: Simd>(key: Uints<S>, sample: u32) -> (Floats<S>, Floats<S>) {
    if sample == 0 {
        let centre = Floats::splat(key.simd(), 0.5);
        return (centre, centre);
    }
    (
        to_unit(draw_bits(key, 0) + sample.wrapping_mul(0xc13f_a9a9)),
        to_unit(draw_bits(key, 1) + sample.wrapping_mul(0x91e1_0da5)),
    )
}

/// Maps the unit square evenly onto the unit sphere.
#[inline(always)]
pub(crate) fn sphere_point<S: Simd>(u: Floats<S>, v: Floats<S>) -> Vecs<S> {
    let y = 1.0 - u * 2.0;
    let ring = (1.0 - y * y).sqrt();
    let (sin, cos) = sin_cos(v * TAU);
    Vecs::new(ring * cos, y, ring * sin)
}

/// Three independent standard normal numbers, by Box and Muller, from four draws.
#[inline(always)]
pub(crate) fn gaussian_vector<S: Simd>(key: Uints<S>, draw: u32) -> Vecs<S> {
    let first = (log2(1.0 - to_unit(draw_bits(key, draw))) * (-2.0 * LN_2)).sqrt();
    let second = (log2(1.0 - to_unit(draw_bits(key, draw + 1))) * (-2.0 * LN_2)).sqrt();
    let (sin, cos) = sin_cos(to_unit(draw_bits(key, draw + 2)) * TAU);
    let (other, _) = sin_cos(to_unit(draw_bits(key, draw + 3)) * TAU);
    Vecs::new(first * cos, first * sin, second * other)
}
