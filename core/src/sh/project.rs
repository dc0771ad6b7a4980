//! Projection onto the basis.
//!
//! The shape of the sum is fixed: a tile's samples go to 16 slots in turn, the slots add up in
//! halves, and the tiles add up as integers, in any order.

use super::basis::sh_basis;
use super::{Bands, MAX_COEFFICIENTS, Sh};
use crate::executor::for_each;
use crate::frame::Size;
use crate::math::elementary::sin_cos;
use crate::math::lanes::{Floats, MAX_LANES, Simd, Uints, lanes};
use crate::math::vector::Vecs;
use crate::sampling::Fibonacci;
use crate::{Cpu, Error, Serial};
use core::f32::consts::{PI, TAU};
use fearless_simd::dispatch;
use glam::{Vec3, Vec4};
use spin::mutex::SpinMutex;

pub(crate) const SLOTS: usize = 16;
/// Fewer samples take less time than waking a thread.
const LEAST_TO_SHARE: usize = 16_384;
/// What a tile gives: its coefficients, then the sum of its weights.
pub const TILE_WORDS: usize = 3 * MAX_COEFFICIENTS + 1;
/// Tiles add up in these units, which leaves room for totals up to 2^56.
const UNIT_BITS: i32 = 70;

/// Sums of radiance times each of the first `N` functions, in each lane.
pub(crate) struct Sums<S: Simd, const N: usize>([Vecs<S>; N]);

impl<S: Simd, const N: usize> Sums<S, N> {
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self([Vecs::zero(simd); N])
    }

    #[inline(always)]
    pub fn add(&mut self, direction: Vecs<S>, weighted: Vecs<S>) {
        for (sum, basis) in self.0.iter_mut().zip(sh_basis(direction)) {
            *sum = *sum + weighted * basis;
        }
    }

    /// Stores the lanes as the slots from `first` on.
    #[inline(always)]
    pub fn store(&self, first: usize, slots: &mut [[f32; SLOTS]]) {
        for (sum, [x, y, z]) in self.0.iter().zip(slots.as_chunks_mut().0) {
            sum.x.store(&mut x[first..]);
            sum.y.store(&mut y[first..]);
            sum.z.store(&mut z[first..]);
        }
    }
}

#[inline(always)]
pub(crate) fn add_slots(slots: [f32; SLOTS]) -> f32 {
    let quarter = |at: usize| Vec4::from_slice(&slots[4 * at..]);
    let four = (quarter(0) + quarter(2)) + (quarter(1) + quarter(3));
    (four.x + four.z) + (four.y + four.w)
}

/// How an array of RGB values covers the sphere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// This many samples, each with a unit direction of its own and already times its solid angle.
    Samples(usize),
    /// A map whose top row is +Y, with `u = atan2(z, x) / 2 pi + 0.5`.
    Equirectangular(Size),
    /// Six faces with this side, one after another, as in OpenGL: +X, -X, +Y, -Y, +Z, -Z.
    Cube(u32),
}

impl Source {
    /// A tile's width and height, in samples.
    pub const TILE: [usize; 2] = [256, 16];

    /// The values as rows and columns; a list of samples may not fill its last row.
    pub fn grid(self) -> [usize; 2] {
        match self {
            Self::Samples(count) => [Self::TILE[0], count.div_ceil(Self::TILE[0])],
            Self::Equirectangular(size) => [size.width() as usize, size.height() as usize],
            Self::Cube(side) => [side as usize, 6 * side as usize],
        }
    }

    /// Checks the numbers of directions and values, and returns the number of tiles.
    pub fn check(self, directions: usize, values: usize) -> Result<usize, Error> {
        let [width, height] = self.grid();
        let count =
            if let Self::Samples(count) = self { count } else { width.saturating_mul(height) };
        Error::require(
            width > 0 && count as u64 <= Size::MAX_PIXELS,
            "the number of samples",
            "at most 2^28, and a cube's side at least 1",
        )?;
        Error::require_len("radiance", values, count)?;
        Error::require_len(
            "directions",
            directions,
            if matches!(self, Self::Samples(_)) { count } else { 0 },
        )?;
        Ok(width.div_ceil(Self::TILE[0]) * height.div_ceil(Self::TILE[1]))
    }

    /// The part of a texel's solid angle that is the same for all.
    pub fn scale(self) -> f32 {
        let [width, height] = self.grid().map(|side| side as f32);
        if matches!(self, Self::Equirectangular(_)) {
            2.0 * TAU / width * crate::math::sin_cos(0.5 * PI / height).0
        } else {
            1.0
        }
    }
}

