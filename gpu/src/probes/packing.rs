//! Batches of both packings.

use crate::launch::{Items, value};
use crate::program::{Module, sources};
use crate::{Buffer, Result};
use ghostlight_core::probes::{Packed12, Packed36};
use ghostlight_core::{Error as InputError, glam::Vec3};

const PACKING: Module = Module::new(
    "the packing kernels",
    sources!("probes/packing.cl", "probes/packing_kernels.cl"),
    &[],
);

/// [`Packed36`] or [`Packed12`].
pub trait Packing: sealed::Kernels {}
impl Packing for Packed36 {}
impl Packing for Packed12 {}

mod sealed {
    pub trait Kernels: bytemuck::Pod {
        const NAMES: [&str; 2];
    }
    impl Kernels for super::Packed36 {
        const NAMES: [&str; 2] = ["gl_pack_36", "gl_unpack_36"];
    }
    impl Kernels for super::Packed12 {
        const NAMES: [&str; 2] = ["gl_pack_12", "gl_unpack_12"];
    }
}

/// Queues [`Packed36::pack_batch`] or [`Packed12::pack_batch`].
pub fn pack_batch<P: Packing>(sets: &Buffer<Vec3>, packed: &mut Buffer<P>) -> Result<()> {
    InputError::require_len("coefficients", sets.len(), 9 * packed.len())?;
    sets.gpu.launch(
        &PACKING,
        P::NAMES[0],
        Items::count(sets.len()),
        &[sets.arg(), value(&sets.count()?), packed.arg()],
    )
}

/// Queues [`Packed36::unpack_batch`] or [`Packed12::unpack_batch`].
pub fn unpack_batch<P: Packing>(packed: &Buffer<P>, sets: &mut Buffer<Vec3>) -> Result<()> {
    InputError::require_len("coefficients", sets.len(), 9 * packed.len())?;
    sets.gpu.launch(
        &PACKING,
        P::NAMES[1],
        Items::count(sets.len()),
        &[packed.arg(), value(&sets.count()?), sets.arg()],
    )
}
