//! Batches of queries, and distance fields, on generated maps.

use crate::case::{Case, Job, job};
use anyhow::Result;
use ghostlight_core::glam::{UVec2, uvec2};
use ghostlight_core::path::{Batch, Grid, Moves, Query, Route};
use ghostlight_core::sampling::random_bits;
use ghostlight_scenes::backend::{AnyBackend, Backend};
use ghostlight_scenes::{checksum, with_backend};

/// A kind of square map.
#[derive(Clone, Copy)]
pub enum Terrain {
    /// A fifth of the cells are walls, at random.
    Scattered,
    /// Rooms of 15x15 cells, with a door in three walls of four.
    Rooms,
}

/// Each map's kind and side, and its number of queries.
pub const MAPS: [(Terrain, u32, usize); 4] = [
    (Terrain::Scattered, 49, 1000),
    (Terrain::Scattered, 512, 200),
    (Terrain::Rooms, 512, 200),
    (Terrain::Rooms, 4096, 8),
];

impl Terrain {
    /// The map's name.
    pub fn name(self, side: u32) -> String {
        format!("{side}x{side} {}", ["scattered", "rooms"][self as usize])
    }

    /// Its cells' costs.
    pub fn costs(self, side: u32) -> Vec<u8> {
        let is_door = |wall: u32, along: u32, seed| {
            random_bits(seed, wall, along / 16) % 20 + 1 == along % 16
        };
        let is_free = |x: u32, y: u32| match (self, x % 16, y % 16) {
            (Self::Scattered, ..) => !random_bits(44, x, y).is_multiple_of(5),
            (Self::Rooms, 0, _) => is_door(x, y, 45),
            (Self::Rooms, _, 0) => is_door(y, x, 46),
            (Self::Rooms, ..) => true,
        };
        (0..side * side).map(|cell| u8::from(is_free(cell % side, cell / side))).collect()
    }
}

/// Random queries that have a path.
pub fn queries(grid: &Grid, count: usize) -> Vec<Query> {
    let cell = |index, draw| {
        uvec2(random_bits(47, index, draw), random_bits(48, index, draw)) % grid.size()
    };
    (0..)
        .map(|index| Query::new(cell(index, 0), cell(index, 1)))
        .filter(|&query| grid.connects(query) == Ok(true))
        .take(count)
        .collect()
}

fn batch_job<B: Backend>(
    backend: B,
    grid: Grid,
    moves: Moves,
    count: usize,
) -> Result<Box<dyn Job>> {
    let queries = queries(&grid, count);
    Ok(job(
        (backend.finder(&grid)?, vec![Route::NONE; count]),
        move |(finder, routes)| {
            backend.find_paths(
                finder,
                &Batch { grid: &grid, rules: moves.into(), queries: &queries },
                routes,
                &mut [],
            )
        },
        |(_, routes)| Ok(checksum(routes)),
    ))
}

fn field_job<B: Backend>(backend: B, grid: Grid) -> Result<Box<dyn Job>> {
    let goal: [UVec2; 1] = [queries(&grid, 1)[0].to];
    Ok(job(
        (backend.finder(&grid)?, backend.buffer(grid.size().element_product() as usize)?, backend),
        move |(finder, lengths, backend)| {
            B::distance_field(finder, &grid, Moves::Eight, &goal, lengths, 0).and(backend.finish())
        },
        |(_, lengths, backend)| Ok(checksum(&backend.download(lengths)?)),
    ))
}

pub(super) fn cases() -> impl Iterator<Item = Case> {
    let grid = |terrain: Terrain, side| Grid::new(side, side, &terrain.costs(side));
    let batches = MAPS.into_iter().flat_map(move |(terrain, side, count)| {
        [(Moves::Four, 4), (Moves::Eight, 8)].map(|(moves, number)| {
            let prepare = move |device| with_backend!(AnyBackend::open(device)?, backend => batch_job(backend, grid(terrain, side)?, moves, count));
            Case::new("path", format!("{}, {number} moves", terrain.name(side)), prepare).handling(count, "queries", 0).quick_if(side == 49)
        })
    });
    let prepare = move |device| with_backend!(AnyBackend::open(device)?, backend => field_job(backend, grid(Terrain::Rooms, 512)?));
    batches.chain([Case::new("path", "512x512 rooms, distance field".into(), prepare).handling(
        512 * 512,
        "cells",
        9,
    )])
}
