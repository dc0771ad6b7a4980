//! Ghostlight's benchmark workloads, and the method that times them.

pub mod case;
pub mod timing;
pub mod workloads;
