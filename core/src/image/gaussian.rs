//! The Gaussian blur's three weighted sums; [`GaussianPlan`] explains them.

use super::bands::{Band, Bands, Scratch};
use super::sample::{Alpha, load, multiply_high, store, with_sample};
use super::{GaussianPlan, Image, Sample};
use crate::math::lanes::{Floats, Simd, lanes};
use bytemuck::Pod;
use core::marker::PhantomData;
use fearless_simd::{Level, dispatch, prelude::*};

/// Vectors that a sum carries at once, to hide the latency of each addition.
const UNROLL: usize = 4;
/// Rows are padded to this many samples, the most that a sum takes at once.
const CHUNK: usize = 32 * UNROLL;
/// Floats are summed in groups of this many taps, which bounds the error of a long sum and the
/// number of rows read side by side.
const GROUP: usize = 32;
const RING: usize = GaussianPlan::MOST_UP_TAPS;

/// The number type of the sums. Every row of them is a whole number of chunks.
trait Arithmetic {
    type Value: Pod;

    fn weight(weight: f32) -> Self::Value;
    /// Sums the image's rows from `first` on.
    fn sum_down(
        level: Level,
        source: Image<'_>,
        first: usize,
        weights: &[Self::Value],
        sums: &mut [Self::Value],
    );
    /// Sums the rows of `values` that start at `start(tap)`.
    fn sum(
        level: Level,
        values: &[Self::Value],
        start: impl Fn(usize) -> usize,
        weights: &[Self::Value],
        sums: &mut [Self::Value],
    );
    fn scale(value: Self::Value, factor: f32) -> Self::Value;
    fn store(level: Level, source: Image<'_>, sums: &[Self::Value], band: &mut Band<'_>, y: usize);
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

struct Float<T>(PhantomData<T>);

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
        let values = Floats::load(simd, sums);
        store(if channels.has_alpha() { alpha.unweigh(values) } else { values }, samples);
    }
}

impl<T: Sample> Arithmetic for Float<T> {
    type Value = f32;

    fn weight(weight: f32) -> f32 {
        weight
    }
    fn sum_down(level: Level, source: Image<'_>, first: usize, weights: &[f32], sums: &mut [f32]) {
        if source.layout.channels.has_alpha() {
            dispatch!(level, simd => sum_floats_down::<_, T, true>(simd, source, first, weights, sums));
        } else {
            dispatch!(level, simd => sum_floats_down::<_, T, false>(simd, source, first, weights, sums));
        }
    }
    fn sum(
        level: Level,
        values: &[f32],
        start: impl Fn(usize) -> usize,
        weights: &[f32],
        sums: &mut [f32],
    ) {
        for (group, weights) in weights.chunks(GROUP).enumerate() {
            dispatch!(level, simd => sum_group(simd, group * GROUP, weights, sums, #[inline(always)] |tap, at| {
                load_chunk(simd, &values[start(tap) + at..])
            }));
        }
    }
    fn scale(value: f32, factor: f32) -> f32 {
        value * factor
    }
    fn store(level: Level, source: Image<'_>, sums: &[f32], band: &mut Band<'_>, y: usize) {
        dispatch!(level, simd => store_floats::<_, T>(simd, source, sums, band.row(y)));
    }
}

/// 8.8 fixed point, which has twice the lanes. Each product drops its fraction, so a sum starts
/// with half a unit for each tap.
struct Fixed;

#[inline(always)]
fn sum_bytes_down<S: Simd>(
    simd: S,
    source: Image<'_>,
    first: usize,
    weights: &[u16],
    sums: &mut [u16],
) {
    let (len, mut padded) = (S::u16s::LEN, [0; CHUNK]);
    let mut rows: [&[u8]; 2 * GROUP] = [&[]; 2 * GROUP];
    (first..).zip(&mut rows[..weights.len()]).for_each(|(y, row)| *row = source.row(y));
    for (chunk, sums) in sums.chunks_exact_mut(UNROLL * len).enumerate() {
        let mut totals = [S::u16s::splat(simd, weights.len() as u16 / 2); UNROLL];
        for (row, &weight) in rows.iter().zip(weights) {
            let bytes = chunk_of(row, chunk * UNROLL * len, UNROLL * len, &mut padded);
            // Even and odd bytes are summed apart, which widens each in one operation.
            for (totals, bytes) in totals.chunks_exact_mut(2).zip(bytes.chunks_exact(2 * len)) {
                let pairs: S::u16s = S::u8s::from_slice(simd, bytes).bitcast();
                totals[0] += multiply_high::<S>(pairs << 8, S::u16s::splat(simd, weight));
                totals[1] += multiply_high::<S>(pairs & 0xff00, S::u16s::splat(simd, weight));
            }
        }
        for (totals, sums) in totals.chunks_exact(2).zip(sums.chunks_exact_mut(2 * len)) {
            let (low, high) = totals[0].interleave(totals[1]);
            low.store_slice(&mut sums[..len]);
            high.store_slice(&mut sums[len..]);
        }
    }
}

