//! The `ghostlight-bench` command.

use anyhow::Result;
use clap::Parser;
use ghostlight_bench::{timing::Timings, workloads};
use ghostlight_scenes::{Device, DeviceOptions, use_threads};
use std::time::Duration;

#[derive(Parser)]
struct Cli {
    only: Vec<String>,
    #[command(flatten)]
    options: DeviceOptions,
}

fn main() -> Result<()> {
    let cli = Cli::parse();
    use_threads(cli.options.threads)?;
    let devices = cli.options.device.named()?.map_or_else(Device::all, |device| vec![device]);
    for case in workloads::all()?.iter().filter(|case| {
        cli.only.iter().any(|only| format!("{} {}", case.workload, case.name).contains(only))
    }) {
        for &device in &devices {
            let mut job = case.prepare(device)?;
            let budget = Duration::from_millis(200);
            print!(
                "{} {:38} {:9} {:9.4}",
                case.workload,
                case.name,
                device.id(),
                Timings::measure(budget, || job.compute())?.median()
            );
            if let Some(frames) = job.as_frames() {
                print!(" read {:.4}", Timings::measure(budget, || frames.read_back())?.median());
                print!(" whole {:.4}", Timings::measure(budget, || frames.whole())?.median());
                print!(" stream {:.4}", Timings::measure(budget, || frames.streamed())?.mean());
            }
            println!(" {:08x}", job.checksum()? as u32);
        }
    }
    Ok(())
}
