//! The exact box blur of integers.
//!
//! Column sums slide down the image, and a window slides along each row as the running total of
//! the column that enters it less the one that leaves. Sums may wrap, since every true window sum
//! fits the narrowest type that the blur then uses. The result is exact, so the mirror is free to sum another way.

use super::bands::{Band, Bands, Scratch};
use super::box_weighted::{divide_vectors, slide_vectors};
use super::sample::with_count;
use super::{Depth, Image, Layout, Sample};
use crate::math::lanes::{Simd, apart};
use crate::math::prefetch::prefetch_at;
use bytemuck::Pod;
use fearless_simd::{Level, dispatch, prelude::*};

/// The widest vector, in the narrowest sums.
const CHUNK: usize = 32;
/// A row goes through all its steps this many bytes of windows at a time, within the nearest cache.
const PIECE_BYTES: usize = 6 * 1024;
/// How far the column sums run ahead of their use, so that their stores have landed.
const SLACK: usize = 8 * CHUNK;

/// An unsigned sum. All its arithmetic wraps.
trait Sum: Pod + SimdIntElement + From<u8> {
    fn of(value: u32) -> Self;
    fn plus(self, other: Self) -> Self;
    fn minus(self, other: Self) -> Self;
    fn low_bits(self) -> u32;
    /// `self / count`, rounded to nearest with halves up; 0 if both are 0.
    fn mean(self, count: Self) -> u32;
}

macro_rules! sum {
    ($Type:ty, $Wide:ty, $Signed:ty, $Float:ty, $rounder:literal) => {
        impl Sum for $Type {
            #[inline(always)]
            fn of(value: u32) -> Self {
                value as Self
            }
            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self.wrapping_add(other)
            }
            #[inline(always)]
            fn minus(self, other: Self) -> Self {
                self.wrapping_sub(other)
            }
            #[inline(always)]
            fn low_bits(self) -> u32 {
                self as u32
            }
            #[inline(always)]
            fn mean(self, count: Self) -> u32 {
                // A float gets within one, and the remainder settles it.
                let (sum, count) = (self as $Wide as $Signed, (count as $Wide as $Signed).max(1));
                let guess =
                    ((sum as $Float / count as $Float + $rounder).to_bits() & 0x3f_ffff) as $Signed;
                let excess = sum.wrapping_add(count >> 1).wrapping_sub(guess.wrapping_mul(count));
                (guess + <$Signed>::from(excess >= count) - <$Signed>::from(excess < 0)) as u32
            }
        }
    };
}

sum!(u16, u32, i32, f32, 12_582_912.0);
sum!(u32, u32, i32, f32, 12_582_912.0);
sum!(u64, u64, i64, f64, 6_755_399_441_055_744.0);

/// The box, cut to what can lie inside the image.
#[derive(Clone, Copy)]
struct Reach {
    across: usize,
    down: usize,
}

impl Reach {
    fn new(layout: Layout, width: u32) -> Self {
        let radius = |side: u32| (width / 2).min(side - 1) as usize;
        Self { across: radius(layout.size.width()), down: radius(layout.size.height()) }
    }

