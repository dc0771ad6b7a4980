//! What the `image` crate lacks for JPEG: a check for cut files, and a fast encoder.

use anyhow::{Context, Result};
use ghostlight_core::frame::Size;
use libjpeg_turbo_rs::{Encoder, PixelFormat, Subsampling};
use rayon::prelude::*;
use std::io::Write;

const QUALITY: u8 = 92;
/// The widest picture's band still has fewer than the 65,536 blocks that may lie between restart
/// markers.
pub(super) const BAND_ROWS: usize = 64;

const FRAME: u8 = 0xc0;
const RESTART: u8 = 0xd0;
const END: u8 = 0xd9;
const SCAN: u8 = 0xda;

/// The length of the segment that `bytes` start with, marker and all.
fn segment_len(bytes: &[u8]) -> Option<usize> {
    let &[_, _, high, low] = bytes.first_chunk()?;
    Some(2 + usize::from(u16::from_be_bytes([high, low])))
}

/// Whether a JPEG's segments lead to an end marker. Its decoder fills a cut file with grey.
pub(super) fn is_whole(mut bytes: &[u8]) -> bool {
    loop {
        let skip = match bytes {
            [0xff, END, ..] => return true,
            [0xff, 0x02..=0xcf | 0xda..=0xfe, ..] => segment_len(bytes),
            [_, rest @ ..] => memchr::memchr(0xff, rest).map(|at| at + 1),
            [] => None,
        };
        let Some(rest) = skip.and_then(|skip| bytes.get(skip..)) else { return false };
        bytes = rest;
    }
}

/// The bytes of one segment of a header.
fn segment(file: &[u8], marker: u8) -> Result<std::ops::Range<usize>> {
    let next = |at: usize| Some(at..at + segment_len(file.get(at..)?)?);
    std::iter::successors(next(2), |last| next(last.end))
        .find(|segment| file[segment.start + 1] == marker)
        .context("the JPEG encoder gave an incomplete header")
}

/// Writes 8-bit grey or RGB. Bands are encoded side by side as files of their own, and their scans
/// joined by restart markers under the first one's header.
pub(super) struct Writer<'a> {
    pub size: Size,
    pub is_grey: bool,
    pub profile: Option<&'a [u8]>,
}

impl Writer<'_> {
    fn band_bytes(&self) -> usize {
        BAND_ROWS * self.size.width() as usize * if self.is_grey { 1 } else { 3 }
    }

    fn encode_band(&self, index: usize, samples: &[u8]) -> Result<Vec<u8>> {
        let format = if self.is_grey { PixelFormat::Grayscale } else { PixelFormat::Rgb };
        let rows = BAND_ROWS * samples.len() / self.band_bytes();
        let encoder = Encoder::new(samples, self.size.width() as usize, rows, format)
            .quality(QUALITY)
            .subsampling(Subsampling::S444)
            .restart_rows(BAND_ROWS as u16 / 8);
        let profile = self.profile.filter(|_| index == 0);
        Ok(profile.into_iter().fold(encoder, Encoder::icc_profile).encode()?)
    }

    /// Encodes the rows from `top` on, which is a multiple of [`BAND_ROWS`].
    pub fn encode(&self, top: usize, samples: &[u8]) -> Result<Vec<Vec<u8>>> {
        let bands = samples.par_chunks(self.band_bytes()).enumerate();
        bands.map(|(index, samples)| self.encode_band(top / BAND_ROWS + index, samples)).collect()
    }

    /// Writes all the picture's bands.
    pub fn join(&self, mut writer: impl Write, mut bands: Vec<Vec<u8>>) -> Result<()> {
        let height = segment(&bands[0], FRAME)?.start + 5;
        bands[0][height..][..2].copy_from_slice(&u16::try_from(self.size.height())?.to_be_bytes());
        for (index, band) in bands.iter().enumerate() {
            let start = if index == 0 { 0 } else { segment(band, SCAN)?.end };
            let marker = if index + 1 == bands.len() { END } else { RESTART + (index % 8) as u8 };
            writer.write_all(&band[start..band.len() - 1])?;
            writer.write_all(&[marker])?;
        }
        Ok(())
    }
}
