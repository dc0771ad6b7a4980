//! Weighted sums of rows, in floats and in fixed point.

use super::bands::Band;
use super::sample::{Alpha, load, multiply_high, store};
use super::{GaussianPlan, Image, Sample};
use crate::math::lanes::{Floats, Simd, lanes};
use crate::math::prefetch::{AHEAD, prefetch};
use bytemuck::Pod;
use core::marker::PhantomData;
use fearless_simd::{Level, dispatch, prelude::*};

/// Vectors that a sum carries at once, to hide the latency of each addition.
const UNROLL: usize = 4;
/// Rows are padded to this many samples, the most that a sum takes at once.
pub(super) const CHUNK: usize = 32 * UNROLL;
const GROUP: usize = GaussianPlan::GROUP;

/// The weights of a sum, and those of its groups; see [`GaussianPlan::GROUP`].
#[derive(Clone, Copy)]
pub(super) struct Weights<'a, T> {
    taps: &'a [T],
    groups: &'a [T],
}

impl<'a, T> Weights<'a, T> {
    pub fn new(all: &'a [T], taps: usize) -> Self {
        let (taps, groups) = all[..GaussianPlan::weights_len(taps)].split_at(taps);
        Self { taps, groups }
    }
}

/// The number type of the sums. Every row of them is a whole number of chunks.
pub(super) trait Arithmetic {
    type Value: Pod;

    fn weight(weight: f32) -> Self::Value;
    /// Sums the image's rows from `first` on.
    fn sum_down(
        level: Level,
        source: &Image<'_>,
        first: usize,
        weights: Weights<'_, Self::Value>,
        sums: &mut [Self::Value],
    );
    /// Sums the rows of `values` that start at `start(tap)`.
    fn sum(
        level: Level,
        values: &[Self::Value],
        start: impl Fn(usize) -> usize,
        weights: Weights<'_, Self::Value>,
        sums: &mut [Self::Value],
    );
    fn scale(value: Self::Value, factor: f32) -> Self::Value;
    fn store(level: Level, source: &Image<'_>, sums: &[Self::Value], band: &mut Band<'_>, y: usize);
}

/// The `len` samples of `row` from `at` on, padded with zeros where it ends sooner.
#[inline(always)]
fn chunk_of<'a, T: Pod>(
    row: &'a [T],
    at: usize,
    len: usize,
    padded: &'a mut [T; CHUNK],
) -> &'a [T] {
    row.get(at..at + len).unwrap_or_else(|| {
        let rest = row.get(at..).unwrap_or_default();
        padded[..rest.len()].copy_from_slice(rest);
        padded[rest.len()..].fill(T::zeroed());
        &padded[..len]
    })
}

pub(super) struct Float<T>(PhantomData<T>);

/// Adds up one group of taps; `term` loads the vectors of a tap at a place in the row.
#[inline(always)]
fn sum_group<S: Simd>(
    simd: S,
    first: usize,
    weights: &[f32],
    sums: &mut [f32],
    mut term: impl FnMut(usize, usize) -> [Floats<S>; UNROLL],
) {
    for (chunk, sums) in sums.chunks_exact_mut(UNROLL * lanes::<S>()).enumerate() {
        let mut totals = [Floats::splat(simd, 0.0); UNROLL];
        for (tap, &weight) in (first..).zip(weights) {
            for (total, value) in totals.iter_mut().zip(term(tap, chunk * UNROLL * lanes::<S>())) {
                *total = *total + value * weight;
            }
        }
        for (total, sums) in totals.into_iter().zip(sums.chunks_exact_mut(lanes::<S>())) {
            if first == 0 { total } else { Floats::load(simd, sums) + total }.store(sums);
        }
    }
}

#[inline(always)]
fn load_chunk<S: Simd, T: Sample>(simd: S, samples: &[T]) -> [Floats<S>; UNROLL] {
    let samples = &samples[..UNROLL * lanes::<S>()];
    let mut vectors = [Floats::splat(simd, 0.0); UNROLL];
    for (vector, samples) in vectors.iter_mut().zip(samples.chunks_exact(lanes::<S>())) {
        *vector = load(simd, samples);
    }
    vectors
}

