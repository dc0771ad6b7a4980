//! A sky of Rayleigh and Mie scattering, with a sun and a layer of moving clouds.
//!
//! Single scattering in a well-mixed layer has a closed form, so the sky needs no marching and no
//! table. Lengths along the curved Earth enter as air masses.
//!
//! ```
//! use ghostlight_core::{glam::Vec3, sky::Sky};
//!
//! let sky = Sky { sun_direction: Vec3::new(0.6, 0.8, 0.0), cloud_cover: 0.0, ..Sky::default() }.light()?;
//! let zenith = sky.radiance(Vec3::ZERO, Vec3::Y);
//! assert!(zenith.z > zenith.x);
//! # Ok::<(), ghostlight_core::Error>(())
//! ```

mod clouds;
mod paint;

pub use paint::SkyFrame;

use crate::math::elementary::exp;
use crate::math::lanes::{Floats, Simd, scalar};
use crate::math::vector::{Vecs, VectorMap};
use crate::{Cpu, Error, math, sampling::Fibonacci};
use bytemuck::{Pod, Zeroable};
use fearless_simd::Fallback;
use glam::{Vec2, Vec3};

/// Optical depths straight up from sea level.
const RAYLEIGH: Vec3 = Vec3::new(0.0464, 0.108, 0.265);
const MIE: f32 = 0.02;
const OZONE: Vec3 = Vec3::new(0.0098, 0.0282, 0.0013);
/// The Earth's radius, in heights of the air.
const EARTH: f32 = 760.0;
/// How much Mie scattering favours the forward direction.
const FORWARD: f32 = 0.76;
const NIGHT: Vec3 = Vec3::new(0.00012, 0.00022, 0.0005);

/// The weather and the time of day.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Sky {
    /// Toward the sun; any length but 0.
    pub sun_direction: Vec3,
    /// The density of the air; 1 is the Earth's.
    pub air: f32,
    /// The density of dust and droplets; 1 is a clear day.
    pub haze: f32,
    /// Metres above the sea.
    pub altitude: f32,
    /// From 0 for a clear sky to 1 for an overcast one.
    pub cloud_cover: f32,
    /// The clouds' height above the origin, which is also about their size.
    pub cloud_height: f32,
    /// How far they have moved in X and Z, in their own size. They repeat every
    /// [`CLOUD_PERIOD`](Self::CLOUD_PERIOD).
    pub cloud_offset: Vec2,
}

impl Default for Sky {
    fn default() -> Self {
        Self {
            sun_direction: Vec3::Y,
            air: 1.0,
            haze: 1.0,
            altitude: 0.0,
            cloud_cover: 0.4,
            cloud_height: 1000.0,
            cloud_offset: Vec2::ZERO,
        }
    }
}

/// The length of a path out of the air, relative to the one straight up.
#[inline(always)]
fn air_mass<S: Simd>(up: Floats<S>) -> Floats<S> {
    let along = up.max(0.0) * EARTH;
    (2.0 * EARTH + 1.0) / ((along * along + (2.0 * EARTH + 1.0)).sqrt() + along)
}

impl Sky {
    /// See [`cloud_offset`](Self::cloud_offset).
    pub const CLOUD_PERIOD: f32 = 256.0;

    /// Checks the settings, and works out what all directions share.
    pub fn light(&self) -> Result<SkyLight, Error> {
        let no_sun = Error::Invalid { name: "the sun's direction", rule: "finite and not zero" };
        let sun_direction = self.sun_direction.try_normalize().ok_or(no_sun)?;
        Error::require(
            [self.air, self.haze].iter().all(|x| (0.0..=100.0).contains(x)),
            "air and haze",
            "from 0 to 100",
        )?;
        Error::require(
            (-1000.0..=50_000.0).contains(&self.altitude),
            "the altitude",
            "from -1,000 to 50,000 m",
        )?;
        Error::require((0.0..=1.0).contains(&self.cloud_cover), "the cloud cover", "from 0 to 1")?;
        Error::require(
            (1e-3..=1e6).contains(&self.cloud_height),
            "the clouds' height",
            "from 0.001 to 1e6",
        )?;
        Error::require(
            self.cloud_offset.abs().cmple(Vec2::splat(1e4)).all(),
            "the clouds' offset",
            "within 10,000",
        )?;

        let (rayleigh, mie) = (
            RAYLEIGH * (self.air * math::exp(self.altitude / -8000.0)),
            MIE * self.haze * math::exp(self.altitude / -1200.0),
        );
        let depth = rayleigh + mie * 1.1 + OZONE * self.air + 1e-6;
        let through = |up: f32| (depth * -air_mass(scalar(up)).lane(0)).map(math::exp);
        let (up, smooth) = (sun_direction.y, |x: f32| {
            x.clamp(0.0, 1.0) * x.clamp(0.0, 1.0) * (3.0 - 2.0 * x.clamp(0.0, 1.0))
        });
        // High air is lit by a sun that stands higher for it, and for a while after sunset.
        let (high_up, twilight) = (
            libm::sqrtf(up.max(0.0) * up.max(0.0) + 0.003),
            math::exp((up - 0.03).min(0.0) * 32.0),
        );
        let glow = (Vec3::ONE - (rayleigh * -2.0).map(math::exp))
            * (through(0.25 + 0.75 * high_up) * (0.012 + 0.06 * high_up) * twilight);
        let sun = through(up) * smooth((up + 0.01) * 40.0);
        Ok(SkyLight {
            sun_direction,
            depth,
            rayleigh: rayleigh * (twilight * 3.0 / (16.0 * core::f32::consts::PI)),
            mie: mie * twilight * (1.0 - FORWARD * FORWARD) / (4.0 * core::f32::consts::PI),
            sun_air_mass: air_mass(scalar(high_up)).lane(0),
            sun_through: through(high_up),
            glow,
            sun,
            cloud_lit: through(high_up + 0.015)
                * (twilight * (0.05 + 0.13 * high_up) * (1.0 - 0.55 * self.cloud_cover)),
            cloud_shade: glow * 0.6 + Vec3::splat(glow.y * 0.9) + NIGHT,
            cloud_threshold: 0.86 - 0.8 * self.cloud_cover
                + (0.1 - self.cloud_cover).max(0.0) * 1.5,
            cloud_scale: 1.0 / self.cloud_height,
            cloud_offset: self.cloud_offset,
        })
    }
}

