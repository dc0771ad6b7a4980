//! An equirectangular map in place of the sky.

use super::material::is_color;
use super::{TraceFrame, Tracer};
use crate::math::elementary::atan2;
use crate::math::lanes::{MAX_LANES, Simd, lanes};
use crate::math::vector::Vecs;
use crate::sh::{Bands, Sh, Source};
use crate::{Cpu, Error, frame::Size};
use alloc::vec::Vec;
use core::f32::consts::{FRAC_1_PI, PI};
use glam::Vec3;

/// Surroundings that are seen as a map, and that light diffuse surfaces through their harmonics.
#[derive(Clone, Debug)]
pub struct Environment {
    size: Size,
    texels: Vec<Vec3>,
    diffuse: Sh,
}

impl Environment {
    /// Takes linear radiance, laid out as [`Source::Equirectangular`].
    pub fn new(cpu: Cpu<'_>, size: Size, mut texels: Vec<Vec3>) -> Result<Self, Error> {
        Error::require_each(&texels, "texel", "be from 0 to 1e12", |&texel| is_color(texel))?;
        let mut diffuse =
            Sh::project(cpu, Bands::L2, Source::Equirectangular(size), &[], &texels)?.convolved();
        diffuse.all = diffuse.all.map(|coefficient| coefficient / PI);
        // The harmonics hold all of a sun's light. Seen at full strength it would only sparkle.
        let brightest = Vec3::splat(diffuse.all[0].max_element() * 16.0);
        texels.iter_mut().for_each(|texel| *texel = texel.min(brightest));
        Ok(Self { size, texels, diffuse })
    }

    /// The map's size.
    pub fn size(&self) -> Size {
        self.size
    }

    /// The map as it is seen.
    pub fn texels(&self) -> &[Vec3] {
        &self.texels
    }

    /// The radiance of a white surface, by its normal.
    pub fn diffuse(&self) -> &Sh {
        &self.diffuse
    }

    fn sample_map(&self, x: f32, y: f32) -> Vec3 {
        // Both places are one texel on, so that they are not negative.
        let (width, height, column, row) =
            (self.size.width(), self.size.height(), x as u32, y as u32);
        let [top, bottom] = [row.max(1) - 1, row].map(|row| {
            let [a, b] = [column + width - 1, column]
                .map(|column| self.texels[(row.min(height - 1) * width + column % width) as usize]);
            a + (b - a) * (x - column as f32)
        });
        top + (bottom - top) * (y - row as f32)
    }
}

impl Tracer {
    /// What a ray that hits nothing sees.
    #[inline(always)]
    pub(super) fn background<S: Simd>(&self, frame: &TraceFrame, direction: Vecs<S>) -> Vecs<S> {
        let Some(map) = &self.world.environment else { return frame.sky.sky_color(direction) };
        let Vecs { x, y, z } = direction;
        let across =
            (atan2(z, x) * (0.5 * FRAC_1_PI) + 0.5).saturate() * map.size.width() as f32 + 0.5;
        let down = (atan2((x * x + z * z).sqrt(), y) * FRAC_1_PI).saturate()
            * map.size.height() as f32
            + 0.5;
        let mut colors = [Vec3::ZERO; MAX_LANES];
        for (lane, color) in colors[..lanes::<S>()].iter_mut().enumerate() {
            *color = map.sample_map(across.lane(lane), down.lane(lane));
        }
        Vecs::load(x.simd(), &colors)
    }

    /// The ambient light on a surface whose ray in `direction` is open.
    #[inline(always)]
    pub(super) fn open_light<S: Simd>(
        &self,
        frame: &TraceFrame,
        normal: Vecs<S>,
        direction: Vecs<S>,
    ) -> Vecs<S> {
        match &self.world.environment {
            Some(map) => map.diffuse.reconstruct(normal).max(Vecs::zero(normal.x.simd())),
            None => frame.sky.sky_color(direction),
        }
    }
}
