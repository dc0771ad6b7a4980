//! The Gaussian blur's three weighted sums; [`GaussianPlan`] explains them.
//!
//! Rows are summed down and up in batches, which share their taps. A wide image is cut into
//! strips, to keep the rows in use within the second cache.

use super::bands::{Band, Bands, Scratch};
use super::gaussian_narrow::{self, with_taps};
use super::row_batch::{BATCH, BLOCK, Terms, sum_batch};
use super::row_sums::{Arithmetic, Fixed, Float, MOST_CHUNK};
use super::sample::{with_count, with_sample};
use super::{Depth, GaussianPlan, Image, Sample, Taps};
use crate::math::lanes::{Simd, apart};
use crate::math::prefetch::{prefetch_for_later, prefetch_part};
use bytemuck::Zeroable;
use core::ops::Range;
use fearless_simd::dispatch;

const MOST_UP_TAPS: usize = GaussianPlan::MOST_UP_TAPS;
/// The samples across a strip of floats and of fixed point, unless the blur is so wide that strips
/// would overlap much.
const STRIP: [usize; 2] = [3 * 1024, 8 * 1024];
/// How many bytes ahead rows are prefetched. So many are in use at once that more would not fit.
const AHEAD: usize = 512;

/// Lengths in samples.
#[derive(Clone, Copy)]
struct Shape {
    /// How far the sum across reaches to each side, rounded up to keep rows aligned.
    side: usize,
    strip: usize,
    /// From one row of sums to the next. An odd count of cache lines spreads them over the cache.
    ring_stride: usize,
    down_stride: usize,
    ring_rows: usize,
    /// The room for one sum's weights.
    weights: usize,
}

impl Shape {
    fn new(plan: &GaussianPlan) -> Self {
        let side = (plan.across_radius() * plan.layout.channels.count()).next_multiple_of(32);
        let (len, bytes) = (plan.layout.row_len(), if plan.is_fixed_point() { 2 } else { 4 });
        let strips = len.div_ceil(STRIP[usize::from(plan.is_fixed_point())].max(16 * side));
        let strip = len.div_ceil(strips).next_multiple_of(MOST_CHUNK);
        let stride = |len: usize| ((len * bytes / 64) | 1) * 64 / bytes;
        Self {
            side,
            strip,
            ring_stride: stride(strip),
            down_stride: stride(strip + 2 * side + MOST_CHUNK),
            ring_rows: if plan.is_coarse() { plan.most_up_taps() + BATCH - 1 } else { 0 },
            weights: GaussianPlan::weights_len(
                plan.most_down_taps().max(2 * plan.across_radius() + 1),
            ),
        }
    }
}

pub(super) fn scratch_bytes(plan: &GaussianPlan) -> usize {
    let Shape { ring_stride, down_stride, ring_rows, weights, .. } = Shape::new(plan);
    let (down, factors) = (BATCH * down_stride, plan.layout.row_len() + MOST_CHUNK);
    Scratch::bytes_for(
        [down, ring_rows * ring_stride, factors, weights, weights, BATCH * weights]
            .map(|len| 4 * len),
    )
}

pub(super) fn blur(bands: Bands<'_>, source: Image<'_>, plan: &GaussianPlan) {
    bands.run(1, |level, band, scratch| {
        dispatch!(level, simd => if plan.is_fixed_point() {
            blur_in_batches::<_, Fixed<_>>(simd, source, plan, band, scratch);
        } else if source.layout.channels.has_alpha() {
            with_sample!(source.layout.depth, T => blur_in_batches::<_, Float<_, T, true>>(simd, source, plan, band, scratch));
        } else {
            with_sample!(source.layout.depth, T => blur_in_batches::<_, Float<_, T, false>>(simd, source, plan, band, scratch));
        });
    });
}

