//! The window's pixels, with what the overlay needs to draw on them.

use ghostlight_core::image::{Channels, Filter, Image, ImageMut, Sampling, Transfer};
use ghostlight_core::{Cpu, Rayon, frame::Size};
use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};

pub const CHAR_WIDTH: i32 = get_raster_width(FontWeight::Regular, RasterHeight::Size16) as i32;
pub const LINE_HEIGHT: i32 = 18;

#[derive(Clone, Copy)]
pub struct Rect {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

impl Rect {
    pub fn contains(&self, (x, y): (f32, f32)) -> bool {
        (self.x..self.x + self.width).contains(&(x as i32))
            && (self.y..self.y + self.height).contains(&(y as i32))
    }
}

pub struct Canvas {
    pub size: Size,
    pub pixels: Vec<u32>,
}

fn blend(under: u32, over: u32, alpha: u32) -> u32 {
    let mix = |mask: u32| (((over & mask) * alpha + (under & mask) * (256 - alpha)) >> 8) & mask;
    0xff00_0000 | mix(0x00ff_00ff) | mix(0x0000_ff00)
}

impl Canvas {
    /// Fills the canvas, at a new size, with a picture of any size.
    pub fn show(&mut self, size: Size, picture: &Self) -> anyhow::Result<()> {
        self.size = size;
        self.pixels.resize(size.pixels(), 0);
        let source =
            Image::new::<u8>(bytemuck::cast_slice(&picture.pixels), picture.size, Channels::Four)?;
        let mut target =
            ImageMut::new::<u8>(bytemuck::cast_slice_mut(&mut self.pixels), size, Channels::Four)?;
        let filter = if size == picture.size {
            Filter::Convert(Transfer::Keep)
        } else {
            Filter::Resize(Sampling::Bilinear)
        };
        Ok(filter.apply(Cpu::new(&Rayon), source, &mut target, &mut [])?)
    }

    /// The part of a row that lies on the canvas, and how much was cut from its start.
    fn span(&mut self, x: i32, y: i32, width: i32) -> (&mut [u32], usize) {
        let side = self.size.width() as i32;
        let (start, end) = (x.clamp(0, side), (x + width.max(0)).clamp(0, side));
        let row =
            usize::try_from(y).ok().and_then(|y| self.pixels.chunks_mut(side as usize).nth(y));
        (
            row.map_or(&mut [][..], |row| &mut row[start as usize..end as usize]),
            (start - x).max(0) as usize,
        )
    }

    /// Fills a rectangle whose corners have the given radius. `alpha` is out of 256.
    pub fn fill(&mut self, rect: Rect, radius: i32, color: u32, alpha: u32) {
        for row in 0..rect.height {
            let rise = (radius as f32 - row.min(rect.height - 1 - row) as f32 - 0.5).max(0.0);
            let inset = radius - ((radius * radius) as f32 - rise * rise).sqrt().round() as i32;
            for pixel in self.span(rect.x + inset, rect.y + row, rect.width - 2 * inset).0 {
                *pixel = blend(*pixel, color, alpha);
            }
        }
    }

    /// Draws one line of text, and returns where it ends.
    pub fn text(&mut self, mut x: i32, y: i32, color: u32, text: &str) -> i32 {
        let glyph = |character| get_raster(character, FontWeight::Regular, RasterHeight::Size16);
        for glyph in text
            .chars()
            .filter_map(|c| glyph(if c.is_whitespace() { ' ' } else { c }).or_else(|| glyph('?')))
        {
            for (y, coverage) in (y..).zip(glyph.rows()) {
                let (pixels, cut) = self.span(x, y, CHAR_WIDTH);
                for (pixel, &alpha) in pixels.iter_mut().zip(coverage.iter().skip(cut)) {
                    *pixel = blend(*pixel, color, alpha.into());
                }
            }
            x += CHAR_WIDTH;
        }
        x
    }
}
