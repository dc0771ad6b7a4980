//! Shortest paths and distance fields on a grid whose walls can change.
//!
//! ```
//! use ghostlight_core::glam::uvec2;
//! use ghostlight_core::path::{Grid, Moves, Query, Search};
//!
//! let grid = Grid::new(2, 2, &[1, 0, 1, 1])?;
//! let mut search = Search::new(&grid)?;
//! let route = search.find(&grid, Moves::Eight.into(), Query::new(uvec2(0, 0), uvec2(1, 1)))?;
//! assert_eq!(route.cost(), Some(2.0));
//! let mut cells = [uvec2(0, 0); 3];
//! search.cells(&mut cells)?;
//! assert_eq!(cells[1], uvec2(0, 1));
//! # Ok::<(), ghostlight_core::Error>(())
//! ```

mod batch;
mod expand;
mod grid;
mod open;
mod regions;
mod search;

pub use batch::Batch;
pub use grid::Grid;
pub use search::Search;

use bytemuck::{Pod, Zeroable};
use glam::UVec2;

/// The length of a straight step. Lengths are whole numbers, so no order of sums changes them.
pub const STRAIGHT: u64 = 1 << 24;
/// The length of a diagonal step: the square root of 2, to a relative 2e-8.
pub const DIAGONAL: u64 = 23_726_566;
/// The length where there is no path.
pub const UNREACHABLE: u64 = u64::MAX;

/// The steps that a path may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moves {
    /// Along the axes.
    Four,
    /// Also diagonally, where both cells beside the step are free.
    Eight,
}

/// How to search. Both give the least cost, but of equal paths they may choose different ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    /// Jump points if every free cell costs 1, and else A*.
    #[default]
    Fastest,
    /// A*, a cell at a time.
    AStar,
}

/// The moves and the method.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rules {
    /// The moves.
    pub moves: Moves,
    /// The method.
    pub method: Method,
}

impl From<Moves> for Rules {
    fn from(moves: Moves) -> Self {
        Self { moves, method: Method::Fastest }
    }
}

/// Two cells, as column and row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Query {
    /// The start.
    pub from: UVec2,
    /// The goal.
    pub to: UVec2,
}

impl Query {
    /// A query.
    pub const fn new(from: UVec2, to: UVec2) -> Self {
        Self { from, to }
    }
}

/// The answer to a query.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Route {
    /// In units of which a step has [`STRAIGHT`], or [`UNREACHABLE`].
    pub length: u64,
    /// The number of its cells, both ends included; 0 without a path.
    pub cells: u64,
}

impl Route {
    /// No path.
    pub const NONE: Self = Self { length: UNREACHABLE, cells: 0 };

    /// The sum, over its steps, of the step's length times the cost of the cell that it enters.
    pub fn cost(&self) -> Option<f64> {
        (self.length != UNREACHABLE).then(|| self.length as f64 / STRAIGHT as f64)
    }
}
