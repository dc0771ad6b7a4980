//! When probes update.
//!
//! Each step works out, once for all probes, a bound on how far the sky has changed. A probe adds
//! these up from its last update, so slow drift cannot hide, and updates when the sum, for the
//! sky that it sees, passes a share of its own energy.

use crate::SimdLevel;
use crate::math::lanes::{Floats, Simd, Uints, lanes};
use crate::math::vector::Vecs;
use crate::sampling::Fibonacci;
use crate::sky::{Sky, SkyLight};
use bytemuck::{Pod, Zeroable};
use glam::Vec3;

/// The directions that a probe looks in: a Fibonacci sphere.
pub const DIRECTIONS: usize = 128;
/// The fixed step that updates are meant to run on.
pub const STEP_SECONDS: f64 = 0.016;
/// The change, relative to coefficient 0, that calls for an update.
const THRESHOLD: f32 = 0.005;
/// Change gathers around the sun, and a surface that faces a lone light gets this many times the mean.
const FACING: f32 = 4.2;
/// With two tiers, each probe's occlusion is traced once in this many steps.
const OCCLUSION_PERIOD: u32 = 256;
/// The most that the clouds' opacity changes, over a probe's sky, as they move by their own size
/// and as their threshold moves by 1. Measured; the whole-day test holds it.
const OPACITY_BY_MOTION: f32 = 0.3;
const OPACITY_BY_COVER: f32 = 6.0;

/// Which probes a step works on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Updates {
    /// All of them, occlusion and sky.
    All,
    /// Those whose sky has changed enough, occlusion and sky.
    ByChange,
    /// The sky of those where it has changed enough, and the occlusion of a few in turn.
    TwoTiers,
}

/// One step of updates, ready to run on any back end.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Step {
    pub(super) sky: SkyLight,
    /// How far coefficient 0 of an open probe may have moved since the last step.
    pub(super) drift: Vec3,
    pub(super) threshold: f32,
    /// Probes whose index has this remainder have their occlusion traced.
    pub(super) occlusion_turn: u32,
    pub(super) occlusion_period: u32,
    /// Whether a probe that updates also has its occlusion traced.
    pub(super) traces_changed: u32,
}

/// The radiance without clouds, and that of clouds, in each direction.
pub(super) type Tables = [[Vec3; DIRECTIONS]; 2];

#[inline(always)]
fn fill_tables<S: Simd>(simd: S, sky: &SkyLight, [clear, cloudy]: &mut Tables) {
    for at in (0..DIRECTIONS).step_by(lanes::<S>()) {
        let direction: Vecs<S> =
            Fibonacci::Sphere.fibonacci_point(Uints::indices(simd) + at as u32, DIRECTIONS as u32);
        sky.clear_sky(direction).store(&mut clear[at..]);
        sky.cloud_color(direction, Floats::splat(simd, 0.5)).store(&mut cloudy[at..]);
    }
}

/// Follows the sky from step to step.
#[derive(Clone, Debug)]
pub struct Schedule {
    updates: Updates,
    steps: u32,
    last: Option<(SkyLight, Tables)>,
}

impl Schedule {
    /// A schedule whose first step updates everything.
    pub fn new(updates: Updates) -> Self {
        Self { updates, steps: 0, last: None }
    }

    /// The next step, under this sky.
    pub fn step(&mut self, sky: &SkyLight) -> Step {
        let mut tables = [[Vec3::ZERO; DIRECTIONS]; 2];
        fearless_simd::dispatch!(SimdLevel::best().0, simd => fill_tables(simd, sky, &mut tables));
        let last = self.last.replace((*sky, tables)).filter(|_| self.updates != Updates::All);
        self.steps = self.steps.wrapping_add(1);
        let everything = Step {
            sky: *sky,
            drift: Vec3::ZERO,
            threshold: -1.0,
            occlusion_turn: 0,
            occlusion_period: 1,
            traces_changed: 1,
        };
        let Some((last_sky, [last_clear, last_cloudy])) = last else { return everything };

        let wrapped = |offset: f32| libm::remainderf(offset, Sky::CLOUD_PERIOD);
        let moved = (sky.cloud_offset - last_sky.cloud_offset).map(wrapped).length();
        let clouds_change = moved * OPACITY_BY_MOTION
            + (sky.cloud_threshold - last_sky.cloud_threshold).abs() * OPACITY_BY_COVER;
        let has_clouds = f32::from(sky.cloud_threshold.min(last_sky.cloud_threshold) < 1.0);
        let [clear, cloudy] = tables;
        // Only the upper half counts: the rest is a copy of the horizon, and mostly ground.
        let change = (0..DIRECTIONS / 2).map(|i| {
            let own = (clear[i] - last_clear[i])
                .abs()
                .max((cloudy[i] - last_cloudy[i]).abs() * has_clouds);
            own + (cloudy[i] - clear[i]).abs() * (clouds_change * has_clouds)
        });
        let drift = change.sum::<Vec3>()
            * (2.0 * FACING * Fibonacci::Sphere.weight(DIRECTIONS as u32) * 0.282_094_8);
        let (turn, period) = if self.updates == Updates::TwoTiers {
            (self.steps % OCCLUSION_PERIOD, OCCLUSION_PERIOD)
        } else {
            (1, 1)
        };
        Step {
            drift,
            threshold: THRESHOLD,
            occlusion_turn: turn,
            occlusion_period: period,
            traces_changed: (self.updates == Updates::ByChange).into(),
            ..everything
        }
    }
}
