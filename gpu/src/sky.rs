//! The mirror of [`ghostlight_core::sky`].

use crate::launch::{Items, value};
use crate::program::{Module, sources};
use crate::{Buffer, Gpu, Result};
use ghostlight_core::{Error as InputError, sky::SkyFrame};

const SKY: Module = Module::new("the sky kernel", sources!("sky_kernels.cl"), &[]);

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
