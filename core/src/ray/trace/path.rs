//! Follows a block of paths from the camera through their reflections.
//!
//! Each stage runs over the whole block, so the tree sees rays in batches. For any one pixel the
//! operations, and their order, are those of the kernel's `gl_trace_path`.

use super::{TraceFrame, Tracer};
use crate::math::elementary::exp;
use crate::math::lanes::{Floats, Simd, Uints};
use crate::math::vector::Vecs;
use crate::ray::block::{Column, Columns, RayBlock, RaySet};
use crate::ray::bvh::{Query, Scratch};
use crate::ray::primitive::Rays;
use crate::sampling::random::{draw_bits, gaussian_vector, pixel_jitter};
use bytemuck::Zeroable;
use glam::Vec3;

/// The first random draw of each use at a hit. The pixel's jitter takes draws 0 and 1.
pub(super) const ROUGHNESS_DRAW: u32 = 0;
pub(super) const AMBIENT_DRAW: u32 = 4;
pub(super) const LIGHT_DRAW: u32 = 6;

/// One thread's state for a block of paths.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Paths {
    pub x: Column,
    pub y: Column,
    pub key: Column,
    /// The share of the light at the current hit that reaches the camera.
    pub throughput: Columns,
    pub shadow_position: Columns,
    pub face_normal: Columns,
    pub normal: Columns,
    pub material: Column,
    /// The throughput times the diffuse colour.
    pub weight: Columns,
    /// The light that falls on the current hit.
    pub light: Columns,
    /// What the light in hand would add, if nothing is in its way.
    pub unshadowed: Columns,
    pub rays: RayBlock,
    /// Shadow, ambient, outline and ghost rays.
    pub probes: RayBlock,
    pub scratch: Scratch,
}

/// Which sample and which hit along the path is being shaded.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub sample: u32,
    pub bounce: u32,
}

impl Step {
    /// The key of this step's random draws.
    #[inline(always)]
    pub fn key<S: Simd>(self, pixel_key: Uints<S>) -> Uints<S> {
        draw_bits(pixel_key, 16 + self.sample * 32 + self.bounce)
    }
}

/// The paths that hit a solid, by what happens next.
#[derive(Default)]
pub(super) struct Landed {
    pub diffuse: RaySet,
    pub toon: RaySet,
    pub reflected: RaySet,
}

/// Runs a stage as a function of its own, which keeps the code small and its registers free.
macro_rules! stage {
    ($simd:ident, $body:expr) => {
        $crate::math::lanes::apart(
            $simd,
            #[inline(always)]
            || $body,
        )
    };
}

impl Paths {
    /// The camera ray of a sample, `right` and `down` pixels off.
    #[inline(always)]
    pub fn camera_rays<S: Simd>(
        &self,
        simd: S,
        frame: &TraceFrame,
        at: usize,
        sample: u32,
        [right, down]: [f32; 2],
    ) -> Rays<S> {
        let (jitter_x, jitter_y) = pixel_jitter(self.key.uints(simd, at), sample);
        let x = self.x.uints(simd, at).to_float() + jitter_x + right;
        let y = self.y.uints(simd, at).to_float() + jitter_y + down;
        Rays::from(Vecs::splat(simd, frame.rays.origin), frame.rays.pixel_direction(x, y))
    }
}

