//! Finds a path, closes the door that it took, and gets as near as it then can.

use ghostlight_core::path::{Grid, Moves, Query, Search};
use ghostlight_core::{
    Error,
    glam::{UVec2, uvec2},
};

fn main() -> Result<(), Error> {
    let costs: Vec<u8> =
        ["..#..", ".....", "..#.."].concat().bytes().map(|cell| (cell == b'.').into()).collect();
    let mut grid = Grid::new(5, 3, &costs)?;
    let (mut search, query, mut room) =
        (Search::new(&grid)?, Query::new(uvec2(0, 0), uvec2(4, 2)), [UVec2::ZERO; 15]);
    let route = search.find(&grid, Moves::Eight.into(), query)?;
    println!("{:?} through {:?}", route.cost(), search.cells(&mut room)?);

    grid.set(uvec2(2, 1), Grid::WALL)?;
    search.find_nearest(&grid, Moves::Eight.into(), query)?;
    assert_eq!(search.cells(&mut room)?.last(), Some(&uvec2(1, 2)));
    Ok(())
}
