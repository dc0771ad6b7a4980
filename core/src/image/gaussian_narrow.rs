//! The fixed-point sums of a narrow Gaussian, unrolled over their taps, with the same results as
//! the general ones. Such sums are too short to repay the start of a loop.

use super::row_batch::BATCH;
use super::sample::multiply_high;
use crate::math::lanes::Simd;
use crate::math::prefetch::{AHEAD, prefetch};
use fearless_simd::prelude::*;

/// Runs `$body` with a number of taps as the constant `$TAPS`, if it is a narrow blur's.
macro_rules! with_taps {
    ($taps:expr, $TAPS:ident => $body:expr) => {
        with_taps!(@arms $taps, $TAPS => $body; 3 5 7 9)
    };
    (@arms $taps:expr, $TAPS:ident => $body:expr; $($known:literal)*) => {
        match $taps {
            $($known => {
                const $TAPS: usize = $known;
                Some($body)
            })*
            _ => None,
        }
    };
}
pub(super) use with_taps;

#[inline(always)]
fn splat_all<S: Simd, const TAPS: usize>(simd: S, weights: &[u32]) -> [S::u16s; TAPS] {
    let mut vectors = [S::u16s::splat(simd, 0); TAPS];
    for (vector, &weight) in vectors.iter_mut().zip(&weights[..TAPS]) {
        *vector = S::u32s::splat(simd, weight).bitcast();
    }
    vectors
}

#[inline(always)]
fn sum<S: Simd, const TAPS: usize>(
    weights: &[S::u16s; TAPS],
    term: impl Fn(usize) -> S::u16s,
) -> S::u16s {
    let mut total = S::u16s::splat(weights[0].token(), TAPS as u16 / 2);
    for (tap, &weight) in weights.iter().enumerate() {
        total += multiply_high::<S>(term(tap), weight);
    }
    total
}

/// Sums `len` bytes, at least a vector, of the rows in `bytes`, for each of `BATCH` rows of `sums`.
#[inline(always)]
pub(super) fn sum_down<S: Simd, const TAPS: usize>(
    simd: S,
    (bytes, stride): (&[u8], usize),
    len: usize,
    weights: &[u32],
    (sums, sums_stride): (&mut [u16], usize),
) {
    let (weights, vector) = (splat_all::<S, TAPS>(simd, weights), S::u8s::LEN);
    let bytes = &bytes[..(TAPS + BATCH - 2) * stride + len];
    for at in (0..len).step_by(vector) {
        let at = at.min(len - vector);
        // All loads come first: the compiler would keep every product across their bounds checks.
        let mut pairs = [weights[0]; 12];
        macro_rules! each {
            ($y:ident in $($each:literal)* => $body:block) => {$({
                let $y: usize = $each;
                $body
            })*};
        }
        each!(y in 0 1 2 3 4 5 6 7 8 9 10 11 => {
            if y < TAPS + BATCH - 1 {
                let row = &bytes[y * stride + at..][..vector];
                if y + 1 >= TAPS {
                    prefetch(row, AHEAD / 2);
                }
                pairs[y] = S::u8s::from_slice(simd, row).bitcast();
            }
        });
        each!(y in 0 1 2 3 => {
            let (low, high) = sums[y * sums_stride + at..][..vector].split_at_mut(vector / 2);
            let even = sum::<S, TAPS>(&weights, #[inline(always)] |tap| pairs[y + tap] << 8);
            let odd = sum::<S, TAPS>(&weights, #[inline(always)] |tap| pairs[y + tap] & 0xff00);
            let (first, second) = even.interleave(odd);
            first.store_slice(low);
            second.store_slice(high);
        });
    }
}

/// Sums across for a whole number of vectors of `target`.
#[inline(always)]
pub(super) fn sum_across<S: Simd, const TAPS: usize, const C: usize>(
    simd: S,
    values: &[u16],
    weights: &[u32],
    target: &mut [u8],
) {
    let (weights, len) = (splat_all::<S, TAPS>(simd, weights), S::u16s::LEN);
    let windows = values.windows(2 * len + (TAPS - 1) * C).step_by(2 * len);
    for (bytes, values) in target.chunks_exact_mut(2 * len).zip(windows) {
        prefetch(bytes, AHEAD);
        let low = sum::<S, TAPS>(
            &weights,
            #[inline(always)]
            |tap| S::u16s::from_slice(simd, &values[tap * C..][..len]),
        );
        let high = sum::<S, TAPS>(
            &weights,
            #[inline(always)]
            |tap| S::u16s::from_slice(simd, &values[len + tap * C..][..len]),
        );
        (low + 128).to_bytes().unzip_high((high + 128).to_bytes()).store_slice(bytes);
    }
}
