//! The geometry of rotation and resizing, for both back ends.

use super::Sampling;
use crate::{Error, frame::Size};
use bytemuck::{Pod, Zeroable};
use core::ops::Range;
use glam::Vec2;

/// Exact at the `f32` values nearest to quarter turns.
fn sin_cos(angle: f32) -> (f64, f64) {
    let quarters = libm::round(f64::from(angle) / core::f64::consts::FRAC_PI_2);
    let error = f64::from(angle) - quarters * core::f64::consts::FRAC_PI_2;
    if quarters.abs() <= 64.0 && error.abs() <= f64::from(angle.abs() * f32::EPSILON) {
        [(0.0, 1.0), (1.0, 0.0), (0.0, -1.0), (-1.0, 0.0)][(quarters as i32 & 3) as usize]
    } else {
        libm::sincos(angle.into())
    }
}

/// Turns a point about `center`, counter-clockwise as seen in an image, whose Y runs down.
pub fn rotate_point(point: Vec2, center: Vec2, angle: f32) -> Vec2 {
    let (sin, cos) = sin_cos(angle);
    let (x, y) =
        (f64::from(point.x) - f64::from(center.x), f64::from(point.y) - f64::from(center.y));
    Vec2::new(
        (f64::from(center.x) + x * cos + y * sin) as f32,
        (f64::from(center.y) + y * cos - x * sin) as f32,
    )
}

/// The smallest canvas that holds all of an image turned about its middle.
pub fn rotated_size(size: Size, angle: f32) -> Result<Size, Error> {
    Error::require(angle.is_finite(), "the angle", "finite")?;
    let ((sin, cos), width, height) =
        (sin_cos(angle), f64::from(size.width()), f64::from(size.height()));
    let side =
        |along: f64, across: f64| libm::ceil(along * cos.abs() + across * sin.abs() - 1e-3) as u32;
    Size::new(side(width, height), side(height, width))
}

/// Where each pixel of a target reads its source. Only another back end has a use for it.
///
/// Pixel (x, y) reads at `origin + step_y * (y - middle.y) + step_x * (x - middle.x)`, in units
/// where whole numbers are the centres of the source's pixels.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Warp {
    pub(super) origin: Vec2,
    pub(super) step_x: Vec2,
    pub(super) step_y: Vec2,
    pub(super) middle: Vec2,
    pub(super) bilinear: u32,
    /// Whether a pixel that reads outside the source becomes zero, rather than its edge.
    pub(super) clips: u32,
}

fn middle(size: Size) -> Vec2 {
    Vec2::new(size.width() as f32 - 1.0, size.height() as f32 - 1.0) * 0.5
}

impl Warp {
    /// The columns of a part of the target, less those that are sure to become zero.
    #[inline]
    pub(super) fn seen(
        &self,
        source: Size,
        columns: &Range<usize>,
        rows: &Range<usize>,
    ) -> Range<usize> {
        let half = rows.len() as f32 * 0.5;
        let down = rows.start as f32 + half - self.middle.y;
        let offset = self.origin + self.step_y * down - middle(source);
        let reach = middle(source) + self.step_y.abs() * half + 1.0;
        let (mut start, mut end) = (columns.start, columns.end);
        for axis in (0..2).filter(|&axis| self.clips != 0 && self.step_x[axis].abs() > 1e-6) {
            let inverse = 1.0 / self.step_x[axis];
            let (center, reach) =
                (self.middle.x - offset[axis] * inverse, reach[axis] * inverse.abs());
            end = ((center + reach + 2.0) as usize).clamp(start, end);
            start = ((center - reach) as usize).clamp(start, end);
        }
        start..end
    }

    /// See [`Filter::Rotate`](super::Filter::Rotate).
    pub fn rotation(
        source: Size,
        target: Size,
        angle: f32,
        center: Option<Vec2>,
        sampling: Sampling,
    ) -> Self {
        let (sin, cos) = sin_cos(angle);
        // A quarter turn moves whole pixels, even if that shifts the picture by half of one.
        let exact = sin * cos == 0.0;
        Self {
            origin: center.map_or(middle(source), |center| {
                rotate_point(middle(source), center - 0.5, -angle)
            }),
            step_x: Vec2::new(cos as f32, sin as f32),
            step_y: Vec2::new(-sin as f32, cos as f32),
            middle: middle(target),
            bilinear: (sampling == Sampling::Bilinear && !exact).into(),
            clips: 1,
        }
    }

    /// See [`Filter::Resize`](super::Filter::Resize).
    pub fn resizing(source: Size, target: Size, sampling: Sampling) -> Self {
        Self {
            origin: middle(source),
            step_x: Vec2::X * (source.width() as f32 / target.width() as f32),
            step_y: Vec2::Y * (source.height() as f32 / target.height() as f32),
            middle: middle(target),
            bilinear: (sampling == Sampling::Bilinear && source != target).into(),
            clips: 0,
        }
    }
}
