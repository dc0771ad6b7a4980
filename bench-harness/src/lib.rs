//! Ghostlight's benchmark workloads, the method that times them, and the reports.

pub mod case;
pub mod comparison;
mod python;
pub mod report;
pub mod results;
pub mod run;
pub mod timing;
pub mod worker;
pub mod workloads;
