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
use fearless_simd::dispatch;

pub(super) fn scratch_bytes(layout: Layout) -> usize {
    Scratch::bytes_for([4 * layout.row_len().next_multiple_of(MAX_LANES); 4])
}

pub(super) fn blur(bands: Bands<'_>, source: Image<'_>, width: u32) {
    let radius = |side: usize| (width as usize / 2).min(side - 1);
    let (across, down) = (radius(source.width()), radius(source.height()));
    bands.run(2 * down + 1, |level, mut band, mut scratch| {
        let mut rows =
            [(); 4].map(|()| scratch.take(source.layout.row_len().next_multiple_of(MAX_LANES)));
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
                band.row(y).copy_from_slice(&running[..len]);
            }
        }
        running.fill(0.0);
        for y in top..band.rows.end.min(top + 2 * down + 1) {
            add_row(simd, source, (y > top).then_some(y + down), running);
            let target = band.row::<f32>(y);
            for ((column, above), below) in columns.iter_mut().zip(&*target).zip(&*running) {
                *column = above + below;
            }
            with_count!(channels.count(), C => sum_across::<C>(&columns[..len], across, &mut windows[..len]));
            let rows = covered(y, down, source.height()) as f32;
            let vectors = windows.chunks_exact(lanes::<S>()).zip(counts.chunks_exact(lanes::<S>()));
            for ((sums, counts), target) in vectors.zip(target.chunks_mut(lanes::<S>())) {
                let means = Floats::load(simd, sums) / (Floats::load(simd, counts) * rows);
                store(if channels.has_alpha() { alpha.unweigh(means) } else { means }, target);
            }
        }
    }
}

#[inline(never)]
fn sum_across<const C: usize>(columns: &[f32], radius: usize, windows: &mut [f32]) {
    let (columns, windows) = (columns.as_chunks::<C>().0, windows.as_chunks_mut::<C>().0);
    let add = |sum: [f32; C], term: Option<&[f32; C]>| {
        term.map_or(sum, |term| core::array::from_fn(|channel| sum[channel] + term[channel]))
    };
    for (block, windows) in windows.chunks_mut(2 * radius + 1).enumerate() {
        let left = block * (2 * radius + 1);
        let mut sum = [0.0; C];
        for index in (0..=2 * radius).rev() {
            sum = add(sum, columns.get((left + index).wrapping_sub(radius)));
            if let Some(window) = windows.get_mut(index) {
                *window = sum;
            }
        }
        let mut sum = [0.0; C];
        for (x, window) in (left + radius..).zip(windows).skip(1) {
            sum = add(sum, columns.get(x));
            *window = add(*window, Some(&sum));
        }
    }
}
