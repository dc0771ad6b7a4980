//! The C interface. `include/ghostlight.h` is generated from it, and opens with the contract that
//! every function shares.

#![allow(unsafe_code, clippy::missing_safety_doc)]

mod call;
pub mod image;
mod jobs;
pub mod mesh;
pub mod path;
pub mod physics;
pub mod probes;
pub mod ray;
pub mod sh;
pub mod sky;
mod span;

pub use call::{Status, ghl_last_error};
pub use jobs::Jobs;
pub use span::{Input, Output};
