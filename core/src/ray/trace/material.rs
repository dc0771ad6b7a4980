//! Materials and lights.

use crate::ray::{MAX_COORDINATE, in_range};
use bytemuck::{Pod, Zeroable};
use glam::Vec3;

/// Whether a colour is fit to add up without overflow.
pub(super) fn is_color(color: Vec3) -> bool {
    color.cmpge(Vec3::ZERO).all() && color.cmple(Vec3::splat(1e12)).all()
}

/// How a material turns light into colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Shading(u32);

impl Shading {
    /// Diffuse, mirror and emitted light, added together.
    pub const SOLID: Self = Self(0);
    /// A lit and a dark band with dithering between them, and outlines.
    pub const TOON: Self = Self(1);
    /// See-through and glowing toward its rim. It casts no shadow.
    pub const GHOST: Self = Self(2);
}

/// A surface. Colours are linear.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Material {
    /// The diffuse colour, or a ghost's tint. Vertex colours and the texture multiply it.
    pub color: Vec3,
    /// How it is shaded.
    pub shading: Shading,
    /// The share of mirrored light, seen head-on.
    pub mirror: Vec3,
    /// The standard deviation of the Gaussian jitter of the mirror direction, from 0 to 1.
    pub roughness: f32,
    /// The light that it gives off.
    pub emission: Vec3,
    /// How far it turns into a full mirror at grazing angles, from 0 to 1.
    pub gloss: f32,
    /// An index into the world's textures, or [`Material::NO_TEXTURE`].
    pub texture: u32,
}

impl Material {
    /// The `texture` of a material without one.
    pub const NO_TEXTURE: u32 = u32::MAX;

    /// A matte surface.
    pub const fn diffuse(color: Vec3) -> Self {
        Self {
            color,
            shading: Shading::SOLID,
            mirror: Vec3::ZERO,
            roughness: 0.0,
            emission: Vec3::ZERO,
            gloss: 0.0,
            texture: Self::NO_TEXTURE,
        }
    }

    /// A tinted mirror.
    pub const fn mirror(mirror: Vec3, roughness: f32) -> Self {
        Self { mirror, roughness, ..Self::diffuse(Vec3::ZERO) }
    }

    /// A surface that shines by itself.
    pub const fn emissive(emission: Vec3) -> Self {
        Self { emission, ..Self::diffuse(Vec3::ZERO) }
    }

    /// A ghost.
    pub const fn ghost(tint: Vec3) -> Self {
        Self { shading: Shading::GHOST, ..Self::diffuse(tint) }
    }

    /// A cartoon surface.
    pub const fn toon(color: Vec3) -> Self {
        Self { shading: Shading::TOON, ..Self::diffuse(color) }
    }

    pub(super) fn is_valid(&self, textures: usize) -> bool {
        let unit = 0.0..=1.0;
        [self.color, self.mirror, self.emission].into_iter().all(is_color)
            && [self.mirror.max_element(), self.roughness, self.gloss]
                .iter()
                .all(|x| unit.contains(x))
            && self.shading.0 <= Shading::GHOST.0
            && (self.texture == Self::NO_TEXTURE || (self.texture as usize) < textures)
    }
}

/// A point or directional light.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Light {
    /// A position, or the unit direction toward the light.
    pub(super) vector: Vec3,
    pub(super) kind: u32,
    pub(super) color: Vec3,
    pub(super) radius: f32,
}

impl Light {
    pub(super) const DIRECTIONAL: u32 = 0;
    const POINT: u32 = 1;
    pub(super) const FALLING_OFF: u32 = 2;

    /// A light from far away, in the direction `toward`.
    pub fn directional(toward: Vec3, color: Vec3) -> Self {
        let vector = (toward / toward.abs().max_element()).normalize_or(Vec3::NAN);
        Self { vector, kind: Self::DIRECTIONAL, color, radius: 0.0 }
    }

    /// A point light that is equally bright at every distance.
    pub fn point(position: Vec3, color: Vec3) -> Self {
        Self { vector: position, kind: Self::POINT, color, radius: 0.0 }
    }

    /// A point light that has `color` one unit away, and falls off with the distance squared.
    pub fn lamp(position: Vec3, color: Vec3) -> Self {
        Self { kind: Self::FALLING_OFF, ..Self::point(position, color) }
    }

    /// Softens its shadows. A directional light's radius is about an angle in radians.
    #[must_use]
    pub fn with_radius(self, radius: f32) -> Self {
        Self { radius, ..self }
    }

    pub(super) fn is_valid(&self) -> bool {
        let widest = if self.kind == Self::DIRECTIONAL { 0.9 } else { MAX_COORDINATE };
        in_range(self.vector)
            && is_color(self.color)
            && (0.0..=widest).contains(&self.radius)
            && self.kind <= Self::FALLING_OFF
    }
}
