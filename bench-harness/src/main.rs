//! The `ghostlight-bench` command.

use anyhow::{Result, ensure};
use clap::{CommandFactory, Parser, Subcommand};
use ghostlight_bench::{comparison::Comparison, report, results::Results, run, worker};
use ghostlight_scenes::{DeviceOptions, exit_code, use_threads};
use std::{io::Write, path::PathBuf, process::ExitCode};

/// Compares hardware on Ghostlight's workloads, and checks every device's answers.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    options: DeviceOptions,
}

#[derive(Subcommand)]
enum Command {
    /// Measure every device of this machine, or the one that --device names
    Run(run::Args),
    /// Make one report from any number of results files
    Compare {
        /// The files; the first is the baseline
        #[arg(required = true, value_name = "RESULTS.json")]
        files: Vec<PathBuf>,
        /// The folder for the report
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
        /// Fail if a case is this much slower than on the same device in the first file
        #[arg(long, value_name = "PERCENT")]
        fail_above: Option<u32>,
    },
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    #[command(hide = true)]
    Worker,
}

fn dispatch(cli: Cli) -> Result<()> {
    use_threads(cli.options.threads)?;
    match cli.command {
        Command::Run(args) => run::run(&args, &cli.options.device),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "ghostlight-bench", &mut script);
            Ok(std::io::stdout().write_all(&script)?)
        }
        Command::Worker => worker::serve(&cli.options.device),
        Command::Compare { files, out, fail_above } => {
            let runs = files.iter().map(|file| Results::open(file)).collect::<Result<Vec<_>>>()?;
            let comparison = Comparison::new(&runs);
            report::claim_folder(&out)?;
            report::write(&comparison, &out)?;
            let Some(percent) = fail_above else { return Ok(()) };
            let regressions = comparison.regressions(percent.into())?;
            ensure!(regressions.is_empty(), "regressions:\n{}", regressions.join("\n"));
            Ok(())
        }
    }
}

fn main() -> ExitCode {
    exit_code(dispatch(Cli::parse()))
}
