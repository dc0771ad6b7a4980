//! The float box blur's sums across. The order within a block is fixed, so lanes cannot share one.
//! Three or four channels fill a short vector. With fewer, a row that has enough blocks is
//! transposed, to give each lane some of its own.

use super::Layout;
use super::sample::with_count;
use crate::math::lanes::{Floats, MAX_LANES, Simd, apart, lanes};

/// A row goes through all its steps at least this many samples at a time, within the nearest cache.
const PIECE: usize = 256;
/// The same for each lane of a transposed row.
const LANE_PIECE: usize = 48;

#[derive(Clone, Copy)]
pub(super) struct Across {
    channels: usize,
    /// The box's width, cut to what can lie inside the image.
    width: usize,
    is_transposed: bool,
    /// The samples to sum at once: whole blocks, and whole vectors.
    pub piece: usize,
}

impl Across {
    pub fn new(layout: Layout, radius: usize, lanes: usize) -> Self {
        let (channels, width) = (layout.channels.count(), 2 * radius + 1);
        let is_transposed = channels <= 2 && lanes * width <= layout.size.width() as usize * 2;
        let blocks = if is_transposed || channels == 3 { lanes } else { lanes.div_ceil(channels) };
        let least = if is_transposed { LANE_PIECE * lanes } else { PIECE };
        Self {
            channels,
            width,
            is_transposed,
            piece: least.next_multiple_of(blocks * width * channels),
        }
    }

    /// How far the columns and windows may be touched past a row, and the room to transpose in.
    pub fn room(layout: Layout, radius: usize) -> [usize; 2] {
        let block = (2 * radius + 1) * layout.channels.count();
        if !Self::new(layout, radius, 4).is_transposed {
            return [2 * block + MAX_LANES, 0];
        }
        let most = (MAX_LANES * block).min(8 * layout.row_len());
        [2 * block + most + 2 * MAX_LANES, 3 * most + 2 * MAX_LANES * (LANE_PIECE + MAX_LANES)]
    }

    /// Sums `len` windows from `columns`, which start half a box before the first.
    #[inline(always)]
    pub fn sum<S: Simd>(
        self,
        simd: S,
        columns: &[f32],
        len: usize,
        room: &mut [f32],
        windows: &mut [f32],
    ) {
        with_count!(self.channels, C => if C > 2 || !self.is_transposed {
            sum_untransposed::<C>(columns, self.width, len / C, windows);
        } else {
            apart(simd, #[inline(always)] || if const { lanes::<S>() == 16 } {
                self.sum_transposed::<S, C, 16>(simd, columns, len, room, windows);
            } else if const { lanes::<S>() == 8 } {
                self.sum_transposed::<S, C, 8>(simd, columns, len, room, windows);
            } else {
                self.sum_transposed::<S, C, 4>(simd, columns, len, room, windows);
            });
        })
    }

    #[inline(always)]
    fn sum_transposed<S: Simd, const C: usize, const L: usize>(
        self,
        simd: S,
        columns: &[f32],
        len: usize,
        room: &mut [f32],
        windows: &mut [f32],
    ) {
        let each = len.div_ceil(L).next_multiple_of(self.width * C);
        let reach = (each + (self.width - 1) * C).next_multiple_of(L);
        let (lane_columns, lane_windows) = room.as_chunks_mut::<L>().0.split_at_mut(reach);
        for (at, square) in (0..).step_by(L).zip(lane_columns.as_chunks_mut::<L>().0) {
            transpose::<S, L>(simd, (&columns[at..], each), (square.as_flattened_mut(), L));
        }
        sum_blocks::<C, L>(
            lane_columns.as_chunks().0,
            self.width,
            each / C,
            lane_windows.as_chunks_mut().0,
        );
        // The last square may pass into the next lane's windows, so it goes first.
        for at in (0..each).step_by(L).rev() {
            transpose::<S, L>(
                simd,
                (lane_windows[at..at + L].as_flattened(), L),
                (&mut windows[at..], each),
            );
        }
    }
}

/// Copies a square of samples, between rows with these strides.
#[inline(always)]
fn transpose<S: Simd, const L: usize>(
    simd: S,
    (from, from_stride): (&[f32], usize),
    (to, to_stride): (&mut [f32], usize),
) {
    let mut square = [Floats::splat(simd, 0.0); L];
    for (y, row) in square.iter_mut().enumerate() {
        *row = Floats::load(simd, &from[y * from_stride..]);
    }
    for (y, row) in Floats::interleaved(square).iter().enumerate() {
        row.store(&mut to[y * to_stride..]);
    }
}

#[inline(never)]
fn sum_untransposed<const C: usize>(
    columns: &[f32],
    width: usize,
    pixels: usize,
    windows: &mut [f32],
) {
    let (columns, windows) =
        (columns.as_chunks().0.as_chunks().0, windows.as_chunks_mut().0.as_chunks_mut().0);
    sum_blocks::<C, 1>(columns, width, pixels, windows);
}

/// A pixel has `C` channels, in `L` lanes.
#[inline(always)]
fn sum_blocks<const C: usize, const L: usize>(
    columns: &[[[f32; L]; C]],
    width: usize,
    pixels: usize,
    windows: &mut [[[f32; L]; C]],
) {
    let add = {
        #[inline(always)]
        |mut sum: [[f32; L]; C], term: &[[f32; L]; C]| {
            for (sum, term) in sum.as_flattened_mut().iter_mut().zip(term.as_flattened()) {
                *sum += term;
            }
            sum
        }
    };
    for left in (0..pixels).step_by(width) {
        let ((before, after), windows) =
            (columns[left..left + 2 * width - 1].split_at(width), &mut windows[left..left + width]);
        let mut sum = [[0.0; L]; C];
        for (window, column) in windows.iter_mut().zip(before).rev() {
            sum = add(sum, column);
            *window = sum;
        }
        let mut sum = [[0.0; L]; C];
        for (window, column) in windows[1..].iter_mut().zip(after) {
            sum = add(sum, column);
            *window = add(*window, &sum);
        }
    }
}