#[inline(always)]
fn sum_floats_down<S: Simd, T: Sample, const ALPHA: bool>(
    simd: S,
    source: Image<'_>,
    first: usize,
    weights: &[f32],
    sums: &mut [f32],
) {
    let (alpha, mut padded) =
        (Alpha::new(simd, source.layout.channels.count()), [T::zeroed(); CHUNK]);
    let taps = weights.len();
    for (group, weights) in weights.chunks(GROUP).enumerate() {
        let mut rows: [&[T]; GROUP] = [&[]; GROUP];
        (first + group * GROUP..)
            .zip(&mut rows[..weights.len()])
            .for_each(|(y, row)| *row = source.row(y));
        sum_group(
            simd,
            group * GROUP,
            weights,
            sums,
            #[inline(always)]
            |tap, at| {
                // Only the last rows are new to the cache.
                if tap + 2 >= taps {
                    (0..UNROLL * lanes::<S>() * size_of::<T>()).step_by(64).for_each(|line| {
                        prefetch(rows[tap % GROUP], at * size_of::<T>() + AHEAD + line)
                    });
                }
                let mut vectors = load_chunk(
                    simd,
                    chunk_of(rows[tap % GROUP], at, UNROLL * lanes::<S>(), &mut padded),
                );
                if ALPHA {
                    vectors.iter_mut().for_each(
                        #[inline(always)]
                        |vector| *vector = alpha.weigh(*vector),
                    );
                }
                vectors
            },
        );
    }
}

#[inline(always)]
fn store_floats<S: Simd, T: Sample>(simd: S, source: Image<'_>, sums: &[f32], row: &mut [T]) {
    let channels = source.layout.channels;
    let alpha = Alpha::new(simd, channels.count());
    for (sums, samples) in sums.chunks_exact(lanes::<S>()).zip(row.chunks_mut(lanes::<S>())) {
        prefetch(samples, 2 * AHEAD);
        let values = Floats::load(simd, sums);
        store(if channels.has_alpha() { alpha.unweigh(values) } else { values }, samples);
    }
}

impl<T: Sample> Arithmetic for Float<T> {
    type Value = f32;

    fn weight(weight: f32) -> f32 {
        weight
    }
    fn sum_down(
        level: Level,
        source: &Image<'_>,
        first: usize,
        weights: Weights<'_, f32>,
        sums: &mut [f32],
    ) {
        if source.layout.channels.has_alpha() {
            dispatch!(level, simd => sum_floats_down::<_, T, true>(simd, *source, first, weights.taps, sums));
        } else {
            dispatch!(level, simd => sum_floats_down::<_, T, false>(simd, *source, first, weights.taps, sums));
        }
    }
    fn sum(
        level: Level,
        values: &[f32],
        start: impl Fn(usize) -> usize,
        weights: Weights<'_, f32>,
        sums: &mut [f32],
    ) {
        for (group, weights) in weights.taps.chunks(GROUP).enumerate() {
            let rows = rows_of(values, &start, group * GROUP, weights.len(), sums.len());
            dispatch!(level, simd => sum_group(simd, group * GROUP, weights, sums, #[inline(always)] |tap, at| {
                load_chunk(simd, &rows[tap % GROUP][at..])
            }));
        }
    }
    fn scale(value: f32, factor: f32) -> f32 {
        value * factor
    }
    fn store(level: Level, source: &Image<'_>, sums: &[f32], band: &mut Band<'_>, y: usize) {
        dispatch!(level, simd => store_floats::<_, T>(simd, *source, sums, band.row(y)));
    }
}

/// The rows of one group of taps.
#[inline(always)]
fn rows_of<T>(
    values: &[T],
    start: impl Fn(usize) -> usize,
    first: usize,
    count: usize,
    len: usize,
) -> [&[T]; GROUP] {
    let mut rows: [&[T]; GROUP] = [&[]; GROUP];
    (first..).zip(&mut rows[..count]).for_each(|(tap, row)| *row = &values[start(tap)..][..len]);
    rows
}

/// 8.8 fixed point, which has twice the lanes. Each product drops its fraction, so a sum starts
/// with half a unit for each tap.
pub(super) struct Fixed;

/// Stores a group's totals, or adds them with the group's weight if there are several.
#[inline(always)]
fn finish_group<S: Simd>(
    simd: S,
    totals: [S::u16s; UNROLL],
    groups: &[u16],
    group: usize,
    sums: &mut [u16],
) {
    for (mut total, sums) in totals.into_iter().zip(sums.chunks_exact_mut(S::u16s::LEN)) {
        if groups.len() > 1 {
            let before = if group == 0 {
                S::u16s::splat(simd, groups.len() as u16 / 2)
            } else {
                S::u16s::from_slice(simd, sums)
            };
            total = before + multiply_high::<S>(total, S::u16s::splat(simd, groups[group]));
        }
        total.store_slice(sums);
    }
}

