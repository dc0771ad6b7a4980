//! What the window shows, and what the user has changed about it.

use super::clock::Clock;
use super::loader::{Loading, Watcher};
use super::orbit::orbit;
use super::overlay::{Message, Overlay};
use super::player::Player;
use anyhow::Result;
use ghostlight_core::{frame::Size, ray::Camera};
use ghostlight_scenes::files::save_frame_as_new;
use ghostlight_scenes::{Device, DeviceChoice, Pointer, Renderer, Scene, Slider, View, builtin};
use std::fmt::Write;
use std::path::PathBuf;
use std::time::{Duration, Instant};

const SPEED: usize = 0;
const GLOW: usize = 1;
const OWN_SLIDERS: usize = 2;

pub struct Session {
    pub player: Player,
    pub overlay: Overlay,
    /// Time speed and glow, then the scene's own.
    pub sliders: Vec<Slider>,
    pub paused: bool,
    pub pointer: Option<Pointer>,
    pub message: Option<Message>,
    message_ends: Option<Instant>,
    camera: Camera,
    clock: Clock,
    /// The built-in scenes, after the user's file if there is one.
    scenes: Vec<PathBuf>,
    current: usize,
    /// The device that was last asked for with the key, so that one that fails can be passed.
    device_tried: Option<String>,
    /// Whether to move to a GPU once it is ready.
    seeks_gpu: bool,
    loading: Option<Loading>,
    watcher: Watcher,
    touched: bool,
}

impl Session {
    pub fn new(renderer: Renderer, path: PathBuf, choice: &DeviceChoice) -> Result<Self> {
        let scene = renderer.scene().clone();
        let mut scenes: Vec<_> = builtin::names().map(PathBuf::from).collect();
        let current = builtin::names().position(|name| name == scene.name).unwrap_or_else(|| {
            scenes.insert(0, path);
            0
        });
        let mut session = Self {
            player: Player::new(renderer)?,
            overlay: Overlay::default(),
            sliders: Vec::new(),
            paused: false,
            pointer: None,
            message: None,
            message_ends: None,
            camera: scene.camera,
            clock: Clock::new(Instant::now()),
            scenes,
            current,
            device_tried: None,
            seeks_gpu: *choice == DeviceChoice::Auto && !scene.needs_opencl(),
            loading: None,
            watcher: Watcher::new(),
            touched: true,
        };
        session.watcher.watch(&scene.sources);
        session.reset();
        Ok(session)
    }

    /// Asks for the overlay to be drawn again.
    pub fn touch(&mut self) {
        self.touched = true;
    }

    pub fn reset(&mut self) {
        let scene = self.player.renderer.scene();
        self.camera = scene.camera;
        self.clock = Clock::new(Instant::now());
        self.sliders =
            vec![Slider::new("time speed", 0.0, 4.0, 1.0), Slider::new("glow", 0.0, 3.0, 1.0)];
        self.sliders.extend(scene.sliders.iter().cloned());
    }

    pub fn orbit(&mut self, yaw: f32, pitch: f32, zoom: f32) {
        self.camera = orbit(self.camera, yaw, pitch, zoom);
    }

    fn say(&mut self, outcome: Result<String>) {
        let is_error = outcome.is_err();
        let text = outcome.unwrap_or_else(|error| format!("{error:#}"));
        eprintln!("{}{text}", if is_error { "error: " } else { "" });
        self.message = Some(Message { text, is_error });
        self.message_ends = (!is_error).then(|| Instant::now() + Duration::from_secs(3));
        self.touch();
    }

    pub fn screenshot(&mut self) {
        let picture = &self.player.picture;
        self.say(
            save_frame_as_new(picture.size, &picture.pixels)
                .map(|path| format!("saved {}", path.display())),
        );
    }

    pub fn step_scene(&mut self, step: isize) {
        self.choose_scene(
            (self.current as isize + step).rem_euclid(self.scenes.len() as isize) as usize
        );
    }

    pub fn choose_scene(&mut self, index: usize) {
        let Some(path) = self.scenes.get(index).cloned() else { return };
        self.current = index;
        // A search for a GPU that this load replaces starts again afterwards.
        self.seeks_gpu |= self.loading.as_ref().is_some_and(|loading| loading.seeks_gpu);
        let prepare = self.player.renderer.for_other_scene();
        self.loading = Some(Loading::start(move || prepare(Scene::open(&path)?.into()).map(Some)));
    }

