//! `ghostlight probes`.

use crate::options;
use anyhow::Result;
use ghostlight_scenes::builtin::meadow::{Daylight, Setup};
use ghostlight_scenes::{
    Device, DeviceChoice, Scene, backend::AnyBackend, files::save_probes, with_backend,
};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// The table to write
    #[arg(short, long, value_name = "OUT.csv", value_parser = options::ending_in("csv"))]
    output: PathBuf,
    /// The moment
    #[arg(long, value_name = "SECONDS", default_value_t = 0.0, value_parser = options::seconds, allow_negative_numbers = true)]
    time: f64,
    /// Set one of the meadow's sliders
    #[arg(long, value_name = "NAME=NUMBER", value_parser = options::setting)]
    set: Vec<(String, f32)>,
}

pub fn run(args: &Args, choice: &DeviceChoice) -> Result<()> {
    let mut scene = Scene::open("meadow".as_ref())?;
    args.set.iter().try_for_each(|(name, value)| scene.set(name, *value))?;
    let (setup, weather) = Setup::of(&scene.view());
    with_backend!(&AnyBackend::open(choice.named()?.unwrap_or_else(Device::cpu))?, backend => {
        let mut daylight = Daylight::alone(backend, &setup)?;
        daylight.advance(backend, weather, args.time)?;
        save_probes(&args.output, &daylight.positions, &daylight.packed()?)
    })
}
