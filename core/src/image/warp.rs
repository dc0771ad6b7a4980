//! Rotation and resizing, by reading the source for each pixel of the target.
//!
//! A run of pixels goes through three loops: vectors find the places, scalar loads fetch them,
//! and vectors blend them. Where they can, [`Windows`] do without the scalar loads.

use super::bands::{Band, Bands};
use super::sample::{with_count, with_sample};
use super::warp_blend::blend;
use super::warp_window::{BLOCK, Windows, draw};
use super::{Image, Sample, Warp, warp_floats};
use crate::SimdLevel;
use crate::math::lanes::{Floats, Simd, Uints, lanes};
use crate::math::prefetch::{prefetch, prefetch_part};
use fearless_simd::{Level, dispatch, prelude::*};

/// The longest run.
pub(super) const RUN: usize = 128;
/// A turned image is read across its rows, which no CPU foresees, so each read prefetches what
/// this many rows further down will need: for single pixels, and for the faster windows.
const ROWS_AHEAD: [f32; 2] = [3.0, 14.0];
/// It is also drawn in strips about this many pixels wide, to keep its reads in the cache.
const STRIP: usize = 4 * RUN;

/// Where a run reads.
#[repr(C, align(64))]
pub(super) struct Places {
    /// The byte within its row, and the row, of the pixel or of the top left of four.
    pub x: [u32; RUN],
    pub y: [u32; RUN],
    pub right: [f32; RUN],
    pub down: [f32; RUN],
    /// All ones, or zero where the pixel is to be zero.
    keep: [u32; RUN],
}

/// For each place of a run, the `N` words that start at a pixel.
#[repr(align(64))]
pub(super) struct Records<const N: usize>(pub [[f32; N]; RUN]);

#[derive(PartialEq)]
enum Coverage {
    None,
    Some,
    All,
}

/// The pixel at or before a place, and the share of the next one.
#[inline(always)]
fn locate<S: Simd>(place: Floats<S>, side: usize, bilinear: bool) -> (Uints<S>, Floats<S>) {
    let place = place.max(0.0).min(side as f32 - 1.0);
    let pixel = if bilinear {
        place.truncate().min(side.max(2) as u32 - 2)
    } else {
        (place + 0.5).truncate()
    };
    (pixel, place - pixel.to_float())
}

#[inline(always)]
fn find_places<S: Simd, const BILINEAR: bool>(
    simd: S,
    source: Image<'_>,
    warp: &Warp,
    left: usize,
    y: usize,
    count: usize,
    places: &mut Places,
) -> Coverage {
    let start = warp.origin + warp.step_y * (y as f32 - warp.middle.y);
    let (mut inside_count, pixel_bytes) =
        (0, (source.layout.channels.count() * source.layout.depth.bytes()) as u32);
    // A copy, which the stores below cannot be taken to change.
    let warp = *warp;
    for at in (0..count.min(RUN)).step_by(lanes::<S>()) {
        let along = (Uints::indices(simd) + (left + at) as u32).to_float() - warp.middle.x;
        let (x, y) = (along * warp.step_x.x + start.x, along * warp.step_x.y + start.y);
        let inside = x.ge(-0.5)
            & x.lt(source.width() as f32 - 0.5)
            & y.ge(-0.5)
            & y.lt(source.height() as f32 - 0.5);
        let ((x, right), (y, down)) =
            (locate(x, source.width(), BILINEAR), locate(y, source.height(), BILINEAR));
        (x * pixel_bytes).store(&mut places.x[at..]);
        y.store(&mut places.y[at..]);
        if BILINEAR {
            right.store(&mut places.right[at..]);
            down.store(&mut places.down[at..]);
        }
        Uints::splat(simd, u32::MAX)
            .only(inside, if warp.clips != 0 { 0 } else { u32::MAX })
            .store(&mut places.keep[at..]);
        inside_count += inside.bits().count_ones() as usize;
    }
    match inside_count {
        _ if warp.clips == 0 || inside_count == count.next_multiple_of(lanes::<S>()) => {
            Coverage::All
        }
        0 => Coverage::None,
        _ => Coverage::Some,
    }
}

