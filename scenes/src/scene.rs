//! A scene, and one view of it.

use crate::stage::Content;
use crate::{builtin, files};
use anyhow::{Result, bail, ensure};
use ghostlight_core::{frame::Size, ray::Camera};
use std::path::{Path, PathBuf};

/// The most sliders that a scene can have.
pub const MAX_SLIDERS: usize = ghostlight_gpu::Effect::SLIDERS;

/// A number that the user can change while watching.
#[derive(Clone, Debug, PartialEq)]
pub struct Slider {
    /// Its label.
    pub name: String,
    /// Its least value.
    pub low: f32,
    /// Its greatest value.
    pub high: f32,
    /// Its value at first.
    pub value: f32,
}

impl Slider {
    /// A slider from `low` to `high`, set to `value`.
    pub fn new(name: &str, low: f32, high: f32, value: f32) -> Self {
        Self { name: name.into(), low, high, value }
    }
}

/// How much work a frame gets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Quality {
    /// One sample, without the effects that need many: for pictures in motion.
    Draft,
    /// Adds to the previous frame's samples if that had the same view.
    Refine,
    /// This many samples a pixel.
    Samples(u32),
}

/// A mouse button that is held over the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pointer {
    /// From (0, 0) at the top left to (1, 1).
    pub place: glam::Vec2,
    /// Whether it is the right button.
    pub secondary: bool,
}

/// Everything that decides one frame of a scene.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// The size of the picture.
    pub size: Size,
    /// The camera.
    pub camera: Camera,
    /// Seconds since the scene began.
    pub time: f64,
    /// Scales everything that glows.
    pub glow: f32,
    /// The values of the scene's own sliders.
    pub sliders: [f32; 6],
    /// The mouse, for a scene that [takes it](Scene::takes_pointer).
    pub pointer: Option<Pointer>,
    /// How much work the frame gets.
    pub quality: Quality,
}

/// Something to show, on any device.
pub struct Scene {
    /// A built-in name, or the file's path.
    pub name: String,
    /// The first view.
    pub camera: Camera,
    /// The size of a render unless another is asked for.
    pub size: Size,
    /// The samples of a render unless others are asked for.
    pub samples: u32,
    /// Whether it changes with time.
    pub animated: bool,
    /// Its own sliders; at most [`MAX_SLIDERS`].
    pub sliders: Vec<Slider>,
    /// The files that it was read from.
    pub sources: Vec<PathBuf>,
    pub(crate) content: Content,
}

impl Scene {
    pub(crate) fn new(content: Content, camera: Camera) -> Result<Self> {
        let (name, size) = (String::new(), Size::new(1280, 720)?);
        Ok(Self {
            name,
            camera,
            size,
            samples: 1,
            animated: false,
            sliders: Vec::new(),
            sources: Vec::new(),
            content,
        })
    }

    /// Opens a built-in scene by name, or else a file.
    pub fn open(name: &Path) -> Result<Self> {
        let built_in =
            builtin::SCENES.iter().find(|(known, _)| name.as_os_str().eq_ignore_ascii_case(known));
        let mut scene = match built_in {
            Some((_, make)) => make()?,
            None if name.extension().is_none() => {
                let names: Vec<_> = builtin::names().collect();
                bail!(
                    "no scene is called {}; give a file or one of {}",
                    name.display(),
                    names.join(", ")
                );
            }
            None => files::open_scene(name)?,
        };
        scene.name =
            built_in.map_or_else(|| name.display().to_string(), |(known, _)| (*known).into());
        Ok(scene)
    }

    /// Sets one of its sliders. In the name, `-` may stand for a space.
    pub fn set(&mut self, name: &str, value: f32) -> Result<()> {
        let plain = |name: &str| name.replace('-', " ").to_lowercase();
        let Some(index) = self.sliders.iter().position(|slider| plain(&slider.name) == plain(name))
        else {
            let names: Vec<_> = self.sliders.iter().map(|slider| slider.name.as_str()).collect();
            bail!("{} has no slider called {name:?}; it has {names:?}", self.name);
        };
        let Slider { low, high, value: current, .. } = &mut self.sliders[index];
        ensure!((*low..=*high).contains(&value), "{name} must be from {low} to {high}");
        *current = value;
        Ok(())
    }

    /// Whether only an OpenCL device can draw it.
    pub fn needs_opencl(&self) -> bool {
        matches!(self.content, Content::Effect { .. })
    }

    /// Whether the mouse acts on the scene, rather than on its camera.
    pub fn takes_pointer(&self) -> bool {
        !self.buttons().is_empty()
    }

    /// Each mouse button that acts on the scene, and a word for what it does.
    pub fn buttons(&self) -> &'static [(&'static str, &'static str)] {
        match self.content {
            Content::Pile => &[("left", "push"), ("right", "pull")],
            Content::Crowd => &[("left", "wall"), ("right", "erase")],
            Content::Map(_) => &[("click", "start, goal")],
            _ => &[],
        }
    }

    /// The view that a render takes unless told otherwise.
    pub fn view(&self) -> View {
        View {
            size: self.size,
            camera: self.camera,
            time: 0.0,
            glow: 1.0,
            pointer: None,
            sliders: std::array::from_fn(|index| {
                self.sliders.get(index).map_or(0.0, |slider| slider.value)
            }),
            quality: Quality::Samples(self.samples),
        }
    }
}