    pub fn next_device(&mut self) {
        let (devices, path) = (Device::all(), self.scenes[self.current].clone());
        let last = self.device_tried.take().unwrap_or_else(|| self.player.renderer.device().id());
        let next = devices[devices
            .iter()
            .position(|device| device.id() == last)
            .map_or(0, |index| index + 1)
            % devices.len()];
        (self.device_tried, self.seeks_gpu) = (Some(next.id()), false);
        self.loading =
            Some(Loading::start(move || Renderer::new(Scene::open(&path)?.into(), next).map(Some)));
    }

    /// Switches to a renderer that has finished loading, and starts any load that is due.
    fn follow_loads(&mut self, now: Instant) {
        if let Some(outcome) = self.loading.as_ref().and_then(Loading::poll) {
            self.loading = None;
            match outcome {
                Ok(Some(renderer)) => self.adopt(renderer),
                Ok(None) => {}
                Err(error) => self.say(Err(error)),
            }
        }
        let scene = self.player.renderer.scene();
        if self.watcher.changed(now) && self.current == 0 {
            self.choose_scene(0);
        } else if self.seeks_gpu
            && self.loading.is_none()
            && self.message.is_none()
            && self.player.has_picture()
        {
            // The CPU shows the first frames while the driver loads; the same bits hide the switch.
            let scene = scene.clone();
            let mut loading = Loading::start(move || {
                let renderer = Device::best_gpu()
                    .map(|gpu| Renderer::with_fallback(scene, gpu))
                    .transpose()?;
                Ok(renderer.filter(|renderer| matches!(renderer.device(), Device::OpenCl(_))))
            });
            loading.seeks_gpu = std::mem::take(&mut self.seeks_gpu);
            self.loading = Some(loading);
        }
    }

    fn adopt(&mut self, renderer: Renderer) {
        let (old, new) = (self.player.renderer.scene().clone(), renderer.scene().clone());
        self.player.switch_to(renderer);
        self.watcher.watch(&new.sources);
        self.message = None;
        if old.name != new.name {
            return self.reset();
        }
        // A reload keeps the user's view and settings, unless the file changed those very things.
        if old.camera != new.camera {
            self.camera = new.camera;
        }
        if old.sliders != new.sliders {
            self.sliders.splice(OWN_SLIDERS.., new.sliders.iter().cloned());
        }
    }

    /// Advances to `now`. True if the window's content has changed.
    pub fn update(&mut self, now: Instant, window: Size) -> Result<bool> {
        self.follow_loads(now);
        if self.message_ends.take_if(|end| *end <= now).is_some() {
            self.message = None;
            self.touch();
        }
        let scene = self.player.renderer.scene();
        let speed =
            if self.paused || !scene.animated { 0.0 } else { self.sliders[SPEED].value.into() };
        let time = self.clock.tick(now, speed);
        let mut view = View {
            size: window,
            camera: self.camera,
            pointer: self.pointer,
            glow: self.sliders[GLOW].value,
            ..scene.view()
        };
        view.time = if scene.animated { time } else { 0.0 };
        view.sliders
            .iter_mut()
            .zip(&self.sliders[OWN_SLIDERS..])
            .for_each(|(value, slider)| *value = slider.value);

        let changed = self.player.advance(&view, now)? | std::mem::take(&mut self.touched);
        if changed {
            self.describe()?;
        }
        Ok(changed)
    }

    fn describe(&mut self) -> std::fmt::Result {
        let Player { renderer, picture, figures, .. } = &self.player;
        self.overlay.buttons = renderer.scene().buttons();
        self.overlay.lines.iter_mut().for_each(String::clear);
        let [scene, device, numbers] = &mut self.overlay.lines;
        let name = renderer.scene().name.rsplit(std::path::is_separator).next().unwrap_or_default();
        write!(scene, "{name}{}", if self.paused { " (paused)" } else { "" })?;
        write!(device, "{}", renderer.device())?;
        write!(
            numbers,
            "{}  {:.1} ms  {:.0} FPS",
            picture.size, figures.milliseconds, figures.frames_per_second
        )?;
        if figures.samples > 1 { write!(numbers, "  {} spp", figures.samples) } else { Ok(()) }
    }
}
