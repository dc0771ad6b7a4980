//! Spherical harmonics of RGB light.
//!
//! The basis is real and orthonormal, with index `l (l + 1) + m` and no Condon-Shortley sign, so
//! band 1 is (y, z, x), all positive.
//!
//! ```
//! use ghostlight_core::sh::{Bands, Sh};
//! use ghostlight_core::{Cpu, glam::Vec3};
//!
//! let sh = Sh::of_function(Cpu::serial(), Bands::L2, 1024, |direction| Vec3::splat(1.0 + direction.x))?;
//! assert!((sh.irradiance(Vec3::X).x - 5.236).abs() < 0.01);
//! # Ok::<(), ghostlight_core::Error>(())
//! ```

pub(crate) mod basis;
pub(crate) mod project;
mod window;

pub use basis::{basis, basis_batch};
pub use project::{Source, TILE_WORDS, Totals};

use crate::math::lanes::{Simd, lanes};
use crate::math::vector::Vecs;
use crate::{Cpu, Error, executor::for_each};
use core::f32::consts::{PI, TAU};
use fearless_simd::Fallback;
use glam::{Mat3, Vec3};

/// The most coefficients.
pub const MAX_COEFFICIENTS: usize = 16;
/// The band of each coefficient.
const BAND: [usize; MAX_COEFFICIENTS] = [0, 1, 1, 1, 2, 2, 2, 2, 2, 3, 3, 3, 3, 3, 3, 3];
const DIRECTIONS_PER_JOB: usize = 8192;

/// How much detail a set of coefficients holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bands {
    /// Three bands: nine coefficients.
    L2 = 9,
    /// Four bands: sixteen.
    L3 = 16,
}

impl Bands {
    /// The number of coefficients.
    pub const fn coefficients(self) -> usize {
        self as usize
    }
}

/// Light from every direction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sh {
    /// How many of `all` are in use.
    pub bands: Bands,
    /// The coefficients; those past `bands` are ignored.
    pub all: [Vec3; MAX_COEFFICIENTS],
}

impl Sh {
    /// Darkness.
    pub const fn zero(bands: Bands) -> Self {
        Self { bands, all: [Vec3::ZERO; MAX_COEFFICIENTS] }
    }

    /// The coefficients in use.
    pub fn coefficients(&self) -> &[Vec3] {
        &self.all[..self.bands.coefficients()]
    }

    fn scaled(mut self, factor: impl Fn(usize) -> f32) -> Self {
        self.all.iter_mut().enumerate().for_each(|(index, value)| *value *= factor(index));
        self
    }

    /// Adds a distant light in the unit direction `toward`, which gives `color` to a surface that
    /// faces it.
    pub fn add_light(&mut self, toward: Vec3, color: Vec3) {
        let used = &mut self.all[..self.bands.coefficients()];
        used.iter_mut().zip(basis(toward)).for_each(|(value, basis)| *value += color * basis);
    }

    /// The reconstructed light from a unit direction. Ringing can make it negative.
    pub fn radiance(&self, direction: Vec3) -> Vec3 {
        self.reconstruct(Vecs::splat(Fallback::new(), direction)).lane(0)
    }

    /// This light convolved with the cosine lobe, whose [`radiance`](Self::radiance) is the raw
    /// irradiance.
    #[must_use]
    pub fn convolved(&self) -> Self {
        self.scaled(|index| [PI, 2.0 * PI / 3.0, PI / 4.0, 0.0][BAND[index]])
    }

    /// The light on a surface with a unit normal; never negative.
    pub fn irradiance(&self, normal: Vec3) -> Vec3 {
        self.convolved().radiance(normal).max(Vec3::ZERO)
    }

    /// [`radiance`](Self::radiance) for many directions, raised to at least `floor`. With
    /// [`convolved`](Self::convolved) and a floor of 0, this is irradiance.
    pub fn radiance_batch(
        &self,
        cpu: Cpu<'_>,
        directions: &[Vec3],
        floor: f32,
        results: &mut [Vec3],
    ) -> Result<(), Error> {
        Error::require_len("results", results.len(), directions.len())?;
        for_each(
            cpu.executor,
            directions.chunks(DIRECTIONS_PER_JOB).zip(results.chunks_mut(DIRECTIONS_PER_JOB)),
            |(from, to)| {
                fearless_simd::dispatch!(cpu.level.0, simd => self.reconstruct_part(simd, from, floor, to));
            },
        );
        Ok(())
    }

    #[inline(always)]
    fn reconstruct_part<S: Simd>(
        &self,
        simd: S,
        directions: &[Vec3],
        floor: f32,
        results: &mut [Vec3],
    ) {
        for (from, to) in directions.chunks(lanes::<S>()).zip(results.chunks_mut(lanes::<S>())) {
            self.reconstruct(Vecs::load(simd, from))
                .max(Vecs::splat(simd, Vec3::splat(floor)))
                .store(to);
        }
    }

    #[inline(always)]
    pub(crate) fn reconstruct<S: Simd>(&self, direction: Vecs<S>) -> Vecs<S> {
        let (basis, mut sum) = (basis::sh_basis(direction), Vecs::zero(direction.x.simd()));
        for (&value, &basis) in self.all.iter().zip(&basis[..9]) {
            sum = sum + value * basis;
        }
        if self.bands == Bands::L3 {
            for (&value, &basis) in self.all[9..].iter().zip(&basis[9..]) {
                sum = sum + value * basis;
            }
        }
        sum
    }

    /// The light turned by a rotation: what came from `d` now comes from `rotation * d`.
    #[must_use]
    pub fn rotated(&self, rotation: &Mat3) -> Self {
        // Four Gauss-Legendre rings of seven points integrate any product of two bases exactly.
        let rings = [(0.339_981_05, 0.652_145_15), (0.861_136_3, 0.347_854_85)];
        let mut turned = Self::zero(self.bands);
        for (y, weight) in rings.into_iter().flat_map(|(y, weight)| [(y, weight), (-y, weight)]) {
            for step in 0..7 {
                let ((sin, cos), ring) =
                    (crate::math::sin_cos(step as f32 * (TAU / 7.0)), libm::sqrtf(1.0 - y * y));
                let direction = Vec3::new(ring * cos, y, ring * sin);
                turned.add_light(
                    *rotation * direction,
                    self.radiance(direction) * (weight * (TAU / 7.0)),
                );
            }
        }
        turned
    }

    /// Converts to or from the convention with the Condon-Shortley sign, in which every odd `m`
    /// is negated.
    #[must_use]
    pub fn with_other_signs(&self) -> Self {
        // l (l + 1) is even, so m and the index are odd together.
        self.scaled(|index| if index % 2 == 1 { -1.0 } else { 1.0 })
    }
}
