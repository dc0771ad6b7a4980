//! One ray against a vector of boxes or primitives at a time.

use super::frontier::{FULL_CAPACITY, Frontier};
use super::layout::{Leaf, Link, Node, octant};
use super::{Bvh, Query};
use crate::math::lanes::{Floats, Mask, Simd, Uints, first_lanes};
use crate::math::vector::Vecs;
use crate::ray::primitive::{BOX_MARGIN, Found, Hits, MainAxis, Rays, SphereRays, TriangleRays};
use crate::ray::{Hit, Ray};
use bytemuck::Zeroable;

/// Rays made ready for boxes: a plane is met at `plane * inverse + offset`.
#[derive(Clone, Copy)]
pub(super) struct BoxRays<S: Simd> {
    pub inverse: Vecs<S>,
    pub near_offset: Vecs<S>,
    pub far_offset: Vecs<S>,
}

impl<S: Simd> BoxRays<S> {
    #[inline(always)]
    pub fn new(rays: &Rays<S>) -> Self {
        let inverse = rays.inverse_direction();
        let margin = inverse.abs() * (rays.origin.abs().max_element() * BOX_MARGIN);
        let offset = -(rays.origin * inverse);
        Self { inverse, near_offset: offset - margin, far_offset: offset + margin }
    }

    #[inline(always)]
    fn reach(&self, planes: Vecs<S>, offset: Vecs<S>) -> Vecs<S> {
        Vecs::new(
            planes.x.loose_mul_add(self.inverse.x, offset.x),
            planes.y.loose_mul_add(self.inverse.y, offset.y),
            planes.z.loose_mul_add(self.inverse.z, offset.z),
        )
    }

    /// The children that one ray crosses, and where it enters them.
    #[inline(always)]
    pub fn test(
        &self,
        node: &Node<'_, S>,
        octant: u32,
        t_min: Floats<S>,
        t_max: f32,
    ) -> (Mask<S>, Floats<S>) {
        let near = self.reach(node.planes(octant), self.near_offset);
        let far = self.reach(node.planes(!octant), self.far_offset);
        let entry = near.x.max(near.y).max(near.z.max(t_min));
        (entry.le(far.x.min(far.y).min(far.z.min(t_max))), entry)
    }
}

/// The index of each ray's main axis.
#[inline(always)]
pub(super) fn main_axis_index<S: Simd>(axis: &MainAxis<S>, simd: S) -> Uints<S> {
    Uints::splat(simd, 0).only(axis.x, Uints::splat(simd, 1).only(axis.y, 2))
}

/// One ray in every lane, against a leaf.
pub(super) struct LeafRay<S: Simd> {
    pub rays: Rays<S>,
    pub spheres: SphereRays<S>,
    pub triangles: TriangleRays<S>,
    pub main_axis: u32,
}

impl<S: Simd> LeafRay<S> {
    #[inline(always)]
    fn axes(&self) -> [usize; 3] {
        let order = 0b10_01_00_10_01 >> (2 * (self.main_axis & 3));
        [order & 3, order >> 2 & 3, order >> 4 & 3]
    }

    /// The first half of the test: a bit for each primitive that the ray's line meets.
    #[inline(always)]
    pub fn crosses(&self, leaf: &Leaf<'_, S>) -> u32 {
        let crosses = if leaf.holds_spheres {
            let (center, radius) = leaf.spheres();
            self.spheres.test(center, radius).crosses()
        } else {
            self.triangles.test(leaf.triangles(self.axes())).crosses()
        };
        crosses.bits() & first_lanes(leaf.count)
    }

    #[inline(always)]
    fn find(&self, leaf: &Leaf<'_, S>, query: Query) -> Found<S> {
        if leaf.holds_spheres {
            let (center, radius) = leaf.spheres();
            self.spheres.test(center, radius).finish(query.floor(&self.rays), leaf.sphere_ids())
        } else {
            let test = self.triangles.test(leaf.triangles(self.axes()));
            test.finish(&self.triangles, leaf.triangle_ids())
        }
    }