    /// The bytes of a sum that can hold any window's.
    fn sum_bytes(self, layout: Layout) -> usize {
        let pixels = (2 * self.across as u64 + 1).min(layout.size.width().into())
            * (2 * self.down as u64 + 1).min(layout.size.height().into());
        let white = if layout.depth == Depth::U8 { 256 } else { 65_536 };
        match pixels * white * if layout.channels.has_alpha() { white } else { 1 } {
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

/// The lengths of a padded row, and of its lead: the places before it whose windows reach it.
fn row_lens(layout: Layout, reach: Reach) -> (usize, usize) {
    (
        layout.row_len().next_multiple_of(CHUNK),
        ((reach.across + 1) * layout.channels.count()).next_multiple_of(CHUNK),
    )
}

pub(super) fn scratch_bytes(layout: Layout, width: u32) -> usize {
    let (row, lead) = row_lens(layout, Reach::new(layout, width));
    Scratch::bytes_for([8 * (row + 3 * lead), PIECE_BYTES, 8 * row])
}

pub(super) fn blur(bands: Bands<'_>, source: Image<'_>, width: u32) {
    let reach = Reach::new(source.layout, width);
    let blur_band = match (source.layout.depth, reach.sum_bytes(source.layout)) {
        (Depth::U8, 2) => blur_band::<u8, u16, u16>,
        (Depth::U8, 4) if reach.down <= 128 && !source.layout.channels.has_alpha() => {
            blur_band::<u8, u16, u32>
        }
        (Depth::U8, 4) => blur_band::<u8, u32, u32>,
        (Depth::U8, _) => blur_band::<u8, u64, u64>,
        (_, 4) => blur_band::<u16, u32, u32>,
        _ => blur_band::<u16, u64, u64>,
    };
    bands.run(1, |level, band, scratch| blur_band(level, source, reach, band, scratch));
}

/// `T` is a sample, `Column` a column's sum and `Total` a window's.
fn blur_band<T: Sample, Column: Sum, Total: Sum + From<Column>>(
    level: Level,
    source: Image<'_>,
    reach: Reach,
    mut band: Band<'_>,
    mut scratch: Scratch<'_>,
) {
    let (layout, (row, lead)) = (source.layout, row_lens(source.layout, reach));
    let piece = PIECE_BYTES / size_of::<Total>();
    let (columns, windows) = (scratch.take::<Column>(row + 3 * lead), scratch.take::<Total>(piece));
    let (counts, channels, len) =
        (scratch.take::<Total>(row), layout.channels.count(), layout.row_len());
    bytemuck::fill_zeroes(columns);
    let row_at = |y: Option<usize>| y.filter(|&y| y < source.height()).map(|y| source.row::<T>(y));
    let (top, side) = (band.rows.start, reach.across * channels);
    for y in top.saturating_sub(reach.down + 1)..top + reach.down {
        slide(level, layout, &mut columns[2 * lead..], row_at(Some(y)), None);
    }
    let (mut counted_rows, mut divisor, mut inner) = (0, None, 0..0);
    for y in band.rows.clone() {
        let rows = covered(y, reach.down, source.height());
        if core::mem::replace(&mut counted_rows, rows) != rows {
            divisor = Divisor::new::<T, Total>(rows * (2 * reach.across + 1))
                .filter(|_| !layout.channels.has_alpha());
            // The samples that the divisor serves, in whole vectors.
            inner = side.next_multiple_of(CHUNK)..len.saturating_sub(side) / CHUNK * CHUNK;
            if divisor.is_none() || inner.is_empty() {
                inner = 0..0;
            }
            for x in (0..inner.start.div_ceil(channels)).chain(inner.end / channels..source.width())
            {
                counts[x * channels..][..channels]
                    .fill(Total::of((rows * covered(x, reach.across, source.width())) as u32));
            }
        }
        let moving = [row_at(Some(y + reach.down)), row_at(y.checked_sub(reach.down + 1))];
        let (target, mut slid, mut carry) = (band.row::<T>(y), 0, [Total::zeroed(); CHUNK]);
        // The scan starts a lead before the row, where every window is empty.
        for scanned in (0..lead + row).step_by(piece).map(|at| at..(lead + row).min(at + piece)) {
            let needed = len.min(scanned.end + SLACK);
            let [entering, leaving] = moving.map(|row| row.map(|row| &row[slid..needed]));
            slide(level, layout, &mut columns[2 * lead + slid..], entering, leaving);
            slid = needed;

            let piece =
                scanned.start.saturating_sub(lead)..len.min(scanned.end.saturating_sub(lead));
            let ahead = |row: Option<&'_ [T]>| row.unwrap_or(target).as_ptr().wrapping_add(slid);
            let upcoming =
                [ahead(moving[0]), ahead(moving[1]), target.as_ptr().wrapping_add(piece.end)];
            let first = lead + scanned.start;
            let sides = [&columns[first + side..], &columns[first - side - channels..]];
            dispatch!(level, simd => with_count!(channels, C => apart(simd, #[inline(always)] || {
                accumulate::<_, T, _, _, C>(simd, sides, &mut carry, &mut windows[..scanned.len()], upcoming)
            })));

            let [from, to] = [inner.start, inner.end].map(|at| at.clamp(piece.start, piece.end));
            let windows_from = |at: usize| &windows[at + lead - scanned.start..];
            for edge in
                [piece.start..from, to..piece.end].into_iter().filter(|edge| !edge.is_empty())
            {
                divide(
                    level,
                    layout,
                    windows_from(edge.start),
                    &counts[edge.start..],
                    &mut target[edge],
                );
            }
            if let Some(divisor) = divisor.filter(|_| from < to) {
                divisor.divide(level, windows_from(from), &mut target[from..to]);
            }
        }
    }
}

/// What a pixel adds to the sums.
#[inline(always)]
fn weighted<T: Sample, const C: usize>(pixel: &[T; C], channel: usize) -> u32 {
    pixel[channel].bits() * if channel == C - 1 { 1 } else { pixel[C - 1].bits() }
}

#[inline(always)]
fn slide_weighted<T: Sample, A: Sum, const C: usize>(columns: &mut [A], row: &[T], add: bool) {
    for (sums, pixel) in columns.as_chunks_mut::<C>().0.iter_mut().zip(row.as_chunks::<C>().0) {
        for (channel, sum) in sums.iter_mut().enumerate() {
            let term = A::of(weighted(pixel, channel));
            *sum = if add { sum.plus(term) } else { sum.minus(term) };
        }
    }
}

/// Adds one row to the column sums and takes another away.
#[inline(never)]
fn slide<T: Sample, A: Sum>(
    level: Level,
    layout: Layout,
    columns: &mut [A],
    entering: Option<&[T]>,
    leaving: Option<&[T]>,
) {
    if let (Some(entering), Some(leaving), false) = (entering, leaving, layout.channels.has_alpha())
    {
        return dispatch!(level, _ => for ((sum, entering), leaving) in columns.iter_mut().zip(entering).zip(leaving) {
            *sum = sum.plus(A::of(entering.bits())).minus(A::of(leaving.bits()));
        });
    }
    // Whole vectors of weighted 32-bit sums go first, and the loops below take the rest.
    let done = match (entering, leaving, size_of::<A>()) {
        (Some(entering), Some(leaving), 4) => {
            dispatch!(level, simd => slide_vectors(simd, layout, bytemuck::cast_slice_mut(columns), entering, leaving))
        }
        _ => 0,
    };
    let columns = &mut columns[done..];
    for (row, add) in [(entering, true), (leaving, false)] {
        let Some(row) = row.map(|row| &row[done..]) else { continue };
        dispatch!(level, _ => match (layout.channels.has_alpha() && size_of::<A>() > 2, layout.channels.count()) {
            (false, _) => slide_weighted::<T, A, 1>(columns, row, add),
            (true, 2) => slide_weighted::<T, A, 2>(columns, row, add),
            (true, _) => slide_weighted::<T, A, 4>(columns, row, add),
        });
    }
}

/// Moves lanes toward the end. `by` is known once this is inlined.
#[inline(always)]
fn shift<S: Simd, V: SimdInt<S>>(values: V, by: usize) -> V {
    macro_rules! arms {
        ($($by:literal)*) => {
            match by {
                $($by => values.shift_elements_right::<$by>(Default::default()),)*
                _ => V::splat(values.token(), Default::default()),
            }
        };
    }
    arms!(1 2 3 4 6 8 12 16 24)
}

/// The running total of `entering` less `leaving`, in each of `C` interleaved channels. This step
/// needs nothing from memory, so it prefetches what the next ones do.
#[inline(always)]
fn accumulate<S: Simd, T, Column: Sum, Total: Sum + From<Column>, const C: usize>(
    simd: S,
    [entering, leaving]: [&[Column]; 2],
    carried: &mut [Total; CHUNK],
    windows: &mut [Total],
    upcoming: [*const T; 3],
) {
    let (len, size) = (Total::Native::<S>::LEN, size_of::<Total>());
    if len < C {
        for (index, (window, (&entering, &leaving))) in
            windows.iter_mut().zip(entering.iter().zip(leaving)).enumerate()
        {
            *window = carried[index % C].plus(entering.into()).minus(leaving.into());
            carried[index % C] = *window;
        }
        return;
    }
    // Each lane goes on from the last lane of its channel in the vector before.
    let last_of_channel = <Total::Native<S> as SimdBase<S>>::ByteVector::from_fn(
        simd,
        #[inline(always)]
        |byte| ((len - C + byte / size % C) * size + byte % size) as u8,
    );
    let mut carry = Total::Native::<S>::from_slice(simd, &carried[..len]);
    let columns = entering.chunks_exact(len).zip(leaving.chunks_exact(len));
    for (index, ((entering, leaving), windows)) in
        columns.zip(windows.chunks_exact_mut(len)).enumerate()
    {
        if (index * len * size_of::<T>()).is_multiple_of(64) {
            upcoming.iter().for_each(|row| prefetch_at(row.wrapping_add(index * len)));
        }
        let mut sums = Total::Native::<S>::from_fn(
            simd,
            #[inline(always)]
            |lane| entering[lane].into(),
        ) - Total::Native::<S>::from_fn(
            simd,
            #[inline(always)]
            |lane| leaving[lane].into(),
        );
        for by in [C, 2 * C, 4 * C, 8 * C, 16 * C] {
            if by < len {
                sums += shift(sums, by);
            }
        }
        (sums + carry).store_slice(windows);
        // Where pixels fill a vector exactly, the carry's own lanes stay in place.
        carry = if len % C == 0 {
            carry + sums.swizzle_dyn(last_of_channel)
        } else {
            (sums + carry).swizzle_dyn(last_of_channel)
        };
    }
    carry.store_slice(&mut carried[..len]);
}

#[inline(always)]
fn divide_weighted<T: Sample, A: Sum, const C: usize>(
    windows: &[A],
    counts: &[A],
    target: &mut [T],
) {
    let windows = windows.as_chunks::<C>().0.iter().zip(counts.as_chunks::<C>().0);
    for (pixel, (sums, counts)) in target.as_chunks_mut::<C>().0.iter_mut().zip(windows) {
        for (channel, sample) in pixel.iter_mut().enumerate() {
            let count = if channel == C - 1 { counts[C - 1] } else { sums[C - 1] };
            *sample = T::from_bits(sums[channel].mean(count));
        }
    }
}

/// Turns windows into means, whatever each one's count.
#[inline(never)]
fn divide<T: Sample, A: Sum>(
    level: Level,
    layout: Layout,
    windows: &[A],
    counts: &[A],
    target: &mut [T],
) {
    let done = if layout.channels.has_alpha() && size_of::<A>() == 4 {
        dispatch!(level, simd => divide_vectors(simd, layout, [windows, counts].map(bytemuck::cast_slice), target))
    } else {
        0
    };
    let (windows, counts, target) = (&windows[done..], &counts[done..], &mut target[done..]);
    dispatch!(level, _ => match (layout.channels.has_alpha() && size_of::<A>() > 2, layout.channels.count()) {
        (false, _) => divide_weighted::<T, A, 1>(windows, counts, target),
        (true, 2) => divide_weighted::<T, A, 2>(windows, counts, target),
        (true, _) => divide_weighted::<T, A, 4>(windows, counts, target),
    });
}

/// Division by one count as a multiplication, where that is sure to be exact.
#[derive(Clone, Copy)]
enum Divisor {
    /// `(sum + half) * factor >> (16 + shift)`.
    Short { half: u16, factor: u16, shift: u32 },
    /// A quarter of a unit keeps every quotient clear of a tie by more than the rounding error.
    Float { inverse: f32 },
}

impl Divisor {
    fn new<T: Sample, A: Sum>(count: usize) -> Option<Self> {
        if size_of::<A>() == 2 && count > 1 {
            let shift = (count - 1).ilog2();
            let factor = (1usize << (16 + shift)).div_ceil(count);
            // The factor's excess, times the largest dividend, must stay below one remainder.
            if (factor * count - (1 << (16 + shift))) * 256 * count < 1 << (16 + shift) {
                return Some(Self::Short { half: count as u16 / 2, factor: factor as u16, shift });
            }
        }
        (T::ONE * (count as f32) < 1_300_000.0).then(|| Self::Float { inverse: 1.0 / count as f32 })
    }

    #[inline(never)]
    fn divide<T: Sample, A: Sum>(self, level: Level, windows: &[A], target: &mut [T]) {
        let windows = target.iter_mut().zip(windows);
        dispatch!(level, _ => match self {
            Self::Short { half, factor, shift } => for (sample, sum) in windows {
                let dividend = (sum.low_bits() as u16).wrapping_add(half);
                *sample = T::from_bits((((u32::from(dividend) * u32::from(factor)) >> 16) as u16 >> (shift & 15)).into());
            },
            Self::Float { inverse } => for (sample, sum) in windows {
                let quotient = (sum.low_bits() as i32 as f32 + 0.25) * inverse;
                *sample = T::from_bits((quotient + 12_582_912.0).to_bits());
            },
        });
    }
}
