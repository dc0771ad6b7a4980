//! Rays that go their own ways, advanced together in rounds.
//!
//! A lone ray spends its time waiting: on mispredicted branches, on its own last step, on memory.
//! Here every ray of a block takes one step a round. Steps of a kind run back to back from a
//! list, and a ray's next step only decides which list it joins, so the loops do not branch on
//! the data and the CPU overlaps many rays.

use super::frontier::Frontier;
use super::layout::{Link, octant};
use super::single::{BoxRays, LeafRay, main_axis_index};
use super::{Bvh, Query};
use crate::math::lanes::{MAX_LANES, Mask, Simd, Uints, lanes};
use crate::ray::Ray;
use crate::ray::block::{BLOCK, Column, Columns, RayBlock, RaySet};
use crate::ray::primitive::{MainAxis, SphereRays, TriangleRays};
use bytemuck::Zeroable;
use core::ops::Range;

/// Nearly every ray fits; one that does not is traced alone.
const CAPACITY: usize = 48;

#[derive(Clone, Copy, Zeroable)]
pub(super) struct Stream {
    inverse: Columns,
    near_offset: Columns,
    far_offset: Columns,
    octant: Column,
    inverse_length2: Column,
    rotated_origin: Columns,
    rotated_inverse: Columns,
    shear_x: Column,
    shear_y: Column,
    main_axis: Column,

    len: Column,
    frontiers: [Frontier<CAPACITY>; BLOCK],
}

/// Rays, each with the node or leaf that it visits next.
#[derive(Clone, Copy, Zeroable)]
struct Steps {
    rays: [u32; BLOCK + MAX_LANES],
    links: [u32; BLOCK + MAX_LANES],
    len: usize,
}

impl Steps {
    #[inline(always)]
    fn append<S: Simd>(&mut self, mask: Mask<S>, rays: Uints<S>, links: Uints<S>) {
        rays.compress(mask).store(&mut self.rays[self.len..]);
        links.compress(mask).store(&mut self.links[self.len..]);
        self.len += mask.bits().count_ones() as usize;
    }

    /// Appends the steps of `from`, after the first `skip`, that `wanted` picks from each vector.
    #[inline(always)]
    fn select<S: Simd>(
        &mut self,
        simd: S,
        from: &Self,
        skip: usize,
        wanted: impl Fn(usize) -> Mask<S>,
    ) {
        for at in (skip..from.len).step_by(lanes::<S>()) {
            let mask = wanted(at) & Uints::indices(simd).lt((from.len - at) as u32);
            self.append(
                mask,
                Uints::load(simd, &from.rays[at..]),
                Uints::load(simd, &from.links[at..]),
            );
        }
    }

    #[inline(always)]
    fn range(&self, range: Range<usize>) -> impl Iterator<Item = (usize, Link)> {
        let pairs = self.rays[range.clone()].iter().zip(&self.links[range]);
        pairs.map(|(&ray, &link)| (ray as usize % BLOCK, Link(link)))
    }
}

impl Stream {
    #[inline(always)]
    fn prepare<S: Simd>(&mut self, simd: S, bvh: &Bvh, block: &RayBlock, mut set: RaySet) {
        while let Some((at, _)) = set.take(simd) {
            let rays = block.rays(simd, at);
            let boxes = BoxRays::new(&rays);
            self.inverse.set(at, boxes.inverse);
            self.near_offset.set(at, boxes.near_offset);
            self.far_offset.set(at, boxes.far_offset);
            self.octant.set_uints(at, octant(boxes.inverse));
            self.inverse_length2.set_floats(at, SphereRays::new(&rays).inverse_length2);
            if bvh.triangle_count > 0 {
                let triangles = TriangleRays::new(&rays);
                self.rotated_origin.set(at, triangles.origin);
                self.rotated_inverse.set(at, triangles.inverse);
                self.shear_x.set_floats(at, triangles.shear_x);
                self.shear_y.set_floats(at, triangles.shear_y);
                self.main_axis.set_uints(at, main_axis_index(&triangles.axis, simd));
            }
        }

        self.len.0.fill(0);
    }

    #[inline(always)]
    fn leaf_ray<S: Simd>(&self, simd: S, block: &RayBlock, ray: usize) -> LeafRay<S> {
        let rays = block.splat_ray(simd, ray);
        let inverse_length2 = self.inverse_length2.splat(simd, ray);
        LeafRay {
            rays,
            spheres: SphereRays { origin: rays.origin, direction: rays.direction, inverse_length2 },
            triangles: TriangleRays {
                axis: MainAxis::of(rays.direction),
                origin: self.rotated_origin.splat(simd, ray),
                inverse: self.rotated_inverse.splat(simd, ray),
                shear_x: self.shear_x.splat(simd, ray),
                shear_y: self.shear_y.splat(simd, ray),
            },
            main_axis: self.main_axis.0[ray],
        }
    }