/// Where each chunk of a range starts. The last one overlaps its neighbour, if it has one.
#[inline(always)]
fn chunk_starts(range: &Range<usize>, chunk: usize) -> impl Iterator<Item = usize> + use<> {
    let last = range.end.saturating_sub(chunk).max(range.start);
    range.clone().step_by(chunk).map(move |at| at.min(last))
}

#[inline(always)]
fn convert_weights<S: Simd, A: Arithmetic<S>>(weights: &[f32], converted: &mut [u32]) {
    for (converted, &weight) in converted.iter_mut().zip(weights) {
        *converted = A::weight(weight);
    }
}

/// Writes a chunk of the target, or as much as a short row holds.
#[inline(always)]
fn write<S: Simd, A: Arithmetic<S>, const N: usize>(
    math: A,
    chunk: [A::Vector; N],
    rest: &mut [A::Sample],
) {
    if let Some(samples) = rest.get_mut(..N * A::LANES) {
        prefetch_part(samples, AHEAD);
        math.narrow(chunk, samples);
    } else {
        let mut samples = [A::Sample::zeroed(); MOST_CHUNK];
        math.narrow(chunk, &mut samples);
        rest.copy_from_slice(&samples[..rest.len()]);
    }
}

/// One coarse row's sum down. Most rows have the offset and count of the one before.
#[derive(Clone, Copy, Default)]
struct DownSum {
    taps: Taps,
    offset: isize,
    /// See [`GaussianPlan::down_weights`].
    total: f32,
}

struct Blur<'a, S: Simd, A: Arithmetic<S>> {
    simd: S,
    source: Image<'a>,
    plan: &'a GaussianPlan,
    shape: Shape,
    /// The strip's samples in each row.
    columns: Range<usize>,
    /// A batch of sums down, each starting `side` before the strip, and zero outside the image.
    down: &'a mut [A::Value],
    down_sums: [DownSum; BATCH],
    down_weights: &'a mut [u32],
    raw_weights: &'a mut [f32],
    across_weights: &'a [u32],
    /// One for each sample of a row.
    factors: &'a [f32],
    /// The latest coarse rows, and their totals.
    ring: &'a mut [A::Value],
    totals: [f32; MOST_UP_TAPS + BATCH],
}

impl<'a, S: Simd, A: Arithmetic<S>> Blur<'a, S, A> {
    fn new(simd: S, source: Image<'a>, plan: &'a GaussianPlan, mut scratch: Scratch<'a>) -> Self {
        let (shape, layout) = (Shape::new(plan), plan.layout);
        let (raw_weights, across_weights) =
            (scratch.take(shape.weights), scratch.take(shape.weights));
        let (factors, channels) =
            (scratch.take(layout.row_len() + MOST_CHUNK), layout.channels.count());
        plan.across_weights(raw_weights, &mut factors[..source.width()]);
        for x in (0..source.width()).rev() {
            let factor = factors[x];
            factors[x * channels..][..channels].fill(factor);
        }
        factors[layout.row_len()..].fill(1.0);
        convert_weights::<S, A>(raw_weights, across_weights);
        Self {
            simd,
            source,
            plan,
            shape,
            columns: 0..0,
            down: scratch.take(BATCH * shape.down_stride),
            down_sums: Default::default(),
            down_weights: scratch.take(BATCH * shape.weights),
            raw_weights,
            across_weights,
            factors,
            ring: scratch.take(shape.ring_rows * shape.ring_stride),
            totals: [0.0; _],
        }
    }

    #[inline(always)]
    fn math(&self) -> A {
        A::new(self.simd, self.plan.layout.channels.count())
    }

