//! Elementary functions that give the same bits everywhere.
//!
//! They use only `+ - * /`, comparisons and integers, in a fixed order, and `math.cl` mirrors
//! them. The error bounds are tested against float64.

pub(crate) mod color;
pub(crate) mod elementary;
pub(crate) mod lanes;
pub(crate) mod prefetch;
pub(crate) mod records;
pub(crate) mod stream;
pub(crate) mod vector;

use lanes::scalar;

/// Sine and cosine. The absolute error is below 1.2e-7 for `|x| <= 8192`; reduce larger angles
/// first.
pub fn sin_cos(x: f32) -> (f32, f32) {
    let (sin, cos) = elementary::sin_cos(scalar(x));
    (sin.lane(0), cos.lane(0))
}

/// `2^x`, with a relative error below 1.2e-7. It is 0 below -126 and infinite from 128.
pub fn exp2(x: f32) -> f32 {
    elementary::exp2(scalar(x)).lane(0)
}

/// `e^x`, with a relative error below 2e-7. Results below 2^-126 become 0.
pub fn exp(x: f32) -> f32 {
    elementary::exp(scalar(x)).lane(0)
}

/// The base-2 logarithm, with an error below `2e-7 * max(1, |result|)`. Inputs below 2^-126,
/// negative ones too, give minus infinity.
pub fn log2(x: f32) -> f32 {
    elementary::log2(scalar(x)).lane(0)
}

/// `x^y` for `x >= 0`, with a relative error below `2e-7 * (1 + |y| + |y log2 x|)`.
pub fn pow(x: f32, y: f32) -> f32 {
    elementary::pow(scalar(x), scalar(y)).lane(0)
}

/// The angle of the finite point `(x, y)`, in `[-pi, pi]`, with an absolute error below 4e-7.
/// The origin gives 0.
pub fn atan2(y: f32, x: f32) -> f32 {
    elementary::atan2(scalar(y), scalar(x)).lane(0)
}

/// Encodes linear light in `[0, 1]` as sRGB.
pub fn linear_to_srgb(linear: f32) -> f32 {
    color::linear_to_srgb(scalar(linear)).lane(0)
}

/// Decodes an sRGB value in `[0, 1]` to linear light.
pub fn srgb_to_linear(encoded: f32) -> f32 {
    color::srgb_to_linear(scalar(encoded)).lane(0)
}
