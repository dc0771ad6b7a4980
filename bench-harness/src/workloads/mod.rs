//! Every workload's cases, and the inputs that the peers share with them.

mod arithmetic;
pub mod broad_phase;
pub mod ceilings;
pub mod filter;
pub mod frames;
pub mod meadow;
pub mod path;
pub mod physics;
pub mod probes;
pub mod raster;
pub mod rays;
pub mod sh;
pub mod skin;

use crate::case::Case;
use anyhow::Result;

/// The workloads, in the order of a run.
pub const NAMES: [&str; 11] = [
    "ghost",
    "whitted",
    "rays",
    "filter",
    "circle",
    "skin",
    "sh",
    "meadow",
    "broadphase",
    "physics",
    "path",
];

/// Every case. Inputs are made only when a case is prepared.
pub fn all() -> Result<Vec<Case>> {
    let mut cases = frames::cases()?;
    cases.extend(rays::cases());
    cases.extend(filter::cases()?);
    cases.extend(raster::cases()?);
    cases.extend(skin::cases());
    cases.extend(sh::cases()?);
    cases.extend(meadow::cases()?);
    cases.extend(probes::cases());
    cases.extend(broad_phase::cases());
    cases.extend(physics::cases());
    cases.extend(path::cases());
    Ok(cases)
}
