//! The Gaussian blur's three weighted sums; [`GaussianPlan`] explains them.

use super::bands::{Band, Bands, Scratch};
use super::row_sums::{Arithmetic, CHUNK, Fixed, Float, Weights};
use super::sample::with_sample;
use super::{GaussianPlan, Image};
use fearless_simd::Level;

const RING: usize = GaussianPlan::MOST_UP_TAPS;

/// The lengths of a padded row, and of the zeros to each side of it for the sum across.
fn row_lens(plan: &GaussianPlan) -> (usize, usize) {
    let side = plan.across_radius() * plan.layout.channels.count();
    (plan.layout.row_len().next_multiple_of(CHUNK), side.next_multiple_of(32))
}

fn most_taps(plan: &GaussianPlan) -> usize {
    GaussianPlan::weights_len(plan.most_down_taps().max(2 * plan.across_radius() + 1))
}

pub(super) fn scratch_bytes(plan: &GaussianPlan) -> usize {
    let ((row, side), taps) = (row_lens(plan), most_taps(plan));
    let ring = if plan.is_coarse() { RING * row } else { 0 };
    Scratch::bytes_for(
        [row + 2 * side, ring, row, taps, taps, taps, plan.layout.row_len()].map(|len| 4 * len),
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
    across: Weights<'a, A::Value>,
    /// One for each sample.
    factors: &'a [f32],
}

impl<'a, A: Arithmetic> CoarseRows<'a, A> {
    fn new(plan: &GaussianPlan, scratch: &mut Scratch<'a>) -> Self {
        let ((row, side), channels) = (row_lens(plan), plan.layout.channels.count());
        let (padded, weights) = (scratch.take(row + 2 * side), scratch.take(most_taps(plan)));
        let (across, factors) =
            (scratch.take(most_taps(plan)), scratch.take(plan.layout.row_len()));
        bytemuck::fill_zeroes(padded);
        plan.across_weights(weights, &mut factors[..plan.layout.size.width() as usize]);
        for x in (0..plan.layout.size.width() as usize).rev() {
            let factor = factors[x];
            factors[x * channels..][..channels].fill(factor);
        }
        convert_weights::<A>(weights, across);
        let across = Weights::new(across, 2 * plan.across_radius() + 1);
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
        source: &Image<'_>,
        plan: &GaussianPlan,
        coarse: usize,
        sums: &mut [A::Value],
    ) -> f32 {
        let (taps, offset) = plan.down_taps(coarse);
        if (self.known.0, self.known.1) != (offset, taps.count) {
            self.known = (offset, taps.count, plan.down_weights(offset, taps.count, self.weights));
            convert_weights::<A>(self.weights, self.down);
        }
        let ((row, side), channels) = (row_lens(plan), plan.layout.channels.count());
        A::sum_down(
            level,
            source,
            taps.first,
            Weights::new(self.down, taps.count),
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
        for edge in [0..inner.start * channels, inner.end * channels..self.factors.len()] {
            sums[edge.clone()]
                .iter_mut()
                .zip(&self.factors[edge])
                .for_each(|(sum, &factor)| *sum = A::scale(*sum, factor));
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
    let (row, source) = (row_lens(plan).0, &source);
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
    let (mut weights, mut converted) = ([0.0; RING], [bytemuck::Zeroable::zeroed(); RING + 1]);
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
        plan.up_weights(y, |coarse| totals[slot(coarse - taps.first)], &mut weights);
        convert_weights::<A>(&weights[..taps.count], &mut converted);
        A::sum(level, ring, |tap| slot(tap) * row, Weights::new(&converted, taps.count), sums);
        A::store(level, source, sums, &mut band, y);
    }
}
