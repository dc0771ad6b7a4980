//! The mirror of [`ghostlight_core::raster`].

use crate::launch::{Arg, Items, value};
use crate::mesh::LEVEL_CONSTANTS;
use crate::program::{Module, sources};
use crate::{Buffer, Gpu, Result};
use ghostlight_core::Error as InputError;
use ghostlight_core::glam::{Vec2, Vec3};
use ghostlight_core::mesh::{self, Instance, Triangles, check_indices};
use ghostlight_core::raster::{Circle, Counts, DrawSettings, Stage, Style};

/// Threads in a group, and the most instances that a group takes.
const GROUP: usize = 128;
/// Strips of large triangles that can wait for a whole group each; any more are filled in place.
const QUEUE: usize = 1 << 15;
const CONSTANTS: &[(&str, u32)] =
    &[LEVEL_CONSTANTS[0], ("GL_GROUP", GROUP as u32), ("GL_QUEUE", QUEUE as u32)];
/// Variant 1 is for devices with 64-bit atomics. The others fill twice: for depths, then ids.
const RASTER: Module = Module::new(
    "the rasteriser",
    sources!(
        "mesh/instance.cl",
        "raster/vertex.cl",
        "raster/clip.cl",
        "raster/fill.cl",
        "raster/shade.cl",
        "raster/circle.cl"
    ),
    CONSTANTS,
);

/// A mesh on a device. Each attribute has one value for each position, or is empty.
pub struct Mesh {
    /// The vertices.
    pub positions: Buffer<Vec3>,
    /// Unit normals.
    pub normals: Buffer<Vec3>,
    /// Colours.
    pub colors: Buffer<Vec3>,
    /// Texture coordinates.
    pub uvs: Buffer<Vec2>,
    /// `None` for a fan.
    list: Option<Buffer<[u32; 3]>>,
}

impl Mesh {
    /// Checks and copies a mesh.
    pub fn new(gpu: &Gpu, mesh: &mesh::Mesh<'_>) -> Result<Self> {
        let list = if let Triangles::List(list) = mesh.triangles { Some(list) } else { None };
        check_indices(list.unwrap_or_default(), mesh.positions.len())?;
        Ok(Self {
            positions: Buffer::from_slice(gpu, mesh.positions)?,
            normals: Buffer::from_slice(gpu, mesh.normals)?,
            colors: Buffer::from_slice(gpu, mesh.colors)?,
            uvs: Buffer::from_slice(gpu, mesh.uvs)?,
            list: list.map(|list| Buffer::from_slice(gpu, list)).transpose()?,
        })
    }
}

/// The twin of [`ghostlight_core::raster::Draw`].
#[derive(Clone, Copy)]
pub struct Draw<'a> {
    /// The mesh.
    pub mesh: &'a Mesh,
    /// Its copies.
    pub instances: &'a Buffer<Instance>,
    /// Each instance's level; empty for level 0.
    pub levels: &'a Buffer<u8>,
    /// What [`Style::lights`] asks for.
    pub lights: &'a Buffer<[u8; 4]>,
    /// How it looks.
    pub style: Style,
}

impl Draw<'_> {
    fn counts(&self) -> Counts {
        let Mesh { positions, normals, colors, uvs, list } = self.mesh;
        Counts {
            vertices: positions.len(),
            attributes: [normals.len(), colors.len(), uvs.len()],
            list: list.as_ref().map(Buffer::len),
            instances: self.instances.len(),
            levels: self.levels.len(),
            lights: self.lights.len(),
        }
    }

    /// What `GL_DRAW_PARAMETERS` declares.
    fn args<'a>(&'a self, settings: &'a DrawSettings) -> [Arg<'a>; 5] {
        let list = self.mesh.list.as_ref().map_or(Arg::NoBuffer, Buffer::arg);
        [
            value(settings),
            self.mesh.positions.arg(),
            list,
            self.instances.arg(),
            self.levels.arg_or_none(),
        ]
    }
}

