//! Times Ghostlight beside its peers: same inputs, same threads, outputs compared. `ci/peers`
//! installs the peers and runs this.

mod broad_phase;
mod embree;
mod filter;
mod ghost;
mod path;
mod physics;
mod python;
mod raster;
mod rays;
mod sh;
mod skin;
mod table;
mod through_c;
mod whitted;

use anyhow::Result;
use clap::Parser;
use ghostlight_bench::workloads::NAMES;
use ghostlight_scenes::{Device, DeviceOptions, exit_code, files::write_whole, use_threads};
use std::path::PathBuf;
use std::process::ExitCode;
use table::Table;

#[derive(Parser)]
#[command(
    name = "ci/peers",
    about = "Times Ghostlight beside its peers, on one thread unless --threads says otherwise"
)]
struct Cli {
    /// The workloads to run [default: all]
    #[arg(value_parser = NAMES)]
    workloads: Vec<String>,
    /// Also write the rows to this file
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Run only the cases whose name contains this
    #[arg(long, value_name = "TEXT", default_value = "")]
    case: String,
    #[command(flatten)]
    options: DeviceOptions,
}

fn run(cli: Cli) -> Result<()> {
    let threads = cli.options.threads.unwrap_or(1);
    for name in [
        "POCL_MAX_PTHREAD_COUNT",
        "POCL_CPU_MAX_CU_COUNT",
        "LP_NUM_THREADS",
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
    ] {
        // SAFETY: no other thread has started yet.
        unsafe { std::env::set_var(name, threads.to_string()) };
    }
    use_threads(Some(threads))?;
    let both = || std::iter::once(Device::cpu()).chain(Device::best_gpu()).collect();
    let mut table = Table::new(cli.case);
    for device in cli.options.device.named()?.map_or_else(both, |device| vec![device]) {
        println!("{device}");
        for workload in NAMES
            .into_iter()
            .filter(|name| cli.workloads.is_empty() || cli.workloads.iter().any(|w| w == name))
        {
            (table.workload, table.device) = (workload, device);
            match workload {
                "ghost" => ghost::run(&mut table)?,
                "whitted" => whitted::run(&mut table)?,
                "circle" => raster::run(&mut table)?,
                "sh" => sh::run(&mut table)?,
                "skin" => skin::run(&mut table).and_then(|()| through_c::run(&mut table))?,
                "filter" => filter::run(&mut table)?,
                "rays" => rays::run(&mut table).and_then(|()| through_c::run(&mut table))?,
                "broadphase" if table.on_cpu() => broad_phase::run(&mut table)?,
                "physics" if table.on_cpu() => physics::run(&mut table)?,
                "path" if table.on_cpu() => path::run(&mut table)?,
                _ => {
                    println!("{workload:<10} has no peer on this device; ghostlight-bench times it")
                }
            }
        }
    }
    let Some(path) = cli.json else { return Ok(()) };
    write_whole(&path, |writer| Ok(serde_json::to_writer_pretty(writer, &table.rows)?))
}

fn main() -> ExitCode {
    exit_code(run(Cli::parse()))
}
