//! The bilinear blend of the four pixels that a warp has fetched for each place.

use super::sample::{from_sample_bits, multiply_high, to_sample_bits, unweigh};
use super::warp::{Places, RUN, Records};
use super::{Channels, Depth, Image, Sample};
use crate::math::lanes::{Floats, Simd, Uints, lanes};
use core::ops::{Mul, Sub};
use fearless_simd::prelude::*;

/// Blends the even or the odd bytes of each word, with shares out of 256, to 8.8 fixed point.
#[inline(always)]
fn mix_bytes<S: Simd>(a: S::u16s, b: S::u16s, share: S::u16s) -> S::u16s {
    (a << 8) + (b - a) * share
}

/// Blends two such sums, with a share out of 65,535, and adds the half that rounds.
#[inline(always)]
fn mix_rows<S: Simd>(top: S::u16s, bottom: S::u16s, share: S::u16s) -> S::u16s {
    multiply_high::<S>(top, !share) + multiply_high::<S>(bottom, share) + 129
}

#[inline(always)]
fn in_both_halves<S: Simd>(share: Uints<S>) -> S::u16s {
    (share | (share << 16)).0.bitcast()
}

/// The word of a vector of records that starts at a byte.
#[inline(always)]
fn word_at<S: Simd, const PAIR: usize>(words: &[Floats<S>; PAIR], byte: usize) -> Uints<S> {
    let (low, shift) = (words[byte / 4].to_bits(), 8 * (byte % 4) as u32);
    if shift == 0 {
        low
    } else {
        low >> shift | words[(byte / 4 + 1) % PAIR].to_bits() << (32 - shift)
    }
}

/// One word of each of the four taps. In an image one pixel wide, a pixel is its own neighbour.
#[inline(always)]
fn tap_words<S: Simd, const PAIR: usize>(
    [above, below]: &[[Floats<S>; PAIR]; 2],
    byte: usize,
    pixel: usize,
    narrow: bool,
) -> [Uints<S>; 4] {
    let (a, c) = (word_at(above, byte), word_at(below, byte));
    if narrow {
        [a, a, c, c]
    } else {
        [a, word_at(above, byte + pixel), c, word_at(below, byte + pixel)]
    }
}

/// Bytes without alpha blend in 16 bits, two channels to a lane.
#[inline(always)]
fn blend_bytes<S: Simd, const C: usize>(
    words: [Uints<S>; 4],
    right: Floats<S>,
    down: Floats<S>,
) -> Uints<S> {
    let (right, down) = (
        in_both_halves((right * 256.0 + 0.5).truncate()),
        in_both_halves((down * 65_535.0 + 0.5).truncate()),
    );
    let [a, b, c, d]: [S::u16s; 4] =
        [words[0].0.bitcast(), words[1].0.bitcast(), words[2].0.bitcast(), words[3].0.bitcast()];
    let even = mix_rows::<S>(
        mix_bytes::<S>(a & 255, b & 255, right),
        mix_bytes::<S>(c & 255, d & 255, right),
        down,
    );
    if C == 1 {
        return Uints((even >> 8).bitcast());
    }
    let odd = mix_rows::<S>(
        mix_bytes::<S>(a >> 8, b >> 8, right),
        mix_bytes::<S>(c >> 8, d >> 8, right),
        down,
    );
    Uints(((even >> 8) | (odd & 0xff00)).bitcast())
}

/// The weights of the four taps, for one pixel or a vector of them.
#[inline(always)]
pub(super) fn tap_weights<T: Copy + Mul<Output = T>>(right: T, down: T) -> [T; 4]
where
    f32: Sub<T, Output = T>,
{
    [(1.0 - right) * (1.0 - down), right * (1.0 - down), (1.0 - right) * down, right * down]
}

/// Blends a vector of pixels, given the shares of the right and lower taps. `taps` gives the word
/// of each tap that starts at a byte of its pixel.
#[inline(always)]
pub(super) fn blend_vector<S: Simd, T: Sample, const C: usize, const N: usize>(
    channels: Channels,
    [right, down]: [Floats<S>; 2],
    taps: impl Fn(usize) -> [Uints<S>; 4],
) -> [Uints<S>; N] {
    let (bits, weighted) = (8 * size_of::<T>(), C.is_multiple_of(2) && channels.has_alpha());
    if T::DEPTH == Depth::U8 && !weighted {
        return [blend_bytes::<S, C>(taps(0), right, down); N];
    }
    let mut weights = tap_weights::<Floats<S>>(right, down);
    let (mut words, mut alpha) = ([Uints::splat(right.simd(), 0); N], right);
    for channel in (0..C).rev() {
        let mut terms = weights;
        for (term, word) in terms.iter_mut().zip(taps(channel * bits / 32 * 4)) {
            *term = from_sample_bits::<S, T>(
                word >> (channel * bits % 32) as u32 & (u32::MAX >> (32 - bits)),
            ) * *term;
        }
        let mut sum = (terms[0] + terms[1]) + (terms[2] + terms[3]);
        if weighted && channel == C - 1 {
            (weights, alpha) = (terms, sum);
        } else if weighted {
            sum = unweigh(sum, alpha);
        }
        let word = &mut words[channel * bits / 32 % N];
        *word = *word | to_sample_bits::<S, T>(sum) << (channel * bits % 32) as u32;
    }
    words
}

#[inline(always)]
pub(super) fn blend<S: Simd, T: Sample, const C: usize, const N: usize, const PAIR: usize>(
    simd: S,
    source: Image<'_>,
    places: &Places,
    count: usize,
    taps: &[Records<PAIR>; 2],
    blended: &mut Records<N>,
) {
    for at in (0..count.min(RUN)).step_by(lanes::<S>()) {
        let shares =
            [Floats::load(simd, &places.right[at..]), Floats::load(simd, &places.down[at..])];
        let rows = [
            Floats::load_interleaved::<PAIR>(simd, taps[0].0[at..].as_flattened()),
            Floats::load_interleaved::<PAIR>(simd, taps[1].0[at..].as_flattened()),
        ];
        let words = blend_vector::<S, T, C, N>(
            source.layout.channels,
            shares,
            #[inline(always)]
            |byte| tap_words(&rows, byte, C * size_of::<T>(), source.width() == 1),
        );
        let mut floats = [shares[0]; N];
        for (float, word) in floats.iter_mut().zip(&words) {
            *float = word.bits_as_float();
        }
        Floats::store_interleaved(floats, blended.0[at..].as_flattened_mut());
    }
}
