//! The sums of the exact box blur, a vector of samples at a time: columns that slide down the
//! image, and a window that slides along them.

use super::Sample;
use super::sample::{Alpha, earlier, load_bits};
use crate::math::lanes::{Simd, lanes};
use bytemuck::Pod;
use fearless_simd::prelude::*;

/// An unsigned sum. All its arithmetic wraps.
pub(super) trait Sum: Pod + SimdIntElement + Into<u64> {
    fn of(value: u64) -> Self;
}

macro_rules! sum {
    ($($Type:ty),*) => {$(
        impl Sum for $Type {
            #[inline(always)]
            fn of(value: u64) -> Self {
                value as Self
            }
        }
    )*};
}
sum!(u16, u32, u64);

/// A vector of sums from the start of `values`.
#[inline(always)]
pub(super) fn widen<S: Simd, A: Sum, T: Copy>(
    simd: S,
    values: &[T],
    bits: impl Fn(T) -> u64,
) -> A::Native<S> {
    let values = &values[..A::Native::<S>::LEN];
    A::Native::<S>::from_fn(
        simd,
        #[inline(always)]
        |lane| A::of(bits(values[lane])),
    )
}

/// Adds some pixels of one row to the column sums, and takes those of another away. `ALPHA` is the
/// number of channels if the last one weights the others, and else 1.
#[inline(always)]
pub(super) fn slide_pixels<T: Sample, A: Sum, const ALPHA: usize>(
    columns: &mut [A],
    [entering, leaving]: [&[T]; 2],
) {
    let term = |pixel: &[T; ALPHA], channel: usize| {
        u64::from(
            pixel[channel].bits() * if channel == ALPHA - 1 { 1 } else { pixel[ALPHA - 1].bits() },
        )
    };
    let pixels = entering.as_chunks().0.iter().zip(leaving.as_chunks().0);
    for (sums, (entering, leaving)) in columns.as_chunks_mut::<ALPHA>().0.iter_mut().zip(pixels) {
        for (channel, sum) in sums.iter_mut().enumerate() {
            let change = term(entering, channel).wrapping_sub(term(leaving, channel));
            *sum = A::of(change.wrapping_add((*sum).into()));
        }
    }
}

/// [`slide_pixels`] for a whole vector of samples.
#[inline(always)]
pub(super) fn slide_vector<S: Simd, T: Sample, A: Sum, const ALPHA: usize>(
    simd: S,
    columns: &mut [A],
    [entering, leaving]: [&[T]; 2],
) {
    let len = A::Native::<S>::LEN;
    if ALPHA == 1 {
        for (index, sums) in columns.chunks_exact_mut(len).enumerate() {
            let bits = |sample: T| sample.bits().into();
            let change = widen::<S, A, T>(simd, &entering[index * len..], bits)
                - widen::<S, A, T>(simd, &leaving[index * len..], bits);
            (A::Native::<S>::from_slice(simd, sums) + change).store_slice(sums);
        }
        return;
    }
    let alpha = Alpha::new(simd, ALPHA);
    let terms = {
        #[inline(always)]
        |samples: &[T]| {
            let values = load_bits(simd, samples);
            values.only(alpha.is_alpha, values * alpha.spread(values)).0
        }
    };
    for (index, sums) in columns.chunks_exact_mut(lanes::<S>()).enumerate() {
        let at = index * lanes::<S>();
        let (added, taken) = (terms(&entering[at..]), terms(&leaving[at..]));
        for (index, sums) in sums.chunks_exact_mut(len).enumerate() {
            let change = widen::<S, A, u32>(simd, &added.as_slice()[index * len..], Into::into)
                - widen::<S, A, u32>(simd, &taken.as_slice()[index * len..], Into::into);
            (A::Native::<S>::from_slice(simd, sums) + change).store_slice(sums);
        }
    }
}

/// A running total along a row, in each of `C` interleaved channels.
pub(super) struct Window<S: Simd, Total: Sum, const C: usize> {
    /// The last vector of changes summed over one pixel, over two, over four and so on.
    spans: [Total::Native<S>; 5],
    /// The last two vectors of totals.
    totals: [Total::Native<S>; 2],
}

impl<S: Simd, Total: Sum, const C: usize> Window<S, Total, C> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let zeros = Total::Native::<S>::splat(simd, Total::of(0));
        Self { spans: [zeros; _], totals: [zeros; _] }
    }

    /// Gives the next totals, of the columns that enter less those that leave.
    #[inline(always)]
    pub fn advance<Column: Sum>(
        &mut self,
        [entering, leaving]: [&[Column]; 2],
        totals: &mut [Total],
    ) {
        let (simd, len) = (self.totals[0].token(), Total::Native::<S>::LEN);
        for (index, totals) in totals.chunks_exact_mut(len).enumerate() {
            let mut sums = widen::<S, Total, _>(simd, &entering[index * len..], Into::into)
                - widen::<S, Total, _>(simd, &leaving[index * len..], Into::into);
            let mut span = C;
            for before in &mut self.spans {
                if span < len {
                    sums += earlier(core::mem::replace(before, sums), sums, span);
                    span *= 2;
                }
            }
            // The span now covers a vector, so the totals before it are known.
            let [older, old] = self.totals;
            sums += if span == len { old } else { earlier(older, old, span - len) };
            self.totals = [old, sums];
            sums.store_slice(totals);
        }
    }
}
