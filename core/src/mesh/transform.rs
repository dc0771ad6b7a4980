//! Batches of vertices through one matrix, and the batching that skinning shares.

use crate::executor::for_each;
use crate::math::lanes::{Simd, lanes};
use crate::math::vector::Vecs;
use crate::{Cpu, Error};
use glam::{Affine3, Mat3, Vec3};

const VERTICES_PER_JOB: usize = 4096;

/// Positions, and either a normal for each or none.
#[derive(Clone, Copy, Debug)]
pub struct Vertices<'a> {
    /// The positions.
    pub positions: &'a [Vec3],
    /// The normals.
    pub normals: &'a [Vec3],
}

/// Room for as many positions and normals as the [`Vertices`] that they come from.
#[derive(Debug)]
pub struct VerticesMut<'a> {
    /// The positions.
    pub positions: &'a mut [Vec3],
    /// The normals, of unit length; a zero normal stays zero.
    pub normals: &'a mut [Vec3],
}

impl Vertices<'_> {
    /// Checks the numbers of positions and normals, before and after.
    pub fn check_lens(
        [positions, normals]: [usize; 2],
        [new_positions, new_normals]: [usize; 2],
    ) -> Result<(), Error> {
        Error::require_len("normals", normals, if normals == 0 { 0 } else { positions })?;
        Error::require_len("the new positions", new_positions, positions)?;
        Error::require_len("the new normals", new_normals, normals)
    }

    /// Hands out parts, each with the index of its first vertex.
    pub(super) fn for_each_part(
        self,
        cpu: Cpu<'_>,
        result: VerticesMut<'_>,
        work: impl Fn(usize, Vertices<'_>, VerticesMut<'_>) + Sync,
    ) -> Result<(), Error> {
        Self::check_lens(
            [self.positions.len(), self.normals.len()],
            [result.positions.len(), result.normals.len()],
        )?;
        let mut normals =
            self.normals.chunks(VERTICES_PER_JOB).zip(result.normals.chunks_mut(VERTICES_PER_JOB));
        let positions = self
            .positions
            .chunks(VERTICES_PER_JOB)
            .zip(result.positions.chunks_mut(VERTICES_PER_JOB));
        let jobs = positions
            .enumerate()
            .map(|(job, positions)| (job, positions, normals.next().unwrap_or_default()));
        for_each(cpu.executor, jobs, |(job, positions, normals)| {
            let part = Vertices { positions: positions.0, normals: normals.0 };
            work(
                job * VERTICES_PER_JOB,
                part,
                VerticesMut { positions: positions.1, normals: normals.1 },
            );
        });
        Ok(())
    }
}

/// Three columns times a vector.
#[inline(always)]
pub(super) fn times<S: Simd>([x, y, z]: [Vecs<S>; 3], v: Vecs<S>) -> Vecs<S> {
    x * v.x + y * v.y + z * v.z
}

#[inline(always)]
pub(super) fn unit_or_zero<S: Simd>(v: Vecs<S>) -> Vecs<S> {
    let length2 = v.dot(v);
    v * (1.0 / length2.sqrt()).only(length2.gt(0.0), 0.0)
}

/// The matrix that turns normals, up to a positive scale. Unlike the inverse transpose, it
/// exists for a transform that flattens.
pub fn normal_matrix(transform: &Affine3) -> Mat3 {
    let largest = transform
        .matrix3
        .to_cols_array()
        .into_iter()
        .fold(f32::MIN_POSITIVE, |most, value| value.abs().max(most));
    let Mat3 { x_axis: x, y_axis: y, z_axis: z } = transform.matrix3 * (1.0 / largest);
    Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y))
        * if x.dot(y.cross(z)) < 0.0 { -1.0 } else { 1.0 }
}

/// Moves positions and turns normals, correctly under uneven scale too.
pub fn transform_vertices(
    cpu: Cpu<'_>,
    transform: &Affine3,
    vertices: Vertices<'_>,
    result: VerticesMut<'_>,
) -> Result<(), Error> {
    let for_normals = normal_matrix(transform);
    vertices.for_each_part(cpu, result, |_, part, result| {
        fearless_simd::dispatch!(cpu.level.0, simd => transform_part(simd, transform, &for_normals, part, result));
    })
}

#[inline(always)]
fn columns<S: Simd>(simd: S, matrix: &Mat3) -> [Vecs<S>; 3] {
    [
        Vecs::splat(simd, matrix.x_axis),
        Vecs::splat(simd, matrix.y_axis),
        Vecs::splat(simd, matrix.z_axis),
    ]
}

#[inline(always)]
fn transform_part<S: Simd>(
    simd: S,
    transform: &Affine3,
    for_normals: &Mat3,
    part: Vertices<'_>,
    result: VerticesMut<'_>,
) {
    for (from, to) in
        part.positions.chunks(lanes::<S>()).zip(result.positions.chunks_mut(lanes::<S>()))
    {
        (times(columns(simd, &transform.matrix3), Vecs::load(simd, from)) + transform.translation)
            .store(to);
    }
    for (from, to) in part.normals.chunks(lanes::<S>()).zip(result.normals.chunks_mut(lanes::<S>()))
    {
        unit_or_zero(times(columns(simd, for_normals), Vecs::load(simd, from))).store(to);
    }
}
