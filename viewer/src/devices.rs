//! `ghostlight devices`.

use anyhow::Result;
use ghostlight_core::SimdLevel;
use ghostlight_scenes::{Device, DeviceChoice};
use serde_json::{Value, json};
use std::io::Write;

#[derive(clap::Args)]
pub struct Args {
    /// Print a JSON array
    #[arg(long)]
    json: bool,
}

fn details(device: Device) -> String {
    match device {
        Device::Cpu(_) => format!(
            "levels: {}",
            SimdLevel::available().map(SimdLevel::name).collect::<Vec<_>>().join(", ")
        ),
        Device::OpenCl(info) => {
            let (kind, gigabytes) = (device.kind(), info.memory as f64 / f64::from(1 << 30));
            format!(
                "{kind}, {} compute units, {gigabytes:.1} GiB; {} {}",
                info.compute_units, info.platform, info.driver
            )
        }
    }
}

pub fn run(args: &Args, choice: &DeviceChoice) -> Result<()> {
    let devices = choice.named()?.map_or_else(Device::all, |device| vec![device]);
    let mut out = std::io::stdout().lock();
    if args.json {
        let list: Vec<Value> = devices.iter().map(|device| json!(device.describe())).collect();
        return Ok(writeln!(out, "{:#}", Value::from(list))?);
    }
    for device in devices {
        writeln!(out, "{:<10}{device}\n{:<10}{}", device.id(), "", details(device))?;
    }
    Ok(())
}
