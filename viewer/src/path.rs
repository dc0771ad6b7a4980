//! `ghostlight path`.

use crate::options;
use anyhow::{Result, ensure};
use ghostlight_core::glam::UVec2;
use ghostlight_core::path::{Batch, Grid, Moves, Query, Route, Rules, Search};
use ghostlight_scenes::backend::{AnyBackend, Paths};
use ghostlight_scenes::files::{open_grid, open_queries, save_frame};
use ghostlight_scenes::{Device, DeviceChoice, MapPicture, with_backend};
use serde_json::json;
use std::io::{BufWriter, Write};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// A Moving AI .map file, or a picture whose dark pixels are walls
    map: PathBuf,
    /// The start: a column and a row, from 0 at the top left
    #[arg(long, value_name = "X,Y", value_parser = options::cell, requires = "to", required_unless_present = "scen")]
    from: Option<UVec2>,
    /// The goal
    #[arg(long, value_name = "X,Y", value_parser = options::cell, requires = "from")]
    to: Option<UVec2>,
    /// Answer every query of a Moving AI .scen file
    #[arg(long, value_name = "FILE", conflicts_with_all = ["from", "to", "nearest"])]
    scen: Option<PathBuf>,
    /// With 8, paths may go diagonally, but never cut a corner
    #[arg(long, default_value = "8", value_parser = ["4", "8"])]
    moves: String,
    /// If the goal cannot be reached, end at the nearest cell that can
    #[arg(long)]
    nearest: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Also draw the paths
    #[arg(short, long, value_name = "PICTURE.png", value_parser = options::ending_in("png"))]
    output: Option<PathBuf>,
}

fn cells_of(search: &Search, route: Route) -> Result<Vec<UVec2>> {
    let mut cells = vec![UVec2::ZERO; route.cells as usize];
    search.cells(&mut cells)?;
    Ok(cells)
}

fn queries(args: &Args, grid: &Grid, rules: Rules) -> Result<Vec<Query>> {
    let Some((from, to)) = args.from.zip(args.to) else {
        let files =
            args.scen.iter().map(|path| open_queries(path, grid)).collect::<Result<Vec<_>>>()?;
        return Ok(files.into_iter().flatten().map(|(query, _)| query).collect());
    };
    for (name, cell) in [("--from", from), ("--to", to)] {
        ensure!(
            grid.cost(cell).is_some(),
            "{name} {},{} is off the map, which is {}x{}",
            cell.x,
            cell.y,
            grid.size().x,
            grid.size().y
        );
    }
    let mut query = Query::new(from, to);
    if args.nearest {
        let mut search = Search::new(grid)?;
        let route = search.find_nearest(grid, rules, query)?;
        query.to = cells_of(&search, route)?.pop().unwrap_or(to);
    }
    Ok(vec![query])
}

pub fn run(args: &Args, choice: &DeviceChoice) -> Result<()> {
    // A search is serial work, which a CPU core does many times faster than a GPU's thread.
    let device = choice.named()?.unwrap_or_else(Device::cpu);
    let (grid, rules) =
        (open_grid(&args.map)?, if args.moves == "4" { Moves::Four } else { Moves::Eight }.into());
    let queries = queries(args, &grid, rules)?;
    let mut routes = vec![Route::NONE; queries.len()];
    // Only a lone query's cells are printed.
    let mut path = Vec::new();
    with_backend!(&AnyBackend::open(device)?, backend => {
        let (batch, mut finder) = (Batch { grid: &grid, rules, queries: &queries }, backend.finder(&grid)?);
        backend.find_paths(&mut finder, &batch, &mut routes, &mut [])?;
        if args.scen.is_none() && args.json {
            path.resize(routes[0].cells as usize, UVec2::ZERO);
            backend.find_paths(&mut finder, &batch, &mut routes, &mut path)?;
        }
    });
    if let Some(output) = &args.output {
        let (mut picture, mut search) =
            (MapPicture::new(&grid, MapPicture::size_for(&grid)?, Vec::new()), Search::new(&grid)?);
        for &query in &queries {
            let route = search.find(&grid, rules, query)?;
            picture.add(query, &cells_of(&search, route)?);
        }
        save_frame(output, picture.size, &picture.pixels)?;
    }

    let (mut out, answers) =
        (BufWriter::new(std::io::stdout().lock()), queries.iter().zip(&routes));
    if args.json {
        let answer = |(query, route): (&Query, &Route)| json!({"from": query.from.to_array(), "to": query.to.to_array(), "cost": route.cost(), "cells": route.cells});
        let mut answers: Vec<_> = answers.map(answer).collect();
        if args.scen.is_none() {
            answers[0]["path"] = json!(path.iter().map(UVec2::to_array).collect::<Vec<_>>());
        }
        writeln!(out, "{}", json!(answers))?;
    } else {
        for (Query { from, to }, route) in answers {
            let answer = route
                .cost()
                .map_or("no path".into(), |cost| format!("cost {cost:.5}, {} cells", route.cells));
            writeln!(out, "{},{} to {},{}: {answer}", from.x, from.y, to.x, to.y)?;
        }
    }
    Ok(out.flush()?)
}
