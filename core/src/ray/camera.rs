//! The pinhole camera.

use super::{Ray, in_range};
use crate::math::lanes::{Floats, Simd, scalar};
use crate::math::{sin_cos, vector::Vecs};
use crate::{Error, frame::Size};
use bytemuck::{Pod, Zeroable};
use glam::Vec3;

/// A pinhole camera with square pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The eye.
    pub position: Vec3,
    /// The point in the middle of the picture.
    pub target: Vec3,
    /// The direction that appears upright. When it lies along the view, -Z or +Y stands in.
    pub up: Vec3,
    /// The vertical field of view, in radians.
    pub fov_y: f32,
}

impl Camera {
    /// A camera with +Y up.
    pub const fn new(position: Vec3, target: Vec3, fov_y: f32) -> Self {
        Self { position, target, up: Vec3::Y, fov_y }
    }

    /// Unit vectors to the right, up and forward.
    pub fn axes(&self) -> Result<[Vec3; 3], Error> {
        let finite = [self.position, self.target, self.up].into_iter().all(in_range);
        Error::require(finite, "the camera's position, target and up", "finite and within 1e12")?;
        let forward = (self.target - self.position).try_normalize();
        let apart = Error::Invalid { name: "the camera's target", rule: "apart from its position" };
        let forward = forward.ok_or(apart)?;
        let right = [self.up.normalize_or_zero(), Vec3::NEG_Z, Vec3::Y]
            .into_iter()
            .map(|up| forward.cross(up))
            .find(|right| right.length_squared() > 1e-10)
            .ok_or(apart)?
            .normalize();
        Ok([right, right.cross(forward), forward])
    }

    /// Half the height of the view, one unit in front of the eye.
    pub fn half_height(&self) -> Result<f32, Error> {
        let open = self.fov_y > 0.0 && self.fov_y < core::f32::consts::PI;
        Error::require(open, "the field of view", "between 0 and 180 degrees")?;
        let (sin, cos) = sin_cos(self.fov_y * 0.5);
        Ok(sin / cos)
    }

    /// The rays through a picture of the given size.
    pub fn pixel_rays(&self, size: Size) -> Result<PixelRays, Error> {
        let [right, up, forward] = self.axes()?;
        let (half_width, half_height) = (size.width() as f32 * 0.5, size.height() as f32 * 0.5);
        let pitch = self.half_height()? / half_height;
        Ok(PixelRays {
            origin: self.position,
            forward,
            step_x: right * pitch,
            step_y: up * -pitch,
            half_width,
            half_height,
        })
    }
}

/// A camera fitted to a picture: it maps pixel coordinates to rays.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct PixelRays {
    pub(crate) origin: Vec3,
    forward: Vec3,
    pub(crate) step_x: Vec3,
    step_y: Vec3,
    half_width: f32,
    half_height: f32,
}

impl PixelRays {
    /// The ray, of unit direction, through a point of the picture. The centre of the top left
    /// pixel is (0.5, 0.5).
    pub fn ray(&self, x: f32, y: f32) -> Ray {
        Ray::new(self.origin, self.pixel_direction(scalar(x), scalar(y)).lane(0))
    }

    #[inline(always)]
    pub(crate) fn pixel_direction<S: Simd>(&self, x: Floats<S>, y: Floats<S>) -> Vecs<S> {
        let row = self.step_y * (y - self.half_height) + self.forward;
        (self.step_x * (x - self.half_width) + row).normalize()
    }
}
