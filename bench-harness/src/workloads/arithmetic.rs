//! The FP32 ceiling: independent chains of a multiplication and an addition. They are not fused,
//! since the same-bits rule keeps every routine from fusing.

use crate::case::{Job, job};
use anyhow::Result;
use fearless_simd::{Level, dispatch, prelude::*};
use ghostlight_core::{frame::Size, math::linear_to_srgb, ray::ghost::Ghost};
use ghostlight_gpu::EffectFrame;
use ghostlight_scenes::backend::{AnyBackend, Memory, Rays};
use ghostlight_scenes::{Device, checksum};
use rayon::prelude::*;

const SIDE: usize = 1024;
const CHAINS: usize = 12;
const ROUNDS: usize = 256;
/// The operations of one run.
pub(super) const FLOPS: usize = SIDE * SIDE * CHAINS * ROUNDS * 2;

const KERNEL: &str = "
float3 effect(gl_pixel pixel) {
    float chains[CHAINS], sum = 0.0f;
    #pragma unroll
    for (int chain = 0; chain < CHAINS; chain++) chains[chain] = (pixel.position.x + (float)chain) * 0x1p-14f;
    #pragma unroll 8
    for (int round = 0; round < ROUNDS; round++)
        #pragma unroll
        for (int chain = 0; chain < CHAINS; chain++) chains[chain] = chains[chain] * 0.999f + 1e-4f;
    #pragma unroll
    for (int chain = 0; chain < CHAINS; chain++) sum += chains[chain];
    return sum;
}";

#[inline(always)]
fn compute_row<S: Simd>(simd: S, row: &mut [f32]) {
    for (left, sums) in (0..).step_by(S::f32s::LEN).zip(row.chunks_exact_mut(S::f32s::LEN)) {
        let mut chains = [S::f32s::from_fn(simd, |lane| (left + lane) as f32 + 0.5); CHAINS];
        for (index, chain) in chains.iter_mut().enumerate() {
            *chain = (*chain + index as f32) * (1.0 / 16_384.0);
        }
        for _ in 0..ROUNDS {
            for chain in &mut chains {
                *chain = *chain * 0.999 + 1e-4;
            }
        }
        let mut sum = S::f32s::splat(simd, 0.0);
        for chain in chains {
            sum += chain;
        }
        sum.store_slice(sums);
    }
}

pub(super) fn prepare(device: Device) -> Result<Box<dyn Job>> {
    let gpu = match AnyBackend::open(device)? {
        AnyBackend::OpenCl(gpu) => gpu,
        AnyBackend::Host(cpu) => {
            let compute = move |sums: &mut Vec<f32>| {
                sums.par_chunks_mut(SIDE).for_each(
                    |row| dispatch!(Level::from(cpu.level), simd => compute_row(simd, row)),
                );
                Ok(())
            };
            let pixel = |&sum: &f32| {
                ((linear_to_srgb(sum).clamp(0.0, 1.0) * 255.0 + 0.5) as u32 * 0x01_0101)
                    | 0xff00_0000
            };
            return Ok(job(vec![0.0; SIDE * SIDE], compute, move |sums| {
                Ok(checksum(&sums.iter().map(pixel).collect::<Vec<_>>()))
            }));
        }
    };
    let size = Size::new(SIDE as u32, SIDE as u32)?;
    let frame = EffectFrame {
        rays: Ghost::CAMERA.pixel_rays(size)?,
        time: 0.0,
        glow: 0.0,
        sliders: Default::default(),
    };
    let effect = gpu.effect(
        "the FP32 ceiling",
        &format!("#define CHAINS {CHAINS}\n#define ROUNDS {ROUNDS}{KERNEL}"),
    )?;
    Ok(job(
        (effect, gpu.buffer(size.pixels())?),
        move |(effect, pixels)| {
            gpu.render_effect(effect, &frame, size, 1, pixels).and(Memory::finish(&gpu))
        },
        |(_, pixels)| Ok(checksum(&pixels.to_vec()?)),
    ))
}
