//! Stages that are one function of the pixel.

use super::{Progress, Stage};
use crate::{View, backend::Backend};
use anyhow::Result;
use ghostlight_core::ray::ghost::Ghost;
use ghostlight_gpu::EffectFrame;

pub(super) struct GhostStage;

impl<B: Backend> Stage<B> for GhostStage {
    fn draw(&mut self, backend: &B, view: &View, pixels: &mut B::Buffer<u32>) -> Result<Progress> {
        let progress = Progress::at_once(view.quality);
        let ghost = Ghost { glow: view.glow, ..Ghost::at_time(view.time) };
        backend.render_ghost(&ghost.frame(&view.camera, view.size, progress.samples)?, pixels)?;
        Ok(progress)
    }
}

pub(super) struct EffectStage<B: Backend>(pub B::Effect);

impl<B: Backend> Stage<B> for EffectStage<B> {
    fn draw(&mut self, backend: &B, view: &View, pixels: &mut B::Buffer<u32>) -> Result<Progress> {
        let progress = Progress::at_once(view.quality);
        let rays = view.camera.pixel_rays(view.size)?;
        let frame =
            EffectFrame { rays, time: view.time as f32, glow: view.glow, sliders: view.sliders };
        backend.render_effect(&mut self.0, &frame, view.size, progress.samples, pixels)?;
        Ok(progress)
    }
}
