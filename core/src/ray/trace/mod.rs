//! A Whitted-style tracer: direct light with shadows, mirrors, ghosts, sprites and toon shading.
//!
//! ```
//! use ghostlight_core::ray::trace::{Light, Material, Samples, Tracer, World};
//! use ghostlight_core::ray::{Camera, Sphere};
//! use ghostlight_core::{Cpu, frame::Size, glam::Vec3};
//!
//! let mut world = World::default();
//! let red = world.add_material(Material::diffuse(Vec3::X));
//! world.add_sphere(Sphere::new(Vec3::ZERO, 1.0), red);
//! world.lights.push(Light::directional(Vec3::Z, Vec3::ONE));
//!
//! let (camera, size) = (Camera::new(Vec3::Z * 4.0, Vec3::ZERO, 0.8), Size::new(65, 65)?);
//! let frame = world.look.frame(&camera, size, Samples::all(1))?;
//! let tracer = Tracer::new(Cpu::serial(), world)?;
//! let mut pixels = vec![0; size.pixels()];
//! tracer.render(Cpu::serial().executor, &frame, None, &mut pixels)?;
//! assert_eq!(pixels[32 * 65 + 32], 0xffff_0000);
//! # Ok::<(), ghostlight_core::Error>(())
//! ```

mod environment;
mod frame;
mod lighting;
mod material;
mod path;
mod surface;
mod texture;
mod tile;
mod veils;
mod world;

pub use environment::Environment;
pub use frame::{Look, Samples, Sky, TraceFrame};
pub use material::{Light, Material, Shading};
pub use texture::{Texture, Wrap, srgb_table};
pub use world::{Attributes, Group, Shapes, World};

use super::{Bvh, Sphere};
use crate::{Cpu, Error, Executor, SimdLevel};
use glam::Vec3;

/// A [`World`] with its trees, ready to render on the CPU.
pub struct Tracer {
    level: SimdLevel,
    world: World,
    solids: Bvh,
    ghosts: Bvh,
    sprites: Bvh,
    srgb_table: [f32; 256],
}

impl Tracer {
    /// Checks the world and builds its trees.
    pub fn new(cpu: Cpu<'_>, world: World) -> Result<Self, Error> {
        world.check()?;
        Ok(Self {
            level: cpu.level,
            solids: Bvh::build(cpu, world.geometry(Group::Solids))?,
            ghosts: Bvh::build(cpu, world.geometry(Group::Ghosts))?,
            sprites: Bvh::build(cpu, world.geometry(Group::Sprites))?,
            srgb_table: srgb_table(),
            world,
        })
    }

    /// Replaces the vertices of the solids with as many others, without allocating.
    pub fn move_vertices(
        &mut self,
        executor: &dyn Executor,
        positions: &[Vec3],
        attributes: &[Attributes],
    ) -> Result<(), Error> {
        Error::require_len("positions", positions.len(), self.world.solids.positions.len())?;
        Attributes::check(attributes, positions.len())?;
        self.solids
            .refit(executor, super::Geometry { positions, ..self.world.geometry(Group::Solids) })?;
        self.world.solids.positions.copy_from_slice(positions);
        self.world.solids.attributes.copy_from_slice(attributes);
        Ok(())
    }

    /// Replaces the spheres of a group with as many others, without allocating.
    pub fn move_spheres(
        &mut self,
        executor: &dyn Executor,
        group: Group,
        spheres: &[Sphere],
    ) -> Result<(), Error> {
        let geometry = super::Geometry { spheres, ..self.world.geometry(group) };
        let tree = match group {
            Group::Solids => &mut self.solids,
            Group::Ghosts => &mut self.ghosts,
            Group::Sprites => &mut self.sprites,
        };
        tree.refit(executor, geometry)?;
        self.world.spheres_mut(group).copy_from_slice(spheres);
        Ok(())
    }
}
