//! Steps of piles of circles, 50 deep in bins at most 200 wide. Nothing sleeps.

use crate::case::{Case, Job, grouped, job};
use anyhow::Result;
use ghostlight_core::glam::{Vec2, vec2};
use ghostlight_core::physics::{Body, Settings, Snapshot};
use ghostlight_scenes::backend::{AnyBackend, Backend};
use ghostlight_scenes::{builtin::Draws, checksum, with_backend};

/// The case whose bodies touch nothing, and take one substep.
pub const FREE_CASE: &str = "10,000 bodies apart";
const ROWS: usize = 50;

/// A pile.
#[derive(Clone, Copy)]
pub struct Pile {
    /// The number of circles.
    pub circles: usize,
    /// The steps before timing starts.
    pub settling: usize,
    /// Whether a heavy ball keeps ploughing through it, so that pairs are found in every step.
    pub stirred: bool,
}

/// Each case's pile.
pub const PILES: [Pile; 6] = {
    const fn pile(circles: usize, settling: usize, stirred: bool) -> Pile {
        Pile { circles, settling, stirred }
    }
    [
        pile(1000, 400, false),
        pile(10_000, 400, false),
        pile(10_000, 100, true),
        pile(100_000, 60, false),
        pile(1_000_000, 10, false),
        pile(1_000_000, 10, true),
    ]
};

impl Pile {
    /// The case's name.
    pub fn name(&self) -> String {
        format!("{} circles{}", grouped(self.circles), if self.stirred { ", stirred" } else { "" })
    }

    /// The ball, if there is one, then each bin's walls and circles, which start nearly packed.
    pub fn bodies(&self) -> Vec<Body> {
        let columns = (self.circles / ROWS).min(200);
        let (bins, width) = (self.circles / ROWS / columns, columns as f32 + 0.5);
        let bin = |bin: usize| {
            let corner = vec2((bin % 5) as f32 * 210.0, (bin / 5) as f32 * 70.0);
            let walls = [
                (vec2(width / 2.0, -1.0), vec2(width / 2.0 + 2.0, 1.0)),
                (vec2(-1.0, 30.0), vec2(1.0, 30.0)),
                (vec2(width + 1.0, 30.0), vec2(1.0, 30.0)),
            ];
            let circle = move |index: usize| {
                let (row, slip) = (
                    index / columns,
                    Draws::new(43, bin * ROWS * columns + index).range(-0.005, 0.005),
                );
                Body::circle(
                    corner
                        + vec2(
                            (index % columns) as f32 + [0.5, 1.0][row % 2] + slip,
                            0.5 + row as f32 * 0.867,
                        ),
                    0.5,
                    1.0,
                )
            };
            walls
                .map(|(center, half_size)| {
                    Body::rectangle(corner + center, half_size, Body::STATIC)
                })
                .into_iter()
                .chain((0..ROWS * columns).map(circle))
        };
        let ball = self.stirred.then(|| Body::circle(vec2(width / 2.0, 45.3), 2.0, 60.0));
        ball.into_iter().chain((0..bins).flat_map(bin)).collect()
    }

    /// The force on the ball in a step: it swings from side to side.
    pub fn stirring(step: usize) -> Vec2 {
        Vec2::X * [1500.0, -1500.0, -1500.0, 1500.0][step / 60 % 4]
    }
}

/// A pile on a back end.
pub struct Running<B: Backend> {
    backend: B,
    world: B::World,
    ball: Option<ghostlight_core::physics::Handle>,
    steps: usize,
}

impl<B: Backend> Running<B> {
    /// Builds it, and lets it settle.
    pub fn new(backend: B, pile: Pile) -> Result<Self> {
        let bodies = pile.bodies();
        let mut world = backend.world(Settings {
            max_pairs: 6 * bodies.len(),
            ..Settings::for_bodies(bodies.len())
        })?;
        let handles = bodies
            .into_iter()
            .map(|body| backend.add_body(&mut world, body))
            .collect::<Result<Vec<_>>>()?;
        let mut running = Self { backend, world, ball: pile.stirred.then(|| handles[0]), steps: 0 };
        (0..pile.settling).try_for_each(|_| running.step()).map(|()| running)
    }

    /// Takes a step, and waits for it.
    pub fn step(&mut self) -> Result<()> {
        if let Some(ball) = self.ball {
            self.backend.push_body(
                &mut self.world,
                ball,
                Pile::stirring(self.steps),
                Vec2::ZERO,
            )?;
        }
        self.steps += 1;
        self.backend.step(&mut self.world).and(self.backend.finish())
    }

    /// Its bodies now.
    pub fn bodies(&mut self) -> Result<Vec<Body>> {
        self.backend.bodies(&mut self.world)
    }
}

fn pile_job<B: Backend>(backend: B, pile: Pile) -> Result<Box<dyn Job>> {
    let (mut running, mut settled) = (Running::new(backend, pile)?, Snapshot::default());
    running.backend.save_world(&mut running.world, &mut settled)?;
    Ok(job(running, Running::step, move |running| {
        running.backend.restore_world(&mut running.world, &settled)?;
        running.steps = pile.settling;
        running.step()?;
        Ok(checksum(&running.bodies()?))
    }))
}

fn free_job<B: Backend>(backend: B) -> Result<Box<dyn Job>> {
    let mut world = backend.world(Settings {
        gravity: Vec2::ZERO,
        substeps: 1,
        ..Settings::for_bodies(10_000)
    })?;
    for index in 0..10_000 {
        backend.add_body(
            &mut world,
            Body::circle(vec2((index % 100) as f32, (index / 100) as f32) * 4.0, 0.5, 1.0),
        )?;
    }
    Ok(job(
        (backend, world),
        |(backend, world)| backend.step(world).and(backend.finish()),
        |(backend, world)| Ok(checksum(&backend.bodies(world)?)),
    ))
}

pub(super) fn cases() -> impl Iterator<Item = Case> {
    let free = Case::new(
        "physics",
        FREE_CASE.into(),
        |device| with_backend!(AnyBackend::open(device)?, backend => free_job(backend)),
    );
    [free.handling(10_000, "bodies", 2 * size_of::<Body>())].into_iter().chain(PILES.map(|pile| {
        Case::new("physics", pile.name(), move |device| with_backend!(AnyBackend::open(device)?, backend => pile_job(backend, pile)))
            .handling(pile.circles, "bodies", 2 * size_of::<Body>())
            .quick_if(pile.circles == 1000)
}))
}