pub(super) fn warp(bands: Bands<'_>, source: Image<'_>, warp: &Warp) {
    let layout = source.layout;
    let band_of = with_sample!(layout.depth, T => with_count!(layout.channels.count(), C => {
        const BYTES: usize = size_of::<T>() * C;
        warp_band::<T, C, BYTES, { BYTES.div_ceil(4).next_power_of_two() }, { BYTES.div_ceil(2).next_power_of_two() }> as fn(Level, Image<'_>, &Warp, Band<'_>)
    }));
    bands.run(BLOCK, |level, band, _| band_of(level, source, warp, band));
}

/// `N` words hold a pixel, and `PAIR` hold two.
fn warp_band<T: Sample, const C: usize, const BYTES: usize, const N: usize, const PAIR: usize>(
    level: Level,
    source: Image<'_>,
    warp: &Warp,
    mut band: Band<'_>,
) {
    let mut places =
        Places { x: [0; RUN], y: [0; RUN], right: [0.0; RUN], down: [0.0; RUN], keep: [0; RUN] };
    let (mut taps, mut blended) =
        ([(); 2].map(|()| Records([[0.0; PAIR]; RUN])), Records([[0.0; N]; RUN]));
    let width = band.row::<u8>(band.rows.start).len() / BYTES;
    let [ahead, window_ahead] = ROWS_AHEAD.map(|rows| warp.step_y * rows).map(|ahead| {
        (ahead.y as isize)
            .wrapping_mul(source.stride as isize)
            .wrapping_add(ahead.x as isize * BYTES as isize) as usize
    });
    let windows = Windows::new(SimdLevel(level).lanes(), source, warp);
    // An upright image is read in order, and is best written in order too.
    let (strip, next_run) = if warp.step_x.y == 0.0 {
        (width, 2 * RUN * BYTES)
    } else {
        (STRIP * if windows.is_some() { BYTES.max(2) } else { 1 }, band.stride.wrapping_mul(BLOCK))
    };
    let mut draw_run = |left: usize, y: usize, target: &mut [[u8; BYTES]]| {
        let coverage = places_of(level, source, warp, left, y, target.len(), &mut places);
        if coverage == Coverage::None {
            return target.fill([0; BYTES]);
        }
        if warp.bilinear == 0 {
            fetch_nearest(&source, &places, ahead, target);
        } else if BYTES == 16 && warp_floats::serves(source.layout) {
            prefetch_part(target, next_run);
            dispatch!(level, _ => warp_floats::blend(&source, &places, ahead, target.as_flattened_mut().as_chunks_mut().0));
        } else {
            prefetch_part(target, next_run);
            fetch_pairs(&source, &places, ahead, target.len(), &mut taps);
            dispatch!(level, simd => {
                blend::<_, T, C, N, PAIR>(simd, source, &places, target.len(), &taps, &mut blended);
                pack_pixels(simd, &blended, target);
            });
        }
        if coverage == Coverage::Some {
            target
                .iter_mut()
                .zip(&places.keep)
                .filter(|(_, keep)| **keep == 0)
                .for_each(|(pixel, _)| *pixel = [0; BYTES]);
        }
    };
    for columns in (0..width).step_by(strip).map(|left| left..width.min(left + strip)) {
        for top in band.rows.clone().step_by(BLOCK) {
            let rows = top..band.rows.end.min(top + BLOCK);
            let seen = warp.seen(source.layout.size, &columns, &rows);
            for unseen in [columns.start..seen.start, seen.end..columns.end] {
                for y in rows.clone().filter(|_| !unseen.is_empty()) {
                    band.row::<u8>(y)[unseen.start * BYTES..unseen.end * BYTES].fill(0);
                }
            }
            let columns = seen;
            let mut inner = columns.end..columns.end;
            if let Some(windows) =
                windows.filter(|_| BYTES <= 4 && rows.len() == BLOCK && !columns.is_empty())
            {
                inner = windows.inner(&columns, top);
                let (plan, place) =
                    ((*warp, windows, [window_ahead, next_run]), (inner.clone(), top));
                dispatch!(level, simd => if warp.bilinear == 0 {
                    draw::<_, T, C, BYTES, false>(simd, source, plan, place, band.rows_from(top));
                } else {
                    draw::<_, T, C, BYTES, true>(simd, source, plan, place, band.rows_from(top));
                });
            }
            for outer in [columns.start..inner.start, inner.end..columns.end] {
                for left in outer.clone().step_by(RUN) {
                    for y in rows.clone() {
                        draw_run(
                            left,
                            y,
                            &mut band.row::<u8>(y).as_chunks_mut().0
                                [left..outer.end.min(left + RUN)],
                        );
                    }
                }
            }
        }
    }
}

