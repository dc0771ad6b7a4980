//! Plays a scene on a device, and moves it to the CPU if a device that `auto` chose fails.

use crate::backend::{AnyBackend, Backend, FrameQueue};
use crate::estimate::repays_a_gpu;
use crate::stage::{Progress, Stage};
use crate::{Device, DeviceChoice, Scene, View, with_backend};
use anyhow::{Context, Result, ensure};
use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// A finished picture.
pub struct Frame<'a> {
    /// What it shows.
    pub view: View,
    /// `0xAARRGGBB`, from the top left.
    pub pixels: &'a [u32],
    /// The samples in each pixel so far.
    pub samples: u32,
    /// Whether refining the same view would add nothing.
    pub finished: bool,
    /// The time spent drawing it and bringing it to the host.
    pub cost: Duration,
}

/// A stage and its frames, with the back end's type erased.
trait Engine: Send {
    fn depth(&self) -> usize;
    fn start_timing(&mut self) -> Result<()>;
    fn draw(&mut self, view: &View) -> Result<Progress>;
    fn finish(&mut self) -> Result<()>;
    fn submit(&mut self) -> Result<()>;
    fn wait(&mut self) -> Result<Duration>;
    fn pixels(&self) -> &[u32];
}

struct Running<B: Backend> {
    backend: B,
    stage: Box<dyn Stage<B>>,
    frames: B::Frames,
}

impl<B: Backend> Engine for Running<B> {
    fn depth(&self) -> usize {
        B::Frames::DEPTH
    }
    fn start_timing(&mut self) -> Result<()> {
        self.frames.start_timing()
    }
    fn draw(&mut self, view: &View) -> Result<Progress> {
        self.stage.draw(&self.backend, view, self.frames.target(view.size)?)
    }
    fn finish(&mut self) -> Result<()> {
        self.backend.finish()
    }
    fn submit(&mut self) -> Result<()> {
        self.frames.submit()
    }
    fn wait(&mut self) -> Result<Duration> {
        self.frames.wait()
    }
    fn pixels(&self) -> &[u32] {
        self.frames.pixels()
    }
}

fn start<B: Backend>(backend: &B, scene: &Scene) -> Result<Box<dyn Engine>> {
    let stage = scene.content.stage(backend, &scene.name)?;
    Ok(Box::new(Running { backend: backend.clone(), stage, frames: backend.frames()? }))
}

/// A frame that was submitted. After a failure it may have to be drawn again.
struct Pending {
    view: View,
    drawn: Option<(Progress, Duration)>,
}

/// A scene on a device. Frames are [submitted](Self::submit), up to [`depth`](Self::depth) at a
/// time, and [received](Self::receive) in order.
pub struct Renderer {
    scene: Arc<Scene>,
    device: Device,
    backend: AnyBackend,
    engine: Box<dyn Engine>,
    pending: VecDeque<Pending>,
    falls_back: bool,
}

impl Renderer {
    /// Prepares a scene on exactly this device.
    pub fn new(scene: Arc<Scene>, device: Device) -> Result<Self> {
        Self::on(scene, device, AnyBackend::open(device)?)
    }

    fn on(scene: Arc<Scene>, device: Device, backend: AnyBackend) -> Result<Self> {
        let engine = with_backend!(&backend, backend => start(backend, &scene))?;
        Ok(Self {
            scene,
            device,
            backend,
            engine,
            pending: VecDeque::with_capacity(2),
            falls_back: false,
        })
    }

    /// Prepares a scene on this device, but goes on with the CPU, and says so on standard error,
    /// if the device fails now or later.
    pub fn with_fallback(scene: Arc<Scene>, device: Device) -> Result<Self> {
        match Self::new(scene.clone(), device) {
            Ok(renderer) => Ok(Self { falls_back: true, ..renderer }),
            Err(error) => Self::after_failure(scene, device, error),
        }
    }

    fn after_failure(scene: Arc<Scene>, device: Device, error: anyhow::Error) -> Result<Self> {
        let device_failed = error
            .downcast_ref()
            .is_some_and(|error| !matches!(error, ghostlight_gpu::Error::Input(_)));
        if !device_failed || scene.needs_opencl() {
            return Err(error);
        }
        eprintln!("{device} failed, so the CPU takes over: {error:#}");
        Self::new(scene, Device::cpu())
    }