#[inline(always)]
fn sum_fixed<S: Simd>(
    simd: S,
    values: &[u16],
    start: impl Fn(usize) -> usize,
    weights: &[u16],
    sums: &mut [u16],
) {
    let len = S::u16s::LEN;
    for (chunk, sums) in sums.chunks_exact_mut(UNROLL * len).enumerate() {
        let mut totals = [S::u16s::splat(simd, weights.len() as u16 / 2); UNROLL];
        let values = &values[chunk * UNROLL * len..];
        for (tap, &weight) in weights.iter().enumerate() {
            for (total, values) in totals
                .iter_mut()
                .zip(values[start(tap)..start(tap) + UNROLL * len].chunks_exact(len))
            {
                *total += multiply_high::<S>(
                    S::u16s::from_slice(simd, values),
                    S::u16s::splat(simd, weight),
                );
            }
        }
        totals.iter().zip(sums.chunks_exact_mut(len)).for_each(
            #[inline(always)]
            |(total, sums)| total.store_slice(sums),
        );
    }
}

impl Arithmetic for Fixed {
    type Value = u16;

    fn weight(weight: f32) -> u16 {
        weight as u16
    }
    fn sum_down(level: Level, source: Image<'_>, first: usize, weights: &[u16], sums: &mut [u16]) {
        dispatch!(level, simd => sum_bytes_down(simd, source, first, weights, sums));
    }
    fn sum(
        level: Level,
        values: &[u16],
        start: impl Fn(usize) -> usize,
        weights: &[u16],
        sums: &mut [u16],
    ) {
        dispatch!(level, simd => sum_fixed(simd, values, &start, weights, sums));
    }
    fn scale(value: u16, factor: f32) -> u16 {
        ((f32::from(value) * factor + 0.5) as i32).min(0xff00) as u16
    }
    fn store(level: Level, _: Image<'_>, sums: &[u16], band: &mut Band<'_>, y: usize) {
        let row = band.row::<u8>(y);
        dispatch!(level, _ => for (byte, sum) in row.iter_mut().zip(sums) {
            *byte = (sum.wrapping_add(128) >> 8) as u8;
        });
    }
}

/// The lengths of a padded row, and of the zeros to each side of it for the sum across.
fn row_lens(plan: &GaussianPlan) -> (usize, usize) {
    let side = plan.across_radius() * plan.layout.channels.count();
    (plan.layout.row_len().next_multiple_of(CHUNK), side.next_multiple_of(32))
}

fn most_taps(plan: &GaussianPlan) -> usize {
    plan.most_down_taps().max(2 * plan.across_radius() + 1).max(RING)
}

pub(super) fn scratch_bytes(plan: &GaussianPlan) -> usize {
    let ((row, side), taps) = (row_lens(plan), most_taps(plan));
    let ring = if plan.is_coarse() { RING * row } else { 0 };
    Scratch::bytes_for(
        [row + 2 * side, ring, row, taps, taps, taps, plan.layout.size.width() as usize]
            .map(|len| 4 * len),
    )
}

pub(super) fn blur(bands: Bands<'_>, source: Image<'_>, plan: &GaussianPlan) {
    bands.run(1, |level, band, scratch| {
        if plan.is_fixed_point() {
            blur_band::<Fixed>(level, source, plan, band, scratch);
        } else {
            with_sample!(source.layout.depth, T => blur_band::<Float<T>>(level, source, plan, band, scratch));
        }
    });
}

fn convert_weights<A: Arithmetic>(weights: &[f32], converted: &mut [A::Value]) {
    converted
        .iter_mut()
        .zip(weights)
        .for_each(|(converted, &weight)| *converted = A::weight(weight));
}