/// The depth buffer and working memory, which grow to the largest frame and are then reused.
pub struct Rasterizer {
    gpu: Gpu,
    /// For each pixel, the complement of its triangle's id, and then its depth.
    nearest: Buffer<u64>,
    /// A count, then strips.
    queue: Buffer<[u32; 12]>,
    settings: Vec<DrawSettings>,
}

impl Rasterizer {
    /// Allocates its queue, of 1.6 MB.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            gpu: gpu.clone(),
            nearest: Buffer::new(gpu, 0)?,
            queue: Buffer::new(gpu, QUEUE + 1)?,
            settings: Vec::new(),
        })
    }

    /// Queues one frame.
    pub fn render(
        &mut self,
        stage: &Stage,
        draws: &[Draw<'_>],
        pixels: &mut Buffer<u32>,
    ) -> Result<()> {
        InputError::require_len("pixels", pixels.len(), stage.size.pixels())?;
        DrawSettings::of_frame(
            stage,
            draws.iter().map(|draw| (&draw.style, draw.counts())),
            &mut self.settings,
        )?;
        self.nearest.resize(pixels.len())?;
        let (gpu, count, wide) = (&self.gpu, pixels.count()?, self.gpu.info().wide_atomics);
        let (module, nearest, queue) =
            (RASTER.variant(wide.into()), self.nearest.arg(), self.queue.arg());
        gpu.launch(
            &module,
            "gl_clear",
            Items::count(pixels.len()),
            &[value(&count), value(&stage.background), nearest, pixels.arg()],
        )?;

        let busy_groups = gpu.busy_groups();
        for pass in 0..2 - u32::from(wide) {
            for (draw, settings) in draws.iter().zip(&self.settings) {
                let ([a, b, c, d, e], instances) = (draw.args(settings), draw.instances.count()?);
                // Groups that take the same instances share out their triangles.
                let triangles = settings.most_triangles() * draw.instances.len().min(GROUP);
                let sharers = triangles
                    .div_ceil(GROUP)
                    .min((16 * busy_groups).div_ceil(draw.instances.len().div_ceil(GROUP).max(1)));
                gpu.launch(&module, "gl_empty_queue", Items::part(0..1, 1), &[queue])?;
                let items = Items {
                    group: GROUP,
                    ..Items::grid(draw.instances.len().next_multiple_of(GROUP), sharers)
                };
                gpu.launch(
                    &module,
                    "gl_fill_triangles",
                    items,
                    &[a, b, c, d, e, value(&instances), value(&pass), nearest, queue],
                )?;
                gpu.launch(
                    &module,
                    "gl_fill_strips",
                    Items::part(0..busy_groups * GROUP, GROUP),
                    &[a, value(&pass), nearest, queue],
                )?;
            }
        }
        for (draw, settings) in draws.iter().zip(&self.settings) {
            let ([a, b, c, d, e], mesh) = (draw.args(settings), draw.mesh);
            let arguments = [
                a,
                b,
                c,
                d,
                e,
                mesh.normals.arg_or_none(),
                mesh.colors.arg_or_none(),
                mesh.uvs.arg_or_none(),
                draw.lights.arg_or_none(),
                nearest,
                pixels.arg(),
            ];
            gpu.launch(
                &module,
                "gl_shade",
                Items::grid(stage.size.width() as usize, stage.size.height() as usize),
                &arguments,
            )?;
        }
        Ok(())
    }
}

/// Queues [`Circle::fill`].
pub fn fill_circle(
    gpu: &Gpu,
    circle: &Circle,
    positions: &mut Buffer<Vec3>,
    colors: &mut Buffer<Vec3>,
) -> Result<()> {
    circle.check_lens(positions.len(), colors.len())?;
    let (module, arguments) = (
        RASTER.variant(gpu.info().wide_atomics.into()),
        [value(circle), positions.arg_or_none(), colors.arg_or_none()],
    );
    gpu.launch(&module, "gl_fill_circle", Items::count(circle.segments as usize), &arguments)
}
