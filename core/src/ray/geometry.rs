//! Borrowed spheres and triangles.

use super::primitive::{Hits, Rays, SphereRays, TriangleRays};
use super::{Hit, Ray};
use crate::Error;
use crate::math::lanes::{Uints, scalar};
use crate::math::vector::Vecs;
use bytemuck::{Pod, Zeroable};
use fearless_simd::Fallback;
use glam::Vec3;

/// The largest coordinate or radius. Within it, no square overflows.
pub const MAX_COORDINATE: f32 = 1e12;
/// The most spheres and triangles in one [`Geometry`].
pub const MAX_PRIMITIVES: usize = 50_000_000;

/// Whether a point is finite and within [`MAX_COORDINATE`].
#[inline]
pub fn in_range(point: Vec3) -> bool {
    point.abs().cmple(Vec3::splat(MAX_COORDINATE)).all()
}

/// A sphere. One of radius 0 is never hit.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Sphere {
    /// The centre.
    pub center: Vec3,
    /// The radius.
    pub radius: f32,
}

impl Sphere {
    /// A sphere about `center`.
    pub const fn new(center: Vec3, radius: f32) -> Self {
        Self { center, radius }
    }

    #[inline]
    pub(crate) fn is_valid(&self) -> bool {
        in_range(self.center) & (0.0..=MAX_COORDINATE).contains(&self.radius)
    }
}

/// Spheres and two-sided triangles. Primitive ids count the spheres first, then the triangles.
#[derive(Clone, Copy, Debug, Default)]
pub struct Geometry<'a> {
    /// The spheres.
    pub spheres: &'a [Sphere],
    /// The triangles' vertices.
    pub positions: &'a [Vec3],
    /// Three indices into `positions` for each triangle.
    pub triangles: &'a [[u32; 3]],
}

impl<'a> Geometry<'a> {
    /// Spheres alone.
    pub fn of_spheres(spheres: &'a [Sphere]) -> Self {
        Self { spheres, ..Self::default() }
    }

    /// Triangles alone.
    pub fn of_triangles(positions: &'a [Vec3], triangles: &'a [[u32; 3]]) -> Self {
        Self { positions, triangles, ..Self::default() }
    }

    /// The number of primitives.
    pub fn len(&self) -> usize {
        self.spheres.len() + self.triangles.len()
    }

    /// Whether there are no primitives.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Names the first value that is not finite, past a limit or out of range.
    pub fn check(&self) -> Result<(), Error> {
        Error::require(self.len() <= MAX_PRIMITIVES, "the primitive count", "at most 50 million")?;
        let sphere_rule = "have a finite centre within 1e12 and a radius from 0 to 1e12";
        Error::require_each(self.spheres, "sphere", sphere_rule, Sphere::is_valid)?;
        Error::require_each(self.positions, "vertex", "be finite and within 1e12", |&p| {
            in_range(p)
        })?;
        Error::require_each(self.triangles, "triangle", "index existing vertices", |&[a, b, c]| {
            (a.max(b).max(c) as usize) < self.positions.len()
        })
    }

    /// Checks that this geometry can replace one with the given numbers of primitives.
    pub fn check_refit(&self, spheres: usize, triangles: usize) -> Result<(), Error> {
        Error::require_len("spheres", self.spheres.len(), spheres)?;
        Error::require_len("triangles", self.triangles.len(), triangles)?;
        self.check()
    }

    /// The corners of a triangle. Panics if it or one of its vertices does not exist.
    #[inline]
    pub fn corners(&self, triangle: usize) -> [Vec3; 3] {
        let [a, b, c] = self.triangles[triangle];
        [self.positions[a as usize], self.positions[b as usize], self.positions[c as usize]]
    }

    /// The nearest hit, by testing every primitive: what a tree must return, bit for bit. It
    /// needs no memory. Panics if a triangle indexes a missing vertex.
    pub fn closest_by_brute_force(&self, ray: &Ray) -> Option<Hit> {
        let simd = Fallback::new();
        let rays = Rays::splat(simd, ray);
        let mut hits = Hits::none(scalar(ray.t_max));
        let valid = rays.valid(hits.t);
        let (for_spheres, for_triangles) = (SphereRays::new(&rays), TriangleRays::new(&rays));
        for (id, sphere) in self.spheres.iter().enumerate() {
            let test = for_spheres.test(Vecs::splat(simd, sphere.center), scalar(sphere.radius));
            hits.offer(&rays, valid, test.finish(rays.t_min, Uints::splat(simd, id as u32)));
        }
        for triangle in 0..self.triangles.len() {
            let test = for_triangles.test_corners(&self.corners(triangle));
            let id = Uints::splat(simd, (self.spheres.len() + triangle) as u32);
            hits.offer(&rays, valid, test.finish(&for_triangles, id));
        }
        Some(hits.lane(0)).filter(Hit::is_hit)
    }
}
