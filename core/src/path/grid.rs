//! The map, and what searches keep beside it.

use super::regions::Regions;
use super::{Method, Query, Rules};
use crate::Error;
use alloc::{vec, vec::Vec};
use glam::{IVec2, UVec2, ivec2};

/// The straight directions. Opposite ones differ in the lowest bit.
pub(super) const AXES: [IVec2; 4] = [IVec2::X, IVec2::NEG_X, IVec2::Y, IVec2::NEG_Y];

/// Cells that are walls, or that cost 1 to 255 to enter.
///
/// Inside, the grid has a border of walls, and places count from the border's corner.
#[derive(Clone, Debug)]
pub struct Grid {
    /// With the border.
    pub(super) sides: IVec2,
    pub(super) costs: Vec<u8>,
    /// For each of [`AXES`], a bit for each cell in the order of travel, set where a straight run
    /// ends: at a wall, or where a wall beside it has just ended.
    stops: Vec<u64>,
    regions: Regions,
    costly_cells: usize,
}

impl Grid {
    /// The most cells along a side.
    pub const MAX_SIDE: u32 = 16_384;
    /// The cost of a cell that cannot be entered.
    pub const WALL: u8 = 0;

    /// Refuses a side of 0 or past the limit.
    pub fn check_size(width: u32, height: u32) -> Result<(), Error> {
        let fits = [width, height].iter().all(|side| (1..=Self::MAX_SIDE).contains(side));
        Error::require(fits, "a grid's width and height", "from 1 to 16,384")
    }

    /// Takes a cost for each cell, row by row.
    pub fn new(width: u32, height: u32, costs: &[u8]) -> Result<Self, Error> {
        Self::check_size(width, height)?;
        Error::require_len("costs", costs.len(), width as usize * height as usize)?;
        let (sides, stride) = (ivec2(width as i32, height as i32) + 2, width as usize + 2);
        let mut padded = vec![Self::WALL; stride * sides.y as usize];
        for (to, from) in padded[stride + 1..].chunks_mut(stride).zip(costs.chunks(width as usize))
        {
            to[..from.len()].copy_from_slice(from);
        }
        let mut grid = Self {
            sides,
            stops: vec![0; (4 * padded.len()).div_ceil(64)],
            regions: Regions::new(&padded, stride),
            costs: padded,
            costly_cells: costs.iter().filter(|&&cost| cost > 1).count(),
        };
        for y in 0..sides.y {
            (0..sides.x).for_each(|x| grid.mark_stops(ivec2(x, y)));
        }
        Ok(grid)
    }

    /// The width and the height.
    pub fn size(&self) -> UVec2 {
        (self.sides - 2).as_uvec2()
    }

    /// A cell's cost; `None` off the map.
    pub fn cost(&self, cell: UVec2) -> Option<u8> {
        self.place(cell).ok().map(|place| self.cost_at(place))
    }

    /// Changes a cell. Where that joins or parts two regions, it takes time in proportion to the
    /// smaller one; a new wall that parts none, to the way around it.
    pub fn set(&mut self, cell: UVec2, cost: u8) -> Result<(), Error> {
        let place = self.place(cell)?;
        let index = self.index(place);
        let old = core::mem::replace(&mut self.costs[index], cost);
        self.costly_cells = self.costly_cells + usize::from(cost > 1) - usize::from(old > 1);
        if (old == Self::WALL) != (cost == Self::WALL) {
            (0..9).for_each(|near| self.mark_stops(place + ivec2(near % 3 - 1, near / 3 - 1)));
            self.regions.toggle(&self.costs, index);
        }
        Ok(())
    }

    /// Whether a path joins a query's cells, with either set of moves. It takes no search.
    pub fn connects(&self, query: Query) -> Result<bool, Error> {
        let (from, to) = (self.region(self.place(query.from)?), self.region(self.place(query.to)?));
        Ok(from == to && from != Regions::NONE)
    }

    /// Names the first goal that lies off the map.
    pub fn check_goals(&self, goals: &[UVec2]) -> Result<(), Error> {
        Error::require_each(goals, "goal", "lie on the map", |&goal| self.place(goal).is_ok())
    }

    /// Whether a search with these rules takes jump points.
    pub fn jumps(&self, rules: Rules) -> bool {
        rules.method == Method::Fastest && self.costly_cells == 0
    }

    /// The costs with their border, and the bits that end runs. Only another back end has a use
    /// for them.
    pub fn tables(&self) -> (&[u8], &[u64]) {
        (&self.costs, &self.stops)
    }

    /// The length of a search's ring of buckets: more than one jump can add to an estimate. Only
    /// another back end has a use for it.
    pub fn buckets(&self) -> usize {
        ((2 * self.sides.max_element() as usize + 400) * super::open::BUCKETS_A_STEP)
            .next_power_of_two()
    }

    pub(super) fn place(&self, cell: UVec2) -> Result<IVec2, Error> {
        Error::require(cell.cmplt(self.size()).all(), "a cell", "on the map")?;
        Ok(cell.as_ivec2() + 1)
    }

    pub(super) fn region(&self, place: IVec2) -> u32 {
        self.regions.label(self.index(place))
    }

    #[inline(always)]
    pub(super) fn index(&self, place: IVec2) -> usize {
        (place.y * self.sides.x + place.x) as usize
    }

    #[inline(always)]
    pub(super) fn cost_at(&self, place: IVec2) -> u8 {
        self.costs[self.index(place)]
    }

    #[inline(always)]
    pub(super) fn is_free(&self, place: IVec2) -> bool {
        self.cost_at(place) != Self::WALL
    }

    /// Whether a run must be able to turn to `side` here, since it could not a step earlier.
    #[inline(always)]
    pub(super) fn opens(&self, place: IVec2, along: IVec2, side: IVec2) -> bool {
        self.is_free(place + side) & !self.is_free(place + side - along)
    }

    #[inline(always)]
    fn stop_bit(&self, place: IVec2, axis: usize) -> usize {
        let forward =
            if axis < 2 { self.index(place) } else { (place.x * self.sides.y + place.y) as usize };
        axis * self.costs.len()
            + if axis.is_multiple_of(2) { forward } else { self.costs.len() - 1 - forward }
    }

    #[inline(always)]
    fn mark_stops(&mut self, place: IVec2) {
        for (axis, along) in AXES.into_iter().enumerate() {
            let stops = !self.is_free(place)
                || self.opens(place, along, along.perp()) | self.opens(place, along, -along.perp());
            let bit = self.stop_bit(place, axis);
            self.stops[bit / 64] =
                self.stops[bit / 64] & !(1 << (bit % 64)) | u64::from(stops) << (bit % 64);
        }
    }

    /// The steps from a free cell to where a straight run ends.
    #[inline(always)]
    pub(super) fn run_length(&self, place: IVec2, axis: usize) -> i32 {
        let from = self.stop_bit(place, axis);
        let (mut word, mut bits) = (from / 64, self.stops[from / 64] & (!1 << (from % 64)));
        while bits == 0 {
            word += 1;
            bits = self.stops[word];
        }
        (word * 64 + bits.trailing_zeros() as usize - from) as i32
    }
}
