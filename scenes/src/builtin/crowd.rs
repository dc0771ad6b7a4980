//! Agents that stream from goal to goal along distance fields, around walls that the user draws.

use super::Draws;
use crate::backend::Backend;
use crate::stage::Content;
use crate::stage::simulation::{self, Simulation, Touch, fence};
use crate::{Scene, Slider};
use anyhow::Result;
use ghostlight_core::path::{Grid, Moves};
use ghostlight_core::physics::{Body, Handle, Settings, Steering};
use glam::{UVec2, Vec2, uvec2, vec2};
use std::collections::BTreeMap;

const SIZE: UVec2 = uvec2(160, 90);
const CELLS: usize = (SIZE.x * SIZE.y) as usize;
const ARENA: Vec2 = vec2(SIZE.x as f32, SIZE.y as f32);
/// Clockwise from the left.
const GOALS: [UVec2; 4] = [uvec2(3, 40), uvec2(70, 89), uvec2(156, 50), uvec2(90, 0)];
const STEERING: Steering =
    Steering { origin: Vec2::ZERO, size: SIZE, cell: 1.0, speed: 6.0, agility: 3.0, arrival: 16 };

pub(super) fn scene() -> Result<Scene> {
    simulation::scene(Content::Crowd, Slider::new("agents", 1000.0, 100_000.0, 30_000.0))
}

fn cells() -> impl Iterator<Item = UVec2> {
    (0..CELLS as u32).map(|cell| uvec2(cell % SIZE.x, cell / SIZE.x))
}

fn wall(cell: UVec2) -> Body {
    Body { friction: 0.0, ..Body::rectangle(cell.as_vec2() + 0.5, Vec2::splat(0.5), Body::STATIC) }
}

pub(crate) struct Crowd<B: Backend> {
    grid: Grid,
    finder: B::Finder,
    lengths: B::Buffer<u64>,
    walls: BTreeMap<[u32; 2], Handle>,
    has_changed: bool,
    last_touch: Option<Vec2>,
}

impl<B: Backend> Crowd<B> {
    /// Returns whether the cell has changed.
    fn set(
        &mut self,
        backend: &B,
        world: &mut B::World,
        cell: UVec2,
        is_wall: bool,
    ) -> Result<bool> {
        if self.grid.cost(cell).is_none_or(|cost| (cost == Grid::WALL) == is_wall) {
            return Ok(false);
        }
        self.grid.set(cell, (!is_wall).into())?;
        match self.walls.remove(&cell.to_array()) {
            Some(handle) => backend.remove_body(world, handle)?,
            None => drop(self.walls.insert(cell.to_array(), backend.add_body(world, wall(cell))?)),
        }
        Ok(true)
    }

    fn survey(&mut self) -> Result<()> {
        self.has_changed = true;
        // Any cell near a goal will do, so a wall on the goal itself does not stop the crowd.
        GOALS.iter().enumerate().try_for_each(|(field, goal)| {
            let near: Vec<_> = cells().filter(|cell| cell.chebyshev_distance(*goal) < 6).collect();
            B::distance_field(
                &mut self.finder,
                &self.grid,
                Moves::Eight,
                &near,
                &mut self.lengths,
                field,
            )
        })
    }
}

impl<B: Backend> Simulation<B> for Crowd<B> {
    const ARENA: Vec2 = ARENA;
    const CORNERS: u32 = 8;
    const COLORS: &[[u8; 4]] =
        &[[130, 225, 255, 0], [255, 220, 130, 0], [255, 150, 185, 0], [160, 255, 200, 0]];

    fn start(backend: &B, count: usize) -> Result<(Self, B::World)> {
        let settings = Settings::for_bodies(count + CELLS + 4);
        let mut world = backend.world(Settings {
            gravity: Vec2::ZERO,
            substeps: 2,
            max_pairs: 2 * settings.max_pairs,
            ..settings
        })?;
        let grid = Grid::new(SIZE.x, SIZE.y, &[1; CELLS])?;
        let (finder, lengths) = (backend.finder(&grid)?, backend.buffer(GOALS.len() * CELLS)?);
        let mut crowd = Self {
            grid,
            finder,
            lengths,
            walls: BTreeMap::new(),
            has_changed: true,
            last_touch: None,
        };
        let is_pillar = |cell: UVec2| {
            let staggered = (cell + uvec2(10 * (cell.y / 18 % 2), 0)) % uvec2(20, 18);
            (24..136).contains(&cell.x)
                && (staggered.as_vec2() - vec2(9.5, 8.5)).abs().element_sum() < 3.5
        };
        for cell in cells().filter(|&cell| is_pillar(cell)) {
            crowd.set(backend, &mut world, cell, true)?;
        }
        crowd.survey()?;

        let free: Vec<_> = cells().filter(|&cell| !is_pillar(cell)).collect();
        let radius = (28.0 / (count as f32).sqrt()).min(0.35);
        let agents = (0..count).map(|index| {
            let inside = Draws::new(53, index).in_cube().truncate() * (0.5 - radius) + 0.5;
            let position = free[index * free.len() / count].as_vec2() + inside;
            let tag = [[0, 1], [3, 2]][usize::from(position.x > ARENA.x / 2.0)]
                [usize::from(position.y > ARENA.y / 2.0)];
            Body { friction: 0.0, tag, ..Body::circle(position, radius, 1.0) }
        });
        for body in fence(ARENA).into_iter().chain(agents) {
            backend.add_body(&mut world, body)?;
        }
        Ok((crowd, world))
    }

    fn scenery(&mut self) -> Option<Vec<Body>> {
        std::mem::take(&mut self.has_changed)
            .then(|| self.walls.keys().map(|&cell| wall(cell.into())).collect())
    }

    fn edit(&mut self, backend: &B, world: &mut B::World, touch: Option<Touch>) -> Result<()> {
        let touch =
            touch.map(|(place, erases)| (place.clamp(Vec2::splat(-4.0), ARENA + 4.0), erases));
        let from = std::mem::replace(&mut self.last_touch, touch.map(|touch| touch.0));
        let Some((to, erases)) = touch else { return Ok(()) };
        // The whole stroke since the last frame, so that a quick hand leaves no gaps.
        let (from, mut changed) = (from.unwrap_or(to), false);
        for cell in cells() {
            let (offset, stroke) = (cell.as_vec2() + 0.5 - from, to - from);
            let along = (offset.dot(stroke) / stroke.length_squared().max(1e-9)).clamp(0.0, 1.0);
            if offset.distance(stroke * along) < if erases { 3.0 } else { 1.1 } {
                changed |= self.set(backend, world, cell, !erases)?;
            }
        }
        if changed { self.survey() } else { Ok(()) }
    }

    fn drive(&mut self, backend: &B, world: &mut B::World, _: u64, _: Option<Touch>) -> Result<()> {
        backend.steer(world, &STEERING, &self.lengths)
    }
}
