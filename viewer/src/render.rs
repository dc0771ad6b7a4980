//! `ghostlight render`.

use crate::options;
use anyhow::{Result, ensure};
use ghostlight_core::frame::{MAX_SAMPLES, Size};
use ghostlight_scenes::files::save_frame;
use ghostlight_scenes::{DeviceChoice, Quality, Renderer, Scene, View};
use indicatif::{ProgressBar, ProgressStyle};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Args {
    /// A built-in scene's name, or a file
    scene: PathBuf,
    /// The PNG to write; with --frames, OUT-0000.png, OUT-0001.png and so on
    #[arg(short, long, value_name = "OUT.png", value_parser = options::ending_in("png"))]
    output: PathBuf,
    /// The size in pixels [default: the scene's]
    #[arg(long, value_name = "WxH", value_parser = options::size)]
    size: Option<Size>,
    /// The moment to show, or the first
    #[arg(long, value_name = "SECONDS", default_value_t = 0.0, value_parser = options::seconds, allow_negative_numbers = true)]
    time: f64,
    /// Samples for each pixel [default: the scene's]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_SAMPLES)))]
    spp: Option<u32>,
    /// Set one of the scene's sliders
    #[arg(long, value_name = "NAME=NUMBER", value_parser = options::setting)]
    set: Vec<(String, f32)>,
    /// Write a numbered sequence of this many frames
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    frames: Option<u32>,
    /// The sequence's frames a second
    #[arg(long, value_name = "N", default_value_t = 30, requires = "frames", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    fps: u32,
}

/// Numbers have one width, so that the files sort in order.
fn numbered(path: &Path, frame: u32, frames: u32) -> PathBuf {
    let digits = (frames - 1).to_string().len().max(4);
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{frame:0digits$}.png"));
    path.with_file_name(name)
}

pub fn run(args: &Args, choice: &DeviceChoice) -> Result<()> {
    // Checked now, so that a long render is not lost to a typing mistake.
    let folder = args.output.parent().filter(|folder| !folder.as_os_str().is_empty());
    ensure!(
        folder.is_none_or(Path::is_dir),
        "cannot write {}: its folder does not exist",
        args.output.display()
    );
    let mut scene = Scene::open(&args.scene)?;
    args.set.iter().try_for_each(|(name, value)| scene.set(name, *value))?;
    let (size, quality) =
        (args.size.unwrap_or(scene.size), Quality::Samples(args.spp.unwrap_or(scene.samples)));
    let first = View { size, quality, time: args.time, ..scene.view() };
    let frames = args.frames.unwrap_or(1);
    let mut renderer = Renderer::for_job(scene.into(), choice, &first, frames)?;

    let progress =
        args.frames.map_or_else(ProgressBar::hidden, |frames| ProgressBar::new(frames.into()));
    progress.set_style(ProgressStyle::with_template("{wide_bar} {pos}/{len} frames, {eta} left")?);
    let mut submitted = 0;
    for number in 0..frames {
        while submitted < frames && renderer.in_flight() < renderer.depth() {
            renderer.submit(&View {
                time: args.time + f64::from(submitted) / f64::from(args.fps),
                ..first
            })?;
            submitted += 1;
        }
        let path = args
            .frames
            .map_or_else(|| args.output.clone(), |frames| numbered(&args.output, number, frames));
        save_frame(&path, size, renderer.receive()?.pixels)?;
        progress.inc(1);
    }
    progress.finish_and_clear();
    let what = args.frames.map_or_else(
        || args.output.display().to_string(),
        |frames| format!("{frames} frames from {}", numbered(&args.output, 0, frames).display()),
    );
    eprintln!("wrote {what}: {size} on {}", renderer.device());
    Ok(())
}
