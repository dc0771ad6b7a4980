//! The vertices of a circle, computed from their indices.

use crate::executor::for_each;
use crate::math::elementary::sin_cos;
use crate::math::lanes::{Floats, Simd, Uints, lanes, scalar};
use crate::math::vector::Vecs;
use crate::{Cpu, Error};
use bytemuck::{Pod, Zeroable};
use core::f32::consts::TAU;
use glam::Vec3;

const VERTICES_PER_JOB: usize = 16_384;

/// A circle about the origin in the XY plane. With `t = i / segments`, vertex `i` lies at the
/// angle `2 pi t`, and has the colour `((cos + 1) / 2, (sin + 1) / 2, t)`.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Circle {
    /// The number of vertices.
    pub segments: u32,
    /// The radius.
    pub radius: f32,
}

impl Circle {
    #[inline(always)]
    fn circle_vertex<S: Simd>(&self, index: Floats<S>) -> (Vecs<S>, Vecs<S>) {
        let t = index / self.segments as f32;
        let (sin, cos) = sin_cos(t * TAU);
        (
            Vecs::new(cos * self.radius, sin * self.radius, t * 0.0),
            Vecs::new((cos + 1.0) * 0.5, (sin + 1.0) * 0.5, t),
        )
    }

    /// The position of one vertex.
    pub fn position(&self, index: u32) -> Vec3 {
        self.circle_vertex(scalar(index as f32)).0.lane(0)
    }

    /// Checks that each of the two arrays holds every vertex, or is empty.
    pub fn check_lens(&self, positions: usize, colors: usize) -> Result<(), Error> {
        let segments = self.segments as usize;
        crate::mesh::check_attributes(segments, [0, colors, 0], segments)?;
        Error::require_len("positions", positions, if positions == 0 { 0 } else { segments })
    }

    /// Computes the positions and the colours; either may be empty.
    pub fn fill(
        &self,
        cpu: Cpu<'_>,
        positions: &mut [Vec3],
        colors: &mut [Vec3],
    ) -> Result<(), Error> {
        self.check_lens(positions.len(), colors.len())?;
        let (mut positions, mut colors) =
            (positions.chunks_mut(VERTICES_PER_JOB), colors.chunks_mut(VERTICES_PER_JOB));
        let firsts = (0..self.segments).step_by(VERTICES_PER_JOB);
        let jobs = firsts.map(|first| {
            (first, positions.next().unwrap_or_default(), colors.next().unwrap_or_default())
        });
        for_each(cpu.executor, jobs, |(first, positions, colors)| {
            fearless_simd::dispatch!(cpu.level.0, simd => self.fill_part(simd, first, positions, colors));
        });
        Ok(())
    }

    #[inline(always)]
    fn fill_part<S: Simd>(&self, simd: S, first: u32, positions: &mut [Vec3], colors: &mut [Vec3]) {
        for at in (0..positions.len().max(colors.len())).step_by(lanes::<S>()) {
            let (position, color) =
                self.circle_vertex((Uints::indices(simd) + (first + at as u32)).to_float());
            if let Some(positions) = positions.get_mut(at..) {
                position.store(positions);
            }
            if let Some(colors) = colors.get_mut(at..) {
                color.store(colors);
            }
        }
    }
}
