//! Deringing.

use super::{BAND, Bands, Sh};
use crate::math::lanes::{Simd, Uints, lanes};
use crate::sampling::Fibonacci;
use crate::{Cpu, Error, executor::for_each, math::vector::Vecs};
use glam::Vec3;

const PROBES: u32 = Deringing::PROBES;
/// No direction is farther than this from a probe, in radians.
const GAP: f32 = 0.032;
/// Below this, no reconstruction can overflow.
const MOST_VALUE: f32 = 1e30;

/// How deringing searches. Only another back end has a use for it.
pub struct Deringing;

impl Deringing {
    /// The directions that it looks in.
    pub const PROBES: u32 = 8192;
    /// How often it halves the range of blurs.
    pub const HALVINGS: u32 = 12;
}

/// [`Sh::deringed`] for sets of coefficients that lie one after another.
pub fn dering_batch(cpu: Cpu<'_>, bands: Bands, sets: &mut [Vec3]) -> Result<(), Error> {
    bands.sets_in(sets.len())?;
    for_each(cpu.executor, sets.chunks_mut(bands.coefficients()), |set| {
        set.copy_from_slice(Sh::from_start(bands, set).deringed(cpu).coefficients());
    });
    Ok(())
}

impl Sh {
    #[inline(always)]
    fn least_radiance<S: Simd>(&self, simd: S) -> Vec3 {
        let mut least = Vecs::splat(simd, Vec3::INFINITY);
        for first in (0..PROBES).step_by(lanes::<S>()) {
            least = least.min(self.reconstruct(
                Fibonacci::Sphere.fibonacci_point(Uints::indices(simd) + first, PROBES),
            ));
        }
        Vec3::new(least.x.least(), least.y.least(), least.z.least())
    }

    /// How far the radiance can dip between probes: band `l` curves by at most `l^2` times its peak.
    fn dip(&self) -> Vec3 {
        let band = |l: usize| {
            let energy: Vec3 = self
                .coefficients()
                .iter()
                .zip(BAND)
                .filter(|(_, band)| *band == l)
                .map(|(value, _)| value * value)
                .sum();
            energy.map(|energy| {
                libm::sqrtf(energy * (2 * l + 1) as f32 / (4.0 * core::f32::consts::PI))
            }) * (l * l) as f32
        };
        (band(1) + band(2) + band(3)) * (0.5 * GAP * GAP)
    }

    /// This light under the mildest blur that leaves no negative radiance, and so no negative
    /// irradiance. Coefficient 0, the energy, stays, and so does light that had no ringing,
    /// or that has a coefficient which is NaN or past 1e30.
    #[must_use]
    pub fn deringed(&self, cpu: Cpu<'_>) -> Self {
        let least =
            |sh: &Self| fearless_simd::dispatch!(cpu.level.0, simd => sh.least_radiance(simd));
        // A channel without positive energy cannot be mended, and must not flatten the others.
        let fits = |least: Vec3| (least.cmpge(Vec3::ZERO) | self.all[0].cmple(Vec3::ZERO)).all();
        let is_light = self
            .coefficients()
            .iter()
            .all(|value| value.abs().cmple(Vec3::splat(MOST_VALUE)).all());
        if !is_light || fits(least(self) + self.all[0] * 1e-6) {
            return *self;
        }
        // A Gaussian on the sphere scales band l by keep^(l (l + 1) / 2).
        let blurred = |keep: f32| {
            let cube = keep * keep * keep;
            self.scaled(|index| [1.0, keep, cube, cube * cube][BAND[index]])
        };
        let (mut safe, mut ringing) = (0.0, 1.0);
        for _ in 0..Deringing::HALVINGS {
            let middle = 0.5 * (safe + ringing);
            let candidate = blurred(middle);
            *(if fits(least(&candidate) - candidate.dip()) { &mut safe } else { &mut ringing }) =
                middle;
        }
        blurred(safe)
    }
}
