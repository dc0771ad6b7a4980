//! A body.

use crate::Error;
use crate::math::sin_cos;
use crate::mesh::Instance;
use bytemuck::{Pod, Zeroable};
use glam::Vec2;

/// A circle, which rolls, or a rectangle, which stays aligned with the axes. A vacant slot of a
/// world is all zeros.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Body {
    /// Its centre.
    pub position: Vec2,
    /// Distance a second.
    pub velocity: Vec2,
    /// Half a rectangle's width and height; 0 for a circle.
    pub half_size: Vec2,
    /// Acts through the next step, and is then cleared.
    pub force: Vec2,
    /// A circle's radius; 0 for a rectangle.
    pub radius: f32,
    /// From 1e-9 to 1e12, or [`STATIC`](Self::STATIC).
    pub mass: f32,
    /// Counter-clockwise radians, kept within a half turn.
    pub angle: f32,
    /// Radians a second.
    pub spin: f32,
    /// A contact takes the geometric mean of its two bodies'.
    pub friction: f32,
    /// From 0 to 1. A contact takes the larger of its two bodies'.
    pub restitution: f32,
    /// The rate, a second, at which velocity and spin decay.
    pub damping: f32,
    /// The user's own. [`Steering`](super::Steering) takes it as the choice of a field.
    pub tag: u32,
}

impl Body {
    /// The mass of a body that never moves.
    pub const STATIC: f32 = f32::INFINITY;

    /// A circle at rest, with a friction of 0.6.
    pub fn circle(position: Vec2, radius: f32, mass: f32) -> Self {
        Self { position, radius, mass, friction: 0.6, ..Self::zeroed() }
    }

    /// A rectangle at rest, with a friction of 0.6.
    pub fn rectangle(position: Vec2, half_size: Vec2, mass: f32) -> Self {
        Self { half_size, ..Self::circle(position, 0.0, mass) }
    }

    /// Whether it is neither static nor a vacant slot.
    #[inline(always)]
    pub fn is_dynamic(&self) -> bool {
        self.mass > 0.0 && self.mass < Self::STATIC
    }

    /// The least distance from its centre to its edge.
    #[inline(always)]
    pub(super) fn size(&self) -> f32 {
        self.half_size.min_element() + self.radius
    }

    /// Names the first field that a world cannot take.
    pub fn check(&self) -> Result<(), Error> {
        let within = |value: Vec2, most: f32| value.abs().cmple(Vec2::splat(most)).all();
        let is_length = |value: f32| (1e-6..=1e9).contains(&value);
        Error::require(
            self.mass == Self::STATIC || (1e-9..=1e12).contains(&self.mass),
            "a body's mass",
            "from 1e-9 to 1e12, or STATIC",
        )?;
        Error::require(within(self.position, 1e9), "a body's position", "finite and within 1e9")?;
        let moves_sanely = within(self.velocity, 1e6)
            && within(Vec2::new(self.spin * self.radius, self.angle), 1e6);
        Error::require(
            moves_sanely,
            "a body's velocity, angle and speed at the rim",
            "finite and within 1e6",
        )?;
        Error::require(within(self.force, 1e15), "a body's force", "finite and within 1e15")?;
        let is_circle = is_length(self.radius) && self.half_size == Vec2::ZERO;
        let is_rectangle =
            self.radius == 0.0 && self.half_size.to_array().into_iter().all(is_length);
        Error::require(
            is_circle || is_rectangle,
            "a body's shape",
            "a radius or a half size, from 1e-6 to 1e9",
        )?;
        Error::require(
            is_circle || (self.spin == 0.0 && self.angle == 0.0),
            "a rectangle's angle and spin",
            "0",
        )?;
        Error::require(
            self.is_dynamic() || (self.velocity == Vec2::ZERO && self.spin == 0.0),
            "a static body's velocity and spin",
            "0",
        )?;
        Error::require(
            (0.0..=1.0).contains(&self.restitution),
            "a body's restitution",
            "from 0 to 1",
        )?;
        Error::require(
            [self.friction, self.damping].iter().all(|x| (0.0..=1e6).contains(x)),
            "a body's friction and damping",
            "from 0 to 1e6",
        )
    }

    /// The body after a further force and an impulse at its centre. Neither moves a static one.
    pub fn pushed(&self, force: Vec2, impulse: Vec2) -> Result<Self, Error> {
        let pushed = Self { force, velocity: self.velocity + impulse / self.mass, ..*self };
        pushed.check().map(|()| Self { force: self.force + force, ..pushed })
    }

    /// A dynamic body as an instance in the XY plane, scaled to its size and tinted by its tag.
    /// A rectangle takes its vertices from `rectangle_vertex` on. Other bodies have no size.
    pub fn instance(&self, palette: &[[u8; 4]; 16], rectangle_vertex: u32) -> Instance {
        let (sin, cos) = sin_cos(self.angle * 0.5);
        Instance {
            position: self.position.extend(0.0),
            scale: if self.is_dynamic() { self.size() } else { 0.0 },
            rotation: [0, 0, (sin * 32_000.0) as i16, (cos * 32_000.0) as i16],
            tint: palette[self.tag as usize % 16],
            first_vertex: if self.radius > 0.0 { 0 } else { rectangle_vertex },
        }
    }
}
