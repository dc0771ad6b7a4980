//! The rasteriser against Mesa's llvmpipe.

use crate::table::{Table, check_agreement, pixels_within, time};
use crate::whitted::our_pixels;
use anyhow::Result;
use bytemuck::cast_slice;
use ghostlight_bench::workloads::raster::KNOTS;
use ghostlight_core::{Rayon, frame::Size};
use ghostlight_scenes::backend::Host;
use ghostlight_scenes::builtin::{CIRCLE, CIRCLE_STRATEGIES};
use serde_json::json;

pub fn run(table: &mut Table) -> Result<()> {
    let case = CIRCLE_STRATEGIES[4];
    if !table.on_cpu() {
        return table.add_read_back_rows(case);
    }
    if table.wants(case) {
        let mut job = table.our_job(case)?;
        let ours = time(|| job.compute())?;
        let (theirs, pixels) = table.python()?.call(
            "llvmpipe.circle",
            json!({"segments": CIRCLE.segments, "radius": CIRCLE.radius}),
            &[],
        )?;
        check_agreement(
            "llvmpipe",
            &our_pixels(table, Size::new(800, 800)?)?,
            &pixels,
            0.02,
            pixels_within(2),
        )?;
        table.add(case, "llvmpipe", ours, theirs, None);
    }
    for knots in KNOTS {
        if !table.wants(&knots.name()) {
            continue;
        }
        let ((stage, mesh, instances), mut job) = (knots.content()?, table.our_job(&knots.name())?);
        let ours = time(|| job.compute())?;
        let inputs = [
            cast_slice(&mesh.positions),
            cast_slice(&mesh.colors),
            cast_slice(&mesh.triangles),
            cast_slice(&instances),
        ];
        let (theirs, pixels) = table.python()?.call(
            "llvmpipe.mesh",
            json!({"to_clip": stage.to_clip.to_cols_array()}),
            &inputs,
        )?;
        check_agreement(
            "llvmpipe",
            &knots.picture(&Host::new(&Rayon))?,
            &pixels,
            0.005,
            pixels_within(2),
        )?;
        table.add(&knots.name(), "llvmpipe", ours, theirs, None);
    }
    Ok(())
}
