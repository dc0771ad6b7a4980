//! Probes that update, and the light that they give.

use crate::launch::{Items, value};
use crate::mesh::LEVEL_CONSTANTS;
use crate::program::{Module, sources};
use crate::ray::{Bvh, TREE_CONSTANTS};
use crate::{Buffer, Gpu, Result};
use ghostlight_core::probes::{self as core, Binding, DIRECTIONS, Packed36, ReceiverLight, Step};
use ghostlight_core::{glam::Vec3, mesh::Instance};

const GROUP: usize = 64;
const CONSTANTS: &[(&str, u32)] = &[
    TREE_CONSTANTS[0],
    TREE_CONSTANTS[1],
    LEVEL_CONSTANTS[1],
    ("GL_DIRECTIONS", DIRECTIONS as u32),
    ("GL_GROUP", GROUP as u32),
];
const PROBES: Module = Module::new(
    "the probe kernels",
    sources!("ray/primitive.cl", "ray/bvh.cl", "probes/packing.cl", "probes/field.cl"),
    CONSTANTS,
);

/// The twin of [`core::Receivers`].
#[derive(Clone, Copy)]
pub struct Receivers<'a> {
    /// The things to light.
    pub instances: &'a Buffer<Instance>,
    /// Their levels, or none.
    pub levels: &'a Buffer<u8>,
    /// One for each run of instances.
    pub bindings: &'a Buffer<Binding>,
}

/// A [`core::ProbeField`] on a device.
pub struct ProbeField {
    positions: Buffer<Vec3>,
    open: Buffer<[u32; 4]>,
    drifts: Buffer<Vec3>,
    packed: Buffer<Packed36>,
    updated: Buffer<u32>,
    /// Two counts, then the probes that a step works on.
    list: Buffer<u32>,
    parity: u32,
}

impl ProbeField {
    /// Dark probes.
    pub fn new(gpu: &Gpu, positions: &[Vec3]) -> Result<Self> {
        core::ProbeField::check_positions(positions)?;
        let count = positions.len();
        Ok(Self {
            positions: Buffer::from_slice(gpu, positions)?,
            open: Buffer::zeroed(gpu, count)?,
            drifts: Buffer::zeroed(gpu, count)?,
            packed: Buffer::zeroed(gpu, count)?,
            updated: Buffer::zeroed(gpu, count.div_ceil(32))?,
            list: Buffer::zeroed(gpu, count + 2)?,
            parity: 0,
        })
    }

    /// Their light.
    pub fn packed(&self) -> &Buffer<Packed36> {
        &self.packed
    }

    /// Replaces their light with another device's.
    pub fn set_packed(&mut self, packed: &[Packed36]) -> Result<()> {
        self.packed.write(packed)
    }

    /// Which ones the last step updated: probe `i` is bit `i % 32` of word `i / 32`.
    pub fn updated(&self) -> &Buffer<u32> {
        &self.updated
    }

    /// Queues one step.
    pub fn update(&mut self, occluders: &Bvh, step: &Step) -> Result<()> {
        self.parity ^= 1;
        let Self { positions, open, drifts, packed, updated, list, parity } = &*self;
        let (gpu, count, parity) = (&positions.gpu, positions.count()?, value(parity));
        gpu.launch(
            &PROBES,
            "gl_mark_probes",
            Items::count(positions.len()),
            &[
                value(step),
                value(&count),
                parity,
                open.arg(),
                drifts.arg(),
                packed.arg(),
                updated.arg(),
                list.arg(),
            ],
        )?;
        let ([a, b, c, d], busy) = (occluders.args(), 2 * gpu.busy_groups() * GROUP);
        let items = Items::part(0..busy.min(positions.len() * DIRECTIONS), GROUP);
        gpu.launch(
            &PROBES,
            "gl_trace_probes",
            items,
            &[a, b, c, d, parity, positions.arg(), open.arg(), list.arg(), updated.arg()],
        )?;
        let arguments = [
            value(step),
            parity,
            positions.arg(),
            open.arg(),
            list.arg(),
            drifts.arg(),
            packed.arg(),
            updated.arg(),
        ];
        gpu.launch(
            &PROBES,
            "gl_gather_light",
            Items::part(0..(busy / 2).min(positions.len() * 16), GROUP),
            &arguments,
        )
    }

    /// Queues [`core::ProbeField::light`].
    pub fn light(
        &self,
        occluders: &Bvh,
        light: &ReceiverLight,
        Receivers { instances, levels, bindings }: Receivers<'_>,
        lights: &mut Buffer<[u8; 4]>,
    ) -> Result<()> {
        light.check_lens([instances.len(), levels.len(), bindings.len(), lights.len()])?;
        let ([a, b, c, d], probes, count) =
            (occluders.args(), self.positions.count()?, instances.count()?);
        let arguments = [
            a,
            b,
            c,
            d,
            value(light),
            value(&probes),
            self.positions.arg(),
            self.packed.arg(),
            value(&count),
            instances.arg(),
            levels.arg_or_none(),
            bindings.arg(),
            lights.arg(),
        ];
        self.positions.gpu.launch(
            &PROBES,
            "gl_light_receivers",
            Items::part(0..instances.len(), GROUP),
            &arguments,
        )
    }
}
