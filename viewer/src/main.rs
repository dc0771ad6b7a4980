//! The `ghostlight` command: the window, and the commands that work on files.

mod devices;
mod filter;
mod options;
mod path;
mod pose;
mod probes;
mod render;
mod sh;
mod window;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand, error::ErrorKind};
use ghostlight_scenes::{DeviceOptions, use_threads};
use std::{io::Write, process::ExitCode};

/// Graphics and game math with the same bits on every CPU and GPU.
///
/// Without a command, it opens a window on a scene.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    window: window::Args,
    #[command(flatten)]
    options: DeviceOptions,
}

#[derive(Subcommand)]
enum Command {
    /// Draw a scene into PNG files
    Render(render::Args),
    /// Invert, blur and rotate a picture
    Filter(filter::Args),
    /// Export a moment of a glTF model's animation
    Pose(pose::Args),
    /// Project an environment map onto spherical harmonics
    Sh(sh::Args),
    /// Find shortest paths on a map
    Path(path::Args),
    /// Export the meadow's light probes as CSV
    Probes(probes::Args),
    /// List the devices of this machine
    Devices(devices::Args),
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

fn run(cli: Cli) -> Result<()> {
    use_threads(cli.options.threads)?;
    let choice = &cli.options.device;
    match cli.command {
        None => window::run(&cli.window, choice),
        Some(_) if cli.window.is_given() => Cli::command()
            .error(ErrorKind::ArgumentConflict, "the scene and --size go after the command")
            .exit(),
        Some(Command::Render(args)) => render::run(&args, choice),
        Some(Command::Filter(args)) => filter::run(&args, choice),
        Some(Command::Pose(args)) => pose::run(&args, choice),
        Some(Command::Sh(args)) => sh::run(&args, choice),
        Some(Command::Path(args)) => path::run(&args, choice),
        Some(Command::Probes(args)) => probes::run(&args, choice),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "ghostlight", &mut script);
            Ok(std::io::stdout().write_all(&script)?)
        }
        Some(Command::Devices(args)) => devices::run(&args, choice),
    }
}

fn main() -> ExitCode {
    ghostlight_scenes::exit_code(run(Cli::parse()))
}
