//! Filters on borrowed images of 1 to 4 channels of `u8`, `u16` or `f32`.
//!
//! ```
//! use ghostlight_core::image::{Channels, Filter, Image, ImageMut};
//! use ghostlight_core::{Cpu, frame::Size};
//!
//! let (source, mut blurred) = ([0u8, 0, 90, 0, 0], [0u8; 5]);
//! let source = Image::new(&source, Size::new(5, 1)?, Channels::One)?;
//! let mut target = ImageMut::new(&mut blurred, Size::new(5, 1)?, Channels::One)?;
//! let filter = Filter::Box { width: 3 };
//! let mut scratch = vec![0; filter.scratch_len(source.layout())?];
//! filter.apply(Cpu::serial(), source, &mut target, &mut scratch)?;
//! assert_eq!(blurred, [0, 30, 30, 30, 0]);
//! # Ok::<(), ghostlight_core::Error>(())
//! ```

mod bands;
mod box_float;
mod box_float_across;
mod box_float_narrow;
mod box_integer;
mod box_means;
mod box_narrow;
mod box_sums;
mod gaussian;
mod gaussian_narrow;
mod gaussian_plan;
mod point;
mod row_batch;
mod row_sums;
mod sample;
mod view;
mod warp;
mod warp_blend;
mod warp_floats;
mod warp_plan;
mod warp_window;

pub use gaussian_plan::{GaussianPlan, Taps};
pub use sample::Sample;
pub use view::{Channels, Depth, Image, ImageMut, Layout};
pub use warp_plan::{Warp, rotate_point, rotated_size};

use crate::{Cpu, Error};
use glam::Vec2;

/// How a warp reads between pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sampling {
    /// The pixel that the point falls in.
    Nearest,
    /// The four pixels around it.
    Bilinear,
}

/// What a conversion does to colour. Alpha is only rescaled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transfer {
    /// Nothing.
    Keep,
    /// From sRGB to linear light.
    Decode,
    /// From linear light to sRGB.
    Encode,
}

/// An operation from one image to another with the same channels.
///
/// Values are filtered as they are stored. Where the last channel is alpha, colour is weighted by
/// it, and a pixel that only transparent pixels contribute to becomes transparent black.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Filter {
    /// White minus each colour, where white is 1 for floats. Alpha stays.
    Invert,
    /// The mean of those pixels of a square that lie inside the image. Integers are exact,
    /// rounded to nearest with halves up. The cost rises only when the sums need a wider type.
    Box {
        /// The square's side; odd.
        width: u32,
    },
    /// The Gaussian-weighted mean of the pixels inside the image, within one 8-bit step.
    Gaussian {
        /// The standard deviation in pixels; 0 copies the image.
        sigma: f32,
    },
    /// Turns the image counter-clockwise, as seen. What falls outside it becomes zero. The target
    /// may have another size, and is then centred on the source; see [`rotated_size`].
    Rotate {
        /// Radians. The nearest `f32` to a quarter turn is taken as exactly that.
        angle: f32,
        /// The fixed point, in pixels from the top left corner; `None` is the middle.
        center: Option<Vec2>,
        /// How to read between pixels.
        sampling: Sampling,
    },
    /// Stretches the image to the target's size. To shrink by more than half, blur first.
    Resize(Sampling),
    /// Changes to the target's depth.
    Convert(Transfer),
    /// Converts sRGB values to opaque `0xAARRGGBB` pixels, with a chequerboard behind any alpha.
    /// The target has four `u8` channels, which hold each pixel in little-endian order.
    Display,
}

/// What a filter needs around some rows, if it is given only a part of a tall image. They then get
/// the same bits as in the whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Margin {
    /// The part has at least this many more rows above and below, where the image has them.
    pub rows: usize,
    /// The part starts at a multiple of this.
    pub grain: usize,
}

