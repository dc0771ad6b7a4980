//! The 3x3 box blur of bytes, which is short enough to sum straight from the image in registers.
//!
//! Each pair of bytes is summed as one 16-bit number, and its high byte apart. The sums of the low
//! bytes are then the difference, so nothing is ever widened.

use super::bands::{Band, Bands, Scratch};
use super::box_integer::covered;
use super::sample::multiply_high;
use super::{Depth, Image, Layout};
use crate::math::lanes::Simd;
use crate::math::prefetch::{AHEAD, prefetch};
use fearless_simd::{dispatch, prelude::*};

/// Rows that are made together, and share their sums across.
const ROWS: usize = 4;

pub(super) fn serves(layout: Layout, width: u32) -> bool {
    width == 3
        && layout.depth == Depth::U8
        && !layout.channels.has_alpha()
        && layout.row_len() >= 64 + 8
}

pub(super) fn blur(bands: Bands<'_>, source: Image<'_>) {
    bands.run(ROWS, |level, mut band, mut scratch: Scratch<'_>| {
        let [zeros, spare @ ..] = [(); ROWS].map(|()| scratch.take(source.layout.row_len()));
        zeros.fill(0);
        dispatch!(level, simd => blur_band(simd, source, (zeros, spare), &mut band));
    });
}

/// Which neighbour a vector's first or last pixel lacks.
#[derive(Clone, Copy, PartialEq)]
enum Edge {
    Left,
    None,
    Right,
}

struct Rows<'a> {
    sources: [&'a [u8]; ROWS + 2],
    targets: [&'a mut [u8]; ROWS],
    /// For each target, half the count and 65,536 over it: inside, then at an edge.
    divisors: [[[u16; 2]; 2]; ROWS],
    channels: usize,
    len: usize,
}

#[inline(always)]
fn load<S: Simd>(simd: S, row: &[u8], at: usize) -> S::u16s {
    S::u8s::from_slice(simd, &row[at..at + S::u8s::LEN]).bitcast()
}

impl Rows<'_> {
    #[inline(always)]
    fn blur_vector<S: Simd>(&mut self, simd: S, at: usize, edge: Edge) {
        let (bytes, step) = (S::u8s::LEN, self.channels);
        let places = S::u8s::from_fn(
            simd,
            #[inline(always)]
            |byte| byte as u8,
        );
        // Places past the vector give zero.
        let beside = if edge == Edge::Left { places - step as u8 } else { places + step as u8 };
        let mut across = [[S::u16s::splat(simd, 0); 2]; ROWS + 2];
        let [before, after] =
            [Edge::Left, Edge::Right].map(|end| if edge == end { 0 } else { step });
        for (index, (sums, row)) in across.iter_mut().zip(self.sources).enumerate() {
            // Rows that are seen to have one length need one bounds check between them.
            let row = &row[..self.len][at - before..][..before + bytes + after];
            if index >= 2 {
                prefetch(row, AHEAD);
            }
            let middle = load(simd, row, before);
            let left = if edge == Edge::Left {
                middle.swizzle_dyn_precise(beside)
            } else {
                load(simd, row, 0)
            };
            let right = if edge == Edge::Right {
                middle.swizzle_dyn_precise(beside)
            } else {
                load(simd, row, before + after)
            };
            *sums = [left + middle + right, (left >> 8) + (middle >> 8) + (right >> 8)];
        }
        let beside: S::u16s = beside.bitcast();
        for row in 0..ROWS {
            let high = across[row][1] + across[row + 1][1] + across[row + 2][1];
            let mut halves =
                [across[row][0] + across[row + 1][0] + across[row + 2][0] - (high << 8), high];
            for (half, shift) in halves.iter_mut().zip([0, 8]) {
                let [inside, outer] = self.divisors[row];
                let [mut rounder, mut factor] =
                    [S::u16s::splat(simd, inside[0]), S::u16s::splat(simd, inside[1])];
                if edge != Edge::None {
                    let lacks = (beside >> shift & 255).simd_ge(bytes as u16);
                    rounder = lacks.select(S::u16s::splat(simd, outer[0]), rounder);
                    factor = lacks.select(S::u16s::splat(simd, outer[1]), factor);
                }
                *half = multiply_high::<S>(*half + rounder, factor);
            }
            let target = &mut self.targets[row][..self.len][at..at + bytes];
            prefetch(target, AHEAD);
            // A shift here would keep the compiler from finding the one instruction above.
            (halves[0] | halves[1].swizzle_dyn_within_blocks((places ^ 1) & 15))
                .to_bytes()
                .store_slice(target);
        }
    }
}

/// The rows past the band's end go to the `spare` ones.
#[inline(always)]
fn blur_band<S: Simd>(
    simd: S,
    source: Image<'_>,
    (zeros, mut spare): (&[u8], [&mut [u8]; ROWS - 1]),
    band: &mut Band<'_>,
) {
    let (len, channels, height) = (zeros.len(), source.layout.channels.count(), source.height());
    // Counts up to 9 leave so small an excess in the factor that every quotient is exact.
    let by_rows = [1u32, 2, 3].map(|rows| {
        [3 * rows, 2 * rows].map(|count| [count as u16 / 2, 65_536u32.div_ceil(count) as u16])
    });
    for top in band.rows.clone().step_by(ROWS) {
        let mut targets = band.rows_from::<ROWS>(top);
        for (target, spare) in targets[1..].iter_mut().zip(&mut spare) {
            if target.is_empty() {
                *target = spare;
            }
        }
        let (mut sources, mut divisors) = ([zeros; ROWS + 2], [by_rows[2]; ROWS]);
        for (index, row) in sources.iter_mut().enumerate() {
            let y = (top + index).wrapping_sub(1);
            *row = &if y < height { source.row(y) } else { zeros }[..len];
        }
        for (index, divisors) in divisors.iter_mut().enumerate() {
            *divisors = by_rows[covered((top + index).min(height - 1), 1, height) - 1];
        }
        let [a, b, c, d] = targets;
        let targets = [&mut a[..len], &mut b[..len], &mut c[..len], &mut d[..len]];
        let (bytes, skew) = (S::u8s::LEN, targets[0].as_ptr().addr() % S::u8s::LEN);
        let mut rows = Rows { sources, targets, divisors, channels, len };
        rows.blur_vector(simd, 0, Edge::Left);
        // In a long row, one more vector is a small price for stores that lie within a cache line.
        let mut at =
            if len >= 16 * bytes && skew + channels <= bytes { bytes - skew } else { bytes };
        let last = len - bytes;
        while at < last {
            rows.blur_vector(simd, at.min(last - channels), Edge::None);
            at += bytes;
        }
        rows.blur_vector(simd, last, Edge::Right);
    }
}
