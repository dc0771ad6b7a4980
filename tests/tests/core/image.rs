//! Filters against float64 and exact integers, on every back end.

use ghostlight_core::image::{
    Channels, Depth, Filter, Image, ImageMut, Layout, Margin, Sampling, Transfer, rotate_point,
    rotated_size,
};
use ghostlight_core::sampling::random_unit;
use ghostlight_core::{Cpu, Rayon};
use ghostlight_scenes::backend::Host;
use ghostlight_scenes::files::Picture;
use ghostlight_scenes::filtering::Chain;
use ghostlight_tests::{on_every_backend, seeded, size};
use glam::{Vec2, vec2};
use proptest::prelude::*;
use std::f32::consts::FRAC_PI_2;

const CHANNELS: [Channels; 6] = [
    Channels::One,
    Channels::Two,
    Channels::Three,
    Channels::Four,
    Channels::GreyAlpha,
    Channels::Rgba,
];
const DEPTHS: [Depth; 3] = [Depth::U8, Depth::U16, Depth::F32];

fn white(depth: Depth) -> f64 {
    [255.0, 65_535.0, 1.0][depth as usize]
}

/// A picture from a function of (x, y, channel) between 0 and 1.
fn picture(layout: Layout, value: impl Fn(usize, usize, usize) -> f32) -> Picture {
    let (count, row) = (layout.channels.count(), layout.row_len());
    let values = (0..row * layout.size.height() as usize)
        .map(|at| value(at % row / count, at / row, at % count));
    let bytes = values.flat_map(|value| match layout.depth {
        Depth::F32 => value.to_le_bytes().to_vec(),
        depth => ((f64::from(value) * white(depth)).round() as u16).to_le_bytes()[..depth.bytes()]
            .to_vec(),
    });
    Picture { layout, bytes: bytes.collect(), icc_profile: None }
}

/// Noise, hard blocks, and alpha that is often zero or barely above it.
fn harsh(layout: Layout, seed: u32) -> Picture {
    picture(layout, |x, y, channel| {
        let noise = random_unit(seed, (x + 999 * y) as u32, channel as u32);
        let block = random_unit(seed, (x / 23 + 999 * (y / 19)) as u32, 9 + channel as u32);
        [0.0, 1.0, noise, noise * noise * 0.008, 0.0][(block * 5.0) as usize]
    })
}

fn samples(picture: &Picture) -> Vec<f64> {
    let sample = |bytes: &[u8]| match *bytes {
        [a] => f64::from(a),
        [a, b] => u16::from_le_bytes([a, b]).into(),
        _ => f32::from_le_bytes(bytes.try_into().unwrap()).into(),
    };
    picture.bytes.chunks(picture.layout.depth.bytes()).map(sample).collect()
}

fn chain(filter: Filter, from: Layout, to: Layout) -> Chain {
    let mut chain = Chain::new(from);
    chain.push(filter, to);
    chain
}

fn apply(filter: Filter, source: &Picture) -> Vec<f64> {
    samples(
        &chain(filter, source.layout, source.layout)
            .apply(&Host::new(&Rayon), source.clone())
            .unwrap(),
    )
}

/// The weighted mean of the pixels inside the image, for a separable weight.
fn blur_reference(source: &Picture, weight: impl Fn(usize) -> f64) -> Vec<f64> {
    let Layout { size, channels, .. } = source.layout;
    let (width, height, count) = (size.width() as usize, size.height() as usize, channels.count());
    let weights: Vec<_> = (0..width.max(height)).map(weight).collect();
    let blur = |plane: Vec<f64>| -> Vec<f64> {
        let across: Vec<f64> = (0..plane.len())
            .map(|at| {
                (0..width)
                    .map(|x| plane[at - at % width + x] * weights[x.abs_diff(at % width)])
                    .sum()
            })
            .collect();
        (0..plane.len())
            .map(|at| {
                (0..height)
                    .map(|y| across[y * width + at % width] * weights[y.abs_diff(at / width)])
                    .sum()
            })
            .collect()
    };
    let values = samples(source);
    let plane = |value: &dyn Fn(&[f64]) -> f64| blur(values.chunks(count).map(value).collect());
    let (ones, alphas) = (plane(&|_| 1.0), plane(&|pixel| pixel[count - 1]));
    let weighted = |channel| channels.has_alpha() && channel < count - 1;
    let planes: Vec<_> = (0..count)
        .map(|channel| {
            plane(&|pixel| pixel[channel] * if weighted(channel) { pixel[count - 1] } else { 1.0 })
        })
        .collect();
    let mean = |at: usize| {
        planes[at % count][at / count]
            / if weighted(at % count) { &alphas } else { &ones }[at / count].max(1e-300)
    };
    (0..values.len()).map(mean).collect()
}