impl Filter {
    /// Checks the filter's settings, and that it can lead from one layout to the other.
    pub fn check(&self, source: Layout, target: Layout) -> Result<(), Error> {
        let expected = match *self {
            Self::Box { width } => {
                Error::require(width % 2 == 1, "a box's width", "odd")?;
                source
            }
            Self::Gaussian { sigma } => {
                Error::require(
                    sigma >= 0.0 && sigma.is_finite(),
                    "sigma",
                    "finite and not negative",
                )?;
                source
            }
            Self::Rotate { angle, center, .. } => {
                Error::require(angle.is_finite(), "the angle", "finite")?;
                let near = center.is_none_or(|center| center.abs().cmple(Vec2::splat(1e6)).all());
                Error::require(near, "the centre", "within 1e6 pixels")?;
                Layout { size: target.size, ..source }
            }
            Self::Invert => source,
            Self::Resize(_) => Layout { size: target.size, ..source },
            Self::Convert(_) => Layout { depth: target.depth, ..source },
            Self::Display => {
                Layout { size: source.size, channels: Channels::Four, depth: Depth::U8 }
            }
        };
        Error::require(
            target == expected,
            "the target",
            "of the size, channels and depth that the filter gives",
        )
    }

    /// The scratch memory for one thread. It grows with the image's width and the filter's
    /// radius, not with the height. `n` times as much lets `n` threads work.
    pub fn scratch_len(&self, source: Layout) -> Result<usize, Error> {
        let bytes = match *self {
            Self::Box { width } => {
                self.check(source, source)?;
                if source.depth == Depth::F32 {
                    box_float::scratch_bytes(source, width)
                } else {
                    box_integer::scratch_bytes(source, width)
                }
            }
            Self::Gaussian { sigma } => {
                GaussianPlan::new(source, sigma)?.map_or(0, |plan| gaussian::scratch_bytes(&plan))
            }
            _ => 0,
        };
        Ok(bytes.div_ceil(size_of::<u64>()))
    }

    /// The margin for filtering an image in parts, or `None` for a warp and for `Display`.
    pub fn margin(&self, source: Layout) -> Result<Option<Margin>, Error> {
        let none = Margin { rows: 0, grain: 1 };
        Ok(match *self {
            Self::Box { width } => {
                self.check(source, source)?;
                let grain = if source.depth == Depth::F32 { width as usize } else { 1 };
                Some(Margin { rows: width as usize / 2, grain })
            }
            Self::Gaussian { sigma } => {
                Some(GaussianPlan::new(source, sigma)?.map_or(none, |plan| plan.margin()))
            }
            Self::Rotate { .. } | Self::Resize(_) | Self::Display => None,
            Self::Invert | Self::Convert(_) => Some(none),
        })
    }

    /// Filters `source` into `target`. What `scratch` holds does not matter.
    pub fn apply(
        &self,
        cpu: Cpu<'_>,
        source: Image<'_>,
        target: &mut ImageMut<'_>,
        scratch: &mut [u64],
    ) -> Result<(), Error> {
        let layout = source.layout();
        self.check(layout, target.layout())?;
        let bands = bands::Bands::new(cpu, target, scratch, self.scratch_len(layout)?)?;
        match *self {
            Self::Invert => point::invert(bands, source),
            Self::Box { width } if layout.depth == Depth::F32 => {
                box_float::blur(bands, source, width)
            }
            Self::Box { width } if box_narrow::serves(layout, width) => {
                box_narrow::blur(bands, source)
            }
            Self::Box { width } => box_integer::blur(bands, source, width),
            Self::Gaussian { sigma } => match GaussianPlan::new(layout, sigma)? {
                Some(plan) => gaussian::blur(bands, source, &plan),
                None => point::convert(bands, source, Transfer::Keep),
            },
            Self::Rotate { angle, center, sampling } => {
                let plan =
                    Warp::rotation(layout.size, bands.layout().size, angle, center, sampling);
                warp::warp(bands, source, &plan);
            }
            Self::Resize(sampling) => {
                let plan = Warp::resizing(layout.size, bands.layout().size, sampling);
                warp::warp(bands, source, &plan);
            }
            Self::Convert(transfer) => point::convert(bands, source, transfer),
            Self::Display => point::display(bands, source),
        }
        Ok(())
    }
}
