//! Parsers for the values of options that several commands share.

use ghostlight_core::{frame::Size, glam::UVec2};
use std::path::{Path, PathBuf};

pub fn size(text: &str) -> Result<Size, String> {
    let form = "expected WIDTHxHEIGHT, such as 1280x720";
    let (width, height) = text.split_once(['x', 'X']).ok_or(form)?;
    let side =
        |side: &str| side.trim().parse::<u64>().map(|side| side.try_into().unwrap_or(u32::MAX));
    Size::new(side(width).or(Err(form))?, side(height).or(Err(form))?)
        .map_err(|error| error.to_string())
}

pub fn seconds(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|seconds: &f64| seconds.abs() <= 1e12)
        .ok_or("expected a number of seconds within 1e12")
}

pub fn ending_in(wanted: &'static str) -> impl Fn(&str) -> Result<PathBuf, String> + Clone {
    move |text| {
        let fits = Path::new(text)
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case(wanted));
        fits.then(|| text.into()).ok_or_else(|| format!("expected a name that ends in .{wanted}"))
    }
}

pub fn setting(text: &str) -> Result<(String, f32), &'static str> {
    let parse =
        |(name, value): (&str, &str)| Some((name.trim().into(), value.trim().parse().ok()?));
    text.split_once('=').and_then(parse).ok_or("expected NAME=NUMBER")
}

pub fn cell(text: &str) -> Result<UVec2, &'static str> {
    let parse =
        |(x, y): (&str, &str)| Some(UVec2::new(x.trim().parse().ok()?, y.trim().parse().ok()?));
    text.split_once(',').and_then(parse).ok_or("expected two whole numbers from 0, such as 3,4")
}
