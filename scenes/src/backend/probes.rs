//! The sky and light probes on either back end.

use super::{Host, Rays};
use anyhow::Result;
use ghostlight_core::probes::{self, Binding, Packed36, ReceiverLight, Step};
use ghostlight_core::{Error, glam::Vec3, mesh::Instance, ray::Bvh, sky::SkyFrame};
use ghostlight_gpu::{self as gpu, Buffer, Gpu};

/// Instances, their levels or none, and their bindings; see [`probes::Receivers`].
pub type Receivers<'a, B> = (
    &'a <B as super::Memory>::Buffer<Instance>,
    &'a <B as super::Memory>::Buffer<u8>,
    &'a <B as super::Memory>::Buffer<Binding>,
);

/// The routines of [`ghostlight_core::sky`] and [`ghostlight_core::probes`].
pub trait Probes: Rays {
    /// Probes.
    type Field: Send;

    /// See [`SkyFrame::paint`].
    fn paint_sky(&self, frame: &SkyFrame, pixels: &mut Self::Buffer<u32>) -> Result<()>;
    /// Dark probes.
    fn field(&self, positions: &[Vec3]) -> Result<Self::Field>;
    /// Runs one step.
    fn update_probes(
        &self,
        field: &mut Self::Field,
        occluders: &Self::Bvh,
        step: &Step,
    ) -> Result<()>;
    /// Replaces their light.
    fn set_packed(field: &mut Self::Field, packed: &[Packed36]) -> Result<()>;
    /// Copies their light out.
    fn packed(field: &Self::Field) -> Result<Vec<Packed36>>;
    /// Copies out the mask of those that the last step updated.
    fn updated(field: &Self::Field) -> Result<Vec<u32>>;
    /// See [`probes::ProbeField::light`].
    fn light_receivers(
        &self,
        field: &Self::Field,
        occluders: &Self::Bvh,
        light: &ReceiverLight,
        receivers: Receivers<'_, Self>,
        lights: &mut Self::Buffer<[u8; 4]>,
    ) -> Result<()>;
}

impl Probes for Host {
    type Field = probes::ProbeField;

    fn paint_sky(&self, frame: &SkyFrame, pixels: &mut Vec<u32>) -> Result<()> {
        Ok(frame.paint(*self, pixels)?)
    }
    fn field(&self, positions: &[Vec3]) -> Result<Self::Field> {
        Ok(probes::ProbeField::new(positions)?)
    }
    fn update_probes(&self, field: &mut Self::Field, occluders: &Bvh, step: &Step) -> Result<()> {
        field.update(*self, occluders, step);
        Ok(())
    }
    fn set_packed(field: &mut Self::Field, packed: &[Packed36]) -> Result<()> {
        Error::require_len("values", packed.len(), field.packed().len())?;
        field.packed_mut().copy_from_slice(packed);
        Ok(())
    }
    fn packed(field: &Self::Field) -> Result<Vec<Packed36>> {
        Ok(field.packed().to_vec())
    }
    fn updated(field: &Self::Field) -> Result<Vec<u32>> {
        Ok(field.updated().to_vec())
    }
    fn light_receivers(
        &self,
        field: &Self::Field,
        occluders: &Bvh,
        light: &ReceiverLight,
        (instances, levels, bindings): Receivers<'_, Self>,
        lights: &mut Vec<[u8; 4]>,
    ) -> Result<()> {
        Ok(field.light(
            *self,
            occluders,
            light,
            probes::Receivers { instances, levels, bindings },
            lights,
        )?)
    }
}

impl Probes for Gpu {
    type Field = gpu::probes::ProbeField;

    fn paint_sky(&self, frame: &SkyFrame, pixels: &mut Buffer<u32>) -> Result<()> {
        Ok(gpu::sky::paint_sky(self, frame, pixels)?)
    }
    fn field(&self, positions: &[Vec3]) -> Result<Self::Field> {
        Ok(gpu::probes::ProbeField::new(self, positions)?)
    }
    fn update_probes(
        &self,
        field: &mut Self::Field,
        occluders: &Self::Bvh,
        step: &Step,
    ) -> Result<()> {
        Ok(field.update(occluders, step)?)
    }
    fn set_packed(field: &mut Self::Field, packed: &[Packed36]) -> Result<()> {
        Ok(field.set_packed(packed)?)
    }
    fn packed(field: &Self::Field) -> Result<Vec<Packed36>> {
        Ok(field.packed().to_vec()?)
    }
    fn updated(field: &Self::Field) -> Result<Vec<u32>> {
        Ok(field.updated().to_vec()?)
    }
    fn light_receivers(
        &self,
        field: &Self::Field,
        occluders: &Self::Bvh,
        light: &ReceiverLight,
        (instances, levels, bindings): Receivers<'_, Self>,
        lights: &mut Buffer<[u8; 4]>,
    ) -> Result<()> {
        Ok(field.light(
            occluders,
            light,
            gpu::probes::Receivers { instances, levels, bindings },
            lights,
        )?)
    }
}
