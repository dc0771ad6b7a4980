//! The Gaussian blur: three weighted sums, with the weights of the core's plan.

use super::Pass;
use crate::launch::{Items, value};
use crate::program::{Module, sources};
use crate::{Buffer, Gpu, Result};
use ghostlight_core::image::{GaussianPlan, Layout, Taps};

const NEIGHBOURS: u32 = 4;
const GAUSSIAN: Module = Module::new(
    "the Gaussian blur",
    sources!("image/sample.cl", "image/gaussian.cl"),
    &[("GL_GROUP", GaussianPlan::GROUP as u32), ("GL_NEIGHBOURS", NEIGHBOURS)],
);

/// The weights of the blur that ran last.
pub(super) struct Tables {
    made_for: Option<(Layout, f32)>,
    /// For each coarse row and then each row: its first tap, their count, and where their
    /// weights start.
    sums: Buffer<[u32; 4]>,
    /// The weights across, the columns' factors, and the weights of `sums`. Fixed-point weights
    /// are integers.
    weights: Buffer<u32>,
}

impl Tables {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self { made_for: None, sums: Buffer::new(gpu, 0)?, weights: Buffer::new(gpu, 0)? })
    }

    fn fill(&mut self, pass: Pass<'_>, plan: &GaussianPlan) -> Result<()> {
        let taps_across = GaussianPlan::weights_len(2 * plan.across_radius() + 1);
        let mut weights = vec![0.0; taps_across + pass.width()];
        let (across, factors) = weights.split_at_mut(taps_across);
        plan.across_weights(across, factors);
        let (mut sums, mut totals) = (Vec::new(), Vec::new());
        let mut add = |Taps { first, count }, fill: &mut dyn FnMut(&mut [f32])| {
            let start = weights.len();
            sums.push([first, count, start, 0].map(|field| field as u32));
            weights.resize(start + GaussianPlan::weights_len(count), 0.0);
            fill(&mut weights[start..]);
        };
        for (taps, offset) in (0..plan.coarse_rows()).map(|coarse| plan.down_taps(coarse)) {
            add(taps, &mut |weights| totals.push(plan.down_weights(offset, taps.count, weights)));
        }
        for y in (0..pass.height()).filter(|_| plan.is_coarse()) {
            add(plan.up_taps(y), &mut |weights| {
                plan.up_weights(y, |coarse| totals[coarse], weights)
            });
        }
        let is_factor = |index| (taps_across..taps_across + pass.width()).contains(&index);
        let encode = |(index, weight): (usize, f32)| {
            if plan.is_fixed_point() && !is_factor(index) {
                weight as u32
            } else {
                weight.to_bits()
            }
        };
        self.weights.replace(&weights.into_iter().enumerate().map(encode).collect::<Vec<_>>())?;
        self.sums.replace(&sums)
    }

    pub fn blur(
        &mut self,
        pass: Pass<'_>,
        sigma: f32,
        plan: &GaussianPlan,
        [down, across]: &mut [Buffer<u8>; 2],
    ) -> Result<()> {
        if self.made_for.take() != Some((pass.layout, sigma)) {
            self.fill(pass, plan)?;
        }
        self.made_for = Some((pass.layout, sigma));
        let bytes =
            pass.layout.row_len() * plan.coarse_rows() * if plan.is_fixed_point() { 2 } else { 4 };
        down.resize(bytes)?;
        across.resize(if plan.is_coarse() { bytes } else { 0 })?;

        let (module, width) = (pass.module(GAUSSIAN, plan.is_fixed_point()), pass.shape().width);
        let (radius, coarse_rows) = (plan.across_radius() as u32, plan.coarse_rows() as u32);
        // A kernel, the width as it counts, and the threads for a row.
        let sum = |(kernel, width, threads): (_, u32, u32), rows: u32, from, setting, to| {
            let arguments =
                [from, value(&width), value(&setting), self.sums.arg(), self.weights.arg(), to];
            pass.gpu.launch(
                &module,
                kernel,
                Items::grid(threads as usize, rows as usize),
                &arguments,
            )
        };
        let len = pass.layout.row_len() as u32;
        let [sum_down, sum_up] = if plan.is_fixed_point() && len.is_multiple_of(8) {
            ["gl_sum_eights_down", "gl_sum_eights_up"].map(|kernel| (kernel, len / 8, len / 8))
        } else {
            ["gl_sum_down", "gl_sum_up"].map(|kernel| (kernel, width, width))
        };
        sum(sum_down, coarse_rows, pass.source, radius, down.arg())?;
        if !plan.is_coarse() {
            let kernel = ("gl_sum_across_and_store", width, width);
            return sum(kernel, coarse_rows, down.arg(), radius, pass.target);
        }
        let sum_across = if plan.is_fixed_point() && 2 * plan.across_radius() < GaussianPlan::GROUP
        {
            ("gl_sum_neighbours_across", width, width.div_ceil(NEIGHBOURS))
        } else {
            ("gl_sum_across", width, width)
        };
        sum(sum_across, coarse_rows, down.arg(), radius, across.arg())?;
        sum(sum_up, pass.shape().height, across.arg(), coarse_rows, pass.target)
    }
}