#[inline(never)]
fn places_of(
    level: Level,
    source: Image<'_>,
    warp: &Warp,
    left: usize,
    y: usize,
    count: usize,
    places: &mut Places,
) -> Coverage {
    if warp.bilinear == 0 {
        dispatch!(level, simd => find_places::<_, false>(simd, source, warp, left, y, count.min(RUN), places))
    } else {
        dispatch!(level, simd => find_places::<_, true>(simd, source, warp, left, y, count.min(RUN), places))
    }
}

#[inline(never)]
fn fetch_nearest<const BYTES: usize>(
    source: &Image<'_>,
    places: &Places,
    ahead: usize,
    target: &mut [[u8; BYTES]],
) {
    let Image { bytes, stride, .. } = *source;
    for ((pixel, &x), &y) in target.iter_mut().zip(&places.x).zip(&places.y) {
        let at = y as usize * stride + x as usize;
        prefetch(bytes, at.wrapping_add(ahead));
        pixel.copy_from_slice(&bytes[at..][..BYTES]);
    }
}

/// Copies each pixel with its right neighbour in one move, from its row and from the next.
#[inline(never)]
fn fetch_pairs<const PAIR: usize>(
    source: &Image<'_>,
    places: &Places,
    ahead: usize,
    count: usize,
    [above, below]: &mut [Records<PAIR>; 2],
) {
    // Two views of one length need one bounds check between them.
    let lower = &source.bytes[if source.height() > 1 { source.stride } else { 0 }..];
    let (upper, stride) = (&source.bytes[..lower.len()], source.stride);
    let whole = lower.len().saturating_sub(4 * PAIR - 1);
    for index in 0..count.min(RUN) {
        let (at, above, below) = (
            places.y[index] as usize * stride + places.x[index] as usize,
            &mut above.0[index],
            &mut below.0[index],
        );
        prefetch(lower, at.wrapping_add(ahead));
        if at < whole {
            *above = bytemuck::pod_read_unaligned(&upper[at..at + 4 * PAIR]);
            *below = bytemuck::pod_read_unaligned(&lower[at..at + 4 * PAIR]);
        } else {
            copy_rest(&upper[at..], above);
            copy_rest(&lower[at..], below);
        }
    }
}

#[cold]
fn copy_rest(rest: &[u8], record: &mut [f32]) {
    bytemuck::cast_slice_mut(record)[..rest.len()].copy_from_slice(rest);
}

/// Drops the spare bytes of each record.
#[inline(always)]
fn pack_pixels<S: Simd, const BYTES: usize, const N: usize>(
    simd: S,
    records: &Records<N>,
    target: &mut [[u8; BYTES]],
) {
    let (from, len): (&[u8], _) = (bytemuck::cast_slice(&records.0), S::u8s::LEN);
    let (each, to) = (len / (4 * N), target.as_flattened_mut());
    let kept = S::u8s::from_fn(
        simd,
        #[inline(always)]
        |byte| (byte / BYTES * 4 * N + byte % BYTES).min(len - 1) as u8,
    );
    // A vector's spare end is overwritten by the next.
    let mut done = 0;
    while let Some(to) = to.get_mut(done * BYTES..done * BYTES + len) {
        S::u8s::from_slice(simd, &from[done * 4 * N..][..len]).swizzle_dyn(kept).store_slice(to);
        done += each;
    }
    for (pixel, record) in target[done..].iter_mut().zip(&records.0[done..]) {
        pixel.copy_from_slice(&bytemuck::cast_slice(record)[..BYTES]);
    }
}
