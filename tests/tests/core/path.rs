use ghostlight_core::glam::{UVec2, ivec2, uvec2};
use ghostlight_core::path::{Batch, Grid, Method, Moves, Query, Route, Rules, Search, UNREACHABLE};
use ghostlight_core::sampling::random_bits;
use ghostlight_scenes::backend::{Memory, Paths};
use ghostlight_scenes::files::{open_grid, open_queries};
use ghostlight_tests::{data_file, on_every_backend, seeded};
use proptest::prelude::*;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

fn grid_of(rows: &[&str]) -> Grid {
    let costs: Vec<u8> = rows.concat().chars().map(|cell| (cell == '.').into()).collect();
    Grid::new(rows[0].len() as u32, rows.len() as u32, &costs).unwrap()
}

fn random_grid(seed: u32, size: UVec2, walls: u32, dearest: u32) -> Grid {
    let cost = |cell| {
        if random_bits(seed, cell, 0) % 100 < walls {
            0
        } else {
            1 + (random_bits(seed, cell, 1) % dearest) as u8
        }
    };
    Grid::new(size.x, size.y, &(0..size.element_product()).map(cost).collect::<Vec<_>>()).unwrap()
}

fn random_cell(grid: &Grid, seed: u32, index: u32) -> UVec2 {
    uvec2(random_bits(seed, index, 2), random_bits(seed, index, 3)) % grid.size()
}

/// The cost of a step, if it is allowed.
fn step_cost(grid: &Grid, moves: Moves, from: UVec2, to: UVec2) -> Option<f64> {
    let cost = |cell| grid.cost(cell).filter(|&cost| cost > 0);
    cost(from).and(cost(from.with_x(to.x))).and(cost(from.with_y(to.y)))?;
    let length = (to.as_dvec2() - from.as_dvec2()).length();
    Some(length * f64::from(cost(to)?))
        .filter(|_| length == 1.0 || (moves == Moves::Eight && length == 2f64.sqrt()))
}

/// Dijkstra in float64, from one cell to all.
fn dijkstra(grid: &Grid, moves: Moves, from: UVec2) -> impl Fn(UVec2) -> Option<f64> {
    let index = |cell: UVec2| (cell.y * grid.size().x + cell.x) as usize;
    let mut costs = vec![None; grid.size().element_product() as usize];
    let mut heap = BinaryHeap::from_iter(
        (grid.cost(from) != Some(0)).then_some(Reverse((0, from.to_array()))),
    );
    while let Some(Reverse((bits, cell))) = heap.pop() {
        if costs[index(cell.into())].is_none() {
            costs[index(cell.into())] = Some(f64::from_bits(bits));
            for to in (0..9).map(|near| {
                UVec2::from(cell).wrapping_add_signed(ivec2(near % 3 - 1, near / 3 - 1))
            }) {
                heap.extend(
                    step_cost(grid, moves, cell.into(), to).map(|cost| {
                        Reverse(((f64::from_bits(bits) + cost).to_bits(), to.to_array()))
                    }),
                );
            }
        }
    }
    move |cell| costs[index(cell)]
}

fn near(a: Option<f64>, b: Option<f64>) -> bool {
    a.zip(b).map_or(a == b, |(a, b)| (a - b).abs() <= 1e-7 * a)
}

fn cells(search: &Search, route: Route) -> Vec<UVec2> {
    search.cells(&mut vec![UVec2::ZERO; route.cells as usize]).unwrap().to_vec()
}

fn walked(grid: &Grid, moves: Moves, cells: &[UVec2]) -> Option<f64> {
    cells.first().and(cells.windows(2).map(|step| step_cost(grid, moves, step[0], step[1])).sum())
}

#[test]
fn small_maps_that_other_tools_got_wrong() {
    let find = |rows: &[&str], moves: Moves, from, to| {
        let grid = grid_of(rows);
        let mut search = Search::new(&grid).unwrap();
        let cost = search.find(&grid, moves.into(), Query::new(from, to)).unwrap().cost();
        let nearest = search.find_nearest(&grid, moves.into(), Query::new(from, to)).unwrap();
        (cost, cells(&search, nearest))
    };
    assert_eq!(find(&[".#", ".."], Moves::Eight, UVec2::ZERO, UVec2::ONE).0, Some(2.0));
    assert_eq!(
        find(&[".#", "#."], Moves::Eight, UVec2::ZERO, UVec2::ONE),
        (None, vec![UVec2::ZERO])
    );
    assert_eq!(
        find(&["."], Moves::Eight, UVec2::ZERO, UVec2::ZERO),
        (Some(0.0), vec![UVec2::ZERO])
    );
    let (cost, path) = find(&["....."; 5], Moves::Four, UVec2::ZERO, uvec2(4, 4));
    assert_eq!((cost, path.len(), path[0]), (Some(8.0), 9, UVec2::ZERO));
    let walled = [".....", ".....", "..#..", ".....", "....."];
    assert_eq!(
        find(&walled, Moves::Eight, uvec2(0, 2), uvec2(2, 2)),
        (None, vec![uvec2(0, 2), uvec2(1, 2)])
    );
}

