//! Rays on either back end.

use super::{Host, Memory};
use anyhow::{Result, bail};
use ghostlight_core::ray::ghost::GhostFrame;
use ghostlight_core::ray::trace::{self, Attributes, Group, TraceFrame, World};
use ghostlight_core::ray::{self, Geometry, Hit, Ray, Sphere};
use ghostlight_core::{Rayon, frame::Size};
use ghostlight_gpu::{self as gpu, Buffer, EffectFrame, Gpu};
use glam::Vec3;
use std::convert::Infallible;

/// The routines of [`ghostlight_core::ray`], and users' effects.
pub trait Rays: Memory {
    /// A tree.
    type Bvh: Send;
    /// A world that is ready to draw.
    type Tracer: Send;
    /// A built effect.
    type Effect: Send;

    /// Draws the ghost scene.
    fn render_ghost(&self, frame: &GhostFrame, pixels: &mut Self::Buffer<u32>) -> Result<()>;
    /// Builds a tree.
    fn build_bvh(&self, geometry: Geometry<'_>) -> Result<Self::Bvh>;
    /// Fits a tree to moved geometry.
    fn refit_bvh(&self, bvh: &mut Self::Bvh, geometry: Geometry<'_>) -> Result<()>;
    /// Finds each ray's nearest hit.
    fn closest(
        &self,
        bvh: &mut Self::Bvh,
        rays: &Self::Buffer<Ray>,
        hits: &mut Self::Buffer<Hit>,
    ) -> Result<()>;
    /// Finds whether each ray hits anything, as 1 or 0.
    fn any(
        &self,
        bvh: &mut Self::Bvh,
        rays: &Self::Buffer<Ray>,
        blocked: &mut Self::Buffer<u8>,
    ) -> Result<()>;
    /// Prepares a world.
    fn tracer(&self, world: &World) -> Result<Self::Tracer>;
    /// Moves the spheres of one group.
    fn move_spheres(
        &self,
        tracer: &mut Self::Tracer,
        group: Group,
        spheres: &[Sphere],
    ) -> Result<()>;
    /// Moves the vertices of the solids.
    fn move_vertices(
        &self,
        tracer: &mut Self::Tracer,
        positions: &[Vec3],
        attributes: &[Attributes],
    ) -> Result<()>;
    /// Draws one pass over a world.
    fn trace(
        &self,
        tracer: &mut Self::Tracer,
        frame: &TraceFrame,
        sums: Option<&mut Self::Buffer<Vec3>>,
        pixels: &mut Self::Buffer<u32>,
    ) -> Result<()>;
    /// Builds an effect from OpenCL C.
    fn effect(&self, name: &str, source: &str) -> Result<Self::Effect>;
    /// Draws an effect.
    fn render_effect(
        &self,
        effect: &mut Self::Effect,
        frame: &EffectFrame,
        size: Size,
        samples: u32,
        pixels: &mut Self::Buffer<u32>,
    ) -> Result<()>;
}

impl Rays for Host {
    type Bvh = ray::Bvh;
    type Tracer = trace::Tracer;
    type Effect = Infallible;

    fn render_ghost(&self, frame: &GhostFrame, pixels: &mut Vec<u32>) -> Result<()> {
        Ok(frame.render(*self, pixels)?)
    }
    fn build_bvh(&self, geometry: Geometry<'_>) -> Result<Self::Bvh> {
        Ok(ray::Bvh::build(*self, geometry)?)
    }
    fn refit_bvh(&self, bvh: &mut Self::Bvh, geometry: Geometry<'_>) -> Result<()> {
        Ok(bvh.refit(self.executor, geometry)?)
    }
    fn closest(&self, bvh: &mut Self::Bvh, rays: &Vec<Ray>, hits: &mut Vec<Hit>) -> Result<()> {
        Ok(bvh.closest_batch(self.executor, rays, hits)?)
    }
    fn any(&self, bvh: &mut Self::Bvh, rays: &Vec<Ray>, blocked: &mut Vec<u8>) -> Result<()> {
        Ok(bvh.any_batch(self.executor, rays, blocked)?)
    }
    fn tracer(&self, world: &World) -> Result<Self::Tracer> {
        Ok(trace::Tracer::new(*self, world.clone())?)
    }
    fn move_spheres(
        &self,
        tracer: &mut Self::Tracer,
        group: Group,
        spheres: &[Sphere],
    ) -> Result<()> {
        Ok(tracer.move_spheres(self.executor, group, spheres)?)
    }
    fn move_vertices(
        &self,
        tracer: &mut Self::Tracer,
        positions: &[Vec3],
        attributes: &[Attributes],
    ) -> Result<()> {
        Ok(tracer.move_vertices(self.executor, positions, attributes)?)
    }
    fn trace(
        &self,
        tracer: &mut Self::Tracer,
        frame: &TraceFrame,
        sums: Option<&mut Vec<Vec3>>,
        pixels: &mut Vec<u32>,
    ) -> Result<()> {
        Ok(tracer.render(self.executor, frame, sums.map(Vec::as_mut_slice), pixels)?)
    }
    fn effect(&self, name: &str, _: &str) -> Result<Infallible> {
        bail!("{name} is OpenCL C, so it needs an OpenCL device; `ghostlight devices` lists them")
    }
    fn render_effect(
        &self,
        effect: &mut Infallible,
        _: &EffectFrame,
        _: Size,
        _: u32,
        _: &mut Vec<u32>,
    ) -> Result<()> {
        match *effect {}
    }
}

impl Rays for Gpu {
    type Bvh = gpu::ray::Bvh;
    type Tracer = gpu::ray::Tracer;
    type Effect = gpu::Effect;

    fn render_ghost(&self, frame: &GhostFrame, pixels: &mut Buffer<u32>) -> Result<()> {
        Ok(gpu::ray::render_ghost(self, frame, pixels)?)
    }
    fn build_bvh(&self, geometry: Geometry<'_>) -> Result<Self::Bvh> {
        Ok(gpu::ray::Bvh::build(self, &Rayon, geometry)?)
    }
    fn refit_bvh(&self, bvh: &mut Self::Bvh, geometry: Geometry<'_>) -> Result<()> {
        Ok(bvh.refit(geometry)?)
    }
    fn closest(
        &self,
        bvh: &mut Self::Bvh,
        rays: &Buffer<Ray>,
        hits: &mut Buffer<Hit>,
    ) -> Result<()> {
        Ok(bvh.closest_batch(rays, hits)?)
    }
    fn any(&self, bvh: &mut Self::Bvh, rays: &Buffer<Ray>, blocked: &mut Buffer<u8>) -> Result<()> {
        Ok(bvh.any_batch(rays, blocked)?)
    }
    fn tracer(&self, world: &World) -> Result<Self::Tracer> {
        Ok(gpu::ray::Tracer::new(self, &Rayon, world)?)
    }
    fn move_spheres(
        &self,
        tracer: &mut Self::Tracer,
        group: Group,
        spheres: &[Sphere],
    ) -> Result<()> {
        Ok(tracer.move_spheres(group, spheres)?)
    }
    fn move_vertices(
        &self,
        tracer: &mut Self::Tracer,
        positions: &[Vec3],
        attributes: &[Attributes],
    ) -> Result<()> {
        Ok(tracer.move_vertices(positions, attributes)?)
    }
    fn trace(
        &self,
        tracer: &mut Self::Tracer,
        frame: &TraceFrame,
        sums: Option<&mut Buffer<Vec3>>,
        pixels: &mut Buffer<u32>,
    ) -> Result<()> {
        Ok(tracer.render(frame, sums, pixels)?)
    }
    fn effect(&self, name: &str, source: &str) -> Result<Self::Effect> {
        Ok(gpu::Effect::build(self, name, source)?)
    }
    fn render_effect(
        &self,
        effect: &mut Self::Effect,
        frame: &EffectFrame,
        size: Size,
        samples: u32,
        pixels: &mut Buffer<u32>,
    ) -> Result<()> {
        Ok(effect.render(frame, size, samples, pixels)?)
    }
}
