//! The shared C library against the Rust calls that it wraps, where its own cost shows most.

use crate::table::{Table, time};
use anyhow::{Result, ensure};
use ghostlight_bench::workloads::skin::{COUNTS, Input, name};
use ghostlight_core::Cpu;
use ghostlight_core::mesh::{Skin, Vertices, VerticesMut};
use ghostlight_core::ray::{Bvh, Geometry, Hit, Ray, Sphere};
use ghostlight_scenes::builtin::Draws;
use libloading::{Library, library_filename};
use std::{ffi::c_void, hint::black_box, ptr::null};

type Pointer = *const c_void;

#[repr(C)]
struct Span(Pointer, usize, usize);

fn input<T>(values: &[T]) -> Span {
    Span(values.as_ptr().cast(), values.len(), 0)
}

fn output<T>(values: &mut [T]) -> Span {
    Span(values.as_mut_ptr().cast(), values.len(), 0)
}

fn succeeded(status: u32) -> Result<()> {
    ensure!(status == 0, "the C call failed");
    Ok(())
}

/// The least of some medians of each, taken in turn, since the difference sought is small.
fn add(
    table: &mut Table,
    case: &str,
    mut c: impl FnMut() -> Result<()>,
    mut rust: impl FnMut() -> Result<()>,
) -> Result<()> {
    let mut best = [f64::INFINITY; 2];
    for _ in 0..4 {
        best = [best[0].min(time(&mut c)?), best[1].min(time(&mut rust)?)];
    }
    table.add(&format!("{case}, through C"), "the Rust call", best[0], best[1], None);
    Ok(())
}

pub fn run(table: &mut Table) -> Result<()> {
    if !table.on_cpu() || !table.wants("through C") {
        return Ok(());
    }
    // SAFETY: the signatures are the header's, and every buffer outlives its call.
    unsafe {
        let (library, mut object) = (Library::new(library_filename("ghostlight"))?, null());
        if table.workload == "rays" {
            let new = library
                .get::<extern "C" fn(Pointer, Span, Span, Span, &mut Pointer) -> u32>(
                    "ghl_tree_new",
                )?;
            let closest = library
                .get::<extern "C" fn(Pointer, &Ray, &mut Hit) -> u32>("ghl_tree_closest_one")?;
            let spheres: Vec<_> =
                (0..1000).map(|index| Sphere::new(Draws::new(1, index).in_cube(), 0.05)).collect();
            let rays: Vec<_> = (0..10_000)
                .map(|index| {
                    Ray::new(Draws::new(2, index).in_cube(), Draws::new(3, index).direction())
                })
                .collect();
            succeeded(new(
                null(),
                input(&spheres),
                input::<u8>(&[]),
                input::<u8>(&[]),
                &mut object,
            ))?;
            let (bvh, mut hit) =
                (Bvh::build(Cpu::serial(), Geometry::of_spheres(&spheres))?, Hit::MISS);
            let rust = || {
                black_box(rays.iter().filter_map(|ray| bvh.closest(ray)).count());
                Ok(())
            };
            return add(
                table,
                "10,000 single rays",
                || rays.iter().try_for_each(|ray| succeeded(closest(object, ray, &mut hit))),
                rust,
            );
        }
        let new =
            library.get::<extern "C" fn(Span, usize, &mut Pointer) -> u32>("ghl_weights_new")?;
        let pose = library
            .get::<extern "C" fn(Pointer, Pointer, Span, Span, Span, Span, Span) -> u32>(
                "ghl_skin",
            )?;
        for count in COUNTS.into_iter().take(2) {
            let Input { palette, influences, rest } = Input::new(count);
            let ([mut a, mut b], [mut c, mut d], skin) =
                (rest.clone(), rest.clone(), Skin::new(&influences, 1)?);
            succeeded(new(input(&influences), 1, &mut object))?;
            let through_c = || {
                succeeded(pose(
                    null(),
                    object,
                    input(&palette),
                    input(&rest[0]),
                    input(&rest[1]),
                    output(&mut a),
                    output(&mut b),
                ))
            };
            let from = Vertices { positions: &rest[0], normals: &rest[1] };
            add(table, &name(count), through_c, || {
                Ok(skin.apply(
                    Cpu::serial(),
                    &palette,
                    from,
                    VerticesMut { positions: &mut c, normals: &mut d },
                )?)
            })?;
            ensure!((a, b) == (c, d), "the C call gives other vertices");
        }
    }
    Ok(())
}
