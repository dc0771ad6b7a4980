//! The mirror of [`ghostlight_core::ray`].

mod bvh;
mod ghost;
mod trace;

pub use bvh::Bvh;
pub(crate) use bvh::TREE_CONSTANTS;
pub use ghost::render_ghost;
pub use trace::Tracer;
