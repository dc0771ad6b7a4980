//! Finds the pixels that triangles cover, a 4x4 tile at a time.

use super::clip::clip_triangle;
use super::row_spans::RowSpans;
use super::setup::{Batch, END, ID, TO_CLIP, TOP};
use super::{Draw, DrawSettings};
use crate::math::lanes::{Floats, MAX_LANES, Simd, Uints, apart, lanes, take_lane};
use core::ops::Range;

/// Up to this many tiles, trying every one in a triangle's box beats finding its spans.
const FEW_TILES: usize = 8;

#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct Tile {
    pub depths: [f32; 16],
    pub ids: [u32; 16],
}

impl Tile {
    pub const EMPTY: Self = Self { depths: [0.0; 16], ids: [0; 16] };
}

/// A corner on the screen, in 1/256 pixels.
#[derive(Clone, Copy)]
pub(super) struct Snapped {
    pub x: i32,
    pub y: i32,
    pub depth: f32,
}

/// Lets shading pass over tiles without loading them. Later draws share a bit.
pub(super) fn mark(draw: usize) -> u8 {
    1 << draw.min(7)
}

/// Rows of tiles that one thread owns.
pub(super) struct Band<'a> {
    pub tiles: &'a mut [Tile],
    /// For each tile, the [`mark`] of each draw that has reached it.
    pub marks: &'a mut [u8],
    pub mark: u8,
    pub top: usize,
    pub settings: &'a DrawSettings,
}

/// Not negative inside an edge: `at_origin + across * x + down * y`, for whole pixels.
#[derive(Clone, Copy)]
struct Edge {
    across: i64,
    down: i64,
    at_origin: i64,
}

impl Edge {
    #[inline(always)]
    fn new(from: Snapped, to: Snapped) -> Self {
        let (across, down) = (i64::from(from.y - to.y), i64::from(to.x - from.x));
        // The top-left rule: a centre exactly on any other edge is outside.
        let top_left = across > 0 || (across == 0 && down > 0);
        let exact = across * i64::from(128 - from.x) + down * i64::from(128 - from.y)
            - i64::from(!top_left);
        // Pixels step it by multiples of 256, so the low bits cannot change its sign.
        Self { across, down, at_origin: exact >> 8 }
    }
}

/// A triangle that is ready to fill.
struct Filler {
    edges: [Edge; 3],
    first: Snapped,
    slope_x: f32,
    slope_y: f32,
    farthest: f32,
    nearest: f32,
    id: u32,
}

impl Filler {
    #[inline(always)]
    fn new([a, b, c]: [Snapped; 3], id: u32, cull_back: bool) -> Option<Self> {
        let area = i64::from(b.x - a.x) * i64::from(c.y - a.y)
            - i64::from(c.x - a.x) * i64::from(b.y - a.y);
        if area == 0 || (cull_back && area > 0) {
            return None;
        }
        let (second, third) = if area > 0 { (b, c) } else { (c, b) };
        let (inverse, to_b, to_c) = (1.0 / area as f32, b.depth - a.depth, c.depth - a.depth);
        let pick = |a: f32, b: f32, first: bool| if first { a } else { b };
        let (low, high) =
            (pick(a.depth, b.depth, a.depth < b.depth), pick(a.depth, b.depth, a.depth > b.depth));
        Some(Self {
            edges: [Edge::new(a, second), Edge::new(second, third), Edge::new(third, a)],
            first: a,
            slope_x: (to_b * (c.y - a.y) as f32 - to_c * (b.y - a.y) as f32) * inverse,
            slope_y: (to_c * (b.x - a.x) as f32 - to_b * (c.x - a.x) as f32) * inverse,
            farthest: pick(low, c.depth, low < c.depth),
            nearest: pick(high, c.depth, high > c.depth),
            id,
        })
    }

    /// Fills the tiles of one row of them, whose first pixel is (left, top).
    #[inline(always)]
    fn fill_tiles<S: Simd>(
        &self,
        simd: S,
        (tiles, marks, mark): (&mut [Tile], &mut [u8], u8),
        left: usize,
        top: usize,
    ) {
        for ((tile, marks), left) in tiles.iter_mut().zip(marks).zip((left..).step_by(4)) {
            // A tile is cleared when it is first reached, which saves a pass over them all.
            if core::mem::replace(marks, *marks | mark) == 0 {
                *tile = Tile::EMPTY;
            }
            let mut starts = [0; 3];
            for (start, edge) in starts.iter_mut().zip(&self.edges) {
                *start = (edge.at_origin + edge.across * left as i64 + edge.down * top as i64)
                    .clamp(-1 << 30, 1 << 30) as u32;
            }
            for at in (0..16).step_by(lanes::<S>()) {
                let (x, y) = (Uints::indices(simd) & 3, (Uints::indices(simd) + at as u32) >> 2);
                let mut signs = Uints::splat(simd, 0);
                for (start, edge) in starts.into_iter().zip(&self.edges) {
                    signs = signs | (x * edge.across as u32 + y * edge.down as u32 + start);
                }
                let right = ((x << 8) + (left as i32 * 256 + 128 - self.first.x) as u32).to_float();
                let down = ((y << 8) + (top as i32 * 256 + 128 - self.first.y) as u32).to_float();
                // A sliver's slopes are rough, so its depth is held between its corners'.
                let depth = (right * self.slope_x + down * self.slope_y + self.first.depth)
                    .max(self.farthest)
                    .min(self.nearest);
                let old = Floats::load(simd, &tile.depths[at..]);
                let wins = signs.lt(1 << 31) & depth.gt(old);
                depth.only(wins, old).store(&mut tile.depths[at..]);
                Uints::splat(simd, self.id)
                    .only(wins, Uints::load(simd, &tile.ids[at..]))
                    .store(&mut tile.ids[at..]);
            }
        }
    }
}

