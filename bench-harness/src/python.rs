//! Times plain Python on one job of each of the game article's four areas.

use crate::{case::Case, results::Figures};
use anyhow::{Context, Result, ensure};
use std::{io::ErrorKind, process::Command, time::Duration};

/// Each area, the article's speed-up, and our workload and case for the same job.
pub(crate) const AREAS: [[&str; 4]; 4] = [
    ["physics", "10 to 50", "physics", crate::workloads::physics::FREE_CASE],
    ["collision", "5 to 20", "broadphase", "1,000 boxes"],
    ["images", "3 to 10", "filter", "64x64 RGBA8, box 3"],
    ["vertices", "5 to 15", "skin", "1,000 vertices"],
];

/// The times of those areas whose cases were run; none without `python3`.
pub(crate) fn times(cases: &[Case], budget: Duration) -> Result<Figures> {
    let was_run = |[_, _, workload, name]: &[&str; 4]| {
        cases.iter().any(|case| case.workload == *workload && case.name == *name)
    };
    let areas: Vec<_> = AREAS.into_iter().filter(was_run).map(|area| area[0]).collect();
    if areas.is_empty() {
        return Ok(Figures::new());
    }
    let mut command = Command::new("python3");
    command
        .args(["-I", "-c", include_str!("plain.py"), &budget.as_secs_f64().to_string()])
        .args(areas);
    match command.output() {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Figures::new()),
        output => {
            let output = output?;
            ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            serde_json::from_slice(&output.stdout).context("its answer is not JSON")
        }
    }
}
