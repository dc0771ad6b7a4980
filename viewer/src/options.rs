//! Parsers for the values of options that several commands share.

use ghostlight_core::frame::Size;
use std::path::PathBuf;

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

pub fn png_path(text: &str) -> Result<PathBuf, &'static str> {
    let path = PathBuf::from(text);
    let is_png = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png"));
    is_png.then_some(path).ok_or("expected a name that ends in .png")
}
