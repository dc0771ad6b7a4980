//! A warp's inner pixels, for the widest vectors and pixels of up to four bytes.
//!
//! Unless the image shrinks, a block of 4x4 pixels reads within 7x7 of the source. That window
//! fits a few registers, so permutations fetch every tap, and no pixel needs a load of its own.

use super::warp_blend::blend_vector;
use super::{Image, Sample, Warp};
use crate::math::lanes::{Floats, Simd, Uints, lanes};
use crate::math::prefetch::prefetch;
use core::ops::Range;
use fearless_simd::{prelude::*, u8x16, u8x32};

/// The side of a block.
pub(super) const BLOCK: usize = 4;
/// Two blocks are stored together.
const GROUP: usize = 2 * BLOCK;
const WINDOW: usize = 7;
const FRACTION: u32 = 32;

/// Where each block's window starts along one axis of the source, in fixed point.
#[derive(Clone, Copy)]
struct Axis {
    origin: i64,
    steps: [i64; 2],
    /// The last start from which a window lies inside the source.
    last: i64,
}

impl Axis {
    fn new(warp: &Warp, axis: usize, last: i64) -> Option<Self> {
        let [origin, across, down] =
            [warp.origin, warp.step_x, warp.step_y].map(|vector| f64::from(vector[axis]));
        // From a block's middle. The margin covers the rounding of each pixel's own place.
        let reach = 1.5 * (across.abs() + down.abs()) + 0.1;
        let middle = origin
            + across * f64::from(1.5 - warp.middle.x)
            + down * f64::from(1.5 - warp.middle.y);
        let fixed = |value: f64| (value * (1u64 << FRACTION) as f64) as i64;
        (reach < 2.4).then(|| Self {
            origin: fixed(middle - reach),
            steps: [across, down].map(fixed),
            last,
        })
    }

    #[inline(always)]
    fn start(&self, left: usize, top: usize) -> i64 {
        (self.origin + self.steps[0] * left as i64 + self.steps[1] * top as i64) >> FRACTION
    }
}

const fn row_bytes(pixel_bytes: usize) -> usize {
    if pixel_bytes > 2 { 32 } else { 16 }
}

#[derive(Clone, Copy)]
pub(super) struct Windows([Axis; 2]);

impl Windows {
    pub fn new(lanes: usize, source: Image<'_>, warp: &Warp) -> Option<Self> {
        let pixel_bytes = source.layout.channels.count() * source.layout.depth.bytes();
        let columns = row_bytes(pixel_bytes).div_ceil(pixel_bytes);
        let x = Axis::new(warp, 0, source.width() as i64 - columns as i64)?;
        let y = Axis::new(warp, 1, source.height() as i64 - WINDOW as i64)?;
        (lanes == BLOCK * BLOCK && pixel_bytes <= 4).then_some(Self([x, y]))
    }

    /// The whole groups among some columns whose windows all lie inside the source.
    #[inline(always)]
    pub fn inner(&self, columns: &Range<usize>, top: usize) -> Range<usize> {
        let inside =
            |left| self.0.iter().all(|axis| (0..=axis.last).contains(&axis.start(left, top)));
        let mut groups = (0..columns.len() / GROUP)
            .map(|group| columns.start + group * GROUP)
            .filter(|&left| inside(left) && inside(left + GROUP - BLOCK));
        match groups.next() {
            Some(first) => first..groups.next_back().unwrap_or(first) + GROUP,
            None => columns.end..columns.end,
        }
    }
}

/// The rows of a window, end to end.
struct Window<S: Simd, const BYTES: usize>([S::u8s; 4]);

impl<S: Simd, const BYTES: usize> Window<S, BYTES> {
    #[inline(always)]
    fn load(simd: S, bytes: &[u8], stride: usize) -> Self {
        let bytes = &bytes[..(WINDOW - 1) * stride + row_bytes(BYTES)];
        // SAFETY: no row is past the last, whose end the line above has checked.
        #[allow(unsafe_code)]
        let row = |y: usize| unsafe {
            bytes.get_unchecked(y.min(WINDOW - 1) * stride..).get_unchecked(..row_bytes(BYTES))
        };
        let mut vectors = [S::u8s::splat(simd, 0); 4];
        for (index, vector) in vectors.iter_mut().enumerate() {
            let mut halves = [u8x32::splat(simd, 0); 2];
            for (half, y) in halves.iter_mut().zip([2 * index, 2 * index + 1]) {
                *half = if BYTES > 2 {
                    u8x32::from_slice(simd, row(y))
                } else {
                    u8x16::from_slice(simd, row(2 * y))
                        .combine(u8x16::from_slice(simd, row(2 * y + 1)))
                };
            }
            *vector = S::u8s::from_slice(simd, halves[0].combine(halves[1]).as_slice());
        }
        Self(vectors)
    }

