//! `ghostlight-bench run`: which cases run where, and in what order.

use crate::results::{FILE_NAME, Measured, Results, Row};
use crate::{case::Case, comparison::Comparison, report, worker::Worker, workloads};
use anyhow::{Result, ensure};
use ghostlight_core::SimdLevel;
use ghostlight_scenes::{Device, DeviceChoice};
use indicatif::{ProgressBar, ProgressStyle};
use std::{path::PathBuf, time::Duration};

/// The options of a run.
#[derive(clap::Args)]
pub struct Args {
    /// The folder for the results and the report
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Run only this workload; may be repeated
    #[arg(long, value_name = "WORKLOAD", value_parser = workloads::NAMES)]
    only: Vec<String>,
    /// Fewer cases and fewer repeats
    #[arg(long)]
    quick: bool,
    /// A name for this run in reports
    #[arg(long, value_name = "TEXT")]
    label: Option<String>,
    /// Give up on a case after this long
    #[arg(long, value_name = "SECONDS", default_value_t = 120, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
}

/// The list of the results that a row belongs to.
type List = fn(&mut Results) -> &mut Vec<Row>;

/// Cases that one worker runs.
struct Shift<'a> {
    device: String,
    threads: u32,
    /// What the rows give as their device.
    name: String,
    cases: Vec<(&'a Case, List)>,
}

/// The first case on one thread at each SIMD level, then on more threads at the best level.
fn scaling(case: &Case, threads: u32) -> impl Iterator<Item = Shift<'_>> {
    let doubling = (1..).map(|power| 1 << power).take_while(move |&count| count < threads);
    let counts = doubling.chain((threads > 1).then_some(threads));
    let levels = SimdLevel::available().map(|level| (level, 1));
    levels.chain(counts.map(|count| (SimdLevel::best(), count))).map(move |(level, threads)| {
        Shift {
            device: Device::Cpu(level).id(),
            threads,
            name: format!("{} x {threads}", level.name()),
            cases: vec![(case, |results| &mut results.scaling)],
        }
    })
}

fn row(case: &Case, device: &str, measured: Measured, reference: &Measured) -> Row {
    Row {
        workload: case.workload.into(),
        case: case.name.clone(),
        revision: case.revision,
        device: device.into(),
        items: case.items,
        unit: case.unit.into(),
        bytes: case.bytes,
        flops: case.flops,
        verified: reference.checksum.is_some() && measured.checksum == reference.checksum,
        measured,
    }
}

/// Measures, saving after every row, and writes the report. It fails at the end if a row could
/// not be measured or an exact device gave a wrong answer.
pub fn run(args: &Args, choice: &DeviceChoice) -> Result<()> {
    // Taken first, since the Khronos loader cuts OCL_ICD_FILENAMES short as it reads it.
    let environment: Vec<_> = std::env::vars_os().collect();
    let devices = choice.named()?.map_or_else(Device::all, |device| vec![device]);
    let threads = Device::cpu().describe().compute_units;
    let (mut cases, ceilings) = (workloads::all()?, workloads::ceilings::cases());
    cases.retain(|case| args.only.is_empty() || args.only.iter().any(|name| name == case.workload));
    cases.retain(|case| case.quick || !args.quick);

    let of_ceilings = ceilings.iter().map(|case| (case, (|results| &mut results.ceilings) as List));
    let of_workloads = cases.iter().map(|case| (case, (|results| &mut results.results) as List));
    let everything: Vec<_> = of_ceilings.chain(of_workloads).collect();
    let mut shifts: Vec<_> = devices
        .iter()
        .map(|device| Shift {
            device: device.id(),
            threads,
            name: device.id(),
            cases: everything
                .iter()
                .copied()
                .filter(|(case, _)| !(case.is_for_two_devices && matches!(device, Device::Cpu(_))))
                .collect(),
        })
        .collect();
    if let (Some(case), Device::Cpu(_)) = (cases.first(), devices[0]) {
        shifts.extend(scaling(case, threads));
    }

    report::claim_folder(&args.out)?;
    let path = args.out.join(FILE_NAME);
    let mut results =
        Results::begin(args.label.clone(), devices.iter().map(Device::describe).collect());
    results.save(&path)?;

    let progress = ProgressBar::new(shifts.iter().map(|shift| shift.cases.len() as u64).sum())
        .with_style(ProgressStyle::with_template("{bar:30} {pos}/{len} {elapsed} {wide_msg}")?);
    let budget = Duration::from_millis(if args.quick { 100 } else { 500 });
    // The scalar path is slow, and no driver can hang it.
    let mut scalar = Worker::new("cpu:scalar", threads, Duration::from_secs(3600), &environment)?;
    let mut references = std::collections::HashMap::new();
    for shift in shifts {
        let timeout = Duration::from_secs(args.timeout.into());
        let mut worker = Worker::new(&shift.device, shift.threads, timeout, &environment)?;
        for (case, list) in shift.cases {
            progress.set_message(format!("{}: {} {}", shift.name, case.workload, case.name));
            let reference = references
                .entry((case.workload, &case.name))
                .or_insert_with(|| scalar.measure(case, None));
            let measured = worker.measure(case, Some(budget));
            list(&mut results).push(row(case, &shift.name, measured, reference));
            results.save(&path)?;
            progress.inc(1);
        }
    }
    progress.finish_and_clear();
    results.python = crate::python::times(&cases, budget)
        .inspect_err(|error| eprintln!("python3 failed, so its table is left out: {error:#}"))
        .unwrap_or_default();
    results.complete = true;
    results.save(&path)?;

    let comparison = Comparison::new(std::slice::from_ref(&results));
    report::write(&comparison, &args.out)?;
    let faults = comparison.faults();
    ensure!(faults.is_empty(), "some rows failed:\n{}", faults.join("\n"));
    Ok(())
}
