//! A user's own per-pixel function, run with the math headers.

use crate::launch::{Items, Kernel, value};
use crate::pacer::Pacer;
use crate::program::sources;
use crate::{Buffer, Gpu, MATH_SOURCE, Result};
use bytemuck::{Pod, Zeroable};
use ghostlight_core::frame::{Size, check_samples};
use ghostlight_core::{Error as InputError, ray::PixelRays};

/// What an effect is told about a frame.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct EffectFrame {
    /// The camera.
    pub rays: PixelRays,
    /// Seconds.
    pub time: f32,
    /// The glow slider.
    pub glow: f32,
    /// The effect's own sliders.
    pub sliders: [f32; Effect::SLIDERS],
}

/// A built `float3 effect(gl_pixel pixel)`, which returns linear light.
pub struct Effect {
    gpu: Gpu,
    kernel: Kernel,
    pacer: Pacer,
}

impl Effect {
    /// The most sliders that an effect can have.
    pub const SLIDERS: usize = 6;

    /// Builds `source`. In a build log its lines are those of `effect.cl`; `name` only heads the
    /// error.
    pub fn build(gpu: &Gpu, name: &str, source: &str) -> Result<Self> {
        let (sliders, runner) = (Self::SLIDERS, sources!("effect_runner.cl"));
        let source = format!(
            "#define GL_SLIDERS {sliders}\n{MATH_SOURCE}{runner}#line 1 \"effect.cl\"\n{source}\n"
        );
        let kernel = Kernel::new(gpu, &gpu.build_source(name, &source)?, "gl_run_effect")?;
        Ok(Self { gpu: gpu.clone(), kernel, pacer: Pacer::default() })
    }

    /// Queues one picture, with `samples` samples a pixel, encoded as sRGB.
    pub fn render(
        &mut self,
        frame: &EffectFrame,
        size: Size,
        samples: u32,
        pixels: &mut Buffer<u32>,
    ) -> Result<()> {
        check_samples(samples)?;
        InputError::require_len("pixels", pixels.len(), size.pixels())?;
        let (width, height) = (size.width(), size.height());
        let arguments =
            [value(frame), value(&width), value(&height), value(&samples), pixels.arg()];
        self.pacer.run(&self.gpu, size.pixels(), samples, |range| {
            self.kernel.launch(&self.gpu, Items::part(range, 64), &arguments)
        })
    }
}
