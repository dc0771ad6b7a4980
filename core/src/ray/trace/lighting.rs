//! The light that falls on a hit: from lights, from the sky, and in toon bands.

use super::path::{AMBIENT_DRAW, LIGHT_DRAW, Paths, Step};
use super::{Light, TraceFrame, Tracer};
use crate::math::lanes::{Floats, Simd, Uints};
use crate::math::vector::Vecs;
use crate::ray::block::RaySet;
use crate::ray::bvh::Query;
use crate::ray::primitive::Rays;
use crate::sampling::random::{draw_bits, sphere_point, to_unit};
use glam::Vec3;

const TOON_SHADE: Vec3 = Vec3::new(0.3, 0.3, 0.48);
const TOON_INK: Vec3 = Vec3::splat(0.012);

/// A point on the unit sphere. At the first hit, where noise shows most, a pixel's samples step
/// evenly through the square by the fractions of sqrt 2 and sqrt 3.
#[inline(always)]
fn ambient_point<S: Simd>(pixel_key: Uints<S>, step: Step) -> Vecs<S> {
    let (key, stride) =
        if step.bounce == 0 { (pixel_key, step.sample) } else { (step.key(pixel_key), 0) };
    sphere_point(
        to_unit(draw_bits(key, AMBIENT_DRAW) + stride.wrapping_mul(0x6a09_e667)),
        to_unit(draw_bits(key, AMBIENT_DRAW + 1) + stride.wrapping_mul(0xbb67_ae85)),
    )
}

/// The 4x4 Bayer threshold of a pixel, between 0 and 1.
#[inline(always)]
fn bayer<S: Simd>(x: Uints<S>, y: Uints<S>) -> Floats<S> {
    let mixed = x ^ y;
    let rank = ((mixed & 1) << 3) | ((y & 1) << 2) | (mixed & 2) | (y >> 1 & 1);
    (rank.to_float() + 0.5) * (1.0 / 16.0)
}

impl Tracer {
    #[inline(always)]
    pub(super) fn direct_light<S: Simd>(
        &self,
        simd: S,
        frame: &TraceFrame,
        paths: &mut Paths,
        set: RaySet,
        step: Step,
    ) {
        for (index, light) in (0..).zip(&self.world.lights) {
            let (mut groups, mut facing) = (set, RaySet::default());
            while let Some((at, mask)) = groups.take(simd) {
                let position = paths.shadow_position.get(simd, at);
                let (mut toward, t_max) = if light.kind == Light::DIRECTIONAL {
                    (Vecs::splat(simd, light.vector), f32::INFINITY)
                } else {
                    (Vecs::splat(simd, light.vector) - position, 1.0)
                };
                let distance2 = toward.dot(toward);
                let mut strength = paths.normal.get(simd, at).dot(toward) / distance2.sqrt();
                if light.kind == Light::FALLING_OFF {
                    strength = strength / distance2;
                }
                // Only the shadow ray is jittered, so open surfaces are free of noise.
                if light.radius > 0.0 && frame.draft == 0 {
                    let (key, draw) = (step.key(paths.key.uints(simd, at)), LIGHT_DRAW + 2 * index);
                    let point = sphere_point(
                        to_unit(draw_bits(key, draw)),
                        to_unit(draw_bits(key, draw + 1)),
                    );
                    toward = toward + point * light.radius;
                }
                paths.probes.start(at, &Rays::from(position, toward), Floats::splat(simd, t_max));
                paths.unshadowed.set(at, light.color * strength);
                facing.insert(at, mask & strength.gt(0.0));
            }
            self.solids.trace(Query::Any, &mut paths.probes, facing, &mut paths.scratch);
            while let Some((at, mask)) = facing.take(simd) {
                let open = mask & !paths.probes.hits(simd, at).is_hit();
                paths.light.add(at, open, paths.unshadowed.get(simd, at));
            }
        }
    }

