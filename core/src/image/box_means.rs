//! The exact box blur's means, rounded to nearest with halves up, a vector of samples at a time.

use super::Sample;
use super::box_sums::{Sum, widen};
use super::sample::{Alpha, multiply_high};
use crate::math::lanes::{Floats, Simd, Uints, lanes};
use fearless_simd::prelude::*;

/// Fills `target` with the low bits of `mean` of each vector of totals, and of its place.
#[inline(always)]
fn pack<S: Simd, T: Sample, A: Sum>(
    simd: S,
    totals: &[A],
    target: &mut [T],
    mean: impl Fn(Uints<S>, usize) -> Uints<S>,
) {
    let halves = {
        #[inline(always)]
        |index: usize| {
            let at = index * lanes::<S>();
            let total = {
                #[inline(always)]
                |lane| Into::<u64>::into(totals[at + lane]) as u32
            };
            mean(Uints::gather(simd, total), at).0.bitcast::<S::u16s>()
        }
    };
    let mut bytes = halves(0).unzip_low(halves(1)).to_bytes();
    if size_of::<T>() == 1 {
        bytes = bytes.unzip_low(halves(2).unzip_low(halves(3)).to_bytes());
    }
    bytes.store_slice(bytemuck::cast_slice_mut(target));
}

/// A float's quotient, cut to a whole number, is the mean or one less. The remainder settles it.
#[inline(always)]
fn settled<S: Simd>(sums: Uints<S>, counts: Uints<S>, quotients: Floats<S>) -> Uints<S> {
    let guess = quotients.truncate();
    guess + ((((counts - 1) >> 1) + guess * counts - sums) >> 31)
}

/// The same for sums of 64 bits, where rounding is cheaper than cutting.
#[inline(always)]
fn long_means<S: Simd>(sums: S::u64s, counts: S::u64s) -> S::u32s {
    const ROUNDER: f64 = 4_503_599_627_370_496.0;
    let dividends = sums + (counts >> 1);
    let quotients = dividends.to_float::<S::f64s>() / counts.to_float::<S::f64s>();
    let guess = (quotients + ROUNDER).bitcast::<S::u64s>() & u64::from(u32::MAX);
    (guess - ((dividends - guess * counts) >> 63)).bitcast()
}

/// The means of windows of `rows` times their own `columns`, and of at most `area` pixels. With
/// `ALPHA` channels, colour is divided by alpha instead; a transparent window has 0 over 1.
#[inline(always)]
pub(super) fn divide_each<S: Simd, T: Sample, A: Sum, const ALPHA: usize>(
    simd: S,
    totals: &[A],
    (columns, rows, area): (&[u32], u32, u64),
    target: &mut [T],
) {
    if size_of::<A>() == 8 {
        let half = {
            #[inline(always)]
            |at: usize| {
                let divisor = {
                    #[inline(always)]
                    |lane: usize| totals[(at + lane) | (ALPHA - 1)].into()
                };
                let weights = S::u64s::from_fn(simd, divisor).max(1);
                let counts =
                    widen::<S, u64, u32>(simd, &columns[at..], |columns| (columns * rows).into());
                let channels = S::u64s::from_fn(
                    simd,
                    #[inline(always)]
                    |lane| ((at + lane) % ALPHA) as u64,
                );
                let divisors = channels.simd_eq(ALPHA as u64 - 1).select(counts, weights);
                long_means::<S>(widen::<S, u64, A>(simd, &totals[at..], Into::into), divisors)
            }
        };
        return pack(
            simd,
            totals,
            target,
            #[inline(always)]
            |_, at| Uints(half(at).unzip_low(half(at + S::u64s::LEN))),
        );
    }
    let alpha = Alpha::new(simd, ALPHA);
    let divisors = {
        #[inline(always)]
        |sums, at: usize| {
            let counts = Uints::load(simd, &columns[at..]) * rows;
            let weights = Uints(alpha.spread(sums).0.max(1));
            if ALPHA == 1 { counts } else { counts.only(alpha.is_alpha, weights) }
        }
    };
    // A divisor below 2^16 keeps a byte's quotient further from a tie than rounding can move it.
    if size_of::<T>() == 1 && area * if ALPHA == 1 { 1 } else { 255 } < 1 << 16 {
        return pack(
            simd,
            totals,
            target,
            #[inline(always)]
            |sums, at| (sums.to_float() / divisors(sums, at).to_float() + 0.5).truncate(),
        );
    }
    pack(
        simd,
        totals,
        target,
        #[inline(always)]
        |sums, at| {
            let counts = divisors(sums, at);
            settled(sums, counts, sums.to_float() / counts.to_float())
        },
    );
}

/// Division by one count as a multiplication, in the cheapest way that is sure to be exact.
#[derive(Clone, Copy)]
pub(super) enum Divisor {
    /// `(sum + half) * factor >> (16 + shift)`.
    Short {
        half: u16,
        factor: u16,
        shift: u32,
    },
    /// A quarter of a unit keeps every quotient clear of a tie by more than the rounding error.
    Float {
        inverse: f32,
    },
    Settled {
        count: u32,
        inverse: f32,
    },
}

impl Divisor {
    pub fn new<T: Sample, A: Sum>(count: usize) -> Self {
        if size_of::<A>() == 2 && (2..256).contains(&count) {
            let shift = (count - 1).ilog2();
            let factor = (1usize << (16 + shift)).div_ceil(count);
            // The factor's excess, times the largest dividend, must stay below one remainder.
            if (factor * count - (1 << (16 + shift))) * 256 * count < 1 << (16 + shift) {
                return Self::Short { half: count as u16 / 2, factor: factor as u16, shift };
            }
        }
        if T::ONE * (count as f32) < 1_300_000.0 {
            Self::Float { inverse: 1.0 / count as f32 }
        } else {
            Self::Settled { count: count as u32, inverse: 1.0 / count as f32 }
        }
    }

    /// Serves totals of up to 32 bits.
    #[inline(always)]
    pub fn divide<S: Simd, T: Sample, A: Sum>(self, simd: S, totals: &[A], target: &mut [T]) {
        match self {
            Self::Short { half, factor, shift } if size_of::<A>() == 2 => {
                let means = {
                    #[inline(always)]
                    |totals: &[A]| {
                        let sums = S::u16s::from_slice(simd, bytemuck::cast_slice(totals));
                        (multiply_high::<S>(sums + half, S::u16s::splat(simd, factor)) >> shift)
                            .to_bytes()
                    }
                };
                let (low, high) = totals.split_at(S::u16s::LEN);
                means(low).unzip_low(means(high)).store_slice(bytemuck::cast_slice_mut(target));
            }
            Self::Float { inverse } => pack(
                simd,
                totals,
                target,
                #[inline(always)]
                |sums, _| ((sums.to_float() + 0.25) * inverse + 12_582_912.0).to_bits(),
            ),
            Self::Settled { count, inverse } if size_of::<A>() > 2 => pack(
                simd,
                totals,
                target,
                #[inline(always)]
                |sums, _| settled(sums, Uints::splat(simd, count), sums.to_float() * inverse),
            ),
            // Totals of 16 bits have at most 255 pixels, for which `new` gives one of the first two.
            _ => {}
        }
    }
}
