//! The settings of one traced picture.

use super::material::is_color;
use crate::Error;
use crate::frame::{Size, check_samples};
use crate::math::lanes::Simd;
use crate::math::vector::Vecs;
use crate::ray::{Camera, PixelRays};
use bytemuck::{Pod, Zeroable};
use glam::Vec3;

/// What a ray that hits nothing sees.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Sky {
    /// Straight up.
    pub zenith: Vec3,
    /// Level.
    pub horizon: Vec3,
    /// Straight down.
    pub ground: Vec3,
}

impl Sky {
    /// One colour in every direction.
    pub const fn uniform(color: Vec3) -> Self {
        Self { zenith: color, horizon: color, ground: color }
    }

    #[inline(always)]
    pub(super) fn sky_color<S: Simd>(&self, direction: Vecs<S>) -> Vecs<S> {
        let pole =
            Vecs::splat(direction.y.simd(), self.zenith).only(direction.y.gt(0.0), self.ground);
        (pole - self.horizon) * direction.y.abs().sqrt() + self.horizon
    }
}

/// How a world is lit and shown, apart from its lights.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Look {
    /// The background.
    pub sky: Sky,
    /// How strongly the sky and emissive surfaces light diffuse ones; 0 saves a ray at every hit.
    pub ambient: f32,
    /// The density, for each unit of distance, of a haze in the sky's colour.
    pub fog: f32,
    /// Scales the light of ghosts, sprites and emissive surfaces.
    pub glow: f32,
    /// The most reflections in a row, up to 16.
    pub bounces: u32,
    /// Encodes the output as sRGB; otherwise values are written as they are.
    pub srgb: bool,
}

impl Default for Look {
    fn default() -> Self {
        Self {
            sky: Sky::uniform(Vec3::ZERO),
            ambient: 0.0,
            fog: 0.0,
            glow: 1.0,
            bounces: 3,
            srgb: true,
        }
    }
}

/// Which samples of each pixel a pass takes. However a run of samples is cut into passes, the
/// picture is the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Samples {
    /// How many earlier passes have taken.
    pub done: u32,
    /// How many this pass takes.
    pub count: u32,
    /// Leaves out what needs many samples to look clean: soft shadows and ambient occlusion.
    pub draft: bool,
}

impl Samples {
    /// A whole picture in one pass. The first sample lies at the pixel's centre.
    pub const fn all(count: u32) -> Self {
        Self { done: 0, count, draft: false }
    }
}

/// One pass over a picture, ready to draw on any back end.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct TraceFrame {
    pub(super) rays: PixelRays,
    pub(super) sky: Sky,
    pub(super) ambient: f32,
    pub(super) fog: f32,
    pub(super) glow: f32,
    /// The width of toon outlines, in pixels.
    pub(super) outline: f32,
    pub(super) bounces: u32,
    pub(super) srgb: u32,
    pub(super) draft: u32,
    pub(super) samples_done: u32,
    pub(super) samples: u32,
    pub(super) width: u32,
    pub(super) height: u32,
}

impl Look {
    /// Checks the settings and fits them to a picture.
    pub fn frame(
        &self,
        camera: &Camera,
        size: Size,
        samples: Samples,
    ) -> Result<TraceFrame, Error> {
        let Sky { zenith, horizon, ground } = self.sky;
        Error::require(
            [zenith, horizon, ground].into_iter().all(is_color),
            "the sky's colours",
            "from 0 to 1e12",
        )?;
        for (name, value) in [("ambient", self.ambient), ("fog", self.fog), ("glow", self.glow)] {
            Error::require((0.0..=1e6).contains(&value), name, "from 0 to 1e6")?;
        }
        Error::require(self.bounces <= 16, "bounces", "at most 16")?;
        check_samples(samples.count)?;
        check_samples(samples.done.saturating_add(samples.count))?;
        Ok(TraceFrame {
            rays: camera.pixel_rays(size)?,
            sky: self.sky,
            ambient: self.ambient,
            fog: self.fog,
            glow: self.glow,
            outline: (size.height() as f32 / 300.0).max(1.0),
            bounces: self.bounces,
            srgb: self.srgb.into(),
            draft: samples.draft.into(),
            samples_done: samples.done,
            samples: samples.count,
            width: size.width(),
            height: size.height(),
        })
    }
}

impl TraceFrame {
    /// The size of the picture.
    pub fn size(&self) -> Result<Size, Error> {
        Size::new(self.width, self.height)
    }

    /// The samples that this pass takes.
    pub fn samples(&self) -> Samples {
        Samples { done: self.samples_done, count: self.samples, draft: self.draft != 0 }
    }

    /// This pass cut into passes of at most `most` samples.
    pub fn passes(&self, most: u32) -> impl Iterator<Item = Self> + use<> {
        let (whole, most) = (*self, most.max(1));
        (0..whole.samples).step_by(most as usize).map(move |taken| Self {
            samples_done: whole.samples_done + taken,
            samples: most.min(whole.samples - taken),
            ..whole
        })
    }

    /// Checks the lengths of the buffers that a pass draws into.
    pub fn check_buffers(&self, sums: Option<usize>, pixels: usize) -> Result<(), Error> {
        Error::require_len("pixels", pixels, self.size()?.pixels())?;
        Error::require(sums.is_some() || self.samples_done == 0, "sums", "given for a later pass")?;
        Error::require_len("sums", sums.unwrap_or(pixels), pixels)
    }
}
