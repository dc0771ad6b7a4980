//! The box blur of floats.
//!
//! A sliding sum would drift, and one huge or infinite value would spoil the rest of its line.
//! Instead, as in van Herk's method, a line is cut into blocks as long as the box. Every window
//! of a block holds the block's pivot, so it is a sum leftward from there plus a sum rightward,
//! and nothing is ever subtracted.

use super::bands::{Band, Bands, Scratch};
use super::box_float_across::Across;
use super::box_integer::{Reach, count_columns, covered};
use super::sample::{Alpha, store, store_bits, with_count};
use super::{Image, Layout, box_float_narrow};
use crate::math::lanes::{Floats, MAX_LANES, Simd, apart, lanes};
use crate::math::prefetch::{AHEAD, prefetch, prefetch_part};
use fearless_simd::dispatch;

/// Vectors that the sum upward carries at once.
const UNROLL: usize = 8;
/// Floats pass so quickly that memory needs more warning.
pub(super) const FAR_AHEAD: usize = 4 * AHEAD;

/// The running sums, the columns with zeros to each side, the windows, their counts, room for the
/// sum across, and zeros.
fn row_lens(layout: Layout, width: u32) -> [usize; 6] {
    let row = layout.row_len().next_multiple_of(MAX_LANES);
    let [past, room] = Across::room(layout, Reach::new(layout, width).across);
    [row, row + past + MAX_LANES, row + past, row, room, row]
}

pub(super) fn scratch_bytes(layout: Layout, width: u32) -> usize {
    Scratch::bytes_for(row_lens(layout, width).map(|len| 4 * len))
}

pub(super) fn blur(bands: Bands<'_>, source: Image<'_>, width: u32) {
    let Reach { across, down } = Reach::new(source.layout, width);
    bands.run(2 * down + 1, |level, mut band, mut scratch| {
        let mut rows = row_lens(source.layout, width).map(|len| scratch.take(len));
        rows.iter_mut().for_each(|row| row.fill(0.0));
        if source.layout.channels.has_alpha() {
            dispatch!(level, simd => blur_band::<_, true>(simd, source, across, down, &mut band, rows));
        } else {
            dispatch!(level, simd => blur_band::<_, false>(simd, source, across, down, &mut band, rows));
        }
    });
}

/// A vector from `at` on, with zeros past the row's end.
#[inline(always)]
pub(super) fn load_padded<S: Simd>(simd: S, row: &[f32], at: usize) -> Floats<S> {
    #[cold]
    fn padded(rest: &[f32]) -> [f32; MAX_LANES] {
        core::array::from_fn(|lane| rest.get(lane).copied().unwrap_or_default())
    }
    match row.get(at..at + lanes::<S>()) {
        Some(values) => Floats::load(simd, values),
        None if at >= row.len() => Floats::splat(simd, 0.0),
        None => Floats::load(simd, &padded(&row[at..])),
    }
}

/// Leaves the sums upward from a block's pivot in the target's own rows, for `N` vectors.
#[inline(always)]
fn sum_upward<S: Simd, const ALPHA: bool, const N: usize>(
    (simd, alpha): (S, Alpha<S>),
    source: Image<'_>,
    (top, down, at): (usize, usize, usize),
    band: &mut Band<'_>,
) {
    let (mut sums, len) = ([Floats::splat(simd, 0.0); N], N * lanes::<S>());
    for y in (top..(top + 2 * down + 1).min(source.height() + down)).rev() {
        if y >= down {
            let row = &source.row::<f32>(y - down)[at..];
            let row = if N > 1 { &row[..len] } else { row };
            prefetch_part(&row[..if N > 1 { len } else { 0 }], 4 * len);
            for (index, sum) in sums.iter_mut().enumerate() {
                let values = load_padded(simd, row, index * lanes::<S>());
                *sum = *sum + term::<S, ALPHA>(alpha, values);
            }
        }
        if y < band.rows.end {
            let row = &mut band.row::<f32>(y)[at..];
            let row = if N > 1 { &mut row[..len] } else { row };
            prefetch_part(&row[..if N > 1 { len } else { 0 }], 4 * len);
            for (sum, samples) in sums.iter().zip(row.chunks_mut(lanes::<S>())) {
                store_bits(sum.to_bits(), samples);
            }
        }
    }
}