    /// One cosine-weighted ray. A surface in its way is taken to be half lit by the sky.
    #[inline(always)]
    pub(super) fn ambient_light<S: Simd>(
        &self,
        simd: S,
        frame: &TraceFrame,
        paths: &mut Paths,
        mut set: RaySet,
        step: Step,
    ) {
        if frame.draft != 0 {
            while let Some((at, mask)) = set.take(simd) {
                let normal = paths.normal.get(simd, at);
                let sky = self.open_light(frame, normal, normal * 0.6);
                paths.light.add(at, mask, sky * (frame.ambient * 0.75));
            }
            return;
        }
        let mut groups = set;
        while let Some((at, _)) = groups.take(simd) {
            let point = ambient_point(paths.key.uints(simd, at), step);
            let direction = (paths.normal.get(simd, at) + point * 0.999).normalize();
            let rays = Rays::from(paths.shadow_position.get(simd, at), direction);
            paths.probes.start(at, &rays, Floats::splat(simd, f32::INFINITY));
        }
        self.solids.trace(Query::Closest, &mut paths.probes, set, &mut paths.scratch);
        while let Some((at, mask)) = set.take(simd) {
            let hits = paths.probes.hits(simd, at);
            let blocked = mask & hits.is_hit();
            let material = self.materials(self.solid_material(&hits, blocked), blocked);
            let sky = self.open_light(
                frame,
                paths.normal.get(simd, at),
                paths.probes.direction.get(simd, at),
            );
            let bounced =
                material.emission * frame.glow + (material.color + material.mirror) * sky * 0.5;
            paths.light.add(at, mask, bounced.only(blocked, sky) * frame.ambient);
        }
    }

    /// Replaces the light with its band, or with ink where a neighbouring pixel sees another
    /// material, a crease or a step in depth.
    #[inline(always)]
    pub(super) fn toon_light<S: Simd>(
        &self,
        simd: S,
        frame: &TraceFrame,
        paths: &mut Paths,
        set: RaySet,
        step: Step,
    ) {
        let mut groups = set;
        while let Some((at, mask)) = groups.take(simd) {
            let light = paths.light.get(simd, at);
            let threshold = 0.3 + 0.2 * bayer(paths.x.uints(simd, at), paths.y.uints(simd, at));
            let band =
                Vecs::splat(simd, Vec3::ONE).only(light.max_element().gt(threshold), TOON_SHADE);
            paths.light.set(at, band.only(mask, light));
        }
        if step.bounce > 0 {
            return;
        }
        let reach = frame.outline;
        for offset in [[reach, 0.0], [-reach, 0.0], [0.0, reach], [0.0, -reach]] {
            let mut groups = set;
            while let Some((at, _)) = groups.take(simd) {
                let rays = paths.camera_rays(simd, frame, at, step.sample, offset);
                paths.probes.start(at, &rays, Floats::splat(simd, f32::INFINITY));
            }
            self.solids.trace(Query::Closest, &mut paths.probes, set, &mut paths.scratch);
            let mut groups = set;
            while let Some((at, mask)) = groups.take(simd) {
                let (rays, hits) = (paths.probes.rays(simd, at), paths.probes.hits(simd, at));
                let other = self.surface(&self.world.solids, &rays, &hits, mask & hits.is_hit());
                let gap = other.shadow_position - paths.shadow_position.get(simd, at);
                let alike = hits.is_hit()
                    & other.material.eq(paths.material.uints(simd, at))
                    & other.normal.dot(paths.normal.get(simd, at)).gt(0.7)
                    & gap.dot(paths.face_normal.get(simd, at)).abs().lt(hits.t * 0.01);
                // Only the nearer side of an edge is inked, so a line has one width.
                let nearer = !hits.is_hit() | gap.dot(rays.direction).gt(hits.t * -0.01);
                let light = paths.light.get(simd, at);
                paths
                    .light
                    .set(at, Vecs::splat(simd, TOON_INK).only(mask & !alike & nearer, light));
            }
        }
    }
}