impl Tracer {
    /// Adds one sample of each pixel in `set` to `sums`.
    #[inline(always)]
    pub(super) fn trace_paths<S: Simd>(
        &self,
        simd: S,
        frame: &TraceFrame,
        paths: &mut Paths,
        mut set: RaySet,
        sample: u32,
        sums: &mut Columns,
    ) {
        let mut groups = set;
        while let Some((at, _)) = groups.take(simd) {
            let rays = paths.camera_rays(simd, frame, at, sample, [0.0; 2]);
            paths.rays.start(at, &rays, Floats::splat(simd, f32::INFINITY));
            paths.throughput.set(at, Vecs::splat(simd, Vec3::ONE));
        }
        for bounce in 0..=frame.bounces {
            let step = Step { sample, bounce };
            self.solids.trace(Query::Closest, &mut paths.rays, set, &mut paths.scratch);
            if !self.ghosts.is_empty() || !self.sprites.is_empty() {
                stage!(simd, self.cross_veils(simd, frame, paths, set, sums));
            }
            let landed = stage!(simd, self.land(simd, frame, paths, set, step, sums));
            let lit = RaySet(landed.diffuse.0 | landed.toon.0);
            if !lit.is_empty() {
                stage!(simd, self.direct_light(simd, frame, paths, lit, step));
            }
            if frame.ambient > 0.0 && !landed.diffuse.is_empty() {
                stage!(simd, self.ambient_light(simd, frame, paths, landed.diffuse, step));
            }
            if !landed.toon.is_empty() {
                stage!(simd, self.toon_light(simd, frame, paths, landed.toon, step));
            }
            let mut groups = lit;
            while let Some((at, mask)) = groups.take(simd) {
                sums.add(at, mask, paths.weight.get(simd, at) * paths.light.get(simd, at));
            }
            set = landed.reflected;
            if set.is_empty() {
                break;
            }
        }
    }

    /// Adds the sky, fog and emission, notes each surface for the lighting, and reflects the rays.
    #[inline(always)]
    fn land<S: Simd>(
        &self,
        simd: S,
        frame: &TraceFrame,
        paths: &mut Paths,
        mut set: RaySet,
        step: Step,
        sums: &mut Columns,
    ) -> Landed {
        let mut landed = Landed::default();
        while let Some((at, active)) = set.take(simd) {
            let (rays, hits) = (paths.rays.rays(simd, at), paths.rays.hits(simd, at));
            let (hit, mut throughput) = (active & hits.is_hit(), paths.throughput.get(simd, at));
            if frame.fog > 0.0 {
                let clear = exp(hits.t * -frame.fog).only(hit, 0.0);
                sums.add(
                    at,
                    active,
                    throughput * self.background(frame, rays.direction) * (1.0 - clear),
                );
                throughput = throughput * clear;
            } else if (active & !hit).any() {
                sums.add(at, active & !hit, throughput * self.background(frame, rays.direction));
            }
            if !hit.any() {
                continue;
            }

            let surface = self.surface(&self.world.solids, &rays, &hits, hit);
            let material = self.materials(surface.material, hit);
            sums.add(at, hit, throughput * material.emission * frame.glow);
            let cosine = -rays.direction.dot(surface.normal);
            let grazing = 1.0 - cosine.saturate();
            let sheen = (grazing * grazing) * (grazing * grazing) * grazing * material.gloss;
            let weight = throughput * material.color * surface.tint * (1.0 - sheen);
            paths.weight.set(at, weight);
            paths.light.set(at, Vecs::zero(simd));
            paths.shadow_position.set(at, surface.shadow_position);
            paths.face_normal.set(at, surface.face_normal);
            paths.normal.set(at, surface.normal);
            paths.material.set_uints(at, surface.material);
            let lit = hit & weight.max_element().gt(0.0);
            landed.diffuse.insert(at, lit & !material.toon);
            landed.toon.insert(at, lit & material.toon);

            throughput = throughput * (material.mirror * (1.0 - sheen) + sheen);
            // Light that is scaled this far down can no longer change a pixel.
            let reflected = hit & throughput.max_element().gt(1.0 / 4096.0);
            if step.bounce == frame.bounces || !reflected.any() {
                continue;
            }
            let mut direction = rays.direction + surface.normal * (cosine * 2.0);
            let rough = reflected & material.roughness.gt(0.0);
            if rough.any() {
                let jitter = gaussian_vector(step.key(paths.key.uints(simd, at)), ROUGHNESS_DRAW);
                direction.set(rough, direction + jitter * material.roughness);
            }
            // A direction that points into the surface is mirrored out of it.
            let below = direction.dot(surface.face_normal).min(0.0);
            let direction = (direction - surface.face_normal * (below * 2.0)).normalize();
            paths.rays.start(
                at,
                &Rays::from(surface.position, direction),
                Floats::splat(simd, f32::INFINITY),
            );
            paths.throughput.set(at, throughput);
            landed.reflected.insert(at, reflected);
        }
        landed
    }
}
