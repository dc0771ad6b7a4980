//! Herds of creatures that walk in rings, skinned, culled and given a level of detail each frame.

use super::creature::Creature;
use super::{Draws, around_y, gradient, phase};
use crate::backend::{Backend, Batch, MeshData};
use crate::stage::{Content, Progress, Stage};
use crate::{Scene, Slider, View};
use anyhow::Result;
use ghostlight_core::math::sin_cos;
use ghostlight_core::mesh::{Culling, Influence, Instance, Lod};
use ghostlight_core::raster::{self, Lighting, Paint, Style};
use ghostlight_core::ray::Camera;
use glam::{Affine3, Mat4, Quat, Vec3, vec3};
use std::f32::consts::TAU;

/// Creatures share this many places in the walk, and so this many skinned meshes.
const POSES: usize = 16;
const MOST_CREATURES: usize = 4000;
const STRIDES_A_SECOND: f64 = 0.7;
const SPEED: f64 = 1.25;
const HIDES: [[f32; 3]; 5] =
    [[0.05, 0.55, 0.5], [0.1, 0.3, 0.85], [0.6, 0.15, 0.6], [1.0, 0.2, 0.12], [1.0, 0.65, 0.08]];
const LEVEL_TINTS: [Vec3; 3] = [vec3(1.0, 0.2, 0.1), vec3(0.2, 1.0, 0.2), vec3(0.15, 0.35, 1.0)];
const SAND: Vec3 = vec3(0.62, 0.42, 0.24);

pub(super) fn scene() -> Result<Scene> {
    let camera = Camera::new(vec3(0.0, 7.5, 24.0), vec3(0.0, 1.5, 4.0), 40f32.to_radians());
    let sliders = vec![
        Slider::new("creatures", 1.0, MOST_CREATURES as f32, 1200.0),
        Slider::new("show levels", 0.0, 1.0, 0.0),
    ];
    Ok(Scene { animated: true, samples: 4, sliders, ..Scene::new(Content::Rig, camera)? })
}

/// A flat disc whose colour changes from its centre to its rim.
fn disc(stretch: Vec3, height: f32, [middle, rim]: [Vec3; 2], steps: [f32; 2]) -> MeshData {
    let mut mesh = MeshData::default();
    for (side, next) in (0..12).map(|side| (2 * side, 2 * ((side + 1) % 12))) {
        mesh.positions.extend(steps.map(|radius| {
            around_y(side as f32 / 24.0 * TAU, radius, 0.0) * stretch + Vec3::Y * height
        }));
        mesh.colors.extend([middle, rim]);
        mesh.triangles.extend([
            [side, next, side + 1],
            [next, next + 1, side + 1],
            [0, next, side],
        ]);
    }
    mesh
}

struct Walker {
    radius: f32,
    angle: f32,
    /// 1 or -1.
    heading: f32,
    look: Instance,
}

pub(crate) struct RigStage<B: Backend> {
    creature: Creature,
    walkers: Vec<Walker>,
    rasterizer: B::Rasterizer,
    skin: B::Skin,
    rest: [B::Buffer<Vec3>; 2],
    palette: B::Buffer<Mat4>,
    /// Working room on the host.
    transforms: Vec<Affine3>,
    matrices: Vec<Mat4>,
    instances: Vec<Instance>,
    ground: Batch<B>,
    shadows: Batch<B>,
    herd: Batch<B>,
}

impl<B: Backend> RigStage<B> {
    pub fn new(backend: &B) -> Result<Self> {
        let creature = Creature::new()?;
        let (bones, one) = (creature.bone_count(), &creature.mesh);
        let [positions, normals, colors] =
            [&one.positions, &one.normals, &one.colors].map(|array| array.repeat(POSES));
        let poses = MeshData {
            positions,
            normals,
            colors,
            triangles: one.triangles.clone(),
            ..MeshData::default()
        };
        let for_pose = |pose: usize| {
            creature.influences.iter().map(move |one| Influence {
                joints: one.joints.map(|joint| joint + (pose * bones) as u16),
                ..*one
            })
        };
        let influences: Vec<_> = (0..POSES).flat_map(for_pose).collect();

        let places = (1..).flat_map(|ring: usize| {
            (0..4 * ring).map(move |place| (ring, place as f32 / (4 * ring) as f32))
        });
        let walker = |(index, (ring, place)): (usize, (usize, f32))| {
            let mut draws = Draws::new(13, index);
            let hide = gradient(&HIDES, (ring % 7) as f32 / 7.0 + draws.range(0.0, 0.14));
            let look = Instance {
                scale: draws.range(0.6, 1.1),
                first_vertex: (index * 7 % POSES * one.positions.len()) as u32,
                ..Instance::IDENTITY
            };
            Walker {
                radius: 4.0 * ring as f32 + draws.range(-0.9, 0.9),
                angle: place * TAU,
                heading: [1.0, -1.0][ring % 2],
                look: look.tinted(hide),
            }
        };
        let lit = Style { paint: Paint::Lit, ..Style::default() };
        Ok(Self {
            walkers: places.enumerate().take(MOST_CREATURES).map(walker).collect(),
            rasterizer: backend.rasterizer()?,
            skin: backend.skin(&influences, 1)?,
            rest: [backend.upload(&poses.positions)?, backend.upload(&poses.normals)?],
            palette: backend.buffer(POSES * bones)?,
            transforms: vec![Affine3::IDENTITY; bones],
            matrices: vec![Mat4::IDENTITY; POSES * bones],
            instances: Vec::with_capacity(MOST_CREATURES),
            ground: Batch::new(
                backend,
                &disc(Vec3::ONE, 0.0, [SAND; 2], [30.0, 3000.0]),
                &[Instance::IDENTITY],
                lit,
            )?,
            shadows: Batch::new(
                backend,
                &disc(vec3(0.9, 0.0, 1.6), 0.02, [SAND * vec3(0.3, 0.34, 0.5), SAND], [0.5, 1.0]),
                &[],
                lit,
            )?,
            herd: Batch::new(
                backend,
                &poses,
                &[],
                Style { cull_back: true, levels: creature.levels, ..lit },
            )?,
            creature,
        })
    }