    /// `SHORT` rows do not fill a block, and `LONG` sums may have several groups.
    #[inline(always)]
    fn sum_down<const SHORT: bool, const LONG: bool, const K: usize>(
        &mut self,
        batch: Range<usize>,
    ) {
        let (math, plan, shape, count) = (self.math(), self.plan, self.shape, batch.len());
        let slots =
            self.down_sums.iter_mut().zip(self.down_weights.chunks_exact_mut(shape.weights));
        for (coarse, (sum, weights)) in batch.zip(slots) {
            let (taps, offset) = plan.down_taps(coarse);
            if (sum.offset, sum.taps.count) != (offset, taps.count) {
                sum.total = plan.down_weights(offset, taps.count, self.raw_weights);
                convert_weights::<S, A>(self.raw_weights, weights);
            }
            (sum.taps, sum.offset) = (taps, offset);
        }
        let samples: &[A::Sample] = bytemuck::cast_slice(self.source.bytes);
        let (stride, len) = (self.source.stride / size_of::<A::Sample>(), plan.layout.row_len());
        let Range { start, end } = self.columns;
        let reach = start.saturating_sub(shape.side)..len.min(end + shape.side);
        let taps = plan.most_down_taps();
        let alike = count == BATCH && self.down_sums.iter().all(|sum| sum.taps.count == taps);
        if A::FIXED && !SHORT && !plan.is_coarse() && alike {
            let bytes =
                (&self.source.bytes[self.down_sums[0].taps.first * stride + reach.start..], stride);
            let sums = (
                bytemuck::cast_slice_mut(&mut self.down[shape.side + reach.start - start..]),
                shape.down_stride,
            );
            if with_taps!(taps, TAPS => apart(self.simd, #[inline(always)] || gaussian_narrow::sum_down::<S, TAPS>(self.simd, bytes, reach.len(), self.down_weights, sums))).is_some() {
                return;
            }
        }
        let (mut short_row, block) = ([A::Sample::zeroed(); MOST_CHUNK], BLOCK * A::LANES);
        let mut terms = [Terms::default(); BATCH];
        for (slot, DownSum { taps, .. }) in self.down_sums[..count].iter().enumerate() {
            terms[slot] =
                Terms::new(taps.first, taps.count, &self.down_weights[slot * shape.weights..]);
        }
        let bottom = terms[count - 1].end();
        // One more block is a small price for loads that each lie within a cache line.
        let skew =
            samples[reach.start..].as_ptr().addr().wrapping_neg() % 64 / size_of::<A::Sample>();
        let aligns = self.source.stride.is_multiple_of(64)
            && skew.is_multiple_of(4)
            && skew <= block
            && reach.len() >= 16 * block;
        let rest = reach.start + if aligns { skew } else { 0 }..reach.end;
        for at in
            (rest != reach).then_some(reach.start).into_iter().chain(chunk_starts(&rest, block))
        {
            // The rows that no sum has read yet are far away, and too many for a CPU to foresee.
            for row in bottom.saturating_sub(count * plan.step)..bottom {
                prefetch_part(
                    &samples[..if SHORT { 0 } else { block }],
                    (row * stride + at) * size_of::<A::Sample>() + AHEAD,
                );
            }
            sum_batch::<S, A, K, LONG>(
                math,
                (&terms, count),
                #[inline(always)]
                |row| {
                    let samples = &samples[row * stride + at..];
                    if SHORT {
                        short_row[..len].copy_from_slice(&samples[..len]);
                    }
                    math.widen(if SHORT { &short_row } else { samples })
                },
                #[inline(always)]
                |slot, sum| {
                    let values =
                        &mut self.down[slot * shape.down_stride + shape.side + at - start..];
                    math.store(math.ordered(sum), values);
                    if SHORT {
                        // A sum of zeros is not zero in fixed point.
                        bytemuck::fill_zeroes(&mut values[len..block]);
                    }
                },
            );
        }
    }

    /// Sums a batch across: into the ring, or into the target if there is no sum up.
    #[inline(always)]
    fn sum_across<const C: usize>(&mut self, batch: Range<usize>, band: &mut Band<'_>) {
        let (math, plan, shape) = (self.math(), self.plan, self.shape);
        let (channels, radius) = (C, plan.across_radius());
        let (inner, mut edge) = (plan.inner_columns(), [A::Value::zeroed(); MOST_CHUNK]);
        let is_outer = |at: usize, len: usize| at < inner.start * C || at + len > inner.end * C;
        for (slot, coarse) in batch.enumerate() {
            let down = &self.down[slot * shape.down_stride + shape.side - radius * channels..];
            let (ring, target) = if plan.is_coarse() {
                self.totals[coarse % shape.ring_rows] = self.down_sums[slot].total;
                (&mut self.ring[coarse % shape.ring_rows * shape.ring_stride..], &mut [][..])
            } else {
                (&mut [][..], band.row(coarse))
            };
            let Taps { first, count } = self.down_sums[slot].taps;
            let next = first + count + (BATCH - 1) * plan.step;
            let later = next..self.source.height().min(next + plan.step);
            // Whole chunks clear of the edges, if the narrow sum has made them.
            let mut done = 0..0;
            let Range { start, end } = self.columns;
            if A::FIXED && !plan.is_coarse() && end - start > 3 * A::CHUNK {
                let middle =
                    start + A::CHUNK..start + (end - start - radius * C) / A::CHUNK * A::CHUNK;
                let (values, bytes) = (
                    bytemuck::cast_slice(&down[A::CHUNK..]),
                    bytemuck::cast_slice_mut(&mut target[middle.clone()]),
                );
                if with_taps!(2 * radius + 1, TAPS => apart(self.simd, #[inline(always)] || gaussian_narrow::sum_across::<S, TAPS, C>(self.simd, values, self.across_weights, bytes))).is_some() {
                    done = middle;
                }
            }
            for at in chunk_starts(&self.columns, A::CHUNK)
                .filter(|at| *at < done.start || at + A::CHUNK > done.end)
            {
                // This sum needs nothing from memory, and floats keep the next batch waiting for it.
                for row in later.clone().filter(|_| A::Sample::DEPTH == Depth::F32) {
                    let line = self.source.bytes.as_ptr().wrapping_add(row * self.source.stride);
                    prefetch_for_later(line.wrapping_add(4 * at), 4 * A::CHUNK);
                }
                let values = &down[at - self.columns.start..];
                let mut sum = math.sum_along::<C>(2 * radius + 1, self.across_weights, values);
                if is_outer(at, A::CHUNK) {
                    math.store(sum, &mut edge);
                    let vectors = edge
                        .chunks_exact_mut(A::LANES)
                        .zip(self.factors[at..][..A::CHUNK].chunks_exact(A::LANES));
                    for (index, (values, factors)) in vectors.enumerate() {
                        if is_outer(at + index * A::LANES, A::LANES) {
                            values
                                .iter_mut()
                                .zip(factors)
                                .for_each(|(value, &factor)| *value = A::scale(*value, factor));
                        }
                    }
                    sum = math.load(&edge);
                }
                if plan.is_coarse() {
                    math.store(sum, &mut ring[at - self.columns.start..]);
                } else {
                    write(math, sum, &mut target[at..]);
                }
            }
        }
    }

    /// Makes some of `rows` from the coarse rows before `made`, and returns how many.
    #[inline(always)]
    fn sum_up<const K: usize>(
        &self,
        rows: Range<usize>,
        made: usize,
        band: &mut Band<'_>,
    ) -> usize {
        let (math, plan, Shape { ring_rows, ring_stride, .. }) =
            (self.math(), self.plan, self.shape);
        let (mut sums, mut count) = ([(0, 0, [0; MOST_UP_TAPS + 1]); BATCH], 0);
        for (y, sum) in rows.clone().zip(&mut sums) {
            let (taps, mut weights) = (plan.up_taps(y), [0.0; MOST_UP_TAPS]);
            if taps.first + taps.count > made {
                break;
            }
            let first = taps.first % ring_rows;
            let total_of = |coarse| {
                let slot = first + coarse - taps.first;
                self.totals[if slot < ring_rows { slot } else { slot - ring_rows }]
            };
            plan.up_weights(y, total_of, &mut weights);
            convert_weights::<S, A>(&weights[..taps.count], &mut sum.2);
            (sum.0, sum.1, count) = (taps.first, taps.count, count + 1);
        }
        if count == 0 {
            return 0;
        }
        let mut terms = [Terms::default(); BATCH];
        for (terms, (first, taps, weights)) in terms.iter_mut().zip(&sums[..count]) {
            *terms = Terms::new(*first, *taps, weights);
        }
        let (ring, lap) = (&*self.ring, sums[0].0 / ring_rows * ring_rows);
        let mut targets: [&mut [A::Sample]; BATCH] = Default::default();
        for (target, row) in targets.iter_mut().zip(band.rows_from::<BATCH>(rows.start)).take(count)
        {
            *target = bytemuck::cast_slice_mut(row);
        }
        for at in chunk_starts(&self.columns, BLOCK * A::LANES) {
            sum_batch::<S, A, K, false>(
                math,
                (&terms, count),
                #[inline(always)]
                |coarse| {
                    let from = (coarse - lap) * ring_stride + at - self.columns.start;
                    math.load(&ring[if from < ring.len() { from } else { from - ring.len() }..])
                },
                #[inline(always)]
                |index, sum| write(math, sum, &mut targets[index][at..]),
            );
        }
        count
    }
}

/// As many sums share their loads as the registers can hold.
#[inline(always)]
fn blur_in_batches<S: Simd, A: Arithmetic<S>>(
    simd: S,
    source: Image<'_>,
    plan: &GaussianPlan,
    band: Band<'_>,
    scratch: Scratch<'_>,
) {
    if const { size_of::<A::Vector>() == 64 || cfg!(target_arch = "aarch64") } {
        blur_band::<S, A, 4>(simd, source, plan, band, scratch);
    } else {
        blur_band::<S, A, 2>(simd, source, plan, band, scratch);
    }
}

#[inline(never)]
fn blur_band<S: Simd, A: Arithmetic<S>, const K: usize>(
    simd: S,
    source: Image<'_>,
    plan: &GaussianPlan,
    mut band: Band<'_>,
    scratch: Scratch<'_>,
) {
    let (mut blur, len) = (Blur::<S, A>::new(simd, source, plan, scratch), plan.layout.row_len());
    let last = plan.up_taps(band.rows.end - 1);
    let coarse_rows = plan.up_taps(band.rows.start).first..last.first + last.count;
    for start in (0..len).step_by(blur.shape.strip) {
        let start = start.min(len.saturating_sub(A::CHUNK));
        blur.columns = start..len.min(start + blur.shape.strip);
        bytemuck::fill_zeroes(blur.down);
        let mut rows = band.rows.clone();
        for first in coarse_rows.clone().step_by(BATCH) {
            let made = coarse_rows.end.min(first + BATCH);
            macro_rules! sum_down {
                ($short:literal, $long:literal) => {
                    apart(
                        simd,
                        #[inline(always)]
                        || blur.sum_down::<$short, $long, K>(first..made),
                    )
                };
            }
            match (len < BLOCK * A::LANES, plan.most_down_taps() > GaussianPlan::GROUP) {
                (true, _) => sum_down!(true, true),
                (false, true) => sum_down!(false, true),
                (false, false) => sum_down!(false, false),
            }
            with_count!(plan.layout.channels.count(), C => apart(simd, #[inline(always)] || blur.sum_across::<C>(first..made, &mut band)));
            let mut count = if plan.is_coarse() { BATCH } else { 0 };
            while count == BATCH {
                count = apart(
                    simd,
                    #[inline(always)]
                    || blur.sum_up::<K>(rows.clone(), made, &mut band),
                );
                rows.start += count;
            }
        }
    }
}
