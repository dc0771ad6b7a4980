//! A picture, with the filters on sliders.

use super::{Content, Progress, Stage};
use crate::files::Picture;
use crate::filtering::{Chain, Runner, Step};
use crate::{Scene, Slider, View, backend::Backend};
use anyhow::Result;
use ghostlight_core::frame::Size;
use ghostlight_core::image::{Channels, Depth, Filter, Layout, Sampling, Transfer};
use ghostlight_core::ray::Camera;
use glam::Vec3;

pub(crate) fn picture_scene(picture: Picture) -> Result<Scene> {
    let sliders = vec![
        Slider::new("gaussian", 0.0, 40.0, 0.0),
        Slider::new("box", 1.0, 101.0, 1.0),
        Slider::new("rotate", -180.0, 180.0, 0.0),
        Slider::new("invert", 0.0, 1.0, 0.0),
    ];
    let size = picture.layout.size;
    Ok(Scene {
        sliders,
        size,
        ..Scene::new(Content::Picture(picture), Camera::new(Vec3::Z, Vec3::ZERO, 1.0))?
    })
}

pub(super) struct PictureStage<B: Backend> {
    source: B::Buffer<u8>,
    layout: Layout,
    chain: Chain,
    runner: Runner<B>,
}

impl<B: Backend> PictureStage<B> {
    pub fn new(backend: &B, picture: &Picture) -> Result<Self> {
        let layout = picture.layout;
        Ok(Self {
            source: backend.upload(&picture.bytes)?,
            layout,
            chain: Chain::new(layout),
            runner: Runner::new(backend)?,
        })
    }
}

impl<B: Backend> Stage<B> for PictureStage<B> {
    /// The picture is fitted to the view first, and the filters are scaled to match, so their
    /// cost follows the window rather than the file.
    fn draw(&mut self, backend: &B, view: &View, pixels: &mut B::Buffer<u32>) -> Result<Progress> {
        let ([sigma, width, degrees, invert, ..], full) = (view.sliders, self.layout.size);
        let scale = (view.size.width() as f32 / full.width() as f32)
            .min(view.size.height() as f32 / full.height() as f32);
        let side = |side: u32| ((side as f32 * scale).round() as u32).max(1);
        let fitted =
            Layout { size: Size::new(side(full.width()), side(full.height()))?, ..self.layout };

        let chain = &mut self.chain;
        chain.clear();
        // Halving by bilinear steps averages every pixel, so a large picture does not sparkle.
        while chain.result().size.width() > 2 * fitted.size.width()
            || chain.result().size.height() > 2 * fitted.size.height()
        {
            let size = chain.result().size;
            chain.push(
                Filter::Resize(Sampling::Bilinear),
                Layout {
                    size: Size::new(size.width().div_ceil(2), size.height().div_ceil(2))?,
                    ..fitted
                },
            );
        }
        chain.push(Filter::Resize(Sampling::Bilinear), fitted);
        chain.push(Filter::Gaussian { sigma: sigma * scale }, fitted);
        chain.push(Filter::Box { width: (width * scale) as u32 | 1 }, fitted);
        if invert > 0.5 {
            chain.push(Filter::Invert, fitted);
        }
        chain.push(
            Step::rotate(degrees.round().into(), Sampling::Bilinear).0,
            Layout { size: view.size, ..fitted },
        );
        if fitted.depth == Depth::F32 {
            chain.convert(Transfer::Encode, Depth::U8);
        }
        chain.push(
            Filter::Display,
            Layout { size: view.size, channels: Channels::Four, depth: Depth::U8 },
        );
        self.runner.run(backend, chain, &self.source, pixels)?;
        Ok(Progress { samples: 1, finished: view.quality != crate::Quality::Draft })
    }
}
