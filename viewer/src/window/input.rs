//! Keys and the mouse.

use super::overlay::Overlay;
use super::session::Session;
use ghostlight_core::glam::Vec2;
use ghostlight_scenes::Pointer;
use minifb::{InputCallback, Key, MouseButton, MouseMode, Window};
use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

/// Presses arrive as events, since polling misses a tap that ends within one frame.
#[derive(Clone, Default)]
struct Presses(Rc<RefCell<VecDeque<Key>>>);

impl InputCallback for Presses {
    fn add_char(&mut self, _: u32) {}

    fn set_key_state(&mut self, key: Key, down: bool) {
        if down {
            self.0.borrow_mut().push_back(key);
        }
    }
}

#[derive(Clone, Copy)]
enum Drag {
    Slider(usize),
    Scene,
    Orbit { last: (f32, f32) },
}

pub struct Input {
    presses: Presses,
    drag: Option<Drag>,
}

const DIGITS: [Key; 9] = [
    Key::Key1,
    Key::Key2,
    Key::Key3,
    Key::Key4,
    Key::Key5,
    Key::Key6,
    Key::Key7,
    Key::Key8,
    Key::Key9,
];

impl Input {
    pub fn attach(window: &mut Window) -> Self {
        let presses = Presses::default();
        window.set_input_callback(Box::new(presses.clone()));
        Self { presses, drag: None }
    }

    /// Applies what the user did since the last call. False means quit.
    pub fn apply(&mut self, window: &Window, session: &mut Session) -> bool {
        while let Some(key) = self.presses.0.borrow_mut().pop_front() {
            match key {
                Key::Escape | Key::Q => return false,
                Key::Space => session.paused ^= true,
                Key::Tab | Key::PageDown => session.step_scene(1),
                Key::PageUp => session.step_scene(-1),
                Key::D => session.next_device(),
                Key::R => session.reset(),
                Key::S => session.screenshot(),
                Key::H => session.overlay.hidden ^= true,
                Key::Left => session.orbit(-0.08, 0.0, 1.0),
                Key::Right => session.orbit(0.08, 0.0, 1.0),
                Key::Up => session.orbit(0.0, 0.08, 1.0),
                Key::Down => session.orbit(0.0, -0.08, 1.0),
                Key::Equal | Key::NumPadPlus => session.orbit(0.0, 0.0, 0.9),
                Key::Minus | Key::NumPadMinus => session.orbit(0.0, 0.0, 1.0 / 0.9),
                _ => DIGITS
                    .iter()
                    .position(|&digit| digit == key)
                    .into_iter()
                    .for_each(|index| session.choose_scene(index)),
            }
            session.touch();
        }
        // Platforms count a wheel's notch very differently, so only its direction is used.
        if let Some((_, turn)) = window.get_scroll_wheel().filter(|&(_, turn)| turn != 0.0) {
            session.orbit(0.0, 0.0, 0.92f32.powf(turn.signum()));
        }
        let secondary = window.get_mouse_down(MouseButton::Right);
        let mouse = window
            .get_unscaled_mouse_pos(MouseMode::Pass)
            .filter(|_| secondary || window.get_mouse_down(MouseButton::Left));
        self.drag = mouse.map(|mouse| self.drag_to(mouse, session));
        let (width, height) = window.get_size();
        let pointer = |mouse| Pointer {
            place: Vec2::from(mouse) / Vec2::new(width as f32, height as f32).max(Vec2::ONE),
            secondary,
        };
        session.pointer = mouse.filter(|_| matches!(self.drag, Some(Drag::Scene))).map(pointer);
        true
    }

    fn drag_to(&self, mouse: (f32, f32), session: &mut Session) -> Drag {
        let elsewhere = if session.player.renderer.scene().takes_pointer() {
            Drag::Scene
        } else {
            Drag::Orbit { last: mouse }
        };
        let grabbed = || {
            session.overlay.slider_at(session.sliders.len(), mouse).map_or(elsewhere, Drag::Slider)
        };
        match self.drag.unwrap_or_else(grabbed) {
            Drag::Slider(index) => {
                session
                    .sliders
                    .get_mut(index)
                    .into_iter()
                    .for_each(|slider| Overlay::drag(slider, mouse.0));
                session.touch();
                Drag::Slider(index)
            }
            Drag::Scene => Drag::Scene,
            Drag::Orbit { last } => {
                if last != mouse {
                    session.orbit((last.0 - mouse.0) * 0.006, (mouse.1 - last.1) * 0.006, 1.0);
                }
                Drag::Orbit { last: mouse }
            }
        }
    }
}
