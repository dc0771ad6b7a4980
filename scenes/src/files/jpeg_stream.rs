//! Filters from one JPEG to another a part at a time. A baseline picture is then never whole in
//! memory, and other threads filter and encode while one decodes.

use super::jpeg::{self, BAND_ROWS};
use super::{PictureFile, picture, write_whole};
use crate::backend::{Host, Memory};
use crate::filtering::{Chain, Runner};
use anyhow::Result;
use ghostlight_core::frame::Size;
use ghostlight_core::image::{Channels, Depth, Layout, Margin};
use ghostlight_core::{Serial, SimdLevel};
use image::ImageFormat;
use image::metadata::Orientation;
use rayon::prelude::*;
use std::ops::Range;
use std::path::Path;
use std::sync::Mutex;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::{colorspace::ColorSpace, options::DecoderOptions};
use zune_jpeg::{JpegDecoder, ScanlineDecodeSession, ScanlineReadStatus};

/// A part has at least this many times the rows of one margin, which two parts both filter.
const MARGINS_IN_A_PART: usize = 8;
/// One decoder cannot feed more, and each has memory to fault in.
const MOST_WORKERS: usize = 4;

type File<'a> = ZCursor<&'a [u8]>;

/// The decoder and what it gives, for an upright JPEG of grey or YCbCr.
fn open(file: &[u8]) -> Option<(JpegDecoder<File<'_>>, Layout)> {
    let side = Size::MAX_SIDE as usize;
    let options =
        DecoderOptions::default().set_strict_mode(false).set_max_width(side).set_max_height(side);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(file), options);
    decoder.decode_headers().ok()?;
    let (space, channels) = match decoder.input_colorspace()? {
        ColorSpace::Luma => (ColorSpace::Luma, Channels::One),
        ColorSpace::YCbCr => (ColorSpace::RGB, Channels::Three),
        _ => return None,
    };
    decoder.set_options(options.jpeg_set_out_colorspace(space));
    let (width, height) = decoder.dimensions()?;
    let size = Size::new(width as u32, height as u32).ok()?;
    let turn = decoder.exif().and_then(|exif| Orientation::from_exif_chunk(exif));
    turn.is_none_or(|turn| turn == Orientation::NoTransforms)
        .then_some((decoder, Layout { size, channels, depth: Depth::U8 }))
}

/// Hands out the picture's parts in order.
struct Parts<'a, 'file> {
    lines: ScanlineDecodeSession<'a, File<'file>>,
    layout: Layout,
    margin: Margin,
    part_rows: usize,
    /// The next part's first row of its own.
    top: usize,
    /// The samples that the last part has in common with the next.
    shared: Vec<u8>,
}

impl Parts<'_, '_> {
    fn margin_top(&self) -> usize {
        self.top.saturating_sub(self.margin.rows) / self.margin.grain * self.margin.grain
    }

    /// Fills `samples` with the next part. Returns the first row there, and the part's own rows.
    /// A fault in the file ends the parts.
    fn next(&mut self, samples: &mut Vec<u8>) -> Option<(usize, Range<usize>)> {
        let (row, height) = (self.layout.row_bytes(), self.layout.size.height() as usize);
        let (first, own) = (self.margin_top(), self.top..height.min(self.top + self.part_rows));
        if own.is_empty() {
            return None;
        }
        self.top = height;
        samples.resize((height.min(own.end + self.margin.rows) - first) * row, 0);
        let (shared, mut fresh) = samples.split_at_mut(self.shared.len());
        shared.copy_from_slice(&self.shared);
        while !fresh.is_empty() {
            match self.lines.read_scanlines(fresh, row) {
                Ok(ScanlineReadStatus::RowsProcessed { rows: rows @ 1.. }) => {
                    fresh = &mut fresh[rows * row..]
                }
                _ => return None,
            }
        }
        self.top = own.end;
        samples[(self.margin_top() - first) * row..].clone_into(&mut self.shared);
        Some((first, own))
    }
}

/// Writes the same file as [`Picture`](super::Picture) would after `chain_for`'s chain. Returns
/// `false`, with nothing written, for a job that needs the whole picture, or one that cannot be decoded.
pub fn stream_jpeg(
    level: SimdLevel,
    input: &PictureFile<'_>,
    output: &Path,
    chain_for: impl FnOnce(Layout) -> Result<Chain>,
) -> Result<bool> {
    if ImageFormat::from_path(output).ok() != Some(ImageFormat::Jpeg) {
        return Ok(false);
    }
    let Some((mut decoder, layout)) = open(&input.bytes) else { return Ok(false) };
    let (chain, size, row) = (chain_for(layout)?, layout.size, layout.row_bytes());
    let height = size.height() as usize;
    let fits = |margin: &Margin| margin.rows.max(margin.grain) < height / MARGINS_IN_A_PART / 4;
    let Some(margin) = chain.margin().filter(fits) else { return Ok(false) };
    if chain.result() != layout || !jpeg::is_whole(&input.bytes) {
        return Ok(false);
    }
    let part_rows = (MARGINS_IN_A_PART * (margin.rows + margin.grain)).next_multiple_of(BAND_ROWS);
    let profile = decoder.icc_profile().filter(|profile| picture::is_kept(profile));
    let is_grey = layout.channels == Channels::One;
    let writer = jpeg::Writer { size, is_grey, profile: profile.as_deref() };
    let lines = decoder.scanline_output();
    let parts = Mutex::new(Parts { lines, layout, margin, part_rows, top: 0, shared: Vec::new() });

    let work = |_| -> Result<Vec<_>> {
        let host = Host { level, executor: &Serial };
        let (mut runner, mut encoded) = (Runner::new(&host)?, Vec::new());
        let (mut source, mut target) = (Vec::new(), Vec::new());
        let next = |source: &mut _| parts.lock().ok()?.next(source);
        while let Some((first, own)) = next(&mut source) {
            let part = chain.for_part(Size::new(size.width(), (source.len() / row) as u32)?);
            host.resize(&mut target, source.len())?;
            runner.run(&host, &part, &source, &mut target)?;
            let samples = &target[(own.start - first) * row..(own.end - first) * row];
            encoded.push((own.start, writer.encode(own.start, samples)?));
        }
        Ok(encoded)
    };
    let workers = (0..rayon::current_num_threads().min(MOST_WORKERS)).into_par_iter();
    let mut encoded: Vec<_> =
        workers.map(work).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
    if encoded.len() < height.div_ceil(part_rows) {
        return Ok(false);
    }
    encoded.sort_unstable_by_key(|(top, _)| *top);
    let bands = encoded.into_iter().flat_map(|(_, bands)| bands).collect();
    write_whole(output, |file| writer.join(file, bands))?;
    Ok(true)
}
