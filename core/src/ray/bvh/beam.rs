//! Rays that run together, walked as one.
//!
//! Interval arithmetic over the whole bundle tests a vector of boxes at once. Only primitives
//! whose own box the bundle meets are tested against the rays.

use super::Bvh;
use super::frontier::{FULL_CAPACITY, Frontier};
use super::layout::{Leaf, Link, Node, octant};
use crate::math::lanes::{Floats, Mask, Simd, take_lane};
use crate::math::vector::Vecs;
use crate::ray::Sphere;
use crate::ray::primitive::{BOX_MARGIN, Rays};
use fearless_simd::Fallback;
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

/// The bounds of the rays that have been in each lane.
pub(super) struct Bundle<S: Simd> {
    origins: [Vecs<S>; 2],
    inverses: [Vecs<S>; 2],
    t_min: Floats<S>,
}

impl<S: Simd> Bundle<S> {
    #[inline(always)]
    pub fn new(rays: &Rays<S>, active: Mask<S>) -> Self {
        let (origin, inverse) = (rays.origin, rays.inverse_direction());
        Self {
            origins: [origin.only(active, f32::INFINITY), origin.only(active, f32::NEG_INFINITY)],
            inverses: [
                inverse.only(active, f32::INFINITY),
                inverse.only(active, f32::NEG_INFINITY),
            ],
            t_min: rays.t_min.only(active, f32::INFINITY),
        }
    }

    #[inline(always)]
    pub fn with(self, other: Self) -> Self {
        Self {
            origins: [self.origins[0].min(other.origins[0]), self.origins[1].max(other.origins[1])],
            inverses: [
                self.inverses[0].min(other.inverses[0]),
                self.inverses[1].max(other.inverses[1]),
            ],
            t_min: self.t_min.min(other.t_min),
        }
    }

    /// `None` if the rays differ in octant.
    #[inline(always)]
    pub fn beam(&self) -> Option<Beam> {
        let all = Mask::from_bits(self.t_min.simd(), u32::MAX);
        let (least_inverse, greatest_inverse) =
            (self.inverses[0].least(all), self.inverses[1].greatest(all));
        let backward = least_inverse.cmplt(Vec3::ZERO);
        if backward != greatest_inverse.cmplt(Vec3::ZERO) {
            return None;
        }
        let (low, high) = (self.origins[0].least(all), self.origins[1].greatest(all));
        let margin = high.max(-low).max_element() * BOX_MARGIN;
        let (low, high) = (low - margin, high + margin);
        Some(Beam {
            octant: octant(Vecs::splat(Fallback::new(), least_inverse)).lane(0),
            backward,
            near_origin: Vec3::select(backward, low, high),
            far_origin: Vec3::select(backward, high, low),
            least_inverse,
            greatest_inverse,
            t_min: self.t_min.least(),
        })
    }
}

impl Beam {
    /// The children of a node that it meets, and where it enters them.
    #[inline(always)]
    pub fn children<S: Simd>(&self, node: &Node<'_, S>, reach: f32) -> (Mask<S>, Floats<S>) {
        self.test(node.planes(self.octant), node.planes(!self.octant), reach)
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

    /// Shows the visitor what the beam may hit, roughly from near to far, from a node that
    /// stands for the root if there is one. Gives up, with
    /// false, once that has taken more than `budget` tests of nodes, leaves and primitives.
    #[inline(always)]
    pub(super) fn visit_beam<S: Simd>(
        &self,
        simd: S,
        (beam, mut start): (&Beam, Option<Node<'_, S>>),
        mut budget: usize,
        frontier: &mut Frontier<FULL_CAPACITY>,
        visitor: &mut impl Visitor,
    ) -> bool {
        let (mut link, mut len, mut reach) = (self.root, 0, visitor.reach());
        while link != Link::NONE {
            let mut tests = 2;
            if link.is_node() {
                let node = start.take().unwrap_or_else(
                    #[inline(always)]
                    || self.node(simd, link),
                );
                let (crossed, entry) = beam.children(&node, reach);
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
