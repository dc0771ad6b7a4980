//! The stage of scenes whose bodies move on a fixed step, seen flat on.

use super::{Content, Progress, Stage};
use crate::backend::{Backend, Batch, MeshData};
use crate::builtin::around_y;
use crate::{Quality, Scene, Slider, View};
use anyhow::{Result, ensure};
use ghostlight_core::mesh::Instance;
use ghostlight_core::physics::Body;
use ghostlight_core::raster::{self, Style};
use ghostlight_core::ray::ghost::Ghost;
use glam::{Mat4, Vec2, Vec3, vec2, vec3};
use std::f32::consts::TAU;

pub(crate) const STEPS_A_SECOND: f64 = 60.0;
/// A device that cannot keep up shows slow motion, rather than falling ever further behind.
const MOST_LIVE_STEPS: u64 = 6;
/// A render runs every step up to its time.
const MOST_RENDERED_SECONDS: f64 = 600.0;

/// Where the mouse is in the arena, and whether its right button is the one held.
pub(crate) type Touch = (Vec2, bool);

/// What tells one such scene from another.
pub(crate) trait Simulation<B: Backend>: Sized + Send + 'static {
    /// It reaches from the origin to here.
    const ARENA: Vec2;
    /// The corners that a circle is drawn with; a multiple of 8.
    const CORNERS: u32;
    /// Tints by tag, which repeat.
    const COLORS: &[[u8; 4]];

    fn start(backend: &B, count: usize) -> Result<(Self, B::World)>;
    /// The static circles and squares to draw, if they have changed.
    fn scenery(&mut self) -> Option<Vec<Body>>;
    /// Called once a frame, even in a pause.
    fn edit(&mut self, _: &B, _: &mut B::World, _: Option<Touch>) -> Result<()> {
        Ok(())
    }
    /// Applies the forces of a step.
    fn drive(
        &mut self,
        backend: &B,
        world: &mut B::World,
        step: u64,
        touch: Option<Touch>,
    ) -> Result<()>;
}

pub(crate) fn scene(content: Content, count: Slider) -> Result<Scene> {
    Ok(Scene {
        animated: true,
        samples: 4,
        sliders: vec![count],
        ..Scene::new(content, Ghost::CAMERA)?
    })
}

/// Four walls around an arena.
pub(crate) fn fence(arena: Vec2) -> [Body; 4] {
    [Vec2::X, Vec2::NEG_X, Vec2::Y, Vec2::NEG_Y].map(|side| {
        let half_size = Vec2::select(side.cmpeq(Vec2::ZERO), arena / 2.0 + 4.0, Vec2::splat(2.0));
        Body::rectangle(arena / 2.0 + side * (arena / 2.0 + 2.0), half_size, Body::STATIC)
    })
}

/// A disc and then a square, each a fan that is bright in the middle and on one side.
fn shapes(corners: u32) -> MeshData {
    let mut mesh = MeshData {
        triangles: (0..corners).map(|corner| [0, corner + 1, (corner + 1) % corners + 1]).collect(),
        ..MeshData::default()
    };
    for square in [false, true] {
        let rim = (0..corners)
            .map(|corner| around_y(corner as f32 / corners as f32 * TAU, 1.0, 0.0))
            .map(|point| vec3(point.x, point.z, 0.0));
        mesh.positions.push(Vec3::ZERO);
        mesh.positions.extend(
            rim.clone().map(|point| if square { point / point.abs().max_element() } else { point }),
        );
        mesh.colors.push(Vec3::splat(1.1));
        mesh.colors
            .extend(rim.map(|point| Vec3::splat(if square { 0.8 } else { 0.76 } + 0.2 * point.y)));
    }
    mesh
}

pub(crate) struct Simulated<B: Backend, S> {
    /// The number of bodies, and the steps of the clock that have been dealt with.
    running: Option<(usize, u64, S, B::World)>,
    bodies: Batch<B>,
    scenery: Batch<B>,
    backdrop: Batch<B>,
    rasterizer: B::Rasterizer,
}

impl<B: Backend, S: Simulation<B>> Simulated<B, S> {
    pub fn new(backend: &B) -> Result<Self> {
        let backdrop = MeshData {
            positions: [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y]
                .map(|corner| (corner * S::ARENA).extend(0.0))
                .into(),
            colors: [0, 0, 1, 1]
                .map(|row| [vec3(0.1, 0.09, 0.19), vec3(0.04, 0.06, 0.12)][row])
                .into(),
            ..MeshData::default()
        };
        let batch = |mesh: &MeshData, instances: &[Instance]| {
            Batch::new(backend, mesh, instances, Style::default())
        };
        Ok(Self {
            running: None,
            bodies: batch(&shapes(S::CORNERS), &[])?,
            scenery: batch(&shapes(32), &[])?,
            backdrop: batch(&backdrop, &[Instance::IDENTITY])?,
            rasterizer: backend.rasterizer()?,
        })
    }
}

impl<B: Backend, S: Simulation<B>> Stage<B> for Simulated<B, S> {
    fn draw(&mut self, backend: &B, view: &View, pixels: &mut B::Buffer<u32>) -> Result<Progress> {
        let is_live = !matches!(view.quality, Quality::Samples(_));
        ensure!(
            is_live || view.time <= MOST_RENDERED_SECONDS,
            "a simulation's time must be at most {MOST_RENDERED_SECONDS} seconds"
        );
        let (count, due) = (view.sliders[0] as usize, (view.time * STEPS_A_SECOND + 1e-6) as u64);
        let kept = self.running.take().filter(|running| running.0 == count && running.1 <= due);
        let start =
            || S::start(backend, count).map(|(simulation, world)| (count, 0, simulation, world));
        let (_, done, simulation, world) = self.running.insert(kept.map_or_else(start, Ok)?);

        let picture = vec2(view.size.width() as f32, view.size.height() as f32);
        let seen = picture * (S::ARENA / picture).max_element();
        let touch = view.pointer.map(|pointer| {
            ((pointer.place - 0.5) * seen * vec2(1.0, -1.0) + S::ARENA / 2.0, pointer.secondary)
        });
        simulation.edit(backend, world, touch)?;
        for step in
            if is_live { due.saturating_sub(MOST_LIVE_STEPS).max(*done) } else { *done }..due
        {
            simulation.drive(backend, world, step, touch)?;
            backend.step(world)?;
        }
        *done = due;

        if let Some(statics) = simulation.scenery() {
            let instance =
                |body: Body| Body { mass: 1.0, ..body }.instance(&[[150, 158, 184, 0]; 16], 33);
            self.scenery.instances = backend.adopt(statics.into_iter().map(instance).collect())?;
        }
        backend.resize(&mut self.bodies.instances, B::slots(world))?;
        let palette = std::array::from_fn(|tag| S::COLORS[tag % S::COLORS.len()]);
        backend.body_instances(world, &palette, S::CORNERS + 1, &mut self.bodies.instances)?;
        let (scale, shift) = (2.0 / seen, -S::ARENA / seen);
        let to_clip = Mat4::from_cols_array_2d(&[
            [scale.x, 0.0, 0.0, 0.0],
            [0.0, scale.y, 0.0, 0.0],
            [0.0; 4],
            [shift.x, shift.y, 0.5, 1.0],
        ]);
        // All lie at one depth, so the earlier draw wins.
        backend.rasterize(
            &mut self.rasterizer,
            &raster::Stage::new(view.size, to_clip),
            [&self.scenery, &self.bodies, &self.backdrop],
            pixels,
        )?;
        Ok(Progress::ONE_SAMPLE)
    }
}
