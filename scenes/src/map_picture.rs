//! A grid and its paths, as a picture.

use ghostlight_core::frame::Size;
use ghostlight_core::path::{Grid, Query};
use glam::{UVec2, Vec2, uvec2, vec2};
use rayon::prelude::*;

const OUTSIDE: u32 = 0xff0d_1018;
const WALL: u32 = 0xff23_2a3d;
const FLOOR: u32 = 0xffdd_e1e8;
const PATH: u32 = 0xfff2_6b21;
const START: u32 = 0xff12_a066;
const GOAL: u32 = 0xffd6_2463;

/// A map, as large as fits a picture.
pub struct MapPicture {
    /// The picture's size.
    pub size: Size,
    /// `0xAARRGGBB`, from the top left.
    pub pixels: Vec<u32>,
    corner: Vec2,
    cell: f32,
}

impl MapPicture {
    /// A size of about a thousand pixels, with a whole number of them to a cell.
    pub fn size_for(grid: &Grid) -> Result<Size, ghostlight_core::Error> {
        let size = grid.size() * (1024 / grid.size().max_element()).max(1);
        Size::new(size.x, size.y)
    }

    /// Draws the walls, reusing `pixels`.
    pub fn new(grid: &Grid, size: Size, mut pixels: Vec<u32>) -> Self {
        let (picture, cells) =
            (vec2(size.width() as f32, size.height() as f32), grid.size().as_vec2());
        let cell = (picture / cells).min_element();
        let mut map =
            Self { size, pixels: Vec::new(), corner: (picture - cells * cell) / 2.0, cell };
        pixels.resize(size.pixels(), 0);
        pixels.par_chunks_mut(size.width() as usize).enumerate().for_each(|(y, row)| {
            for (x, pixel) in row.iter_mut().enumerate() {
                *pixel = grid
                    .cost(map.cell_at(vec2(x as f32, y as f32) + 0.5))
                    .map_or(OUTSIDE, |cost| if cost == Grid::WALL { WALL } else { FLOOR });
            }
        });
        map.pixels = pixels;
        map
    }

    /// The cell under a point of the picture, which may be off the map.
    pub fn cell_at(&self, point: Vec2) -> UVec2 {
        ((point - self.corner) / self.cell).floor().as_ivec2().as_uvec2()
    }

    fn dot(&mut self, cell: Vec2, radius: f32, color: u32) {
        let center = self.corner + (cell + 0.5) * self.cell;
        let (low, high) = (
            (center - radius).as_uvec2(),
            (center + radius + 1.0).as_uvec2().min(uvec2(self.size.width(), self.size.height())),
        );
        for (x, y) in (low.y..high.y).flat_map(|y| (low.x..high.x).map(move |x| (x, y))) {
            if center.distance(vec2(x as f32, y as f32) + 0.5) <= radius {
                self.pixels[(y * self.size.width() + x) as usize] = color;
            }
        }
    }

    /// Draws a path, and marks the ends of its query.
    pub fn add(&mut self, query: Query, cells: &[UVec2]) {
        let radius = (0.3 * self.cell).max(1.2);
        let dots = (2.0 * self.cell / radius).ceil();
        for step in cells.windows(2) {
            (0..=dots as u32).for_each(|dot| {
                self.dot(step[0].as_vec2().lerp(step[1].as_vec2(), dot as f32 / dots), radius, PATH)
            });
        }
        self.dot(query.to.as_vec2(), (0.48 * self.cell).max(5.0), GOAL);
        self.dot(query.from.as_vec2(), (0.48 * self.cell).max(5.0), START);
    }
}