    /// Traces `set`, whose rays must be valid, through a tree whose root is a node.
    #[inline(always)]
    pub fn trace<S: Simd>(
        &mut self,
        simd: S,
        bvh: &Bvh,
        query: Query,
        block: &mut RayBlock,
        mut set: RaySet,
    ) {
        self.prepare(simd, bvh, block, set);
        let (mut steps, mut next, mut crossing) =
            (Steps::zeroed(), Steps::zeroed(), Steps::zeroed());
        let mut crossed = [0; BLOCK + MAX_LANES];
        while let Some((at, mask)) = set.take(simd) {
            steps.append(mask, Uints::indices(simd) + at as u32, Uints::splat(simd, bvh.root.0));
        }
        let (mut steps, mut next) = (&mut steps, &mut next);
        let mut at_nodes = steps.len;
        while steps.len > 0 {
            for ((ray, link), crossed) in
                steps.range(at_nodes..steps.len).zip(&mut crossed[at_nodes..])
            {
                *crossed = self.leaf_ray(simd, block, ray).crosses(&bvh.leaf(simd, link));
            }
            for (ray, link) in steps.range(0..at_nodes) {
                self.visit_node(simd, bvh, query, block, ray, link);
            }
            crossing.len = 0;
            crossing.select(
                simd,
                steps,
                at_nodes,
                #[inline(always)]
                |at| Uints::load(simd, &crossed[at..]).gt(0),
            );
            for (ray, link) in crossing.range(0..crossing.len) {
                let hit = self.leaf_ray(simd, block, ray).nearest(
                    &bvh.leaf(simd, link),
                    query,
                    block.hit(ray),
                );
                block.set_hit(ray, hit);
                self.len.0[ray] *= u32::from((query != Query::Any) | !hit.is_hit());
            }

            for (&ray, link) in steps.rays.iter().zip(&mut steps.links[..steps.len]) {
                let ray = ray as usize % BLOCK;
                let (frontier, mut len) = (&mut self.frontiers[ray], self.len.0[ray] as usize);
                *link = match query {
                    Query::Any => frontier.pop_any(&mut len).0,
                    _ => frontier.pop_near(simd, &mut len, block.t.float(ray)).0,
                };
                self.len.0[ray] = len as u32;
                bvh.prefetch::<S>(Link(*link));
            }
            next.len = 0;
            next.select(
                simd,
                steps,
                0,
                #[inline(always)]
                |at| Link::are_nodes(Uints::load(simd, &steps.links[at..])),
            );
            at_nodes = next.len;
            next.select(
                simd,
                steps,
                0,
                #[inline(always)]
                |at| Link::are_leaves(Uints::load(simd, &steps.links[at..])),
            );
            core::mem::swap(&mut steps, &mut next);
        }
    }

    #[inline(always)]
    fn visit_node<S: Simd>(
        &mut self,
        simd: S,
        bvh: &Bvh,
        query: Query,
        block: &mut RayBlock,
        ray: usize,
        link: Link,
    ) {
        let (node, len) = (bvh.node(simd, link), self.len.0[ray] as usize);
        if !Frontier::<CAPACITY>::has_room::<S>(len) {
            self.len.0[ray] = 0;
            return trace_alone(bvh, query, block, ray);
        }
        let boxes = BoxRays {
            inverse: self.inverse.splat(simd, ray),
            near_offset: self.near_offset.splat(simd, ray),
            far_offset: self.far_offset.splat(simd, ray),
        };
        let t_min = block.t_min.splat(simd, ray);
        let (crossed, entry) = boxes.test(&node, self.octant.0[ray], t_min, block.t.float(ray));
        self.len.0[ray] = self.frontiers[ray].push(len, crossed, entry, node.links()) as u32;
    }
}

#[cold]
#[inline(never)]
fn trace_alone(bvh: &Bvh, query: Query, block: &mut RayBlock, index: usize) {
    let vector = |columns: &Columns| columns.0.each_ref().map(|column| column.float(index)).into();
    let (origin, direction) = (vector(&block.origin), vector(&block.direction));
    // The range includes its end, so the best hit so far is found again.
    let ray =
        Ray { origin, t_min: block.t_min.float(index), direction, t_max: block.t.float(index) };
    block.set_hit(index, bvh.trace_ray(query, &ray, block.after.0[index]));
}
