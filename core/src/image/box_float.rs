//! The box blur of floats.
//!
//! A sliding sum would drift, and one huge or infinite value would spoil the rest of its line.
//! Instead, as in van Herk's method, a line is cut into blocks as long as the box. Every window
//! of a block holds the block's pivot, so it is a sum leftward from there plus a sum rightward,
//! and nothing is ever subtracted.

use super::bands::{Band, Bands, Scratch};
use super::box_integer::covered;
use super::sample::{Alpha, store, with_count};
use super::{Image, Layout};
use crate::math::lanes::{Floats, MAX_LANES, Simd, lanes};
use crate::math::prefetch::{AHEAD, prefetch};
use fearless_simd::dispatch;

/// The running sums, the columns with zeros to each side, the windows and their counts.
fn row_lens(layout: Layout, width: u32) -> [usize; 4] {
    let (row, block) = (
        layout.row_len().next_multiple_of(MAX_LANES),
        (width.min(2 * layout.size.width()) as usize + 1) * layout.channels.count(),
    );
    [row, row + 2 * block, row + block, row]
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
        dispatch!(level, simd => blur_band(simd, source, across, down, &mut band, rows));
    });
}

/// Adds a row of the image, if it has one there, to `sums`.
#[inline(always)]
fn add_row<S: Simd>(simd: S, source: Image<'_>, y: Option<usize>, sums: &mut [f32]) {
    let Some(row) = y.filter(|&y| y < source.height()).map(|y| source.row::<f32>(y)) else {
        return;
    };
    let (channels, mut padded) = (source.layout.channels, [0.0; MAX_LANES]);
    let alpha = Alpha::new(simd, channels.count());
    for (sums, mut values) in sums.chunks_exact_mut(lanes::<S>()).zip(row.chunks(lanes::<S>())) {
        prefetch(values, 2 * AHEAD);
        if values.len() < lanes::<S>() {
            padded[..values.len()].copy_from_slice(values);
            values = &padded;
        }
        let values = Floats::load(simd, values);
        (Floats::load(simd, sums)
            + if channels.has_alpha() { alpha.weigh(values) } else { values })
        .store(sums);
    }
}

#[inline(always)]
fn blur_band<S: Simd>(
    simd: S,
    source: Image<'_>,
    across: usize,
    down: usize,
    band: &mut Band<'_>,
    rows: [&mut [f32]; 4],
) {
    let [running, columns, windows, counts] = rows;
    let (channels, len) = (source.layout.channels, source.layout.row_len());
    let alpha = Alpha::new(simd, channels.count());
    for (x, counts) in counts[..len].chunks_exact_mut(channels.count()).enumerate() {
        counts.fill(covered(x, across, source.width()) as f32);
    }
    counts[len..].fill(1.0);
    for top in band.rows.clone().step_by(2 * down + 1) {
        // The sums upward wait in the target's own rows.
        running.fill(0.0);
        for y in (top..=top + 2 * down).rev() {
            add_row(simd, source, y.checked_sub(down), running);
            if y < band.rows.end {
                for (to, from) in
                    band.row::<f32>(y).chunks_mut(MAX_LANES).zip(running.as_chunks::<MAX_LANES>().0)
                {
                    prefetch(to, 2 * AHEAD);
                    match to.first_chunk_mut() {
                        Some(whole) => *whole = *from,
                        None => to.copy_from_slice(&from[..to.len()]),
                    }
                }
            }
        }
        running.fill(0.0);
        for y in top..band.rows.end.min(top + 2 * down + 1) {
            add_row(simd, source, (y > top).then_some(y + down), running);
            let target = band.row::<f32>(y);
            for ((column, above), below) in
                columns[across * channels.count()..].iter_mut().zip(&*target).zip(&*running)
            {
                *column = above + below;
            }
            with_count!(channels.count(), C => match across {
             1 => sum_across::<C, 3>(columns, 3, source.width(), windows),
             _ => sum_across::<C, 0>(columns, 2 * across + 1, source.width(), windows),
            });
            let rows = covered(y, down, source.height()) as f32;
            let vectors = windows.chunks_exact(lanes::<S>()).zip(counts.chunks_exact(lanes::<S>()));
            for ((sums, counts), target) in vectors.zip(target.chunks_mut(lanes::<S>())) {
                let means = Floats::load(simd, sums) / (Floats::load(simd, counts) * rows);
                store(if channels.has_alpha() { alpha.unweigh(means) } else { means }, target);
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
