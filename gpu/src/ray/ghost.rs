//! The ghost scene.

use crate::launch::{Items, value};
use crate::program::{Module, sources};
use crate::{Buffer, Gpu, Result};
use ghostlight_core::{Error as InputError, ray::ghost::GhostFrame};

const GHOST: Module = Module::new(
    "the ghost kernel",
    sources!("ray/primitive.cl", "ray/ghost.cl", "ray/ghost_kernels.cl"),
    &[],
);

/// Every sample costs the same, and even a slow GPU takes this many well within a watchdog's time.
const SAMPLES_PER_LAUNCH: usize = 1 << 24;

/// Queues one picture of the ghost scene.
pub fn render_ghost(gpu: &Gpu, frame: &GhostFrame, pixels: &mut Buffer<u32>) -> Result<()> {
    InputError::require_len("pixels", pixels.len(), frame.size()?.pixels())?;
    ghostlight_core::frame::check_samples(frame.samples())?;
    let group = 256;
    let slice = (SAMPLES_PER_LAUNCH / frame.samples() as usize).next_multiple_of(group);
    (0..pixels.len()).step_by(slice).try_for_each(|start| {
        let items = Items::part(start..pixels.len().min(start + slice), group);
        gpu.launch(&GHOST, "gl_render_ghost", items, &[value(frame), pixels.arg()])
    })
}
