//! Batches of rays: each vector of them takes whichever traversal suits it.

use super::beam::{Beam, Bundle, Visitor};
use super::entry::Entry;
use super::frontier::{FULL_CAPACITY, Frontier};
use super::stream::Stream;
use super::{Bvh, Query};
use crate::executor::for_each_with;
use crate::math::lanes::{Floats, Mask, Simd, Uints, lanes, take_lane};
use crate::math::vector::Vecs;
use crate::ray::block::{BLOCK, RayBlock, RaySet};
use crate::ray::primitive::{EdgeTest, Hits, Rays, SphereRays, TriangleRays};
use crate::ray::{Hit, Ray, Sphere};
use crate::{Error, Executor};
use bytemuck::Zeroable;
use fearless_simd::dispatch;
use glam::Vec3;

const RAYS_PER_JOB: usize = 16 * BLOCK;
/// Below this many rays, clearing the scratch memory costs more than batching saves.
const SMALLEST_BATCH: usize = 16;
/// Up to this many sphere tests, trying every primitive beats even a beam.
const TINY_TREE: usize = 16;

/// One thread's working memory for traversals: about 70 KB.
#[derive(Clone, Copy, Zeroable)]
pub(crate) struct Scratch {
    stream: Stream,
    frontier: Frontier<FULL_CAPACITY>,
    entry: Entry,
}

/// Keeps the nearest hit in each lane.
struct Nearest<S: Simd> {
    query: Query,
    rays: Rays<S>,
    spheres: SphereRays<S>,
    triangles: TriangleRays<S>,
    active: Mask<S>,
    hits: Hits<S>,
    /// Small triangles each catch only a lane or two, so their crossings are collected, and
    /// finished together.
    pending: (Mask<S>, EdgeTest<S>, Uints<S>),
}

impl<S: Simd> Nearest<S> {
    #[inline(always)]
    fn finish_pending(&mut self) {
        let (lanes, test, ids) = &mut self.pending;
        self.hits.offer(&self.rays, *lanes, test.finish(&self.triangles, *ids));
        *lanes = Mask::from_bits(ids.simd(), 0);
    }
}

impl<S: Simd> Visitor for Nearest<S> {
    #[inline(always)]
    fn sphere(&mut self, sphere: Sphere, id: u32) {
        let simd = self.hits.t.simd();
        let test =
            self.spheres.test(Vecs::splat(simd, sphere.center), Floats::splat(simd, sphere.radius));
        if (test.crosses() & self.active).any() {
            let found = test.finish(self.query.floor(&self.rays), Uints::splat(simd, id));
            self.hits.offer(&self.rays, self.active, found);
        }
    }

    #[inline(always)]
    fn triangle(&mut self, corners: &[Vec3; 3], id: u32) {
        let test = self.triangles.test_corners(corners);
        let crosses = test.crosses() & self.active;
        if (crosses & self.pending.0).any() {
            self.finish_pending();
        }
        let (lanes, tests, ids) = &mut self.pending;
        tests.set(crosses, &test);
        (*lanes, *ids) = (*lanes | crosses, Uints::splat(ids.simd(), id).only(crosses, *ids));
    }

    #[inline(always)]
    fn reach(&mut self) -> f32 {
        if self.pending.0.any() {
            self.finish_pending();
        }
        if self.query == Query::Any {
            self.active = self.active & !self.hits.is_hit();
        }
        self.hits.t.only(self.active, f32::NEG_INFINITY).greatest()
    }
}

impl Bvh {
    /// The nearest hit of each ray, or [`Hit::MISS`]. Rays that are neighbours both in the slice
    /// and in space, such as a camera's in 4x4 tiles, are traced fastest.
    pub fn closest_batch(
        &self,
        executor: &dyn Executor,
        rays: &[Ray],
        hits: &mut [Hit],
    ) -> Result<(), Error> {
        Error::require_len("hits", hits.len(), rays.len())?;
        let alone = |ray: &Ray| self.closest(ray).unwrap_or(Hit::MISS);
        self.batch(executor, Query::Closest, rays, hits, alone, |block, hits| {
            dispatch!(self.level.0, simd => store_hits(simd, block, hits));
        });
        Ok(())
    }

