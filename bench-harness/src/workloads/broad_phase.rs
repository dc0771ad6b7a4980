//! All overlapping pairs among moving boxes. Each run takes the next frame's boxes.

use crate::case::{Case, Job, grouped, job};
use anyhow::Result;
use ghostlight_core::glam::{Vec2, vec2};
use ghostlight_core::physics::Aabb2;
use ghostlight_scenes::backend::{AnyBackend, Backend};
use ghostlight_scenes::{builtin::Draws, checksum, with_backend};

/// How boxes are sized and spread.
#[derive(Clone, Copy, PartialEq)]
pub enum Spread {
    /// Half-extents of 0.25 to 0.75, evenly in a square of side `sqrt(2 N)`.
    Even,
    /// The same, but one in a hundred is up to 30 times as large.
    Mixed,
    /// The same, in clumps of a thousand that lie far apart.
    Clustered,
}

/// Each case's boxes.
pub const SETS: [(usize, Spread); 6] = [
    (1000, Spread::Even),
    (10_000, Spread::Even),
    (100_000, Spread::Even),
    (1_000_000, Spread::Even),
    (100_000, Spread::Mixed),
    (100_000, Spread::Clustered),
];

/// The case's name.
pub fn name((count, spread): (usize, Spread)) -> String {
    format!("{} {}boxes", grouped(count), ["", "mixed ", "clustered "][spread as usize])
}

/// Frames in which each box moves up to 0.05 along each axis. They are played to and fro.
pub fn frames((count, spread): (usize, Spread)) -> Vec<Vec<Aabb2>> {
    let side = (2.0 * if spread == Spread::Clustered { 1000.0 } else { count as f32 }).sqrt();
    let moving = |index: usize| {
        let mut draws = Draws::new(41, index);
        let mut pair = |low, high| vec2(draws.range(low, high), draws.range(low, high));
        let (center, half_size, velocity, growth) =
            (pair(0.0, side), pair(0.25, 0.75), pair(-0.05, 0.05), pair(1.0, 30.0));
        let clump = if spread == Spread::Clustered {
            Draws::new(42, index % (count / 1000)).in_cube().truncate() * 20_000.0
        } else {
            Vec2::ZERO
        };
        (
            center + clump,
            if spread == Spread::Mixed && index.is_multiple_of(100) {
                half_size * growth
            } else {
                half_size
            },
            velocity,
        )
    };
    let boxes: Vec<_> = (0..count).map(moving).collect();
    let at = |frame: usize| {
        boxes
            .iter()
            .map(|&(center, half_size, velocity)| {
                Aabb2::around(center + velocity * frame as f32, half_size)
            })
            .collect()
    };
    (0..(16_000_000 / count).min(100)).map(at).collect()
}

/// The frame that a run shows.
pub fn frame_of(run: usize, frames: usize) -> usize {
    (run % (2 * frames - 2)).min(2 * frames - 2 - run % (2 * frames - 2))
}

fn pairs_job<B: Backend>(backend: B, set: (usize, Spread)) -> Result<Box<dyn Job>> {
    let frames =
        frames(set).into_iter().map(|boxes| backend.adopt(boxes)).collect::<Result<Vec<_>>>()?;
    let next =
        |(backend, broad_phase, room, frames, run): &mut (B, B::BroadPhase, _, Vec<_>, usize)| {
            *run += 1;
            backend.update_boxes(broad_phase, &frames[frame_of(*run, frames.len())])?;
            backend.pairs(broad_phase, room).and_then(|count| backend.finish().map(|()| count))
        };
    Ok(job(
        (backend.clone(), backend.broad_phase()?, backend.buffer(4 * set.0)?, frames, 0),
        move |state| next(state).map(drop),
        move |state| {
            state.4 = 0;
            let count = next(state)?;
            Ok(checksum(&state.0.download(&state.2)?[..count]))
        },
    ))
}

pub(super) fn cases() -> [Case; 6] {
    SETS.map(|set| {
        Case::new("broadphase", name(set), move |device| with_backend!(AnyBackend::open(device)?, backend => pairs_job(backend, set)))
            .handling(set.0, "boxes", size_of::<Aabb2>())
            .quick_if(set.0 == 10_000)
    })
}
