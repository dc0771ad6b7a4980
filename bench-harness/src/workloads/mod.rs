//! Every workload's cases, and the inputs that the peers share with them.

pub mod frames;
pub mod rays;

use crate::case::Case;
use anyhow::Result;

/// The workloads, in the order of a run.
pub const NAMES: [&str; 3] = ["ghost", "whitted", "rays"];

/// Every case. Inputs are made only when a case is prepared.
pub fn all() -> Result<Vec<Case>> {
    let mut cases = frames::cases()?;
    cases.extend(rays::cases());
    Ok(cases)
}
