//! The ray-sphere and ray-triangle tests, which define every hit.
//!
//! Lanes hold either many rays against one primitive or one ray against many primitives; the
//! arithmetic is the same. Each test comes in two halves, so that misses can skip the second.

// Bounds serve the tree, which needs `alloc`.
#![cfg_attr(not(feature = "alloc"), allow(dead_code))]

use super::{Hit, MAX_COORDINATE, Ray};
use crate::math::lanes::{Floats, Mask, Simd, Uints};
use crate::math::vector::Vecs;
use glam::Vec3;

/// 16 roundings: more than a triangle test can displace a corner, relative to its distance.
pub(crate) const TRIANGLE_MARGIN: f32 = 1.0 / 1_048_576.0;
/// 64 roundings, relative to the largest coordinate. Boxes and ray origins both grow by it, which
/// covers the error of a primitive's test plus that of a box test. A box therefore never hides a
/// hit, whatever the tree's shape.
pub(crate) const BOX_MARGIN: f32 = 1.0 / 262_144.0;

#[derive(Clone, Copy)]
pub(crate) struct Rays<S: Simd> {
    pub origin: Vecs<S>,
    pub direction: Vecs<S>,
    pub t_min: Floats<S>,
    /// Hits at exactly `t_min` count if their id is above this, which lets a ray step through
    /// coincident layers.
    pub after: Uints<S>,
}

impl<S: Simd> Rays<S> {
    #[inline(always)]
    pub fn from(origin: Vecs<S>, direction: Vecs<S>) -> Self {
        let simd = origin.x.simd();
        Self {
            origin,
            direction,
            t_min: Floats::splat(simd, 0.0),
            after: Uints::splat(simd, u32::MAX),
        }
    }

    #[inline(always)]
    pub fn splat(simd: S, ray: &Ray) -> Self {
        Self {
            origin: Vecs::splat(simd, ray.origin),
            direction: Vecs::splat(simd, ray.direction),
            t_min: Floats::splat(simd, ray.t_min),
            after: Uints::splat(simd, u32::MAX),
        }
    }

    /// The rays that can hit anything; see [`Ray`].
    #[inline(always)]
    pub fn valid(&self, t_max: Floats<S>) -> Mask<S> {
        let (origin, direction) = (self.origin.abs(), self.direction.abs());
        let largest = origin.max(direction).max_element();
        // Unlike the maximum, the sum keeps a NaN.
        let sum = origin + direction;
        (sum.x + sum.y + sum.z).lt(f32::INFINITY)
            & largest.le(MAX_COORDINATE)
            & direction.max_element().ge(1.0 / MAX_COORDINATE)
            & self.t_min.le(t_max)
    }