/// Makes coarse rows: the sums down and across.
struct CoarseRows<'a, A: Arithmetic> {
    padded: &'a mut [A::Value],
    weights: &'a mut [f32],
    down: &'a mut [A::Value],
    /// The offset and count that `down` is for, and its total. Most rows share them.
    known: (isize, usize, f32),
    across: &'a [A::Value],
    factors: &'a [f32],
}

impl<'a, A: Arithmetic> CoarseRows<'a, A> {
    fn new(plan: &GaussianPlan, scratch: &mut Scratch<'a>) -> Self {
        let ((row, side), taps) = (row_lens(plan), 2 * plan.across_radius() + 1);
        let (padded, weights) = (scratch.take(row + 2 * side), scratch.take(most_taps(plan)));
        let (across, factors) =
            (scratch.take(taps), scratch.take(plan.layout.size.width() as usize));
        bytemuck::fill_zeroes(padded);
        plan.across_weights(&mut weights[..taps], factors);
        convert_weights::<A>(weights, across);
        Self {
            padded,
            weights,
            down: scratch.take(most_taps(plan)),
            known: (0, 0, 0.0),
            across,
            factors,
        }
    }

    /// Returns the row's total; see [`GaussianPlan::down_weights`].
    fn make(
        &mut self,
        level: Level,
        source: Image<'_>,
        plan: &GaussianPlan,
        coarse: usize,
        sums: &mut [A::Value],
    ) -> f32 {
        let (taps, offset) = plan.down_taps(coarse);
        if (self.known.0, self.known.1) != (offset, taps.count) {
            self.known =
                (offset, taps.count, plan.down_weights(offset, &mut self.weights[..taps.count]));
            convert_weights::<A>(&self.weights[..taps.count], self.down);
        }
        let ((row, side), channels) = (row_lens(plan), plan.layout.channels.count());
        A::sum_down(
            level,
            source,
            taps.first,
            &self.down[..taps.count],
            &mut self.padded[side..side + row],
        );
        bytemuck::fill_zeroes(&mut self.padded[side + plan.layout.row_len()..side + row]);
        A::sum(
            level,
            &self.padded[side - plan.across_radius() * channels..],
            |tap| tap * channels,
            self.across,
            sums,
        );
        let inner = plan.inner_columns();
        for x in (0..inner.start).chain(inner.end..self.factors.len()) {
            sums[x * channels..][..channels]
                .iter_mut()
                .for_each(|sum| *sum = A::scale(*sum, self.factors[x]));
        }
        self.known.2
    }
}

fn blur_band<A: Arithmetic>(
    level: Level,
    source: Image<'_>,
    plan: &GaussianPlan,
    mut band: Band<'_>,
    mut scratch: Scratch<'_>,
) {
    let row = row_lens(plan).0;
    let (mut coarse_rows, sums) = (CoarseRows::<A>::new(plan, &mut scratch), scratch.take(row));
    if !plan.is_coarse() {
        for y in band.rows.clone() {
            coarse_rows.make(level, source, plan, y, sums);
            A::store(level, source, sums, &mut band, y);
        }
        return;
    }
    // The shortest ring that holds a row's taps keeps the most of it in the cache.
    let slots = plan.most_up_taps();
    let (ring, mut totals) = (scratch.take(slots * row), [0.0; RING]);
    let (mut weights, mut converted) = ([0.0; RING], [bytemuck::Zeroable::zeroed(); RING]);
    let mut next = plan.up_taps(band.rows.start).first;
    for y in band.rows.clone() {
        let taps = plan.up_taps(y);
        while next < taps.first + taps.count {
            totals[next % slots] =
                coarse_rows.make(level, source, plan, next, &mut ring[next % slots * row..][..row]);
            next += 1;
        }
        let first = taps.first % slots;
        let slot = |tap: usize| if first + tap < slots { first + tap } else { first + tap - slots };
        plan.up_weights(y, |coarse| totals[slot(coarse - taps.first)], &mut weights[..taps.count]);
        convert_weights::<A>(&weights[..taps.count], &mut converted);
        A::sum(level, ring, |tap| slot(tap) * row, &converted[..taps.count], sums);
        A::store(level, source, sums, &mut band, y);
    }
}
