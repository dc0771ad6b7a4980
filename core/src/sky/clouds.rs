//! A flat layer of value noise.

use super::SkyLight;
use crate::math::lanes::{Floats, Simd, Uints};
use crate::math::vector::Vecs;

/// The octaves that shape light on the ground; a picture adds finer ones.
const COARSE_OCTAVES: u32 = 3;

#[inline(always)]
fn lattice_value<S: Simd>(x: Uints<S>, z: Uints<S>) -> Floats<S> {
    let mixed = x ^ z;
    (((mixed ^ (mixed >> 15)) * 0x846c_a68b) >> 8).to_float() * (1.0 / 16_777_216.0)
}

/// Smooth noise from 0 to 1, with a period of 256.
#[inline(always)]
fn value_noise<S: Simd>(x: Floats<S>, z: Floats<S>) -> Floats<S> {
    use crate::math::elementary::ROUNDER;
    let (cell_x, cell_z) = (x + ROUNDER, z + ROUNDER);
    let (u, v) = (x - (cell_x - ROUNDER) + 0.5, z - (cell_z - ROUNDER) + 0.5);
    let (u, v) = (u * u * (3.0 - u * 2.0), v * v * (3.0 - v * 2.0));
    let (cell_x, cell_z) = (cell_x.to_bits(), cell_z.to_bits());
    let (left, right) = ((cell_x & 255) * 0x9e37_79b9, ((cell_x + 1) & 255) * 0x9e37_79b9);
    let (near, far) = ((cell_z & 255) * 0x7feb_352d + 1, ((cell_z + 1) & 255) * 0x7feb_352d + 1);
    let (a, b, c, d) = (
        lattice_value(left, near),
        lattice_value(right, near),
        lattice_value(left, far),
        lattice_value(right, far),
    );
    let (first, second) = (a + (b - a) * u, c + (d - c) * u);
    first + (second - first) * v
}

/// Octaves `from..to` of the noise, each about 0.
#[inline(always)]
pub(super) fn octaves<S: Simd>(
    mut x: Floats<S>,
    mut z: Floats<S>,
    from: u32,
    to: u32,
) -> Floats<S> {
    let (mut sum, mut amplitude) = (Floats::splat(x.simd(), 0.0), 0.52);
    for octave in 0..to {
        if octave >= from {
            sum = sum + (value_noise(x, z) - 0.5) * amplitude;
        }
        // Whole numbers turn each octave against the last, yet keep the period.
        (x, z, amplitude) = (x * 2.0 + z, z * 2.0 - x, amplitude * 0.5);
    }
    sum
}

impl SkyLight {
    /// Where a ray meets the layer, which curves down to the horizon.
    #[inline(always)]
    pub(super) fn cloud_place<S: Simd>(
        &self,
        point: Vecs<S>,
        direction: Vecs<S>,
    ) -> (Floats<S>, Floats<S>) {
        let reach = 1.15 / (direction.y.max(0.0) + 0.15);
        (
            point.x * self.cloud_scale + direction.x * reach - self.cloud_offset.x,
            point.z * self.cloud_scale + direction.z * reach - self.cloud_offset.y,
        )
    }

    /// How far the noise is above what makes a cloud.
    #[inline(always)]
    pub(super) fn cloud_depth<S: Simd>(&self, (x, z): (Floats<S>, Floats<S>)) -> Floats<S> {
        octaves(x, z, 0, COARSE_OCTAVES) + (0.5 - self.cloud_threshold)
    }

    #[inline(always)]
    pub(super) fn cloud_detail<S: Simd>((x, z): (Floats<S>, Floats<S>)) -> Floats<S> {
        octaves(x, z, COARSE_OCTAVES, COARSE_OCTAVES + 3)
    }

    /// The share of the sky behind that a cloud hides; clouds fade into the horizon.
    #[inline(always)]
    pub(super) fn cloud_opacity<S: Simd>(depth: Floats<S>, up: Floats<S>) -> Floats<S> {
        let thick = (depth * 6.0).saturate();
        thick * thick * (3.0 - thick * 2.0) * (up * 7.0).saturate()
    }

    /// The colour of a cloud that is `lit` from 0 to 1.
    #[inline(always)]
    pub(crate) fn cloud_color<S: Simd>(&self, direction: Vecs<S>, lit: Floats<S>) -> Vecs<S> {
        let toward = direction.dot(Vecs::splat(lit.simd(), self.sun_direction)).max(0.0);
        let silver = (toward * toward) * (toward * toward);
        self.cloud_lit * (lit * (silver * silver * 1.6 + 1.0)) + self.cloud_shade
    }

    #[inline(always)]
    pub(crate) fn under_clouds<S: Simd>(
        &self,
        point: Vecs<S>,
        direction: Vecs<S>,
        clear: Vecs<S>,
    ) -> Vecs<S> {
        let opacity =
            Self::cloud_opacity(self.cloud_depth(self.cloud_place(point, direction)), direction.y);
        clear + (self.cloud_color(direction, Floats::splat(opacity.simd(), 0.5)) - clear) * opacity
    }

    #[inline(always)]
    pub(crate) fn cloud_shadow<S: Simd>(&self, point: Vecs<S>) -> Floats<S> {
        let sun = Vecs::splat(point.x.simd(), self.sun_direction);
        1.0 - Self::cloud_opacity(self.cloud_depth(self.cloud_place(point, sun)), sun.y) * 0.9
    }
}
