//! What a world is made with.

use crate::Error;
use crate::ray::MAX_PRIMITIVES;
use bytemuck::{Pod, Zeroable};
use core::f32::consts::TAU;
use glam::Vec2;

/// A contact's frequency as a spring, in turns a substep.
const STIFFNESS: f32 = 0.15;
const DAMPING_RATIO: f32 = 10.0;

/// A world's room and its laws. The speeds suit lengths in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Settings {
    /// The most bodies at one time.
    pub max_bodies: usize,
    /// The most pairs of bodies that are near each other at one time.
    pub max_pairs: usize,
    /// The acceleration of every dynamic body.
    pub gravity: Vec2,
    /// The seconds in a step.
    pub step: f32,
    /// The parts of a step, each one step of semi-implicit Euler. More make contacts stiffer.
    pub substeps: u32,
    /// The most speed with which overlapping bodies part.
    pub push_speed: f32,
    /// Bodies that meet more slowly than this do not bounce.
    pub bounce_speed: f32,
}

impl Settings {
    /// Room for a dense, fast crowd of this many, under gravity, at 60 steps a second.
    pub fn for_bodies(max_bodies: usize) -> Self {
        let max_pairs = max_bodies.saturating_mul(12).saturating_add(4096);
        Self {
            max_bodies,
            max_pairs,
            gravity: Vec2::new(0.0, -10.0),
            step: 1.0 / 60.0,
            substeps: 4,
            push_speed: 3.0,
            bounce_speed: 1.0,
        }
    }

    /// Checks the settings, and works out what every step shares.
    pub fn stepping(&self) -> Result<Stepping, Error> {
        Error::require(self.max_bodies <= MAX_PRIMITIVES, "max_bodies", "at most 50 million")?;
        Error::require(self.max_pairs <= 1 << 30, "max_pairs", "at most 2^30")?;
        Error::require(
            self.gravity.abs().cmple(Vec2::splat(1e6)).all(),
            "gravity",
            "finite and within 1e6",
        )?;
        Error::require((1e-6..=10.0).contains(&self.step), "the step", "from 1e-6 to 10 seconds")?;
        Error::require((1..=256).contains(&self.substeps), "substeps", "from 1 to 256")?;
        let speeds =
            [self.push_speed, self.bounce_speed].iter().all(|speed| (0.0..=1e6).contains(speed));
        Error::require(speeds, "push_speed and bounce_speed", "from 0 to 1e6")?;
        let substep = self.step / self.substeps as f32;
        // An implicit step of a damped spring. Nothing yields on a static side, so it is stiffer.
        let springs = [STIFFNESS, 2.0 * STIFFNESS].map(|turns| {
            let (angle, lead) = (TAU * turns, 2.0 * DAMPING_RATIO + TAU * turns);
            [angle / lead / substep, 1.0 / (1.0 + angle * lead)]
        });
        let Self { gravity, step, push_speed, bounce_speed, .. } = *self;
        Ok(Stepping { gravity, step, substep, push_speed, bounce_speed, springs })
    }
}

/// Checked settings. Only another back end has a use for them.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Stepping {
    pub(super) gravity: Vec2,
    pub(super) step: f32,
    pub(super) substep: f32,
    pub(super) push_speed: f32,
    pub(super) bounce_speed: f32,
    /// Between dynamic bodies, then against a static one: the rate at which overlap closes, and
    /// the share of an impulse that gives way.
    pub(super) springs: [[f32; 2]; 2],
}
