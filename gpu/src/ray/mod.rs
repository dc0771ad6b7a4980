//! The mirror of [`ghostlight_core::ray`].

mod bvh;
mod ghost;
mod trace;

pub use bvh::Bvh;
pub use ghost::render_ghost;
pub use trace::Tracer;
