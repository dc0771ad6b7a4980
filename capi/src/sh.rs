//! Sampling and spherical harmonics.

use crate::call::{Result, call, call_for, choose, given};
use crate::{Input, Jobs, Output, Status, jobs::cpu};
use ghostlight_core::glam::{Mat3, Vec3};
use ghostlight_core::sampling::{self, Fibonacci};
use ghostlight_core::sh::{self, Bands, Sh, Source};
use ghostlight_core::{Error, frame::Size};
use std::mem::MaybeUninit;

/// A shape of unit radius about the origin.
#[repr(C)]
pub enum Lattice {
    /// The sphere.
    Sphere,
    /// Its half above the XZ plane.
    Hemisphere,
    /// The disc in the XZ plane.
    Disc,
}

/// RGB light as real, orthonormal harmonics: index `l (l + 1) + m`, no Condon-Shortley sign.
#[repr(C)]
pub struct Harmonics {
    /// 9 or 16.
    pub count: u32,
    /// The coefficients.
    pub coefficients: [Vec3; 16],
}

fn bands(count: u32) -> Result<Bands> {
    Error::require(matches!(count, 9 | 16), "the number of coefficients", "9 or 16")?;
    Ok(if count == 9 { Bands::L2 } else { Bands::L3 })
}

impl Harmonics {
    pub(crate) fn get(&self) -> Result<Sh> {
        Ok(Sh { bands: bands(self.count)?, all: self.coefficients })
    }
}

impl From<Sh> for Harmonics {
    fn from(sh: Sh) -> Self {
        Self { count: sh.bands.coefficients() as u32, coefficients: sh.all }
    }
}

fn change(sh: Option<&mut Harmonics>, work: impl FnOnce(Sh) -> Result<Sh>) -> Status {
    call(|| {
        let sh = given!(sh);
        work(sh.get()?).map(|changed| *sh = changed.into())
    })
}

fn project(
    jobs: Option<&Jobs>,
    count: u32,
    source: Source,
    directions: &[Vec3],
    radiance: Input,
) -> Result<Harmonics> {
    Sh::project(cpu(jobs), bands(count)?, source, directions, &radiance.read("radiance")?)
        .map(Into::into)
}

/// Draw number `draw` of `item`: 32 random bits that depend on nothing else.
#[unsafe(no_mangle)]
pub extern "C" fn ghl_random_bits(seed: u32, item: u32, draw: u32) -> u32 {
    sampling::random_bits(seed, item, draw)
}

/// The same, from 0 up to 1.
#[unsafe(no_mangle)]
pub extern "C" fn ghl_random_unit(seed: u32, item: u32, draw: u32) -> f32 {
    sampling::random_unit(seed, item, draw)
}

/// Fills `GhlVec3` points evenly over a `GhlLattice`, and gives the solid angle or area of each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ghl_fibonacci(
    jobs: Option<&Jobs>,
    lattice: u32,
    points: Output,
    result: Option<&mut MaybeUninit<f32>>,
) -> Status {
    call_for(result, || {
        let lattice = choose(
            "the lattice",
            lattice,
            &[Fibonacci::Sphere, Fibonacci::Hemisphere, Fibonacci::Disc],
        )?;
        points.write("points", |points| lattice.fill(cpu(jobs), points))?;
        Ok(lattice.weight(points.count as u32))
    })
}

/// Writes `count` floats, 9 or 16, as one element for each unit `GhlVec3`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ghl_sh_basis(
    jobs: Option<&Jobs>,
    count: u32,
    directions: Input,
    results: Output,
) -> Status {
    call(|| {
        let (bands, directions) = (bands(count)?, directions.read("directions")?);
        let fill = |results: &mut [f32]| sh::basis_batch(cpu(jobs), bands, &directions, results);
        match bands {
            Bands::L2 => {
                results.write::<[f32; 9], _>("results", |results| fill(results.as_flattened_mut()))
            }
            Bands::L3 => {
                results.write::<[f32; 16], _>("results", |results| fill(results.as_flattened_mut()))
            }
        }
    })
}

/// Projects samples: unit `GhlVec3` directions, and `GhlVec3` radiance times solid angle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ghl_sh_project_samples(
    jobs: Option<&Jobs>,
    count: u32,
    directions: Input,
    radiance: Input,
    result: Option<&mut MaybeUninit<Harmonics>>,
) -> Status {
    call_for(result, || {
        project(
            jobs,
            count,
            Source::Samples(directions.count),
            &directions.read("directions")?,
            radiance,
        )
    })
}

/// Projects `GhlVec3` texels whose top row is +Y, with `u = atan2(z, x) / 2 pi + 0.5`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ghl_sh_project_map(
    jobs: Option<&Jobs>,
    count: u32,
    width: u32,
    height: u32,
    radiance: Input,
    result: Option<&mut MaybeUninit<Harmonics>>,
) -> Status {
    call_for(result, || {
        project(jobs, count, Source::Equirectangular(Size::new(width, height)?), &[], radiance)
    })
}

/// Projects six faces of `GhlVec3` texels, in the order and layout of OpenGL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ghl_sh_project_cube(
    jobs: Option<&Jobs>,
    count: u32,
    side: u32,
    radiance: Input,
    result: Option<&mut MaybeUninit<Harmonics>>,
) -> Status {
    call_for(result, || project(jobs, count, Source::Cube(side), &[], radiance))
}

/// Adds a distant light in a unit direction.
#[unsafe(no_mangle)]
pub extern "C" fn ghl_sh_add_light(
    sh: Option<&mut Harmonics>,
    toward: Vec3,
    color: Vec3,
) -> Status {
    change(sh, |mut sh| {
        sh.add_light(toward, color);
        Ok(sh)
    })
}

/// Turns the light by a rotation, given as its columns.
#[unsafe(no_mangle)]
pub extern "C" fn ghl_sh_rotate(sh: Option<&mut Harmonics>, x: Vec3, y: Vec3, z: Vec3) -> Status {
    change(sh, |sh| Ok(sh.rotated(&Mat3::from_cols(x, y, z))))
}

/// Blurs the light just enough that none is negative. The energy stays.
#[unsafe(no_mangle)]
pub extern "C" fn ghl_sh_dering(sh: Option<&mut Harmonics>) -> Status {
    change(sh, |sh| Ok(sh.deringed(cpu(None))))
}

/// Converts to or from the convention with the Condon-Shortley sign.
#[unsafe(no_mangle)]
pub extern "C" fn ghl_sh_flip_signs(sh: Option<&mut Harmonics>) -> Status {
    change(sh, |sh| Ok(sh.with_other_signs()))
}

/// Writes the `GhlVec3` light from each unit `GhlVec3`. Ringing can make it negative.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ghl_sh_radiance(
    jobs: Option<&Jobs>,
    sh: Option<&Harmonics>,
    directions: Input,
    results: Output,
) -> Status {
    call(|| {
        results.write("results", |results| {
            given!(sh).get()?.radiance_batch(
                cpu(jobs),
                &directions.read("directions")?,
                f32::NEG_INFINITY,
                results,
            )
        })
    })
}

/// Writes the `GhlVec3` light on a surface with each unit `GhlVec3` normal; never negative.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ghl_sh_irradiance(
    jobs: Option<&Jobs>,
    sh: Option<&Harmonics>,
    normals: Input,
    results: Output,
) -> Status {
    call(|| {
        results.write("results", |results| {
            given!(sh).get()?.convolved().radiance_batch(
                cpu(jobs),
                &normals.read("normals")?,
                0.0,
                results,
            )
        })
    })
}
