//! The Gaussian blur's three weighted sums; [`GaussianPlan`] explains them.
//!
//! Several rows are summed for each chunk of columns in turn, so that the taps which they share
//! come from the nearest cache. A wide image is cut into strips, to keep the rest in the next one.

use super::bands::{Band, Bands, Scratch};
use super::gaussian_narrow::{self, with_taps};
use super::row_sums::{Arithmetic, Chunk, Fixed, Float, MOST_CHUNK};
use super::sample::{with_count, with_sample};
use super::{GaussianPlan, Image, Taps};
use crate::math::lanes::{Simd, apart};
use crate::math::prefetch::prefetch_part;
use bytemuck::Zeroable;
use core::ops::Range;
use fearless_simd::dispatch;

/// Coarse rows, and rows of the target, that are made together.
const DOWN_BATCH: usize = gaussian_narrow::ROWS;
const UP_BATCH: usize = 8;
const MOST_UP_TAPS: usize = GaussianPlan::MOST_UP_TAPS;
/// The bytes of a strip's row of sums, unless the blur is so wide that strips would overlap much.
const STRIP_BYTES: usize = 16 * 1024;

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
        let strips = len.div_ceil((STRIP_BYTES / bytes).max(16 * side));
        let strip = len.div_ceil(strips).next_multiple_of(MOST_CHUNK);
        let stride = |len: usize| ((len * bytes / 64) | 1) * 64 / bytes;
        Self {
            side,
            strip,
            ring_stride: stride(strip),
            down_stride: stride(strip + 2 * side + MOST_CHUNK),
            ring_rows: if plan.is_coarse() { plan.most_up_taps() + DOWN_BATCH - 1 } else { 0 },
            weights: GaussianPlan::weights_len(
                plan.most_down_taps().max(2 * plan.across_radius() + 1),
            ),
        }
    }
}

pub(super) fn scratch_bytes(plan: &GaussianPlan) -> usize {
    let Shape { ring_stride, down_stride, ring_rows, weights, .. } = Shape::new(plan);
    let (down, factors) = (DOWN_BATCH * down_stride, plan.layout.row_len() + MOST_CHUNK);
    Scratch::bytes_for(
        [down, ring_rows * ring_stride, factors, weights, weights, DOWN_BATCH * weights]
            .map(|len| 4 * len),
    )
}

