//! The exact box blur of integers.
//!
//! Column sums slide down the image, and a window slides along each row as the running total of
//! the column that enters it less the one that leaves. Sums may wrap, since every true window sum
//! fits the narrowest type that the blur then uses. The result is exact, so the mirror is free to
//! sum another way.

use super::bands::{Band, Bands, Scratch};
use super::box_means::{Divisor, divide_each};
use super::box_sums::{Sum, Window, slide_pixels, slide_vector};
use super::sample::with_count;
use super::{Depth, Image, Layout, Sample};
use crate::math::lanes::{Simd, apart};
use crate::math::prefetch::{AHEAD, prefetch};
use fearless_simd::{Level, dispatch, prelude::*};

/// The most samples in a vector.
const MOST: usize = 64;
/// How far the column sums run ahead of their use, so that their stores have landed.
const SLACK: usize = 4 * MOST;

/// The box, cut to what can lie inside the image.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    pub across: usize,
    pub down: usize,
}

impl Reach {
    pub fn new(layout: Layout, width: u32) -> Self {
        let radius = |side: u32| (width / 2).min(side - 1) as usize;
        Self { across: radius(layout.size.width()), down: radius(layout.size.height()) }
    }

    /// The most pixels in a window.
    fn area(self, layout: Layout) -> u64 {
        (2 * self.across as u64 + 1).min(layout.size.width().into())
            * (2 * self.down as u64 + 1).min(layout.size.height().into())
    }

    /// The bytes of a sum that can hold any window's.
    fn sum_bytes(self, layout: Layout) -> usize {
        let white = if layout.depth == Depth::U8 { 256 } else { 65_536 };
        match self.area(layout) * white * if layout.channels.has_alpha() { white } else { 1 } {
            ..0xffff => 2,
            0xffff..0x4000_0000 => 4,
            _ => 8,
        }
    }
}

/// How many of the places within `radius` of `at` lie in `0..len`.
pub(super) fn covered(at: usize, radius: usize, len: usize) -> usize {
    (at + radius + 1).min(len) - at.saturating_sub(radius)
}

/// Fills in the columns of each sample's window. Samples past the row repeat its last pixel's.
pub(super) fn count_columns<T: Copy>(
    layout: Layout,
    radius: usize,
    counts: &mut [T],
    convert: impl Fn(usize) -> T,
) {
    let width = layout.size.width() as usize;
    for (x, counts) in counts.chunks_mut(layout.channels.count()).enumerate() {
        counts.fill(convert(covered(x.min(width - 1), radius, width)));
    }
}

/// The lengths of a padded row, and of its lead: the places before it whose windows reach it.
fn row_lens(layout: Layout, reach: Reach) -> (usize, usize) {
    (
        layout.row_len().next_multiple_of(MOST),
        ((reach.across + 1) * layout.channels.count()).next_multiple_of(MOST),
    )
}

pub(super) fn scratch_bytes(layout: Layout, width: u32) -> usize {
    let (row, lead) = row_lens(layout, Reach::new(layout, width));
    Scratch::bytes_for([8 * (row + 3 * lead + SLACK), 4 * row, 2 * row])
}