    /// Whether each ray hits anything, as a `bool` or as an integer 1 or 0.
    pub fn any_batch<T: From<bool> + Send>(
        &self,
        executor: &dyn Executor,
        rays: &[Ray],
        blocked: &mut [T],
    ) -> Result<(), Error> {
        Error::require_len("blocked", blocked.len(), rays.len())?;
        self.batch(
            executor,
            Query::Any,
            rays,
            blocked,
            |ray| self.any(ray).into(),
            |block, blocked| {
                for (blocked, &id) in blocked.iter_mut().zip(&block.primitive.0) {
                    *blocked = (id != Hit::MISS.primitive).into();
                }
            },
        );
        Ok(())
    }

    fn batch<T: Send>(
        &self,
        executor: &dyn Executor,
        query: Query,
        rays: &[Ray],
        results: &mut [T],
        alone: impl Fn(&Ray) -> T,
        store: impl Fn(&RayBlock, &mut [T]) + Sync,
    ) {
        if rays.len() < SMALLEST_BATCH {
            return results.iter_mut().zip(rays).for_each(|(result, ray)| *result = alone(ray));
        }
        let jobs = rays.chunks(RAYS_PER_JOB).zip(results.chunks_mut(RAYS_PER_JOB));
        let new_state = <(RayBlock, Scratch)>::zeroed;
        for_each_with(executor, jobs, new_state, |(block, scratch), (rays, results)| {
            for (rays, results) in rays.chunks(BLOCK).zip(results.chunks_mut(BLOCK)) {
                dispatch!(self.level.0, simd => load_rays(simd, rays, block));
                self.trace(query, block, RaySet::first(rays.len()), scratch);
                store(block, results);
            }
        });
    }

    /// Improves the hits of the rays in `set`.
    #[inline(never)]
    pub(crate) fn trace(
        &self,
        query: Query,
        block: &mut RayBlock,
        set: RaySet,
        scratch: &mut Scratch,
    ) {
        let (level, Scratch { stream, frontier, entry }) = (self.level.0, scratch);
        let rest = if self.triangle_count == 0 {
            dispatch!(level, simd => self.trace_bundles::<_, false>(simd, query, block, set, (frontier, entry)))
        } else {
            dispatch!(level, simd => self.trace_bundles::<_, true>(simd, query, block, set, (frontier, entry)))
        };
        if !rest.is_empty() {
            dispatch!(level, simd => stream.trace(simd, self, query, block, rest));
        }
    }

    /// The cost of testing every primitive, in sphere tests.
    fn brute_force_cost(&self) -> usize {
        self.sphere_count + 3 * self.triangle_count
    }

    /// A beam for rays that run closely enough together to gain from one.
    #[inline(always)]
    fn narrow_beam<S: Simd>(&self, rays: &Rays<S>, active: Mask<S>) -> Option<Beam> {
        let first = rays.direction.lane(active.bits().trailing_zeros() as usize);
        let apart = (rays.direction - first).abs().max_element();
        if (active & apart.gt(first.abs().max_element() * 0.1)).any() {
            return None;
        }
        Bundle::new(rays, active).beam().filter(|beam| beam.width() < self.leaf_size * 0.5)
    }

    /// Traces the vectors of rays that can share their work, and returns the other valid rays.
    #[inline(always)]
    fn trace_bundles<S: Simd, const TRIANGLES: bool>(
        &self,
        simd: S,
        query: Query,
        block: &mut RayBlock,
        mut set: RaySet,
        (frontier, entry): (&mut Frontier<FULL_CAPACITY>, &mut Entry),
    ) -> RaySet {
        let mut rest = RaySet::default();
        let tiny = self.brute_force_cost() <= TINY_TREE || !self.root.is_node();
        let mut start = None;
        if let Some((beam, reach)) = if tiny { None } else { block_beam(simd, block, set) } {
            start = entry.find(simd, self, &beam, reach);
            if start.is_none() {
                return rest;
            }
        }
        while let Some((at, active)) = set.take(simd) {
            let (rays, hits) = (block.rays(simd, at), block.hits(simd, at));
            let active = active & rays.valid(hits.t);
            let count = active.bits().count_ones() as usize;
            let beam = if tiny || count < 3 { None } else { self.narrow_beam(&rays, active) };
            if beam.is_none() && !tiny && self.brute_force_cost() > 4 * count {
                rest.insert(at, active);
                continue;
            }
            let (spheres, triangles) = (SphereRays::new(&rays), TriangleRays::new(&rays));
            let pending = (Mask::from_bits(simd, 0), EdgeTest::zero(simd), hits.primitive);
            let mut nearest = OnlyIf::<_, TRIANGLES>(Nearest {
                query,
                rays,
                spheres,
                triangles,
                active,
                hits,
                pending,
            });
            match beam {
                None => self.visit_all(simd, &mut nearest),
                Some(beam)
                    if self.visit_beam(
                        simd,
                        (&beam, start),
                        16 * count,
                        frontier,
                        &mut nearest,
                    ) => {}
                Some(_) => rest.insert(at, nearest.0.active),
            }
            block.set_hits(at, &nearest.0.hits);
        }
        rest
    }

