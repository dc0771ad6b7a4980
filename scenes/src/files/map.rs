//! Grids and queries, from Moving AI's `.map` and `.scen` files and from pictures.

use super::{Picture, extension, read_text};
use crate::stage::Content;
use crate::{Scene, Slider};
use anyhow::{Context, Result, bail, ensure};
use ghostlight_core::image::{Depth, Filter, Image, ImageMut, Layout, Transfer};
use ghostlight_core::path::{Grid, Query};
use ghostlight_core::{Cpu, Rayon, ray::ghost::Ghost};
use glam::uvec2;
use std::path::Path;

/// The lines that hold something, trimmed, with their numbers.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..)
        .zip(text.lines().flat_map(|line| line.split('\r')).map(str::trim))
        .filter(|(_, line)| !line.is_empty())
}

/// Reads a `.map` file, or a picture whose dark, opaque pixels are walls.
pub fn open_grid(path: &Path) -> Result<Grid> {
    let grid = if extension(path) == "map" {
        parse_map(&read_text(path, 300)?)
    } else {
        grid_of(&Picture::open(path)?)
    };
    grid.with_context(|| format!("cannot use {} as a map", path.display()))
}

/// Parses the text of a `.map` file.
pub fn parse_map(text: &str) -> Result<Grid> {
    let (mut lines, mut width, mut height) = (lines(text), None, None);
    loop {
        let (number, line) =
            lines.next().context("the line `map`, which ends the header, is missing")?;
        let (key, value) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let side = || {
            value
                .trim()
                .parse::<u32>()
                .with_context(|| format!("line {number}: the {key} must be a whole number"))
        };
        match key.to_lowercase().as_str() {
            "map" => break,
            "type" => {}
            "width" => width = Some(side()?),
            "height" => height = Some(side()?),
            _ => bail!("line {number}: expected `type`, `height`, `width` or `map`"),
        }
    }
    let (width, height) = width.zip(height).context("the header needs a `width` and a `height`")?;
    Grid::check_size(width, height)?;
    let (mut costs, mut rows) = (Vec::new(), 0);
    for (number, line) in lines {
        for symbol in line.chars() {
            costs.push(match symbol.to_ascii_uppercase() {
                '.' | 'G' | 'S' => 1,
                '@' | 'O' | 'T' | 'W' | '#' => Grid::WALL,
                _ => bail!(
                    "line {number}: {symbol:?} is neither free (. G S) nor a wall (@ O T W #)"
                ),
            });
        }
        ensure!(
            line.len() == width as usize,
            "line {number}: the row has {} cells, but the width is {width}",
            line.len()
        );
        rows += 1;
    }
    ensure!(rows == height, "it has {rows} rows, but the height is {height}");
    Ok(Grid::new(width, height, &costs)?)
}

fn grid_of(Picture { layout, bytes, .. }: &Picture) -> Result<Grid> {
    Grid::check_size(layout.size.width(), layout.size.height())?;
    let narrow = Layout { depth: Depth::U8, ..*layout };
    let mut samples = vec![0; narrow.bytes()];
    let (from, mut to) = (
        Image::from_bytes(bytes, *layout, layout.row_bytes())?,
        ImageMut::from_bytes(&mut samples, narrow, narrow.row_bytes())?,
    );
    Filter::Convert(Transfer::Keep).apply(Cpu::new(&Rayon), from, &mut to, &mut [])?;
    let is_free = |pixel: &[u8]| {
        let (color, alpha) =
            pixel.split_at(pixel.len() - usize::from(pixel.len().is_multiple_of(2)));
        alpha.iter().any(|&alpha| alpha < 128)
            || color.iter().map(|&sample| usize::from(sample)).sum::<usize>() >= 128 * color.len()
    };
    let costs: Vec<u8> =
        samples.chunks(layout.channels.count()).map(|pixel| u8::from(is_free(pixel))).collect();
    Ok(Grid::new(layout.size.width(), layout.size.height(), &costs)?)
}

/// Reads the queries of a `.scen` file for a grid, each with its published cost.
pub fn open_queries(path: &Path, grid: &Grid) -> Result<Vec<(Query, f64)>> {
    parse_queries(&read_text(path, 64)?, grid)
        .with_context(|| format!("cannot use the queries of {}", path.display()))
}

/// Parses the text of a `.scen` file. The name of the map in it is often stale, and is ignored.
pub fn parse_queries(text: &str, grid: &Grid) -> Result<Vec<(Query, f64)>> {
    let query = |line: &str| {
        let [_, _, .., width, height, x, y, to_x, to_y, cost] =
            line.split_whitespace().collect::<Vec<_>>()[..]
        else {
            bail!("expected a bucket, a map, its width and height, a start, a goal and a cost");
        };
        let pair = |x: &str, y: &str| {
            x.parse()
                .ok()
                .zip(y.parse().ok())
                .map(|(x, y)| uvec2(x, y))
                .with_context(|| format!("{x} and {y} must be whole numbers"))
        };
        ensure!(
            pair(width, height)? == grid.size(),
            "it is for a map of {width}x{height}, not {}x{}",
            grid.size().x,
            grid.size().y
        );
        let query = Query::new(pair(x, y)?, pair(to_x, to_y)?);
        grid.connects(query)?;
        Ok((query, cost.parse().with_context(|| format!("the cost {cost} must be a number"))?))
    };
    let mut lines = lines(text).peekable();
    ensure!(lines.peek().is_some(), "it is empty");
    lines.next_if(|(_, line)| line.to_lowercase().starts_with("version"));
    lines.map(|(number, line)| query(line).with_context(|| format!("line {number}"))).collect()
}

pub(super) fn open_scene(path: &Path) -> Result<Scene> {
    let sliders = vec![Slider::new("diagonals", 0.0, 1.0, 1.0)];
    Ok(Scene { sliders, ..Scene::new(Content::Map(open_grid(path)?), Ghost::CAMERA)? })
}
