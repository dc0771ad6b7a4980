//! Weighted sums of rows, a chunk at a time, in floats and in fixed point.

use super::sample::{Alpha, load, multiply_high, store};
use super::{GaussianPlan, Sample};
use crate::math::lanes::{Floats, Simd, lanes};
use bytemuck::Pod;
use core::marker::PhantomData;
use fearless_simd::prelude::*;

/// Vectors that a sum carries at once, which share each tap's weight and bounds check.
const UNROLL: usize = 8;
/// The most samples in a chunk.
pub(super) const MOST_CHUNK: usize = 32 * UNROLL;
const GROUP: usize = GaussianPlan::GROUP;

pub(super) type Chunk<S, A> = [<A as Arithmetic<S>>::Vector; UNROLL];

/// The number type of the sums.
pub(super) trait Arithmetic<S: Simd>: Copy {
    type Sample: Sample;
    type Value: Pod;
    type Vector: Copy;
    /// The samples in a chunk.
    const CHUNK: usize = UNROLL * Self::LANES;
    const LANES: usize = size_of::<Self::Vector>() / size_of::<Self::Value>();
    const FIXED: bool = size_of::<Self::Value>() == 2;

    fn new(simd: S, channels: usize) -> Self;
    /// A weight as the bits that fill a vector's every word.
    fn weight(weight: f32) -> u32;
    /// What a sum of `terms` starts from.
    fn zero(self, terms: usize) -> Self::Vector;
    fn add_term(self, total: Self::Vector, value: Self::Vector, weight: u32) -> Self::Vector;
    fn add_group(self, total: Self::Vector, group: Self::Vector, weight: u32) -> Self::Vector;
    fn load<const N: usize>(self, values: &[Self::Value]) -> [Self::Vector; N];
    fn store<const N: usize>(self, chunk: [Self::Vector; N], values: &mut [Self::Value]);
    /// Converts samples, in an order that [`ordered`](Self::ordered) undoes after the sum.
    fn widen<const N: usize>(self, samples: &[Self::Sample]) -> [Self::Vector; N];
    fn ordered<const N: usize>(self, chunk: [Self::Vector; N]) -> [Self::Vector; N];
    fn narrow<const N: usize>(self, chunk: [Self::Vector; N], samples: &mut [Self::Sample]);
    /// A factor of 1 changes nothing.
    fn scale(value: Self::Value, factor: f32) -> Self::Value;

    #[inline(always)]
    fn add_chunk<const N: usize>(
        self,
        totals: &mut [Self::Vector; N],
        values: [Self::Vector; N],
        weight: u32,
    ) {
        for (total, value) in totals.iter_mut().zip(values) {
            *total = self.add_term(*total, value, weight);
        }
    }

    /// A sum of `taps` terms, whose groups `add_taps` adds in turn. The weights of the groups
    /// follow those of the taps; see [`GaussianPlan::GROUP`].
    #[inline(always)]
    fn sum_groups(
        self,
        taps: usize,
        weights: &[u32],
        mut add_taps: impl FnMut(&mut Chunk<S, Self>, &[u32]),
    ) -> Chunk<S, Self> {
        let (weights, groups) = weights.split_at(taps);
        if taps <= GROUP {
            let mut totals = [self.zero(taps); UNROLL];
            add_taps(&mut totals, weights);
            return totals;
        }
        let mut totals = [self.zero(taps.div_ceil(GROUP)); UNROLL];
        for (weights, &group_weight) in weights.chunks(GROUP).zip(groups) {
            let mut group = [self.zero(weights.len()); UNROLL];
            add_taps(&mut group, weights);
            for (total, group) in totals.iter_mut().zip(group) {
                *total = self.add_group(*total, group, group_weight);
            }
        }
        totals
    }

    /// The sum of the chunks that `next` gives in turn.
    #[inline(always)]
    fn sum(
        self,
        taps: usize,
        weights: &[u32],
        mut next: impl FnMut() -> Chunk<S, Self>,
    ) -> Chunk<S, Self> {
        self.sum_groups(
            taps,
            weights,
            #[inline(always)]
            |totals, weights| {
                for weight in weights {
                    self.add_chunk(totals, next(), *weight);
                }
            },
        )
    }

