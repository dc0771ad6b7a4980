//! Shares a target's rows, and the scratch memory, among threads.

use super::{ImageMut, Layout, Sample};
use crate::executor::for_each;
use crate::{Cpu, Error};
use bytemuck::Pod;
use core::ops::Range;
use fearless_simd::Level;

/// A thread's start-up is repaid only from about this many bytes on.
const LEAST_BYTES: usize = 48 * 1024;
const ALIGNMENT: usize = 64;

pub(super) struct Bands<'a> {
    cpu: Cpu<'a>,
    target: ImageMut<'a>,
    scratch: &'a mut [u64],
    scratch_each: usize,
}

/// Some rows of the target, for one thread.
pub(super) struct Band<'a> {
    pub rows: Range<usize>,
    bytes: &'a mut [u8],
    pub stride: usize,
    row_bytes: usize,
}

impl Band<'_> {
    /// The bytes of some rows from `top` on; those past the band are empty.
    #[inline(always)]
    pub fn rows_from<const N: usize>(&mut self, top: usize) -> [&mut [u8]; N] {
        let mut found = [(); N].map(|()| &mut [][..]);
        let rows = self.bytes[(top - self.rows.start) * self.stride..].chunks_mut(self.stride);
        for (found, row) in found.iter_mut().zip(rows) {
            *found = &mut row[..self.row_bytes];
        }
        found
    }

    #[inline(always)]
    pub fn row<T: Sample>(&mut self, y: usize) -> &mut [T] {
        bytemuck::cast_slice_mut(
            &mut self.bytes[(y - self.rows.start) * self.stride..][..self.row_bytes],
        )
    }
}

/// One thread's scratch memory, handed out in aligned pieces.
pub(super) struct Scratch<'a>(&'a mut [u8]);

impl<'a> Scratch<'a> {
    /// The bytes needed for pieces of these sizes.
    pub fn bytes_for<const N: usize>(pieces: [usize; N]) -> usize {
        pieces.iter().map(|bytes| bytes + ALIGNMENT).sum()
    }

    pub fn take<T: Pod>(&mut self, len: usize) -> &'a mut [T] {
        let skip = self.0.as_ptr().addr().wrapping_neg() % ALIGNMENT;
        let (piece, rest) = core::mem::take(&mut self.0)[skip..].split_at_mut(len * size_of::<T>());
        self.0 = rest;
        bytemuck::cast_slice_mut(piece)
    }
}

impl<'a> Bands<'a> {
    pub fn new(
        cpu: Cpu<'a>,
        target: &'a mut ImageMut<'_>,
        scratch: &'a mut [u64],
        scratch_each: usize,
    ) -> Result<Self, Error> {
        Error::require_len("scratch", scratch.len().min(scratch_each), scratch_each)?;
        let target = ImageMut { bytes: target.bytes, layout: target.layout, stride: target.stride };
        Ok(Self { cpu, target, scratch, scratch_each })
    }

    pub fn layout(&self) -> Layout {
        self.target.layout
    }

    /// Calls `work` on bands that start at multiples of `grain` rows. Filters that use scratch
    /// memory pay to start a band, so they get one for each thread; the others get several.
    pub fn run(self, grain: usize, work: impl Fn(Level, Band<'_>, Scratch<'_>) + Sync) {
        let Self { cpu, target: ImageMut { bytes, layout, stride }, mut scratch, scratch_each } =
            self;
        let (height, threads) = (layout.size.height() as usize, cpu.executor.threads());
        let most =
            scratch.len().checked_div(scratch_each).map_or(4 * threads, |room| room.min(threads));
        let rows =
            height.div_ceil(most.min(layout.bytes() / LEAST_BYTES).max(1)).next_multiple_of(grain);
        let bands =
            bytes.chunks_mut(stride.saturating_mul(rows)).enumerate().map(|(index, bytes)| {
                let band = Band {
                    rows: index * rows..height.min((index + 1) * rows),
                    bytes,
                    stride,
                    row_bytes: layout.row_bytes(),
                };
                (
                    band,
                    Scratch(bytemuck::cast_slice_mut(
                        scratch.split_off_mut(..scratch_each).unwrap_or_default(),
                    )),
                )
            });
        for_each(cpu.executor, bands, |(band, scratch)| work(cpu.level.0, band, scratch));
    }
}
