//! The weights of a Gaussian blur, for both back ends.
//!
//! A Gaussian is two narrower ones in a row, and between them the image is smooth enough to keep
//! only every `step`-th row. So the blur is three weighted sums: down to those coarse rows, across
//! each of them, and up again to every row. With the step in proportion to sigma, the work for
//! each pixel is constant, and the error is relative, in the faint tails as well.

use super::{Depth, Filter, Layout, Margin};
use crate::Error;
use core::ops::Range;

/// Distances up to this have their weight in a table.
const TABLE: usize = 64;

/// The rows that a weighted sum takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Taps {
    /// The first row.
    pub first: usize,
    /// The number of rows.
    pub count: usize,
}

/// A Gaussian blur fitted to a layout. Only another back end has a use for it.
pub struct GaussianPlan {
    pub(super) layout: Layout,
    sigma: f64,
    /// The sigma of each vertical sum.
    stage_sigma: f64,
    pub(super) step: usize,
    radius: usize,
    across_radius: usize,
    fixed_point: bool,
    table: [f64; TABLE],
}

fn bell(distance: usize, sigma: f64) -> f64 {
    let z = distance as f64 / sigma;
    libm::exp(-0.5 * z * z)
}

impl GaussianPlan {
    /// Taps are summed in groups of this many, which bounds the error of a long sum. In fixed
    /// point, if there are several groups, each one's weights sum to one, and the groups' own
    /// weights follow those of the taps.
    pub const GROUP: usize = 32;
    /// No plan has more.
    pub(super) const MOST_UP_TAPS: usize = 17;

    /// `None` if the blur is too narrow to change anything.
    pub fn new(layout: Layout, sigma: f32) -> Result<Option<Self>, Error> {
        Filter::Gaussian { sigma }.check(layout, layout)?;
        // Past this, the weights across the largest image differ by less than 1e-5.
        let sigma = f64::from(sigma).min(1e7);
        // Under alpha, a faint tail can decide a pixel's whole colour.
        let plain_bytes = layout.depth == Depth::U8 && !layout.channels.has_alpha();
        let reach = if layout.channels.has_alpha() { 4.4 } else { 3.5 };
        // A tap stands for half a pixel beyond it, which is margin enough for bytes.
        let radius_of = |sigma: f64| {
            if plain_bytes {
                libm::ceil(reach * sigma - 0.5) as usize
            } else {
                (reach * sigma + 1.0) as usize
            }
        };
        if sigma < 0.1 || radius_of(sigma) == 0 {
            return Ok(None);
        }
        let step = ((sigma * 0.7) as usize).max(1);
        let stage_sigma = if step > 1 { sigma * core::f64::consts::FRAC_1_SQRT_2 } else { sigma };
        let (width, height) = (layout.size.width() as usize, layout.size.height() as usize);
        let radius = radius_of(stage_sigma);
        let mut table = [0.0; TABLE];
        table
            .iter_mut()
            .enumerate()
            .take(radius + 1)
            .for_each(|(distance, weight)| *weight = bell(distance, stage_sigma));
        let across_radius = radius_of(sigma).min(width - 1);
        // Each tap rounds, and edges scale the error up, so 16 bits serve only kernels that fit
        // inside the image and in two rounds of groups.
        let fixed_point =
            plain_bytes && radius_of(sigma) < width.min(height).min(Self::GROUP * Self::GROUP / 2);
        Ok(Some(Self {
            layout,
            sigma,
            stage_sigma,
            step,
            radius,
            across_radius,
            fixed_point,
            table,
        }))
    }

    /// Whether sums are in 8.8 fixed point, with whole weights out of 65,536, rather than floats.
    pub fn is_fixed_point(&self) -> bool {
        self.fixed_point
    }

    /// Whether there are fewer coarse rows than rows. If not, there is no sum up again.
    pub fn is_coarse(&self) -> bool {
        self.step > 1
    }

    pub(super) fn margin(&self) -> Margin {
        Margin { rows: self.radius * if self.is_coarse() { 2 } else { 1 }, grain: self.step }
    }

    /// Coarse rows above the image.
    fn lead(&self) -> usize {
        if self.is_coarse() { self.radius / self.step } else { 0 }
    }

    fn height(&self) -> usize {
        self.layout.size.height() as usize
    }

    /// The number of coarse rows.
    pub fn coarse_rows(&self) -> usize {
        if self.is_coarse() {
            self.lead() + (self.height() - 1 + self.radius) / self.step + 1
        } else {
            self.height()
        }
    }

    /// The most rows in a sum down.
    pub fn most_down_taps(&self) -> usize {
        (2 * self.radius + 1).min(crate::frame::Size::MAX_SIDE as usize)
    }

    /// The most coarse rows in a sum up.
    pub fn most_up_taps(&self) -> usize {
        if self.is_coarse() { 2 * self.radius / self.step + 1 } else { 1 }
    }

    /// The pixels to each side in a sum across.
    pub fn across_radius(&self) -> usize {
        self.across_radius
    }

