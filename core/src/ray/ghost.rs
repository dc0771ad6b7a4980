//! The ghost material, and the ghost sphere in its fog.

use super::primitive::SphereRays;
use super::{Camera, PixelRays, Sphere};
use crate::executor::for_each;
use crate::frame::{Size, check_samples};
use crate::math::color::pack_pixel;
use crate::math::elementary::{exp, wave};
use crate::math::lanes::{Floats, Simd, Uints, lanes};
use crate::math::vector::Vecs;
use crate::sampling::random::{item_key, mix, pixel_jitter};
use crate::{Cpu, Error};
use bytemuck::{Pod, Zeroable};
use glam::Vec3;

/// The colour of ghost light.
pub const GHOST_TINT: Vec3 = Vec3::new(0.55, 0.85, 1.0);
const HALO_TINT: Vec3 = Vec3::new(0.12, 0.42, 1.0);
const NIGHT: Vec3 = Vec3::new(0.008, 0.014, 0.034);
const FOG_TINT: Vec3 = Vec3::new(0.075, 0.125, 0.2);
const STAR_TINT: Vec3 = Vec3::new(0.7, 0.82, 1.0);
/// Star cells along each half axis of the cube of directions.
const STAR_CELLS: f32 = 44.0;
const PIXELS_PER_JOB: usize = 8192;

/// How a ghost's surface looks, given the cosine between the ray and its normal.
pub(crate) struct GhostShade<S: Simd> {
    pub fresnel: Floats<S>,
    /// The share of the background that it hides.
    pub opacity: Floats<S>,
    /// The light that it adds, as a multiple of its tint.
    pub brightness: Floats<S>,
}

#[inline(always)]
pub(crate) fn ghost_shade<S: Simd>(cosine: Floats<S>) -> GhostShade<S> {
    let grazing = 1.0 - cosine;
    let fresnel = grazing * grazing * grazing.sqrt();
    let opacity = 0.12 + 0.8 * fresnel;
    GhostShade { fresnel, opacity, brightness: opacity + 0.25 * exp(-cosine) }
}

/// The state of the ghost scene at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ghost {
    /// The ghost.
    pub sphere: Sphere,
    /// Scales all the light that the ghost gives; 1 is as specified.
    pub glow: f32,
    /// The halo's breath, from -1 to 1.
    pub breath: f32,
    /// How far the fog has drifted; it repeats every 2.
    pub drift: f32,
}

impl Ghost {
    /// The scene's own view.
    pub const CAMERA: Camera =
        Camera::new(Vec3::new(0.0, 0.0, 9.5), Vec3::ZERO, 60f32.to_radians());

    /// The scene after `seconds`. Phases are taken in float64, so long runs stay smooth.
    pub fn at_time(seconds: f64) -> Self {
        let (sin, cos) = libm::sincos(0.6 * seconds);
        let (x, z) = (0.6, -2.0);
        let center = Vec3::new((x * cos + z * sin) as f32, 0.0, (z * cos - x * sin) as f32);
        Self {
            sphere: Sphere::new(center, 2.5),
            glow: 1.0,
            breath: libm::sin(1.5 * seconds) as f32,
            drift: libm::fmod(0.03 * seconds, 2.0) as f32,
        }
    }

    /// Checks the scene and fits it to a picture with `samples` samples a pixel.
    pub fn frame(&self, camera: &Camera, size: Size, samples: u32) -> Result<GhostFrame, Error> {
        check_samples(samples)?;
        let solid = self.sphere.is_valid() && self.sphere.radius >= 1e-12;
        Error::require(solid, "the ghost's sphere", "finite, with a positive radius")?;
        Error::require((0.0..=1e6).contains(&self.glow), "glow", "from 0 to 1e6")?;
        Error::require(self.breath.abs() <= 1.0, "breath", "from -1 to 1")?;
        Error::require(self.drift.abs() <= 1e3, "drift", "from -1000 to 1000")?;
        let rays = camera.pixel_rays(size)?;
        let inverse_radius2 = 1.0 / (self.sphere.radius * self.sphere.radius);
        let eye_distance2 = (self.sphere.center - rays.origin).length_squared() * inverse_radius2;
        // Stars stay about a pixel wide or more, so they do not flicker; wider ones are dimmer.
        let star_radius = (rays.step_x.length() * STAR_CELLS * 1.6).clamp(0.07, 0.25);
        Ok(GhostFrame {
            rays,
            sphere: self.sphere,
            inverse_radius2,
            eye_distance2,
            glow: self.glow,
            halo: self.glow * (0.5 + 0.2 * self.breath),
            drift: self.drift,
            star_sharpness: 1.0 / (star_radius * star_radius),
            star_brightness: 0.07 / star_radius,
            width: size.width(),
            height: size.height(),
            samples,
        })
    }
}

/// One picture of the ghost scene, ready to draw on any back end.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct GhostFrame {
    rays: PixelRays,
    sphere: Sphere,
    inverse_radius2: f32,
    /// From the eye to the centre, squared, in radii.
    eye_distance2: f32,
    glow: f32,
    halo: f32,
    drift: f32,
    star_sharpness: f32,
    star_brightness: f32,
    width: u32,
    height: u32,
    samples: u32,
}

impl GhostFrame {
    /// The size of the picture.
    pub fn size(&self) -> Result<Size, Error> {
        Size::new(self.width, self.height)
    }

    /// Samples a pixel.
    pub fn samples(&self) -> u32 {
        self.samples
    }

