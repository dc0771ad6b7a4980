//! Placing and binding probes. The host builds the tree, and the device searches it.

use crate::launch::{Items, value};
use crate::program::{Module, sources};
use crate::ray::{Bvh, TREE_CONSTANTS};
use crate::{Buffer, Gpu, Result};
use ghostlight_core::probes::{Binding, CANDIDATES, Neighbours, ProbeField, place_by};
use ghostlight_core::{Error as InputError, glam::Vec3};

const CONSTANTS: &[(&str, u32)] = &[
    TREE_CONSTANTS[0],
    TREE_CONSTANTS[1],
    ("GL_NEIGHBOURS_LEAF", Neighbours::LEAF as u32),
    ("GL_CANDIDATES", CANDIDATES as u32),
];
const PLACEMENT: Module = Module::new(
    "the placement kernels",
    sources!("ray/primitive.cl", "ray/bvh.cl", "probes/placement.cl"),
    CONSTANTS,
);

/// The twin of [`ghostlight_core::probes::place`]. It waits for the result.
pub fn place(gpu: &Gpu, points: &[Vec3], count: usize) -> Result<Vec<Vec3>> {
    let (mut splits, mut columns) = (Buffer::new(gpu, 0)?, Buffer::new(gpu, 0)?);
    let (mut sample, mut nearest) = (Buffer::new(gpu, 0)?, Buffer::new(gpu, 0)?);
    place_by(points, count, |probes, points, cells| {
        if sample.is_empty() {
            sample.replace(points)?;
            nearest.resize(points.len())?;
        }
        splits.replace(probes.tables()[0])?;
        columns.replace(probes.tables()[1])?;
        let (len, points) = (count as u32, sample.count()?);
        let arguments =
            [splits.arg(), columns.arg(), value(&len), sample.arg(), value(&points), nearest.arg()];
        gpu.launch(&PLACEMENT, "gl_find_cells", Items::count(cells.len()), &arguments)?;
        nearest.read(cells)
    })
}

/// Queues [`ghostlight_core::probes::bind`].
pub fn bind(
    probes: &[Vec3],
    occluders: &Bvh,
    points: &Buffer<Vec3>,
    bindings: &mut Buffer<Binding>,
) -> Result<()> {
    ProbeField::check_positions(probes)?;
    InputError::require_len("bindings", bindings.len(), points.len())?;
    let (gpu, neighbours) = (&points.gpu, Neighbours::new(probes));
    let [splits, columns] = neighbours.tables().map(|table| Buffer::from_slice(gpu, table));
    let (splits, columns, probes) = (splits?, columns?, Buffer::from_slice(gpu, probes)?);
    let ([a, b, c, d], len, count) = (occluders.args(), probes.count()?, points.count()?);
    let arguments = [
        a,
        b,
        c,
        d,
        splits.arg(),
        columns.arg(),
        value(&len),
        probes.arg(),
        points.arg(),
        value(&count),
        bindings.arg(),
    ];
    gpu.launch(&PLACEMENT, "gl_bind", Items::part(0..points.len(), 64), &arguments)
}
