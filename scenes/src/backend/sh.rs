//! Sample patterns and spherical harmonics on either back end.

use super::{Host, Memory};
use anyhow::Result;
use ghostlight_core::sh::{self, Bands, Sh, Source};
use ghostlight_core::{glam::Vec3, sampling::Fibonacci};
use ghostlight_gpu::{Buffer, Gpu, sh as mirror};

/// The batches of [`ghostlight_core::sh`].
pub trait Harmonics: Memory {
    /// What projection keeps from call to call.
    type Projector;

    /// See [`Fibonacci::fill`].
    fn fill_fibonacci(&self, shape: Fibonacci, points: &mut Self::Buffer<Vec3>) -> Result<()>;
    /// See [`sh::basis_batch`].
    fn basis(
        &self,
        bands: Bands,
        directions: &Self::Buffer<Vec3>,
        results: &mut Self::Buffer<f32>,
    ) -> Result<()>;
    /// See [`Sh::radiance_batch`].
    fn radiance(
        &self,
        sh: &Sh,
        directions: &Self::Buffer<Vec3>,
        floor: f32,
        results: &mut Self::Buffer<Vec3>,
    ) -> Result<()>;
    /// A projector that has not been used.
    fn projector(&self) -> Result<Self::Projector>;
    /// See [`Sh::project`].
    fn project(
        projector: &mut Self::Projector,
        bands: Bands,
        source: Source,
        directions: &Self::Buffer<Vec3>,
        radiance: &Self::Buffer<Vec3>,
    ) -> Result<Sh>;
}

impl Harmonics for Host {
    type Projector = Self;

    fn fill_fibonacci(&self, shape: Fibonacci, points: &mut Vec<Vec3>) -> Result<()> {
        Ok(shape.fill(*self, points)?)
    }
    fn basis(&self, bands: Bands, directions: &Vec<Vec3>, results: &mut Vec<f32>) -> Result<()> {
        Ok(sh::basis_batch(*self, bands, directions, results)?)
    }
    fn radiance(
        &self,
        sh: &Sh,
        directions: &Vec<Vec3>,
        floor: f32,
        results: &mut Vec<Vec3>,
    ) -> Result<()> {
        Ok(sh.radiance_batch(*self, directions, floor, results)?)
    }
    fn projector(&self) -> Result<Self> {
        Ok(*self)
    }
    fn project(
        cpu: &mut Self,
        bands: Bands,
        source: Source,
        directions: &Vec<Vec3>,
        radiance: &Vec<Vec3>,
    ) -> Result<Sh> {
        Ok(Sh::project(*cpu, bands, source, directions, radiance)?)
    }
}

impl Harmonics for Gpu {
    type Projector = mirror::Projector;

    fn fill_fibonacci(&self, shape: Fibonacci, points: &mut Buffer<Vec3>) -> Result<()> {
        Ok(mirror::fill_fibonacci(self, shape, points)?)
    }
    fn basis(
        &self,
        bands: Bands,
        directions: &Buffer<Vec3>,
        results: &mut Buffer<f32>,
    ) -> Result<()> {
        Ok(mirror::basis_batch(self, bands, directions, results)?)
    }
    fn radiance(
        &self,
        sh: &Sh,
        directions: &Buffer<Vec3>,
        floor: f32,
        results: &mut Buffer<Vec3>,
    ) -> Result<()> {
        Ok(mirror::radiance_batch(self, sh, directions, floor, results)?)
    }
    fn projector(&self) -> Result<Self::Projector> {
        Ok(mirror::Projector::new(self)?)
    }
    fn project(
        projector: &mut Self::Projector,
        bands: Bands,
        source: Source,
        directions: &Buffer<Vec3>,
        radiance: &Buffer<Vec3>,
    ) -> Result<Sh> {
        Ok(projector.project(bands, source, directions, radiance)?)
    }
}