pub(super) fn blur(bands: Bands<'_>, source: Image<'_>, width: u32) {
    let (layout, reach) = (source.layout, Reach::new(source.layout, width));
    type Blur = fn(Level, Image<'_>, Reach, Band<'_>, Scratch<'_>);
    macro_rules! plain {
        ($($Type:ty),*) => {
            with_count!(layout.channels.count(), C => blur_band::<$($Type,)* C, 1> as Blur)
        };
    }
    macro_rules! weighted {
        ($($Type:ty),*) => {
            if layout.channels.count() == 2 { blur_band::<$($Type,)* 2, 2> } else { blur_band::<$($Type,)* 4, 4> }
        };
    }
    let blur_band = match (layout.depth, layout.channels.has_alpha(), reach.sum_bytes(layout)) {
        (Depth::U8, false, 2) => plain!(u8, u16, u16),
        (Depth::U8, false, 4) if reach.down <= 128 => plain!(u8, u16, u32),
        (Depth::U8, false, 4) => plain!(u8, u32, u32),
        (Depth::U8, false, _) => plain!(u8, u64, u64),
        (Depth::U8, true, 4) => weighted!(u8, u32, u32),
        (Depth::U8, true, _) => weighted!(u8, u64, u64),
        (_, false, 4) => plain!(u16, u32, u32),
        (_, false, _) => plain!(u16, u64, u64),
        (_, true, _) => weighted!(u16, u64, u64),
    };
    bands.run(1, |level, band, scratch| blur_band(level, source, reach, band, scratch));
}

/// `T` is a sample, `Column` a column's sum and `Total` a window's. There are `C` channels, and
/// `ALPHA` is `C` if the last one weights the others, and else 1.
fn blur_band<T: Sample, Column: Sum, Total: Sum, const C: usize, const ALPHA: usize>(
    level: Level,
    source: Image<'_>,
    reach: Reach,
    mut band: Band<'_>,
    mut scratch: Scratch<'_>,
) {
    let (layout, (row, lead)) = (source.layout, row_lens(source.layout, reach));
    let (columns, counts) =
        (scratch.take::<Column>(row + 3 * lead + SLACK), scratch.take::<u32>(row));
    let zeros = scratch.take::<T>(layout.row_len());
    bytemuck::fill_zeroes(columns);
    bytemuck::fill_zeroes(zeros);
    count_columns(layout, reach.across, counts, |count| count as u32);
    let row_at = |y: usize| if y < source.height() { source.row::<T>(y) } else { &*zeros };
    let top = band.rows.start;
    for y in top.saturating_sub(reach.down + 1)..top + reach.down {
        slide::<T, Column, ALPHA>(level, &mut columns[2 * lead..], [row_at(y), zeros]);
    }
    let (side, area) = (reach.across * C, reach.area(layout));
    let (mut rows, mut divisor) = (0, Divisor::new::<T, Total>(1));
    for y in band.rows.clone() {
        let count = covered(y, reach.down, source.height());
        if core::mem::replace(&mut rows, count) != rows {
            divisor = Divisor::new::<T, Total>(rows * (2 * reach.across + 1));
        }
        let moving = [row_at(y + reach.down), row_at(y.wrapping_sub(reach.down + 1))];
        // The row's start and ragged end slide first, and the rest as the window nears it.
        let whole = layout.row_len() / MOST * MOST;
        for part in [0..SLACK.min(whole), whole..layout.row_len()] {
            let moving = moving.map(|row| &row[part.clone()]);
            slide::<T, Column, ALPHA>(level, &mut columns[2 * lead + part.start..], moving);
        }
        let moving = moving.map(|row| &row[SLACK.min(whole)..whole]);
        let row = Row { moving, lead, side, counts, rows: rows as u32, area, divisor };
        let target = band.row(y);
        dispatch!(level, simd => apart(simd, #[inline(always)] || row.blur::<_, Column, Total, C, ALPHA>(simd, columns, target)));
    }
}

/// Adds a stretch of one row to the column sums, and takes another's away.
#[inline(never)]
fn slide<T: Sample, A: Sum, const ALPHA: usize>(
    level: Level,
    columns: &mut [A],
    moving: [&[T]; 2],
) {
    #[inline(always)]
    fn vectors<S: Simd, T: Sample, A: Sum, const ALPHA: usize>(
        simd: S,
        columns: &mut [A],
        moving: [&[T]; 2],
    ) {
        let len = S::u8s::LEN / size_of::<T>();
        let [mut entering, mut leaving] = moving.map(|row| row.chunks_exact(len));
        for (sums, moving) in columns.chunks_exact_mut(len).zip(entering.by_ref().zip(&mut leaving))
        {
            slide_vector::<S, T, A, ALPHA>(simd, sums, moving.into());
        }
        let rest = &mut columns[moving[0].len() / len * len..];
        slide_pixels::<T, A, ALPHA>(rest, [entering.remainder(), leaving.remainder()]);
    }
    dispatch!(level, simd => vectors::<_, T, A, ALPHA>(simd, columns, moving));
}

/// What makes one row of the target.
#[derive(Clone, Copy)]
struct Row<'a, T> {
    /// What is left of the rows that enter and leave the columns, from [`SLACK`] on.
    moving: [&'a [T]; 2],
    lead: usize,
    /// The samples that a window reaches to each side.
    side: usize,
    /// The columns in each sample's window.
    counts: &'a [u32],
    rows: u32,
    area: u64,
    /// For windows that have all their columns.
    divisor: Divisor,
}

impl<T: Sample> Row<'_, T> {
    /// One loop takes all the steps, so that each hides the others' waits for memory. It starts a
    /// lead before the row, where every window is empty.
    #[inline(always)]
    fn blur<S: Simd, Column: Sum, Total: Sum, const C: usize, const ALPHA: usize>(
        self,
        simd: S,
        columns: &mut [Column],
        target: &mut [T],
    ) {
        let Self { moving: [entering, leaving], lead, side, counts, rows, area, divisor } = self;
        let (len, row_len) = (S::u8s::LEN / size_of::<T>(), target.len());
        let mut moving = entering.chunks_exact(len).zip(leaving.chunks_exact(len));
        let is_uniform = ALPHA == 1 && size_of::<Total>() < 8;
        let inner = (row_len + 1).saturating_sub(2 * side + len);
        let (mut window, mut ragged) = (Window::<S, Total, C>::new(simd), [T::zeroed(); MOST]);
        let (mut targets, mut at) = (target.chunks_exact_mut(len), lead.wrapping_neg());
        for start in (lead - side - C..2 * lead + row_len - side - C).step_by(len) {
            // From the columns that leave the window to those that slide.
            let near = &mut columns[start..start + side + C + lead + SLACK + len];
            let (near, sums) = near.split_at_mut(side + C + lead + SLACK);
            if let Some((entering, leaving)) = moving.next() {
                [entering, leaving].iter().for_each(|row| prefetch(row, AHEAD));
                slide_vector::<S, T, Column, ALPHA>(simd, &mut sums[..len], [entering, leaving]);
            }
            let totals = &mut [Total::of(0); MOST][..len];
            window.advance([&near[2 * side + C..][..len], &near[..len]], totals);
            if at < row_len {
                let means = targets.next().unwrap_or(&mut ragged[..len]);
                prefetch(means, AHEAD);
                let is_inner = at.wrapping_sub(side) < inner;
                if is_uniform && is_inner {
                    divisor.divide(simd, totals, means);
                } else {
                    // Inner counts are all alike, and reading the same ones spares the cache.
                    let counts = &counts[if is_inner { side } else { at }..][..len];
                    divide_each::<S, T, Total, ALPHA>(simd, totals, (counts, rows, area), means);
                }
            }
            at = at.wrapping_add(len);
        }
        target[row_len / len * len..].copy_from_slice(&ragged[..row_len % len]);
    }
}
