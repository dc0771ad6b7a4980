//! Running the built commands in a scratch folder.

use std::path::PathBuf;
use std::process::Command;
use tempfile::TempDir;

/// A folder that commands run in.
pub struct Scratch(TempDir);

/// What a command did.
#[derive(Debug)]
pub struct Outcome {
    /// Its exit code, unless a signal ended it.
    pub code: Option<i32>,
    /// Its standard output.
    pub out: String,
    /// Its standard error.
    pub err: String,
}

/// One of the workspace's commands, which `cargo build --workspace` puts beside the tests.
pub fn binary(name: &str) -> PathBuf {
    let test = std::env::current_exe().expect("the test has a path");
    let path = test.ancestors().nth(2).expect("it lies in the target folder").join(name);
    assert!(path.exists(), "{} is not built; run ci/test", path.display());
    path
}

impl Default for Scratch {
    fn default() -> Self {
        Self(tempfile::tempdir().expect("a scratch folder"))
    }
}

impl Scratch {
    /// The path of a file in the folder.
    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Writes a file, and returns its path.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        std::fs::write(self.path(name), content).expect("the scratch folder is writable");
        self.path(name)
    }

    /// Reads a file.
    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// The names in the folder, in order.
    pub fn names(&self) -> Vec<String> {
        let entries = self.0.path().read_dir().expect("the folder exists").flatten();
        let mut names: Vec<_> =
            entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
        names.sort();
        names
    }

    /// A command line, split at spaces, to run in the folder without a display. The project's own
    /// commands are found wherever they stand in it.
    pub fn command(&self, line: &str) -> Command {
        let is_ours = |word| ["ghostlight", "ghostlight-bench"].contains(&word);
        let mut words = line
            .split_whitespace()
            .map(|word| if is_ours(word) { binary(word) } else { word.into() });
        let mut command = Command::new(words.next().expect("a command"));
        command
            .args(words)
            .current_dir(&self.0)
            .env_remove("DISPLAY")
            .env_remove("WAYLAND_DISPLAY");
        command
    }

    /// Runs a command line.
    pub fn run(&self, line: &str) -> Outcome {
        Outcome::of(&mut self.command(line))
    }
}

impl Outcome {
    /// Runs a command to its end.
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code(), out: text(&output.stdout), err: text(&output.stderr) }
    }

    /// Checks that it succeeded.
    #[track_caller]
    pub fn succeeds(self) -> Self {
        assert_eq!(self.code, Some(0), "{self:?}");
        self
    }

    /// Checks its exit code, and that its message names the cause.
    #[track_caller]
    pub fn fails(self, code: i32, cause: &str) {
        assert!(
            self.code == Some(code) && self.err.contains(cause),
            "expected {code} and {cause:?}: {self:?}"
        );
    }

    /// Its standard output, as JSON.
    #[track_caller]
    pub fn json(self) -> serde_json::Value {
        serde_json::from_str(&self.succeeds().out).expect("the output is JSON")
    }
}
