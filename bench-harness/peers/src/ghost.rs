//! The ghost scene as one would first write it: a glam loop, and an OpenCL kernel on PoCL.

use crate::table::{Table, check_agreement, pixels_within, time};
use crate::whitted::{our_pixels, pack};
use anyhow::{Context, Result};
use ghostlight_bench::workloads::frames::{GHOST_SIZES, TIME};
use ghostlight_core::{frame::Size, ray::ghost::Ghost};
use glam::{Vec3A, vec3a};
use rayon::prelude::*;

fn wave(x: f32) -> f32 {
    let centred = x - 2.0 * (x * 0.5).round_ties_even();
    centred * 4.0 * (1.0 - centred.abs())
}

fn hash(mut x: u32) -> u32 {
    x = (x ^ (x >> 16)).wrapping_mul(0x7feb_352d);
    x = (x ^ (x >> 15)).wrapping_mul(0x846c_a68b);
    x ^ (x >> 16)
}

/// What does not change from pixel to pixel.
#[derive(Clone, Copy)]
struct Setup {
    to_center: Vec3A,
    pitch: f32,
    halo: f32,
    drift: f32,
    star_radius: f32,
}

fn color(setup: &Setup, d: Vec3A) -> Vec3A {
    let nearest2 = (setup.to_center - d * setup.to_center.dot(d)).length_squared() / 6.25;
    let beyond = (nearest2 - 1.0).max(0.0);
    let (fade, cover) = (1.0 / (1.0 + beyond * 2.5), (1.0 - beyond * 30.0).max(0.0).powi(2));
    let (fresnel, glow) = if nearest2 < 1.0 {
        let cosine = (1.0 - nearest2).sqrt();
        ((1.0 - cosine).powf(2.5), (-cosine).exp())
    } else {
        (1.0, 1.0)
    };
    let swirl = wave(d.dot(vec3a(1.1, 0.9, 0.7)) + setup.drift);
    let curl = wave(d.dot(vec3a(2.3, -1.7, -1.3)) + swirl * 0.25 - setup.drift);
    let wisps = wave(d.y * 3.1 + swirl * 0.3 + curl * 0.22 + setup.drift) * 0.2 + curl * 0.1;
    let fog = (0.5 - d.y * 0.8 + wisps * 0.6).max(0.0).powi(2);
    let p = d * 44.0 + 64.5;
    let [x, y, z, magnitude] =
        hash(p.x as u32 | (p.y as u32) << 8 | (p.z as u32) << 16).to_le_bytes().map(f32::from);
    let offset = p.fract() - (vec3a(x, y, z) * (0.5 / 255.0) + 0.25);
    let spot = (1.0 - offset.length_squared() / setup.star_radius.powi(2)).max(0.0);
    let stars =
        (spot * magnitude / 255.0).powi(2) * (0.07 / setup.star_radius) * (1.0 - fog).max(0.0);
    let background = vec3a(0.075, 0.125, 0.2) * (fog * (0.75 + fade * setup.halo * 1.6))
        + vec3a(0.7, 0.82, 1.0) * stars
        + vec3a(0.008, 0.014, 0.034);
    let opacity = 0.12 + 0.8 * fresnel;
    background * (1.0 - opacity * cover)
        + vec3a(0.55, 0.85, 1.0) * ((opacity + 0.25 * glow) * cover)
        + vec3a(0.12, 0.42, 1.0) * (fresnel * (fade * 0.3 + fade.powi(4) * 0.7) * setup.halo)
}

fn glam_loop(setup: &Setup, size: Size, pixels: &mut [u32]) {
    pixels.par_chunks_mut(size.width() as usize).enumerate().for_each(|(y, row)| {
        for (x, pixel) in row.iter_mut().enumerate() {
            let right = (x as f32 + 0.5 - size.width() as f32 * 0.5) * setup.pitch;
            let up = (size.height() as f32 * 0.5 - y as f32 - 0.5) * setup.pitch;
            let noise = (x as u32)
                .wrapping_mul(0xc13f_a9a9)
                .wrapping_add((y as u32).wrapping_mul(0x91e1_0da5));
            *pixel = pack(
                color(setup, vec3a(right, up, -1.0).normalize())
                    + noise as i32 as f32 * (0.99 / 255.0 / 4_294_967_296.0),
            );
        }
    });
}

/// Times the kernel alone, and reads its picture afterwards.
fn pocl_kernel(setup: &Setup, size: Size, pixels: &mut [u32]) -> Result<f64> {
    // Asked through our own list first, which does not stall when there is no platform.
    "portable computing"
        .parse::<ghostlight_scenes::DeviceChoice>()
        .map_err(anyhow::Error::msg)?
        .named()?;
    let is_pocl =
        |platform: &ocl::Platform| platform.name().is_ok_and(|name| name.contains("Portable"));
    let platform =
        ocl::Platform::list().into_iter().find(is_pocl).context("PoCL is not installed")?;
    let queue = ocl::ProQue::builder()
        .platform(platform)
        .src(include_str!("ghost.cl"))
        .dims((size.width(), size.height()))
        .build()?;
    let buffer = queue.create_buffer::<u32>()?;
    let mut builder = queue.kernel_builder("ghost");
    builder.arg(&buffer).arg(ocl::prm::Float3::from(setup.to_center.to_array()));
    let kernel =
        builder.arg(setup.pitch).arg(setup.halo).arg(setup.drift).arg(setup.star_radius).build()?;
    let milliseconds = time(|| {
        // SAFETY: the kernel writes one pixel of the buffer for each work item.
        unsafe { kernel.enq()? };
        Ok(queue.finish()?)
    })?;
    buffer.read(pixels).enq()?;
    Ok(milliseconds)
}

pub fn run(table: &mut Table) -> Result<()> {
    for (width, height) in GHOST_SIZES {
        let size = Size::new(width, height)?;
        let case = size.to_string();
        if !table.wants(&case) {
            continue;
        }
        if !table.on_cpu() {
            table.add_read_back_rows(&case)?;
            continue;
        }
        let (ghost, pitch) =
            (Ghost::at_time(TIME), 2.0 * (Ghost::CAMERA.fov_y * 0.5).tan() / height as f32);
        let setup = Setup {
            to_center: (ghost.sphere.center - Ghost::CAMERA.position).into(),
            pitch,
            halo: 0.5 + 0.2 * ghost.breath,
            drift: ghost.drift,
            star_radius: (pitch * 44.0 * 1.6).clamp(0.07, 0.25),
        };
        let (expected, mut pixels, mut job) =
            (our_pixels(table, size)?, vec![0; size.pixels()], table.our_job(&case)?);
        let ours = time(|| job.compute())?;
        let plain = time(|| {
            glam_loop(&setup, size, &mut pixels);
            Ok(())
        })?;
        check_agreement("the glam loop", &expected, &pixels, 1e-4, pixels_within(1))?;
        table.add(&case, "scalar glam loop", ours, plain, None);
        pixels.fill(0);
        let pocl = pocl_kernel(&setup, size, &mut pixels)?;
        check_agreement("the PoCL kernel", &expected, &pixels, 1e-4, pixels_within(1))?;
        table.add(&case, "plain kernel on PoCL", ours, pocl, None);
    }
    Ok(())
}
