//! The mirror of [`ghostlight_core::path`]. Grids are edited on the host, and copied for each call.

use crate::launch::{Items, value};
use crate::program::{Module, sources};
use crate::{Buffer, Gpu, Result};
use ghostlight_core::Error as InputError;
use ghostlight_core::glam::UVec2;
use ghostlight_core::path::{Batch, DIAGONAL, Grid, Moves, Query, Route, STRAIGHT};

const TILE: u32 = 16;
/// Searches that run at once share about this much memory.
const SEARCH_BYTES: usize = 1 << 30;
const CONSTANTS: &[(&str, u32)] =
    &[("GL_STRAIGHT", STRAIGHT as u32), ("GL_DIAGONAL", DIAGONAL as u32), ("GL_FIELD_TILE", TILE)];
const PATH: Module =
    Module::new("the path kernels", sources!("path/search.cl", "path/field.cl"), CONSTANTS);

/// Working memory for searches, which grows to the largest job and is then reused.
pub struct Finder {
    costs: Buffer<u8>,
    stops: Buffer<u64>,
    nodes: Buffer<[u64; 3]>,
    heads: Buffer<u32>,
    /// That of the last search; the nodes hold no later one.
    stamp: u32,
    asked: Vec<Query>,
    queries: Buffer<Query>,
    routes: Buffer<Route>,
    seeds: Vec<UVec2>,
    cells: Buffer<UVec2>,
    starts: Buffer<u32>,
    found_starts: Vec<u32>,
    found_cells: Vec<UVec2>,
    awake: Buffer<u32>,
}

