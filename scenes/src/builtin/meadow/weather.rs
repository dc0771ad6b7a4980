//! The sky of a moment, and how it is exposed.

use anyhow::Result;
use ghostlight_core::math::{pow, sin_cos};
use ghostlight_core::raster::{Lighting, Wind};
use ghostlight_core::sky::{Sky, SkyLight};
use glam::{Vec3, vec2, vec3};
use std::f32::consts::FRAC_1_PI;

const DEGREES_A_SECOND: f64 = 0.5;
const CLOUD_SIZES_A_SECOND: f64 = 0.02;

/// What the sliders say of the sky.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Weather {
    /// The hour at time 0. The sun rises at 6.
    pub hour: f32,
    /// The cloud cover, from 0 to 1.
    pub cloud: f32,
}

impl Weather {
    /// The scene's first weather.
    pub const MORNING: Self = Self { hour: 6.78, cloud: 0.53 };

    /// The sky after some seconds.
    pub fn sky(self, seconds: f64) -> Result<SkyLight> {
        let degrees = (f64::from(self.hour - 6.0) * 15.0 + seconds * DEGREES_A_SECOND) % 360.0;
        let (up, east) = sin_cos(degrees.to_radians() as f32);
        let drift = (seconds * CLOUD_SIZES_A_SECOND % f64::from(Sky::CLOUD_PERIOD)) as f32;
        let sky = Sky {
            sun_direction: vec3(0.17, 0.0, -0.985) * east + vec3(0.5, 0.86, 0.09) * up,
            cloud_cover: self.cloud,
            cloud_height: 260.0,
            haze: 0.4,
            cloud_offset: vec2(drift + 7.0, 3.0),
            ..Sky::default()
        };
        Ok(sky.light()?)
    }
}

pub(super) fn wind(seconds: f64, strength: f32) -> Wind {
    Wind { push: vec3(1.0, -0.15, 0.35) * strength, phase: (seconds * 0.45 % 2.0) as f32 }
}

/// Adapts as an eye does: most of the way, so that night stays dark.
pub(super) fn exposure(sky: &SkyLight, cloud: f32) -> f32 {
    let sun = sky.sun().y * sky.sun_direction().y * FRAC_1_PI * (1.0 - 0.8 * cloud);
    0.85 * pow(sky.most_ambient().y + 0.3 * sun + 0.001, -0.76)
}

pub(super) fn lighting(sky: &SkyLight, exposure: f32) -> Lighting {
    let level = sky.sun_direction().with_y(0.0).normalize_or(Vec3::X);
    let [haze, sun_haze] =
        [vec3(-level.z, 0.3, level.x), vec3(level.x - level.z * 0.6, 0.2, level.z + level.x * 0.6)]
            .map(|direction| sky.clear_radiance(direction.normalize()) * exposure);
    Lighting {
        sun_direction: sky.sun_direction(),
        sun: sky.sun() * (FRAC_1_PI * exposure),
        sky: sky.most_ambient() * exposure,
        haze,
        sun_haze,
        haze_density: 0.0006,
    }
}
