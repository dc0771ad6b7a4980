//! The stage of a map, on which clicks set a start and a goal in turn.

use super::{Progress, Stage};
use crate::{MapPicture, View, backend::Backend};
use anyhow::Result;
use ghostlight_core::path::{Grid, Moves, Query, Search};
use glam::{UVec2, vec2};

/// One query is far too little work for a device, so the host answers and draws it.
pub(super) struct MapStage {
    grid: Grid,
    search: Search,
    ends: [Option<UVec2>; 2],
    /// The end that the button, when held, moves.
    turn: usize,
    is_held: bool,
    cells: Vec<UVec2>,
    pixels: Vec<u32>,
}

impl MapStage {
    pub fn new(grid: &Grid) -> Result<Self> {
        Ok(Self {
            grid: grid.clone(),
            search: Search::new(grid)?,
            ends: [None; 2],
            turn: 1,
            is_held: false,
            cells: Vec::new(),
            pixels: Vec::new(),
        })
    }
}

impl<B: Backend> Stage<B> for MapStage {
    fn draw(&mut self, backend: &B, view: &View, pixels: &mut B::Buffer<u32>) -> Result<Progress> {
        let mut picture = MapPicture::new(&self.grid, view.size, std::mem::take(&mut self.pixels));
        let cell = view.pointer.map(|pointer| {
            picture
                .cell_at(pointer.place * vec2(view.size.width() as f32, view.size.height() as f32))
        });
        if let Some(cell) = cell.filter(|&cell| self.grid.cost(cell).is_some()) {
            self.turn ^= usize::from(!std::mem::replace(&mut self.is_held, true));
            self.ends[self.turn] = Some(cell);
        }
        self.is_held &= cell.is_some();
        if let [Some(from), to] = self.ends {
            let (moves, query) = (
                if view.sliders[0] > 0.5 { Moves::Eight } else { Moves::Four },
                Query::new(from, to.unwrap_or(from)),
            );
            let route = self.search.find_nearest(&self.grid, moves.into(), query)?;
            self.cells.resize(route.cells as usize, UVec2::ZERO);
            picture.add(query, self.search.cells(&mut self.cells)?);
        }
        self.pixels = picture.pixels;
        backend.write(pixels, &self.pixels).map(|()| Progress::ONE_SAMPLE)
    }
}
