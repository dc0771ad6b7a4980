//! Filters of one pixel at a time.

use super::bands::{Band, Bands};
use super::sample::{Alpha, load, store, with_sample};
use super::{Depth, Image, Sample, Transfer};
use crate::math::color::{linear_to_srgb, srgb_to_linear};
use crate::math::lanes::{Floats, MAX_LANES, Simd, lanes};
use fearless_simd::{Level, dispatch, prelude::*};

/// Samples that are converted at a time: whole pixels of any kind, and whole vectors.
const RUN: usize = 24 * MAX_LANES;

pub(super) fn invert(bands: Bands<'_>, source: Image<'_>) {
    bands.run(1, |level, mut band, _| {
        if source.layout.depth == Depth::F32 {
            map_rows::<f32>(level, source, &mut band, Map::Invert);
        } else {
            dispatch!(level, simd => invert_integers(simd, source, &mut band));
        }
    });
}

#[inline(always)]
fn invert_integers<S: Simd>(simd: S, source: Image<'_>, band: &mut Band<'_>) {
    let (channels, size) = (source.layout.channels, source.layout.depth.bytes());
    let is_alpha =
        |byte: usize| channels.has_alpha() && (byte / size + 1).is_multiple_of(channels.count());
    let pattern: [u8; 8] = core::array::from_fn(|byte| if is_alpha(byte) { 0 } else { 255 });
    let flips = S::u8s::from_fn(
        simd,
        #[inline(always)]
        |byte| pattern[byte % 8],
    );
    for y in band.rows.clone() {
        let (mut from, mut to) = (
            source.row::<u8>(y).chunks_exact(S::u8s::LEN),
            band.row::<u8>(y).chunks_exact_mut(S::u8s::LEN),
        );
        for (from, to) in (&mut from).zip(&mut to) {
            (S::u8s::from_slice(simd, from) ^ flips).store_slice(to);
        }
        for (byte, (from, to)) in from.remainder().iter().zip(to.into_remainder()).enumerate() {
            *to = from ^ pattern[byte % 8];
        }
    }
}

/// A function of colour values between 0 and 1.
#[derive(Clone, Copy, PartialEq)]
enum Map {
    Keep,
    Invert,
    Decode,
    Encode,
}

pub(super) fn convert(bands: Bands<'_>, source: Image<'_>, transfer: Transfer) {
    let depth = bands.layout().depth;
    bands.run(1, |level, mut band, _| match transfer {
        Transfer::Keep if depth == source.layout.depth => {
            band.rows.clone().for_each(|y| band.row::<u8>(y).copy_from_slice(source.row(y)));
        }
        Transfer::Keep => {
            with_sample!(depth, T => map_rows::<T>(level, source, &mut band, Map::Keep))
        }
        Transfer::Decode => {
            with_sample!(depth, T => map_rows::<T>(level, source, &mut band, Map::Decode))
        }
        Transfer::Encode => {
            with_sample!(depth, T => map_rows::<T>(level, source, &mut band, Map::Encode))
        }
    });
}

fn map_rows<T: Sample>(level: Level, source: Image<'_>, band: &mut Band<'_>, map: Map) {
    let mut values = [0.0; RUN];
    for y in band.rows.clone() {
        for (index, samples) in band.row::<T>(y).chunks_mut(RUN).enumerate() {
            read_run(level, source, y, index * RUN, map, &mut values);
            dispatch!(level, simd => for (values, samples) in values.chunks_exact(lanes_of(simd)).zip(samples.chunks_mut(lanes_of(simd))) {
                store(Floats::load(simd, values) * T::ONE, samples);
            });
        }
    }
}

#[inline(always)]
fn lanes_of<S: Simd>(_: S) -> usize {
    lanes::<S>()
}

/// Reads the samples of a row from `start` on, scaled to 1 and mapped.
#[inline(never)]
fn read_run(
    level: Level,
    source: Image<'_>,
    y: usize,
    start: usize,
    map: Map,
    values: &mut [f32; RUN],
) {
    with_sample!(source.layout.depth, T => {
        let mut padded = [T::default(); RUN];
        let samples = &source.row::<T>(y)[start..];
        let samples = samples.first_chunk().unwrap_or_else(|| {
            padded[..samples.len()].copy_from_slice(samples);
            &padded
        });
        dispatch!(level, simd => scale_run(simd, samples, values));
    });
    if map != Map::Keep {
        dispatch!(level, simd => map_run(simd, source, map, values));
    }
}

#[inline(always)]
fn scale_run<S: Simd, T: Sample>(simd: S, samples: &[T; RUN], values: &mut [f32; RUN]) {
    for at in (0..RUN).step_by(lanes::<S>()) {
        (load(simd, &samples[at..]) / T::ONE).store(&mut values[at..]);
    }
}

#[inline(always)]
fn map_run<S: Simd>(simd: S, source: Image<'_>, map: Map, values: &mut [f32; RUN]) {
    let channels = source.layout.channels;
    let alpha = Alpha::new(simd, channels.count());
    for values in values.chunks_exact_mut(lanes::<S>()) {
        let value = Floats::load(simd, values);
        let mapped = match map {
            Map::Decode => srgb_to_linear(value),
            Map::Encode => linear_to_srgb(value),
            _ => 1.0 - value,
        };
        if channels.has_alpha() { value.only(alpha.is_alpha, mapped) } else { mapped }
            .store(values);
    }
}

pub(super) fn display(bands: Bands<'_>, source: Image<'_>) {
    let (count, has_alpha) = (source.layout.channels.count(), source.layout.channels.has_alpha());
    let unit = |value: f32| if value > 0.0 { value.min(1.0) } else { 0.0 };
    bands.run(1, |level, mut band, _| {
        let mut values = [0.0; RUN];
        for y in band.rows.clone() {
            for (index, pixels) in
                band.row::<u8>(y).as_chunks_mut::<4>().0.chunks_mut(RUN / count).enumerate()
            {
                read_run(level, source, y, index * RUN, Map::Keep, &mut values);
                for ((x, pixel), values) in
                    (index * RUN / count..).zip(pixels).zip(values.chunks_exact(count))
                {
                    let alpha = if has_alpha { unit(values[count - 1]) } else { 1.0 };
                    let behind = if (x ^ y) & 8 == 0 { 0.2 } else { 0.28 } * (1.0 - alpha);
                    let byte = |channel: usize| {
                        ((unit(values[if count < 3 { 0 } else { channel }]) * alpha + behind)
                            * 255.0
                            + 0.5) as u8
                    };
                    *pixel = [byte(2), byte(1), byte(0), 255];
                }
            }
        }
    });
}
