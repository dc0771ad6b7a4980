//! The real window, on an Xvfb screen of its own, driven by xdotool.

use crate::command::{Outcome, Scratch};
use image::RgbImage;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// A running viewer. There is no window manager, so it has no title bar.
pub struct Viewer<'a> {
    viewer: Process,
    _server: Process,
    scratch: &'a Scratch,
    display: String,
    window: String,
}

/// Polls until `check` gives something. The limit only catches a hang.
#[track_caller]
pub fn eventually<T>(what: &str, mut check: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(60);
    loop {
        if let Some(found) = check() {
            return found;
        }
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(40));
    }
}

impl<'a> Viewer<'a> {
    /// Starts a command line, and waits for its first frame.
    pub fn start(scratch: &'a Scratch, line: &str) -> Self {
        let mut server = scratch
            .command("Xvfb -displayfd 1 -screen 0 1920x720x24 -nolisten tcp -noreset -fbdir .");
        let mut server = Process(
            server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("Xvfb is installed"),
        );
        let mut number = String::new();
        BufReader::new(server.0.stdout.take().expect("a pipe"))
            .read_line(&mut number)
            .expect("Xvfb names its display");
        let display = format!(":{}", number.trim());
        let log = std::fs::File::create(scratch.path("viewer.log")).expect("a log file");
        let viewer = Process(
            scratch
                .command(line)
                .env("DISPLAY", &display)
                .stderr(log)
                .spawn()
                .expect("the viewer starts"),
        );
        let mut this = Self { viewer, _server: server, scratch, display, window: String::new() };
        this.window = eventually("the window", || {
            Some(this.xdotool("search --name Ghostlight:").out).filter(|id| !id.is_empty())
        });
        this.act("windowmove WINDOW 0 0 windowfocus --sync WINDOW");
        this
    }

    fn xdotool(&self, line: &str) -> Outcome {
        let line = line.replace("WINDOW", self.window.trim());
        Outcome::of(
            Command::new("xdotool").args(line.split_whitespace()).env("DISPLAY", &self.display),
        )
    }

    /// Runs xdotool; `WINDOW` stands for the window's id.
    pub fn act(&self, line: &str) {
        self.xdotool(line).succeeds();
    }

    /// Waits for the title to contain `text`.
    #[track_caller]
    pub fn expect_title(&self, text: &str) {
        eventually(text, || self.xdotool("getwindowname WINDOW").out.contains(text).then_some(()));
    }

    /// Waits for the viewer to print `text`.
    #[track_caller]
    pub fn expect_message(&self, text: &str) {
        eventually(text, || {
            String::from_utf8_lossy(&self.scratch.read("viewer.log")).contains(text).then_some(())
        });
    }

    /// The top left of the screen, from the XWD file that Xvfb draws in.
    pub fn screen(&self, width: u32, height: u32) -> RgbImage {
        let file = self.scratch.read("Xvfb_screen0");
        let field = |index: usize| u32::from_be_bytes(file.as_chunks().0[index]) as usize;
        let (pixels, stride) = (&file[field(0) + 12 * field(19)..], field(12));
        RgbImage::from_fn(width, height, |x, y| {
            [2, 1, 0].map(|byte| pixels[y as usize * stride + x as usize * 4 + byte]).into()
        })
    }

    /// Waits for the screen to satisfy `check`, and returns it.
    #[track_caller]
    pub fn expect_screen(
        &self,
        what: &str,
        (width, height): (u32, u32),
        check: impl Fn(&RgbImage) -> bool,
    ) -> RgbImage {
        eventually(what, || Some(self.screen(width, height)).filter(&check))
    }

    /// Presses Esc, and checks that the viewer exits with 0.
    pub fn quit(mut self) {
        self.act("key Escape");
        assert!(
            eventually("the exit", || self.viewer.0.try_wait().expect("the viewer is our child"))
                .success()
        );
    }
}
