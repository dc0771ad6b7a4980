//! Image filters, with the image already on the device.

use crate::case::{Case, Job, job};
use anyhow::Result;
use ghostlight_core::frame::Size;
use ghostlight_core::image::{Channels, Depth, Filter, Layout, Sampling};
use ghostlight_core::sampling::random_bits;
use ghostlight_scenes::backend::{AnyBackend, Backend};
use ghostlight_scenes::{checksum, filtering::Step, with_backend};

/// One filter on one kind of image.
#[derive(Clone)]
pub struct Setting {
    /// The case's name.
    pub name: String,
    /// The filter.
    pub filter: Filter,
    /// The source and the target.
    pub layout: Layout,
}

/// Every setting of the workload. `RGBA8` has four independent channels, as the peers treat it,
/// and `RGBA8 weighted` weights colour by alpha.
pub fn settings() -> Result<Vec<Setting>> {
    let filters = [
        ("box 3", Filter::Box { width: 3 }),
        ("gaussian 3", Filter::Gaussian { sigma: 3.0 }),
        ("box 15", Filter::Box { width: 15 }),
        ("rotate bilinear", Step::rotate(30.0, Sampling::Bilinear).0),
        ("invert", Filter::Invert),
        ("box 63", Filter::Box { width: 63 }),
        ("gaussian 1", Filter::Gaussian { sigma: 1.0 }),
        ("gaussian 10", Filter::Gaussian { sigma: 10.0 }),
        ("gaussian 30", Filter::Gaussian { sigma: 30.0 }),
        ("gaussian 100", Filter::Gaussian { sigma: 100.0 }),
        ("rotate nearest", Step::rotate(30.0, Sampling::Nearest).0),
    ];
    // Each image takes the first few filters.
    let images = [
        ("RGBA8", Channels::Four, Depth::U8, (1920, 1080), 11),
        ("RGBA8", Channels::Four, Depth::U8, (64, 64), 2),
        ("RGBA8", Channels::Four, Depth::U8, (3840, 2160), 5),
        ("RGBA8", Channels::Four, Depth::U8, (7680, 4320), 2),
        ("RGBA8 weighted", Channels::Rgba, Depth::U8, (1920, 1080), 4),
        ("grey8", Channels::One, Depth::U8, (1920, 1080), 4),
        ("RGB8", Channels::Three, Depth::U8, (1920, 1080), 4),
        ("RGBA f32", Channels::Four, Depth::F32, (1920, 1080), 4),
    ];
    let mut settings = Vec::new();
    for (kind, channels, depth, (width, height), count) in images {
        let layout = Layout { size: Size::new(width, height)?, channels, depth };
        let setting = |&(name, filter)| Setting {
            name: format!("{} {kind}, {name}", layout.size),
            filter,
            layout,
        };
        settings.extend(filters[..count].iter().map(setting));
    }
    Ok(settings)
}

/// Diagonal stripes under noise.
pub fn picture(layout: Layout) -> Vec<u8> {
    let (channels, row_len) = (layout.channels.count(), layout.row_len());
    let noise: Vec<u8> = (0..4099).map(|index| random_bits(21, index, 0) as u8 / 4).collect();
    let samples = (0..layout.size.height() as usize)
        .flat_map(|y| (0..row_len).map(move |at| (y, at)))
        .map(|(y, at)| {
            let stripe = (at / channels + 2 * y + 97 * (at % channels)) % 384;
            stripe.min(383 - stripe) as u8 + noise[(y * row_len + at) % noise.len()]
        });
    if layout.depth == Depth::F32 {
        samples.flat_map(|sample| (f32::from(sample) / 255.0).to_ne_bytes()).collect()
    } else {
        samples.collect()
    }
}

fn filter_job<B: Backend>(
    backend: B,
    Setting { filter, layout, .. }: Setting,
) -> Result<Box<dyn Job>> {
    let source = backend.adopt(picture(layout))?;
    Ok(job(
        (backend.buffer::<u8>(layout.bytes())?, backend.filters()?, backend),
        move |(target, filters, backend)| {
            backend
                .filter(filters, &filter, (&source, layout), (target, layout))
                .and(backend.finish())
        },
        |(target, _, backend)| Ok(checksum(&backend.download(target)?)),
    ))
}

pub(super) fn cases() -> Result<Vec<Case>> {
    let case = |setting: Setting| {
        let (layout, quick) = (
            setting.layout,
            ["1920x1080 RGBA8, box 15", "1920x1080 RGBA8, gaussian 3"].contains(&&*setting.name),
        );
        let case = Case::new(
            "filter",
            setting.name.clone(),
            move |device| with_backend!(AnyBackend::open(device)?, backend => filter_job(backend, setting.clone())),
        );
        case.handling(layout.size.pixels(), "pixels", 2 * layout.bytes() / layout.size.pixels())
            .quick_if(quick)
    };
    Ok(settings()?.into_iter().map(case).collect())
}
