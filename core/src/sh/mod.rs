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
mod transform;
mod window;

pub use basis::{basis, basis_batch};
pub use project::{Source, TILE_WORDS, Totals};
pub use transform::Transform;
pub use window::{Deringing, dering_batch};

use crate::math::lanes::Simd;
use crate::math::vector::{Vecs, VectorMap};
use crate::{Cpu, Error};
use core::f32::consts::PI;
use fearless_simd::Fallback;
use glam::{Mat3, Vec3};

/// The most coefficients.
pub const MAX_COEFFICIENTS: usize = 16;
/// The band of each coefficient.
const BAND: [usize; MAX_COEFFICIENTS] = [0, 1, 1, 1, 2, 2, 2, 2, 2, 3, 3, 3, 3, 3, 3, 3];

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

    /// How many sets of coefficients a batch of this length holds, one after another.
    pub fn sets_in(self, len: usize) -> Result<usize, Error> {
        Error::require(
            len.is_multiple_of(self.coefficients()),
            "the number of coefficients",
            "a whole number of sets",
        )?;
        Ok(len / self.coefficients())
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

    /// Takes the first of `coefficients`, as many as the bands have.
    pub(crate) fn from_start(bands: Bands, coefficients: &[Vec3]) -> Self {
        let mut sh = Self::zero(bands);
        sh.all[..bands.coefficients()].copy_from_slice(&coefficients[..bands.coefficients()]);
        sh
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
        struct Floored<'a>(&'a Sh, f32);
        impl VectorMap for Floored<'_> {
            #[inline(always)]
            fn map<S: Simd>(&self, direction: Vecs<S>) -> Vecs<S> {
                self.0
                    .reconstruct(direction)
                    .max(Vecs::splat(direction.x.simd(), Vec3::splat(self.1)))
            }
        }
        Floored(self, floor).map_all(cpu, directions, results)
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
    /// A [`Transform`] does this for many sets.
    #[must_use]
    pub fn rotated(&self, rotation: &Mat3) -> Self {
        let (mut turned, count) =
            (Self::from_start(self.bands, &self.all), self.bands.coefficients());
        Transform::rotation(rotation).apply_part(
            Fallback::new(),
            self.bands,
            &mut turned.all[..count],
        );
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
