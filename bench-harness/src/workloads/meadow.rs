//! Frames of the meadow. Each is one step later than the last, so probes update as in a game.

use crate::case::{Case, FrameJob, Job, grouped};
use crate::{results::Figures, timing::Timings};
use anyhow::Result;
use ghostlight_core::probes::{STEP_SECONDS, Updates};
use ghostlight_core::{Cpu, Rayon, frame::Size};
use ghostlight_scenes::backend::{AnyBackend, Backend, FrameQueue};
use ghostlight_scenes::builtin::meadow::{Meadow, Moment, Setup, Weather};
use ghostlight_scenes::{Scene, View, checksum, with_backend};
use std::time::{Duration, Instant};

/// The article's configurations: the name, the probes and their updates.
pub const CONFIGURATIONS: [(&str, usize, Updates); 4] = [
    ("static SH", 512, Updates::All),
    ("dynamic SH", 1024, Updates::ByChange),
    (TWO_DEVICES, 1024, Updates::ByChange),
    ("final", 1024, Updates::TwoTiers),
];
const TWO_DEVICES: &str = "two devices";

/// The names of the figures of a frame.
pub const STAGES: [&str; 4] = ["probes, ms", "light, ms", "plants, ms", "sky, ms"];
/// The mean number of probes that a step updates.
pub const UPDATED: &str = "probes updated";
/// The share of a lone frame, read-back included, in which the drawing device computes.
pub const BUSY: &str = "busy, %";
/// The device memory of the scene and two frames.
pub const MEMORY: &str = "memory, MB";

struct MeadowJob<B: Backend> {
    backend: B,
    meadow: Meadow<B>,
    frames: B::Frames,
    in_flight: usize,
    view: View,
    has_helper: bool,
}

impl<B: Backend> MeadowJob<B> {
    fn drain(&mut self, keep: usize) -> Result<()> {
        while self.in_flight > keep {
            self.frames.wait()?;
            self.in_flight -= 1;
        }
        Ok(())
    }

    fn queue_next(&mut self) -> Result<()> {
        self.view.time += STEP_SECONDS;
        self.meadow.frame(&self.backend, &self.view, self.frames.target(self.view.size)?)
    }

    fn submit(&mut self) -> Result<()> {
        self.in_flight += 1;
        self.frames.submit()
    }

    fn rewind(&mut self) -> Result<()> {
        self.view.time = 0.0;
        self.meadow.daylight.restart();
        self.drain(0)
    }
}

impl<B: Backend> Job for MeadowJob<B> {
    fn compute(&mut self) -> Result<()> {
        self.drain(0)?;
        self.queue_next().and(self.backend.finish())
    }
    fn checksum(&mut self) -> Result<u64> {
        self.rewind()?;
        self.meadow.daylight.advance(&self.backend, Weather::MORNING, 0.0)?;
        self.view.time = 50.0 * STEP_SECONDS;
        self.whole()?;
        Ok(checksum(self.frames.pixels()))
    }
    fn as_frames(&mut self) -> Option<&mut dyn FrameJob> {
        Some(self)
    }
    fn figures(&mut self, budget: Duration) -> Result<Figures> {
        self.rewind()?;
        let (budget, moment) = (budget / 4, Moment::of(&self.view)?);
        let frame = Timings::measure(budget, || self.whole())?.mean();
        let Self { backend, meadow, frames, view, .. } = self;
        let (pixels, mut steps, mut updated) = (frames.target(view.size)?, 0, 0);
        let mut step = |meadow: &mut Meadow<B>| {
            view.time += STEP_SECONDS;
            meadow.daylight.advance(backend, Weather::MORNING, view.time).and(backend.finish())
        };
        while steps < 100 {
            step(meadow)?;
            updated += meadow.daylight.updated()?.iter().map(|word| word.count_ones()).sum::<u32>();
            steps += 1;
        }
        let mut time = |stage: &mut dyn FnMut(&mut Meadow<B>) -> Result<()>| {
            Timings::measure(budget, || stage(meadow).and(backend.finish()))
                .map(|times| times.mean())
        };
        let (probes, light) =
            (time(&mut step)?, time(&mut |meadow| meadow.light(backend, &moment))?);
        // The sky is painted only where the plants left room, so each painting follows a drawing.
        let (mut drawing, mut painting) = (Duration::ZERO, Duration::ZERO);
        let both = time(&mut |meadow| {
            let start = Instant::now();
            meadow.draw(backend, &moment, pixels).and(backend.finish())?;
            let drawn = Instant::now();
            backend.paint_sky(&moment.backdrop, pixels).and(backend.finish())?;
            (drawing, painting) = (drawing + (drawn - start), painting + drawn.elapsed());
            Ok(())
        })?;
        let sky = both * painting.div_duration_f64(drawing + painting);
        let busy = (light + both + if self.has_helper { 0.0 } else { probes }) / frame;
        let stages = STAGES.into_iter().zip([probes, light, both - sky, sky]);
        let memory = backend.allocated().map(|bytes| (MEMORY, bytes as f64 / 1e6));
        let rest =
            [(UPDATED, f64::from(updated) / f64::from(steps)), (BUSY, 100.0 * busy.min(1.0))];
        Ok(stages.chain(rest).chain(memory).map(|(name, value)| (name.into(), value)).collect())
    }
}

impl<B: Backend> FrameJob for MeadowJob<B> {
    fn read_back(&mut self) -> Result<()> {
        self.drain(0)?;
        self.frames.target(self.view.size)?;
        self.submit().and_then(|()| self.drain(0))
    }
    fn whole(&mut self) -> Result<()> {
        self.drain(0)?;
        self.queue_next()?;
        self.submit().and_then(|()| self.drain(0))
    }
    fn streamed(&mut self) -> Result<()> {
        while self.in_flight < B::Frames::DEPTH {
            self.queue_next()?;
            self.submit()?;
        }
        self.drain(B::Frames::DEPTH - 1)
    }
}

fn meadow_job<B: Backend>(backend: B, setup: &Setup, size: Size) -> Result<Box<dyn Job>> {
    Ok(Box::new(MeadowJob {
        meadow: Meadow::new(&backend, setup)?,
        frames: backend.frames()?,
        backend,
        in_flight: 0,
        view: View { size, ..Scene::open("meadow".as_ref())?.view() },
        has_helper: setup.probe_device.is_some(),
    }))
}

pub(super) fn cases() -> Result<Vec<Case>> {
    let size = Size::new(1920, 1080)?;
    let case = |name: String, plants, probes, updates| {
        let two = name == TWO_DEVICES;
        let setup = Setup { plants, probes, updates, probe_device: two.then(|| Cpu::new(&Rayon)) };
        Case::new("meadow", name, move |device| with_backend!(AnyBackend::open(device)?, backend => meadow_job(backend, &setup, size)))
            .handling(size.pixels(), "pixels", 4)
            .for_two_devices_if(two)
            .quick_if(updates == Updates::TwoTiers && plants == 12_000)
    };
    let article =
        CONFIGURATIONS.map(|(name, probes, updates)| case(name.into(), 12_000, probes, updates));
    let large = [100_000, 1_000_000]
        .map(|plants| case(format!("{} plants", grouped(plants)), plants, 1024, Updates::TwoTiers));
    Ok(article.into_iter().chain(large).collect())
}