    /// Places the first `count` creatures; `tint` may recolour them.
    fn place(&mut self, count: usize, seconds: f64, tint: impl Fn(Instance) -> Instance) {
        self.instances.clear();
        self.instances.extend(self.walkers.iter().take(count).map(
            |Walker { radius, angle, heading, look }| {
                let angle = angle + phase(seconds, SPEED * f64::from(heading / radius));
                let (sin, cos) = sin_cos(-0.5 * angle + 0.125 * TAU * (1.0 - heading));
                let placed = Instance::new(
                    around_y(angle, *radius, 0.0),
                    Quat::from_xyzw(0.0, sin, 0.0, cos),
                    look.scale,
                );
                tint(Instance { position: placed.position, rotation: placed.rotation, ..*look })
            },
        ));
    }
}

impl<B: Backend> Stage<B> for RigStage<B> {
    fn draw(&mut self, backend: &B, view: &View, pixels: &mut B::Buffer<u32>) -> Result<Progress> {
        for (pose, palette) in self.matrices.chunks_mut(self.transforms.len()).enumerate() {
            let stride =
                (view.time * STRIDES_A_SECOND + pose as f64 / POSES as f64).rem_euclid(1.0);
            self.creature.pose(stride as f32, &mut self.transforms, palette)?;
        }
        backend.write(&mut self.palette, &self.matrices)?;
        let [positions, normals, _] = B::arrays(&mut self.herd.mesh);
        backend.pose(&self.skin, &self.palette, self.rest.each_ref(), [positions, normals])?;

        let haze = vec3(0.85, 0.7, 0.62);
        let lighting = Lighting {
            sun_direction: vec3(-0.55, 0.6, 0.45).normalize(),
            sun: vec3(1.15, 0.98, 0.75),
            sky: vec3(0.3, 0.36, 0.52),
            haze,
            sun_haze: haze,
            haze_density: 0.008,
        };
        let stage = raster::Stage {
            lighting,
            background: raster::developed_pixel(haze),
            ..raster::Stage::perspective(&view.camera, 0.1, view.size)?
        };
        // Without hysteresis, a frame depends only on its own view.
        let (lod, count) = (Lod::new(&[0.0, 24.0, 55.0], 0.0)?, view.sliders[0] as usize);
        let by_level = |one: Instance| {
            if view.sliders[1] > 0.5 {
                one.tinted(LEVEL_TINTS[lod.level(one.position.distance(stage.eye), None)])
            } else {
                one
            }
        };
        self.place(count, view.time, by_level);
        backend.resize(&mut self.herd.instances, self.instances.len())?;
        backend.resize(&mut self.herd.levels, self.instances.len())?;
        backend.write(&mut self.herd.instances, &self.instances)?;
        backend.choose_levels(
            &Culling::new(&stage.to_clip, stage.eye, 3.6, lod)?,
            &self.herd.instances,
            &mut self.herd.levels,
        )?;

        self.instances
            .iter_mut()
            .for_each(|one| *one = Instance { tint: [255; 4], first_vertex: 0, ..*one });
        backend.resize(&mut self.shadows.instances, self.instances.len())?;
        backend.resize(&mut self.shadows.levels, self.instances.len())?;
        backend.write(&mut self.shadows.instances, &self.instances)?;
        backend.choose_levels(
            &Culling::new(&stage.to_clip, stage.eye, 1.6, Lod::new(&[0.0, 90.0], 0.0)?)?,
            &self.shadows.instances,
            &mut self.shadows.levels,
        )?;
        backend.rasterize(
            &mut self.rasterizer,
            &stage,
            [&self.herd, &self.shadows, &self.ground],
            pixels,
        )?;
        Ok(Progress::ONE_SAMPLE)
    }
}
