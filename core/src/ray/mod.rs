//! Rays, the primitives that they hit, the tree that finds hits, and the renderers built on it.

#[cfg(feature = "alloc")]
pub(crate) mod block;
#[cfg(feature = "alloc")]
pub mod bvh;
mod camera;
mod geometry;
pub mod ghost;
pub(crate) mod primitive;
#[cfg(feature = "alloc")]
pub mod trace;

#[cfg(feature = "alloc")]
pub use bvh::Bvh;
pub use camera::{Camera, PixelRays};
pub use geometry::{Geometry, MAX_COORDINATE, MAX_PRIMITIVES, Sphere, in_range};

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

/// The points `origin + t * direction` for `t_min < t <= t_max`.
///
/// The direction need not have unit length. A ray hits nothing if it holds a NaN, if its origin
/// lies beyond [`MAX_COORDINATE`], or if its direction's largest component is outside 1e-12 to
/// 1e12.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Ray {
    /// Where `t` is 0.
    pub origin: Vec3,
    /// Hits at or before this `t` do not count.
    pub t_min: f32,
    /// The step for one unit of `t`.
    pub direction: Vec3,
    /// Hits past this `t` do not count.
    pub t_max: f32,
}

impl Ray {
    /// A ray without end.
    pub fn new(origin: Vec3, direction: Vec3) -> Self {
        Self { origin, t_min: 0.0, direction, t_max: f32::INFINITY }
    }

    /// The segment between two points, for visibility; `t` is 1 at `to`.
    pub fn between(from: Vec3, to: Vec3) -> Self {
        Self { t_max: 1.0, ..Self::new(from, to - from) }
    }

    /// The point at `t`.
    pub fn at(&self, t: f32) -> Vec3 {
        self.origin + self.direction * t
    }
}

/// Where a ray meets a primitive.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Hit {
    /// The ray's parameter.
    pub t: f32,
    /// The primitive's id, as [`Geometry`] numbers them. Of equally near ones, the lowest.
    pub primitive: u32,
    /// The weight of a triangle's second corner; 0 on a sphere.
    pub u: f32,
    /// The weight of a triangle's third corner; 0 on a sphere.
    pub v: f32,
}

impl Hit {
    /// What a batch query writes for a ray that hits nothing.
    pub const MISS: Self = Self { t: f32::INFINITY, primitive: u32::MAX, u: 0.0, v: 0.0 };

    /// Whether this is a real hit rather than [`Hit::MISS`].
    pub fn is_hit(&self) -> bool {
        self.primitive != Self::MISS.primitive
    }
}
