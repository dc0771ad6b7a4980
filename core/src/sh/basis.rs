//! The basis functions, as polynomials of a unit direction.

use super::{Bands, MAX_COEFFICIENTS};
use crate::math::lanes::{Floats, MAX_LANES, Simd, Uints, lanes};
use crate::math::vector::Vecs;
use crate::math::{
    prefetch::prefetch_ahead,
    stream::{self, Stream},
};
use crate::{Cpu, Error, executor::for_each};
use fearless_simd::{Fallback, dispatch, prelude::*};
use glam::Vec3;

const DIRECTIONS_PER_JOB: usize = 8192;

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
    let long = size_of_val(results) >= stream::LEAST_BYTES;
    let jobs = directions
        .chunks(DIRECTIONS_PER_JOB)
        .zip(results.chunks_mut(DIRECTIONS_PER_JOB * bands.coefficients()));
    for_each(cpu.executor, jobs, |(from, to)| match bands {
        Bands::L2 => dispatch!(cpu.level.0, simd => basis_part::<_, 9, 8>(simd, from, to, long)),
        Bands::L3 => dispatch!(cpu.level.0, simd => basis_part::<_, 16, 16>(simd, from, to, long)),
    });
    Ok(())
}

/// The last `TURNED` of `N` functions are transposed in registers; any other is the constant.
#[inline(always)]
fn basis_part<S: Simd, const N: usize, const TURNED: usize>(
    simd: S,
    directions: &[Vec3],
    results: &mut [f32],
    long: bool,
) {
    // Only the widest vectors have a quick way to put the constant between records.
    let whole =
        if N == TURNED || lanes::<S>() == MAX_LANES { directions.len() / lanes::<S>() } else { 0 };
    let (directions, rest) = directions.split_at(whole * lanes::<S>());
    let (results, rest_results) = results.split_at_mut(N * directions.len());
    let mut stream = Stream::new(simd, results, long);
    for from in directions.chunks_exact(lanes::<S>()) {
        prefetch_ahead(from);
        let (constant, rows) = records::<S, N, TURNED>(Vecs::load(simd, from));
        macro_rules! each {
            ($($vector:literal)*) => {$(if $vector < N {
                stream.push(if N == TURNED { rows[$vector % TURNED] } else { with_constant(&rows, constant, $vector) });
            })*};
        }
        each!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
    }
    let mut turned = [[0.0; TURNED]; MAX_LANES];
    for (from, to) in rest.chunks(lanes::<S>()).zip(rest_results.chunks_mut(N * lanes::<S>())) {
        let (constant, rows) = records::<S, N, TURNED>(Vecs::load(simd, from));
        for (row, floats) in
            rows.iter().zip(turned.as_flattened_mut().chunks_exact_mut(lanes::<S>()))
        {
            row.store(floats);
        }
        for (result, turned) in to.as_chunks_mut::<N>().0.iter_mut().zip(&turned) {
            result[0] = constant.lane(0);
            result[N - TURNED..].copy_from_slice(turned);
        }
    }
}

/// The constant function, and the last `TURNED` of `N` as a record for each direction.
#[inline(always)]
fn records<S: Simd, const N: usize, const TURNED: usize>(
    directions: Vecs<S>,
) -> (Floats<S>, [Floats<S>; TURNED]) {
    let basis = sh_basis(directions);
    let mut rows = [basis[0]; TURNED];
    rows.copy_from_slice(&basis[N - TURNED..N]);
    (basis[0], Floats::interleaved(rows))
}

/// One vector of records of nine, from records of eight.
#[inline(always)]
fn with_constant<S: Simd>(rows: &[Floats<S>], constant: Floats<S>, vector: usize) -> Floats<S> {
    let (simd, first) = (constant.simd(), vector.saturating_sub(1).min(6));
    let at = |lane: usize| vector * lanes::<S>() + lane;
    let places = Uints::gather(
        simd,
        #[inline(always)]
        |lane| ((at(lane) - at(lane) / 9 + 31 - 16 * first) % 32) as u32,
    );
    let values = rows[first]
        .0
        .concat_swizzle_dyn(rows[first + 1].0, (places * 0x0404_0404 + 0x0302_0100).0.to_bytes());
    constant.only(
        Uints::gather(
            simd,
            #[inline(always)]
            |lane| (at(lane) % 9) as u32,
        )
        .eq(0),
        Floats(values),
    )
}