    /// `1 / direction`, kept finite: tiny components are raised by far less than the margins.
    #[inline(always)]
    pub fn inverse_direction(&self) -> Vecs<S> {
        let d = self.direction;
        let tiny = d.abs().max_element() * 1e-12;
        Vecs::new(
            1.0 / tiny.only(d.x.abs().lt(tiny), d.x),
            1.0 / tiny.only(d.y.abs().lt(tiny), d.y),
            1.0 / tiny.only(d.z.abs().lt(tiny), d.z),
        )
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Hits<S: Simd> {
    pub t: Floats<S>,
    pub primitive: Uints<S>,
    pub u: Floats<S>,
    pub v: Floats<S>,
}

/// The lanes where a test found an intersection, and the intersections.
pub(crate) type Found<S> = (Mask<S>, Hits<S>);

impl<S: Simd> Hits<S> {
    #[inline(always)]
    pub fn none(t_max: Floats<S>) -> Self {
        let (simd, zero) = (t_max.simd(), Floats::splat(t_max.simd(), 0.0));
        Self { t: t_max, primitive: Uints::splat(simd, u32::MAX), u: zero, v: zero }
    }

    #[inline(always)]
    pub fn splat(simd: S, hit: &Hit) -> Self {
        Self {
            primitive: Uints::splat(simd, hit.primitive),
            ..Self::none(Floats::splat(simd, hit.t))
        }
    }

    #[inline(always)]
    pub fn is_hit(&self) -> Mask<S> {
        !self.primitive.eq(u32::MAX)
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Hit {
        let primitive = self.primitive.lane(lane);
        Hit { t: self.t.lane(lane), primitive, u: self.u.lane(lane), v: self.v.lane(lane) }
    }

    /// Where `found` lies within the ray and before these hits, ordered by `t` and then by id.
    #[inline(always)]
    pub fn improved_by(&self, rays: &Rays<S>, (mask, found): Found<S>) -> Mask<S> {
        let (t, id) = (found.t, found.primitive);
        mask & (t.gt(rays.t_min) | (t.eq(rays.t_min) & id.gt(rays.after)))
            & (t.lt(self.t) | (t.eq(self.t) & id.lt(self.primitive)))
    }

    /// Keeps the nearer hit in each `active` lane.
    #[inline(always)]
    pub fn offer(&mut self, rays: &Rays<S>, active: Mask<S>, found: Found<S>) {
        let better = active & self.improved_by(rays, found);
        self.t = found.1.t.only(better, self.t);
        self.primitive = found.1.primitive.only(better, self.primitive);
        self.u = found.1.u.only(better, self.u);
        self.v = found.1.v.only(better, self.v);
    }
}

/// Rays made ready for spheres.
#[derive(Clone, Copy)]
pub(crate) struct SphereRays<S: Simd> {
    pub origin: Vecs<S>,
    pub direction: Vecs<S>,
    pub inverse_length2: Floats<S>,
}

/// A ray's closest approach to a sphere's centre. Working from it, rather than from the
/// quadratic's discriminant, stays accurate for spheres that are small and far away.
#[derive(Clone, Copy)]
pub(crate) struct Approach<S: Simd> {
    pub t: Floats<S>,
    pub distance2: Floats<S>,
    pub radius2: Floats<S>,
    inverse_length2: Floats<S>,
}

impl<S: Simd> SphereRays<S> {
    #[inline(always)]
    pub fn new(rays: &Rays<S>) -> Self {
        let inverse_length2 = 1.0 / rays.direction.dot(rays.direction);
        Self { origin: rays.origin, direction: rays.direction, inverse_length2 }
    }

    #[inline(always)]
    pub fn test(&self, center: Vecs<S>, radius: Floats<S>) -> Approach<S> {
        let to_center = center - self.origin;
        let t = to_center.dot(self.direction) * self.inverse_length2;
        let gap = to_center - self.direction * t;
        let inverse_length2 = self.inverse_length2;
        Approach { t, distance2: gap.dot(gap), radius2: radius * radius, inverse_length2 }
    }
}

impl<S: Simd> Approach<S> {
    #[inline(always)]
    pub fn crosses(&self) -> Mask<S> {
        self.distance2.lt(self.radius2)
    }

    /// The entry if it lies past `floor`, or else the exit.
    #[inline(always)]
    pub fn finish(&self, floor: Floats<S>, primitive: Uints<S>) -> Found<S> {
        let half_chord = ((self.radius2 - self.distance2) * self.inverse_length2).abs().sqrt();
        let entry = self.t - half_chord;
        let t = entry.only(entry.gt(floor), self.t + half_chord);
        (self.crosses(), Hits { primitive, ..Hits::none(t) })
    }
}

/// Which axis a ray mostly runs along; Z where neither mask is set.
#[derive(Clone, Copy)]
pub(crate) struct MainAxis<S: Simd> {
    pub x: Mask<S>,
    pub y: Mask<S>,
}

impl<S: Simd> MainAxis<S> {
    #[inline(always)]
    pub fn of(direction: Vecs<S>) -> Self {
        let d = direction.abs();
        let x = d.x.gt(d.y) & d.x.gt(d.z);
        Self { x, y: !x & d.y.gt(d.z) }
    }

    /// Rotates the components so that the main axis comes last.
    #[inline(always)]
    pub fn rotate(&self, v: Vecs<S>) -> Vecs<S> {
        Vecs::new(v.y, v.z, v.x).only(self.x, Vecs::new(v.z, v.x, v.y).only(self.y, v))
    }
}

/// Rays made ready for the watertight test of Woop, Benthin and Wald, with their axes rotated.
#[derive(Clone, Copy)]
pub(crate) struct TriangleRays<S: Simd> {
    pub axis: MainAxis<S>,
    pub origin: Vecs<S>,
    pub inverse: Vecs<S>,
    pub shear_x: Floats<S>,
    pub shear_y: Floats<S>,
}

/// A triangle relative to a ray, with twice the signed area opposite each corner.
#[derive(Clone, Copy)]
pub(crate) struct EdgeTest<S: Simd> {
    corners: [Vecs<S>; 3],
    areas: Vecs<S>,
}

impl<S: Simd> TriangleRays<S> {
    #[inline(always)]
    pub fn new(rays: &Rays<S>) -> Self {
        let axis = MainAxis::of(rays.direction);
        let direction = axis.rotate(rays.direction);
        let inverse = axis.rotate(rays.inverse_direction());
        let (shear_x, shear_y) = (direction.x * inverse.z, direction.y * inverse.z);
        Self { axis, origin: axis.rotate(rays.origin), inverse, shear_x, shear_y }
    }

    /// Tests one triangle against every lane.
    #[inline(always)]
    pub fn test_corners(&self, [a, b, c]: &[Vec3; 3]) -> EdgeTest<S> {
        let simd = self.shear_x.simd();
        self.test([
            self.axis.rotate(Vecs::splat(simd, *a)),
            self.axis.rotate(Vecs::splat(simd, *b)),
            self.axis.rotate(Vecs::splat(simd, *c)),
        ])
    }

    /// Tests corners that are already rotated. Neighbours compute a shared edge from the same
    /// products, so no ray slips between them.
    #[inline(always)]
    pub fn test(&self, [a, b, c]: [Vecs<S>; 3]) -> EdgeTest<S> {
        let (a, b, c) = (a - self.origin, b - self.origin, c - self.origin);
        let (ax, ay) = (a.x - self.shear_x * a.z, a.y - self.shear_y * a.z);
        let (bx, by) = (b.x - self.shear_x * b.z, b.y - self.shear_y * b.z);
        let (cx, cy) = (c.x - self.shear_x * c.z, c.y - self.shear_y * c.z);
        let areas = Vecs::new(cx * by - cy * bx, ax * cy - ay * cx, bx * ay - by * ax);
        EdgeTest { corners: [a, b, c], areas }
    }
}

impl<S: Simd> EdgeTest<S> {
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self { corners: [Vecs::zero(simd); 3], areas: Vecs::zero(simd) }
    }

    /// Takes `other` into the lanes of `mask`.
    #[inline(always)]
    pub fn set(&mut self, mask: Mask<S>, other: &Self) {
        self.corners[0].set(mask, other.corners[0]);
        self.corners[1].set(mask, other.corners[1]);
        self.corners[2].set(mask, other.corners[2]);
        self.areas.set(mask, other.areas);
    }
    #[inline(always)]
    pub fn crosses(&self) -> Mask<S> {
        self.areas.min_element().ge(0.0) | self.areas.max_element().le(0.0)
    }

    #[inline(always)]
    pub fn finish(&self, rays: &TriangleRays<S>, primitive: Uints<S>) -> Found<S> {
        let [a, b, c] = self.corners;
        let area = self.areas.x + self.areas.y + self.areas.z;
        let (u, v) = (self.areas.y / area, self.areas.z / area);
        let t = (a.z + u * (b.z - a.z) + v * (c.z - a.z)) * rays.inverse.z;

        // Seen edge-on, a triangle's weights are mostly noise. Confining t to the triangle's own
        // box keeps it inside every box of a tree as well.
        let (low, high) = (a.min(b).min(c), a.max(b).max(c));
        let margin = high.max(-low).max_element() * TRIANGLE_MARGIN;
        let (t_low, t_high) = ((low - margin) * rays.inverse, (high + margin) * rays.inverse);
        let (entry, exit) = (t_low.min(t_high).max_element(), t_low.max(t_high).min_element());
        let mask = self.crosses() & !area.eq(0.0) & entry.le(exit);
        (mask, Hits { t: t.max(entry).min(exit), primitive, u, v })
    }
}
