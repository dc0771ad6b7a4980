//! The mirror of [`ghostlight_core::mesh`]. Skeletons and tracks are small, and stay on the host.

use crate::launch::{Items, value};
use crate::program::{Module, sources};
use crate::{Buffer, Gpu, Result};
use ghostlight_core::Error as InputError;
use ghostlight_core::glam::{Affine3, Mat4, Vec3};
use ghostlight_core::mesh::{
    self as core, CULLED, Culling, Influence, Instance, MAX_LEVELS, normal_matrix,
};

pub(crate) const LEVEL_CONSTANTS: &[(&str, u32)] =
    &[("GL_MAX_LEVELS", MAX_LEVELS as u32), ("GL_CULLED", CULLED as u32)];
const MESH: Module = Module::new(
    "the mesh kernels",
    sources!("mesh/instance.cl", "mesh/kernels.cl"),
    LEVEL_CONSTANTS,
);

/// Positions, and either a normal for each or none.
pub type Vertices<'a> = [&'a Buffer<Vec3>; 2];
/// Room for as many positions and normals as the [`Vertices`] that they come from.
pub type VerticesMut<'a> = [&'a mut Buffer<Vec3>; 2];

fn checked_count(from: Vertices<'_>, to: &VerticesMut<'_>) -> Result<u32> {
    core::Vertices::check_lens(from.map(Buffer::len), [to[0].len(), to[1].len()])?;
    from[0].count()
}

/// Queues [`core::transform_vertices`].
pub fn transform_vertices(
    gpu: &Gpu,
    transform: &Affine3,
    from: Vertices<'_>,
    to: VerticesMut<'_>,
) -> Result<()> {
    let (count, for_normals) = (checked_count(from, &to)?, normal_matrix(transform));
    let arguments = [
        value(transform),
        value(&for_normals),
        from[0].arg(),
        from[1].arg_or_none(),
        value(&count),
        to[0].arg(),
        to[1].arg(),
    ];
    gpu.launch(&MESH, "gl_transform_vertices", Items::count(from[0].len()), &arguments)
}

/// Queues [`Culling::choose`].
pub fn choose_levels(
    gpu: &Gpu,
    culling: &Culling,
    instances: &Buffer<Instance>,
    levels: &mut Buffer<u8>,
) -> Result<()> {
    InputError::require_len("levels", levels.len(), instances.len())?;
    let count = instances.count()?;
    gpu.launch(
        &MESH,
        "gl_choose_levels",
        Items::count(instances.len()),
        &[value(culling), instances.arg(), value(&count), levels.arg()],
    )
}

/// A [`core::Skin`] on a device.
pub struct Skin {
    influences: Buffer<Influence>,
    sets: u32,
    joints: usize,
}

impl Skin {
    /// Copies a checked skin.
    pub fn new(gpu: &Gpu, skin: &core::Skin<'_>) -> Result<Self> {
        Ok(Self {
            influences: Buffer::from_slice(gpu, skin.influences())?,
            sets: skin.sets() as u32,
            joints: skin.joints(),
        })
    }

    /// Queues [`core::Skin::apply`].
    pub fn apply(
        &self,
        palette: &Buffer<Mat4>,
        rest: Vertices<'_>,
        posed: VerticesMut<'_>,
    ) -> Result<()> {
        InputError::require_len("the palette", palette.len().min(self.joints), self.joints)?;
        InputError::require_len(
            "positions",
            rest[0].len(),
            self.influences.len() / self.sets as usize,
        )?;
        let count = checked_count(rest, &posed)?;
        let arguments = [
            self.influences.arg(),
            value(&self.sets),
            palette.arg(),
            rest[0].arg(),
            rest[1].arg_or_none(),
            value(&count),
            posed[0].arg(),
            posed[1].arg(),
        ];
        self.influences.gpu.launch(&MESH, "gl_skin", Items::count(rest[0].len()), &arguments)
    }
}
