//! Keeps frames coming: drafts while the view moves, refinement while it rests, then nothing.

use super::canvas::Canvas;
use super::governor::Governor;
use anyhow::Result;
use ghostlight_core::frame::Size;
use ghostlight_scenes::{Quality, Renderer, View};
use std::time::{Duration, Instant};

/// A view must rest this long before the slower, full-size passes begin.
const REST: Duration = Duration::from_millis(120);

#[derive(Default)]
pub struct Figures {
    pub milliseconds: f32,
    pub frames_per_second: f32,
    pub samples: u32,
}

pub struct Player {
    pub renderer: Renderer,
    /// The last whole frame. The window only ever shows this, so it is never torn.
    pub picture: Canvas,
    pub figures: Figures,
    governor: Governor,
    /// The view that was asked for last, and since when.
    wanted: Option<(View, Instant)>,
    finished: bool,
    last_frame: Option<Instant>,
}

impl Player {
    pub fn new(mut renderer: Renderer) -> Result<Self> {
        renderer.start_timing()?;
        Ok(Self {
            renderer,
            picture: Canvas { size: Size::new(1, 1)?, pixels: vec![0xff00_0000] },
            figures: Figures::default(),
            governor: Governor::default(),
            wanted: None,
            finished: false,
            last_frame: None,
        })
    }

    pub fn switch_to(&mut self, renderer: Renderer) {
        (self.renderer, self.governor, self.wanted) = (renderer, Governor::default(), None);
    }

    pub fn has_picture(&self) -> bool {
        self.last_frame.is_some()
    }

    /// Starts the next frame if one is needed. True if a new picture has arrived.
    pub fn advance(&mut self, view: &View, now: Instant) -> Result<bool> {
        let next = match self.wanted {
            Some((wanted, since)) if wanted == *view => (!self.finished && now - since >= REST)
                .then_some(View { quality: Quality::Refine, ..*view }),
            _ => {
                (self.wanted, self.finished) = (Some((*view, now)), false);
                Some(View { size: self.governor.size(view.size), quality: Quality::Draft, ..*view })
            }
        };
        if let Some(next) = &next {
            self.renderer.submit(next)?;
        }
        // While frames keep coming, one stays in flight, and is drawn as this one is shown.
        let keep = if next.is_some() { self.renderer.depth() - 1 } else { 0 };
        let mut arrived = false;
        while self.renderer.in_flight() > keep {
            self.receive(view)?;
            arrived = true;
        }
        Ok(arrived)
    }

    fn receive(&mut self, wanted: &View) -> Result<()> {
        let frame = self.renderer.receive()?;
        if frame.view.quality == Quality::Draft
            && frame.view.size == self.governor.size(wanted.size)
        {
            self.governor.record(frame.cost);
        }
        self.finished =
            frame.finished && frame.view == View { quality: Quality::Refine, ..*wanted };
        self.picture.size = frame.view.size;
        self.picture.pixels.clear();
        self.picture.pixels.extend_from_slice(frame.pixels);

        let now = Instant::now();
        let interval = self
            .last_frame
            .replace(now)
            .map(|last| (now - last).as_secs_f32())
            .filter(|gap| *gap > 1e-3);
        let smooth = |average: f32, value: f32| {
            if average > 0.0 { average + (value - average) * 0.15 } else { value }
        };
        let Figures { milliseconds, frames_per_second: rate, .. } = self.figures;
        self.figures = Figures {
            milliseconds: smooth(milliseconds, frame.cost.as_secs_f32() * 1e3),
            frames_per_second: interval.map_or(rate, |interval| smooth(rate, 1.0 / interval)),
            samples: frame.samples,
        };
        Ok(())
    }
}
