//! Light for instances: the sky's from nearby probes, and the sun's by a ray.

use super::{Packed36, ProbeField};
use crate::executor::for_each_with;
use crate::math::color::pack_bytes;
use crate::math::lanes::{Floats, MAX_LANES, Mask, Simd, Uints, lanes};
use crate::math::vector::Vecs;
use crate::mesh::{CULLED, Instance};
use crate::ray::Bvh;
use crate::ray::block::{BLOCK, Column, RayBlock, RaySet};
use crate::ray::bvh::{Query, Scratch};
use crate::ray::primitive::Rays;
use crate::sampling::random::mix;
use crate::sky::SkyLight;
use crate::{Cpu, Error};
use bytemuck::{Pod, Zeroable};
use fearless_simd::dispatch;
use glam::Vec3;

const RECEIVERS_PER_JOB: usize = 2048;

/// Up to four probes that can be seen from a place; see [`bind`](super::bind).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Binding(pub [u32; 4]);

impl Binding {
    /// Fills a place that has no probe. So does any other index past the last probe.
    pub const NONE: u32 = u32::MAX;
}

/// Things to light, at their positions.
#[derive(Clone, Copy, Debug)]
pub struct Receivers<'a> {
    /// The things.
    pub instances: &'a [Instance],
    /// Their levels, or none. A [`CULLED`] one keeps the light that it had.
    pub levels: &'a [u8],
    /// One for each run of instances; see [`ReceiverLight::sharing_bits`].
    pub bindings: &'a [Binding],
}

/// How to light receivers, on any back end.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct ReceiverLight {
    /// The sun and the clouds.
    pub sky: SkyLight,
    /// The radiance of a white, level surface that a result of 255 stands for, such as
    /// [`SkyLight::most_ambient`].
    pub full_sky: Vec3,
    /// How far above its position an instance is lit, times its scale.
    pub lift: f32,
    /// Runs of 2 to this power neighbouring instances share a binding, each with its own weights.
    pub sharing_bits: u32,
}

impl ReceiverLight {
    /// Checks the numbers of instances, levels, bindings and results.
    pub fn check_lens(
        &self,
        [instances, levels, bindings, lights]: [usize; 4],
    ) -> Result<(), Error> {
        Error::require(self.sharing_bits <= 16, "sharing_bits", "at most 16")?;
        Error::require_len("levels", levels, if levels == 0 { 0 } else { instances })?;
        Error::require_len("bindings", bindings, instances.div_ceil(1 << self.sharing_bits))?;
        Error::require_len("lights", lights, instances)
    }
}

/// The radiance of a white, level surface: only coefficients 0, 1, 6 and 8 bear on it.
#[inline(always)]
fn upward_light<S: Simd>(simd: S, probes: &[&Packed36]) -> Vecs<S> {
    let mut words = [Uints::splat(simd, 0); 9];
    for index in [0, 1, 2, 3, 4, 6, 8] {
        words[index] = Uints::gather(
            simd,
            #[inline(always)]
            |lane| probes[lane].0[index],
        );
    }
    Packed36::energies(&words)
        * (Packed36::ratios(words[1]) * 0.325_735
            - Packed36::ratios(words[6]) * 0.078_847_89
            - Packed36::ratios(words[8]) * 0.136_568_56
            + 0.282_094_8)
}

impl ProbeField {
    /// Fills `lights` as the rasteriser takes them: red, green and blue of the sky, and the share
    /// of the sun that occluders and clouds let through, each out of 255.
    pub fn light(
        &self,
        cpu: Cpu<'_>,
        occluders: &Bvh,
        light: &ReceiverLight,
        receivers: Receivers<'_>,
        lights: &mut [[u8; 4]],
    ) -> Result<(), Error> {
        light.check_lens([
            receivers.instances.len(),
            receivers.levels.len(),
            receivers.bindings.len(),
            lights.len(),
        ])?;
        let jobs = lights.chunks_mut(RECEIVERS_PER_JOB).enumerate();
        for_each_with(
            cpu.executor,
            jobs,
            <(RayBlock, Scratch)>::zeroed,
            |(block, scratch), (job, lights)| {
                let first = job * RECEIVERS_PER_JOB;
                let mut visible = (first..first + lights.len())
                    .filter(|&index| receivers.levels.get(index) != Some(&CULLED));
                let (mut indices, mut results) = (Column::zeroed(), Column::zeroed());
                loop {
                    let count = indices
                        .0
                        .iter_mut()
                        .zip(&mut visible)
                        .map(|(slot, index)| *slot = index as u32)
                        .count();
                    dispatch!(cpu.level.0, simd => self.light_block(simd, light, &receivers, &indices, count, block, &mut results));
                    occluders.trace(Query::Any, block, RaySet::first(count), scratch);
                    for ((&index, result), &blocker) in
                        indices.0[..count].iter().zip(results.0).zip(&block.primitive.0)
                    {
                        lights[index as usize - first] =
                            (if blocker == u32::MAX { result } else { result & 0xff_ffff })
                                .to_le_bytes();
                    }
                    if count < BLOCK {
                        break;
                    }
                }
            },
        );
        Ok(())
    }

    /// Lights receivers as if nothing hid the sun, and aims their rays at it.
    #[inline(always)]
    #[allow(clippy::too_many_arguments)]
    fn light_block<S: Simd>(
        &self,
        simd: S,
        light: &ReceiverLight,
        receivers: &Receivers<'_>,
        indices: &Column,
        count: usize,
        block: &mut RayBlock,
        results: &mut Column,
    ) {
        const DARK: Packed36 = Packed36([0; 9]);
        for at in (0..count).step_by(lanes::<S>()) {
            let (own, mut places) = (&indices.0[at..at + lanes::<S>()], [Vec3::ZERO; MAX_LANES]);
            for (place, &index) in places.iter_mut().zip(own) {
                let instance = &receivers.instances[index as usize];
                *place =
                    instance.position.with_y(instance.position.y + instance.scale * light.lift);
            }
            let (point, mut sum, mut total) =
                (Vecs::load(simd, &places), Vecs::zero(simd), Floats::splat(simd, 0.0));
            for slot in 0..4 {
                let (mut probes, mut bound) = ([&DARK; MAX_LANES], 0);
                for (lane, &index) in own.iter().enumerate() {
                    let probe =
                        receivers.bindings[(index >> light.sharing_bits) as usize].0[slot] as usize;
                    if let Some((packed, &position)) =
                        self.packed().get(probe).zip(self.positions().get(probe))
                    {
                        (probes[lane], places[lane], bound) = (packed, position, bound | 1 << lane);
                    }
                }
                let offset = Vecs::load(simd, &places) - point;
                let weight =
                    (1.0 / (offset.dot(offset) + 1e-6)).only(Mask::from_bits(simd, bound), 0.0);
                (sum, total) = (sum + upward_light(simd, &probes) * weight, total + weight);
            }
            let sky = sum * (1.0 / total.max(1e-30)) * light.full_sky.recip();
            results.set_uints(at, pack_bytes(sky, light.sky.cloud_shadow(point)));
            // Each receiver sees its own point of a widened sun, which dithers shadows' edges.
            let jitter = Vecs::from_bytes(mix(indices.uints(simd, at))) - 0.5;
            block.start(
                at,
                &Rays::from(point, jitter * 0.04 + light.sky.sun_direction),
                Floats::splat(simd, f32::INFINITY),
            );
        }
    }
}