    /// Adds `N` taps that lie a cache line apart, and so share most of their loads.
    #[inline(always)]
    fn add_run<const N: usize>(
        self,
        totals: &mut Chunk<S, Self>,
        values: &[Self::Value],
        weights: &[u32],
        period: usize,
    ) {
        let line = 64 / size_of::<Self::Value>();
        let (values, weights) =
            (&values[..Self::CHUNK + (N - 1) * line], &weights[..=(N - 1) * period]);
        for tap in 0..N {
            self.add_chunk(totals, self.load(&values[tap * line..]), weights[tap * period]);
        }
    }

    /// The sum of chunks a pixel apart, in the order of [`GaussianPlan::period_of`]. A load
    /// that spans two cache lines costs double, and would set the pace if each tap had its own.
    #[inline(always)]
    fn sum_along<const C: usize>(
        self,
        taps: usize,
        weights: &[u32],
        mut values: &[Self::Value],
    ) -> Chunk<S, Self> {
        let period = GaussianPlan::period_of(C, size_of::<Self::Value>());
        if taps <= period || period == 1 {
            let mut windows =
                values[..Self::CHUNK + (taps - 1) * C].windows(Self::CHUNK).step_by(C);
            return self.sum(
                taps,
                weights,
                #[inline(always)]
                || self.load(windows.next().unwrap_or(values)),
            );
        }
        self.sum_groups(
            taps,
            weights,
            #[inline(always)]
            |totals, weights| {
                for phase in 0..period.min(weights.len()) {
                    let mut tap = phase;
                    while tap < weights.len() {
                        let (values, weights) = (&values[tap * C..], &weights[tap..]);
                        // Narrower vectors come in sets too small to hold a run.
                        let run = if size_of::<Self::Vector>() == 64 {
                            weights.len().div_ceil(period).min(4)
                        } else {
                            1
                        };
                        match run {
                            1 => self.add_run::<1>(totals, values, weights, period),
                            2 => self.add_run::<2>(totals, values, weights, period),
                            3 => self.add_run::<3>(totals, values, weights, period),
                            _ => self.add_run::<4>(totals, values, weights, period),
                        }
                        tap += run * period;
                    }
                }
                values = &values[weights.len() * C..];
            },
        )
    }
}

#[derive(Clone, Copy)]
pub(super) struct Float<S: Simd, T, const ALPHA: bool> {
    simd: S,
    alpha: Alpha<S>,
    sample: PhantomData<T>,
}

impl<S: Simd, T: Sample, const ALPHA: bool> Float<S, T, ALPHA> {
    #[inline(always)]
    fn load_any<U: Sample, const N: usize>(self, samples: &[U]) -> [Floats<S>; N] {
        let mut chunk = [Floats::splat(self.simd, 0.0); N];
        for (vector, samples) in
            chunk.iter_mut().zip(samples[..N * Self::LANES].chunks_exact(lanes::<S>()))
        {
            *vector = load(self.simd, samples);
        }
        chunk
    }
}

impl<S: Simd, T: Sample, const ALPHA: bool> Arithmetic<S> for Float<S, T, ALPHA> {
    type Sample = T;
    type Value = f32;
    type Vector = Floats<S>;

    #[inline(always)]
    fn new(simd: S, channels: usize) -> Self {
        Self { simd, alpha: Alpha::new(simd, channels), sample: PhantomData }
    }
    #[inline(always)]
    fn weight(weight: f32) -> u32 {
        weight.to_bits()
    }
    #[inline(always)]
    fn zero(self, _: usize) -> Floats<S> {
        Floats::splat(self.simd, 0.0)
    }
    #[inline(always)]
    fn add_term(self, total: Floats<S>, value: Floats<S>, weight: u32) -> Floats<S> {
        total + value * f32::from_bits(weight)
    }
    #[inline(always)]
    fn add_group(self, total: Floats<S>, group: Floats<S>, _: u32) -> Floats<S> {
        total + group
    }
    #[inline(always)]
    fn load<const N: usize>(self, values: &[f32]) -> [Self::Vector; N] {
        self.load_any(values)
    }
    #[inline(always)]
    fn store<const N: usize>(self, chunk: [Self::Vector; N], values: &mut [f32]) {
        for (values, vector) in values[..N * Self::LANES].chunks_exact_mut(lanes::<S>()).zip(chunk)
        {
            vector.store(values);
        }
    }
    #[inline(always)]
    fn widen<const N: usize>(self, samples: &[T]) -> [Self::Vector; N] {
        let mut chunk = self.load_any(samples);
        for vector in &mut chunk {
            *vector = if ALPHA { self.alpha.weigh(*vector) } else { *vector };
        }
        chunk
    }
    #[inline(always)]
    fn ordered<const N: usize>(self, chunk: [Self::Vector; N]) -> [Self::Vector; N] {
        chunk
    }
    #[inline(always)]
    fn narrow<const N: usize>(self, chunk: [Self::Vector; N], samples: &mut [T]) {
        for (samples, vector) in
            samples[..N * Self::LANES].chunks_exact_mut(lanes::<S>()).zip(chunk)
        {
            store(if ALPHA { self.alpha.unweigh(vector) } else { vector }, samples);
        }
    }
    #[inline(always)]
    fn scale(value: f32, factor: f32) -> f32 {
        value * factor
    }
}

