//! What lies in front of a solid hit: layers of ghosts, and the sprites between them.

use super::path::Paths;
use super::{TraceFrame, Tracer};
use crate::math::lanes::{Floats, Mask, Simd, Uints};
use crate::math::vector::Vecs;
use crate::ray::Sphere;
use crate::ray::block::{Columns, RaySet};
use crate::ray::bvh::{Query, Scratch, Visitor};
use crate::ray::ghost::ghost_shade;
use crate::ray::primitive::{Rays, SphereRays};
use glam::Vec3;

/// Sprite light adds up as integers in these units, so the order of the tree cannot matter.
const GLOW_UNIT: f32 = 1.0 / 262_144.0;
/// Each ghost hides at least 12% of what is behind it, so this ends a ray within 65 layers.
const FAINTEST: f32 = 1.0 / 4096.0;

/// Sums the sprites whose closest approach lies in a stretch of each ray.
struct Glow<'a, S: Simd> {
    colors: &'a [Vec3],
    rays: SphereRays<S>,
    start: Floats<S>,
    end: Floats<S>,
    lanes: Mask<S>,
    sums: [Uints<S>; 3],
}

impl<S: Simd> Visitor for Glow<'_, S> {
    #[inline(always)]
    fn sphere(&mut self, sprite: Sphere, id: u32) {
        let simd = self.end.simd();
        let test =
            self.rays.test(Vecs::splat(simd, sprite.center), Floats::splat(simd, sprite.radius));
        let seen = self.lanes & test.crosses() & test.t.gt(self.start) & test.t.le(self.end);
        // A soft haze with a bright core.
        let haze = (1.0 - test.distance2 / test.radius2).only(seen, 0.0);
        let haze4 = (haze * haze) * (haze * haze);
        let core = (haze4 - 0.5).max(0.0) * 2.0;
        let light = self.colors[id as usize]
            * ((haze4 * 0.12 + core * core * core * 0.88) * (1.0 / GLOW_UNIT));
        for (sum, light) in self.sums.iter_mut().zip([light.x, light.y, light.z]) {
            *sum = sum.saturating_add((light + 0.5).min(1e9).truncate());
        }
    }

    #[inline(always)]
    fn triangle(&mut self, _: &[Vec3; 3], _: u32) {}

    #[inline(always)]
    fn reach(&mut self) -> f32 {
        self.end.only(self.lanes, f32::NEG_INFINITY).greatest()
    }
}

impl Tracer {
    #[inline(always)]
    fn sprite_glow<S: Simd>(
        &self,
        rays: &Rays<S>,
        end: Floats<S>,
        mask: Mask<S>,
        scratch: &mut Scratch,
    ) -> Vecs<S> {
        let mut glow = Glow {
            colors: &self.world.sprite_colors,
            rays: SphereRays::new(rays),
            start: rays.t_min,
            end,
            lanes: mask,
            sums: [Uints::splat(end.simd(), 0); 3],
        };
        self.sprites.visit(rays, mask & rays.valid(end), scratch, &mut glow, |glow, lanes| {
            glow.lanes = lanes
        });
        let [r, g, b] = glow.sums;
        Vecs::new(r.min(1 << 30).to_float(), g.min(1 << 30).to_float(), b.min(1 << 30).to_float())
            * GLOW_UNIT
    }

    /// Adds the light of ghosts and sprites from front to back, dimming the paths as it goes.
    #[inline(always)]
    pub(super) fn cross_veils<S: Simd>(
        &self,
        simd: S,
        frame: &TraceFrame,
        paths: &mut Paths,
        mut set: RaySet,
        sums: &mut Columns,
    ) {
        let mut groups = set;
        while let Some((at, _)) = groups.take(simd) {
            paths.probes.start(at, &paths.rays.rays(simd, at), paths.rays.t.floats(simd, at));
        }
        while !set.is_empty() {
            if !self.ghosts.is_empty() {
                self.ghosts.trace(Query::Layer, &mut paths.probes, set, &mut paths.scratch);
            }
            let mut groups = core::mem::take(&mut set);
            while let Some((at, mask)) = groups.take(simd) {
                let (rays, hits) = (paths.probes.rays(simd, at), paths.probes.hits(simd, at));
                let throughput = paths.throughput.get(simd, at);
                if !self.sprites.is_empty() {
                    let glow = self.sprite_glow(&rays, hits.t, mask, &mut paths.scratch);
                    sums.add(at, mask, throughput * glow * frame.glow);
                }
                let hit = mask & hits.is_hit();
                if !hit.any() {
                    continue;
                }
                let surface = self.surface(&self.world.ghosts, &rays, &hits, hit);
                let tint = self.materials(surface.material, hit).color * surface.tint;
                let shade = ghost_shade(rays.direction.dot(surface.normal).abs().min(1.0));
                sums.add(at, hit, throughput * tint * (shade.brightness * frame.glow));
                let dimmed = throughput * (1.0 - shade.opacity);
                paths.throughput.set(at, dimmed.only(hit, throughput));
                let behind = Rays { t_min: hits.t, after: hits.primitive, ..rays };
                paths.probes.start(at, &behind, paths.rays.t.floats(simd, at));
                set.insert(at, hit & dimmed.max_element().gt(FAINTEST));
            }
        }
    }
}
