//! Rays that run together, walked as one.
//!
//! Interval arithmetic over the whole bundle tests a vector of boxes at once. Only primitives
//! whose own box the bundle meets are tested against the rays.

use super::Bvh;
use super::frontier::{FULL_CAPACITY, Frontier};
use super::layout::{Leaf, Link, octant};
use crate::math::lanes::{Floats, Mask, Simd, take_lane};
use crate::math::vector::Vecs;
use crate::ray::Sphere;
use crate::ray::primitive::{BOX_MARGIN, Rays};
use glam::{BVec3, Vec3};

/// Receives the primitives that a bundle of rays may hit.
pub(crate) trait Visitor {
    fn sphere(&mut self, sphere: Sphere, id: u32);
    fn triangle(&mut self, corners: &[Vec3; 3], id: u32);
    /// Called after each leaf. How far the rays still reach, or minus infinity when they are done.
    fn reach(&mut self) -> f32;
}

/// The bounds of a bundle of rays that share an octant.
pub(super) struct Beam {
    octant: u32,
    backward: BVec3,
    /// The origin that meets near planes first, and the one that meets far planes last.
    near_origin: Vec3,
    far_origin: Vec3,
    least_inverse: Vec3,
    greatest_inverse: Vec3,
    t_min: f32,
}

impl Beam {
    /// `None` if the `active` rays differ in octant.
    #[inline(always)]
    pub fn new<S: Simd>(rays: &Rays<S>, active: Mask<S>) -> Option<Self> {
        let inverse = rays.inverse_direction();
        let all = active.bits();
        let backward = [
            inverse.x.lt(0.0).bits() & all,
            inverse.y.lt(0.0).bits() & all,
            inverse.z.lt(0.0).bits() & all,
        ];
        if backward.iter().any(|&bits| bits != 0 && bits != all) {
            return None;
        }
        let backward = BVec3::from_array(backward.map(|bits| bits != 0));
        let (low, high) = (rays.origin.least(active), rays.origin.greatest(active));
        let margin = high.max(-low).max_element() * BOX_MARGIN;
        let (low, high) = (low - margin, high + margin);
        Some(Self {
            octant: octant(inverse).lane(all.trailing_zeros() as usize),
            backward,
            near_origin: Vec3::select(backward, low, high),
            far_origin: Vec3::select(backward, high, low),
            least_inverse: inverse.least(active),
            greatest_inverse: inverse.greatest(active),
            t_min: rays.t_min.only(active, f32::INFINITY).least(),
        })
    }

    /// How far apart the origins lie.
    #[inline(always)]
    pub fn width(&self) -> f32 {
        (self.near_origin - self.far_origin).abs().max_element()
    }

    #[inline(always)]
    fn test<S: Simd>(&self, near: Vecs<S>, far: Vecs<S>, reach: f32) -> (Mask<S>, Floats<S>) {
        let (near, far) = (near - self.near_origin, far - self.far_origin);
        let entry = (near * self.least_inverse).min(near * self.greatest_inverse);
        let exit = (far * self.least_inverse).max(far * self.greatest_inverse);
        let entry = entry.max_element().max(self.t_min);
        (entry.le(exit.min_element().min(reach)), entry)
    }

    /// The primitives of a leaf whose boxes the beam meets.
    #[inline(always)]
    fn cull<S: Simd>(&self, leaf: &Leaf<'_, S>, reach: f32) -> u32 {
        let boxes = leaf.boxes();
        let (mut near, mut far) = (boxes.low, boxes.high);
        if self.backward.x {
            (near.x, far.x) = (far.x, near.x);
        }
        if self.backward.y {
            (near.y, far.y) = (far.y, near.y);
        }
        if self.backward.z {
            (near.z, far.z) = (far.z, near.z);
        }
        (self.test(near, far, reach).0 & leaf.occupied()).bits()
    }
}

#[inline(always)]
fn visit_leaf<S: Simd>(leaf: &Leaf<'_, S>, mut lanes: u32, visitor: &mut impl Visitor) {
    while lanes != 0 {
        let lane = take_lane(&mut lanes);
        if leaf.holds_spheres {
            let (sphere, id) = leaf.sphere(lane);
            visitor.sphere(sphere, id);
        } else {
            let (corners, id) = leaf.triangle(lane);
            visitor.triangle(&corners, id);
        }
    }
}

impl Bvh {
    /// Shows the visitor every primitive.
    #[inline(always)]
    pub(super) fn visit_all<S: Simd>(&self, simd: S, visitor: &mut impl Visitor) {
        for &link in &self.leaves {
            let leaf = self.leaf(simd, link);
            visit_leaf(&leaf, leaf.occupied().bits(), visitor);
        }
        visitor.reach();
    }

    /// Shows the visitor what the beam may hit, roughly from near to far. Gives up, with
    /// false, once that has taken more than `budget` tests of nodes, leaves and primitives.
    #[inline(always)]
    pub(super) fn visit_beam<S: Simd>(
        &self,
        simd: S,
        beam: &Beam,
        mut budget: usize,
        frontier: &mut Frontier<FULL_CAPACITY>,
        visitor: &mut impl Visitor,
    ) -> bool {
        let (mut link, mut len, mut reach) = (self.root, 0, visitor.reach());
        while link != Link::NONE {
            let mut tests = 2;
            if link.is_node() {
                let node = self.node(simd, link);
                let (crossed, entry) =
                    beam.test(node.planes(beam.octant), node.planes(!beam.octant), reach);
                if crossed.bits().is_power_of_two() {
                    link = node.link(crossed.bits().trailing_zeros() as usize);
                    continue;
                }
                len = frontier.push(len, crossed, entry, node.links());
            } else {
                let leaf = self.leaf(simd, link);
                let lanes = beam.cull(&leaf, reach);
                if lanes != 0 {
                    visit_leaf(&leaf, lanes, visitor);
                    reach = visitor.reach();
                    tests += lanes.count_ones() as usize;
                }
            }
            let Some(left) = budget.checked_sub(tests) else { return false };
            budget = left;
            if len == 0 || reach == f32::NEG_INFINITY {
                break;
            }
            link = frontier.pop_near(simd, &mut len, reach);
        }
        true
    }
}
