//! Scenes at work on a back end. Each kind of content has one stage, for every back end.

mod map;
mod picture;
mod pixel;
pub(crate) mod simulation;
mod smoothing;
mod traced;

pub(crate) use picture::picture_scene;
pub(crate) use traced::{Motion, Traced};

use crate::backend::Backend;
use crate::builtin;
use crate::{Quality, View};
use anyhow::Result;
use simulation::Simulated;
use smoothing::Smoothed;

/// What a scene shows.
pub(crate) enum Content {
    Ghost,
    Circle,
    Rig,
    Meadow,
    Pile,
    Crowd,
    Map(ghostlight_core::path::Grid),
    Traced(Box<Traced>),
    Effect { source: String },
    Picture(crate::files::Picture),
}

/// Content whose data is on a back end.
pub(crate) trait Stage<B: Backend>: Send {
    /// Queues a frame, and says whether refining the same view would improve it.
    fn draw(&mut self, backend: &B, view: &View, pixels: &mut B::Buffer<u32>) -> Result<Progress>;
}

/// How far a picture has come.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Progress {
    pub samples: u32,
    pub finished: bool,
}

impl Progress {
    pub const ONE_SAMPLE: Self = Self { samples: 1, finished: true };
    /// For stages that keep nothing between frames, and refine in one step.
    fn at_once(quality: Quality) -> Self {
        match quality {
            Quality::Draft => Self { samples: 1, finished: false },
            Quality::Refine => Self { samples: 4, finished: true },
            Quality::Samples(samples) => Self { samples, finished: true },
        }
    }
}

impl Content {
    pub fn stage<B: Backend>(&self, backend: &B, name: &str) -> Result<Box<dyn Stage<B>>> {
        Ok(match self {
            Self::Picture(picture) => Box::new(picture::PictureStage::new(backend, picture)?),
            Self::Circle => Smoothed::boxed(backend, builtin::CircleStage::new(backend)?)?,
            Self::Rig => Smoothed::boxed(backend, builtin::RigStage::new(backend)?)?,
            Self::Meadow => Smoothed::boxed(backend, builtin::meadow::MeadowStage(None))?,
            Self::Pile => Smoothed::boxed(backend, Simulated::<B, builtin::Pile>::new(backend)?)?,
            Self::Crowd => {
                Smoothed::boxed(backend, Simulated::<B, builtin::Crowd<B>>::new(backend)?)?
            }
            Self::Map(grid) => Box::new(map::MapStage::new(grid)?),
            Self::Ghost => Box::new(pixel::GhostStage),
            Self::Traced(traced) => Box::new(traced::TracedStage::new(backend, traced)?),
            Self::Effect { source } => {
                Box::new(pixel::EffectStage::<B>(backend.effect(name, source)?))
            }
        })
    }
}