/// A sky that is ready to look at. The sun's irradiance above the air is 1.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct SkyLight {
    pub(crate) sun_direction: Vec3,
    depth: Vec3,
    rayleigh: Vec3,
    mie: f32,
    sun_air_mass: f32,
    sun_through: Vec3,
    /// Stands in for light that has scattered more than once.
    glow: Vec3,
    sun: Vec3,
    cloud_lit: Vec3,
    cloud_shade: Vec3,
    pub(crate) cloud_threshold: f32,
    cloud_scale: f32,
    pub(crate) cloud_offset: Vec2,
}

impl SkyLight {
    /// The same radiance from every direction, with no sun.
    pub fn uniform(radiance: Vec3) -> Self {
        let depth = Vec3::splat(100.0);
        Self {
            sun_direction: Vec3::Y,
            depth,
            glow: radiance - NIGHT,
            cloud_threshold: 2.0,
            ..Self::zeroed()
        }
    }

    /// The unit direction toward the sun.
    pub fn sun_direction(&self) -> Vec3 {
        self.sun_direction
    }

    /// The sun's irradiance on the ground, before clouds.
    pub fn sun(&self) -> Vec3 {
        self.sun
    }

    /// The share of the sun that the clouds let through to a point.
    pub fn sun_through_clouds(&self, point: Vec3) -> f32 {
        self.cloud_shadow(Vecs::splat(Fallback::new(), point)).lane(0)
    }

    /// The radiance at a point from a unit direction, clouds included but not the sun's disc.
    pub fn radiance(&self, point: Vec3, direction: Vec3) -> Vec3 {
        let [point, direction] = [point, direction].map(|v| Vecs::splat(Fallback::new(), v));
        self.under_clouds(point, direction, self.clear_sky(direction)).lane(0)
    }

    /// [`radiance`](Self::radiance) for many directions.
    pub fn radiance_batch(
        &self,
        cpu: Cpu<'_>,
        point: Vec3,
        directions: &[Vec3],
        results: &mut [Vec3],
    ) -> Result<(), Error> {
        struct SeenFrom<'a>(&'a SkyLight, Vec3);
        impl VectorMap for SeenFrom<'_> {
            #[inline(always)]
            fn map<S: Simd>(&self, direction: Vecs<S>) -> Vecs<S> {
                let point = Vecs::splat(direction.x.simd(), self.1);
                self.0.under_clouds(point, direction, self.0.clear_sky(direction))
            }
        }
        SeenFrom(self, point).map_all(cpu, directions, results)
    }

    /// A little more than the radiance of a white, level surface under any of the clouds.
    pub fn most_ambient(&self) -> Vec3 {
        let brighter = |index| {
            let flat = Fibonacci::Disc.point(index, 16);
            let direction =
                Vecs::splat(Fallback::new(), flat.with_y(libm::sqrtf(1.0 - flat.length_squared())));
            self.clear_sky(direction).max(self.cloud_color(direction, scalar(0.5))).lane(0)
        };
        (0..16).map(brighter).sum::<Vec3>() * (1.2 / 16.0)
    }

    /// The radiance without clouds. Below the horizon it is that of the horizon.
    pub fn clear_radiance(&self, direction: Vec3) -> Vec3 {
        self.clear_sky(Vecs::splat(Fallback::new(), direction)).lane(0)
    }

    #[inline(always)]
    fn scattered<S: Simd>(
        &self,
        channel: usize,
        mass: Floats<S>,
        rayleigh_phase: Floats<S>,
        mie_phase: Floats<S>,
    ) -> Floats<S> {
        let (depth, sun_through) = (self.depth[channel], self.sun_through[channel]);
        let (through, apart) = (exp(mass * -depth), (mass - self.sun_air_mass) * depth);
        // The mean transmittance along the view; where the quotient cancels, a mean of its ends.
        let mean = ((sun_through - through) / apart)
            .only(apart.abs().gt(0.02), (through + sun_through) * 0.5);
        (rayleigh_phase * self.rayleigh[channel] + mie_phase) * mass * mean
            + (1.0 - through * through * through) * self.glow[channel]
            + NIGHT[channel]
    }

    #[inline(always)]
    pub(crate) fn clear_sky<S: Simd>(&self, direction: Vecs<S>) -> Vecs<S> {
        let (mass, cosine) = (
            air_mass(direction.y),
            direction.dot(Vecs::splat(direction.x.simd(), self.sun_direction)),
        );
        let spread = (1.0 + FORWARD * FORWARD) - cosine * (2.0 * FORWARD);
        let (rayleigh, mie) = (cosine * cosine + 1.0, self.mie / (spread * spread.sqrt()));
        Vecs::new(
            self.scattered(0, mass, rayleigh, mie),
            self.scattered(1, mass, rayleigh, mie),
            self.scattered(2, mass, rayleigh, mie),
        )
    }
}
