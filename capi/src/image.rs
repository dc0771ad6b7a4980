//! Filters.

use crate::call::{Result, call, call_for, choose, given};
use crate::{Jobs, Output, Status, jobs::cpu};
use ghostlight_core::image::{
    Channels, Depth, Filter, Image, ImageMut, Layout, Sampling, Transfer,
};
use ghostlight_core::{Error, frame::Size, glam::Vec2};
use std::mem::MaybeUninit;
use std::{ffi::c_void, slice};

/// The interleaved channels of each pixel.
#[repr(C)]
pub enum PixelChannels {
    /// Grey.
    One,
    /// Two independent channels.
    Two,
    /// Colour.
    Three,
    /// Four independent channels, as for opaque or premultiplied RGBA.
    Four,
    /// Grey, then straight alpha.
    GreyAlpha,
    /// Three colours, then straight alpha, which weights them.
    Rgba,
}

/// The type of each sample.
#[repr(C)]
pub enum PixelDepth {
    /// `uint8_t`.
    U8,
    /// `uint16_t`.
    U16,
    /// `float`, where white is 1.
    F32,
}

/// What a filter does.
#[repr(C)]
pub enum FilterKind {
    /// White minus each colour.
    Invert,
    /// The mean over a square whose odd width is the amount.
    Box,
    /// A blur whose sigma is the amount.
    Gaussian,
    /// A counter-clockwise turn by the amount, in radians.
    RotateNearest,
    /// The same, reading between pixels.
    RotateBilinear,
    /// A stretch to the target's size.
    ResizeNearest,
    /// The same, reading between pixels.
    ResizeBilinear,
    /// A change to the target's depth.
    Convert,
    /// The same, from sRGB to linear light.
    DecodeSrgb,
    /// The same, from linear light to sRGB.
    EncodeSrgb,
}

/// An image in the caller's memory.
#[repr(C)]
pub struct Pixels {
    /// The top left sample.
    pub data: *mut c_void,
    /// Its columns.
    pub width: u32,
    /// Its rows.
    pub height: u32,
    /// The bytes from one row to the next, or 0 if they are packed.
    pub stride: usize,
    /// A `GhlPixelChannels`.
    pub channels: u32,
    /// A `GhlPixelDepth`.
    pub depth: u32,
}

/// A filter.
#[repr(C)]
pub struct FilterStep {
    /// A `GhlFilterKind`.
    pub kind: u32,
    /// The width, sigma or angle.
    pub amount: f32,
    /// A turn's fixed point, in pixels from the top left corner, or null for the middle.
    pub center: *const Vec2,
}

impl Pixels {
    /// The layout, the stride, and the bytes from the first sample to the end of the last.
    fn shape(&self) -> Result<(Layout, usize, usize)> {
        use Channels::*;
        let layout = Layout {
            size: Size::new(self.width, self.height)?,
            channels: choose("channels", self.channels, &[One, Two, Three, Four, GreyAlpha, Rgba])?,
            depth: choose("depth", self.depth, &[Depth::U8, Depth::U16, Depth::F32])?,
        };
        let stride = if self.stride == 0 { layout.row_bytes() } else { self.stride };
        Error::require(
            layout.span(stride) <= isize::MAX as usize,
            "the stride",
            "of a size that memory can have",
        )?;
        Ok((layout, stride, layout.span(stride)))
    }
}

impl FilterStep {
    fn get(&self) -> Result<Filter> {
        // SAFETY: the header's contract says that it is null or valid.
        let (amount, center) = (self.amount, unsafe { self.center.as_ref() }.copied());
        let rotate = |sampling| Filter::Rotate { angle: amount, center, sampling };
        // A width that is not whole becomes 0, which is refused as not odd.
        let width = if amount % 1.0 == 0.0 && amount < 1e9 { amount as u32 } else { 0 };
        let filters = [
            Filter::Invert,
            Filter::Box { width },
            Filter::Gaussian { sigma: amount },
            rotate(Sampling::Nearest),
            rotate(Sampling::Bilinear),
            Filter::Resize(Sampling::Nearest),
            Filter::Resize(Sampling::Bilinear),
            Filter::Convert(Transfer::Keep),
            Filter::Convert(Transfer::Decode),
            Filter::Convert(Transfer::Encode),
        ];
        choose("the filter's kind", self.kind, &filters)
    }
}

/// The `uint64_t`s of scratch memory for one thread. `n` times as many let `n` threads work.
#[unsafe(no_mangle)]
pub extern "C" fn ghl_filter_scratch(
    filter: Option<&FilterStep>,
    source: Option<&Pixels>,
    result: Option<&mut MaybeUninit<usize>>,
) -> Status {
    call_for(result, || given!(filter).get()?.scratch_len(given!(source).shape()?.0))
}

/// Filters one image into another, which lies wholly apart from it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ghl_filter(
    jobs: Option<&Jobs>,
    filter: Option<&FilterStep>,
    source: Option<&Pixels>,
    target: Option<&Pixels>,
    scratch: Output,
) -> Status {
    call(|| {
        let (filter, source, target) = (given!(filter).get()?, given!(source), given!(target));
        let ((from, from_stride, from_len), (to, to_stride, to_len)) =
            (source.shape()?, target.shape()?);
        Error::require(
            !source.data.is_null() && !target.data.is_null(),
            "an image's data",
            "a pointer that is not null",
        )?;
        let apart = source.data.addr().saturating_add(from_len) <= target.data.addr()
            || target.data.addr().saturating_add(to_len) <= source.data.addr();
        Error::require(apart, "the target", "apart from the source")?;
        // SAFETY: the header's contract says that both are there, and they do not overlap.
        let (read, written) = unsafe {
            (
                slice::from_raw_parts(source.data.cast(), from_len),
                slice::from_raw_parts_mut(target.data.cast(), to_len),
            )
        };
        let (source, mut target) = (
            Image::from_bytes(read, from, from_stride)?,
            ImageMut::from_bytes(written, to, to_stride)?,
        );
        scratch.write("scratch", |scratch| filter.apply(cpu(jobs), source, &mut target, scratch))
    })
}
