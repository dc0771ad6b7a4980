//! Changes that act alike on many sets of coefficients.

use super::{BAND, Bands, MAX_COEFFICIENTS, Sh, basis};
use crate::math::lanes::{Floats, Simd, lanes};
use crate::math::{sin_cos, vector::Vecs};
use crate::{Cpu, Error, executor::for_each};
use bytemuck::{Pod, Zeroable};
use core::array::from_fn;
use core::f32::consts::TAU;
use glam::{Mat3, Vec3};

const SETS_PER_JOB: usize = 2048;

/// A rotation, a change of convention, a convolution or an added light, ready for any back end.
///
/// ```
/// use ghostlight_core::glam::{Mat3, Vec3};
/// use ghostlight_core::{Cpu, sh::{Bands, Transform}};
///
/// let mut probes = [Vec3::ZERO; 2 * 9];
/// Transform::light(Vec3::X, Vec3::ONE).apply(Cpu::serial(), Bands::L2, &mut probes)?;
/// let x_to_y = Mat3::from_cols(Vec3::Y, -Vec3::X, Vec3::Z);
/// Transform::rotation(&x_to_y).apply(Cpu::serial(), Bands::L2, &mut probes)?;
/// assert!((probes[9 + 1].x - 0.4886).abs() < 1e-4);
/// # Ok::<(), ghostlight_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Transform {
    /// What each coefficient gives to each one of the result.
    columns: [[f32; MAX_COEFFICIENTS]; MAX_COEFFICIENTS],
    /// Red, green and blue of what is added.
    added: [[f32; MAX_COEFFICIENTS]; 3],
}

impl Transform {
    /// The scaling that turns coefficients of 1 into `ones`.
    fn scaling(ones: impl Fn(&Sh) -> Sh) -> Self {
        let factors = ones(&Sh { bands: Bands::L3, all: [Vec3::ONE; MAX_COEFFICIENTS] }).all;
        let columns = from_fn(|from| from_fn(|to| if from == to { factors[to].x } else { 0.0 }));
        Self { columns, ..Self::zeroed() }
    }

    /// See [`Sh::rotated`].
    pub fn rotation(rotation: &Mat3) -> Self {
        // Four Gauss-Legendre rings of seven points integrate any product of two bases exactly.
        let rings = [(0.339_981_05, 0.652_145_15), (0.861_136_3, 0.347_854_85)];
        let mut transform = Self::zeroed();
        for (y, weight) in rings.into_iter().flat_map(|(y, weight)| [(y, weight), (-y, weight)]) {
            for step in 0..7 {
                let ((sin, cos), ring) =
                    (sin_cos(step as f32 * (TAU / 7.0)), libm::sqrtf(1.0 - y * y));
                let direction = Vec3::new(ring * cos, y, ring * sin);
                let turned = basis(*rotation * direction);
                for ((column, value), band) in
                    transform.columns.iter_mut().zip(basis(direction)).zip(BAND)
                {
                    for to in band * band..(band + 1) * (band + 1) {
                        column[to] += turned[to] * (value * (weight * (TAU / 7.0)));
                    }
                }
            }
        }
        transform
    }

    /// See [`Sh::with_other_signs`].
    pub fn other_signs() -> Self {
        Self::scaling(Sh::with_other_signs)
    }

    /// See [`Sh::convolved`].
    pub fn convolution() -> Self {
        Self::scaling(Sh::convolved)
    }

    /// See [`Sh::add_light`].
    pub fn light(toward: Vec3, color: Vec3) -> Self {
        let added = color.to_array().map(|color| basis(toward).map(|basis| color * basis));
        Self { added, ..Self::scaling(|ones| *ones) }
    }

    /// Changes sets of coefficients that lie one after another. They should be finite: one that
    /// is not spoils its channel of the whole set.
    pub fn apply(&self, cpu: Cpu<'_>, bands: Bands, sets: &mut [Vec3]) -> Result<(), Error> {
        bands.sets_in(sets.len())?;
        for_each(cpu.executor, sets.chunks_mut(SETS_PER_JOB * bands.coefficients()), |sets| {
            fearless_simd::dispatch!(cpu.level.0, simd => self.apply_part(simd, bands, sets));
        });
        Ok(())
    }

    #[inline(always)]
    pub(super) fn apply_part<S: Simd>(&self, simd: S, bands: Bands, sets: &mut [Vec3]) {
        match bands {
            Bands::L2 => self.transform_sets::<S, 9>(simd, sets),
            Bands::L3 => self.transform_sets::<S, 16>(simd, sets),
        }
    }

    /// Lanes are the coefficients of the result.
    #[inline(always)]
    fn transform_sets<S: Simd, const N: usize>(&self, simd: S, sets: &mut [Vec3]) {
        let [red, green, blue] = &self.added;
        for set in sets.as_chunks_mut::<N>().0 {
            let mut result = [Vec3::ZERO; MAX_COEFFICIENTS];
            for at in (0..N).step_by(lanes::<S>()) {
                let mut sum = Vecs::zero(simd);
                for (&value, column) in set.iter().zip(&self.columns) {
                    sum = sum + value * Floats::load(simd, &column[at..]);
                }
                let added = Vecs::new(
                    Floats::load(simd, &red[at..]),
                    Floats::load(simd, &green[at..]),
                    Floats::load(simd, &blue[at..]),
                );
                (sum + added).store(&mut result[at..]);
            }
            set.copy_from_slice(&result[..N]);
        }
    }
}