/// The sum of tiles. Only another back end has a use for it.
pub struct Totals {
    units: [i128; TILE_WORDS],
    in_range: bool,
}

impl Default for Totals {
    fn default() -> Self {
        Self { units: [0; TILE_WORDS], in_range: true }
    }
}

impl Totals {
    /// Adds one tile.
    pub fn add(&mut self, tile: &[f32; TILE_WORDS]) {
        for (total, &value) in self.units.iter_mut().zip(tile).filter(|(_, value)| **value != 0.0) {
            // A cast would do this too, but slowly, in software.
            let (bits, fits) = (value.to_bits(), value.abs() < 1e12);
            let (mantissa, shift) = (
                i128::from(bits & 0x7f_ffff | 0x80_0000),
                (bits >> 23 & 255) as i32 - 150 + UNIT_BITS,
            );
            let magnitude = if shift < 0 { mantissa >> -shift } else { mantissa << shift.min(87) };
            *total = total.wrapping_add(if value < 0.0 { -magnitude } else { magnitude });
            self.in_range &= fits;
        }
    }

    /// The coefficients.
    pub fn finish(&self, bands: Bands, source: Source) -> Result<Sh, Error> {
        Error::require(self.in_range, "the radiance", "finite and below 1e11, with no NaN")?;
        let value = |word: usize| {
            let units = self.units[word];
            let dropped = 66u32.saturating_sub(units.unsigned_abs().leading_zeros());
            (units >> dropped) as i64 as f64
                * f64::from_bits(((1023 - UNIT_BITS) as u64 + u64::from(dropped)) << 52)
        };
        // A cube's weights are only in proportion to the solid angles.
        let scale = if matches!(source, Source::Cube(_)) {
            4.0 * core::f64::consts::PI / value(TILE_WORDS - 1)
        } else {
            1.0
        };
        let mut sh = Sh::zero(bands);
        for (index, coefficient) in sh.all[..bands.coefficients()].iter_mut().enumerate() {
            *coefficient =
                [0, 1, 2].map(|channel| (value(3 * index + channel) * scale) as f32).into();
        }
        Ok(sh)
    }
}

/// The direction through a cube's texel, and its weight.
#[inline(always)]
fn cube_direction<S: Simd>(x: Floats<S>, row: usize, side: usize) -> (Vecs<S>, Floats<S>) {
    let (step, one) = (2.0 / side as f32, Floats::splat(x.simd(), 1.0));
    let (u, v) = ((x + 0.5) * step - 1.0, (one * (row % side) as f32 + 0.5) * step - 1.0);
    let inverse = 1.0 / (u * u + v * v + 1.0).sqrt();
    let through = match row / side {
        0 => Vecs::new(one, -v, -u),
        1 => Vecs::new(-one, -v, u),
        2 => Vecs::new(u, one, v),
        3 => Vecs::new(u, -one, -v),
        4 => Vecs::new(u, -v, one),
        _ => Vecs::new(-u, -v, -one),
    };
    (through * inverse, inverse * inverse * inverse * (step * step))
}

/// The sines and cosines of `(first + i + 0.5) * step - offset`.
#[inline(always)]
fn angles<S: Simd, const N: usize>(
    simd: S,
    first: usize,
    count: usize,
    step: f32,
    offset: f32,
) -> [[f32; N]; 2] {
    let [mut sines, mut cosines] = [[0.0; N]; 2];
    for at in (0..count.min(N)).step_by(lanes::<S>()) {
        let (sin, cos) = sin_cos(
            ((Uints::indices(simd) + (first + at) as u32).to_float() + 0.5) * step - offset,
        );
        sin.store(&mut sines[at..]);
        cos.store(&mut cosines[at..]);
    }
    [sines, cosines]
}