    /// Draws into `pixels`, which must hold exactly the picture.
    pub fn render(&self, cpu: Cpu<'_>, pixels: &mut [u32]) -> Result<(), Error> {
        Error::require_len("pixels", pixels.len(), self.size()?.pixels())?;
        let width = self.width as usize;
        let rows = PIXELS_PER_JOB.div_ceil(width);
        for_each(cpu.executor, pixels.chunks_mut(rows * width).enumerate(), |(job, band)| {
            for (y, row) in (job * rows..).zip(band.chunks_mut(width)) {
                fearless_simd::dispatch!(cpu.level.0, simd => self.ghost_row(simd, y as u32, row));
            }
        });
        Ok(())
    }

    /// Wisps that thicken toward the ground; about 0 to 1.
    #[inline(always)]
    fn fog_density<S: Simd>(&self, d: Vecs<S>) -> Floats<S> {
        let swirl = wave(d.x * 1.1 + d.z * 0.7 + d.y * 0.9 + self.drift);
        let curl = wave(d.x * 2.3 - d.z * 1.3 - d.y * 1.7 + swirl * 0.25 - self.drift);
        let wisps = wave(d.y * 3.1 + swirl * 0.3 + curl * 0.22 + self.drift) * 0.2 + curl * 0.1;
        let depth = (0.5 - d.y * 0.8 + wisps * 0.6).max(0.0);
        depth * depth
    }

    /// Space is cut into cells, and some hold a star that shows where the unit sphere meets it.
    #[inline(always)]
    fn star_light<S: Simd>(&self, direction: Vecs<S>) -> Floats<S> {
        let p = direction * STAR_CELLS + 64.5;
        let (x, y, z) = (p.x.truncate(), p.y.truncate(), p.z.truncate());
        let bits = mix(x | (y << 8) | (z << 16));
        let corner = Vecs::new(x.to_float(), y.to_float(), z.to_float());
        let place = Vecs::new(
            (bits & 255).to_float(),
            (bits >> 8 & 255).to_float(),
            (bits >> 16 & 255).to_float(),
        );
        let offset = p - corner - (place * (0.5 / 255.0) + 0.25);
        let spot = (1.0 - offset.dot(offset) * self.star_sharpness).max(0.0);
        let magnitude = (bits >> 24).to_float() * (1.0 / 255.0);
        spot * spot * (magnitude * magnitude * self.star_brightness)
    }

    #[inline(always)]
    fn ghost_color<S: Simd>(&self, direction: Vecs<S>) -> Vecs<S> {
        let simd = direction.x.simd();
        let one = Floats::splat(simd, 1.0);
        let rays = SphereRays {
            origin: Vecs::splat(simd, self.rays.origin),
            direction,
            inverse_length2: one,
        };
        let approach = rays.test(Vecs::splat(simd, self.sphere.center), one);
        // A ray that leads away from the sphere is nearest to it at the eye.
        let nearest2 = approach.distance2 * self.inverse_radius2;
        let nearest2 = if self.eye_distance2 > 1.0 {
            nearest2.only(approach.t.gt(0.0), self.eye_distance2)
        } else {
            nearest2
        };

        // Outside the rim the surface's light fades at once and the halo slowly.
        let beyond = (nearest2 - 1.0).max(0.0);
        let fade = 1.0 / (1.0 + beyond * 2.5);
        let fade4 = (fade * fade) * (fade * fade);
        let edge = (1.0 - beyond * 30.0).max(0.0);
        let cover = edge * edge;
        let mut shade =
            GhostShade { fresnel: one, opacity: one * 0.92, brightness: one * (0.92 + 0.25) };
        let inside = nearest2.lt(1.0);
        if inside.any() {
            let surface = ghost_shade((1.0 - nearest2).max(0.0).sqrt());
            shade.fresnel = surface.fresnel.only(inside, shade.fresnel);
            shade.opacity = surface.opacity.only(inside, shade.opacity);
            shade.brightness = surface.brightness.only(inside, shade.brightness);
        }

        let fog = self.fog_density(direction);
        let stars = self.star_light(direction) * (1.0 - fog).max(0.0);
        let lit_fog = fog * (0.75 + fade * self.halo * 1.6);
        let background = FOG_TINT * lit_fog + STAR_TINT * stars + NIGHT;
        let halo = shade.fresnel * (fade * 0.3 + fade4 * 0.7) * self.halo;
        background * (1.0 - shade.opacity * cover)
            + GHOST_TINT * (shade.brightness * cover * self.glow)
            + HALO_TINT * halo
    }

    #[inline(always)]
    fn ghost_row<S: Simd>(&self, simd: S, y: u32, row: &mut [u32]) {
        let mut x = Uints::indices(simd);
        let top = Floats::splat(simd, y as f32);
        for pixels in row.chunks_mut(lanes::<S>()) {
            let key = if self.samples > 1 { item_key(0, x + y * self.width) } else { x };
            let mut sum = Vecs::zero(simd);
            for sample in 0..self.samples {
                let (right, down) = pixel_jitter(key, sample);
                sum = sum
                    + self.ghost_color(self.rays.pixel_direction(x.to_float() + right, top + down));
            }
            // Under half a step of ordered noise hides the bands in the dark gradients.
            let noise = (x * 0xc13f_a9a9 + y.wrapping_mul(0x91e1_0da5)).to_float()
                * (0.99 / 255.0 / 4_294_967_296.0);
            pack_pixel(sum * (1.0 / self.samples as f32) + noise).store_partial(pixels);
            x = x + lanes::<S>() as u32;
        }
    }
}
