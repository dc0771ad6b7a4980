//! The meadow's probes on their own: the cost of a step, and the article's three checks.

use crate::case::{Case, Job, grouped, job};
use crate::results::Figures;
use anyhow::{Context, Result};
use ghostlight_core::probes::{STEP_SECONDS, Schedule, Updates};
use ghostlight_core::{glam::Vec3, ray::Geometry, sampling::Fibonacci, sh::Sh, sky::SkyLight};
use ghostlight_scenes::backend::{AnyBackend, Backend};
use ghostlight_scenes::builtin::meadow::{Daylight, Setup, Weather};
use ghostlight_scenes::{checksum, with_backend};
use std::{f32::consts::PI, time::Duration};

/// The name of the case whose figures are the checks.
pub const CHECKS_CASE: &str = "the article's checks";
/// Each check's figure, and the most that passes.
pub const CHECKS: [(&str, f64); 3] = [
    ("Error of irradiance under a uniform sky, %", 0.5),
    ("Angle from the reconstruction's peak to the sun, degrees", 10.0),
    ("Deviation of the change from frame to frame, over coefficient 0", 0.01),
];

/// Measures the [`CHECKS`] on a probe in the open.
pub fn checks<B: Backend>(backend: &B) -> Result<[f64; 3]> {
    let (nothing, mut field) =
        (backend.build_bvh(Geometry::default())?, backend.field(&[Vec3::ZERO])?);
    let mut schedule = Schedule::new(Updates::TwoTiers);
    let mut under = |sky: &SkyLight| -> Result<Sh> {
        backend.update_probes(&mut field, &nothing, &schedule.step(sky))?;
        Ok(B::packed(&field)?[0].unpack())
    };
    let directions = || (0..2000).map(|index| Fibonacci::Sphere.point(index, 2000));
    let uniform = under(&SkyLight::uniform(Vec3::ONE))?;
    let error = directions()
        .map(|normal| (uniform.irradiance(normal) / PI - 1.0).abs().max_element())
        .fold(0.0, f32::max);

    let sky = Weather::MORNING.sky(60.0)?;
    let mut sunny = under(&sky)?;
    sunny.add_light(sky.sun_direction(), sky.sun());
    let peak = directions()
        .max_by(|a, b| sunny.radiance(*a).y.total_cmp(&sunny.radiance(*b).y))
        .context("no peak")?;
    let angle = ghostlight_core::math::atan2(
        peak.cross(sky.sun_direction()).length(),
        peak.dot(sky.sun_direction()),
    );

    let frames = (0..=100)
        .map(|frame| under(&Weather::MORNING.sky(60.0 + f64::from(frame) * STEP_SECONDS)?))
        .collect::<Result<Vec<_>>>()?;
    let deviation = |word: usize| {
        let changes = || {
            frames.windows(2).map(|pair| {
                ((pair[1].all[word / 3] - pair[0].all[word / 3]) / pair[0].all[0])[word % 3]
            })
        };
        let mean = changes().sum::<f32>() / 100.0;
        (changes().map(|change| (change - mean) * (change - mean)).sum::<f32>() / 100.0).sqrt()
    };
    Ok([100.0 * error, angle.to_degrees(), (0..27).map(deviation).fold(0.0, f32::max)]
        .map(f64::from))
}

struct Checks<B>(B);

impl<B: Backend> Job for Checks<B> {
    fn compute(&mut self) -> Result<()> {
        checks(&self.0).map(drop)
    }
    fn checksum(&mut self) -> Result<u64> {
        Ok(checksum(&checks(&self.0)?))
    }
    fn figures(&mut self, _: Duration) -> Result<Figures> {
        Ok(CHECKS.iter().map(|check| check.0.into()).zip(checks(&self.0)?).collect())
    }
}

fn step_job<B: Backend>(backend: B, probes: usize, updates: Updates) -> Result<Box<dyn Job>> {
    let setup = Setup { plants: 100_000, probes, updates, probe_device: None };
    Ok(job(
        (Daylight::alone(&backend, &setup)?, backend, 0.0),
        |(daylight, backend, seconds)| {
            *seconds += STEP_SECONDS;
            daylight.advance(backend, Weather::MORNING, *seconds).and(backend.finish())
        },
        move |(daylight, backend, _)| {
            daylight.restart();
            let steps = if updates == Updates::All { 0.0 } else { 40.0 };
            daylight.advance(backend, Weather::MORNING, 0.0)?;
            daylight.advance(backend, Weather::MORNING, steps * STEP_SECONDS)?;
            Ok(checksum(&daylight.packed()?))
        },
    ))
}

pub(super) fn cases() -> impl Iterator<Item = Case> {
    let steps = [
        (1024, Updates::All, "all"),
        (65_536, Updates::All, "all"),
        (65_536, Updates::TwoTiers, "by change"),
    ];
    let steps = steps.map(|(probes, updates, how)| {
        let prepare = move |device| with_backend!(AnyBackend::open(device)?, backend => step_job(backend, probes, updates));
        Case::new("meadow", format!("update {} probes, {how}", grouped(probes)), prepare).handling(probes, "probes", 0)
    });
    let prepare = |device| {
        Ok(
            with_backend!(AnyBackend::open(device)?, backend => Box::new(Checks(backend)) as Box<dyn Job>),
        )
    };
    steps.into_iter().chain([Case::new("meadow", CHECKS_CASE.into(), prepare).quick_if(true)])
}
