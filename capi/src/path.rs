//! Paths.

use crate::call::{Result, call, call_for, given};
use crate::{Input, Output, Status};
use ghostlight_core::path::{Grid, Moves, Query, Route, Search};
use ghostlight_core::{Error, glam::UVec2};
use std::mem::MaybeUninit;

/// Cells that are walls, at cost 0, or that cost 1 to 255 to enter.
pub struct Map(Grid);

/// One thread's working memory for maps of one size: 24 bytes a cell.
pub struct Finder(Search);

fn moves_of(moves: u32) -> Result<Moves> {
    Error::require(matches!(moves, 4 | 8), "moves", "4 or 8")?;
    Ok(if moves == 4 { Moves::Four } else { Moves::Eight })
}

/// Takes a `uint8_t` cost for each cell, row by row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ghl_map_new(
    width: u32,
    height: u32,
    costs: Input,
    result: Option<&mut MaybeUninit<Box<Map>>>,
) -> Status {
    call_for(result, || Ok(Box::new(Map(Grid::new(width, height, &costs.read("costs")?)?))))
}

/// Changes a cell.
#[unsafe(no_mangle)]
pub extern "C" fn ghl_map_set(map: Option<&mut Map>, cell: UVec2, cost: u8) -> Status {
    call(|| given!(map).0.set(cell, cost))
}

/// Frees a map; null does nothing.
#[unsafe(no_mangle)]
pub extern "C" fn ghl_map_free(map: Option<Box<Map>>) {
    drop(map);
}

/// Memory for maps of this one's size.
#[unsafe(no_mangle)]
pub extern "C" fn ghl_finder_new(
    map: Option<&Map>,
    result: Option<&mut MaybeUninit<Box<Finder>>>,
) -> Status {
    call_for(result, || Ok(Box::new(Finder(Search::new(&given!(map).0)?))))
}

/// Finds a shortest path with 4 or 8 moves, never cutting a corner. With `nearest`, a goal that
/// cannot be reached gives way to the nearest cell that can.
#[unsafe(no_mangle)]
pub extern "C" fn ghl_find_path(
    finder: Option<&mut Finder>,
    map: Option<&Map>,
    moves: u32,
    query: Query,
    nearest: bool,
    result: Option<&mut MaybeUninit<Route>>,
) -> Status {
    let find = if nearest { Search::find_nearest } else { Search::find };
    call_for(result, || find(&mut given!(finder).0, &given!(map).0, moves_of(moves)?.into(), query))
}

/// Writes a `GhlUVec2` for each cell of the last path, start first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ghl_path_cells(finder: Option<&Finder>, room: Output) -> Status {
    call(|| room.write("room", |room| given!(finder).0.cells(room).map(drop)))
}

/// Writes a `uint64_t` for each cell: the length to the nearest `GhlUVec2` goal, in units of which
/// a step has `GHL_STRAIGHT`, or `GHL_UNREACHABLE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ghl_distance_field(
    finder: Option<&mut Finder>,
    map: Option<&Map>,
    moves: u32,
    goals: Input,
    lengths: Output,
) -> Status {
    call(|| {
        lengths.write("lengths", |lengths| {
            given!(finder).0.distance_field(
                &given!(map).0,
                moves_of(moves)?,
                &goals.read("goals")?,
                lengths,
            )
        })
    })
}

/// Frees a finder; null does nothing.
#[unsafe(no_mangle)]
pub extern "C" fn ghl_finder_free(finder: Option<Box<Finder>>) {
    drop(finder);
}
