//! One query at a time.

use super::open::{Node, Open, unpack};
use super::{Grid, Moves, Query, Route, Rules, UNREACHABLE};
use crate::Error;
use alloc::{vec, vec::Vec};
use glam::{IVec2, UVec2, ivec2};

/// Working memory for grids of one size: 24 bytes a cell. Its searches do not allocate.
pub struct Search {
    sides: IVec2,
    nodes: Vec<Node>,
    heads: Vec<u32>,
    stamp: u32,
    /// The last path's end, its moves and its number of cells.
    found: (IVec2, Moves, usize),
}

impl Search {
    /// Memory for grids as large as this one.
    pub fn new(grid: &Grid) -> Result<Self, Error> {
        let no_room =
            Error::Invalid { name: "the grid", rule: "small enough for 24 bytes of memory a cell" };
        let nodes = bytemuck::allocation::try_zeroed_vec(grid.costs.len()).map_err(|()| no_room)?;
        Ok(Self {
            sides: grid.sides,
            nodes,
            heads: vec![0; grid.buckets()],
            stamp: 0,
            found: (IVec2::ZERO, Moves::Four, 0),
        })
    }

    pub(super) fn check(&self, grid: &Grid) -> Result<(), Error> {
        Error::require(
            grid.sides == self.sides,
            "the grid",
            "of the size that the search was made for",
        )
    }

    fn open<'a>(&'a mut self, grid: &'a Grid, goal: IVec2, weights: [u64; 2]) -> Open<'a> {
        self.stamp = self.stamp.checked_add(1).unwrap_or_else(|| {
            bytemuck::fill_zeroes(&mut self.nodes);
            1
        });
        let Self { nodes, heads, stamp, .. } = self;
        Open {
            grid,
            nodes,
            heads,
            stamp: *stamp,
            goal,
            weights,
            best: UNREACHABLE,
            bucket: 0,
            last_bucket: 0,
        }
    }

    /// Finds a shortest path. If a wall or a gap parts the ends, it answers at once.
    pub fn find(&mut self, grid: &Grid, rules: Rules, query: Query) -> Result<Route, Error> {
        self.check(grid)?;
        let connected = grid.connects(query)?;
        self.found.2 = 0;
        if !connected {
            return Ok(Route::NONE);
        }
        let (goal, eight) = (grid.place(query.to)?, rules.moves == Moves::Eight);
        let mut open = self.open(grid, goal, if eight { Open::OCTILE } else { Open::MANHATTAN });
        open.start(grid.place(query.from)?);
        macro_rules! expand {
            (|$place:ident, $node:ident| $body:expr) => {
                while let Some(($place, $node)) = open.take() {
                    $body
                }
            };
        }
        match (grid.jumps(rules), eight) {
            (true, true) => expand!(|place, node| open.offer_jump_points::<true>(place, node)),
            (true, false) => expand!(|place, node| open.offer_jump_points::<false>(place, node)),
            (false, _) => {
                expand!(|place, node| open.offer_neighbours(place, node.length, eight, false))
            }
        }
        let length = open.best;
        self.found = (goal, rules.moves, 0);
        self.found.2 = 1 + self.legs().map(|(.., steps)| steps).sum::<usize>();
        Ok(Route { length, cells: self.found.2 as u64 })
    }

