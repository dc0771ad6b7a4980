//! The mirror of [`ghostlight_core::sky`].

use crate::launch::{Items, value};
use crate::program::{Module, sources};
use crate::{Buffer, Gpu, Result};
use ghostlight_core::{
    Error as InputError,
    glam::Vec3,
    sky::{SkyFrame, SkyLight},
};

const SKY: Module = Module::new("the sky kernels", sources!("sky_kernels.cl"), &[]);

/// Queues [`SkyFrame::paint`].
pub fn paint_sky(gpu: &Gpu, frame: &SkyFrame, pixels: &mut Buffer<u32>) -> Result<()> {
    let size = frame.size()?;
    InputError::require_len("pixels", pixels.len(), size.pixels())?;
    gpu.launch(
        &SKY,
        "gl_paint_sky",
        Items::grid(size.width() as usize, size.height() as usize),
        &[value(frame), pixels.arg()],
    )
}

/// Queues [`SkyLight::radiance_batch`].
pub fn radiance_batch(
    gpu: &Gpu,
    sky: &SkyLight,
    point: Vec3,
    directions: &Buffer<Vec3>,
    results: &mut Buffer<Vec3>,
) -> Result<()> {
    InputError::require_len("results", results.len(), directions.len())?;
    let count = results.count()?;
    let arguments = [value(sky), value(&point), directions.arg(), value(&count), results.arg()];
    gpu.launch(&SKY, "gl_sky_radiance_batch", Items::count(results.len()), &arguments)
}