/// The pixels whose centres lie between the least and greatest of three coordinates.
#[inline(always)]
fn pixels_between([a, b, c]: [i32; 3], limits: Range<usize>) -> Range<usize> {
    let (first, end) = ((a.min(b).min(c) + 127) >> 8, (a.max(b).max(c) + 128) >> 8);
    (first.max(0) as usize).max(limits.start)..(end.max(0) as usize).min(limits.end)
}

impl Band<'_> {
    #[inline(always)]
    fn rows(&self) -> Range<usize> {
        self.top
            ..(self.top + self.tiles.len() / (self.settings.width as usize).div_ceil(4) * 4)
                .min(self.settings.height as usize)
    }

    #[inline(always)]
    fn row(&mut self, top: usize, tiles: Range<usize>) -> (&mut [Tile], &mut [u8], u8) {
        let first = (top - self.top) / 4 * (self.settings.width as usize).div_ceil(4);
        let tiles = first + tiles.start..first + tiles.end;
        (&mut self.tiles[tiles.clone()], &mut self.marks[tiles], self.mark)
    }

    #[inline(always)]
    pub fn fill_batch<S: Simd>(&mut self, simd: S, draw: &Draw<'_>, batch: &Batch) {
        let (rows, columns) = (self.rows(), &*batch.columns);
        for at in (0..batch.len).step_by(lanes::<S>()) {
            let (top, end) =
                (Uints::load(simd, &columns[TOP][at..]), Uints::load(simd, &columns[END][at..]));
            let reaches = top.eq(TO_CLIP) | (top.lt(rows.end as u32) & end.gt(rows.start as u32));
            let mut left = (reaches & Uints::indices(simd).lt((batch.len - at) as u32)).bits();
            while left != 0 {
                let index = at + take_lane(&mut left);
                let id = columns[ID][index];
                if columns[TOP][index] == TO_CLIP {
                    let (corners, count) = clip_triangle(draw, self.settings, id);
                    for pair in corners[..count].windows(2).skip(1) {
                        apart(
                            simd,
                            #[inline(always)]
                            || {
                                self.fill_triangle(
                                    simd,
                                    [corners[0], pair[0], pair[1]],
                                    id,
                                    rows.clone(),
                                )
                            },
                        );
                    }
                } else {
                    let (top, end) = (columns[TOP][index] as usize, columns[END][index] as usize);
                    let rows = rows.start.max(top)..rows.end.min(end);
                    self.fill_triangle(simd, batch.corners(index), id, rows);
                }
            }
        }
    }

    #[inline(always)]
    fn fill_triangle<S: Simd>(
        &mut self,
        simd: S,
        corners: [Snapped; 3],
        id: u32,
        rows: Range<usize>,
    ) {
        let ([a, b, c], width) = (corners, self.settings.width);
        let (rows, columns) = (
            pixels_between([a.y, b.y, c.y], rows),
            pixels_between([a.x, b.x, c.x], 0..width as usize),
        );
        let Some(filler) = Filler::new(corners, id, self.settings.cull_back != 0) else { return };
        if rows.is_empty() || columns.is_empty() {
            return;
        }
        let first_row = rows.start & !3;
        let tiles = columns.start / 4..columns.end.div_ceil(4);
        if tiles.len() * (rows.end - first_row).div_ceil(4) <= FEW_TILES {
            for top in (first_row..rows.end).step_by(4) {
                filler.fill_tiles(simd, self.row(top, tiles.clone()), 4 * tiles.start, top);
            }
            return;
        }
        let (spans, mut firsts, mut ends) =
            (RowSpans::new(corners), [0; MAX_LANES], [0; MAX_LANES]);
        for start in (first_row..rows.end).step_by(lanes::<S>()) {
            let (covered, first, end) = spans.columns(simd, start, &rows, width);
            let mut left = covered.bits();
            if left == 0 {
                continue;
            }
            first.only(covered, u32::MAX).store(&mut firsts);
            end.only(covered, 0).store(&mut ends);
            while left != 0 {
                let lane = left.trailing_zeros() as usize & 12;
                left &= !(15 << lane);
                let first =
                    firsts[lane..lane + 4].iter().copied().fold(u32::MAX, u32::min) as usize / 4;
                let end =
                    ends[lane..lane + 4].iter().copied().fold(0, u32::max).div_ceil(4) as usize;
                filler.fill_tiles(
                    simd,
                    self.row(start + lane, first..end),
                    4 * first,
                    start + lane,
                );
            }
        }
    }
}
