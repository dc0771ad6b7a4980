//! Cases run in a child process, so that a driver that crashes or hangs costs one row.

use crate::results::{FrameTimes, Measured, Spread};
use crate::{case::Case, timing::Timings, workloads};
use anyhow::{Context, Result, anyhow};
use ghostlight_scenes::{Device, DeviceChoice};
use serde::{Deserialize, Serialize};
use std::ffi::OsString;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

#[derive(Serialize, Deserialize)]
struct Request {
    workload: String,
    case: String,
    /// Without one, only the checksum is wanted.
    budget: Option<Duration>,
}

fn measure(case: &Case, device: Device, budget: Option<Duration>) -> Result<Measured> {
    let mut job = case.prepare(device)?;
    let mut measured = Measured::default();
    if let Some(budget) = budget {
        let times = Timings::measure(budget, || job.compute())?;
        measured.median_ms = Some(times.median());
        measured.spread = Some(Spread {
            runs: times.count(),
            interquartile_ms: times.quantile(0.75) - times.quantile(0.25),
            p99_ms: times.quantile(0.99),
        });
        if let Some(frames) = job.as_frames() {
            let whole = Timings::measure(budget, || frames.whole())?;
            measured.frame = Some(FrameTimes {
                read_back_ms: Timings::measure(budget / 2, || frames.read_back())?.median(),
                whole_ms: whole.median(),
                whole_range_ms: [whole.quantile(0.0), whole.mean(), whole.quantile(1.0)],
                streamed_ms: Timings::measure(budget, || frames.streamed())?.mean(),
            });
        }
        measured.figures = job.figures(budget)?;
    } else {
        job.compute()?;
    }
    measured.checksum = Some(format!("{:016x}", job.checksum()?));
    Ok(measured)
}

fn failure(error: anyhow::Error) -> Measured {
    Measured { problem: Some(format!("{error:#}")), ..Measured::default() }
}

/// The child's side: answers one request a line until its input ends.
pub fn serve(choice: &DeviceChoice) -> Result<()> {
    let device = choice.named()?.context("a worker needs --device")?;
    let cases: Vec<_> = workloads::all()?.into_iter().chain(workloads::ceilings::cases()).collect();
    for line in std::io::stdin().lines() {
        let request: Request = serde_json::from_str(&line?)?;
        let named = |case: &&Case| case.workload == request.workload && case.name == request.case;
        let case = cases.iter().find(named).context("no such case")?;
        let answer = measure(case, device, request.budget).unwrap_or_else(failure);
        // On a line of its own, since some drivers print too.
        writeln!(std::io::stdout(), "\n{}", serde_json::to_string(&answer)?)?;
    }
    Ok(())
}

struct Process {
    child: Child,
    requests: ChildStdin,
    answers: Receiver<Measured>,
}

impl Drop for Process {
    fn drop(&mut self) {
        // It may have ended by itself.
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// The parent's side: one device's process, started anew after any failure.
pub(crate) struct Worker {
    command: Command,
    timeout: Duration,
    process: Option<Process>,
}

impl Worker {
    pub fn new(
        device: &str,
        threads: u32,
        timeout: Duration,
        environment: &[(OsString, OsString)],
    ) -> Result<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        command.args(["worker", "--device", device, "--threads", &threads.to_string()]);
        command
            .env_clear()
            .envs(environment.iter().cloned())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        Ok(Self { command, timeout, process: None })
    }

    pub fn measure(&mut self, case: &Case, budget: Option<Duration>) -> Measured {
        let request = Request { workload: case.workload.into(), case: case.name.clone(), budget };
        self.ask(&request).unwrap_or_else(failure)
    }

    fn start(&mut self) -> Result<Process> {
        let mut child = self.command.spawn()?;
        let (requests, output) = child.stdin.take().zip(child.stdout.take()).context("no pipes")?;
        let (sender, answers) = channel();
        std::thread::spawn(move || {
            let lines = BufReader::new(output).split(b'\n').map_while(Result::ok);
            lines
                .filter_map(|line| serde_json::from_slice(&line).ok())
                .try_for_each(|answer| sender.send(answer).ok())
        });
        Ok(Process { child, requests, answers })
    }

    fn ask(&mut self, request: &Request) -> Result<Measured> {
        let mut process = self.process.take().map_or_else(|| self.start(), Ok)?;
        writeln!(process.requests, "{}", serde_json::to_string(request)?)?;
        match process.answers.recv_timeout(self.timeout) {
            Ok(answer) => {
                self.process = answer.problem.is_none().then_some(process);
                Ok(answer)
            }
            Err(RecvTimeoutError::Timeout) => {
                Err(anyhow!("skipped: no answer in {} s", self.timeout.as_secs()))
            }
            Err(RecvTimeoutError::Disconnected) => {
                Err(anyhow!("crashed ({})", process.child.wait()?))
            }
        }
    }
}
