//! Rays that go their own ways, advanced together in rounds.
//!
//! A lone ray spends its time waiting: on mispredicted branches, on its own last step, on memory.
//! Here every ray of a block takes one step a round. Steps of a kind run back to back from a
//! list, and a ray's next step only decides which list it joins, so the loops do not branch on
//! the data and the CPU overlaps many rays.

use super::frontier::Frontier;
use super::layout::Link;
use super::single::{BoxRays, LeafRay, main_axis_index};
use super::{Bvh, Query};
use crate::math::lanes::Simd;
use crate::ray::Ray;
use crate::ray::block::{BLOCK, Column, Columns, RayBlock, RaySet};
use crate::ray::primitive::{MainAxis, SphereRays, TriangleRays};
use bytemuck::Zeroable;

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
    link: Column,
    len: Column,
    frontiers: [Frontier<CAPACITY>; BLOCK],
}

/// Indices of rays.
struct List {
    rays: [u8; BLOCK + 1],
    len: usize,
}

impl List {
    const EMPTY: Self = Self { rays: [0; BLOCK + 1], len: 0 };

    #[inline(always)]
    fn push_if(&mut self, ray: usize, wanted: bool) {
        self.rays[self.len] = ray as u8;
        self.len += usize::from(wanted);
    }

    #[inline(always)]
    fn iter(&self) -> impl Iterator<Item = usize> {
        self.rays[..self.len].iter().map(|&ray| usize::from(ray) % BLOCK)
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
            self.octant.set_uints(at, boxes.octant());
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
        self.link.0.fill(bvh.root.0);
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
        set: RaySet,
    ) {
        self.prepare(simd, bvh, block, set);
        let (mut walking, mut at_nodes, mut at_leaves) = (List::EMPTY, List::EMPTY, List::EMPTY);
        let mut crossing = List::EMPTY;
        (0..BLOCK).for_each(|ray| at_nodes.push_if(ray, set.0 >> ray & 1 != 0));
        while at_nodes.len + at_leaves.len > 0 {
            (walking.len, crossing.len) = (0, 0);
            for ray in at_leaves.iter() {
                let leaf = bvh.leaf(simd, Link(self.link.0[ray]));
                let crosses = self.leaf_ray(simd, block, ray).crosses(&leaf);
                crossing.push_if(ray, crosses);
                walking.push_if(ray, !crosses);
            }
            for ray in at_nodes.iter() {
                let visited = self.visit_node(simd, bvh, block, ray);
                if !visited {
                    trace_alone(bvh, query, block, ray);
                }
                walking.push_if(ray, visited);
            }
            for ray in crossing.iter() {
                let leaf = bvh.leaf(simd, Link(self.link.0[ray]));
                let hit = self.leaf_ray(simd, block, ray).nearest(&leaf, query, block.hit(ray));
                block.set_hit(ray, hit);
                walking.push_if(ray, !((query == Query::Any) & hit.is_hit()));
            }

            (at_nodes.len, at_leaves.len) = (0, 0);
            for ray in walking.iter() {
                let mut len = self.len.0[ray] as usize;
                let link = self.frontiers[ray].pop_near(simd, &mut len, block.t.float(ray));
                (self.link.0[ray], self.len.0[ray]) = (link.0, len as u32);
                at_nodes.push_if(ray, link.is_node());
                at_leaves.push_if(ray, link.is_leaf());
            }
        }
    }

    /// False if the ray's frontier is full.
    #[inline(always)]
    fn visit_node<S: Simd>(&mut self, simd: S, bvh: &Bvh, block: &RayBlock, ray: usize) -> bool {
        let len = self.len.0[ray] as usize;
        if !Frontier::<CAPACITY>::has_room::<S>(len) {
            return false;
        }
        let boxes = BoxRays {
            inverse: self.inverse.splat(simd, ray),
            near_offset: self.near_offset.splat(simd, ray),
            far_offset: self.far_offset.splat(simd, ray),
        };
        let node = bvh.node(simd, Link(self.link.0[ray]));
        let t_min = block.t_min.splat(simd, ray);
        let (crossed, entry) = boxes.test(&node, self.octant.0[ray], t_min, block.t.float(ray));
        self.len.0[ray] = self.frontiers[ray].push(len, crossed, entry, node.links()) as u32;
        true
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
