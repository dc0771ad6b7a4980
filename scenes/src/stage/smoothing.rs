//! Anti-aliasing for rasterised scenes, by drawing larger and averaging.

use super::{Progress, Stage};
use crate::{View, backend::Backend};
use anyhow::Result;
use ghostlight_core::frame::Size;
use ghostlight_core::image::{Channels, Depth, Filter, Layout, Sampling};

/// Larger pictures take more memory than smooth edges are worth.
const MOST_PIXELS: usize = 1 << 26;

/// Gives a stage that draws one sample a pixel 4, 16 or 64 of them.
pub(crate) struct Smoothed<B: Backend, S> {
    stage: S,
    filters: B::Filters,
    large: [B::Buffer<u32>; 2],
}

impl<B: Backend, S: Stage<B> + 'static> Smoothed<B, S> {
    pub fn boxed(backend: &B, stage: S) -> Result<Box<dyn Stage<B>>> {
        Ok(Box::new(Self {
            stage,
            filters: backend.filters()?,
            large: [backend.buffer(0)?, backend.buffer(0)?],
        }))
    }
}

impl<B: Backend, S: Stage<B>> Stage<B> for Smoothed<B, S> {
    fn draw(&mut self, backend: &B, view: &View, pixels: &mut B::Buffer<u32>) -> Result<Progress> {
        let wanted = Progress::at_once(view.quality);
        let doubled =
            |times: u32| Size::new(view.size.width() << times, view.size.height() << times);
        let fits = |&times: &u32| doubled(times).is_ok_and(|size| size.pixels() <= MOST_PIXELS);
        let Some(doublings) = (1..=wanted.samples.ilog(4).min(3)).rev().find(fits) else {
            self.stage.draw(backend, view, pixels)?;
            return Ok(Progress { samples: 1, ..wanted });
        };
        let [current, spare] = &mut self.large;
        backend.resize(current, doubled(doublings)?.pixels())?;
        self.stage.draw(backend, &View { size: doubled(doublings)?, ..*view }, current)?;
        for times in (0..doublings).rev() {
            let [from, to] = [doubled(times + 1)?, doubled(times)?].map(|size| Layout {
                size,
                channels: Channels::Four,
                depth: Depth::U8,
            });
            backend.resize(spare, if times > 0 { to.size.pixels() } else { 0 })?;
            let target = if times > 0 { &mut *spare } else { &mut *pixels };
            backend.filter(
                &mut self.filters,
                &Filter::Resize(Sampling::Bilinear),
                (&*current, from),
                (target, to),
            )?;
            if times > 0 {
                std::mem::swap(current, spare);
            }
        }
        Ok(Progress { samples: 1 << (2 * doublings), ..wanted })
    }
}
