//! Paths on either back end.

use super::{Host, Memory};
use anyhow::{Context, Result};
use ghostlight_core::path::{Batch, Grid, Moves, Route, Search};
use ghostlight_gpu::{Buffer, Gpu, path::Finder};
use glam::UVec2;

/// Threads' searches share about this much memory.
const SEARCH_BYTES: usize = 2 << 30;

/// The batches of [`ghostlight_core::path`].
pub trait Paths: Memory {
    /// Working memory for searches.
    type Finder: Send;

    /// Memory for grids of this one's size.
    fn finder(&self, grid: &Grid) -> Result<Self::Finder>;
    /// See [`Batch::run`].
    fn find_paths(
        &self,
        finder: &mut Self::Finder,
        batch: &Batch<'_>,
        routes: &mut [Route],
        cells: &mut [UVec2],
    ) -> Result<()>;
    /// Fills field number `field` of `lengths`; see [`Search::distance_field`].
    fn distance_field(
        finder: &mut Self::Finder,
        grid: &Grid,
        moves: Moves,
        goals: &[UVec2],
        lengths: &mut Self::Buffer<u64>,
        field: usize,
    ) -> Result<()>;
}

impl Paths for Host {
    type Finder = Vec<Search>;

    fn finder(&self, grid: &Grid) -> Result<Vec<Search>> {
        let count = (SEARCH_BYTES / 24 / grid.tables().0.len()).min(self.executor.threads()).max(1);
        (0..count).map(|_| Ok(Search::new(grid)?)).collect()
    }
    fn find_paths(
        &self,
        searches: &mut Vec<Search>,
        batch: &Batch<'_>,
        routes: &mut [Route],
        cells: &mut [UVec2],
    ) -> Result<()> {
        Ok(batch.run(self.executor, searches, routes, cells)?)
    }
    fn distance_field(
        searches: &mut Vec<Search>,
        grid: &Grid,
        moves: Moves,
        goals: &[UVec2],
        lengths: &mut Vec<u64>,
        field: usize,
    ) -> Result<()> {
        let lengths = lengths.chunks_exact_mut(grid.size().element_product() as usize).nth(field);
        Ok(searches[0].distance_field(
            grid,
            moves,
            goals,
            lengths.context("the field must be within the buffer")?,
        )?)
    }
}

impl Paths for Gpu {
    type Finder = Finder;

    fn finder(&self, _: &Grid) -> Result<Finder> {
        Ok(Finder::new(self)?)
    }
    fn find_paths(
        &self,
        finder: &mut Finder,
        batch: &Batch<'_>,
        routes: &mut [Route],
        cells: &mut [UVec2],
    ) -> Result<()> {
        Ok(finder.run(batch, routes, cells)?)
    }
    fn distance_field(
        finder: &mut Finder,
        grid: &Grid,
        moves: Moves,
        goals: &[UVec2],
        lengths: &mut Buffer<u64>,
        field: usize,
    ) -> Result<()> {
        Ok(finder.distance_field(grid, moves, goals, lengths, field)?)
    }
}
