//! The mirror of [`ghostlight_core::probes`].

mod field;
mod packing;
mod placement;

pub use field::{ProbeField, Receivers};
pub use packing::{Packing, pack_batch, unpack_batch};
pub use placement::{bind, place};
