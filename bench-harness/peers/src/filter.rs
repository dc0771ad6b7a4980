//! Filters against OpenCV and libblur on the CPU, and OpenCV's OpenCL path and CuPy on a GPU.

use crate::table::{Table, check_agreement, time};
use anyhow::{Result, anyhow, ensure};
use ghostlight_bench::workloads::ceilings::copy_job;
use ghostlight_bench::workloads::filter::{Setting, picture, settings};
use ghostlight_core::frame::Size;
use ghostlight_core::image::{Channels, Depth, Filter, Layout, Sampling};
use ghostlight_scenes::backend::Host;
use ghostlight_scenes::files::Picture;
use ghostlight_scenes::filtering::Chain;
use libblur::{
    BlurImage, BlurImageMut, BoxBlurParameters, CLTParameters, EdgeMode, EdgeMode2D,
    FastBlurChannels, GaussianBlurParams, ThreadingPolicy,
};
use serde_json::json;

/// Samples in 8-bit steps.
fn steps(layout: Layout, bytes: &[u8]) -> Vec<f32> {
    match layout.depth {
        Depth::F32 => {
            bytes.as_chunks().0.iter().map(|&bytes| f32::from_ne_bytes(bytes) * 255.0).collect()
        }
        _ => bytes.iter().map(|&byte| byte.into()).collect(),
    }
}

/// Compares the middle ninth, since each library has its own rule for edges.
fn check(peer: &str, layout: Layout, ours: &[u8], theirs: &[u8]) -> Result<()> {
    let middle = |bytes| {
        let (samples, row, height) =
            (steps(layout, bytes), layout.row_len(), layout.size.height() as usize);
        samples
            .chunks(row)
            .skip(height / 3)
            .take(height / 3)
            .flat_map(|line| line[row / 3..row / 3 * 2].to_vec())
            .collect::<Vec<_>>()
    };
    check_agreement(peer, &middle(ours), &middle(theirs), 0.01, |a, b| (a - b).abs() <= 4.0)
}

fn premultiplied(rgba: &[u8]) -> Vec<u8> {
    let weigh = |&[red, green, blue, alpha]: &[u8; 4]| {
        [red, green, blue, 255].map(|value| (u16::from(value) * u16::from(alpha) / 255) as u8)
    };
    rgba.as_chunks().0.iter().flat_map(weigh).collect()
}

/// libblur's best time, and that method's output. Its three-box Gaussian counts too, although
/// it is less exact than ours.
fn libblur(
    &Setting { filter, layout, .. }: &Setting,
    source: &[u8],
) -> Result<Option<(f64, Vec<u8>)>> {
    let channels = match layout.channels.count() {
        1 => FastBlurChannels::Plane,
        3 => FastBlurChannels::Channels3,
        _ => FastBlurChannels::Channels4,
    };
    let (width, height, edges) =
        (layout.size.width(), layout.size.height(), EdgeMode2D::new(EdgeMode::Clamp));
    let threads = match rayon::current_num_threads() {
        1 => ThreadingPolicy::Single,
        count => ThreadingPolicy::Fixed(count.try_into()?),
    };
    let mut best: Option<(f64, Vec<u8>)> = None;
    macro_rules! attempt {
        ($function:ident($($argument:expr),*)) => {{
            let mut output = vec![0; source.len()];
            let from = BlurImage::borrow(bytemuck::cast_slice(source), width, height, channels);
            let mut to = BlurImageMut::borrow(bytemuck::cast_slice_mut(&mut output), width, height, channels);
            let ms = time(|| libblur::$function(&from, &mut to, $($argument),*).map_err(|error| anyhow!("{error}")))?;
            if best.as_ref().is_none_or(|best| ms < best.0) {
                best = Some((ms, output));
            }
        }};
    }
    match (filter, layout.depth) {
        (Filter::Box { width }, Depth::U8) => {
            attempt!(box_blur(BoxBlurParameters::new(width), threads))
        }
        (Filter::Box { width }, _) => {
            attempt!(box_blur_f32(BoxBlurParameters::new(width), threads))
        }
        (Filter::Gaussian { sigma }, Depth::U8) => {
            attempt!(gaussian_blur(
                GaussianBlurParams::new_from_sigma(sigma.into()),
                edges,
                threads,
                libblur::ConvolutionMode::FixedPoint
            ));
            attempt!(gaussian_box_blur(CLTParameters::new(sigma), threads));
        }
        (Filter::Gaussian { sigma }, _) => {
            attempt!(gaussian_blur_f32(
                GaussianBlurParams::new_from_sigma(sigma.into()),
                edges,
                threads,
                libblur::IeeeBinaryConvolutionMode::Normal
            ));
            attempt!(gaussian_box_blur_f32(CLTParameters::new(sigma), threads));
        }
        _ => {}
    }
    Ok(best)
}

