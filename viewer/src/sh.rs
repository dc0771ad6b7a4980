//! `ghostlight sh`.

use crate::options;
use anyhow::Result;
use ghostlight_core::{Cpu, sh::Bands};
use ghostlight_scenes::{
    Device, DeviceChoice, backend::AnyBackend, files::Environment, with_backend,
};
use std::{io::Write, path::PathBuf};

#[derive(clap::Args)]
pub struct Args {
    /// An equirectangular picture: HDR and EXR are linear, and others are decoded from sRGB
    #[arg(value_name = "ENV")]
    input: PathBuf,
    /// 3 gives nine coefficients, and 4 gives sixteen
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u8).range(3..=4))]
    bands: u8,
    /// Blur just enough that no light is negative; the energy stays
    #[arg(long)]
    dering: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Also save the map beside its reconstruction
    #[arg(short, long, value_name = "OUT.png", value_parser = options::ending_in("png"))]
    output: Option<PathBuf>,
}

pub fn run(args: &Args, choice: &DeviceChoice) -> Result<()> {
    // The CPU is done with any map before a GPU has started and received it.
    let device = choice.named()?.unwrap_or_else(Device::cpu);
    let environment = Environment::open(&args.input)?;
    let bands = if args.bands == 3 { Bands::L2 } else { Bands::L3 };
    let exact =
        with_backend!(&AnyBackend::open(device)?, backend => environment.project(backend, bands))?;
    let sh = if args.dering { exact.deringed(Cpu::serial()) } else { exact };
    if let Some(path) = &args.output {
        environment.save_comparison(&sh, path)?;
    }
    let coefficients: Vec<_> = sh.coefficients().iter().map(|value| value.to_array()).collect();
    let mut out = std::io::stdout().lock();
    if args.json {
        let json = serde_json::json!({"bands": args.bands, "deringed": args.dering, "coefficients": coefficients});
        return Ok(writeln!(out, "{json}")?);
    }
    writeln!(out, "l  m {:>14} {:>14} {:>14}", "red", "green", "blue")?;
    for (index, [red, green, blue]) in (0i32..).zip(coefficients) {
        let band = index.isqrt();
        writeln!(out, "{band} {:2} {red:14?} {green:14?} {blue:14?}", index - band * (band + 1))?;
    }
    Ok(())
}
