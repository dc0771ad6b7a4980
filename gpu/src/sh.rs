//! The mirror of the batches in [`ghostlight_core::sh`] and [`ghostlight_core::sampling`].

use crate::launch::{Items, value};
use crate::program::{Module, sources};
use crate::{Buffer, Gpu, Result};
use ghostlight_core::sampling::Fibonacci;
use ghostlight_core::sh::{Bands, Deringing, Sh, Source, TILE_WORDS, Totals, Transform};
use ghostlight_core::{Error as InputError, glam::Vec3};

const SLOTS: usize = 16;
const CONSTANTS: &[(&str, u32)] = &[
    ("GL_TILE_WIDTH", Source::TILE[0] as u32),
    ("GL_TILE_HEIGHT", Source::TILE[1] as u32),
    ("GL_TILE_WORDS", TILE_WORDS as u32),
];

fn module(bands: Bands) -> Module {
    Module::new("the harmonics kernels", sources!("sh_kernels.cl"), CONSTANTS)
        .variant(bands.coefficients() as u32)
}

/// Queues [`Fibonacci::fill`].
pub fn fill_fibonacci(gpu: &Gpu, shape: Fibonacci, points: &mut Buffer<Vec3>) -> Result<()> {
    let count = Fibonacci::check_count(points.len())?;
    gpu.launch(
        &module(Bands::L2),
        "gl_fill_fibonacci",
        Items::count(points.len()),
        &[value(&(shape as u32)), value(&count), points.arg()],
    )
}

/// Queues [`ghostlight_core::sh::basis_batch`].
pub fn basis_batch(
    gpu: &Gpu,
    bands: Bands,
    directions: &Buffer<Vec3>,
    results: &mut Buffer<f32>,
) -> Result<()> {
    InputError::require_len("results", results.len(), directions.len() * bands.coefficients())?;
    gpu.launch(
        &module(bands),
        "gl_basis_batch",
        Items::count(results.len()),
        &[directions.arg(), value(&results.count()?), results.arg()],
    )
}

/// Queues [`Sh::radiance_batch`].
pub fn radiance_batch(
    gpu: &Gpu,
    sh: &Sh,
    directions: &Buffer<Vec3>,
    floor: f32,
    results: &mut Buffer<Vec3>,
) -> Result<()> {
    InputError::require_len("results", results.len(), directions.len())?;
    let (coefficients, count) = (Buffer::from_slice(gpu, &sh.all)?, results.count()?);
    let arguments =
        [coefficients.arg(), directions.arg(), value(&count), value(&floor), results.arg()];
    gpu.launch(&module(sh.bands), "gl_radiance_batch", Items::count(results.len()), &arguments)
}

const SETS: Module = Module::new(
    "the kernels for sets of harmonics",
    sources!("sh_sets.cl"),
    &[("GL_DERING_PROBES", Deringing::PROBES), ("GL_HALVINGS", Deringing::HALVINGS)],
);

/// Queues [`Transform::apply`].
pub fn transform_batch(
    gpu: &Gpu,
    transform: &Transform,
    bands: Bands,
    sets: &mut Buffer<Vec3>,
) -> Result<()> {
    let (count, module) =
        (bands.sets_in(sets.count()? as usize)?, SETS.variant(bands.coefficients() as u32));
    // Too large to be an argument on every device.
    let transform = Buffer::from_slice(gpu, std::slice::from_ref(transform))?;
    gpu.launch(
        &module,
        "gl_transform_sets",
        Items::count(3 * count),
        &[transform.arg(), value(&(count as u32)), sets.arg()],
    )
}

/// Queues [`ghostlight_core::sh::dering_batch`].
pub fn dering_batch(gpu: &Gpu, bands: Bands, sets: &mut Buffer<Vec3>) -> Result<()> {
    let (count, module) = (bands.sets_in(sets.len())?, SETS.variant(bands.coefficients() as u32));
    let group = gpu.group_size(&module, "gl_dering_sets", 128)?;
    gpu.launch(&module, "gl_dering_sets", Items::part(0..count * group, group), &[sets.arg()])
}

/// Projects, and keeps its working memory from call to call.
pub struct Projector {
    slots: Buffer<[f32; SLOTS]>,
    tiles: Buffer<[f32; TILE_WORDS]>,
    on_host: Vec<[f32; TILE_WORDS]>,
}

impl Projector {
    /// Allocates nothing of size until it is used.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self { slots: Buffer::new(gpu, 0)?, tiles: Buffer::new(gpu, 0)?, on_host: Vec::new() })
    }

    /// [`Sh::project`]; it waits for the result.
    pub fn project(
        &mut self,
        bands: Bands,
        source: Source,
        directions: &Buffer<Vec3>,
        radiance: &Buffer<Vec3>,
    ) -> Result<Sh> {
        let tiles = source.check(directions.len(), radiance.len())?;
        self.slots.resize(tiles * TILE_WORDS)?;
        self.tiles.resize(tiles)?;
        self.on_host.resize(tiles, [0.0; TILE_WORDS]);
        let kind = match source {
            Source::Samples(_) => 0,
            Source::Equirectangular(_) => 1,
            Source::Cube(_) => 2,
        };
        let [kind, width, height, count, tile_count] =
            [kind, source.grid()[0], source.grid()[1], radiance.len(), tiles]
                .map(|number| number as u32);
        let (gpu, scale) = (&radiance.gpu, source.scale());
        let arguments = [
            value(&kind),
            value(&width),
            value(&height),
            value(&count),
            value(&scale),
            value(&tile_count),
            directions.arg(),
            radiance.arg(),
            self.slots.arg(),
        ];
        gpu.launch(
            &module(bands),
            "gl_project_slots",
            Items::part(0..tiles * SLOTS, 32),
            &arguments,
        )?;
        gpu.launch(
            &module(bands),
            "gl_sum_slots",
            Items::count(self.slots.len()),
            &[self.slots.arg(), value(&self.slots.count()?), self.tiles.arg()],
        )?;
        self.tiles.read(&mut self.on_host)?;
        let mut totals = Totals::default();
        self.on_host.iter().for_each(|tile| totals.add(tile));
        Ok(totals.finish(bands, source)?)
    }
}
