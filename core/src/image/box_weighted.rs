//! The exact box blur's steps for whole vectors of pixels whose colour is weighted by alpha, in
//! 32-bit sums.

use super::sample::{Alpha, load_bits, store_bits};
use super::{Layout, Sample};
use crate::math::lanes::{Simd, Uints, lanes};

#[inline(always)]
fn weighted_vector<S: Simd, T: Sample>(simd: S, alpha: &Alpha<S>, samples: &[T]) -> Uints<S> {
    let values = load_bits(simd, samples);
    values.only(alpha.is_alpha, values * alpha.spread(values))
}

/// Adds one row and takes another away. Returns the number of samples that it has dealt with.
#[inline(always)]
pub(super) fn slide_vectors<S: Simd, T: Sample>(
    simd: S,
    layout: Layout,
    columns: &mut [u32],
    entering: &[T],
    leaving: &[T],
) -> usize {
    let (alpha, len) = (Alpha::new(simd, layout.channels.count()), lanes::<S>());
    for ((sums, entering), leaving) in
        columns.chunks_exact_mut(len).zip(entering.chunks_exact(len)).zip(leaving.chunks_exact(len))
    {
        (Uints::load(simd, sums) + weighted_vector(simd, &alpha, entering)
            - weighted_vector(simd, &alpha, leaving))
        .store(sums);
    }
    entering.len() / len * len
}

/// Turns windows into rounded means. Returns the samples that it has made.
#[inline(always)]
pub(super) fn divide_vectors<S: Simd, T: Sample>(
    simd: S,
    layout: Layout,
    [windows, counts]: [&[u32]; 2],
    target: &mut [T],
) -> usize {
    let (alpha, len) = (Alpha::new(simd, layout.channels.count()), lanes::<S>());
    let windows = windows.chunks_exact(len).zip(counts.chunks_exact(len));
    for (samples, (sums, counts)) in target.chunks_exact_mut(len).zip(windows) {
        let sums = Uints::load(simd, sums);
        let counts = Uints::load(simd, counts).only(alpha.is_alpha, alpha.spread(sums));
        // The guess is the mean or one less, and a transparent window has 0 over 1.
        let (counts, dividends) = (counts.only(counts.gt(0), 1), sums + (counts >> 1));
        let guess = (dividends.to_float() / counts.to_float() * 0.999_999).truncate();
        store_bits(guess.only((dividends - guess * counts).lt(counts), guess + 1), samples);
    }
    target.len() / len * len
}