pub(super) fn blur(bands: Bands<'_>, source: Image<'_>, plan: &GaussianPlan) {
    bands.run(1, |level, band, scratch| {
        dispatch!(level, simd => if plan.is_fixed_point() {
            blur_band::<_, Fixed<_>>(simd, source, plan, band, scratch);
        } else if source.layout.channels.has_alpha() {
            with_sample!(source.layout.depth, T => blur_band::<_, Float<_, T, true>>(simd, source, plan, band, scratch));
        } else {
            with_sample!(source.layout.depth, T => blur_band::<_, Float<_, T, false>>(simd, source, plan, band, scratch));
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
fn write<S: Simd, A: Arithmetic<S>>(math: A, chunk: Chunk<S, A>, rest: &mut [A::Sample]) {
    if let Some(samples) = rest.get_mut(..A::CHUNK) {
        prefetch_part(samples, 2 * size_of_val(samples));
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
    down_sums: [DownSum; DOWN_BATCH],
    down_weights: &'a mut [u32],
    raw_weights: &'a mut [f32],
    across_weights: &'a [u32],
    /// One for each sample of a row.
    factors: &'a [f32],
    /// The latest coarse rows, and their totals.
    ring: &'a mut [A::Value],
    totals: [f32; MOST_UP_TAPS + DOWN_BATCH],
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
            down: scratch.take(DOWN_BATCH * shape.down_stride),
            down_sums: Default::default(),
            down_weights: scratch.take(DOWN_BATCH * shape.weights),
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

    #[inline(always)]
    fn sum_down<const SHORT: bool>(&mut self, batch: Range<usize>) {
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
        let alike = count == DOWN_BATCH && self.down_sums.iter().all(|sum| sum.taps.count == taps);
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
        let mut short_row = [A::Sample::zeroed(); MOST_CHUNK];
        // One more chunk is a small price for loads that each lie within a cache line.
        let skew =
            samples[reach.start..].as_ptr().addr().wrapping_neg() % 64 / size_of::<A::Sample>();
        let aligns = self.source.stride.is_multiple_of(64)
            && skew.is_multiple_of(4)
            && skew <= A::CHUNK
            && reach.len() >= 16 * A::CHUNK;
        let rest = reach.start + if aligns { skew } else { 0 }..reach.end;
        for at in
            (rest != reach).then_some(reach.start).into_iter().chain(chunk_starts(&rest, A::CHUNK))
        {
            for (slot, &DownSum { taps, .. }) in self.down_sums[..count].iter().enumerate() {
                // The rows that no sum has read yet are far away, and too many for a CPU to foresee.
                let end = taps.first + taps.count;
                for row in end.saturating_sub(plan.step)..end {
                    prefetch_part(
                        &samples[..if SHORT { 0 } else { A::CHUNK }],
                        (row * stride + at + 2 * A::CHUNK) * size_of::<A::Sample>(),
                    );
                }
                let mut next = taps.first * stride + at;
                let sum = math.sum(
                    taps.count,
                    &self.down_weights[slot * shape.weights..],
                    #[inline(always)]
                    || {
                        let from = next;
                        next = next.wrapping_add(stride);
                        if SHORT {
                            short_row[..len].copy_from_slice(&samples[from..][..len]);
                        }
                        math.widen(if SHORT { &short_row } else { &samples[from..] })
                    },
                );
                let sums = &mut self.down[slot * shape.down_stride + shape.side + at - start..];
                math.store(math.ordered(sum), sums);
                if SHORT {
                    // A sum of zeros is not zero in fixed point.
                    bytemuck::fill_zeroes(&mut sums[len..A::CHUNK]);
                }
            }
        }
    }

    /// Sums a batch across: into the ring, or into the target if there is no sum up.
    #[inline(always)]
    fn sum_across<const C: usize>(&mut self, batch: Range<usize>, band: &mut Band<'_>) {
        let (math, plan, shape) = (self.math(), self.plan, self.shape);
        let (channels, radius) = (C, plan.across_radius());
        let (inner, mut edge) = (plan.inner_columns(), [A::Value::zeroed(); MOST_CHUNK]);
        for (slot, coarse) in batch.enumerate() {
            let down = &self.down[slot * shape.down_stride + shape.side - radius * channels..];
            let (ring, target) = if plan.is_coarse() {
                self.totals[coarse % shape.ring_rows] = self.down_sums[slot].total;
                (&mut self.ring[coarse % shape.ring_rows * shape.ring_stride..], &mut [][..])
            } else {
                (&mut [][..], band.row(coarse))
            };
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
                let values = &down[at - self.columns.start..];
                let mut sum = math.sum_along::<C>(2 * radius + 1, self.across_weights, values);
                if at < inner.start * channels || at + A::CHUNK > inner.end * channels {
                    math.store(sum, &mut edge);
                    for (value, &factor) in edge.iter_mut().zip(&self.factors[at..][..A::CHUNK]) {
                        *value = A::scale(*value, factor);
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
    fn sum_up(&self, rows: Range<usize>, made: usize, band: &mut Band<'_>) -> usize {
        let (math, plan, Shape { ring_rows, ring_stride, .. }) =
            (self.math(), self.plan, self.shape);
        let (mut sums, mut count) = ([(0, 0, [0; MOST_UP_TAPS + 1]); UP_BATCH], 0);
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
            (sum.0, sum.1, count) = (first * ring_stride, taps.count, count + 1);
        }
        let ring = &*self.ring;
        for at in chunk_starts(&self.columns, A::CHUNK).take_while(|_| count > 0) {
            for (y, (first, taps, weights)) in rows.clone().zip(&sums[..count]) {
                let mut next = first + at - self.columns.start;
                let sum = math.sum(
                    *taps,
                    weights,
                    #[inline(always)]
                    || {
                        let from = if next < ring.len() { next } else { next - ring.len() };
                        next += ring_stride;
                        math.load(&ring[from..])
                    },
                );
                write(math, sum, &mut band.row(y)[at..]);
            }
        }
        count
    }
}

#[inline(never)]
fn blur_band<S: Simd, A: Arithmetic<S>>(
    simd: S,
    source: Image<'_>,
    plan: &GaussianPlan,
    mut band: Band<'_>,
    scratch: Scratch<'_>,
) {
    let (mut blur, len) = (Blur::<S, A>::new(simd, source, plan, scratch), plan.layout.row_len());
    let last = plan.up_taps(band.rows.end - 1);
    let coarse_rows = plan.up_taps(band.rows.start).first..last.first + last.count;
    for start in chunk_starts(&(0..len), blur.shape.strip) {
        blur.columns = start..len.min(start + blur.shape.strip);
        bytemuck::fill_zeroes(blur.down);
        let mut rows = band.rows.clone();
        for first in coarse_rows.clone().step_by(DOWN_BATCH) {
            let made = coarse_rows.end.min(first + DOWN_BATCH);
            if len < A::CHUNK {
                apart(
                    simd,
                    #[inline(always)]
                    || blur.sum_down::<true>(first..made),
                );
            } else {
                apart(
                    simd,
                    #[inline(always)]
                    || blur.sum_down::<false>(first..made),
                );
            }
            with_count!(plan.layout.channels.count(), C => apart(simd, #[inline(always)] || blur.sum_across::<C>(first..made, &mut band)));
            let mut count = if plan.is_coarse() { UP_BATCH } else { 0 };
            while count == UP_BATCH {
                count = apart(
                    simd,
                    #[inline(always)]
                    || blur.sum_up(rows.clone(), made, &mut band),
                );
                rows.start += count;
            }
        }
    }
}
