//! The tracer on a device.

use super::bvh::{Bvh, TREE_CONSTANTS};
use crate::launch::{Arg, Items, value};
use crate::pacer::Pacer;
use crate::program::{Module, sources};
use crate::{Buffer, Gpu, Result};
use ghostlight_core::Executor;
use ghostlight_core::glam::Vec3;
use ghostlight_core::ray::Sphere;
use ghostlight_core::ray::trace::{
    Attributes, Group, Light, Material, Shading, Shapes, Texture, TraceFrame, World, srgb_table,
};

const CONSTANTS: &[(&str, u32)] = &[TREE_CONSTANTS[0], TREE_CONSTANTS[1], ("GL_TILE", TILE as u32)];
/// Variant 0 is for solid spheres alone, which need half the registers and build much sooner.
const TRACER: Module = Module::new(
    "the tracer",
    sources!(
        "ray/primitive.cl",
        "ray/bvh.cl",
        "ray/ghost.cl",
        "ray/trace/world.cl",
        "ray/trace/environment.cl",
        "ray/trace/texture.cl",
        "ray/trace/surface.cl",
        "ray/trace/veils.cl",
        "ray/trace/lighting.cl",
        "ray/trace/path.cl"
    ),
    CONSTANTS,
);

/// The side of the square of pixels that a work group draws.
const TILE: usize = 8;
/// One work item cannot be cut short, so it takes only this many samples in a launch.
const SAMPLES_PER_PASS: u32 = 8;

struct DeviceShapes {
    tree: Bvh,
    attributes: Buffer<Attributes>,
    /// By primitive id.
    materials: Buffer<u32>,
}

impl DeviceShapes {
    fn new(gpu: &Gpu, tree: Bvh, shapes: &Shapes) -> Result<Self> {
        let materials = [&shapes.sphere_materials[..], &shapes.triangle_materials].concat();
        Ok(Self {
            tree,
            attributes: Buffer::from_slice(gpu, &shapes.attributes)?,
            materials: Buffer::from_slice(gpu, &materials)?,
        })
    }

    /// What `GL_SHAPES_PARAMETERS` declares.
    fn args(&self) -> [Arg<'_>; 7] {
        let [nodes, spheres, corners, counts] = self.tree.args();
        [
            nodes,
            spheres,
            corners,
            counts,
            self.tree.triangles.arg(),
            self.attributes.arg(),
            self.materials.arg(),
        ]
    }
}

/// A world on a device. It gives the bits of [`ghostlight_core::ray::trace::Tracer`].
pub struct Tracer {
    gpu: Gpu,
    module: Module,
    solids: DeviceShapes,
    ghosts: DeviceShapes,
    sprites: Bvh,
    sprite_colors: Buffer<Vec3>,
    materials: Buffer<Material>,
    textures: Buffer<Texture>,
    texels: Buffer<[u8; 4]>,
    srgb_table: Buffer<f32>,
    lights: Buffer<Light>,
    /// The diffuse harmonics, then the map.
    environment: Buffer<Vec3>,
    map_size: [u32; 2],
    /// Carries a picture from pass to pass when the caller has no sums.
    own_sums: Buffer<Vec3>,
    pacer: Pacer,
}

impl Tracer {
    /// Checks the world, copies it to the device and builds its trees.
    pub fn new(gpu: &Gpu, executor: &dyn Executor, world: &World) -> Result<Self> {
        world.check()?;
        let tree = |group| Bvh::build(gpu, executor, world.geometry(group));
        let map = world.environment.as_ref();
        let environment = map.map(|map| [map.diffuse().coefficients(), map.texels()].concat());
        let plain = map.is_none()
            && world.primitive_count() == world.solids.spheres.len()
            && world.materials.iter().all(|material| material.shading != Shading::TOON);
        Ok(Self {
            gpu: gpu.clone(),
            module: TRACER.variant((!plain).into()),
            solids: DeviceShapes::new(gpu, tree(Group::Solids)?, &world.solids)?,
            ghosts: DeviceShapes::new(gpu, tree(Group::Ghosts)?, &world.ghosts)?,
            sprites: tree(Group::Sprites)?,
            sprite_colors: Buffer::from_slice(gpu, &world.sprite_colors)?,
            materials: Buffer::from_slice(gpu, &world.materials)?,
            textures: Buffer::from_slice(gpu, &world.textures)?,
            texels: Buffer::from_slice(gpu, &world.texels)?,
            srgb_table: Buffer::from_slice(gpu, &srgb_table())?,
            lights: Buffer::from_slice(gpu, &world.lights)?,
            environment: Buffer::from_slice(gpu, &environment.unwrap_or_default())?,
            map_size: map.map_or([0; 2], |map| [map.size().width(), map.size().height()]),
            own_sums: Buffer::new(gpu, 0)?,
            pacer: Pacer::default(),
        })
    }

    /// Replaces the spheres of a group with as many others.
    pub fn move_spheres(&mut self, group: Group, spheres: &[Sphere]) -> Result<()> {
        match group {
            Group::Solids => self.solids.tree.move_spheres(spheres),
            Group::Ghosts => self.ghosts.tree.move_spheres(spheres),
            Group::Sprites => self.sprites.move_spheres(spheres),
        }
    }

    /// Replaces the vertices of the solids with as many others.
    pub fn move_vertices(&mut self, positions: &[Vec3], attributes: &[Attributes]) -> Result<()> {
        Attributes::check(attributes, positions.len())?;
        self.solids.tree.move_vertices(positions)?;
        self.solids.attributes.write(attributes)
    }

    /// Queues one pass. To refine a picture over several, give each the same `sums`, one for
    /// each pixel.
    pub fn render(
        &mut self,
        frame: &TraceFrame,
        sums: Option<&mut Buffer<Vec3>>,
        pixels: &mut Buffer<u32>,
    ) -> Result<()> {
        frame.check_buffers(sums.as_deref().map(Buffer::len), pixels.len())?;
        let sums = match sums {
            Some(sums) => sums.arg(),
            None if frame.samples().count > SAMPLES_PER_PASS => {
                self.own_sums.resize(pixels.len())?;
                self.own_sums.arg()
            }
            None => Arg::NoBuffer,
        };
        let size = frame.size()?;
        let items = (size.width() as usize).next_multiple_of(TILE)
            * (size.height() as usize).next_multiple_of(TILE);
        let light_count = self.lights.len() as u32;
        for pass in frame.passes(SAMPLES_PER_PASS) {
            let parts: [&[Arg<'_>]; 5] = [
                &self.solids.args(),
                &self.ghosts.args(),
                &self.sprites.args(),
                &[
                    self.sprite_colors.arg(),
                    self.materials.arg(),
                    self.textures.arg(),
                    self.texels.arg(),
                    self.srgb_table.arg(),
                    self.environment.arg_or_none(),
                    value(&self.map_size),
                ],
                &[self.lights.arg(), value(&light_count), value(&pass), sums, pixels.arg()],
            ];
            let mut all = parts.into_iter().flatten().copied();
            let arguments: [_; 30] = std::array::from_fn(|_| all.next().unwrap_or(Arg::NoBuffer));
            self.pacer.run(&self.gpu, items, pass.samples().count, |range| {
                self.gpu.launch(
                    &self.module,
                    "gl_render",
                    Items::part(range, TILE * TILE),
                    &arguments,
                )
            })?;
        }
        Ok(())
    }
}
