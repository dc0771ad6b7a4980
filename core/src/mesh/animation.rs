//! Keyframes, sampled as glTF defines.
//!
//! Quaternions are only stored in glam's type: its arithmetic rounds differently from one
//! platform to another.

use crate::Error;
use crate::math::{atan2, sin_cos};
use glam::{Affine3, Mat3, Quat, Vec3};

/// A scale, then a rotation, then a translation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// The translation.
    pub translation: Vec3,
    /// The rotation; its length does not matter.
    pub rotation: Quat,
    /// The scale.
    pub scale: Vec3,
}

impl Transform {
    /// Changes nothing.
    pub const IDENTITY: Self =
        Self { translation: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE };

    /// The same as a matrix.
    pub fn to_affine(&self) -> Affine3 {
        let q = self.rotation.to_array();
        let ([x, y, z, w], twice) = (q, 2.0 / dot(q, q).max(f32::MIN_POSITIVE));
        let matrix3 = Mat3::from_cols(
            (Vec3::X + Vec3::new(-y * y - z * z, x * y + w * z, x * z - w * y) * twice)
                * self.scale.x,
            (Vec3::Y + Vec3::new(x * y - w * z, -x * x - z * z, y * z + w * x) * twice)
                * self.scale.y,
            (Vec3::Z + Vec3::new(x * z + w * y, y * z - w * x, -x * x - y * y) * twice)
                * self.scale.z,
        );
        Affine3 { matrix3, translation: self.translation }
    }
}

fn dot(a: [f32; 4], b: [f32; 4]) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]
}

fn normalized(q: [f32; 4]) -> [f32; 4] {
    let length = libm::sqrtf(dot(q, q));
    if length > 0.0 { q.map(|value| value / length) } else { [0.0, 0.0, 0.0, 1.0] }
}

/// What happens between keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    /// The earlier key holds.
    Step,
    /// A straight line; for rotations, the shorter arc at even speed.
    Linear,
    /// A Hermite curve. Each key holds its in-tangent, its value and its out-tangent.
    CubicSpline,
}

/// Checked keyframes. Before the first key and after the last, the value holds.
#[derive(Clone, Copy, Debug)]
pub struct Track<'a> {
    times: &'a [f32],
    values: &'a [f32],
    width: usize,
    interpolation: Interpolation,
}

impl<'a> Track<'a> {
    /// Keys at `times`, whose values have `width` numbers each.
    pub fn new(
        times: &'a [f32],
        values: &'a [f32],
        width: usize,
        interpolation: Interpolation,
    ) -> Result<Self, Error> {
        let ordered =
            !times.is_empty() && times.iter().all(|time| time.is_finite()) && times.is_sorted();
        Error::require(ordered, "a track's times", "finite and in order, and at least one")?;
        let parts = if interpolation == Interpolation::CubicSpline { 3 } else { 1 };
        Error::require_len(
            "a track's list of values",
            values.len(),
            times.len().saturating_mul(width).saturating_mul(parts),
        )?;
        Ok(Self { times, values, width, interpolation })
    }

    /// The keys around `time`, and how far it is from the first to the second.
    fn locate(&self, time: f32) -> (usize, usize, f32) {
        let after = self.times.partition_point(|&key| key <= time);
        let (from, to) = (after.saturating_sub(1), after.min(self.times.len() - 1));
        if from == to || self.interpolation == Interpolation::Step {
            return (from, from, 0.0);
        }
        (from, to, (time - self.times[from]) / (self.times[to] - self.times[from]))
    }

    /// Writes the `width` numbers at `time`.
    pub fn sample(&self, time: f32, result: &mut [f32]) -> Result<(), Error> {
        Error::require_len("the result", result.len(), self.width)?;
        let (from, to, t) = self.locate(time);
        let (span, rest) = (self.times[to] - self.times[from], 1.0 - t);
        for (index, result) in result.iter_mut().enumerate() {
            let value = |key: usize| self.values[key * self.width + index];
            *result = if self.interpolation == Interpolation::CubicSpline {
                (1.0 + 2.0 * t) * rest * rest * value(3 * from + 1)
                    + t * rest * rest * span * value(3 * from + 2)
                    + t * t * (3.0 - 2.0 * t) * value(3 * to + 1)
                    - t * t * rest * span * value(3 * to)
            } else {
                value(from) + (value(to) - value(from)) * t
            };
        }
        Ok(())
    }

    /// The translation or scale at `time`; the width must be 3.
    pub fn sample_vector(&self, time: f32) -> Result<Vec3, Error> {
        let mut vector = [0.0; 3];
        self.sample(time, &mut vector).map(|()| vector.into())
    }

    /// The unit rotation at `time`; the width must be 4.
    pub fn sample_rotation(&self, time: f32) -> Result<Quat, Error> {
        let mut q = [0.0; 4];
        self.sample(time, &mut q)?;
        if self.interpolation == Interpolation::Linear {
            let (from, to, t) = self.locate(time);
            let [a, b] = [from, to].map(|key| normalized(self.values.as_chunks().0[key]));
            let b = if dot(a, b) < 0.0 { b.map(|value| -value) } else { b };
            // From the chord, which unlike an arc cosine stays accurate for small angles.
            let [apart, together] =
                [-1.0, 1.0].map(|sign| core::array::from_fn(|i| a[i] + sign * b[i]));
            let angle = (2.0
                * atan2(libm::sqrtf(dot(apart, apart)), libm::sqrtf(dot(together, together))))
            .max(1e-4);
            let (first, second) = (sin_cos((1.0 - t) * angle).0, sin_cos(t * angle).0);
            q = core::array::from_fn(|i| a[i] * first + b[i] * second);
        }
        Ok(Quat::from_array(normalized(q)))
    }
}
