//! Random numbers and sample patterns.
//!
//! There is no generator state: a number is a hash of (seed, item, draw), so it does not depend
//! on which thread, lane or device asks for it.

mod fibonacci;
pub(crate) mod random;

pub use fibonacci::Fibonacci;

use crate::math::lanes::Uints;
use fearless_simd::Fallback;

/// 32 random bits: draw number `draw` of `item`, such as a pixel or a particle.
pub fn random_bits(seed: u32, item: u32, draw: u32) -> u32 {
    let key = random::item_key(seed, Uints::splat(Fallback::new(), item));
    random::draw_bits(key, draw).lane(0)
}

/// [`random_bits`] as a multiple of 2^-24 in `[0, 1)`.
pub fn random_unit(seed: u32, item: u32, draw: u32) -> f32 {
    random::to_unit(Uints::splat(Fallback::new(), random_bits(seed, item, draw))).lane(0)
}
