//! The basis of spherical harmonics, and projection of maps onto it.

use crate::case::{Case, Job, grouped, job};
use anyhow::Result;
use ghostlight_core::sh::{Bands, Sh, Source};
use ghostlight_core::{frame::Size, glam::Vec3};
use ghostlight_scenes::backend::{AnyBackend, Backend};
use ghostlight_scenes::{builtin::Draws, checksum, with_backend};

/// The bands, and the number of directions, of each basis case.
pub const BASES: [(Bands, usize); 4] =
    [(Bands::L2, 1000), (Bands::L3, 1000), (Bands::L2, 1_000_000), (Bands::L3, 1_000_000)];
/// The height of each map.
pub const MAP_HEIGHTS: [u32; 3] = [32, 512, 4096];

/// Random unit directions.
pub fn directions(count: usize) -> Vec<Vec3> {
    (0..count).map(|index| Draws::new(31, index).direction()).collect()
}

/// Random radiance.
pub fn texels(size: Size) -> Vec<Vec3> {
    (0..size.pixels()).map(|index| Draws::new(32, index).in_cube().abs()).collect()
}

/// A basis case's name.
pub fn basis_name(bands: Bands, count: usize) -> String {
    format!("{bands:?} basis, {} directions", grouped(count))
}

/// A projection case's name.
pub fn projection_name(size: Size) -> String {
    format!("L2 projection, {size}")
}

fn basis_job<B: Backend>(backend: B, bands: Bands, count: usize) -> Result<Box<dyn Job>> {
    let directions = backend.adopt(directions(count))?;
    Ok(job(
        (backend.buffer(count * bands.coefficients())?, backend),
        move |(results, backend)| backend.basis(bands, &directions, results).and(backend.finish()),
        |(results, backend)| Ok(checksum(&backend.download(results)?)),
    ))
}

fn projection_job<B: Backend>(backend: B, size: Size) -> Result<Box<dyn Job>> {
    let (none, texels) = (backend.buffer(0)?, backend.adopt(texels(size))?);
    Ok(job(
        (backend.projector()?, Sh::zero(Bands::L2)),
        move |(projector, sh)| {
            *sh = B::project(projector, Bands::L2, Source::Equirectangular(size), &none, &texels)?;
            Ok(())
        },
        |(_, sh)| Ok(checksum(sh.coefficients())),
    ))
}

pub(super) fn cases() -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for (bands, count) in BASES {
        let prepare = move |device| with_backend!(AnyBackend::open(device)?, backend => basis_job(backend, bands, count));
        let case = Case::new("sh", basis_name(bands, count), prepare);
        cases.push(
            case.handling(count, "directions", 4 * (3 + bands.coefficients()))
                .computing(if bands == Bands::L2 { 16 } else { 37 }),
        );
    }
    for height in MAP_HEIGHTS {
        let size = Size::new(2 * height, height)?;
        let prepare = move |device| with_backend!(AnyBackend::open(device)?, backend => projection_job(backend, size));
        let case = Case::new("sh", projection_name(size), prepare);
        cases.push(
            case.handling(size.pixels(), "texels", size_of::<Vec3>()).quick_if(height == 512),
        );
    }
    Ok(cases)
}