    /// The pixels in a cache line, if they fill it and a group has several lines of them. Each
    /// group of the sum across takes the taps at multiples of this from its first, then those from
    /// its second, and so on. Only floats can tell the order.
    pub(super) const fn period_of(channels: usize, value_bytes: usize) -> usize {
        let pixels = 64 / (channels * value_bytes);
        if channels.is_power_of_two() && pixels < Self::GROUP { pixels } else { 1 }
    }

    fn weight(&self, distance: usize) -> f64 {
        self.table.get(distance).copied().unwrap_or_else(|| bell(distance, self.stage_sigma))
    }

    /// The room that the weights of a sum need.
    pub fn weights_len(taps: usize) -> usize {
        taps + taps.div_ceil(Self::GROUP)
    }

    /// Scales weights to sum to one, and returns their old total. In fixed point, rounding the
    /// running total keeps that sum exact.
    fn scale_to_one(&self, weights: &mut [f32]) -> f32 {
        let total: f64 = weights.iter().copied().map(f64::from).sum();
        let (scale, mut running, mut given) = (1.0 / total, 0.0, 0);
        for weight in weights {
            running += f64::from(*weight);
            *weight = if self.fixed_point {
                let due = (running * scale * 65_535.0 + 0.5) as u32;
                (due - core::mem::replace(&mut given, due)) as f32
            } else {
                (f64::from(*weight) * scale) as f32
            };
        }
        total as f32
    }

    fn normalize(&self, taps: usize, weights: &mut [f32]) -> f32 {
        let (weights, groups) = weights[..Self::weights_len(taps)].split_at_mut(taps);
        if !self.fixed_point || taps <= Self::GROUP {
            return self.scale_to_one(weights);
        }
        weights
            .chunks_mut(Self::GROUP)
            .zip(&mut *groups)
            .for_each(|(weights, group)| *group = self.scale_to_one(weights));
        self.scale_to_one(groups)
    }

    /// The image's rows that make a coarse row, and the distance of the first from it.
    pub fn down_taps(&self, coarse: usize) -> (Taps, isize) {
        let (center, radius) =
            ((coarse as isize - self.lead() as isize) * self.step as isize, self.radius as isize);
        let rows = (center - radius).max(0)..(center + radius + 1).min(self.height() as isize);
        (Taps { first: rows.start as usize, count: rows.len() }, rows.start - center)
    }

    /// Fills the weights of [`down_taps`](Self::down_taps). Returns their total before it was
    /// scaled to one, which is how much of the image the coarse row stands for.
    pub fn down_weights(&self, offset: isize, taps: usize, weights: &mut [f32]) -> f32 {
        (offset..)
            .zip(&mut weights[..taps])
            .for_each(|(offset, weight)| *weight = self.weight(offset.unsigned_abs()) as f32);
        self.normalize(taps, weights)
    }

    /// The coarse rows that make row `y`.
    pub fn up_taps(&self, y: usize) -> Taps {
        if !self.is_coarse() {
            return Taps { first: y, count: 1 };
        }
        let place = y + self.lead() * self.step;
        let first = place.saturating_sub(self.radius).div_ceil(self.step);
        Taps { first, count: (place + self.radius) / self.step + 1 - first }
    }

    /// Fills the weights of [`up_taps`](Self::up_taps), given each coarse row's total.
    pub fn up_weights(&self, y: usize, total_of: impl Fn(usize) -> f32, weights: &mut [f32]) {
        let place = y + self.lead() * self.step;
        let Taps { first, count } = self.up_taps(y);
        for (coarse, weight) in (first..).zip(&mut weights[..count]) {
            *weight = self.weight(place.abs_diff(coarse * self.step)) as f32 * total_of(coarse);
        }
        self.scale_to_one(&mut weights[..count]);
    }

    /// The columns whose sum across lies wholly inside the image.
    pub(super) fn inner_columns(&self) -> Range<usize> {
        let width = self.layout.size.width() as usize;
        self.across_radius..(width - self.across_radius).max(self.across_radius)
    }

    /// Fills the `2 * radius + 1` weights across, and for each column the factor that makes up
    /// for the part of them outside the image.
    pub fn across_weights(&self, weights: &mut [f32], factors: &mut [f32]) {
        let (radius, width) = (self.across_radius, factors.len());
        for distance in 0..=radius {
            weights[radius + distance] = bell(distance, self.sigma) as f32;
            weights[radius - distance] = weights[radius + distance];
        }
        let taps = &weights[..=2 * radius];
        let total: f64 = taps.iter().copied().map(f64::from).sum();
        let mut inside: f64 = taps[radius..].iter().copied().map(f64::from).sum();
        for (x, factor) in factors.iter_mut().enumerate() {
            *factor = if self.inner_columns().contains(&x) { 1.0 } else { (total / inside) as f32 };
            inside += radius.checked_sub(x + 1).map_or(0.0, |tap| taps[tap].into());
            inside -= taps.get(radius + width - 1 - x).map_or(0.0, |&weight| weight.into());
        }
        self.normalize(2 * radius + 1, weights);
    }
}
