//! The 3x3 box blur of bytes, which is short enough to sum straight from the image in registers.
//!
//! Each pair of bytes is summed as one 16-bit number, and its high byte apart. The sums of the low
//! bytes are then the difference, so nothing is ever widened.

use super::bands::{Band, Bands, Scratch};
use super::box_integer::covered;
use super::sample::{earlier, multiply_high, with_count};
use super::{Depth, Image, Layout};
use crate::math::lanes::{Simd, apart};
use crate::math::prefetch::{AHEAD, prefetch};
use fearless_simd::{dispatch, prelude::*};

/// Rows that are made together, and share their loads.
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
        dispatch!(level, simd => with_count!(source.layout.channels.count(), C => apart(simd, #[inline(always)] || blur_band::<_, C>(simd, source, (zeros, spare), &mut band))));
    });
}

/// For each target row, the sums down of a vector's even bytes and of its odd ones.
type Columns<S> = [[<S as Simd>::u16s; 2]; ROWS];

/// Rows of `C` channels. They are seen to have one length, so they share their bounds checks.
struct Rows<'a, const C: usize> {
    sources: [&'a [u8]; ROWS + 2],
    targets: [&'a mut [u8]; ROWS],
    /// For each target, half the count and 65,536 over it: inside, then at an edge.
    divisors: [[[u16; 2]; 2]; ROWS],
    len: usize,
}

#[inline(always)]
fn places<S: Simd>(simd: S) -> S::u8s {
    S::u8s::from_fn(
        simd,
        #[inline(always)]
        |byte| byte as u8,
    )
}

impl<const C: usize> Rows<'_, C> {
    #[inline(always)]
    fn sum_down<S: Simd>(
        &self,
        simd: S,
        at: usize,
        arrange: impl Fn(S::u8s) -> S::u8s,
    ) -> Columns<S> {
        let mut pairs = [S::u16s::splat(simd, 0); ROWS + 2];
        for (index, (pairs, row)) in pairs.iter_mut().zip(self.sources).enumerate() {
            let bytes = &row[..self.len][at..at + S::u8s::LEN];
            if index >= 2 {
                prefetch(bytes, AHEAD);
            }
            *pairs = arrange(S::u8s::from_slice(simd, bytes)).bitcast();
        }
        let mut columns = [[pairs[0]; 2]; ROWS];
        for (row, columns) in columns.iter_mut().enumerate() {
            // Two rows share the sum of two.
            let [a, b, c] = [pairs[row | 1], pairs[(row | 1) + 1], pairs[row + row % 2 * 2]];
            let odd = (a >> 8) + (b >> 8) + (c >> 8);
            *columns = [a + b + c - (odd << 8), odd];
        }
        columns
    }

    /// The sums of the vector that ends at `end`, with zeros outside the row.
    #[inline(always)]
    fn sum_down_to<S: Simd>(&self, simd: S, end: usize) -> Columns<S> {
        let inside = end.max(S::u8s::LEN).min(self.len);
        let from = places(simd) + end.wrapping_sub(inside) as u8;
        self.sum_down(
            simd,
            inside - S::u8s::LEN,
            #[inline(always)]
            |bytes| bytes.swizzle_dyn_precise(from),
        )
    }

    /// Makes the vector at `at` from the sums a pixel further on, and the vector of sums before.
    #[inline(always)]
    fn finish<S: Simd, const IS_OUTER: bool>(
        &mut self,
        simd: S,
        at: usize,
        [before, latest]: [&Columns<S>; 2],
    ) {
        let (bytes, places) = (S::u8s::LEN, places(simd));
        for row in 0..ROWS {
            let [before, latest] = [before[row], latest[row]];
            let mut means = latest;
            for (half, mean) in means.iter_mut().enumerate() {
                let (other, by) = ((half + C) % 2, (C + 1 - half) / 2);
                let sum = latest[half]
                    + earlier(before[other], latest[other], by)
                    + earlier(before[half], latest[half], C);
                let [inside, outer] = self.divisors[row];
                let [mut rounder, mut factor] =
                    [S::u16s::splat(simd, inside[0]), S::u16s::splat(simd, inside[1])];
                if IS_OUTER {
                    let place = places.bitcast::<S::u16s>() >> (8 * half as u32) & 255;
                    let inner = [C.saturating_sub(at), (self.len - C - at).min(bytes)];
                    let lacks = place.simd_lt(inner[0] as u16) | place.simd_ge(inner[1] as u16);
                    rounder = lacks.select(S::u16s::splat(simd, outer[0]), rounder);
                    factor = lacks.select(S::u16s::splat(simd, outer[1]), factor);
                }
                *mean = multiply_high::<S>(sum + rounder, factor);
            }
            let target = &mut self.targets[row][..self.len][at..at + bytes];
            prefetch(target, AHEAD);
            // A shift here would keep the compiler from finding the one instruction above.
            (means[0] | means[1].swizzle_dyn_within_blocks((places ^ 1) & 15))
                .to_bytes()
                .store_slice(target);
        }
    }

    #[inline(always)]
    fn blur<S: Simd>(mut self, simd: S) {
        let (bytes, len) = (S::u8s::LEN, self.len);
        // In a long row, one more vector is a small price for stores that lie within a cache line.
        let skew = self.targets[0].as_ptr().addr() % bytes;
        let mut at = if len >= 16 * bytes && skew + C <= bytes { bytes - skew } else { bytes };
        let mut before = self.sum_down_to(simd, at + C);
        while at + C + bytes <= len {
            let latest = self.sum_down(
                simd,
                at + C,
                #[inline(always)]
                |bytes| bytes,
            );
            self.finish::<S, false>(simd, at, [&before, &latest]);
            (before, at) = (latest, at + bytes);
        }
        let last = len - bytes;
        for at in [0, last, at].into_iter().take(2 + usize::from(at < last)) {
            let sums = [&self.sum_down_to(simd, at + C), &self.sum_down_to(simd, at + C + bytes)];
            self.finish::<S, true>(simd, at, sums);
        }
    }
}

/// The rows past the band's end go to the `spare` ones.
#[inline(always)]
fn blur_band<S: Simd, const C: usize>(
    simd: S,
    source: Image<'_>,
    (zeros, mut spare): (&[u8], [&mut [u8]; ROWS - 1]),
    band: &mut Band<'_>,
) {
    let (len, height) = (zeros.len(), source.height());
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
        Rows::<C> { sources, targets, divisors, len }.blur(simd);
    }
}
