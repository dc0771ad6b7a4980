//! `ghostlight filter`.

use anyhow::Result;
use ghostlight_core::image::{Channels, Depth, Filter, Layout, Sampling, Transfer};
use ghostlight_scenes::backend::AnyBackend;
use ghostlight_scenes::files::{PictureFile, PictureFormat, stream_jpeg};
use ghostlight_scenes::filtering::{Chain, Step};
use ghostlight_scenes::{Device, DeviceChoice, with_backend};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// The picture to read
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// invert, box=WIDTH, gaussian=SIGMA or rotate=DEGREES (counter-clockwise), applied in order
    #[arg(value_name = "STEP", required = true)]
    steps: Vec<Step>,
    /// The picture to write, which may be IN; its extension chooses the format
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Grow the canvas to hold all of a rotated picture
    #[arg(long)]
    expand: bool,
    /// Filter sRGB pictures in linear light
    #[arg(long)]
    linear: bool,
    /// Rotate with the nearest pixel rather than bilinearly
    #[arg(long)]
    nearest: bool,
}

fn chain(args: &Args, source: Layout, depth: Depth) -> Result<Chain> {
    let mut chain = Chain::new(source);
    if args.linear && source.depth != Depth::F32 {
        chain.convert(Transfer::Decode, Depth::F32);
    }
    for mut step in args.steps.iter().copied() {
        if let (Filter::Rotate { sampling, .. }, true) = (&mut step.0, args.nearest) {
            *sampling = Sampling::Nearest;
        }
        chain.step(step, args.expand)?;
    }
    let transfer = match (chain.result().depth == Depth::F32, depth == Depth::F32) {
        (true, false) => Transfer::Encode,
        (false, true) => Transfer::Decode,
        _ => Transfer::Keep,
    };
    chain.convert(transfer, depth);
    Ok(chain)
}

pub fn run(args: &Args, choice: &DeviceChoice) -> Result<()> {
    // The CPU is done with any picture before a GPU has started and received it.
    let (format, device) =
        (PictureFormat::of(&args.output)?, choice.named()?.unwrap_or_else(Device::cpu));
    let file = PictureFile::read(&args.input)?;
    if let Device::Cpu(level) = device
        && stream_jpeg(level, &file, &args.output, |layout| chain(args, layout, Depth::U8))?
    {
        return Ok(());
    }
    let mut picture = file.decode()?;
    format.check_alpha(&picture)?;
    let (channels, depth) = (picture.layout.channels, format.depth_for(picture.layout.depth));
    // Blurs of an opaque picture need no weighting, and are faster without it.
    let only_blurs = args
        .steps
        .iter()
        .all(|step| matches!(step.0, Filter::Box { .. } | Filter::Gaussian { .. }));
    if only_blurs
        && channels == Channels::Rgba
        && !args.linear
        && depth == picture.layout.depth
        && picture.is_opaque()
    {
        picture.layout.channels = Channels::Four;
    }
    let chain = chain(args, picture.layout, depth)?;
    let mut result =
        with_backend!(&AnyBackend::open(device)?, backend => chain.apply(backend, picture))?;
    result.layout.channels = channels;
    result.save(&args.output)
}