    /// Like [`find`](Self::find), but a goal that cannot be reached gives way to the nearest cell
    /// that can, as the crow flies; of equally near ones, the cheapest to reach.
    pub fn find_nearest(
        &mut self,
        grid: &Grid,
        rules: Rules,
        query: Query,
    ) -> Result<Route, Error> {
        let (start, goal) = (grid.place(query.from)?, grid.place(query.to)?);
        if grid.connects(query)? || !grid.is_free(start) {
            return self.find(grid, rules, query);
        }
        // The cells of the start's region on a square about the goal, as offsets from it.
        let reachable = |ring: i32| {
            let (low, high) = (-goal, grid.sides - 1 - goal);
            let side = move |axis: usize, at: i32| {
                let is_on_map = (low[1 - axis]..=high[1 - axis]).contains(&at);
                let along = low[axis].max(-ring)..if is_on_map {
                    high[axis].min(ring) + 1
                } else {
                    i32::MIN
                };
                along.map(move |along| if axis == 0 { ivec2(along, at) } else { ivec2(at, along) })
            };
            let square =
                side(0, -ring).chain(side(0, ring)).chain(side(1, -ring)).chain(side(1, ring));
            square.filter(move |&offset| grid.region(goal + offset) == grid.region(start))
        };
        let (mut nearest, mut rings) = ((start - goal).length_squared(), 1);
        while rings * rings <= nearest {
            nearest = reachable(rings).map(IVec2::length_squared).fold(nearest, i32::min);
            rings += 1;
        }
        let mut best = (UNREACHABLE, query);
        for offset in (rings * 2 / 3..rings)
            .flat_map(reachable)
            .filter(|offset| offset.length_squared() == nearest)
        {
            let nearer = Query { to: (goal + offset - 1).as_uvec2(), ..query };
            let length = self.find(grid, rules, nearer)?.length;
            best = if length < best.0 { (length, nearer) } else { best };
        }
        self.find(grid, rules, best.1)
    }

    /// From the last path's end back to its start: each node's parent, the offset from there,
    /// and the steps between.
    fn legs(&self) -> impl Iterator<Item = (IVec2, IVec2, usize)> {
        let (mut place, moves, _) = self.found;
        core::iter::from_fn(move || {
            let parent = unpack(self.nodes[(place.y * self.sides.x + place.x) as usize].parent);
            let offset = core::mem::replace(&mut place, parent) - parent;
            let steps = if moves == Moves::Eight {
                offset.abs().max_element()
            } else {
                offset.abs().element_sum()
            };
            (steps > 0).then_some((parent, offset, steps as usize))
        })
    }

    /// Writes every cell of the last path, start first, and returns those.
    pub fn cells<'a>(&self, room: &'a mut [UVec2]) -> Result<&'a [UVec2], Error> {
        let ((end, moves, count), capacity) = (self.found, room.len());
        let cells = room
            .get_mut(..count)
            .ok_or(Error::Full { name: "the buffer for a path's cells", capacity })?;
        let Some((last, mut rest)) = cells.split_last_mut() else { return Ok(&[]) };
        *last = (end - 1).as_uvec2();
        for (parent, offset, steps) in self.legs() {
            let (leg, lag);
            (rest, leg) = rest.split_at_mut(rest.len() - steps);
            lag = if moves == Moves::Eight { IVec2::ZERO } else { ivec2(offset.y.abs(), 0) };
            for (step, cell) in (0..).zip(leg) {
                *cell = (parent - 1
                    + (step - lag).clamp(IVec2::ZERO, offset.abs()) * offset.signum())
                .as_uvec2();
            }
        }
        Ok(cells)
    }

    /// Fills `lengths`, row by row, with the length of the shortest path from each cell to any of
    /// `goals`, or [`UNREACHABLE`]. Goals on walls count for nothing.
    pub fn distance_field(
        &mut self,
        grid: &Grid,
        moves: Moves,
        goals: &[UVec2],
        lengths: &mut [u64],
    ) -> Result<(), Error> {
        self.check(grid)?;
        Error::require_len("lengths", lengths.len(), grid.size().element_product() as usize)?;
        grid.check_goals(goals)?;
        self.found.2 = 0;
        let mut open = self.open(grid, IVec2::ZERO, [0; 2]);
        goals
            .iter()
            .map(|goal| goal.as_ivec2() + 1)
            .filter(|&goal| grid.is_free(goal))
            .for_each(|goal| open.start(goal));
        while let Some((place, node)) = open.take() {
            open.offer_neighbours(place, node.length, moves == Moves::Eight, true);
        }
        let stride = self.sides.x as usize;
        for (lengths, nodes) in
            lengths.chunks_mut(stride - 2).zip(self.nodes[stride + 1..].chunks(stride))
        {
            for (length, node) in lengths.iter_mut().zip(nodes) {
                *length = if node.stamp == self.stamp { node.length } else { UNREACHABLE };
            }
        }
        Ok(())
    }
}
