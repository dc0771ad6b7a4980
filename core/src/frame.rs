//! Sizes and pixels of rendered frames.
//!
//! A pixel is a `u32` holding `0xAARRGGBB`, with alpha 255. Rows run from the top, without padding.

use crate::Error;

/// The width and height of a picture, within the limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    width: u32,
    height: u32,
}

impl Size {
    /// The longest side.
    pub const MAX_SIDE: u32 = 32_768;
    /// The most pixels.
    pub const MAX_PIXELS: u64 = 1 << 28;

    /// Refuses an empty size and one past the limits.
    pub fn new(width: u32, height: u32) -> Result<Self, Error> {
        let sides = 1..=Self::MAX_SIDE;
        let sides_fit = sides.contains(&width) && sides.contains(&height);
        Error::require(sides_fit, "the size", "1 to 32,768 pixels a side")?;
        let area_fits = u64::from(width) * u64::from(height) <= Self::MAX_PIXELS;
        Error::require(area_fits, "the size", "at most 2^28 pixels in all")?;
        Ok(Self { width, height })
    }

    /// Pixels in a row.
    pub fn width(self) -> u32 {
        self.width
    }

    /// Number of rows.
    pub fn height(self) -> u32 {
        self.height
    }

    /// Width times height.
    pub fn pixels(self) -> usize {
        self.width as usize * self.height as usize
    }
}

impl core::fmt::Display for Size {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

/// The most samples that a pixel can take.
pub const MAX_SAMPLES: u32 = 65_536;

/// Refuses a number of samples a pixel that is zero or past [`MAX_SAMPLES`].
pub fn check_samples(samples: u32) -> Result<(), Error> {
    Error::require((1..=MAX_SAMPLES).contains(&samples), "samples a pixel", "1 to 65,536")
}