    /// Shows `visitor` every primitive that the `active` rays may hit. It is told which lanes a
    /// walk is for, and sees each primitive at most once for each lane.
    #[inline(always)]
    pub(crate) fn visit<S: Simd, V: Visitor>(
        &self,
        rays: &Rays<S>,
        active: Mask<S>,
        scratch: &mut Scratch,
        visitor: &mut V,
        choose_lanes: impl Fn(&mut V, Mask<S>),
    ) {
        let simd = rays.t_min.simd();
        let mut lanes_left = active.bits();
        let together = lanes_left != 0 && self.narrow_beam(rays, active).is_some();
        while lanes_left != 0 {
            let bits = if together {
                core::mem::take(&mut lanes_left)
            } else {
                1 << take_lane(&mut lanes_left)
            };
            let lanes = Mask::from_bits(simd, bits);
            choose_lanes(visitor, lanes);
            if let Some(beam) = Bundle::new(rays, lanes).beam() {
                self.visit_beam(simd, (&beam, None), usize::MAX, &mut scratch.frontier, visitor);
            }
        }
    }
}

/// One beam around every valid ray of `set`, and how far they reach.
#[inline(always)]
fn block_beam<S: Simd>(simd: S, block: &RayBlock, mut set: RaySet) -> Option<(Beam, f32)> {
    let (mut all, mut reach) = (None::<Bundle<S>>, Floats::splat(simd, f32::NEG_INFINITY));
    while let Some((at, active)) = set.take(simd) {
        let (rays, t_max) = (block.rays(simd, at), block.hits(simd, at).t);
        let active = active & rays.valid(t_max);
        let bundle = Bundle::new(&rays, active);
        all = Some(if let Some(all) = all { all.with(bundle) } else { bundle });
        reach = reach.max(t_max).only(active, reach);
    }
    Some((all?.beam()?, reach.greatest()))
}

/// Drops the triangle test, and so its set-up, from traversals of trees without triangles.
struct OnlyIf<V, const TRIANGLES: bool>(V);

impl<V: Visitor, const TRIANGLES: bool> Visitor for OnlyIf<V, TRIANGLES> {
    #[inline(always)]
    fn sphere(&mut self, sphere: Sphere, id: u32) {
        self.0.sphere(sphere, id);
    }
    #[inline(always)]
    fn triangle(&mut self, corners: &[Vec3; 3], id: u32) {
        if TRIANGLES {
            self.0.triangle(corners, id);
        }
    }
    #[inline(always)]
    fn reach(&mut self) -> f32 {
        self.0.reach()
    }
}

/// Transposes rays into columns.
#[inline(always)]
fn load_rays<S: Simd>(simd: S, rays: &[Ray], block: &mut RayBlock) {
    for (group, rays) in rays.chunks(lanes::<S>()).enumerate() {
        crate::math::prefetch::prefetch_part(rays, BLOCK * size_of::<Ray>());
        let [x, y, z, t_min, dx, dy, dz, t_max] = crate::math::records::load(simd, rays);
        let (origin, direction) = (Vecs::new(x, y, z), Vecs::new(dx, dy, dz));
        let rays = Rays { origin, direction, t_min, after: Uints::splat(simd, u32::MAX) };
        block.start(group * lanes::<S>(), &rays, t_max);
    }
}

#[inline(always)]
fn store_hits<S: Simd>(simd: S, block: &RayBlock, results: &mut [Hit]) {
    for (group, results) in results.chunks_mut(lanes::<S>()).enumerate() {
        let mut hits = block.hits(simd, group * lanes::<S>());
        hits.t = hits.t.only(hits.is_hit(), Hit::MISS.t);
        crate::math::prefetch::prefetch_part(results, BLOCK * size_of::<Hit>());
        if results.len() == lanes::<S>() {
            let fields = [hits.t, hits.primitive.bits_as_float(), hits.u, hits.v];
            Floats::store_interleaved(fields, bytemuck::cast_slice_mut(results));
        } else {
            results.iter_mut().enumerate().for_each(|(lane, result)| *result = hits.lane(lane));
        }
    }
}