/// 8.8 fixed point, which has twice the lanes. Each product drops its fraction, so a sum starts
/// with half a unit for each term.
#[derive(Clone, Copy)]
pub(super) struct Fixed<S>(S);

impl<S: Simd> Arithmetic<S> for Fixed<S> {
    type Sample = u8;
    type Value = u16;
    type Vector = S::u16s;

    #[inline(always)]
    fn new(simd: S, _: usize) -> Self {
        Self(simd)
    }
    #[inline(always)]
    fn weight(weight: f32) -> u32 {
        u32::from(weight as u16) * 0x1_0001
    }
    #[inline(always)]
    fn zero(self, terms: usize) -> S::u16s {
        S::u16s::splat(self.0, terms as u16 / 2)
    }
    #[inline(always)]
    fn add_term(self, total: S::u16s, value: S::u16s, weight: u32) -> S::u16s {
        total + multiply_high::<S>(value, S::u32s::splat(self.0, weight).bitcast())
    }
    #[inline(always)]
    fn add_group(self, total: S::u16s, group: S::u16s, weight: u32) -> S::u16s {
        self.add_term(total, group, weight)
    }
    #[inline(always)]
    fn load<const N: usize>(self, values: &[u16]) -> [Self::Vector; N] {
        let mut chunk = [self.zero(0); N];
        for (vector, values) in
            chunk.iter_mut().zip(values[..N * Self::LANES].chunks_exact(S::u16s::LEN))
        {
            *vector = S::u16s::from_slice(self.0, values);
        }
        chunk
    }
    #[inline(always)]
    fn store<const N: usize>(self, chunk: [Self::Vector; N], values: &mut [u16]) {
        for (values, vector) in values[..N * Self::LANES].chunks_exact_mut(S::u16s::LEN).zip(chunk)
        {
            vector.store_slice(values);
        }
    }
    /// Even and odd bytes go apart, which widens each in one operation.
    #[inline(always)]
    fn widen<const N: usize>(self, bytes: &[u8]) -> [Self::Vector; N] {
        let mut chunk = [self.zero(0); N];
        for (halves, bytes) in chunk
            .as_chunks_mut()
            .0
            .iter_mut()
            .zip(bytes[..N * Self::LANES].chunks_exact(S::u8s::LEN))
        {
            let pairs: S::u16s = S::u8s::from_slice(self.0, bytes).bitcast();
            *halves = [pairs << 8, pairs & 0xff00];
        }
        chunk
    }
    #[inline(always)]
    fn ordered<const N: usize>(self, mut chunk: [Self::Vector; N]) -> [Self::Vector; N] {
        for [even, odd] in chunk.as_chunks_mut().0 {
            (*even, *odd) = even.interleave(*odd);
        }
        chunk
    }
    #[inline(always)]
    fn narrow<const N: usize>(self, chunk: [Self::Vector; N], bytes: &mut [u8]) {
        for (bytes, &[low, high]) in
            bytes[..N * Self::LANES].chunks_exact_mut(S::u8s::LEN).zip(chunk.as_chunks().0)
        {
            (low + 128).to_bytes().unzip_high((high + 128).to_bytes()).store_slice(bytes);
        }
    }
    #[inline(always)]
    fn scale(value: u16, factor: f32) -> u16 {
        // Adding 2^23 rounds to a whole number in the low bits, and unlike a cast it vectorises.
        let scaled = (f32::from(value) * factor + 8_388_608.0).to_bits() & 0x7f_ffff;
        scaled.min(value.max(0xff00).into()) as u16
    }
}
