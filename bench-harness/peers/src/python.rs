//! Peers that are Python packages. One process serves them all; it times only the peer's call.

use anyhow::{Context, Result, bail};
use bytemuck::Pod;
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use tempfile::TempDir;

pub struct Python {
    child: Child,
    replies: BufReader<ChildStdout>,
    folder: TempDir,
}

impl Python {
    pub fn start() -> Result<Self> {
        let mut command = Command::new("python3");
        command
            .arg("bench-harness/peers/python/serve.py")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut child = command.spawn().context("cannot start python3")?;
        let replies = BufReader::new(child.stdout.take().context("no pipe from python3")?);
        Ok(Self { child, replies, folder: tempfile::tempdir()? })
    }

    /// Runs `module.function` on raw arrays. Returns its median time and its output.
    pub fn call<T: Pod>(
        &mut self,
        function: &str,
        settings: Value,
        inputs: &[&[u8]],
    ) -> Result<(f64, Vec<T>)> {
        let path = |index: usize| self.folder.path().join(index.to_string());
        inputs
            .iter()
            .enumerate()
            .try_for_each(|(index, bytes)| std::fs::write(path(index), bytes))?;
        let (files, output): (Vec<_>, _) =
            ((0..inputs.len()).map(path).collect(), path(inputs.len()));
        let threads = rayon::current_num_threads();
        let request = json!({"function": function, "settings": settings, "threads": threads, "inputs": files, "output": output});
        writeln!(self.child.stdin.as_mut().context("no pipe to python3")?, "{request}")?;
        let mut line = String::new();
        self.replies.read_line(&mut line)?;
        let Ok(milliseconds) = line.trim().parse() else {
            bail!("the peer {function} failed; its error is above")
        };
        Ok((milliseconds, bytemuck::pod_collect_to_vec(&std::fs::read(output)?)))
    }
}

impl Drop for Python {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        let _ = self.child.wait();
    }
}
