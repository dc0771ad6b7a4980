//! A generated long-necked creature: its skeleton, its walk and its mesh. It faces +Z.

use super::gradient;
use crate::backend::MeshData;
use anyhow::Result;
use ghostlight_core::math::sin_cos;
use ghostlight_core::mesh::{
    Bone, Influence, Interpolation, MAX_LEVELS, Skeleton, Track, Transform,
};
use glam::{Affine3, Mat4, Quat, Vec3, vec3};
use std::f32::consts::{PI, TAU};

/// The spine's joints from tail to head, with the body's radius at each.
const SPINE: [(Vec3, f32); 11] = [
    (vec3(0.0, 1.15, -2.7), 0.01),
    (vec3(0.0, 0.95, -2.0), 0.09),
    (vec3(0.0, 1.0, -1.3), 0.22),
    (vec3(0.0, 1.1, -0.6), 0.5),
    (vec3(0.0, 1.15, 0.0), 0.6),
    (vec3(0.0, 1.25, 0.6), 0.46),
    (vec3(0.0, 1.65, 1.1), 0.22),
    (vec3(0.0, 2.25, 1.3), 0.14),
    (vec3(0.0, 2.7, 1.45), 0.14),
    (vec3(0.0, 2.82, 1.75), 0.21),
    (vec3(0.0, 2.72, 2.1), 0.07),
];
const ROOT: usize = 4;
/// Each leg's side, its spine joint, and its place in the gait.
const LEGS: [(f32, usize, f32); 4] =
    [(-1.0, 3, 0.0), (1.0, 3, 0.5), (-1.0, 5, 0.25), (1.0, 5, 0.75)];
/// Rings between two joints, and their sides, at each level of detail.
const DETAIL: [(usize, u32); 3] = [(3, 12), (2, 6), (1, 4)];
const KEYS: usize = 13;

pub(super) struct Creature {
    skeleton: Skeleton,
    /// Each bone's place at rest, where none is turned.
    rest: Vec<Vec3>,
    key_times: [f32; KEYS],
    /// Each bone's rotation at each key.
    walk: Vec<[[f32; 4]; KEYS]>,
    pub mesh: MeshData,
    pub influences: Vec<Influence>,
    pub levels: [[u32; 2]; MAX_LEVELS],
}

fn keys(axis: Vec3, angle_at: impl Fn(f32) -> f32) -> [[f32; 4]; KEYS] {
    std::array::from_fn(|key| {
        let (sin, cos) = sin_cos(0.5 * angle_at(key as f32 / (KEYS - 1) as f32 * TAU));
        (axis * sin).extend(cos).to_array()
    })
}

impl Creature {
    pub fn new() -> Result<Self> {
        let (mut bones, mut rest, mut walk) = (Vec::new(), Vec::new(), Vec::new());
        for (index, (place, _)) in SPINE.into_iter().enumerate() {
            let parent = (index != ROOT).then(|| if index < ROOT { index + 1 } else { index - 1 });
            bones.push(Bone { name: format!("spine {index}"), parent });
            rest.push(place);
            walk.push(keys(Vec3::Y, |turn| {
                sin_cos(turn + index as f32 * 0.7).0 * if index < 3 { 0.22 } else { 0.07 }
            }));
        }
        let mut limbs =
            vec![(0..SPINE.len()).map(|bone| (bone, SPINE[bone].1)).collect::<Vec<_>>()];
        for (leg, (side, joint, offset)) in LEGS.into_iter().enumerate() {
            let swing = move |turn: f32| sin_cos(turn + offset * TAU);
            let parts = [
                ("hip", 1.15, keys(Vec3::X, |turn| swing(turn).0 * 0.42)),
                ("knee", 0.55, keys(Vec3::X, |turn| (-swing(turn).1).max(0.0) * 0.7)),
                ("foot", 0.0, keys(Vec3::X, |_| 0.0)),
            ];
            limbs.push((bones.len()..).zip([0.22, 0.15, 0.16]).collect());
            for (part, (name, height, keys)) in parts.into_iter().enumerate() {
                bones.push(Bone {
                    name: format!("{name} {leg}"),
                    parent: Some(if part == 0 { joint } else { bones.len() - 1 }),
                });
                rest.push(vec3(
                    side * (0.26 + 0.06 * part as f32),
                    height,
                    SPINE[joint].0.z * 0.85,
                ));
                walk.push(keys);
            }
        }
        let key_times = std::array::from_fn(|key| key as f32 / (KEYS - 1) as f32);
        let (mesh, influences, levels) = Default::default();
        let mut creature = Self {
            skeleton: Skeleton::new(bones)?,
            rest,
            key_times,
            walk,
            mesh,
            influences,
            levels,
        };
        for (level, detail) in DETAIL.into_iter().enumerate() {
            let first = creature.mesh.triangles.len() as u32;
            limbs.iter().for_each(|limb| creature.add_tube(limb, detail));
            creature.levels[level] = [first, creature.mesh.triangles.len() as u32 - first];
        }
        Ok(creature)
    }

