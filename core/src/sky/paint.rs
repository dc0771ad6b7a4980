//! The sky as a picture.

use super::SkyLight;
use super::clouds::octaves;
use crate::executor::for_each;
use crate::frame::Size;
use crate::math::color::{develop, dither, pack_pixel};
use crate::math::lanes::{MAX_LANES, Simd, Uints, lanes};
use crate::math::vector::Vecs;
use crate::ray::{Camera, PixelRays};
use crate::{Cpu, Error};
use bytemuck::{Pod, Zeroable};

/// One picture of a sky, ready to draw on any back end.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct SkyFrame {
    light: SkyLight,
    rays: PixelRays,
    exposure: f32,
    width: u32,
    height: u32,
}

impl SkyLight {
    /// Fits the sky to a picture. Radiance is scaled by `exposure`, and shown as the rasteriser
    /// shows lit surfaces.
    pub fn frame(&self, camera: &Camera, size: Size, exposure: f32) -> Result<SkyFrame, Error> {
        Error::require((0.0..=1e9).contains(&exposure), "the exposure", "from 0 to 1e9")?;
        Ok(SkyFrame {
            light: *self,
            rays: camera.pixel_rays(size)?,
            exposure,
            width: size.width(),
            height: size.height(),
        })
    }

    #[inline(always)]
    fn seen<S: Simd>(&self, eye: Vecs<S>, direction: Vecs<S>) -> Vecs<S> {
        let off_sun = direction - self.sun_direction;
        let gap2 = off_sun.dot(off_sun);
        let disc = ((2.6e-4 - gap2) * 2e4).saturate() * 4.0 + 1.2e-4 / (gap2 + 4e-4);
        let clear = self.clear_sky(direction) + self.sun * disc;
        let place = self.cloud_place(eye, direction);
        let coarse = self.cloud_depth(place);
        if !(coarse.gt(-0.06) & direction.y.gt(0.0)).any() {
            return clear;
        }
        let depth = coarse + Self::cloud_detail(place);
        // A cloud is lit where it thins out toward the sun.
        let sunward = octaves(
            place.0 + self.sun_direction.x * 0.16,
            place.1 + self.sun_direction.z * 0.16,
            0,
            2,
        ) + (0.5 - self.cloud_threshold);
        let lit = ((depth - sunward) * 3.2 + (0.75 - depth * 2.0)).saturate();
        let opacity = Self::cloud_opacity(depth, direction.y);
        (clear + (self.cloud_color(direction, lit) - clear) * opacity).only(opacity.gt(0.0), clear)
    }
}

impl SkyFrame {
    /// The size of the picture.
    pub fn size(&self) -> Result<Size, Error> {
        Size::new(self.width, self.height)
    }

    /// Paints the pixels that are 0, and leaves the others.
    pub fn paint(&self, cpu: Cpu<'_>, pixels: &mut [u32]) -> Result<(), Error> {
        Error::require_len("pixels", pixels.len(), self.size()?.pixels())?;
        for_each(cpu.executor, pixels.chunks_mut(self.width as usize).enumerate(), |(y, row)| {
            fearless_simd::dispatch!(cpu.level.0, simd => self.paint_row(simd, y as u32, row));
        });
        Ok(())
    }

    #[inline(always)]
    fn paint_row<S: Simd>(&self, simd: S, y: u32, row: &mut [u32]) {
        let mut padded = [1; MAX_LANES];
        for (left, pixels) in (0..).step_by(lanes::<S>()).zip(row.chunks_mut(lanes::<S>())) {
            if pixels.len() < lanes::<S>() {
                padded[..pixels.len()].copy_from_slice(pixels);
            }
            let old = Uints::load(simd, if pixels.len() < lanes::<S>() { &padded } else { pixels });
            if old.eq(0).any() {
                let x = Uints::indices(simd) + left;
                let direction = self
                    .rays
                    .pixel_direction(x.to_float() + 0.5, Uints::splat(simd, y).to_float() + 0.5);
                let color = develop(
                    self.light.seen(Vecs::splat(simd, self.rays.origin), direction) * self.exposure,
                );
                pack_pixel(color + dither(x, y)).only(old.eq(0), old).store_partial(pixels);
            }
        }
    }
}