    /// Prepares a scene on the chosen device. `auto` starts where the first frame comes soonest.
    pub fn first(scene: Arc<Scene>, choice: &DeviceChoice) -> Result<Self> {
        let required = || scene.needs_opencl().then(Device::best_opencl).flatten();
        let device = choice.named()?.or_else(required).unwrap_or_else(Device::cpu);
        Self::new(scene, device)
    }

    /// Prepares a scene for `frames` frames like `view`. `auto` times small frames on the CPU,
    /// and takes a GPU only if the job would outlast its start-up.
    pub fn for_job(
        scene: Arc<Scene>,
        choice: &DeviceChoice,
        view: &View,
        frames: u32,
    ) -> Result<Self> {
        let mut renderer = Self::first(scene.clone(), choice)?;
        if *choice == DeviceChoice::Auto
            && !scene.needs_opencl()
            && repays_a_gpu(&mut renderer, view, frames)?
            && let Some(gpu) = Device::best_gpu()
        {
            return Self::with_fallback(scene, gpu);
        }
        Ok(renderer)
    }

    /// A way to prepare another scene on this device, which may be called on another thread.
    pub fn for_other_scene(&self) -> impl FnOnce(Arc<Scene>) -> Result<Self> + Send + use<> {
        let (device, backend, falls_back) = (self.device, self.backend.clone(), self.falls_back);
        move |scene| match Self::on(scene.clone(), device, backend) {
            Err(error) if falls_back => Self::after_failure(scene, device, error),
            other => other.map(|renderer| Self { falls_back, ..renderer }),
        }
    }

    /// Makes [`Frame::cost`] include the time that an OpenCL device works on its own.
    pub fn start_timing(&mut self) -> Result<()> {
        self.engine.start_timing()
    }

    /// The scene.
    pub fn scene(&self) -> &Arc<Scene> {
        &self.scene
    }

    /// The device that is drawing now.
    pub fn device(&self) -> Device {
        self.device
    }

    /// How many frames can be in flight.
    pub fn depth(&self) -> usize {
        self.engine.depth()
    }

    /// How many frames have been submitted and not received.
    pub fn in_flight(&self) -> usize {
        self.pending.len()
    }

    /// Starts a frame.
    pub fn submit(&mut self, view: &View) -> Result<()> {
        ensure!(
            self.pending.len() < self.depth(),
            "a frame must be received before another is submitted"
        );
        let drawn =
            self.start_frame(view).map(Some).or_else(|error| self.recover(error).map(|()| None))?;
        self.pending.push_back(Pending { view: *view, drawn });
        Ok(())
    }

    fn start_frame(&mut self, view: &View) -> Result<(Progress, Duration)> {
        let began = Instant::now();
        let progress = self.engine.draw(view)?;
        self.engine.submit()?;
        Ok((progress, began.elapsed()))
    }

    fn recover(&mut self, error: anyhow::Error) -> Result<()> {
        if !self.falls_back {
            return Err(error);
        }
        let pending =
            self.pending.iter().map(|frame| Pending { view: frame.view, drawn: None }).collect();
        *self = Self { pending, ..Self::after_failure(self.scene.clone(), self.device, error)? };
        Ok(())
    }

    /// Waits for the oldest frame.
    pub fn receive(&mut self) -> Result<Frame<'_>> {
        let Pending { view, drawn } = self.pending.pop_front().context("no frame was submitted")?;
        let (progress, cost) = self.finish_frame(&view, drawn).or_else(|error| {
            self.recover(error)?;
            self.finish_frame(&view, None)
        })?;
        Ok(Frame {
            view,
            pixels: self.engine.pixels(),
            samples: progress.samples,
            finished: progress.finished,
            cost,
        })
    }

    fn finish_frame(
        &mut self,
        view: &View,
        drawn: Option<(Progress, Duration)>,
    ) -> Result<(Progress, Duration)> {
        let (progress, cost) = drawn.map_or_else(|| self.start_frame(view), Ok)?;
        Ok((progress, cost + self.engine.wait()?))
    }

    /// Draws one frame and waits for it.
    pub fn render(&mut self, view: &View) -> Result<Frame<'_>> {
        self.submit(view)?;
        self.receive()
    }

    /// For timing: draws a frame and waits, but leaves it on the device.
    pub fn draw_only(&mut self, view: &View) -> Result<()> {
        self.engine.draw(view)?;
        self.engine.finish()
    }

    /// For timing: brings the last frame to the host again.
    pub fn read_back_only(&mut self) -> Result<()> {
        self.engine.submit()?;
        self.engine.wait().map(drop)
    }
}
