//! The rows of a run.

use crate::python::Python;
use anyhow::{Context, Result, ensure};
use ghostlight_bench::{case::Job, timing::Timings, workloads};
use ghostlight_scenes::Device;
use std::time::Duration;

#[derive(serde::Serialize)]
pub struct Row {
    workload: &'static str,
    case: String,
    device: String,
    peer: String,
    ours_ms: f64,
    peer_ms: f64,
    floor_ms: Option<f64>,
}

pub struct Table {
    pub workload: &'static str,
    pub device: Device,
    pub rows: Vec<Row>,
    filter: String,
    python: Option<Python>,
}

/// Repeated runs, after a warm-up.
pub fn timings(work: impl FnMut() -> Result<()>) -> Result<Timings> {
    Timings::measure(Duration::from_millis(400), work)
}

/// Their median, in milliseconds.
pub fn time(work: impl FnMut() -> Result<()>) -> Result<f64> {
    Ok(timings(work)?.median())
}

/// Fails unless all but `allowed`, a share, of the peer's results agree with ours.
pub fn check_agreement<A, B>(
    peer: &str,
    ours: &[A],
    theirs: &[B],
    allowed: f64,
    agree: impl Fn(&A, &B) -> bool,
) -> Result<()> {
    ensure!(
        ours.len() == theirs.len(),
        "{peer} gave {} results for our {}",
        theirs.len(),
        ours.len()
    );
    let differing = ours.iter().zip(theirs).filter(|(ours, theirs)| !agree(ours, theirs)).count();
    ensure!(
        differing as f64 <= allowed * ours.len() as f64,
        "{peer} differs in {differing} of {} results",
        ours.len()
    );
    Ok(())
}

/// Whether two pixels are within `steps` in every channel.
pub fn pixels_within(steps: u8) -> impl Fn(&u32, &u32) -> bool {
    move |a, b| {
        a.to_le_bytes().into_iter().zip(b.to_le_bytes()).all(|(a, b)| a.abs_diff(b) <= steps)
    }
}

impl Table {
    pub fn new(filter: String) -> Self {
        Self { workload: "", device: Device::cpu(), rows: Vec::new(), filter, python: None }
    }

    pub fn on_cpu(&self) -> bool {
        matches!(self.device, Device::Cpu(_))
    }

    pub fn wants(&self, case: &str) -> bool {
        case.contains(&self.filter)
    }

    /// The harness's own job for a case, so that both tools time the same thing.
    pub fn our_job(&self, name: &str) -> Result<Box<dyn Job>> {
        let cases = workloads::all()?;
        let case = cases.iter().find(|case| case.workload == self.workload && case.name == name);
        case.with_context(|| format!("the harness has no case {name}"))?.prepare(self.device)
    }

    pub fn python(&mut self) -> Result<&mut Python> {
        Ok(match &mut self.python {
            Some(python) => python,
            none => none.insert(Python::start()?),
        })
    }

    pub fn add(
        &mut self,
        case: &str,
        peer: &str,
        ours_ms: f64,
        peer_ms: f64,
        floor_ms: Option<f64>,
    ) {
        let floor = floor_ms
            .map_or_else(String::new, |floor| format!("  {:.2}x the floor", ours_ms / floor));
        println!(
            "{:<10} {case:<40} {ours_ms:>9.4} ms  {peer:<28} {peer_ms:>9.4} ms {:>7.2}x{floor}",
            self.workload,
            peer_ms / ours_ms
        );
        let (workload, device) = (self.workload, self.device.to_string());
        self.rows.push(Row {
            workload,
            case: case.into(),
            device,
            peer: peer.into(),
            ours_ms,
            peer_ms,
            floor_ms,
        });
    }

    /// The rows of a frame on an OpenCL device, whose peer is the bare pinned read of its bytes.
    pub fn add_read_back_rows(&mut self, case: &str) -> Result<()> {
        let mut job = self.our_job(case)?;
        job.compute()?;
        let frames = job.as_frames().context("the case has no frames")?;
        let floor = time(|| frames.read_back())?;
        let (alone, streamed) = (time(|| frames.whole())?, timings(|| frames.streamed())?.mean());
        self.add(&format!("{case}, one frame"), "pinned read", alone, floor, Some(floor));
        self.add(&format!("{case}, two in flight"), "pinned read", streamed, floor, Some(floor));
        Ok(())
    }
}