#[inline(always)]
fn blur_band<S: Simd, const ALPHA: bool>(
    simd: S,
    source: Image<'_>,
    across: usize,
    down: usize,
    band: &mut Band<'_>,
    rows: [&mut [f32]; 6],
) {
    let [running, columns, windows, counts, room, zeros] = rows;
    let (channels, len, vector) =
        (source.layout.channels.count(), source.layout.row_len(), lanes::<S>());
    count_columns(source.layout, across, counts, |count| count as f32);
    let row_at = |y: usize| if y < source.height() { source.row::<f32>(y) } else { &zeros[..len] };
    if [across, down] == [1; 2] {
        for y in band.rows.clone() {
            let [above, below] = [row_at(y.wrapping_sub(1)), row_at(y + 1)];
            let three =
                if y % 3 == 1 { [row_at(y), above, below] } else { [row_at(y), below, above] };
            let rows = covered(y, down, source.height()) as f32;
            with_count!(channels, C => apart(simd, #[inline(always)] || box_float_narrow::blur_row::<S, ALPHA, C>(simd, three, (counts, rows), band.row(y))));
        }
        return;
    }
    let (alpha, sums_across) =
        (Alpha::new(simd, channels), Across::new(source.layout, across, vector));
    // The image's own columns start at a cache line.
    let side = across * channels;
    let columns = &mut columns[side.wrapping_neg() % MAX_LANES..];
    for top in band.rows.clone().step_by(2 * down + 1) {
        let whole = len - len % (UNROLL * vector);
        for at in (0..whole).step_by(UNROLL * vector) {
            sum_upward::<S, ALPHA, UNROLL>((simd, alpha), source, (top, down, at), band);
        }
        for at in (whole..len).step_by(vector) {
            sum_upward::<S, ALPHA, 1>((simd, alpha), source, (top, down, at), band);
        }
        running.fill(0.0);
        for y in top..band.rows.end.min(top + 2 * down + 1) {
            let entering = if y > top { row_at(y + down) } else { &zeros[..len] };
            let (target, rows, mut made) =
                (band.row::<f32>(y), covered(y, down, source.height()) as f32, 0);
            for start in (0..len).step_by(sums_across.piece) {
                let end = len.min(start + sums_across.piece);
                let needed = len.min((end + side).next_multiple_of(vector));
                let terms = [&entering[made..needed], &target[made..needed]];
                let sums = [&mut running[made..], &mut columns[side + made..]];
                sum_downward::<S, ALPHA>((simd, alpha), terms, sums);
                made = needed;
                sums_across.sum(simd, &columns[start..], end - start, room, windows);
                let later = &row_at(y.max(top + 1) + down)[made..];
                let (sums, target) = ([&*windows, &counts[start..]], &mut target[start..end]);
                divide::<S, ALPHA>((simd, alpha), sums, rows, (target, later));
            }
        }
    }
}

#[inline(always)]
pub(super) fn term<S: Simd, const ALPHA: bool>(alpha: Alpha<S>, values: Floats<S>) -> Floats<S> {
    if ALPHA { alpha.weigh(values) } else { values }
}

#[inline(always)]
pub(super) fn mean<S: Simd, const ALPHA: bool>(
    alpha: Alpha<S>,
    sums: Floats<S>,
    counts: Floats<S>,
) -> Floats<S> {
    if ALPHA { alpha.unweigh(sums / counts) } else { sums / counts }
}

/// Adds a stretch of a row to the sums downward from the pivot, and those to the sums upward.
#[inline(always)]
fn sum_downward<S: Simd, const ALPHA: bool>(
    (simd, alpha): (S, Alpha<S>),
    [row, upward]: [&[f32]; 2],
    [running, columns]: [&mut [f32]; 2],
) {
    let add = {
        #[inline(always)]
        |values, upward, running: &mut [f32], columns: &mut [f32]| {
            let sum = Floats::load(simd, running) + term::<S, ALPHA>(alpha, values);
            sum.store(running);
            (sum + upward).store(columns);
        }
    };
    let (vector, whole) = (lanes::<S>(), row.len() / lanes::<S>() * lanes::<S>());
    let terms = row.chunks_exact(vector).zip(upward.chunks_exact(vector));
    let sums = running.chunks_exact_mut(vector).zip(columns.chunks_exact_mut(vector));
    for ((values, upward), (running, columns)) in terms.zip(sums) {
        // One prefetch, from `divide`, still leaves this loop waiting for the row.
        prefetch(values, 2 * AHEAD);
        prefetch(upward, FAR_AHEAD);
        add(Floats::load(simd, values), Floats::load(simd, upward), running, columns);
    }
    if whole < row.len() {
        let (values, upward) = (load_padded(simd, row, whole), load_padded(simd, upward, whole));
        add(values, upward, &mut running[whole..], &mut columns[whole..]);
    }
}

/// Turns windows of `rows` times their counts into means. It needs little from memory, so it
/// prefetches the `later` row.
#[inline(always)]
fn divide<S: Simd, const ALPHA: bool>(
    (simd, alpha): (S, Alpha<S>),
    [windows, counts]: [&[f32]; 2],
    rows: f32,
    (target, later): (&mut [f32], &[f32]),
) {
    let means = {
        #[inline(always)]
        |(sums, counts)| {
            mean::<S, ALPHA>(alpha, Floats::load(simd, sums), Floats::load(simd, counts) * rows)
        }
    };
    let (whole, rest) = target.split_at_mut(target.len() / lanes::<S>() * lanes::<S>());
    let vectors = windows.chunks_exact(lanes::<S>()).zip(counts.chunks_exact(lanes::<S>()));
    for (index, (target, window)) in whole.chunks_exact_mut(lanes::<S>()).zip(vectors).enumerate() {
        prefetch(later, FAR_AHEAD + index * size_of_val(target));
        store(means(window), target);
    }
    if !rest.is_empty() {
        store(means((&windows[whole.len()..], &counts[whole.len()..])), rest);
    }
}