fn compare(table: &mut Table, setting: &Setting) -> Result<()> {
    // No peer's filter weights by alpha. That row of ours stands beside their unweighted work, and
    // beside OpenCV with its conversions to and from premultiplied colour.
    let plain = if setting.layout.channels == Channels::Rgba {
        Channels::Four
    } else {
        setting.layout.channels
    };
    let layout = Layout { channels: plain, ..setting.layout };
    let source = picture(layout);
    let filtered = |layout| -> Result<Vec<u8>> {
        let mut chain = Chain::new(layout);
        chain.push(setting.filter, layout);
        let picture = Picture { layout, bytes: source.clone(), icc_profile: None };
        Ok(chain.apply(&Host::new(&ghostlight_core::Rayon), picture)?.bytes)
    };

    let (mut job, mut copy) =
        (table.our_job(&setting.name)?, copy_job(table.device, layout.bytes())?);
    let (ours, floor) = (time(|| job.compute())?, time(|| copy.compute())?);
    let (kind, value) = match setting.filter {
        Filter::Box { width } => ("box", width as f32),
        Filter::Gaussian { sigma } => ("gaussian", sigma),
        Filter::Rotate { angle, sampling: Sampling::Nearest, .. } => {
            ("nearest", angle.to_degrees())
        }
        Filter::Rotate { angle, .. } => ("bilinear", angle.to_degrees()),
        _ => ("invert", 0.0),
    };
    let shape =
        [layout.size.height() as usize, layout.size.width() as usize, layout.channels.count()];
    let settings =
        json!({"kind": kind, "value": value, "shape": shape, "floats": layout.depth == Depth::F32});
    let peers: &[_] = if table.on_cpu() {
        &[("OpenCV", "filters.opencv")]
    } else {
        &[("OpenCV on OpenCL", "filters.opencv_opencl"), ("CuPy", "filters.cupy")]
    };
    let mut results = Vec::new();
    for &(peer, function) in peers {
        results.push((peer, table.python()?.call(function, settings.clone(), &[&source])?));
    }
    if table.on_cpu() {
        results.extend(libblur(setting, &source)?.map(|result| ("libblur", result)));
    }
    results.sort_by(|a, b| a.1.0.total_cmp(&b.1.0));
    let (peer, (theirs, output)) = &results[0];
    check(peer, layout, &filtered(layout)?, output)?;
    table.add(&setting.name, peer, ours, *theirs, Some(floor));
    if setting.layout.channels == Channels::Rgba && table.on_cpu() {
        let peer = "OpenCV, premultiplied";
        let (theirs, output) =
            table.python()?.call("filters.opencv_premultiplied", settings, &[&source])?;
        // Premultiplied bytes lose the colour of faint pixels, so only what shows is compared.
        check(peer, layout, &premultiplied(&filtered(setting.layout)?), &premultiplied(&output))?;
        table.add(&setting.name, peer, ours, theirs, Some(floor));
    }
    Ok(())
}

/// Our whole process against the peers' calls alone, without Python's start.
fn compare_commands(table: &mut Table) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let layout =
        Layout { size: Size::new(3840, 2160)?, channels: Channels::Three, depth: Depth::U8 };
    for extension in ["png", "jpg"] {
        let case = format!("command, 3840x2160 {extension}, gaussian 3");
        if !table.wants(&case) {
            continue;
        }
        let [input, output] =
            ["in", "out"].map(|name| folder.path().join(name).with_extension(extension));
        Picture { layout, bytes: picture(layout), icc_profile: None }.save(&input)?;
        let mut command = std::process::Command::new("ghostlight");
        command
            .args(["filter", "--threads", &rayon::current_num_threads().to_string()])
            .arg(&input)
            .args(["gaussian=3", "-o"])
            .arg(&output);
        let ours = time(|| {
            ensure!(command.status()?.success(), "ghostlight filter failed");
            Ok(())
        })?;
        let expected = Picture::open(&output)?.bytes;
        for (peer, function) in
            [("libvips", "filters.vips_command"), ("Pillow", "filters.pillow_command")]
        {
            let (theirs, _) = table.python()?.call::<u8>(
                function,
                json!({"input": input, "output": output, "value": 3}),
                &[],
            )?;
            check(peer, layout, &expected, &Picture::open(&output)?.bytes)?;
            table.add(&case, peer, ours, theirs, None);
        }
    }
    Ok(())
}

pub fn run(table: &mut Table) -> Result<()> {
    for setting in settings()? {
        if table.wants(&setting.name) {
            compare(table, &setting)?;
        }
    }
    if table.on_cpu() { compare_commands(table) } else { Ok(()) }
}
