//! The box blur of floats.
//!
//! A sliding sum would drift, and one huge or infinite value would spoil the rest of its line.
//! Instead, as in van Herk's method, a line is cut into blocks as long as the box. Every window
//! of a block holds the block's pivot, so it is a sum leftward from there plus a sum rightward,
//! and nothing is ever subtracted.

use super::bands::{Band, Bands, Scratch};
use super::box_integer::covered;
use super::sample::{Alpha, store, store_bits, with_count};
use super::{Image, Layout};
use crate::math::lanes::{Floats, MAX_LANES, Simd, lanes};
use crate::math::prefetch::{AHEAD, prefetch, prefetch_part};
use fearless_simd::dispatch;

/// Vectors that the sum upward carries at once.
const UNROLL: usize = 8;
/// A row goes through all its steps about this many samples at a time, within the nearest cache.
const PIECE: usize = 256;

/// The running sums, the columns with zeros to each side, the windows and their counts.
fn row_lens(layout: Layout, width: u32) -> [usize; 4] {
    let (row, block) = (
        layout.row_len().next_multiple_of(MAX_LANES),
        (width.min(2 * layout.size.width()) as usize + 1) * layout.channels.count(),
    );
    [row, row + 2 * block + MAX_LANES, row + block, row]
}

pub(super) fn scratch_bytes(layout: Layout, width: u32) -> usize {
    Scratch::bytes_for(row_lens(layout, width).map(|len| 4 * len))
}

pub(super) fn blur(bands: Bands<'_>, source: Image<'_>, width: u32) {
    let radius = |side: usize| (width as usize / 2).min(side - 1);
    let (across, down) = (radius(source.width()), radius(source.height()));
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
fn load_padded<S: Simd>(simd: S, row: &[f32], at: usize) -> Floats<S> {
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
            prefetch_part(&row[..if N > 1 { len } else { 0 }], 8 * len);
            for (index, sum) in sums.iter_mut().enumerate() {
                let values = load_padded(simd, row, index * lanes::<S>());
                *sum = *sum + if ALPHA { alpha.weigh(values) } else { values };
            }
        }
        if y < band.rows.end {
            let row = &mut band.row::<f32>(y)[at..];
            let row = if N > 1 { &mut row[..len] } else { row };
            prefetch_part(&row[..if N > 1 { len } else { 0 }], 8 * len);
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
    rows: [&mut [f32]; 4],
) {
    let [running, columns, windows, counts] = rows;
    let (channels, len, vector) =
        (source.layout.channels.count(), source.layout.row_len(), lanes::<S>());
    let (alpha, width) = (Alpha::new(simd, channels), 2 * across + 1);
    for (x, counts) in counts[..len].chunks_exact_mut(channels).enumerate() {
        counts.fill(covered(x, across, source.width()) as f32);
    }
    counts[len..].fill(1.0);
    let term = {
        #[inline(always)]
        |row: &[f32], at| {
            let values = load_padded(simd, row, at);
            if ALPHA { alpha.weigh(values) } else { values }
        }
    };
    // Whole blocks, and whole vectors.
    let piece = PIECE.next_multiple_of(
        width * channels * if channels == 3 { vector } else { vector.div_ceil(channels) },
    );
    for top in band.rows.clone().step_by(2 * down + 1) {
        // Three rows are quicker to add afresh for each window, in the same order.
        let upward = if down == 1 { 0 } else { len };
        let whole = upward - upward % (UNROLL * vector);
        for at in (0..whole).step_by(UNROLL * vector) {
            sum_upward::<S, ALPHA, UNROLL>((simd, alpha), source, (top, down, at), band);
        }
        for at in (whole..upward).step_by(vector) {
            sum_upward::<S, ALPHA, 1>((simd, alpha), source, (top, down, at), band);
        }
        running[..upward].fill(0.0);
        for y in top..band.rows.end.min(top + 2 * down + 1) {
            let row_at = |y: usize| if y < source.height() { source.row::<f32>(y) } else { &[] };
            let entering = if y > top || down == 1 { row_at(y + down) } else { &[] };
            let above = row_at(y.wrapping_sub(1));
            let three = if y == top + 1 {
                [row_at(y), above, entering]
            } else {
                [row_at(y), entering, above]
            };
            let (target, rows, mut made) =
                (band.row::<f32>(y), covered(y, down, source.height()) as f32, 0);
            for start in (0..len).step_by(piece) {
                let end = len.min(start + piece);
                let needed = len.min(end + across * channels).next_multiple_of(vector);
                let sums = running[made..needed]
                    .chunks_exact_mut(vector)
                    .zip(columns[across * channels + made..].chunks_exact_mut(vector));
                for (at, (running, column)) in (made..).step_by(vector).zip(sums) {
                    if down == 1 {
                        (term(three[0], at) + 0.0 + term(three[1], at) + term(three[2], at))
                            .store(column);
                    } else {
                        let below = Floats::load(simd, running) + term(entering, at);
                        below.store(running);
                        (load_padded(simd, target, at) + below).store(column);
                    }
                }
                made = needed;
                let pixels = (end - start) / channels;
                with_count!(channels, C => match across {
                    1 => sum_across::<C, 3>(&columns[start..], 3, pixels, windows),
                    _ => sum_across::<C, 0>(&columns[start..], width, pixels, windows),
                });
                let vectors =
                    windows.chunks_exact(vector).zip(counts[start..].chunks_exact(vector));
                for (at, ((sums, counts), target)) in
                    (made..).step_by(vector).zip(vectors.zip(target[start..end].chunks_mut(vector)))
                {
                    if !entering.is_empty() {
                        prefetch(entering, 4 * at + 4 * AHEAD);
                    }
                    prefetch(target, 4 * (made - start) + 2 * AHEAD);
                    let means = Floats::load(simd, sums) / (Floats::load(simd, counts) * rows);
                    store(if ALPHA { alpha.unweigh(means) } else { means }, target);
                }
            }
        }
    }
}

/// `columns` starts half a box before the image. `KNOWN` is 0, or the box's width, which lets the
/// narrowest box be unrolled.
#[inline(never)]
fn sum_across<const C: usize, const KNOWN: usize>(
    columns: &[f32],
    width: usize,
    pixels: usize,
    windows: &mut [f32],
) {
    let (columns, windows, width) = (
        columns.as_chunks::<C>().0,
        windows.as_chunks_mut::<C>().0,
        if KNOWN > 0 { KNOWN } else { width },
    );
    let add = |sum: [f32; C], term: &[f32; C]| {
        core::array::from_fn(|channel| sum[channel] + term[channel])
    };
    for left in (0..pixels).step_by(width) {
        let ((before, after), windows) =
            (columns[left..left + 2 * width - 1].split_at(width), &mut windows[left..left + width]);
        let mut sum = [0.0; C];
        for (window, column) in windows.iter_mut().zip(before).rev() {
            sum = add(sum, column);
            *window = sum;
        }
        let mut sum = [0.0; C];
        for (window, column) in windows[1..].iter_mut().zip(after) {
            sum = add(sum, column);
            *window = add(*window, &sum);
        }
    }
}