fn layouts() -> impl Strategy<Value = Layout> {
    let side = || prop_oneof![1..5u32, 5..150u32];
    (side(), side(), 0..6usize, prop_oneof![Just(0usize), 0..3usize]).prop_map(
        |(width, height, channels, depth)| Layout {
            size: size(width, height),
            channels: CHANNELS[channels],
            depth: DEPTHS[depth],
        },
    )
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn a_box_is_the_exact_mean(layout in layouts(), radius in prop_oneof![0..9u32, 0..200u32], seed: u32) {
        let source = harsh(layout, seed);
        let expected = blur_reference(&source, |distance| f64::from(distance as u32 <= radius));
        for (found, expected) in apply(Filter::Box { width: 2 * radius + 1 }, &source).into_iter().zip(expected) {
            let right = if layout.depth == Depth::F32 { (found - expected).abs() <= 1e-5 * expected } else { found == (expected + 0.5).floor() };
            prop_assert!(right, "{found}, not {expected}");
        }
    }

    #[test]
    fn a_gaussian_is_within_one_8_bit_step(layout in layouts(), exponent in -1.2..2.4f32, seed: u32) {
        let (source, sigma, count) = (harsh(layout, seed), 10f32.powf(exponent), layout.channels.count());
        let expected = blur_reference(&source, |distance| (-0.5 * (distance as f64 / f64::from(sigma)).powi(2)).exp());
        let step = white(layout.depth) / 255.0;
        for (found, expected) in apply(Filter::Gaussian { sigma }, &source).chunks(count).zip(expected.chunks(count)) {
            // The colour of a pixel whose alpha rounds to nothing cannot be seen.
            let seen = if layout.channels.has_alpha() && expected[count - 1] < 0.5 * step { count - 1 } else { 0 };
            let bound = if layout.depth == Depth::U8 { 1.0 } else { 0.5 * step };
            prop_assert!((seen..count).all(|channel| (found[channel] - expected[channel]).abs() <= bound), "{found:?}, not {expected:?}");
        }
    }

    #[test]
    fn a_bilinear_turn_agrees_with_float64(layout in layouts(), angle in -7.0..7f32, center in (-9.0..99f32, -9.0..99f32), seed: u32) {
        let (source, center, count) = (harsh(layout, seed), Vec2::from(center), layout.channels.count());
        let (values, width, height) = (samples(&source), f64::from(layout.size.width()), f64::from(layout.size.height()));
        let turned = apply(Filter::Rotate { angle, center: Some(center), sampling: Sampling::Bilinear }, &source);
        for (at, found) in turned.chunks(count).enumerate() {
            let offset = glam::dvec2(at as f64 % width + 0.5, (at as f64 / width).floor() + 0.5) - center.as_dvec2();
            let place = glam::DVec2::from_angle(angle.into()).rotate(offset) + center.as_dvec2();
            let inside = place.min_element().min(width - place.x).min(height - place.y);
            let (x, y) = ((place.x - 0.5).clamp(0.0, width - 1.0), (place.y - 0.5).clamp(0.0, height - 1.0));
            let taps = [(x.floor(), 1.0 - x.fract()), (x.ceil(), x.fract())].map(|(x, across)| {
                [(y.floor(), 1.0 - y.fract()), (y.ceil(), y.fract())].map(|(y, down)| (&values[(y * width + x) as usize * count..][..count], across * down))
            });
            let sum = |value: &dyn Fn(&[f64]) -> f64| taps.as_flattened().iter().map(|(pixel, weight)| value(pixel) * weight).sum::<f64>();
            let alpha = sum(&|pixel| pixel[count - 1]);
            for channel in (0..count).filter(|_| inside.abs() > 1e-3) {
                let weighted = layout.channels.has_alpha() && channel < count - 1;
                let expected = if weighted { sum(&|pixel| pixel[channel] * pixel[count - 1]) / alpha } else { sum(&|pixel| pixel[channel]) };
                let error = (found[channel] - if inside > 0.0 { expected } else { 0.0 }).abs() / white(layout.depth) * 255.0;
                prop_assert!(error <= 1.02 || (weighted && alpha < 0.02 * white(layout.depth)), "{error} steps at {at}");
            }
        }
    }

    #[test]
    fn a_part_with_its_margin_has_the_bits_of_the_whole(layout in layouts(), amount in 0.0..8f32, is_box: bool, ends in (0.0..1f32, 0.0..1f32)) {
        let filter = if is_box { Filter::Box { width: amount as u32 * 2 + 1 } } else { Filter::Gaussian { sigma: amount } };
        let (source, height, row) = (harsh(layout, 4), layout.size.height() as usize, layout.row_len());
        let [top, last] = [ends.0.min(ends.1), ends.0.max(ends.1)].map(|share| (share * height as f32) as usize);
        let Margin { rows, grain } = filter.margin(layout).unwrap().unwrap();
        let (start, end) = (top.saturating_sub(rows) / grain * grain, height.min(last + 1 + rows));
        let part = Picture {
            layout: Layout { size: size(layout.size.width(), (end - start) as u32), ..layout },
            bytes: source.bytes[start * layout.row_bytes()..end * layout.row_bytes()].to_vec(),
            icc_profile: None,
        };
        prop_assert!(apply(filter, &part)[(top - start) * row..(last + 1 - start) * row] == apply(filter, &source)[top * row..(last + 1) * row]);
    }

    #[test]
    fn strides_and_dirty_scratch_change_nothing(layout in layouts(), gap in 1..9usize, which in 0..5usize) {
        let turn = Filter::Rotate { angle: 0.4, center: None, sampling: Sampling::Bilinear };
        let filter = [Filter::Invert, Filter::Box { width: 5 }, Filter::Gaussian { sigma: 1.5 }, Filter::Gaussian { sigma: 6.0 }, turn][which];
        let (source, stride) = (harsh(layout, 1), layout.row_bytes() + 4 * gap);
        let spaced = |bytes: &[u8]| bytes.chunks(layout.row_bytes()).flat_map(|row| [row, &vec![0xff; 4 * gap]].concat()).collect::<Vec<_>>();
        let (from, mut to) = (spaced(&source.bytes), vec![0xff; stride * layout.size.height() as usize]);
        let mut target = ImageMut::from_bytes(&mut to, layout, stride).unwrap();
        let mut scratch = vec![if gap % 2 == 0 { u64::MAX } else { 0x6627_6627_6627_6627 }; filter.scratch_len(layout).unwrap()];
        filter.apply(Cpu::new(&Rayon), Image::from_bytes(&from, layout, stride).unwrap(), &mut target, &mut scratch).unwrap();
        prop_assert!(to == spaced(&chain(filter, layout, layout).apply(&Host::serial(), source).unwrap().bytes));
    }
}

