//! The columns that a triangle reaches in each row.

use super::fill::Snapped;
use crate::math::lanes::{Mask, Simd, Uints, lanes};
use core::ops::Range;

/// Finds, in floats and with a margin, which columns a triangle may cover in each row. Most rows
/// of a sliver have none, and cost only this.
pub(super) struct RowSpans {
    top: [f32; 2],
    middle: [f32; 2],
    /// From top to bottom, top to middle, and middle to bottom.
    slopes: [f32; 3],
    /// The rows from here on lie beside the last edge.
    turn: f32,
    margin: f32,
}

impl RowSpans {
    #[inline(always)]
    pub fn new([a, b, c]: [Snapped; 3]) -> Self {
        let order = |a: Snapped, b: Snapped| if a.y <= b.y { (a, b) } else { (b, a) };
        let (a, b) = order(a, b);
        let (b, bottom) = order(b, c);
        let (top, middle) = order(a, b);
        let slope =
            |from: Snapped, to: Snapped| (to.x - from.x) as f32 / (to.y - from.y).max(1) as f32;
        let pixels =
            |corner: Snapped| [(corner.x - 128) as f32 / 256.0, (corner.y - 128) as f32 / 256.0];
        Self {
            top: pixels(top),
            middle: pixels(middle),
            slopes: [slope(top, bottom), slope(top, middle), slope(middle, bottom)],
            turn: pixels(middle)[1],
            margin: (top.x.abs().max(middle.x.abs()).max(bottom.x.abs()) + 256) as f32
                * (1.0 / 256.0 / 1_048_576.0),
        }
    }

    /// For a vector of rows from `start` on: those within `limits` that have any columns, their
    /// first column, and the one after their last, within `0..=width`.
    #[inline(always)]
    pub fn columns<S: Simd>(
        &self,
        simd: S,
        start: usize,
        limits: &Range<usize>,
        width: u32,
    ) -> (Mask<S>, Uints<S>, Uints<S>) {
        let y = Uints::indices(simd) + start as u32;
        let rows = y.to_float();
        let long = (rows - self.top[1]).loose_mul_add(self.slopes[0], self.top[0]);
        let upper = (rows - self.top[1]).loose_mul_add(self.slopes[1], self.top[0]);
        let short = upper.only(
            rows.lt(self.turn),
            (rows - self.middle[1]).loose_mul_add(self.slopes[2], self.middle[0]),
        );
        let (left, right) =
            (long.min(short) + (1.0 - self.margin), long.max(short) + (1.0 + self.margin));
        let (first, end) = (
            left.max(0.0).min(width as f32).truncate(),
            right.max(0.0).min(width as f32).truncate(),
        );
        (first.lt(end) & (y - limits.start as u32).lt(limits.len() as u32), first, end)
    }

    /// Narrows some rows to the first and last that have any columns.
    #[inline(always)]
    pub fn trim<S: Simd>(&self, simd: S, rows: Range<usize>, width: u32) -> [u32; 2] {
        let (mut top, mut end) = (Uints::splat(simd, u32::MAX), Uints::splat(simd, u32::MAX));
        for start in rows.clone().step_by(lanes::<S>()) {
            let (covered, y) =
                (self.columns(simd, start, &rows, width).0, Uints::indices(simd) + start as u32);
            // The end is kept inverted, so that the least of both is wanted.
            (top, end) = (top.min(y).only(covered, top), ((y + 1) ^ u32::MAX).only(covered, end));
        }
        [top.least().min(rows.end as u32), !end.least()]
    }
}
