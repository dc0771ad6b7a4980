//! Probes, and their updates.

use super::{DIRECTIONS, Packed36, Step};
use crate::executor::for_each_with;
use crate::math::lanes::{Floats, Mask, Simd, Uints, first_lanes, lanes};
use crate::math::vector::Vecs;
use crate::ray::block::{Columns, RayBlock, RaySet};
use crate::ray::bvh::{Query, Scratch};
use crate::ray::primitive::Rays;
use crate::ray::{Bvh, in_range};
use crate::sampling::Fibonacci;
use crate::sh::project::{SLOTS, Sums, add_slots};
use crate::sh::{Bands, Sh};
use crate::{Cpu, Error};
use alloc::{vec, vec::Vec};
use bytemuck::Zeroable;
use fearless_simd::dispatch;
use glam::Vec3;

/// One word of the mask.
const PROBES_PER_JOB: usize = 32;

#[derive(Clone, Copy, Default)]
struct State {
    /// A bit for each direction in which the sky can be seen.
    open: u128,
    /// The drift since the last update.
    drift: Vec3,
}

/// Probes that hold the sky's light, without the sun, as occluders and clouds let it through.
pub struct ProbeField {
    positions: Vec<Vec3>,
    states: Vec<State>,
    packed: Vec<Packed36>,
    updated: Vec<u32>,
}

/// What all probes of a step share.
struct Surroundings<'a> {
    step: &'a Step,
    directions: Columns,
    clear: Columns,
}

impl ProbeField {
    /// The most probes.
    pub const MAX_PROBES: usize = 1 << 24;

    /// Refuses too many positions, and one that is not finite.
    pub fn check_positions(positions: &[Vec3]) -> Result<(), Error> {
        Error::require(
            positions.len() <= Self::MAX_PROBES,
            "the number of probes",
            "at most 2^24",
        )?;
        Error::require_each(positions, "probe", "be finite and within 1e12", |&position| {
            in_range(position)
        })
    }

    /// Dark probes.
    pub fn new(positions: &[Vec3]) -> Result<Self, Error> {
        Self::check_positions(positions)?;
        let count = positions.len();
        let (states, packed) = (vec![State::default(); count], vec![Packed36::default(); count]);
        Ok(Self {
            positions: positions.to_vec(),
            states,
            packed,
            updated: vec![0; count.div_ceil(32)],
        })
    }

    /// Where they are.
    pub fn positions(&self) -> &[Vec3] {
        &self.positions
    }

    /// Their light.
    pub fn packed(&self) -> &[Packed36] {
        &self.packed
    }

    /// Their light, to fill from another device's.
    pub fn packed_mut(&mut self) -> &mut [Packed36] {
        &mut self.packed
    }

    /// Which ones the last step updated: probe `i` is bit `i % 32` of word `i / 32`.
    pub fn updated(&self) -> &[u32] {
        &self.updated
    }

    /// Runs one step.
    pub fn update(&mut self, cpu: Cpu<'_>, occluders: &Bvh, step: &Step) {
        let mut around =
            Surroundings { step, directions: Columns::zeroed(), clear: Columns::zeroed() };
        dispatch!(cpu.level.0, simd => around.fill(simd));
        let probes = self
            .positions
            .chunks(PROBES_PER_JOB)
            .zip(self.states.chunks_mut(PROBES_PER_JOB))
            .zip(self.packed.chunks_mut(PROBES_PER_JOB));
        for_each_with(
            cpu.executor,
            probes.zip(&mut self.updated).enumerate(),
            <(RayBlock, Scratch)>::zeroed,
            |(block, scratch), (job, (((positions, states), packed), updated))| {
                *updated = 0;
                for (bit, ((&position, state), packed)) in
                    positions.iter().zip(states).zip(packed).enumerate()
                {
                    let index = (job * PROBES_PER_JOB + bit) as u32;
                    state.drift += step.drift;
                    let mut due = is_due(step, index, state, packed);
                    if index % step.occlusion_period == step.occlusion_turn
                        || (due && step.traces_changed != 0)
                    {
                        dispatch!(cpu.level.0, simd => around.aim(simd, position, block));
                        occluders.trace(Query::Any, block, RaySet::first(DIRECTIONS), scratch);
                        let open = block
                            .primitive
                            .0
                            .iter()
                            .rev()
                            .fold(0, |open, &id| open << 1 | u128::from(id == u32::MAX));
                        due |= core::mem::replace(&mut state.open, open) != open;
                    }
                    if due {
                        *packed = Packed36::new(
                            &dispatch!(cpu.level.0, simd => around.gather_light(simd, position, state.open)),
                        );
                        (state.drift, *updated) = (Vec3::ZERO, *updated | 1 << bit);
                    }
                }
            },
        );
    }
}

fn is_due(step: &Step, index: u32, state: &State, packed: &Packed36) -> bool {
    // Each probe's threshold is lowered by its own share, which spreads updates over the steps.
    let threshold =
        step.threshold * (1.0 - (index.wrapping_mul(0x9e37_79b9) >> 24) as f32 * (0.25 / 256.0));
    let seen = state.drift * (state.open.count_ones() as f32 * (1.0 / DIRECTIONS as f32));
    step.threshold < 0.0 || seen.cmpgt(packed.energy() * threshold).any()
}

impl Surroundings<'_> {
    #[inline(always)]
    fn fill<S: Simd>(&mut self, simd: S) {
        for at in (0..DIRECTIONS).step_by(lanes::<S>()) {
            let direction = Fibonacci::Sphere
                .fibonacci_point(Uints::indices(simd) + at as u32, DIRECTIONS as u32);
            self.directions.set(at, direction);
            self.clear.set(at, self.step.sky.clear_sky(direction));
        }
    }

    #[inline(always)]
    fn aim<S: Simd>(&self, simd: S, position: Vec3, block: &mut RayBlock) {
        for at in (0..DIRECTIONS).step_by(lanes::<S>()) {
            let rays = Rays::from(Vecs::splat(simd, position), self.directions.get(simd, at));
            block.start(at, &rays, Floats::splat(simd, f32::INFINITY));
        }
    }

    #[inline(always)]
    fn gather_light<S: Simd>(&self, simd: S, position: Vec3, open: u128) -> Sh {
        let (mut slots, weight) = ([[0.0; SLOTS]; 27], Fibonacci::Sphere.weight(DIRECTIONS as u32));
        for first in (0..SLOTS).step_by(lanes::<S>()) {
            let mut sums = Sums::<S, 9>::zero(simd);
            for at in (first..DIRECTIONS).step_by(SLOTS) {
                let bits = (open >> at) as u32 & first_lanes(lanes::<S>());
                if bits != 0 {
                    let direction = self.directions.get(simd, at);
                    let radiance = self.step.sky.under_clouds(
                        Vecs::splat(simd, position),
                        direction,
                        self.clear.get(simd, at),
                    );
                    sums.add(direction, (radiance * weight).only(Mask::from_bits(simd, bits), 0.0));
                }
            }
            sums.store(first, &mut slots);
        }
        let mut sh = Sh::zero(Bands::L2);
        for (coefficient, &[x, y, z]) in sh.all.iter_mut().zip(slots.as_chunks().0) {
            *coefficient = Vec3::new(add_slots(x), add_slots(y), add_slots(z));
        }
        sh
    }
}
