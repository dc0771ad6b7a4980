//! The tree on a device.

use crate::launch::{Arg, Items, value};
use crate::pacer::Pacer;
use crate::program::{Module, sources};
use crate::{Buffer, Gpu, Result};
use ghostlight_core::glam::Vec3;
use ghostlight_core::ray::bvh::BinaryTree;
use ghostlight_core::ray::{Geometry, Hit, Ray, Sphere};
use ghostlight_core::{Error as InputError, Executor};
use std::ops::Range;

pub(crate) const TREE_CONSTANTS: &[(&str, u32)] =
    &[("GL_LEAF", BinaryTree::LEAF), ("GL_MAX_DEPTH", BinaryTree::MAX_DEPTH as u32)];

const BVH: Module = Module::new(
    "the tree kernels",
    sources!("ray/primitive.cl", "ray/bvh.cl", "ray/bvh_kernels.cl"),
    TREE_CONSTANTS,
);

/// A tree with its own copy of the geometry. Queries give the bits of
/// [`ghostlight_core::ray::Bvh`].
pub struct Bvh {
    gpu: Gpu,
    /// Both children's boxes, and their links.
    nodes: Buffer<[u32; 16]>,
    levels: Vec<Range<usize>>,
    spheres: Buffer<Sphere>,
    positions: Buffer<Vec3>,
    pub(super) triangles: Buffer<[u32; 3]>,
    /// Each triangle's corners side by side, which saves a dependent load for each test.
    corners: Buffer<[f32; 12]>,
    counts: [u32; 2],
    pacer: Pacer,
}

impl Bvh {
    /// Shapes the tree on the host, with the executor's threads, and fits it on the device.
    pub fn build(gpu: &Gpu, executor: &dyn Executor, geometry: Geometry<'_>) -> Result<Self> {
        let tree = BinaryTree::build(executor, geometry)?;
        let mut bvh = Self {
            gpu: gpu.clone(),
            nodes: Buffer::new(gpu, tree.nodes.len())?,
            levels: tree.levels,
            spheres: Buffer::new(gpu, geometry.spheres.len())?,
            positions: Buffer::new(gpu, geometry.positions.len())?,
            triangles: Buffer::new(gpu, geometry.triangles.len())?,
            corners: Buffer::new(gpu, geometry.triangles.len())?,
            counts: [geometry.spheres.len() as u32, geometry.len() as u32],
            pacer: Pacer::default(),
        };
        let (links, count) = (Buffer::from_slice(gpu, &tree.nodes)?, tree.nodes.len() as u32);
        gpu.launch(
            &BVH,
            "gl_link_nodes",
            Items::count(links.len()),
            &[links.arg(), value(&count), bvh.nodes.arg()],
        )?;
        bvh.upload(geometry)?;
        Ok(bvh)
    }

    /// Follows moved geometry that has the same numbers of spheres and triangles.
    pub fn refit(&mut self, geometry: Geometry<'_>) -> Result<()> {
        geometry.check_refit(self.spheres.len(), self.triangles.len())?;
        self.upload(geometry)
    }

    pub(super) fn move_spheres(&mut self, spheres: &[Sphere]) -> Result<()> {
        Geometry::of_spheres(spheres).check_refit(self.spheres.len(), 0)?;
        self.spheres.write(spheres)?;
        self.fit()
    }

    pub(super) fn move_vertices(&mut self, positions: &[Vec3]) -> Result<()> {
        Geometry::of_triangles(positions, &[]).check()?;
        self.positions.write(positions)?;
        self.gather_corners()?;
        self.fit()
    }

    fn upload(&mut self, geometry: Geometry<'_>) -> Result<()> {
        self.spheres.write(geometry.spheres)?;
        self.positions.replace(geometry.positions)?;
        self.triangles.write(geometry.triangles)?;
        self.gather_corners()?;
        self.fit()
    }

    fn gather_corners(&mut self) -> Result<()> {
        let count = self.triangles.count()?;
        let arguments =
            [self.positions.arg(), self.triangles.arg(), value(&count), self.corners.arg()];
        self.gpu.launch(&BVH, "gl_gather_corners", Items::count(self.triangles.len()), &arguments)
    }

    fn fit(&mut self) -> Result<()> {
        let [nodes, spheres, corners, counts] = self.args();
        self.levels.iter().rev().try_for_each(|level| {
            let (first, count) = (level.start as u32, level.len() as u32);
            let arguments = [nodes, spheres, corners, counts, value(&first), value(&count)];
            self.gpu.launch(&BVH, "gl_fit_level", Items::count(level.len()), &arguments)
        })
    }

    /// What `GL_TREE_PARAMETERS` declares.
    pub(crate) fn args(&self) -> [Arg<'_>; 4] {
        [self.nodes.arg(), self.spheres.arg(), self.corners.arg(), value(&self.counts)]
    }

    /// Queues the search for each ray's nearest hit, or [`Hit::MISS`].
    pub fn closest_batch(&mut self, rays: &Buffer<Ray>, hits: &mut Buffer<Hit>) -> Result<()> {
        InputError::require_len("hits", hits.len(), rays.len())?;
        self.batch(["gl_closest_sphere_batch", "gl_closest_batch"], rays, hits.arg())
    }

    /// Queues the test of whether each ray hits anything, as 1 or 0.
    pub fn any_batch(&mut self, rays: &Buffer<Ray>, blocked: &mut Buffer<u8>) -> Result<()> {
        InputError::require_len("blocked", blocked.len(), rays.len())?;
        self.batch(["gl_any_sphere_batch", "gl_any_batch"], rays, blocked.arg())
    }

    /// `kernels` are for spheres alone, which needs fewer registers, and for any tree.
    fn batch(
        &mut self,
        kernels: [&'static str; 2],
        rays: &Buffer<Ray>,
        results: Arg<'_>,
    ) -> Result<()> {
        let count = rays.count()?;
        let kernel = kernels[usize::from(!self.triangles.is_empty())];
        let mut pacer = std::mem::take(&mut self.pacer);
        let [nodes, spheres, corners, counts] = self.args();
        let arguments = [nodes, spheres, corners, counts, rays.arg(), value(&count), results];
        let launch = |range| self.gpu.launch(&BVH, kernel, Items::part(range, 64), &arguments);
        let outcome = pacer.run(&self.gpu, rays.len(), 1, launch);
        self.pacer = pacer;
        outcome
    }

    /// The memory of the nodes, without the geometry.
    pub fn node_bytes(&self) -> usize {
        self.nodes.len() * size_of::<[u32; 16]>()
    }
}
