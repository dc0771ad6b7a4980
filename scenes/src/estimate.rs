//! Whether a job is long enough for a GPU, judged by small frames on the CPU.

use crate::stage::{Content, simulation::STEPS_A_SECOND};
use crate::{Quality, Renderer, View};
use anyhow::Result;
use ghostlight_core::frame::Size;

/// In seconds, about what loading a GPU's driver, opening it and building a cached program take.
const GPU_START_UP: f64 = 0.7;
/// A step of a small world on a GPU, which is nearly all the starting of kernels.
const GPU_STEP: f64 = 0.002;
/// A frame that takes this long is a sound guide to a larger one.
const TELLING: f64 = 0.025;
/// At the usual 30 frames a second.
const STEPS_A_FRAME: f64 = 2.0;
const TRIAL_STEPS: f64 = 12.0;

/// The pixels and seconds of one sample of a view, shrunk by a divisor.
fn time(renderer: &mut Renderer, view: &View, divisor: u32) -> Result<(f64, f64)> {
    let size =
        Size::new(view.size.width().div_ceil(divisor), view.size.height().div_ceil(divisor))?;
    let cost = renderer.render(&View { size, quality: Quality::Samples(1), ..*view })?.cost;
    Ok((size.pixels() as f64, cost.as_secs_f64()))
}

pub(crate) fn repays_a_gpu(cpu: &mut Renderer, view: &View, frames: u32) -> Result<bool> {
    // A simulation must step to the view's time, and on for each frame. Only its first steps are tried.
    let is_stepped = matches!(cpu.scene().content, Content::Pile | Content::Crowd);
    let steps = if is_stepped {
        view.time * STEPS_A_SECOND + STEPS_A_FRAME * f64::from(frames.saturating_sub(1))
    } else {
        0.0
    };
    let after = |done: f64| View {
        time: if is_stepped { done.min(steps) / STEPS_A_SECOND } else { view.time },
        ..*view
    };
    time(cpu, &after(0.0), Size::MAX_SIDE)?;
    let (trial, mut saved) = (after(TRIAL_STEPS), 0.0);
    let stepping =
        if steps > TRIAL_STEPS { Some(time(cpu, &trial, Size::MAX_SIDE)?.1) } else { None };
    let (few, fixed) = time(cpu, &trial, Size::MAX_SIDE)?;
    if let Some(seconds) = stepping {
        saved = ((seconds - fixed) / TRIAL_STEPS - GPU_STEP) * steps;
    }

    // Work that is the same at every size counts once. In a small frame, what tiny triangles add
    // looks like a cost of each pixel, so a verdict for the GPU is checked on larger ones.
    let samples = if let Quality::Samples(samples) = view.quality { samples } else { 1 };
    let mut divisor = (view.size.pixels() as u32 / 16_384).isqrt().max(4);
    loop {
        let (more, cost) = time(cpu, &trial, divisor)?;
        let each = (cost - fixed).max(0.0) / (more - few).max(1.0);
        let frame = fixed + each * view.size.pixels() as f64 * f64::from(samples);
        let repays = saved + frame * f64::from(frames) > GPU_START_UP;
        if !repays || cost > TELLING || divisor == 1 {
            return Ok(repays);
        }
        divisor /= 2;
    }
}