#[test]
fn the_narrowest_box_of_bytes_is_exact_at_every_length_of_row() {
    for (channels, height) in CHANNELS[..4].iter().copied().zip([1, 2, 6, 7]) {
        // The rows of the widest start at every place in a cache line.
        for width in (64 / channels.count() as u32..140).step_by(channels.count()).chain(1030..1062)
        {
            let source =
                harsh(Layout { size: size(width, height), channels, depth: Depth::U8 }, width);
            let expected = blur_reference(&source, |distance| f64::from(distance <= 1))
                .into_iter()
                .map(|mean| (mean + 0.5 + 1e-9) as u8);
            for level in ghostlight_core::SimdLevel::available() {
                let blurred = chain(Filter::Box { width: 3 }, source.layout, source.layout)
                    .apply(&Host { level, executor: &Rayon }, source.clone());
                assert!(
                    blurred.unwrap().bytes.into_iter().eq(expected.clone()),
                    "{:?} {level:?}",
                    source.layout
                );
            }
        }
    }
}

/// The rounded means of a box, from a table of the sums above and to the left.
fn exact_box(source: &Picture, radius: usize) -> Vec<f64> {
    let Layout { size, channels, .. } = source.layout;
    let (width, height, count) = (size.width() as usize, size.height() as usize, channels.count());
    let (values, is_weighted) =
        (samples(source), |channel| channels.has_alpha() && channel < count - 1);
    let mut table = vec![vec![[0u64; 4]; width + 1]; height + 1];
    let places =
        || (0..values.len()).map(|at| (at / count % width, at / count / width, at % count));
    for (at, (x, y, channel)) in places().enumerate() {
        let weight = if is_weighted(channel) { values[at - channel + count - 1] } else { 1.0 };
        table[y + 1][x + 1][channel] =
            (values[at] * weight) as u64 + table[y][x + 1][channel] + table[y + 1][x][channel]
                - table[y][x][channel];
    }
    let mean = |(x, y, channel): (usize, usize, usize)| {
        let [(left, right), (top, bottom)] = [(x, width), (y, height)]
            .map(|(at, len)| (at.saturating_sub(radius), len.min(at + radius + 1)));
        let sum = |channel: usize| {
            table[bottom][right][channel] + table[top][left][channel]
                - table[top][right][channel]
                - table[bottom][left][channel]
        };
        let weight = if is_weighted(channel) {
            sum(count - 1).max(1)
        } else {
            ((right - left) * (bottom - top)) as u64
        };
        ((2 * sum(channel) + weight) / (2 * weight)) as f64
    };
    places().map(mean).collect()
}

