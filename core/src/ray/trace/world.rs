//! What the tracer draws.

use super::material::is_color;
use super::{Environment, Light, Look, Material, Shading, Texture};
use crate::Error;
use crate::ray::{Geometry, MAX_PRIMITIVES, Sphere, in_range};
use alloc::vec::Vec;
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

/// What a vertex has besides its position.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Attributes {
    /// The unit shading normal, or zero for flat triangles.
    pub normal: Vec3,
    /// Multiplies the material's colour.
    pub color: Vec3,
    /// The texture coordinates.
    pub uv: Vec2,
}

impl Attributes {
    /// Checks that there is a usable one for each of `vertices`.
    pub fn check(all: &[Self], vertices: usize) -> Result<(), Error> {
        Error::require_len("attributes", all.len(), vertices)?;
        let rule = "have a finite normal and UV, and a colour that is not negative";
        Error::require_each(all, "vertex", rule, |vertex| {
            in_range(vertex.normal) && is_color(vertex.color) && in_range(vertex.uv.extend(0.0))
        })
    }
}

impl Default for Attributes {
    fn default() -> Self {
        Self { normal: Vec3::ZERO, color: Vec3::ONE, uv: Vec2::ZERO }
    }
}

/// Spheres and triangles, each with an index into the world's materials.
#[derive(Clone, Debug, Default)]
pub struct Shapes {
    /// The spheres.
    pub spheres: Vec<Sphere>,
    /// One for each sphere.
    pub sphere_materials: Vec<u32>,
    /// The triangles' vertices.
    pub positions: Vec<Vec3>,
    /// One for each vertex.
    pub attributes: Vec<Attributes>,
    /// Three vertex indices each.
    pub triangles: Vec<[u32; 3]>,
    /// One for each triangle.
    pub triangle_materials: Vec<u32>,
}

impl Shapes {
    fn check(&self, materials: usize) -> Result<(), Error> {
        Error::require_len("sphere_materials", self.sphere_materials.len(), self.spheres.len())?;
        Error::require_len(
            "triangle_materials",
            self.triangle_materials.len(),
            self.triangles.len(),
        )?;

        for (name, used) in
            [("sphere", &self.sphere_materials), ("triangle", &self.triangle_materials)]
        {
            Error::require_each(used, name, "have a material that exists", |&m| {
                (m as usize) < materials
            })?;
        }
        Attributes::check(&self.attributes, self.positions.len())
    }
}

/// The parts of a world, each of which has its own tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    /// Opaque shapes.
    Solids,
    /// Shapes with a ghost material.
    Ghosts,
    /// Glowing points.
    Sprites,
}

/// Shapes, materials and lights.
#[derive(Clone, Debug, Default)]
pub struct World {
    /// Opaque shapes.
    pub solids: Shapes,
    /// See-through shapes, layered from front to back.
    pub ghosts: Shapes,
    /// Glowing points, which add light that fades to nothing at their radius.
    pub sprites: Vec<Sphere>,
    /// The light at each sprite's centre.
    pub sprite_colors: Vec<Vec3>,
    /// The materials.
    pub materials: Vec<Material>,
    /// The materials' textures.
    pub textures: Vec<Texture>,
    /// The pictures of all textures, as sRGB red, green, blue and an unused byte.
    pub texels: Vec<[u8; 4]>,
    /// The lights; at most [`World::MAX_LIGHTS`].
    pub lights: Vec<Light>,
    /// The sky and the settings that it is meant to be seen with.
    pub look: Look,
    /// Takes the place of the look's sky.
    pub environment: Option<Environment>,
}

impl World {
    /// Each light costs a shadow ray at every hit.
    pub const MAX_LIGHTS: usize = 256;

    /// Returns the new material's index.
    pub fn add_material(&mut self, material: Material) -> u32 {
        self.materials.push(material);
        self.materials.len() as u32 - 1
    }

    fn shapes_for(&mut self, material: u32) -> &mut Shapes {
        let shading = self.materials.get(material as usize).map(|material| material.shading);
        if shading == Some(Shading::GHOST) { &mut self.ghosts } else { &mut self.solids }
    }

    /// Adds a sphere to the solids or the ghosts, as its material says.
    pub fn add_sphere(&mut self, sphere: Sphere, material: u32) {
        let shapes = self.shapes_for(material);
        shapes.spheres.push(sphere);
        shapes.sphere_materials.push(material);
    }

    /// Adds triangles, whose indices count from the first of `vertices`, to the solids or the
    /// ghosts, as their material says.
    pub fn add_mesh(
        &mut self,
        vertices: impl IntoIterator<Item = (Vec3, Attributes)>,
        triangles: impl IntoIterator<Item = [u32; 3]>,
        material: u32,
    ) {
        let shapes = self.shapes_for(material);
        let first = shapes.positions.len() as u32;
        for (position, attributes) in vertices {
            shapes.positions.push(position);
            shapes.attributes.push(attributes);
        }
        let shifted = triangles.into_iter().map(|corners| corners.map(|i| i.saturating_add(first)));
        shapes.triangles.extend(shifted);
        shapes.triangle_materials.resize(shapes.triangles.len(), material);
    }

    /// Adds a glowing point.
    pub fn add_sprite(&mut self, sphere: Sphere, color: Vec3) {
        self.sprites.push(sphere);
        self.sprite_colors.push(color);
    }

    /// The primitives of one group.
    pub fn geometry(&self, group: Group) -> Geometry<'_> {
        let Shapes { spheres, positions, triangles, .. } = match group {
            Group::Solids => &self.solids,
            Group::Ghosts => &self.ghosts,
            Group::Sprites => return Geometry::of_spheres(&self.sprites),
        };
        Geometry { spheres, positions, triangles }
    }

    pub(super) fn spheres_mut(&mut self, group: Group) -> &mut [Sphere] {
        match group {
            Group::Solids => &mut self.solids.spheres,
            Group::Ghosts => &mut self.ghosts.spheres,
            Group::Sprites => &mut self.sprites,
        }
    }

    /// The number of spheres, triangles and sprites.
    pub fn primitive_count(&self) -> usize {
        [Group::Solids, Group::Ghosts, Group::Sprites]
            .map(|group| self.geometry(group).len())
            .iter()
            .sum()
    }

    /// Names the first thing that cannot be drawn, apart from the geometry, which building a
    /// tree checks.
    pub fn check(&self) -> Result<(), Error> {
        let count_fits = self.primitive_count() <= MAX_PRIMITIVES;
        Error::require(count_fits, "the primitive count", "at most 50 million")?;
        Error::require(
            self.lights.len() <= Self::MAX_LIGHTS,
            "the number of lights",
            "at most 256",
        )?;
        self.solids.check(self.materials.len())?;
        self.ghosts.check(self.materials.len())?;
        Error::require_len("sprite_colors", self.sprite_colors.len(), self.sprites.len())?;
        Error::require_each(&self.sprite_colors, "sprite", "have a colour from 0 to 1e12", |&c| {
            is_color(c)
        })?;
        let rule = "have colours from 0 to 1e12, a mirror, roughness and gloss from 0 to 1, and a texture that exists";
        Error::require_each(&self.materials, "material", rule, |m| {
            m.is_valid(self.textures.len())
        })?;
        Error::require_each(&self.textures, "texture", "lie within the texels", |t| {
            t.is_valid(self.texels.len())
        })?;
        let rule = "have a finite position or a direction, and a colour and radius in range";
        Error::require_each(&self.lights, "light", rule, Light::is_valid)
    }
}