#[inline(always)]
fn sum_bytes_down<S: Simd>(
    simd: S,
    rows: &[&[u8]],
    weights: &[u16],
    groups: &[u16],
    group: usize,
    sums: &mut [u16],
) {
    let (len, mut padded) = (S::u16s::LEN, [0; CHUNK]);
    let last = rows.last().copied().unwrap_or_default();
    for (chunk, sums) in sums.chunks_exact_mut(UNROLL * len).enumerate() {
        // Of all the rows only the last is new to the cache.
        (0..UNROLL * len)
            .step_by(64)
            .for_each(|line| prefetch(last, (chunk + 8) * UNROLL * len + line));
        let mut totals = [S::u16s::splat(simd, weights.len() as u16 / 2); UNROLL];
        for (row, &weight) in rows.iter().zip(weights) {
            let (bytes, weight) = (
                chunk_of(row, chunk * UNROLL * len, UNROLL * len, &mut padded),
                S::u16s::splat(simd, weight),
            );
            // Even and odd bytes are summed apart, which widens each in one operation.
            for (totals, bytes) in totals.chunks_exact_mut(2).zip(bytes.chunks_exact(2 * len)) {
                let pairs: S::u16s = S::u8s::from_slice(simd, bytes).bitcast();
                totals[0] += multiply_high::<S>(pairs << 8, weight);
                totals[1] += multiply_high::<S>(pairs & 0xff00, weight);
            }
        }
        let (first, second) = (totals[0].interleave(totals[1]), totals[2].interleave(totals[3]));
        finish_group(simd, [first.0, first.1, second.0, second.1], groups, group, sums);
    }
}

#[inline(always)]
fn sum_fixed<S: Simd>(
    simd: S,
    rows: &[&[u16]],
    weights: &[u16],
    groups: &[u16],
    group: usize,
    sums: &mut [u16],
) {
    let len = S::u16s::LEN;
    for (chunk, sums) in sums.chunks_exact_mut(UNROLL * len).enumerate() {
        let mut totals = [S::u16s::splat(simd, weights.len() as u16 / 2); UNROLL];
        for (row, &weight) in rows.iter().zip(weights) {
            for (total, values) in totals
                .iter_mut()
                .zip(row[chunk * UNROLL * len..(chunk + 1) * UNROLL * len].chunks_exact(len))
            {
                *total += multiply_high::<S>(
                    S::u16s::from_slice(simd, values),
                    S::u16s::splat(simd, weight),
                );
            }
        }
        finish_group(simd, totals, groups, group, sums);
    }
}

#[inline(always)]
fn store_bytes<S: Simd>(simd: S, sums: &[u16], row: &mut [u8]) {
    let len = S::u16s::LEN;
    for (sums, bytes) in sums.chunks_exact(2 * len).zip(row.chunks_mut(2 * len)) {
        let (low, high) = (
            S::u16s::from_slice(simd, &sums[..len]) + 128,
            S::u16s::from_slice(simd, &sums[len..]) + 128,
        );
        prefetch(bytes, 2 * AHEAD);
        let rounded = low.to_bytes().unzip_high(high.to_bytes());
        if bytes.len() == 2 * len {
            rounded.store_slice(bytes)
        } else {
            bytes.copy_from_slice(&rounded.as_slice()[..bytes.len()])
        }
    }
}

impl Arithmetic for Fixed {
    type Value = u16;

    fn weight(weight: f32) -> u16 {
        weight as u16
    }
    fn sum_down(
        level: Level,
        source: &Image<'_>,
        first: usize,
        weights: Weights<'_, u16>,
        sums: &mut [u16],
    ) {
        for (group, taps) in weights.taps.chunks(GROUP).enumerate() {
            let rows = rows_of(
                source.bytes,
                |tap| (first + tap) * source.stride,
                group * GROUP,
                taps.len(),
                source.layout.row_len(),
            );
            dispatch!(level, simd => sum_bytes_down(simd, &rows[..taps.len()], taps, weights.groups, group, sums));
        }
    }
    fn sum(
        level: Level,
        values: &[u16],
        start: impl Fn(usize) -> usize,
        weights: Weights<'_, u16>,
        sums: &mut [u16],
    ) {
        for (group, taps) in weights.taps.chunks(GROUP).enumerate() {
            let rows = rows_of(values, &start, group * GROUP, taps.len(), sums.len());
            dispatch!(level, simd => sum_fixed(simd, &rows, taps, weights.groups, group, sums));
        }
    }
    fn scale(value: u16, factor: f32) -> u16 {
        // Adding 2^23 rounds to a whole number in the low bits, and unlike a cast it vectorises.
        ((f32::from(value) * factor + 8_388_608.0).to_bits() & 0x7f_ffff).min(0xff00) as u16
    }
    fn store(level: Level, _: &Image<'_>, sums: &[u16], band: &mut Band<'_>, y: usize) {
        dispatch!(level, simd => store_bytes(simd, sums, band.row(y)));
    }
}
