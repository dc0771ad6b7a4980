//! The basis against sphericart's C interface, and projection against numpy, on the CPU.

use crate::table::{Table, check_agreement, time};
use anyhow::Result;
use bytemuck::cast_slice;
use ghostlight_bench::workloads::{ceilings::copy_job, sh::*};
use ghostlight_core::sh::{Bands, Sh, Source, basis_batch};
use ghostlight_core::{Cpu, frame::Size, glam::Vec3};
use serde_json::json;

fn compare_basis(table: &mut Table, bands: Bands, count: usize) -> Result<()> {
    let (case, directions) = (basis_name(bands, count), directions(count));
    let mut expected = vec![0.0; count * bands.coefficients()];
    basis_batch(Cpu::serial(), bands, &directions, &mut expected)?;
    let (mut job, mut copy) =
        (table.our_job(&case)?, copy_job(table.device, 2 * (3 * count + expected.len()))?);
    let (ours, floor) = (time(|| job.compute())?, time(|| copy.compute())?);
    let settings = json!({"l_max": bands.coefficients().isqrt() - 1});
    let (theirs, values) =
        table.python()?.call::<f32>("harmonics.basis", settings, &[cast_slice(&directions)])?;
    check_agreement("sphericart", &expected, &values, 0.0, |a, b| (a - b).abs() < 1e-4)?;
    table.add(&case, "sphericart", ours, theirs, Some(floor));
    Ok(())
}

fn compare_projection(table: &mut Table, size: Size) -> Result<()> {
    let (case, texels) = (projection_name(size), texels(size));
    let expected =
        Sh::project(Cpu::serial(), Bands::L2, Source::Equirectangular(size), &[], &texels)?;
    let mut job = table.our_job(&case)?;
    let ours = time(|| job.compute())?;
    let settings = json!({"height": size.height()});
    let (theirs, values) =
        table.python()?.call::<Vec3>("harmonics.project", settings, &[cast_slice(&texels)])?;
    check_agreement("numpy", expected.coefficients(), &values, 0.0, |a, b| {
        a.abs_diff_eq(*b, 5e-3)
    })?;
    table.add(&case, "numpy", ours, theirs, None);
    Ok(())
}

pub fn run(table: &mut Table) -> Result<()> {
    for (bands, count) in BASES {
        if table.on_cpu() && table.wants(&basis_name(bands, count)) {
            compare_basis(table, bands, count)?;
        }
    }
    for height in MAP_HEIGHTS {
        let size = Size::new(2 * height, height)?;
        if table.on_cpu() && table.wants(&projection_name(size)) {
            compare_projection(table, size)?;
        }
    }
    Ok(())
}