    /// The four bytes at each lane's places.
    #[inline(always)]
    fn words(&self, places: S::u8s) -> Uints<S> {
        let early = self.0[0].concat_swizzle_dyn(self.0[1], places);
        if BYTES <= 2 {
            return Uints(early.bitcast());
        }
        // Only this width runs here, and its permutation ignores the top bit.
        let (late, places) =
            (self.0[2].concat_swizzle_dyn(self.0[3], places), Uints::<S>(places.bitcast()));
        Uints::<S>(late.bitcast()).only(places.gt(i32::MAX as u32), Uints(early.bitcast()))
    }
}

/// Draws `columns`, which [`Windows::inner`] gave, of the four rows from `top` on.
#[inline(always)]
pub(super) fn draw<S: Simd, T: Sample, const C: usize, const BYTES: usize, const BILINEAR: bool>(
    simd: S,
    source: Image<'_>,
    (warp, windows, [ahead, target_ahead]): (Warp, Windows, [usize; 2]),
    (columns, top): (Range<usize>, usize),
    mut rows: [&mut [u8]; BLOCK],
) {
    if lanes::<S>() != BLOCK * BLOCK {
        // `Windows::new` has ruled this out, and saying so leaves no code for it.
        return;
    }
    let (lane, stride, row_len) = (Uints::indices(simd), source.stride, row_bytes(BYTES));
    let down = ((lane >> 2) + top as u32).to_float() - warp.middle.y;
    let (start_x, start_y) =
        (down * warp.step_y.x + warp.origin.x, down * warp.step_y.y + warp.origin.y);
    let mut along = ((lane & 3) + columns.start as u32).to_float() - warp.middle.x;
    let low_bytes = S::u8s::from_fn(
        simd,
        #[inline(always)]
        |byte| byte as u8 & 12,
    );
    let in_word = S::u8s::from_fn(
        simd,
        #[inline(always)]
        |byte| byte as u8 & 3,
    );
    // From two blocks to two of their rows, without the spare bytes of each word.
    let to_rows = S::u8s::from_fn(
        simd,
        #[inline(always)]
        |byte| {
            let (pixel, row) = (byte % 32 / BYTES % 8, byte / 32);
            (pixel / 4 * 64 + row * 16 + pixel % 4 * 4 + byte % 32 % BYTES) as u8
        },
    );
    for left in columns.step_by(GROUP) {
        let mut blocks = [lane; 2];
        for (block, left) in blocks.iter_mut().zip([left, left + BLOCK]) {
            let corner =
                [windows.0[0].start(left, top) as usize, windows.0[1].start(left, top) as usize];
            let at = corner[1] * stride + corner[0] * BYTES;
            (0..BYTES).for_each(|y| prefetch(source.bytes, ahead.wrapping_add(at + y * stride)));
            let window = Window::<S, BYTES>::load(simd, &source.bytes[at..], stride);
            let (x, y) = (along * warp.step_x.x + start_x, along * warp.step_x.y + start_y);
            along = along + BLOCK as f32;
            let (column, row): (Floats<S>, _) = if BILINEAR { (x, y) } else { (x + 0.5, y + 0.5) };
            let (column, row) = (column.truncate(), row.truncate());
            let first = (corner[1] * row_len + corner[0] * BYTES) as u32;
            let place = row * row_len as u32 + column * BYTES as u32 - first;
            let places = place.0.to_bytes().swizzle_dyn_within_blocks(low_bytes) + in_word;
            if !BILINEAR {
                *block = window.words(places);
                continue;
            }
            let (above, below) = (window.words(places), window.words(places + row_len as u8));
            let taps = if BYTES <= 2 {
                [above, above >> (8 * BYTES as u32), below, below >> (8 * BYTES as u32)]
            } else {
                [
                    above,
                    window.words(places + BYTES as u8),
                    below,
                    window.words(places + (row_len + BYTES) as u8),
                ]
            };
            let shares = [x - column.to_float(), y - row.to_float()];
            [*block] = blend_vector::<S, T, C, 1>(
                source.layout.channels,
                shares,
                #[inline(always)]
                |_| taps,
            );
        }
        for (pair, rows) in rows.as_chunks_mut::<2>().0.iter_mut().enumerate() {
            let both = blocks[0]
                .0
                .to_bytes()
                .concat_swizzle_dyn(blocks[1].0.to_bytes(), to_rows + 32 * pair as u8);
            for (row, half) in rows.iter_mut().zip(both.as_slice().chunks_exact(32)) {
                prefetch(row, target_ahead.wrapping_add(left * BYTES));
                row[left * BYTES..][..GROUP * BYTES].copy_from_slice(&half[..GROUP * BYTES]);
            }
        }
    }
}
