//! Whole frames of built-in scenes.

use crate::case::{Case, FrameJob, Job};
use anyhow::Result;
use ghostlight_core::frame::Size;
use ghostlight_scenes::{Quality, Renderer, Scene, View, checksum};

/// The moment that every frame shows.
pub const TIME: f64 = 1.0;
/// The sizes of the `ghost` workload.
pub const GHOST_SIZES: [(u32, u32); 4] = [(512, 512), (768, 768), (1024, 1024), (3840, 2160)];
/// The sizes of the `whitted` workload.
pub const WHITTED_SIZES: [(u32, u32); 2] = [(400, 300), (1920, 1080)];

/// Draws one view again and again.
pub(crate) struct SceneJob {
    pub renderer: Renderer,
    pub view: View,
}

impl SceneJob {
    fn idle(&mut self) -> Result<&mut Renderer> {
        while self.renderer.in_flight() > 0 {
            self.renderer.receive()?;
        }
        Ok(&mut self.renderer)
    }
}

impl Job for SceneJob {
    fn compute(&mut self) -> Result<()> {
        let view = self.view;
        self.idle()?.draw_only(&view)
    }
    fn checksum(&mut self) -> Result<u64> {
        let view = self.view;
        Ok(checksum(self.idle()?.render(&view)?.pixels))
    }
    fn as_frames(&mut self) -> Option<&mut dyn FrameJob> {
        Some(self)
    }
}

impl FrameJob for SceneJob {
    fn read_back(&mut self) -> Result<()> {
        self.idle()?.read_back_only()
    }
    fn whole(&mut self) -> Result<()> {
        let view = self.view;
        self.idle()?.render(&view).map(drop)
    }
    fn streamed(&mut self) -> Result<()> {
        while self.renderer.in_flight() < self.renderer.depth() {
            self.renderer.submit(&self.view)?;
        }
        self.renderer.receive().map(drop)
    }
}

/// One sample a pixel of the built-in scene that has the workload's name.
fn frame_case(workload: &'static str, size: Size) -> Case {
    let case = Case::new(workload, size.to_string(), move |device| {
        let scene = Scene::open(workload.as_ref())?;
        let view = View { size, time: TIME, quality: Quality::Samples(1), ..scene.view() };
        Ok(Box::new(SceneJob { renderer: Renderer::new(scene.into(), device)?, view }))
    });
    case.handling(size.pixels(), "pixels", 4).quick_if(size.pixels() <= 1 << 20)
}

pub(super) fn cases() -> Result<Vec<Case>> {
    let sizes = GHOST_SIZES
        .map(|size| ("ghost", size))
        .into_iter()
        .chain(WHITTED_SIZES.map(|size| ("whitted", size)));
    sizes
        .map(|(workload, (width, height))| Ok(frame_case(workload, Size::new(width, height)?)))
        .collect()
}