    /// Wraps a smooth tube around a chain of bones, each with a radius.
    fn add_tube(&mut self, chain: &[(usize, f32)], (rings_between, sides): (usize, u32)) {
        let last = chain.len() - 1;
        let point = |index: usize| (self.rest[chain[index.min(last)].0], chain[index.min(last)].1);
        // A Catmull-Rom curve through the joints and their radii.
        let curve = |place: f32| {
            let (index, t) = (place as usize, place.fract());
            let weights = [
                ((2.0 - t) * t - 1.0) * t,
                (3.0 * t - 5.0) * t * t + 2.0,
                ((4.0 - 3.0 * t) * t + 1.0) * t,
                (t - 1.0) * t * t,
            ];
            let points = [index.saturating_sub(1), index, index + 1, index + 2].map(point);
            points.iter().zip(weights).fold((Vec3::ZERO, 0.0), |sum, (point, weight)| {
                (sum.0 + point.0 * weight * 0.5, sum.1 + point.1 * weight * 0.5)
            })
        };
        let rings = last * rings_between + 2;
        for ring in 0..rings {
            let place = (ring as f32 / rings_between as f32).min(last as f32);
            let ((center, radius), (before, after)) = (
                curve(place),
                (curve((place - 0.1).max(0.0)), curve((place + 0.1).min(last as f32))),
            );
            let along = (after.0 - before.0).normalize();
            // The last ring shrinks to a point, which closes the end.
            let (radius, taper) = if ring + 1 == rings {
                (0.0, 9.0)
            } else {
                (radius, (before.1 - after.1) / before.0.distance(after.0))
            };
            let (joint, share) =
                ((place as usize).min(last - 1), place - (place as usize).min(last - 1) as f32);
            let first = self.mesh.positions.len() as u32;
            for side in 0..sides {
                let (sin, cos) = sin_cos(side as f32 / sides as f32 * TAU);
                let outward = Vec3::X * cos + along.cross(Vec3::X).normalize() * sin;
                let stripe =
                    if sin_cos(place * 2.0 * PI).1 > 0.2 { 0.3 } else { 0.0 } * sin.max(0.0);
                self.mesh.positions.push(center + outward * radius);
                self.mesh.normals.push((outward + along * taper).normalize());
                self.mesh.colors.push(gradient(
                    &[[1.0; 3], [0.62; 3], [0.2; 3]],
                    (0.5 + 0.5 * sin) * 0.7 + stripe,
                ));
                let joints = [chain[joint].0 as u16, chain[joint + 1].0 as u16, 0, 0];
                self.influences.push(Influence {
                    joints,
                    weights: [1.0 - share * share, share * share, 0.0, 0.0],
                });
                if ring > 0 {
                    let (here, next) = (first + side, first + (side + 1) % sides);
                    self.mesh
                        .triangles
                        .extend([[here - sides, next - sides, next], [here - sides, next, here]]);
                }
            }
        }
    }

    pub fn bone_count(&self) -> usize {
        self.rest.len()
    }

    /// Fills `palette` for a place in the walk, from 0 to 1. `transforms` is working room.
    pub fn pose(
        &self,
        stride: f32,
        transforms: &mut [Affine3],
        palette: &mut [Mat4],
    ) -> Result<()> {
        for (index, (transform, bone)) in
            transforms.iter_mut().zip(self.skeleton.bones()).enumerate()
        {
            let rotation: Quat = Track::new(
                &self.key_times,
                self.walk[index].as_flattened(),
                4,
                Interpolation::Linear,
            )?
            .sample_rotation(stride)?;
            let translation =
                self.rest[index] - bone.parent.map_or(Vec3::ZERO, |parent| self.rest[parent]);
            *transform = Transform { translation, rotation, ..Transform::IDENTITY }.to_affine();
        }
        self.skeleton.to_world(transforms)?;
        for ((matrix, transform), &rest) in palette.iter_mut().zip(transforms).zip(&self.rest) {
            *matrix = (*transform * Affine3::from_translation(-rest)).into();
        }
        Ok(())
    }
}
