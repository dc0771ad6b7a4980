//! The basis functions, as polynomials of a unit direction.

use super::{Bands, DIRECTIONS_PER_JOB, MAX_COEFFICIENTS};
use crate::math::lanes::{Floats, MAX_LANES, Simd, lanes};
use crate::math::vector::Vecs;
use crate::{Cpu, Error, executor::for_each};
use fearless_simd::{Fallback, dispatch};
use glam::Vec3;

/// A caller that takes only the first nine does not pay for the rest.
#[inline(always)]
pub(crate) fn sh_basis<S: Simd>(Vecs { x, y, z }: Vecs<S>) -> [Floats<S>; MAX_COEFFICIENTS] {
    let (xx, yy, zz, xy) = (x * x, y * y, z * z, x * y);
    [
        Floats::splat(x.simd(), 0.282_094_8),
        y * 0.488_602_52,
        z * 0.488_602_52,
        x * 0.488_602_52,
        xy * 1.092_548_5,
        y * z * 1.092_548_5,
        zz * 0.946_174_7 - 0.315_391_57,
        x * z * 1.092_548_5,
        (xx - yy) * 0.546_274_24,
        (xx * 3.0 - yy) * y * 0.590_043_6,
        xy * z * 2.890_611_4,
        (zz * 2.285_229 - 0.457_045_8) * y,
        (zz * 1.865_881_7 - 1.119_529) * z,
        (zz * 2.285_229 - 0.457_045_8) * x,
        (xx - yy) * z * 1.445_305_7,
        (xx - yy * 3.0) * x * 0.590_043_6,
    ]
}

/// Every basis function in a unit direction.
pub fn basis(direction: Vec3) -> [f32; MAX_COEFFICIENTS] {
    sh_basis(Vecs::splat(Fallback::new(), direction)).map(|value| value.lane(0))
}

/// The basis functions of each unit direction, one direction after another.
pub fn basis_batch(
    cpu: Cpu<'_>,
    bands: Bands,
    directions: &[Vec3],
    results: &mut [f32],
) -> Result<(), Error> {
    Error::require_len("results", results.len(), directions.len() * bands.coefficients())?;
    let jobs = directions
        .chunks(DIRECTIONS_PER_JOB)
        .zip(results.chunks_mut(DIRECTIONS_PER_JOB * bands.coefficients()));
    for_each(cpu.executor, jobs, |(from, to)| match bands {
        Bands::L2 => dispatch!(cpu.level.0, simd => basis_part::<_, 9, 8>(simd, from, to)),
        Bands::L3 => dispatch!(cpu.level.0, simd => basis_part::<_, 16, 16>(simd, from, to)),
    });
    Ok(())
}

/// The last `TURNED` of `N` functions are transposed in registers; any other is the constant.
#[inline(always)]
fn basis_part<S: Simd, const N: usize, const TURNED: usize>(
    simd: S,
    directions: &[Vec3],
    results: &mut [f32],
) {
    let mut turned = [[0.0; TURNED]; MAX_LANES];
    for (from, to) in directions.chunks(lanes::<S>()).zip(results.chunks_mut(N * lanes::<S>())) {
        let basis = sh_basis(Vecs::load(simd, from));
        let mut rows = [basis[0]; TURNED];
        rows.copy_from_slice(&basis[N - TURNED..N]);
        if N == TURNED && from.len() == lanes::<S>() {
            Floats::store_interleaved(rows, to);
            continue;
        }
        Floats::store_interleaved(rows, turned.as_flattened_mut());
        for (result, turned) in to.as_chunks_mut::<N>().0.iter_mut().zip(&turned) {
            result[0] = basis[0].lane(0);
            result[N - TURNED..].copy_from_slice(turned);
        }
    }
}