    /// The nearer of `best` and the leaf's hits.
    #[inline(always)]
    pub fn nearest(&self, leaf: &Leaf<'_, S>, query: Query, best: Hit) -> Hit {
        let found = self.find(leaf, query);
        let simd = found.1.t.simd();
        let better = leaf.occupied() & Hits::splat(simd, &best).improved_by(&self.rays, found);
        let found = found.1;
        let mut nearest = better & found.t.eq(found.t.only(better, f32::INFINITY).least());
        if nearest.bits().count_ones() > 1 {
            core::hint::cold_path();
            nearest = nearest & found.primitive.eq(found.primitive.only(nearest, u32::MAX).least());
        }
        let hit = found.lane(nearest.bits().trailing_zeros() as usize);
        core::hint::select_unpredictable(nearest.any(), hit, best)
    }
}

impl Query {
    /// A sphere is hit at its entry if that lies past this, and else at its exit.
    #[inline(always)]
    pub(super) fn floor<S: Simd>(self, rays: &Rays<S>) -> Floats<S> {
        if self == Self::Layer { Floats::splat(rays.t_min.simd(), 0.0) } else { rays.t_min }
    }
}

impl Bvh {
    /// Traces one ray. Without a hit, `t` is its `t_max`.
    pub(super) fn trace_ray(&self, query: Query, ray: &Ray, after: u32) -> Hit {
        // Clearing a frontier of the full size would cost as much as a short traversal.
        let hit = self.walk_with::<48>(query, ray, after);
        hit.or_else(|| self.walk_with::<FULL_CAPACITY>(query, ray, after)).unwrap_or(Hit::MISS)
    }

    #[inline(never)]
    fn walk_with<const CAPACITY: usize>(&self, query: Query, ray: &Ray, after: u32) -> Option<Hit> {
        fearless_simd::dispatch!(self.level.0, simd => {
            let rays = Rays { after: Uints::splat(simd, after), ..Rays::splat(simd, ray) };
            self.walk(simd, query, rays, ray.t_max, &mut Frontier::<CAPACITY>::zeroed())
        })
    }

    /// `None` if the frontier is too small.
    #[inline(always)]
    fn walk<S: Simd, const CAPACITY: usize>(
        &self,
        simd: S,
        query: Query,
        rays: Rays<S>,
        t_max: f32,
        frontier: &mut Frontier<CAPACITY>,
    ) -> Option<Hit> {
        let mut best = Hit { t: t_max, ..Hit::MISS };
        if !rays.valid(Floats::splat(simd, t_max)).any() {
            return Some(best);
        }
        let boxes = BoxRays::new(&rays);
        let octant = octant(boxes.inverse).lane(0);
        let triangles = TriangleRays::new(&rays);
        let main_axis = main_axis_index(&triangles.axis, simd).lane(0);
        let ray = LeafRay { rays, spheres: SphereRays::new(&rays), triangles, main_axis };
        let (mut link, mut len) = (self.root, 0);
        while link != Link::NONE {
            if link.is_node() {
                let node = self.node(simd, link);
                let (crossed, entry) = boxes.test(&node, octant, rays.t_min, best.t);
                if crossed.bits().is_power_of_two() {
                    link = node.link(crossed.bits().trailing_zeros() as usize);
                    continue;
                }
                if crossed.any() {
                    if !Frontier::<CAPACITY>::has_room::<S>(len) {
                        return None;
                    }
                    let ends = [crossed.bits().trailing_zeros(), crossed.bits().ilog2()]
                        .map(|lane| lane as usize);
                    ends.iter().for_each(|&lane| self.prefetch::<S>(node.link(lane)));
                    // Two children are the usual choice, and need no reduction.
                    if crossed.bits().count_ones() == 2 {
                        let [a, b] = ends;
                        let (near, far) = core::hint::select_unpredictable(
                            entry.lane(a) < entry.lane(b),
                            (a, b),
                            (b, a),
                        );
                        len = frontier.push_one(len, entry.lane(far), node.link(far));
                        link = node.link(near);
                        continue;
                    }
                    let nearest = crossed & entry.eq(entry.only(crossed, f32::INFINITY).least());
                    let lane = nearest.bits().trailing_zeros();
                    len = frontier.push(
                        len,
                        crossed & !Mask::from_bits(simd, 1 << lane),
                        entry,
                        node.links(),
                    );
                    link = node.link(lane as usize);
                    continue;
                }
            } else {
                let leaf = self.leaf(simd, link);
                if ray.crosses(&leaf) != 0 {
                    best = ray.nearest(&leaf, query, best);
                    if query == Query::Any && best.is_hit() {
                        break;
                    }
                }
            }
            link = frontier.pop_last(&mut len, best.t);
        }
        Some(best)
    }
}
