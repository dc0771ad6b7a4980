//! Borrowed images.

use super::Sample;
use crate::{Error, frame::Size};

/// The type of each sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// 0 to 255.
    U8,
    /// 0 to 65,535.
    U16,
    /// Any value; white and opaque are 1.
    F32,
}

impl Depth {
    /// The size of a sample.
    pub const fn bytes(self) -> usize {
        1 << self as usize
    }
}

/// The interleaved channels of each pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channels {
    /// Grey.
    One,
    /// Two independent channels.
    Two,
    /// Colour.
    Three,
    /// Four independent channels: also right, and fastest, for opaque or premultiplied RGBA.
    Four,
    /// Grey, then straight alpha.
    GreyAlpha,
    /// Three colours in any order, then straight alpha.
    Rgba,
}

impl Channels {
    /// Samples in a pixel.
    pub const fn count(self) -> usize {
        [1, 2, 3, 4, 2, 4][self as usize]
    }

    /// Whether the last channel is straight alpha.
    pub const fn has_alpha(self) -> bool {
        matches!(self, Self::GreyAlpha | Self::Rgba)
    }
}

/// What an image holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// Its pixels.
    pub size: Size,
    /// Their channels.
    pub channels: Channels,
    /// The type of their samples.
    pub depth: Depth,
}

impl Layout {
    /// Samples in a row.
    pub fn row_len(&self) -> usize {
        self.size.width() as usize * self.channels.count()
    }

    /// Bytes in a row, without padding.
    pub fn row_bytes(&self) -> usize {
        self.row_len() * self.depth.bytes()
    }

    /// Bytes in the image, without padding.
    pub fn bytes(&self) -> usize {
        self.row_bytes().saturating_mul(self.size.height() as usize)
    }

    /// The bytes from the first sample to the end of the last, with rows `stride` bytes apart.
    pub fn span(&self, stride: usize) -> usize {
        stride.saturating_mul(self.size.height() as usize - 1).saturating_add(self.row_bytes())
    }

    fn check(&self, bytes: &[u8], stride: usize) -> Result<(), Error> {
        Error::require(stride >= self.row_bytes(), "the stride", "at least a row")?;
        let aligned = (bytes.as_ptr().addr() | stride).is_multiple_of(self.depth.bytes());
        Error::require(aligned, "the image's start and stride", "aligned to its samples")?;
        Error::require_len(
            "the image, in bytes,",
            bytes.len().min(self.span(stride)),
            self.span(stride),
        )
    }
}

macro_rules! view {
    ($(#[$attribute:meta])* $Name:ident, $cast:ident $(, $mutable:tt)?) => {
        $(#[$attribute])*
        pub struct $Name<'a> {
            pub(super) bytes: &'a $($mutable)? [u8],
            pub(super) layout: Layout,
            pub(super) stride: usize,
        }

        impl<'a> $Name<'a> {
            /// An image whose rows follow each other without a gap.
            pub fn new<T: Sample>(samples: &'a $($mutable)? [T], size: Size, channels: Channels) -> Result<Self, Error> {
                Self::with_stride(samples, size, channels, size.width() as usize * channels.count())
            }

            /// An image whose rows start `stride` samples apart. The gaps are never touched.
            pub fn with_stride<T: Sample>(samples: &'a $($mutable)? [T], size: Size, channels: Channels, stride: usize) -> Result<Self, Error> {
                let layout = Layout { size, channels, depth: T::DEPTH };
                Self::from_bytes(bytemuck::$cast(samples), layout, stride.saturating_mul(size_of::<T>()))
            }

            /// An image whose depth is known only at run time; rows start `stride` bytes apart.
            pub fn from_bytes(bytes: &'a $($mutable)? [u8], layout: Layout, stride: usize) -> Result<Self, Error> {
                layout.check(bytes, stride)?;
                Ok(Self { bytes: & $($mutable)? bytes[..layout.span(stride)], layout, stride })
            }

            /// What it holds.
            pub fn layout(&self) -> Layout {
                self.layout
            }
        }
    };
}

view!(
    /// An image to read.
    #[derive(Clone, Copy)]
    Image, cast_slice
);
view!(
    /// An image to write.
    ImageMut, cast_slice_mut, mut
);

impl<'a> Image<'a> {
    #[inline(always)]
    pub(super) fn row<T: Sample>(&self, y: usize) -> &'a [T] {
        bytemuck::cast_slice(&self.bytes[y * self.stride..][..self.layout.row_bytes()])
    }

    #[inline(always)]
    pub(super) fn width(&self) -> usize {
        self.layout.size.width() as usize
    }

    #[inline(always)]
    pub(super) fn height(&self) -> usize {
        self.layout.size.height() as usize
    }
}