#[test]
fn a_box_is_exact_on_each_side_of_every_change_in_its_sums() {
    for (channels, depth) in
        CHANNELS.into_iter().flat_map(|channels| [(channels, Depth::U8), (channels, Depth::U16)])
    {
        let layout = Layout {
            size: size(if channels == Channels::One { 1100 } else { 401 }, 270),
            channels,
            depth,
        };
        // Bright noise fills the sums.
        let bright = picture(layout, |x, y, channel| {
            1.0 - 0.01 * random_unit(3, (x + 9999 * y) as u32, channel as u32)
        });
        for (source, width) in [harsh(layout, 6), bright].iter().flat_map(|source| {
            [3, 5, 15, 17, 71, 73, 127, 129, 255, 257, 259].map(|width| (source, width))
        }) {
            let expected = exact_box(source, width as usize / 2);
            for level in ghostlight_core::SimdLevel::available() {
                let blurred = chain(Filter::Box { width }, layout, layout)
                    .apply(&Host { level, executor: &Rayon }, source.clone());
                assert!(samples(&blurred.unwrap()) == expected, "{width} on {layout:?} {level:?}");
            }
        }
    }
}

#[test]
fn every_filter_gives_the_same_bits_everywhere() {
    use {Channels::*, Depth::*};
    let kinds = [
        (Four, U8, 413, 277),
        (Rgba, U8, 211, 190),
        (Three, U8, 333, 101),
        (One, U8, 1, 1),
        (Four, U8, 42, 299),
        (GreyAlpha, U16, 290, 171),
        (Three, U16, 3, 70),
        (Rgba, F32, 131, 67),
        (Four, F32, 140, 33),
        (One, F32, 70, 2),
    ];
    for (channels, depth, width, height) in kinds {
        let layout = Layout { size: size(width, height), channels, depth };
        let other = Layout { size: size(150, 97), ..layout };
        let mut source = harsh(layout, 7);
        if depth == F32 {
            source.bytes[400..408].copy_from_slice(bytemuck::bytes_of(&[f32::NAN, f32::INFINITY]));
        }
        let blurs = [1, 3, 9, 15, 63, 1001]
            .map(|width| Filter::Box { width })
            .into_iter()
            .chain([0.0, 0.8, 3.0, 9.7, 14.0, 900.0, 1e30].map(|sigma| Filter::Gaussian { sigma }));
        let warps = [Sampling::Nearest, Sampling::Bilinear].map(|sampling| {
            [
                Filter::Rotate { angle: 2.0, center: Some(vec2(40.0, 30.5)), sampling },
                Filter::Resize(sampling),
            ]
        });
        let conversions = [(Transfer::Decode, F32), (Transfer::Encode, U8), (Transfer::Keep, U16)]
            .map(|(transfer, depth)| (Filter::Convert(transfer), Layout { depth, ..layout }));
        let links = blurs
            .chain([Filter::Invert])
            .map(|filter| (filter, layout))
            .chain(warps.as_flattened().iter().map(|&filter| (filter, other)))
            .chain(conversions);
        let chains: Vec<_> = links
            .chain([(Filter::Display, Layout { channels: Four, depth: U8, ..layout })])
            .map(|(filter, to)| chain(filter, layout, to))
            .collect();
        let expected: Vec<_> = chains
            .iter()
            .map(|chain| chain.apply(&Host::serial(), source.clone()).unwrap().bytes)
            .collect();
        on_every_backend!(layout, backend => chains.iter().zip(&expected).try_for_each(|(chain, expected)| {
            anyhow::ensure!(chain.apply(backend, source.clone())?.bytes == *expected, "{chain:?} differs");
            Ok(())
        }));
    }
}

