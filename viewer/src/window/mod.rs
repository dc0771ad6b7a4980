//! The window.

mod canvas;
mod clock;
mod governor;
mod input;
mod loader;
mod orbit;
mod overlay;
mod player;
mod session;

use crate::options;
use anyhow::{Context, Result};
use canvas::Canvas;
use ghostlight_core::frame::Size;
use ghostlight_scenes::files::save_frame_as_new;
use ghostlight_scenes::{DeviceChoice, Renderer, Scene, View, builtin};
use input::Input;
use minifb::{ScaleMode, Window, WindowOptions};
use session::Session;
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// minifb does not report when the window needs repainting, so a still one is shown again.
const REPAINT: Duration = Duration::from_millis(250);

#[derive(clap::Args)]
#[group(id = "window")]
pub struct Args {
    #[arg(help = format!("A file, or one of {} [default: ghost]", builtin::names().collect::<Vec<_>>().join(", ")))]
    scene: Option<PathBuf>,
    /// The window's size [default: 1280x720]
    #[arg(long, value_name = "WxH", value_parser = options::size)]
    size: Option<Size>,
}

impl Args {
    pub fn is_given(&self) -> bool {
        self.scene.is_some() || self.size.is_some()
    }
}

pub fn run(args: &Args, choice: &DeviceChoice) -> Result<()> {
    let path = args.scene.clone().unwrap_or_else(|| "ghost".into());
    let scene = Scene::open(&path)?;
    let view = View { size: args.size.unwrap_or(scene.size), ..scene.view() };
    let size = args.size.map_or_else(|| Size::new(1280, 720), Ok)?;
    let options = WindowOptions {
        resize: true,
        scale_mode: ScaleMode::UpperLeft,
        ..WindowOptions::default()
    };
    match Window::new("Ghostlight", size.width() as usize, size.height() as usize, options) {
        Ok(window) => {
            show(window, Session::new(Renderer::first(scene.into(), choice)?, path, choice)?)
        }
        Err(cause) => {
            let mut renderer = Renderer::for_job(scene.into(), choice, &view, 1)?;
            let saved = save_frame_as_new(view.size, renderer.render(&view)?.pixels)?;
            eprintln!(
                "no display is available ({cause:?}), so a frame was saved as {}",
                saved.display()
            );
            Ok(())
        }
    }
}

fn show(mut window: Window, mut session: Session) -> Result<()> {
    window.set_target_fps(60);
    let mut input = Input::attach(&mut window);
    let mut canvas = Canvas { size: Size::new(1, 1)?, pixels: vec![0] };
    let (mut title, mut shown) = ([String::new(), String::new()], Instant::now());
    while window.is_open() && input.apply(&window, &mut session) {
        let ((width, height), now) = (window.get_size(), Instant::now());
        // A minimised window has no size, and needs no frames.
        let Ok(size) = Size::new(width as u32, height as u32) else {
            window.update();
            continue;
        };
        if session.update(now, size)? || size != canvas.size {
            canvas.show(size, &session.player.picture)?;
            session.overlay.draw(&mut canvas, &session.sliders, session.message.as_ref());
        } else if now - shown < REPAINT {
            window.update();
            continue;
        }
        if title != session.overlay.lines[..2] {
            title.clone_from_slice(&session.overlay.lines[..2]);
            window.set_title(&format!("Ghostlight: {} on {}", title[0], title[1]));
        }
        window
            .update_with_buffer(&canvas.pixels, width, height)
            .context("cannot draw in the window")?;
        shown = now;
    }
    Ok(())
}