#[test]
fn bad_input_is_refused() {
    let grid = grid_of(&["...", "..."]);
    let mut search = Search::new(&grid).unwrap();
    assert!(search.find(&grid, Moves::Four.into(), Query::new(UVec2::ZERO, uvec2(0, 2))).is_err());
    assert!(
        search
            .find(&grid_of(&["."]), Moves::Four.into(), Query::new(UVec2::ZERO, UVec2::ZERO))
            .is_err()
    );
    assert!(
        Grid::new(2, 2, &[1; 3]).is_err()
            && Grid::new(16_385, 1, &[1; 16_385]).is_err()
            && Grid::new(0, 0, &[]).is_err()
    );
    let batch = Batch {
        grid: &grid,
        rules: Moves::Four.into(),
        queries: &[Query::new(UVec2::ZERO, uvec2(2, 1))],
    };
    let error = on_every_backend!("a short buffer", backend => {
        Ok(backend.find_paths(&mut backend.finder(&grid)?, &batch, &mut [Route::NONE], &mut [UVec2::ZERO; 3]).unwrap_err().to_string())
    });
    assert!(error.contains("room for 3"), "{error}");
}

proptest! {
    #![proptest_config(seeded(400))]
    #[test]
    fn paths_equal_dijkstra_as_walls_change(seed: u32, width in 1..90u32, height in 1..40u32, walls in 0..48u32, dear in 0..4usize) {
        let mut grid = random_grid(seed, uvec2(width, height), walls * walls / 48, [1, 1, 3, 255][dear]);
        let mut search = Search::new(&grid).unwrap();
        for (round, moves) in (0..).zip([Moves::Four, Moves::Eight]) {
            for change in 0..40 {
                grid.set(random_cell(&grid, seed, 100 * round + change), (change % 3 != 0).into()).unwrap();
            }
            let from = random_cell(&grid, seed, 1000 + round);
            let reference = dijkstra(&grid, moves, from);
            let all: Vec<_> = (0..width * height).map(|cell| uvec2(cell % width, cell / width)).collect();
            prop_assert!(all.iter().all(|&to| grid.connects(Query::new(from, to)) == Ok(reference(to).is_some())));
            for index in 0..16 {
                let rules = Rules { moves, method: if index < 13 { Method::Fastest } else { Method::AStar } };
                let query = Query::new(from, random_cell(&grid, seed, 2000 + index));
                prop_assert!(near(search.find(&grid, rules, query).unwrap().cost(), reference(query.to)), "{query:?} {rules:?}");
                let route = search.find_nearest(&grid, rules, query).unwrap();
                let (path, gap) = (cells(&search, route), |cell: UVec2| (cell.as_ivec2() - query.to.as_ivec2()).length_squared());
                let best = all.iter().filter_map(|&cell| Some((gap(cell), reference(cell)?.to_bits()))).min();
                prop_assert!(near(route.cost(), best.map(|best| f64::from_bits(best.1))) && near(route.cost(), walked(&grid, moves, &path)));
                prop_assert_eq!((path.first(), path.last().map(|&end| gap(end))), (best.map(|_| &from), best.map(|best| best.0)));
            }
        }
    }
}

#[test]
fn batches_give_the_same_paths_and_fields_everywhere() {
    for (walls, dearest, moves) in [
        (25, 1, Moves::Eight),
        (3, 1, Moves::Eight),
        (25, 1, Moves::Four),
        (30, 9, Moves::Eight),
        (30, 9, Moves::Four),
    ] {
        let grid = random_grid(5, uvec2(83, 49), walls, dearest);
        let queries: Vec<_> = (0..70)
            .map(|index| Query::new(random_cell(&grid, 1, index), random_cell(&grid, 2, index)))
            .collect();
        let goals = [queries[0].to, queries[1].to, queries[2].to, queries[2].to];
        let (routes, _, lengths) = on_every_backend!((walls, dearest, moves), backend => batch_and_field(backend, &Batch { grid: &grid, rules: moves.into(), queries: &queries }, &goals));
        for (query, route) in queries.iter().zip(routes) {
            let (reference, length) = (
                dijkstra(&grid, moves, query.from),
                lengths[(query.from.y * 83 + query.from.x) as usize],
            );
            assert!(near(route.cost(), reference(query.to)));
            assert!(near(
                Route { length, cells: 0 }.cost(),
                goals.into_iter().filter_map(&reference).reduce(f64::min)
            ));
        }
        assert!(lengths.contains(&UNREACHABLE));
    }
}

fn batch_and_field<B: Paths + Memory>(
    backend: &B,
    batch: &Batch<'_>,
    goals: &[UVec2],
) -> anyhow::Result<(Vec<Route>, Vec<UVec2>, Vec<u64>)> {
    let (mut finder, count, area) = (
        backend.finder(batch.grid)?,
        batch.queries.len(),
        batch.grid.size().element_product() as usize,
    );
    let (mut routes, mut cells, mut lengths) =
        (vec![Route::NONE; count], vec![UVec2::ZERO; 300 * count], backend.buffer(2 * area)?);
    backend.find_paths(&mut finder, batch, &mut routes, &mut cells)?;
    B::distance_field(&mut finder, batch.grid, batch.rules.moves, goals, &mut lengths, 1)?;
    Ok((routes, cells, backend.download(&lengths)?.split_off(area)))
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs GHOSTLIGHT_TEST_DATA")]
fn every_published_cost() {
    for name in ["8room_000", "Aftershock", "Berlin_0_256", "arena", "den520d", "maze512-1-0"] {
        let grid = open_grid(&data_file(&format!("grid/{name}.map"))).unwrap();
        let (queries, mut search) = (
            open_queries(&data_file(&format!("grid/{name}.map.scen")), &grid).unwrap(),
            Search::new(&grid).unwrap(),
        );
        assert!(queries.len() >= 160);
        for (query, published) in queries {
            let cost = search.find(&grid, Moves::Eight.into(), query).unwrap().cost().unwrap();
            assert!(
                (cost - published).abs() <= 1e-5 * published,
                "{name} {query:?}: {cost}, not {published}"
            );
        }
    }
}