impl Finder {
    /// One that has no memory yet.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            costs: Buffer::new(gpu, 0)?,
            stops: Buffer::new(gpu, 0)?,
            nodes: Buffer::new(gpu, 0)?,
            heads: Buffer::new(gpu, 0)?,
            stamp: 0,
            asked: Vec::new(),
            queries: Buffer::new(gpu, 0)?,
            routes: Buffer::new(gpu, 0)?,
            seeds: Vec::new(),
            cells: Buffer::new(gpu, 0)?,
            starts: Buffer::new(gpu, 0)?,
            found_starts: Vec::new(),
            found_cells: Vec::new(),
            awake: Buffer::new(gpu, 0)?,
        })
    }

    /// The twin of [`Batch::run`]. It waits for the answers.
    pub fn run(
        &mut self,
        batch: &Batch<'_>,
        routes: &mut [Route],
        cells: &mut [UVec2],
    ) -> Result<()> {
        let (room, Batch { grid, rules, queries }) =
            (batch.check(routes.len(), cells.len())?, *batch);
        let (gpu, (costs, stops)) = (self.costs.gpu.clone(), grid.tables());
        self.costs.replace(costs)?;
        self.stops.replace(stops)?;
        self.asked.clear();
        self.asked.extend(queries.iter().map(|&query| {
            if grid.connects(query) == Ok(true) {
                query
            } else {
                Query { from: UVec2::MAX, ..query }
            }
        }));
        self.queries.replace(&self.asked)?;
        self.routes.resize(queries.len())?;
        self.cells.resize(cells.len())?;
        self.cells.count()?;
        self.starts.resize(1 + queries.len())?;
        self.starts.fill(self.starts.len(), 0)?;

        let bytes = SEARCH_BYTES.min(gpu.info().largest_buffer as usize);
        let at_once = (bytes / (24 * costs.len() + 4 * grid.buckets()))
            .min(queries.len())
            .min(gpu.busy_groups())
            .max(1);
        if self.nodes.len() < at_once * costs.len()
            || self.stamp.checked_add(self.queries.count()?).is_none()
        {
            self.nodes.resize(at_once * costs.len())?;
            self.nodes.fill(self.nodes.len(), 0)?;
            self.stamp = 0;
        }
        self.heads.resize(at_once * grid.buckets())?;
        self.heads.fill(self.heads.len(), 0)?;
        let (sides, buckets, room_each) =
            (grid.size() + 2, grid.buckets() as u32, room.min(1 << 30) as u32);
        let [eight, jumps] = [rules.moves == Moves::Eight, grid.jumps(rules)].map(u32::from);
        for first in (0..self.queries.count()?).step_by(at_once) {
            self.stamp += 1;
            let arguments = [
                self.costs.arg(),
                self.stops.arg(),
                value(&sides),
                value(&buckets),
                value(&eight),
                value(&jumps),
                self.nodes.arg(),
                self.heads.arg(),
                value(&self.stamp),
                value(&first),
                self.queries.arg(),
                self.routes.arg(),
                value(&room_each),
                self.cells.arg(),
                self.starts.arg(),
            ];
            // Searches share no branches, so each is a group of its own.
            gpu.launch(
                &PATH,
                "gl_find_paths",
                Items::part(0..at_once.min(queries.len() - first as usize), 1),
                &arguments,
            )?;
        }
        self.routes.read(routes)?;
        if room > 0 {
            self.starts.read_into(self.starts.len(), &mut self.found_starts)?;
            self.cells.read_into(self.found_starts[0] as usize, &mut self.found_cells)?;
            for ((route, &start), cells) in
                routes.iter().zip(&self.found_starts[1..]).zip(cells.chunks_mut(room))
            {
                if let Some(cells) = cells.get_mut(..route.cells as usize) {
                    cells.copy_from_slice(&self.found_cells[start as usize..][..cells.len()]);
                }
            }
        }
        Ok(Batch::check_room(routes, room)?)
    }

    /// The twin of [`Search::distance_field`](ghostlight_core::path::Search::distance_field), for
    /// field number `field` of those in `lengths`. The field stays on the device.
    pub fn distance_field(
        &mut self,
        grid: &Grid,
        moves: Moves,
        goals: &[UVec2],
        lengths: &mut Buffer<u64>,
        field: usize,
    ) -> Result<()> {
        let (gpu, sides, count) =
            (self.costs.gpu.clone(), grid.size() + 2, grid.size().element_product());
        InputError::require(
            field < lengths.count()? as usize / count as usize,
            "the field",
            "within the buffer",
        )?;
        grid.check_goals(goals)?;
        self.seeds.clear();
        self.seeds.extend(goals.iter().filter(|&&goal| grid.cost(goal) != Some(Grid::WALL)));
        self.seeds.sort_unstable_by_key(UVec2::to_array);
        self.seeds.dedup();
        self.cells.replace(&self.seeds)?;
        self.costs.replace(grid.tables().0)?;
        let (tiles, first) = (grid.size().map(|side| side.div_ceil(TILE)), field as u32 * count);
        self.awake.resize((tiles + 2).element_product() as usize + 1)?;
        self.awake.fill(self.awake.len(), 0)?;
        gpu.launch(
            &PATH,
            "gl_clear_field",
            Items::count(count as usize),
            &[lengths.arg(), value(&first), value(&count)],
        )?;
        let seeds = self.cells.count()?;
        let arguments = [
            lengths.arg(),
            value(&first),
            value(&sides),
            self.awake.arg(),
            self.cells.arg(),
            value(&seeds),
        ];
        gpu.launch(&PATH, "gl_seed_field", Items::count(self.seeds.len()), &arguments)?;

        let (group, eight) =
            (gpu.group_size(&PATH, "gl_relax_field", 256)?, u32::from(moves == Moves::Eight));
        let items = Items {
            group,
            ..Items::grid(tiles.x.div_ceil(2) as usize * group, tiles.y.div_ceil(2) as usize)
        };
        while self.awake.head()? != [0] {
            for (launch, quarter) in (0..16u32).map(|launch| (launch, launch % 4)) {
                // Only a change in the last sweep of all four quarters calls for more.
                self.awake.fill(usize::from(launch == 12), 0)?;
                let arguments = [
                    lengths.arg(),
                    value(&first),
                    value(&sides),
                    self.awake.arg(),
                    self.costs.arg(),
                    value(&eight),
                    value(&quarter),
                ];
                gpu.launch(&PATH, "gl_relax_field", items.clone(), &arguments)?;
            }
        }
        Ok(())
    }
}
