//! Short runs of records, across lanes.

use super::lanes::{Floats, MAX_LANES, Simd, lanes};
use bytemuck::Pod;

/// Loads up to a vector of records of `N` words, as one vector a word. Other lanes are 0.
#[inline(always)]
pub(crate) fn load<S: Simd, const N: usize>(simd: S, records: &[impl Pod]) -> [Floats<S>; N] {
    let words: &[f32] = bytemuck::cast_slice(records);
    if words.len() == N * lanes::<S>() {
        return Floats::load_interleaved(simd, words);
    }
    let mut padded = [[0.0; N]; MAX_LANES];
    padded.as_flattened_mut()[..words.len()].copy_from_slice(words);
    Floats::load_interleaved(simd, padded.as_flattened())
}

/// The inverse of [`load`].
#[cfg(feature = "alloc")]
#[inline(always)]
pub(crate) fn store<S: Simd, const N: usize>(rows: [Floats<S>; N], records: &mut [impl Pod]) {
    let words: &mut [f32] = bytemuck::cast_slice_mut(records);
    if words.len() == N * lanes::<S>() {
        return Floats::store_interleaved(rows, words);
    }
    let mut padded = [[0.0; N]; MAX_LANES];
    Floats::store_interleaved(rows, padded.as_flattened_mut());
    words.copy_from_slice(&padded.as_flattened()[..words.len()]);
}
