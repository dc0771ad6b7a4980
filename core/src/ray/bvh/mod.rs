//! A bounding volume hierarchy over spheres and triangles.
//!
//! ```
//! use ghostlight_core::ray::{Bvh, Geometry, Hit, Ray, Sphere};
//! use ghostlight_core::{Cpu, Serial, glam::Vec3};
//!
//! let mut spheres = [Sphere::new(Vec3::new(0.0, 0.0, -5.0), 1.0)];
//! let mut bvh = Bvh::build(Cpu::serial(), Geometry::of_spheres(&spheres))?;
//! let ray = Ray::new(Vec3::ZERO, Vec3::NEG_Z);
//! assert_eq!(bvh.closest(&ray).map(|hit| hit.t), Some(4.0));
//!
//! spheres[0].center.z = -8.0;
//! bvh.refit(&Serial, Geometry::of_spheres(&spheres))?;
//! let mut hits = [Hit::MISS];
//! bvh.closest_batch(&Serial, &[ray], &mut hits)?;
//! assert_eq!(hits[0].t, 7.0);
//! # Ok::<(), ghostlight_core::Error>(())
//! ```

mod batch;
mod beam;
mod binary;
mod collapse;
mod entry;
mod frontier;
mod layout;
mod refit;
mod single;
mod split;
mod stream;

pub(crate) use batch::Scratch;
pub(crate) use beam::Visitor;
pub use binary::{BinaryNode, BinaryTree};

use super::{Geometry, Hit, Ray};
use crate::{Cpu, Error, Executor, SimdLevel};
use alloc::vec::Vec;
use layout::{CacheLine, Link};

/// What a traversal looks for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Query {
    Closest,
    /// Stops at the first hit found.
    Any,
    /// The closest hit, where each sphere counts once along the whole ray rather than twice.
    Layer,
}

/// A tree with its own copy of the geometry, laid out for the SIMD level that built it.
///
/// Every query returns exactly what [`Geometry::closest_by_brute_force`] does: the tree's shape
/// affects only the speed.
pub struct Bvh {
    level: SimdLevel,
    root: Link,
    nodes: Vec<CacheLine>,
    node_count: usize,
    /// Sphere leaves first, each kind in the order of its rows.
    leaves: Vec<Link>,
    rows: Vec<u32>,
    sphere_count: usize,
    triangle_count: usize,
    /// The typical extent of a leaf, which decides whether rays run close enough to share a walk.
    leaf_size: f32,
}

impl Bvh {
    /// Builds the tree.
    pub fn build(cpu: Cpu<'_>, geometry: Geometry<'_>) -> Result<Self, Error> {
        geometry.check()?;
        let splits = split::Splits::new(cpu.executor, geometry, cpu.level.lanes());
        let mut bvh = collapse::collapse(cpu.level, &splits);
        bvh.fit(cpu.executor, geometry);
        Ok(bvh)
    }

    /// Follows moved geometry that has the same numbers of spheres and triangles, without
    /// allocating. Results stay exact; queries slow down if neighbours drift far apart.
    pub fn refit(&mut self, executor: &dyn Executor, geometry: Geometry<'_>) -> Result<(), Error> {
        geometry.check_refit(self.sphere_count, self.triangle_count)?;
        self.fit(executor, geometry);
        Ok(())
    }

    /// The nearest hit of one ray. Batches are several times faster for each ray.
    pub fn closest(&self, ray: &Ray) -> Option<Hit> {
        Some(self.trace_ray(Query::Closest, ray, u32::MAX)).filter(Hit::is_hit)
    }

    /// Whether one ray hits anything.
    pub fn any(&self, ray: &Ray) -> bool {
        self.trace_ray(Query::Any, ray, u32::MAX).is_hit()
    }

    /// The number of primitives.
    pub fn len(&self) -> usize {
        self.sphere_count + self.triangle_count
    }

    /// Whether there are no primitives.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The memory that the tree holds, its copy of the geometry included.
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.nodes) + size_of_val(&*self.leaves) + size_of_val(&*self.rows)
    }
}
