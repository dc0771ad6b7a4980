//! Whole paths against `pathfinding` and `grid_pathfinding`, on one thread. The Moving AI maps in
//! `GHOSTLIGHT_TEST_DATA/grid` are added if that is set.

use crate::table::{Table, check_agreement, time};
use anyhow::Result;
use ghostlight_bench::workloads::path::{MAPS, queries};
use ghostlight_core::path::{Grid, Moves, Query, Search};
use ghostlight_core::sampling::random_bits;
use ghostlight_scenes::files::{open_grid, open_queries};
use glam::{UVec2, uvec2};
use grid_pathfinding::PathingGrid;
use grid_util::{grid::ValueGrid, point::Point};
use std::path::Path;

/// A straight and a diagonal step, in a ratio within 3e-7 of the square root of 2.
const STEPS: [u32; 2] = [985, 1393];

/// A node is an index into the cells and their border.
fn plain_a_star(grid: &Grid, moves: Moves, query: Query) -> f64 {
    let (costs, stride) = (grid.tables().0, grid.size().x + 2);
    let [start, goal] = [query.from, query.to].map(|cell| (cell.y + 1) * stride + cell.x + 1);
    let (eight, down) = (moves == Moves::Eight, stride as i32);
    let steps =
        [(1, 0), (-1, 0), (0, down), (0, -down), (1, down), (-1, down), (1, -down), (-1, -down)];
    let successors = |&node: &u32| {
        let free = move |offset: i32| costs[node.wrapping_add_signed(offset) as usize] != 0;
        let allowed = steps[..if eight { 8 } else { 4 }]
            .iter()
            .filter(move |&&(x, y)| free(x + y) && free(x) && free(y));
        allowed.map(move |&(x, y)| {
            (node.wrapping_add_signed(x + y), STEPS[usize::from(x != 0 && y != 0)])
        })
    };
    let estimate = |&node: &u32| {
        let (x, y) =
            ((node % stride).abs_diff(query.to.x + 1), (node / stride).abs_diff(query.to.y + 1));
        x.max(y) * STEPS[0] + x.min(y) * if eight { STEPS[1] - STEPS[0] } else { STEPS[0] }
    };
    let found = pathfinding::prelude::astar(&start, successors, estimate, |&node| node == goal);
    found.map_or(f64::NAN, |(_, length)| f64::from(length) / f64::from(STEPS[0]))
}

/// The time of the queries, and the number of steps in each path.
fn jump_points(grid: &Grid, moves: Moves, queries: &[Query]) -> Result<(f64, Vec<f64>)> {
    let (size, point) = (grid.size(), |cell: UVec2| Point::new(cell.x as i32, cell.y as i32));
    let mut theirs = PathingGrid::new(size.x as usize, size.y as usize, false);
    theirs.allow_diagonal_move = moves == Moves::Eight;
    for cell in (0..size.element_product()).map(|cell| uvec2(cell % size.x, cell / size.x)) {
        theirs.set_point(point(cell), grid.cost(cell) == Some(Grid::WALL));
    }
    theirs.generate_components();
    let mut steps = Vec::new();
    let ms = time(|| {
        let path =
            |query: &Query| theirs.get_path_single_goal(point(query.from), point(query.to), false);
        steps = queries
            .iter()
            .map(|query| path(query).map_or(f64::NAN, |path| path.len() as f64 - 1.0))
            .collect();
        Ok(())
    })?;
    Ok((ms, steps))
}

/// Returns the speeds against `pathfinding`.
fn compare(table: &mut Table, name: &str, mut grid: Grid, queries: &[Query]) -> Result<Vec<f64>> {
    let (mut search, mut room, mut speeds) =
        (Search::new(&grid)?, vec![UVec2::ZERO; 1 << 20], Vec::new());
    let each = |ms: f64| ms / queries.len() as f64;
    for (moves, number) in [(Moves::Four, 4), (Moves::Eight, 8)] {
        let (case, mut costs, mut plain) =
            (format!("{name}, {number} moves"), Vec::new(), Vec::new());
        let ours = time(|| {
            costs.clear();
            queries.iter().try_for_each(|&query| {
                costs.extend(search.find(&grid, moves.into(), query)?.cost());
                Ok(search.cells(&mut room).map(drop)?)
            })
        })?;
        let theirs = time(|| {
            plain = queries.iter().map(|&query| plain_a_star(&grid, moves, query)).collect();
            Ok(())
        })?;
        check_agreement("pathfinding", &costs, &plain, 0.0, |a, b| (a - b).abs() <= 1e-6 * a)?;
        table.add(&case, "pathfinding", each(ours), each(theirs), None);
        speeds.push(theirs / ours);
        // With eight moves it cuts corners, so its paths are shorter than ours may be.
        let (theirs, steps) = jump_points(&grid, moves, queries)?;
        check_agreement("grid_pathfinding", &costs, &steps, 0.0, |a, b| {
            if moves == Moves::Four { a <= b } else { *b <= 1.5 * a }
        })?;
        table.add(&case, "grid_pathfinding", each(ours), each(theirs), None);
    }
    let size = grid.size();
    let costs: Vec<_> = (0..size.element_product())
        .filter_map(|cell| grid.cost(uvec2(cell % size.x, cell / size.x)))
        .collect();
    let set_up = time(|| Ok(Search::new(&Grid::new(size.x, size.y, &costs)?).map(drop)?))?;
    let changes = time(|| {
        (0..400).try_for_each(|change| {
            let cell = uvec2(random_bits(1, change / 2, 0), random_bits(1, change / 2, 1)) % size;
            Ok(grid.set(cell, (grid.cost(cell) == Some(Grid::WALL)).into())?)
        })
    })?;
    println!("{:11}{name}: set-up {set_up:.3} ms; changing a wall {:.2} us", "", changes / 0.4);
    Ok(speeds)
}

pub fn run(table: &mut Table) -> Result<()> {
    let mut speeds = Vec::new();
    if let Some(data) = std::env::var_os("GHOSTLIGHT_TEST_DATA") {
        let mut paths = Path::new(&data)
            .join("grid")
            .read_dir()?
            .map(|entry| Ok(entry?.path()))
            .collect::<Result<Vec<_>>>()?;
        paths.sort();
        for path in paths.iter().filter(|path| path.extension() == Some("map".as_ref())) {
            let name = path.file_stem().unwrap_or_default().to_string_lossy();
            if table.wants(&name) {
                let grid = open_grid(path)?;
                let all = open_queries(&path.with_added_extension("scen"), &grid)?;
                let some: Vec<_> = all
                    .iter()
                    .step_by(all.len().div_ceil(200))
                    .map(|published| published.0)
                    .collect();
                speeds.extend(compare(table, &name, grid, &some)?);
            }
        }
        let mean = (speeds.iter().map(|speed| speed.ln()).sum::<f64>() / speeds.len() as f64).exp();
        println!("{:11}geometric mean against pathfinding on those maps: {mean:.1}x", "");
    }
    for (terrain, side, count) in MAPS {
        if table.wants(&terrain.name(side)) {
            let grid = Grid::new(side, side, &terrain.costs(side))?;
            let queries = queries(&grid, count);
            compare(table, &terrain.name(side), grid, &queries)?;
        }
    }
    Ok(())
}
