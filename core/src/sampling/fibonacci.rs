//! Fibonacci lattices: points that cover a shape evenly, each standing for an equal share of it.

use crate::executor::for_each;
use crate::math::elementary::sin_cos;
use crate::math::lanes::{Simd, Uints, lanes};
use crate::math::vector::Vecs;
use crate::{Cpu, Error};
use core::f32::consts::{PI, TAU};
use fearless_simd::Fallback;
use glam::Vec3;

const POINTS_PER_JOB: usize = 16_384;

/// A shape of unit radius about the origin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fibonacci {
    /// The sphere, from +Y down.
    Sphere,
    /// Its half above the XZ plane.
    Hemisphere,
    /// The disc in the XZ plane, from its centre out.
    Disc,
}

impl Fibonacci {
    /// The solid angle, or the area, that each of `count` points stands for.
    pub fn weight(self, count: u32) -> f32 {
        [4.0 * PI, 2.0 * PI, PI][self as usize] / count as f32
    }

    /// Point `index` of `count`.
    pub fn point(self, index: u32, count: u32) -> Vec3 {
        self.fibonacci_point(Uints::splat(Fallback::new(), index), count).lane(0)
    }

    /// Refuses more points than the lattice can tell apart.
    pub fn check_count(count: usize) -> Result<u32, Error> {
        Error::require(count <= 1 << 28, "the number of points", "at most 2^28")
            .map(|()| count as u32)
    }

    /// Fills `points` with a lattice of as many.
    pub fn fill(self, cpu: Cpu<'_>, points: &mut [Vec3]) -> Result<(), Error> {
        let count = Self::check_count(points.len())?;
        for_each(cpu.executor, points.chunks_mut(POINTS_PER_JOB).enumerate(), |(job, points)| {
            fearless_simd::dispatch!(cpu.level.0, simd => self.fill_part(simd, job * POINTS_PER_JOB, count, points));
        });
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn fill_part<S: Simd>(self, simd: S, first: usize, count: u32, points: &mut [Vec3]) {
        for (index, points) in (first..).step_by(lanes::<S>()).zip(points.chunks_mut(lanes::<S>()))
        {
            self.fibonacci_point(Uints::indices(simd) + index as u32, count).store(points);
        }
    }

    #[inline(always)]
    pub(crate) fn fibonacci_point<S: Simd>(self, index: Uints<S>, count: u32) -> Vecs<S> {
        // The golden angle is kept in whole 2^-32 turns and a rest, since a float's multiples of
        // it would fall into spokes after some thousands.
        let turn = index * 0x9e37_79b9 + (index.to_float() * 0.497_230_3).truncate();
        let (sin, cos) = sin_cos(turn.to_float() * (TAU / 4_294_967_296.0));
        // The shares before and after the point, each exact near its own pole.
        let scale = 0.5 / count as f32;
        let (before, after) = (
            ((index << 1) + 1).to_float() * scale,
            (((count - index) << 1) - 1).to_float() * scale,
        );
        let (ring2, y) = match self {
            Self::Sphere => (before * after * 4.0, after - before),
            Self::Hemisphere => (before * (after + 1.0), after),
            Self::Disc => (before, before * 0.0),
        };
        Vecs::new(ring2.sqrt() * cos, y, ring2.sqrt() * sin)
    }
}
