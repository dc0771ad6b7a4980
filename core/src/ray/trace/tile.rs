//! Cuts a picture into tiles of one block of rays, and averages their samples.

use super::path::Paths;
use super::{TraceFrame, Tracer};
use crate::executor::for_each_with;
use crate::math::color::{linear_to_srgb, pack_pixel};
use crate::math::lanes::{Simd, Uints, lanes};
use crate::math::vector::Vecs;
use crate::ray::block::{BLOCK, Column, Columns, RaySet};
use crate::sampling::random::item_key;
use crate::{Error, Executor};
use bytemuck::Zeroable;
use glam::Vec3;

const TILE_WIDTH: usize = 32;
const TILE_HEIGHT: usize = 4;

/// The ray of a pixel of a tile. Rays run in squares of 4x4, which keeps a vector of them narrow.
fn ray_of(x: usize, y: usize) -> usize {
    x / 4 * 16 + y * 4 + x % 4
}

/// The pixels of one row of tiles.
struct Band<'a> {
    top: usize,
    pixels: &'a mut [u32],
    sums: Option<&'a mut [Vec3]>,
}

impl Tracer {
    /// Draws one pass into `pixels`, which must hold exactly the picture.
    ///
    /// To refine a picture over several passes, give each the same `sums`, one for each pixel;
    /// the first pass ignores what they hold. Each thread uses about 100 KB of stack.
    pub fn render(
        &self,
        executor: &dyn Executor,
        frame: &TraceFrame,
        sums: Option<&mut [Vec3]>,
        pixels: &mut [u32],
    ) -> Result<(), Error> {
        frame.check_buffers(sums.as_deref().map(<[_]>::len), pixels.len())?;
        let band_len = frame.width as usize * TILE_HEIGHT;
        let mut sums = sums.unwrap_or_default().chunks_mut(band_len);
        let bands = pixels.chunks_mut(band_len).enumerate();
        let bands = bands.map(|(index, pixels)| Band {
            top: index * TILE_HEIGHT,
            pixels,
            sums: sums.next(),
        });
        for_each_with(executor, bands, Paths::zeroed, |paths, mut band| {
            for left in (0..frame.width as usize).step_by(TILE_WIDTH) {
                self.render_tile(frame, paths, &mut band, left);
            }
        });
        Ok(())
    }

    fn render_tile(&self, frame: &TraceFrame, paths: &mut Paths, band: &mut Band<'_>, left: usize) {
        let stride = frame.width as usize;
        let (width, height) = (TILE_WIDTH.min(stride - left), band.pixels.len() / stride);
        let places = || {
            (0..height)
                .flat_map(move |y| (0..width).map(move |x| (ray_of(x, y), y * stride + left + x)))
        };

        let mut sums = Columns::zeroed();
        if let Some(stored) = band.sums.as_deref().filter(|_| frame.samples_done > 0) {
            for (ray, pixel) in places() {
                for (column, value) in sums.0.iter_mut().zip(stored[pixel].to_array()) {
                    column.0[ray] = value.to_bits();
                }
            }
        }
        let mut packed = Column::zeroed();
        fearless_simd::dispatch!(self.level.0, simd => {
            let set = place_tile(simd, frame, paths, left as u32, band.top as u32);
            for sample in frame.samples_done..frame.samples_done + frame.samples {
                self.trace_paths(simd, frame, paths, set, sample, &mut sums);
            }
            resolve(simd, frame, &sums, &mut packed);
        });

        if let Some(stored) = &mut band.sums {
            for (ray, pixel) in places() {
                stored[pixel] = sums.0.each_ref().map(|column| column.float(ray)).into();
            }
        }
        for (y, row) in band.pixels.chunks_mut(stride).enumerate() {
            let (quads, rest) = row[left..left + width].as_chunks_mut::<4>();
            for (index, quad) in quads.iter_mut().enumerate() {
                quad.copy_from_slice(&packed.0[ray_of(4 * index, y)..][..4]);
            }
            for (x, pixel) in (4 * quads.len()..).zip(rest) {
                *pixel = packed.0[ray_of(x, y)];
            }
        }
    }
}

/// Gives each ray its pixel, and returns those inside the picture.
#[inline(always)]
fn place_tile<S: Simd>(
    simd: S,
    frame: &TraceFrame,
    paths: &mut Paths,
    left: u32,
    top: u32,
) -> RaySet {
    let mut set = RaySet::default();
    for at in (0..BLOCK).step_by(lanes::<S>()) {
        let ray = Uints::indices(simd) + at as u32;
        let (x, y) = ((ray >> 4 << 2) + (ray & 3) + left, (ray >> 2 & 3) + top);
        paths.x.set_uints(at, x);
        paths.y.set_uints(at, y);
        paths.key.set_uints(at, item_key(0, y * frame.width + x));
        set.insert(at, x.lt(frame.width) & y.lt(frame.height));
    }
    set
}

#[inline(always)]
fn resolve<S: Simd>(simd: S, frame: &TraceFrame, sums: &Columns, packed: &mut Column) {
    let weight = 1.0 / (frame.samples_done + frame.samples) as f32;
    for at in (0..BLOCK).step_by(lanes::<S>()) {
        let mut color = sums.get(simd, at) * weight;
        if frame.srgb != 0 {
            color = Vecs::new(
                linear_to_srgb(color.x),
                linear_to_srgb(color.y),
                linear_to_srgb(color.z),
            );
        }
        packed.set_uints(at, pack_pixel(color));
    }
}
