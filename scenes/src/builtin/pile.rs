//! Circles and squares that rain through pegs, and a geyser that throws them up again.

use super::Draws;
use crate::backend::Backend;
use crate::stage::Content;
use crate::stage::simulation::{self, Simulation, Touch, fence};
use crate::{Scene, Slider};
use anyhow::Result;
use ghostlight_core::physics::{Blast, Body, Settings};
use glam::{Vec2, vec2};

const ARENA: Vec2 = vec2(64.0, 36.0);

pub(super) fn scene() -> Result<Scene> {
    simulation::scene(Content::Pile, Slider::new("bodies", 100.0, 30_000.0, 4000.0))
}

fn pegs() -> impl Iterator<Item = Body> {
    (0..15).map(|peg| {
        Body::circle(vec2(4.0 + 4.0 * peg as f32, [18.5, 14.0][peg % 2]), 0.9, Body::STATIC)
    })
}

pub(crate) struct Pile {
    is_new: bool,
}

impl<B: Backend> Simulation<B> for Pile {
    const ARENA: Vec2 = ARENA;
    const CORNERS: u32 = 16;
    const COLORS: &[[u8; 4]] = &[
        [110, 190, 255, 0],
        [120, 230, 240, 0],
        [170, 245, 205, 0],
        [255, 245, 170, 0],
        [255, 210, 130, 0],
        [255, 165, 140, 0],
        [245, 140, 200, 0],
        [190, 150, 255, 0],
    ];

    fn start(backend: &B, count: usize) -> Result<(Self, B::World)> {
        let settings = Settings::for_bodies(count + 32);
        let mut world =
            backend.world(Settings { max_pairs: 2 * settings.max_pairs, ..settings })?;
        let columns = (4 * count + 3).isqrt() + 4;
        let pitch = 60.0 / columns as f32;
        let falling = (0..count).map(|index| {
            let (mut draws, column) = (Draws::new(51, index), index % columns);
            let position =
                vec2(2.0, 20.0) + (vec2(column as f32, (index / columns) as f32) + 0.5) * pitch;
            let size = pitch * draws.range(0.33, 0.49);
            let body = if draws.unit() < 0.15 {
                Body::rectangle(position, Vec2::splat(0.85 * size), size * size)
            } else {
                Body::circle(position, size, size * size)
            };
            Body {
                velocity: draws.in_cube().truncate() * 0.4,
                friction: 0.25,
                restitution: 0.2,
                tag: (8 * column / columns) as u32,
                ..body
            }
        });
        for body in fence(ARENA).into_iter().chain(pegs()).chain(falling) {
            backend.add_body(&mut world, body)?;
        }
        Ok((Self { is_new: true }, world))
    }

    fn scenery(&mut self) -> Option<Vec<Body>> {
        std::mem::take(&mut self.is_new).then(|| pegs().collect())
    }

    fn drive(
        &mut self,
        backend: &B,
        world: &mut B::World,
        step: u64,
        touch: Option<Touch>,
    ) -> Result<()> {
        if step % 360 >= 345 {
            let center = vec2(Draws::new(52, (step / 360) as usize).range(12.0, 52.0), -2.0);
            backend.blast(world, &Blast { center, radius: 13.0, acceleration: 300.0 })?;
        }
        touch.map_or(Ok(()), |(center, pulls)| {
            backend.blast(
                world,
                &Blast { center, radius: 7.0, acceleration: if pulls { -130.0 } else { 200.0 } },
            )
        })
    }
}