#[inline(always)]
fn project_tile<S: Simd, const N: usize>(
    simd: S,
    source: Source,
    directions: &[Vec3],
    values: &[Vec3],
    tile: usize,
) -> [f32; TILE_WORDS] {
    const WIDTH: usize = Source::TILE[0];
    let ([width, height], scale) = (source.grid(), source.scale());
    let (left, top) =
        (tile % width.div_ceil(WIDTH) * WIDTH, tile / width.div_ceil(WIDTH) * Source::TILE[1]);
    let [column_sines, column_cosines] =
        angles::<S, WIDTH>(simd, left, width - left, TAU / width as f32, PI);
    let [row_sines, row_cosines] =
        angles::<S, MAX_LANES>(simd, top, height - top, PI / height as f32, 0.0);
    let mut slots = [[0.0; SLOTS]; TILE_WORDS];
    for first in (0..SLOTS).step_by(lanes::<S>()) {
        let (mut sums, mut weights) = (Sums::<S, N>::zero(simd), Floats::splat(simd, 0.0));
        for (y, (ring, up)) in (top..height).zip(row_sines.into_iter().zip(row_cosines)) {
            let row = y * width + left..(y * width + width.min(left + WIDTH)).min(values.len());
            let row_values = &values[row.clone()];
            for at in (first..row.len()).step_by(SLOTS) {
                let value = Vecs::load(simd, &row_values[at..]);
                let (direction, weighted) = match source {
                    Source::Equirectangular(_) => {
                        let (sin, cos) = (
                            Floats::load(simd, &column_sines[at..]),
                            Floats::load(simd, &column_cosines[at..]),
                        );
                        (
                            Vecs::new(cos * ring, Floats::splat(simd, up), sin * ring),
                            value * (ring * scale),
                        )
                    }
                    Source::Samples(_) => {
                        (Vecs::load(simd, &directions[row.start + at..row.end]), value)
                    }
                    Source::Cube(_) => {
                        let x = Uints::indices(simd) + (left + at) as u32;
                        let (direction, weight) = cube_direction(x.to_float(), y, width);
                        weights = weights + weight.only(x.lt(width as u32), 0.0);
                        (direction, value * weight)
                    }
                };
                sums.add(direction, weighted);
            }
        }
        sums.store(first, &mut slots);
        weights.store(&mut slots[TILE_WORDS - 1][first..]);
    }
    let mut tile = [0.0; TILE_WORDS];
    for word in (0..3 * N).chain([TILE_WORDS - 1]) {
        tile[word] = add_slots(slots[word]);
    }
    tile
}

fn add_tile(
    cpu: Cpu<'_>,
    bands: Bands,
    source: Source,
    directions: &[Vec3],
    values: &[Vec3],
    tile: usize,
    totals: &SpinMutex<Totals>,
) {
    let tile = match bands {
        Bands::L2 => {
            dispatch!(cpu.level.0, simd => project_tile::<_, 9>(simd, source, directions, values, tile))
        }
        Bands::L3 => {
            dispatch!(cpu.level.0, simd => project_tile::<_, 16>(simd, source, directions, values, tile))
        }
    };
    totals.lock().add(&tile);
}

impl Sh {
    /// Projects linear radiance. `directions` is empty unless the source is
    /// [`Samples`](Source::Samples). Texels are weighted by their solid angles.
    pub fn project(
        cpu: Cpu<'_>,
        bands: Bands,
        source: Source,
        directions: &[Vec3],
        radiance: &[Vec3],
    ) -> Result<Self, Error> {
        let (tiles, totals) =
            (source.check(directions.len(), radiance.len())?, SpinMutex::new(Totals::default()));
        let executor = if radiance.len() < LEAST_TO_SHARE { &Serial } else { cpu.executor };
        for_each(executor, 0..tiles, |tile| {
            add_tile(cpu, bands, source, directions, radiance, tile, &totals)
        });
        totals.into_inner().finish(bands, source)
    }

    /// Projects a function of the direction, from its values on a Fibonacci sphere of `count` points.
    pub fn of_function(
        cpu: Cpu<'_>,
        bands: Bands,
        count: u32,
        radiance: impl Fn(Vec3) -> Vec3 + Sync,
    ) -> Result<Self, Error> {
        const RUN: usize = Source::TILE[0];
        Error::require(count > 0, "the number of points", "at least 1")?;
        let (totals, weight) = (
            SpinMutex::new(Totals::default()),
            Fibonacci::Sphere.weight(Fibonacci::check_count(count as usize)?),
        );
        for_each(cpu.executor, (0..count).step_by(RUN), |first| {
            let (mut directions, mut values, len) =
                ([Vec3::ZERO; RUN], [Vec3::ZERO; RUN], RUN.min((count - first) as usize));
            dispatch!(cpu.level.0, simd => Fibonacci::Sphere.fill_part(simd, first as usize, count, &mut directions[..len]));
            values
                .iter_mut()
                .zip(&directions[..len])
                .for_each(|(value, &direction)| *value = radiance(direction) * weight);
            add_tile(
                cpu,
                bands,
                Source::Samples(len),
                &directions[..len],
                &values[..len],
                0,
                &totals,
            );
        });
        totals.into_inner().finish(bands, Source::Samples(count as usize))
    }
}
