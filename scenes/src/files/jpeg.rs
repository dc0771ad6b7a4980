//! What the `image` crate lacks for JPEG: a check for cut files, and a fast encoder.

use anyhow::{Context, Result};
use image::DynamicImage;
use libjpeg_turbo_rs::{Encoder, PixelFormat, Subsampling};
use rayon::prelude::*;
use std::io::Write;

const QUALITY: u8 = 92;
/// In rows of 8x8 blocks. The widest picture's band still has fewer than the 65,536 blocks that
/// may lie between restart markers.
const BAND: u16 = 8;

const FRAME: u8 = 0xc0;
const RESTART: u8 = 0xd0;
const END: u8 = 0xd9;
const SCAN: u8 = 0xda;

/// Whether a JPEG's segments lead to an end marker. Its decoder fills a cut file with grey.
pub(super) fn is_whole(mut bytes: &[u8]) -> bool {
    loop {
        bytes = match *bytes {
            [0xff, END, ..] => return true,
            [0xff, 0x02..=0xcf | 0xda..=0xfe, high, low, ..] => {
                bytes.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default()
            }
            [] => return false,
            _ => {
                &bytes[1 + bytes[1..]
                    .iter()
                    .position(|&byte| byte == 0xff)
                    .unwrap_or(bytes.len() - 1)..]
            }
        };
    }
}

/// The bytes of one segment of a header.
fn segment(file: &[u8], marker: u8) -> Result<std::ops::Range<usize>> {
    let next = |at: usize| {
        let &[high, low] = file.get(at + 2..)?.first_chunk()?;
        Some(at..at + 2 + usize::from(u16::from_be_bytes([high, low])))
    };
    std::iter::successors(next(2), |last| next(last.end))
        .find(|segment| file[segment.start + 1] == marker)
        .context("the JPEG encoder gave an incomplete header")
}

/// Encodes 8-bit grey or RGB. Bands are encoded side by side as files of their own, and their
/// scans joined by restart markers under the first one's header.
pub(super) fn encode(
    mut writer: impl Write,
    image: &DynamicImage,
    profile: Option<&[u8]>,
) -> Result<()> {
    let (width, color) = (image.width() as usize, image.color());
    let format = if color.has_color() { PixelFormat::Rgb } else { PixelFormat::Grayscale };
    let row = width * usize::from(color.bytes_per_pixel());
    let encode_band = |(index, samples): (usize, &[u8])| {
        let encoder = Encoder::new(samples, width, samples.len() / row, format)
            .quality(QUALITY)
            .subsampling(Subsampling::S444)
            .restart_rows(BAND);
        profile.filter(|_| index == 0).into_iter().fold(encoder, Encoder::icc_profile).encode()
    };
    let bands = image.as_bytes().par_chunks(8 * usize::from(BAND) * row);
    let mut files = bands.enumerate().map(encode_band).collect::<Result<Vec<_>, _>>()?;

    let height = segment(&files[0], FRAME)?.start + 5;
    files[0][height..][..2].copy_from_slice(&u16::try_from(image.height())?.to_be_bytes());
    for (index, file) in files.iter().enumerate() {
        let start = if index == 0 { 0 } else { segment(file, SCAN)?.end };
        let marker = if index + 1 == files.len() { END } else { RESTART + (index % 8) as u8 };
        writer.write_all(&file[start..file.len() - 1])?;
        writer.write_all(&[marker])?;
    }
    Ok(())
}