#[test]
fn a_constant_stays_constant_and_hidden_colour_stays_hidden() {
    let turn = Filter::Rotate { angle: 0.5, center: None, sampling: Sampling::Bilinear };
    let blurs = [3, 31, 999]
        .map(|width| Filter::Box { width })
        .into_iter()
        .chain([0.5, 2.0, 3.0, 10.0, 60.0, 1e30].map(|sigma| Filter::Gaussian { sigma }));
    for (depth, filter) in [Depth::U8, Depth::U16]
        .into_iter()
        .flat_map(|depth| blurs.clone().chain([turn]).map(move |filter| (depth, filter)))
    {
        for (channels, value) in
            [(Channels::Three, 1.0), (Channels::One, 0.7), (Channels::Rgba, 1.0 / 255.0)]
                .into_iter()
                .filter(|_| filter != turn)
        {
            let flat = picture(Layout { size: size(300, 90), channels, depth }, |_, _, _| value);
            assert!(apply(filter, &flat) == samples(&flat), "{filter:?} on {:?}", flat.layout);
        }
        let in_box = |x, y| (20..40).contains(&x) && (20..40).contains(&y);
        let on_red = picture(
            Layout { size: size(60, 60), channels: Channels::Rgba, depth },
            |x, y, channel| f32::from(channel == 0 || in_box(x, y)),
        );
        let result = apply(filter, &on_red);
        let visible: Vec<_> = result.chunks(4).filter(|pixel| pixel[3] > 0.0).collect();
        assert!(
            visible.len() >= 400 && visible.iter().all(|pixel| pixel[..3] == [white(depth); 3]),
            "{filter:?}"
        );
    }
}

#[test]
fn quarter_turns_are_exact_and_counter_clockwise() {
    let layout = Layout { size: size(3, 2), channels: Channels::One, depth: Depth::U8 };
    let source = Picture { layout, bytes: vec![1, 2, 3, 4, 5, 6], icc_profile: None };
    for (quarters, expected) in [
        (1.0, [3, 6, 2, 5, 1, 4]),
        (2.0, [6, 5, 4, 3, 2, 1]),
        (-1.0, [4, 1, 5, 2, 6, 3]),
        (4.0, [1, 2, 3, 4, 5, 6]),
    ] {
        let angle = quarters * FRAC_PI_2;
        let turned = Layout { size: rotated_size(layout.size, angle).unwrap(), ..layout };
        let chain = chain(
            Filter::Rotate { angle, center: None, sampling: Sampling::Bilinear },
            layout,
            turned,
        );
        assert_eq!(chain.apply(&Host::serial(), source.clone()).unwrap().bytes, expected);
    }
    assert_eq!(rotate_point(vec2(5.0, 1.0), vec2(1.0, 1.0), FRAC_PI_2), vec2(1.0, -3.0));
}

#[test]
fn invert_leaves_alpha() {
    for (channels, depth) in
        CHANNELS.into_iter().flat_map(|channels| DEPTHS.map(|depth| (channels, depth)))
    {
        let source = harsh(Layout { size: size(47, 30), channels, depth }, 3);
        for (at, (found, before)) in
            apply(Filter::Invert, &source).into_iter().zip(samples(&source)).enumerate()
        {
            let is_alpha = channels.has_alpha() && (at + 1) % channels.count() == 0;
            assert!((found - if is_alpha { before } else { white(depth) - before }).abs() < 1e-7);
        }
    }
}

