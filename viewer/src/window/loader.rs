//! Prepares scenes and devices away from the window's thread, and watches files for changes.

use anyhow::{Result, anyhow};
use ghostlight_core::frame::Size;
use ghostlight_scenes::{Quality, Renderer, View};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, TryRecvError, sync_channel};
use std::time::{Duration, Instant, SystemTime};

/// A renderer that is being made. Dropping it abandons the result.
pub struct Loading {
    receiver: Receiver<Result<Option<Renderer>>>,
    /// Whether this is `auto`'s move to a GPU, rather than something the user asked for.
    pub seeks_gpu: bool,
}

impl Loading {
    /// Runs `make` on a thread of its own. It gives `None` if there is nothing to change.
    pub fn start(make: impl FnOnce() -> Result<Option<Renderer>> + Send + 'static) -> Self {
        let (sender, receiver) = sync_channel(1);
        std::thread::spawn(move || {
            let _ = sender.send(make().and_then(|made| made.map(warm_up).transpose()));
        });
        Self { receiver, seeks_gpu: false }
    }

    /// The outcome, once there is one.
    pub fn poll(&self) -> Option<Result<Option<Renderer>>> {
        match self.receiver.try_recv() {
            Ok(outcome) => Some(outcome),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Disconnected) => Some(Err(anyhow!("loading stopped unexpectedly"))),
        }
    }
}

/// Draws once, so that programs are built, and fail if they must, before the window switches.
fn warm_up(mut renderer: Renderer) -> Result<Renderer> {
    let view =
        View { size: Size::new(64, 36)?, quality: Quality::Draft, ..renderer.scene().view() };
    renderer.start_timing()?;
    renderer.render(&view)?;
    Ok(renderer)
}

type Stamp = Option<(SystemTime, u64)>;

/// Polls rather than subscribes, which also follows editors that save by renaming a new file.
pub struct Watcher {
    files: Vec<(PathBuf, Stamp)>,
    checked: Instant,
    unsettled: bool,
}

fn stamp(path: &Path) -> Stamp {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

impl Watcher {
    pub fn new() -> Self {
        Self { files: Vec::new(), checked: Instant::now(), unsettled: false }
    }

    /// Watches these files from now on. One that was watched already keeps its stamp, so a save
    /// during a load is not missed.
    pub fn watch(&mut self, paths: &[PathBuf]) {
        let known =
            |path| self.files.iter().find(|(known, _)| known == path).map(|(_, stamp)| *stamp);
        self.files = paths
            .iter()
            .map(|path| (path.clone(), known(path).unwrap_or_else(|| stamp(path))))
            .collect();
    }

    /// True once after a change, when the files have stopped changing.
    pub fn changed(&mut self, now: Instant) -> bool {
        if now - self.checked < Duration::from_millis(100) {
            return false;
        }
        self.checked = now;
        let mut changing = false;
        for (path, known) in &mut self.files {
            let current = stamp(path);
            changing |= std::mem::replace(known, current) != current;
        }
        std::mem::replace(&mut self.unsettled, changing) && !changing
    }
}
