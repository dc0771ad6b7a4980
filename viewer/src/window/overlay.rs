//! The panel of figures and sliders, the list of keys, and messages.

use super::canvas::{CHAR_WIDTH, Canvas, LINE_HEIGHT, Rect};
use ghostlight_scenes::Slider;
use std::fmt::Write;

const MARGIN: i32 = 14;
const PADDING: i32 = 12;
const PANEL_WIDTH: i32 = 44 * CHAR_WIDTH + 2 * PADDING;
const SLIDER_HEIGHT: i32 = 22;
const PANEL: u32 = 0x0a_0f1a;
const TEXT: u32 = 0xe6_eef8;
const DIM: u32 = 0x9a_a9bf;
const ACCENT: u32 = 0x8c_d9ff;
const ALARM: u32 = 0xff_b0a0;
const CAMERA_KEYS: [(&str, &str); 2] = [("drag", "orbit"), ("wheel", "zoom")];
const KEYS: [(&str, &str); 7] = [
    ("Space", "pause"),
    ("Tab", "scene"),
    ("D", "device"),
    ("R", "reset"),
    ("S", "save"),
    ("H", "hide"),
    ("Esc", "quit"),
];

/// A line for the user that stays for a while, or until its cause is mended.
pub struct Message {
    pub text: String,
    pub is_error: bool,
}

#[derive(Default)]
pub struct Overlay {
    pub hidden: bool,
    /// The scene, the device and the figures.
    pub lines: [String; 3],
    /// What the mouse does, if it does not move the camera.
    pub buttons: &'static [(&'static str, &'static str)],
    number: String,
}

/// Where a slider is drawn and grabbed.
fn track(index: usize) -> Rect {
    let y = MARGIN + PADDING + 3 * LINE_HEIGHT + 6 + index as i32 * SLIDER_HEIGHT;
    Rect { x: MARGIN + PADDING + 14 * CHAR_WIDTH, y, width: 22 * CHAR_WIDTH, height: SLIDER_HEIGHT }
}

/// The first `count` characters.
fn clip(text: &str, count: usize) -> &str {
    text.char_indices().nth(count).map_or(text, |(end, _)| &text[..end])
}

impl Overlay {
    /// The slider under the mouse.
    pub fn slider_at(&self, sliders: usize, mouse: (f32, f32)) -> Option<usize> {
        let reach = |Rect { x, y, width, height }| Rect { x: x - 8, y, width: width + 16, height };
        (0..sliders).find(|&index| !self.hidden && reach(track(index)).contains(mouse))
    }

    /// Sets a slider from the mouse's place along it.
    pub fn drag(slider: &mut Slider, mouse_x: f32) {
        let share = ((mouse_x - track(0).x as f32) / track(0).width as f32).clamp(0.0, 1.0);
        slider.value = slider.low * (1.0 - share) + slider.high * share;
    }

    pub fn draw(&mut self, canvas: &mut Canvas, sliders: &[Slider], message: Option<&Message>) {
        let mut bottom = canvas.size.height() as i32 - MARGIN;
        if !self.hidden {
            self.draw_panel(canvas, sliders);
            bottom = draw_keys(
                canvas,
                bottom,
                if self.buttons.is_empty() { &CAMERA_KEYS } else { self.buttons },
            );
        }
        if let Some(message) = message {
            draw_message(canvas, bottom, message);
        }
    }

    fn draw_panel(&mut self, canvas: &mut Canvas, sliders: &[Slider]) {
        let height = track(sliders.len()).y + PADDING - 4 - MARGIN;
        canvas.fill(Rect { x: MARGIN, y: MARGIN, width: PANEL_WIDTH, height }, 8, PANEL, 200);
        let left = MARGIN + PADDING;
        for ((row, line), color) in (0..).zip(&self.lines).zip([ACCENT, TEXT, DIM]) {
            canvas.text(left, left + row * LINE_HEIGHT, color, clip(line, 44));
        }
        for (index, slider) in sliders.iter().enumerate() {
            let Rect { x, y, width, height } = track(index);
            let filled =
                ((slider.value - slider.low) / (slider.high - slider.low) * width as f32) as i32;
            let middle = y + height / 2;
            canvas.text(left, y + 3, DIM, clip(&slider.name, 13));
            canvas.fill(Rect { x, y: middle - 2, width, height: 4 }, 2, DIM, 90);
            canvas.fill(Rect { x, y: middle - 2, width: filled, height: 4 }, 2, ACCENT, 256);
            canvas.fill(
                Rect { x: x + filled - 6, y: middle - 6, width: 12, height: 12 },
                6,
                TEXT,
                256,
            );
            self.number.clear();
            let decimals = if slider.high - slider.low < 100.0 { 2 } else { 0 };
            let _ = write!(self.number, "{:8.decimals$}", slider.value);
            canvas.text(x + width, y + 3, TEXT, &self.number);
        }
    }
}

/// Returns the bottom of the space above the keys.
fn draw_keys(canvas: &mut Canvas, bottom: i32, mouse: &[(&str, &str)]) -> i32 {
    let keys = || mouse.iter().chain(&KEYS);
    let characters: usize = keys().map(|(key, action)| key.len() + action.len() + 3).sum();
    let (width, height) = ((characters as i32 - 2) * CHAR_WIDTH + 2 * PADDING, LINE_HEIGHT + 10);
    canvas.fill(Rect { x: MARGIN, y: bottom - height, width, height }, 8, PANEL, 200);
    let (mut x, y) = (MARGIN + PADDING, bottom - height + 6);
    for (key, action) in keys() {
        x = canvas.text(x, y, TEXT, key) + CHAR_WIDTH;
        x = canvas.text(x, y, DIM, action) + 2 * CHAR_WIDTH;
    }
    bottom - height - 8
}

fn draw_message(canvas: &mut Canvas, bottom: i32, message: &Message) {
    let columns =
        ((canvas.size.width() as i32 - 2 * (MARGIN + PADDING)) / CHAR_WIDTH).max(1) as usize;
    let rows = || {
        let wrapped = message.text.lines().flat_map(|mut rest| {
            std::iter::from_fn(move || {
                let row = clip(rest, columns);
                rest = &rest[row.len()..];
                (!row.is_empty()).then_some(row)
            })
        });
        wrapped.take(14)
    };
    let width =
        rows().map(|row| row.chars().count() as i32).max().unwrap_or(0) * CHAR_WIDTH + 2 * PADDING;
    let height = rows().count() as i32 * LINE_HEIGHT + 10;
    let (back, color) = if message.is_error { (0x30_0c0c, ALARM) } else { (PANEL, ACCENT) };
    canvas.fill(Rect { x: MARGIN, y: bottom - height, width, height }, 8, back, 230);
    for (index, row) in (0..).zip(rows()) {
        canvas.text(MARGIN + PADDING, bottom - height + 6 + index * LINE_HEIGHT, color, row);
    }
}