#[test]
fn scratch_does_not_grow_with_the_height_and_bad_arguments_are_named() {
    let layout =
        |height| Layout { size: size(500, height), channels: Channels::Rgba, depth: Depth::U8 };
    for filter in [
        Filter::Box { width: 31 },
        Filter::Gaussian { sigma: 2.0 },
        Filter::Gaussian { sigma: 40.0 },
    ] {
        assert_eq!(filter.scratch_len(layout(300)), filter.scratch_len(layout(30_000)));
    }
    let error = |filter: Filter, scratch| {
        let (source, mut target) = ([0u8; 4], [0u8; 4]);
        let mut target = ImageMut::new(&mut target, size(2, 2), Channels::One).unwrap();
        filter
            .apply(
                Cpu::serial(),
                Image::new(&source, size(2, 2), Channels::One).unwrap(),
                &mut target,
                &mut vec![0; scratch],
            )
            .unwrap_err()
            .to_string()
    };
    assert!(error(Filter::Box { width: 4 }, 999).contains("odd"));
    assert!(error(Filter::Gaussian { sigma: f32::NAN }, 999).contains("sigma"));
    assert!(error(Filter::Box { width: 3 }, 1).contains("scratch"));
    assert!(Image::new(&[0u16; 5], size(3, 2), Channels::One).is_err());
}

#[test]
fn strips_pieces_and_windows_join_without_seams() {
    use {Channels::*, Depth::*};
    let turn = |angle, sampling| Filter::Rotate { angle, center: None, sampling };
    for (channels, depth, width) in [
        (Four, U8, 2400),
        (Three, U8, 2801),
        (One, U8, 8300),
        (Two, U8, 517),
        (GreyAlpha, U8, 1100),
        (Rgba, F32, 1104),
        (One, F32, 1300),
        (Two, F32, 431),
        (Three, F32, 389),
        (One, U16, 1700),
    ] {
        let layout = Layout { size: size(width, 29), channels, depth };
        let source = harsh(layout, 5);
        let chains = [0.4, 0.7, 1.0, 1.2, 3.0, 5.0]
            .map(|sigma| Filter::Gaussian { sigma })
            .into_iter()
            .chain([3, 7, 21].map(|width| Filter::Box { width }))
            .chain([
                turn(0.02, Sampling::Bilinear),
                turn(0.8, Sampling::Nearest),
                turn(3.9, Sampling::Bilinear),
            ])
            .map(|filter| chain(filter, layout, layout))
            .chain([chain(
                Filter::Resize(Sampling::Bilinear),
                layout,
                Layout { size: size(width + 333, 50), ..layout },
            )]);
        let runs: Vec<_> = chains
            .map(|chain| (chain.apply(&Host::serial(), source.clone()).unwrap().bytes, chain))
            .collect();
        on_every_backend!(layout, backend => runs.iter().try_for_each(|(expected, chain)| {
            anyhow::ensure!(chain.apply(backend, source.clone())?.bytes == *expected, "{chain:?} differs");
            Ok(())
        }));
    }
}

#[test]
fn a_gaussian_does_not_depend_on_where_its_source_lies() {
    let layout = Layout { size: size(1024, 9), channels: Channels::Rgba, depth: Depth::U8 };
    let (source, filter) = (harsh(layout, 2), Filter::Gaussian { sigma: 3.0 });
    let expected =
        chain(filter, layout, layout).apply(&Host::serial(), source.clone()).unwrap().bytes;
    let (mut scratch, mut found) = (vec![0; filter.scratch_len(layout).unwrap()], expected.clone());
    for (level, skip) in ghostlight_core::SimdLevel::available()
        .flat_map(|level| (0..64).step_by(6).map(move |skip| (level, skip)))
    {
        let shifted = [&vec![0; skip], &source.bytes[..]].concat();
        let from = Image::from_bytes(&shifted[skip..], layout, 4096).unwrap();
        let mut to = ImageMut::from_bytes(&mut found, layout, 4096).unwrap();
        filter.apply(Cpu { level, executor: &Rayon }, from, &mut to, &mut scratch).unwrap();
        assert!(found == expected, "{level:?} {skip}");
    }
}
