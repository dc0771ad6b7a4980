//! The Whitted scene's shading on Embree.

use crate::embree::{self, Embree, Packet, Valid};
use crate::table::{Table, check_agreement, pixels_within, time};
use anyhow::Result;
use bytemuck::Zeroable;
use ghostlight_bench::workloads::frames::WHITTED_SIZES;
use ghostlight_core::frame::Size;
use ghostlight_core::ray::Ray;
use ghostlight_core::ray::trace::{Group, World};
use ghostlight_scenes::builtin::{WHITTED_CAMERA, whitted_world};
use ghostlight_scenes::{Quality, Renderer, Scene, View};
use glam::{Vec3, Vec3A};
use rayon::prelude::*;

const LIGHT: Vec3A = Vec3A::new(2.0, 3.0, 3.0);
const SKY: Vec3A = Vec3A::new(0.2, 0.7, 0.8);

/// Our picture of a built-in scene, with one sample a pixel.
pub fn our_pixels(table: &Table, size: Size) -> Result<Vec<u32>> {
    let scene = Scene::open(table.workload.as_ref())?;
    let view = View {
        size,
        time: ghostlight_bench::workloads::frames::TIME,
        quality: Quality::Samples(1),
        ..scene.view()
    };
    Ok(Renderer::new(scene.into(), table.device)?.render(&view)?.pixels.to_vec())
}

pub fn pack(color: Vec3A) -> u32 {
    let bytes = color.clamp(Vec3A::ZERO, Vec3A::ONE) * 255.0 + 0.5;
    0xff00_0000 | (bytes.x as u32) << 16 | (bytes.y as u32) << 8 | bytes.z as u32
}

fn shade<const N: usize>(
    scene: &embree::Scene<'_>,
    world: &World,
    coherent: bool,
    packets: &mut [Packet<N>; 2],
) -> [Vec3A; N] {
    let [rays, shadows] = packets;
    let (mut colors, mut lit, mut valid, mut weight) =
        ([Vec3A::ZERO; N], [Vec3A::ZERO; N], Valid([-1; N]), 1.0);
    for _ in 0..4 {
        scene.trace(false, coherent, &valid, rays);
        let mut facing = Valid([0; N]);
        for lane in 0..N {
            if valid.0[lane] == 0 {
                continue;
            }
            if rays.geometry[lane] == u32::MAX {
                colors[lane] += SKY * weight;
                valid.0[lane] = 0;
                continue;
            }
            let vector =
                |rows: &[[f32; N]; 3]| Vec3A::new(rows[0][lane], rows[1][lane], rows[2][lane]);
            let (id, direction) = (rays.primitive[lane] as usize, vector(&rays.direction));
            let (sphere, point) =
                (world.solids.spheres[id], vector(&rays.origin) + direction * rays.t_max[lane]);
            let normal = (point - Vec3A::from(sphere.center)) / sphere.radius;
            let point = point + normal * 2e-4;
            let strength = normal.dot((LIGHT - point).normalize());
            if strength > 0.0 {
                (facing.0[lane], lit[lane]) =
                    (-1, Vec3A::from(world.materials[id].color) * strength * weight);
                shadows.set(lane, &Ray::between(point.into(), LIGHT.into()));
            }
            rays.set(lane, &Ray::new(point.into(), direction.reflect(normal).into()));
        }
        if valid.0 == [0; N] {
            break;
        }
        if facing.0 != [0; N] {
            scene.trace(true, coherent, &facing, shadows);
            (0..N)
                .filter(|&lane| facing.0[lane] != 0 && shadows.t_max[lane] >= 0.0)
                .for_each(|lane| colors[lane] += lit[lane]);
        }
        weight *= 0.3;
    }
    colors
}

/// Draws in packets that are up to four pixels wide. Both sides must be multiples of four.
fn render<const N: usize>(
    scene: &embree::Scene<'_>,
    world: &World,
    size: Size,
    coherent: bool,
    pixels: &mut [u32],
) {
    let (width, across) = (size.width() as usize, N.min(4));
    let pitch = 2.0 * (WHITTED_CAMERA.fov_y * 0.5).tan() / size.height() as f32;
    pixels.par_chunks_mut(width * (N / across)).enumerate().for_each(|(band, pixels)| {
        let mut packets = [Packet::<N>::zeroed(); 2];
        for left in (0..width).step_by(across) {
            for lane in 0..N {
                let x = (left + lane % across) as f32 + 0.5 - width as f32 * 0.5;
                let y =
                    (band * (N / across) + lane / across) as f32 + 0.5 - size.height() as f32 * 0.5;
                packets[0].set(
                    lane,
                    &Ray::new(
                        WHITTED_CAMERA.position,
                        Vec3::new(x * pitch, -y * pitch, -1.0).normalize(),
                    ),
                );
            }
            for (lane, color) in shade(scene, world, coherent, &mut packets).into_iter().enumerate()
            {
                pixels[lane / across * width + left + lane % across] = pack(color);
            }
        }
    });
}

pub fn run(table: &mut Table) -> Result<()> {
    for (width, height) in WHITTED_SIZES {
        let size = Size::new(width, height)?;
        let case = size.to_string();
        if !table.wants(&case) {
            continue;
        }
        if !table.on_cpu() {
            table.add_read_back_rows(&case)?;
            continue;
        }
        let (embree, world) = (Embree::open()?, whitted_world());
        let scene = embree.build(world.geometry(Group::Solids), embree::HIGH_QUALITY)?;
        let (expected, mut pixels, mut best) =
            (our_pixels(table, size)?, vec![0; size.pixels()], f64::MAX);
        for render in
            [render::<1> as fn(&embree::Scene<'_>, &_, _, _, &mut _), render::<8>, render::<16>]
        {
            for coherent in [false, true] {
                best = best.min(time(|| {
                    render(&scene, &world, size, coherent, &mut pixels[..]);
                    Ok(())
                })?);
                check_agreement("Embree", &expected, &pixels, 5e-3, pixels_within(1))?;
            }
        }
        let mut job = table.our_job(&case)?;
        table.add(&case, "Embree 4", time(|| job.compute())?, best, None);
    }
    Ok(())
}
