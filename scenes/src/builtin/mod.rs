//! The scenes that need no files.

mod circle;
mod creature;
mod crowd;
mod ghosts;
pub mod meadow;
mod particles;
mod pile;
mod rig;
mod shapes;
mod spheres;
mod toon;
mod whitted;

pub(crate) use circle::CircleStage;
pub use circle::{CIRCLE, CIRCLE_STRATEGIES};
pub(crate) use crowd::Crowd;
pub(crate) use pile::Pile;
pub(crate) use rig::RigStage;
pub use shapes::torus_knot;
pub use whitted::{WHITTED_CAMERA, whitted_world};

use crate::Scene;
use crate::stage::{Content, Motion, Traced};
use anyhow::Result;
use ghostlight_core::ray::{Camera, ghost::Ghost, trace::World};
use ghostlight_core::sampling::random_unit;
use glam::Vec3;

type Entry = (&'static str, fn() -> Result<Scene>);

pub(crate) const SCENES: &[Entry] = &[
    ("ghost", ghost),
    ("whitted", whitted::scene),
    ("spheres", spheres::scene),
    ("ghosts", ghosts::scene),
    ("toon", toon::scene),
    ("particles", particles::scene),
    ("circle", circle::scene),
    ("rig", rig::scene),
    ("meadow", meadow::scene),
    ("pile", pile::scene),
    ("crowd", crowd::scene),
];

/// Their names, in the viewer's order.
pub fn names() -> impl Iterator<Item = &'static str> {
    SCENES.iter().map(|(name, _)| *name)
}

fn ghost() -> Result<Scene> {
    Ok(Scene { animated: true, ..Scene::new(Content::Ghost, Ghost::CAMERA)? })
}

pub(crate) fn traced(
    world: World,
    motions: Vec<Motion>,
    camera: Camera,
    samples: u32,
) -> Result<Scene> {
    let animated = !motions.is_empty();
    let content = Content::Traced(Box::new(Traced { world, motions, model: None }));
    Ok(Scene { animated, samples, ..Scene::new(content, camera)? })
}

/// Successive random numbers of one item, the same on every machine.
pub struct Draws {
    seed: u32,
    item: u32,
    next: u32,
}

impl Draws {
    /// The numbers of `item`.
    pub fn new(seed: u32, item: usize) -> Self {
        Self { seed, item: item as u32, next: 0 }
    }

    /// From 0 up to 1.
    pub fn unit(&mut self) -> f32 {
        self.next += 1;
        random_unit(self.seed, self.item, self.next)
    }

    /// From `low` up to `high`.
    pub fn range(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.unit()
    }

    /// A point in the cube from -1 to 1.
    pub fn in_cube(&mut self) -> Vec3 {
        Vec3::new(self.range(-1.0, 1.0), self.range(-1.0, 1.0), self.range(-1.0, 1.0))
    }

    /// A unit vector.
    pub fn direction(&mut self) -> Vec3 {
        let y = self.range(-1.0, 1.0);
        around_y(self.range(0.0, std::f32::consts::TAU), (1.0 - y * y).sqrt(), y)
    }
}

/// The point at an angle about the Y axis, from +X toward +Z.
pub(crate) fn around_y(angle: f32, radius: f32, y: f32) -> Vec3 {
    let (sin, cos) = ghostlight_core::math::sin_cos(angle);
    Vec3::new(radius * cos, y, radius * sin)
}

/// The angle after `seconds` at `rate` radians a second, reduced while it is still exact.
pub(crate) fn phase(seconds: f64, rate: f64) -> f32 {
    (seconds * rate % std::f64::consts::TAU) as f32
}

/// The colour at `place`, from 0 to 1, along evenly spaced stops.
pub(crate) fn gradient(stops: &[[f32; 3]], place: f32) -> Vec3 {
    let place = place.clamp(0.0, 0.9999) * (stops.len() - 1) as f32;
    let (from, to) = (Vec3::from(stops[place as usize]), Vec3::from(stops[place as usize + 1]));
    from + (to - from) * place.fract()
}
