//! Chooses the resolution at which moving pictures keep to their time budget.

use ghostlight_core::frame::Size;
use std::time::Duration;

const BUDGET_MS: f32 = 16.0;
/// A step up must be expected to land below this. The gap to the budget prevents flicker.
const RAISE_BELOW_MS: f32 = 13.0;
/// Each step has this share of the pixels of the one before.
const STEP: f32 = 0.75;
/// Where a frame's fixed cost alone breaks the budget, its pixels may still add this share of it.
const PIXELS_OVER_FIXED: f32 = 0.4;
const STEPS: i32 = 12;
/// One slow frame may be a build or another program, so a drop takes this many in a row.
const SLOW_FRAMES: u32 = 3;
const FAST_FRAMES: u32 = 20;

pub struct Governor {
    step: i32,
    slow_run: u32,
    quickest_slow_ms: f32,
    fast_run: u32,
    /// Fast frames needed for a step up. It doubles whenever one has to be taken back.
    patience: u32,
    frames_since_raise: u32,
    /// The step that it last dropped from, and a frame's cost there.
    dropped_from: Option<(i32, f32)>,
    /// The part of a frame's cost that no drop can lessen, such as that of many small meshes.
    fixed_ms: f32,
}

impl Default for Governor {
    fn default() -> Self {
        Self {
            step: 0,
            slow_run: 0,
            quickest_slow_ms: f32::MAX,
            fast_run: 0,
            patience: FAST_FRAMES,
            frames_since_raise: u32::MAX,
            dropped_from: None,
            fixed_ms: 0.0,
        }
    }
}

impl Governor {
    /// The size to draw at for a window.
    pub fn size(&self, window: Size) -> Size {
        let scale = STEP.powi(self.step).sqrt();
        let side = |side: u32| ((side as f32 * scale).round() as u32).max(1);
        Size::new(side(window.width()), side(window.height())).unwrap_or(window)
    }

    /// The cost that a change of size aims for.
    fn aim_ms(&self) -> f32 {
        RAISE_BELOW_MS.max(self.fixed_ms * (1.0 + PIXELS_OVER_FIXED))
    }

    /// Takes the cost of a frame that was drawn at the current size.
    pub fn record(&mut self, cost: Duration) {
        let ms = cost.as_secs_f32() * 1e3;
        if ms < 0.8 * self.fixed_ms {
            self.fixed_ms = 0.0;
        }
        self.frames_since_raise = self.frames_since_raise.saturating_add(1);
        self.fast_run =
            if ms / STEP < RAISE_BELOW_MS { self.fast_run.saturating_add(1) } else { 0 };
        (self.slow_run, self.quickest_slow_ms) =
            if ms > self.aim_ms() * (BUDGET_MS / RAISE_BELOW_MS) {
                (self.slow_run + 1, self.quickest_slow_ms.min(ms))
            } else {
                self.dropped_from = None;
                (0, f32::MAX)
            };

        if self.slow_run >= SLOW_FRAMES {
            self.slow_down();
        } else if self.fast_run >= self.patience && self.step > 0 {
            *self = Self {
                step: self.step - 1,
                patience: self.patience,
                frames_since_raise: 0,
                ..Self::default()
            };
        }
    }

    /// A drop that was not enough shows how much of the cost is fixed, and may be partly undone.
    fn slow_down(&mut self) {
        let (ms, mut highest) = (self.quickest_slow_ms, self.step + 1);
        if let Some((step, before_ms)) = self.dropped_from {
            let pixels_ms = (before_ms - ms) / (STEP.powi(step - self.step) - 1.0);
            // A cost that has risen in the meantime tells nothing.
            if pixels_ms > 0.0 {
                (self.fixed_ms, highest) = ((ms - pixels_ms).max(0.0), step);
            }
        }
        let share = (self.aim_ms() - self.fixed_ms) / (ms - self.fixed_ms);
        let step = (self.step + share.log(STEP).ceil() as i32).max(highest).min(STEPS);
        let undone = self.frames_since_raise < 3 * FAST_FRAMES;
        let patience = if undone { (self.patience * 2).min(64 * FAST_FRAMES) } else { FAST_FRAMES };
        let dropped_from = (step > self.step).then_some((self.step, ms));
        *self = Self { step, patience, dropped_from, fixed_ms: self.fixed_ms, ..Self::default() };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The sizes of `frames` frames that cost `full_ms` at full size, give or take a tenth.
    fn play(governor: &mut Governor, full_ms: f32, frames: usize) -> Vec<Size> {
        play_with(governor, 0.0, full_ms, frames)
    }

    fn play_with(governor: &mut Governor, fixed_ms: f32, full_ms: f32, frames: usize) -> Vec<Size> {
        let window = Size::new(1280, 720).unwrap();
        let frame = |index: usize| {
            let size = governor.size(window);
            let ms = (fixed_ms + full_ms * size.pixels() as f32 / window.pixels() as f32)
                * [0.9, 1.1, 1.0][index % 3];
            governor.record(Duration::from_secs_f32(ms / 1e3));
            size
        };
        (0..frames).map(frame).collect()
    }

    #[test]
    fn it_drops_under_budget_stays_there_and_recovers() {
        for full_ms in [18.0, 21.0, 25.0, 40.0, 100.0, 300.0] {
            let mut governor = Governor::default();
            let sizes = play(&mut governor, full_ms, 600);
            assert!(
                sizes[100..].iter().all(|size| *size == sizes[599]),
                "it flickers at {full_ms} ms"
            );
            let ms = full_ms * sizes[599].pixels() as f32 / sizes[0].pixels() as f32;
            assert!((8.0..=BUDGET_MS).contains(&ms), "{full_ms} ms settles at {ms}");
            assert_eq!(play(&mut governor, 5.0, 400).last(), sizes.first());
        }
    }

    #[test]
    fn it_gives_up_few_pixels_for_a_cost_that_they_do_not_cause() {
        for fixed_ms in [16.0, 30.0, 200.0] {
            let mut governor = Governor::default();
            let sizes = play_with(&mut governor, fixed_ms, 11.0, 600);
            assert!(sizes[100..].iter().all(|size| *size == sizes[599] && size.width() >= 800));
            assert_eq!(play(&mut governor, 5.0, 400).last(), sizes.first());
        }
    }

    #[test]
    fn one_slow_frame_changes_nothing() {
        let mut governor = Governor::default();
        governor.record(Duration::from_secs(1));
        assert!(play(&mut governor, 10.0, 10).iter().all(|size| size.width() == 1280));
    }
}
