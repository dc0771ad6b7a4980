//! The mirror of [`ghostlight_core::physics`].

mod broad_phase;
mod contacts;
mod world;

pub use broad_phase::BroadPhase;
pub use world::World;

use crate::program::{Module, sources};
use ghostlight_core::{path::STRAIGHT, physics::COLORS};

const PHYSICS: Module = Module::new(
    "the physics kernels",
    sources!("physics/tree.cl", "physics/motion.cl", "physics/contacts.cl", "physics/solver.cl"),
    &[("GL_COLORS", COLORS as u32), ("GL_STRAIGHT", STRAIGHT as u32)],
);

impl crate::Gpu {
    /// Queues a physics kernel with a thread for each of `count` items.
    fn for_each(
        &self,
        kernel: &'static str,
        count: u32,
        arguments: &[crate::launch::Arg<'_>],
    ) -> crate::Result<()> {
        self.launch(&PHYSICS, kernel, crate::launch::Items::count(count as usize), arguments)
    }
}
