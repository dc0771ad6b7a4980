//! The sky.

use crate::call::{call, call_for, given};
use crate::{Input, Jobs, Output, Status, jobs::cpu};
use ghostlight_core::{glam::Vec3, sky::Sky};
use std::mem::MaybeUninit;

/// Noon at sea level, with some cloud.
#[unsafe(no_mangle)]
pub extern "C" fn ghl_sky_default() -> Sky {
    Sky::default()
}

/// Writes the `GhlVec3` radiance at a point from each unit `GhlVec3`, with clouds but without the
/// sun's disc. The sun's irradiance above the air is 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ghl_sky_radiance(
    jobs: Option<&Jobs>,
    sky: Option<&Sky>,
    point: Vec3,
    directions: Input,
    results: Output,
) -> Status {
    call(|| {
        let (light, directions) = (given!(sky).light()?, directions.read("directions")?);
        results.write("results", |results| {
            light.radiance_batch(cpu(jobs), point, &directions, results)
        })
    })
}

/// The sun's irradiance at a point, after the air and the clouds.
#[unsafe(no_mangle)]
pub extern "C" fn ghl_sky_sun(
    sky: Option<&Sky>,
    point: Vec3,
    result: Option<&mut MaybeUninit<Vec3>>,
) -> Status {
    call_for(result, || {
        given!(sky).light().map(|light| light.sun() * light.sun_through_clouds(point))
    })
}
