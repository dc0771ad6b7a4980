//! Base colour textures.

use crate::frame::Size;
use crate::math::srgb_to_linear;
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

/// What a texture shows outside 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrap {
    /// It repeats.
    Repeat = 0,
    /// Its edge goes on.
    Clamp = 1,
    /// It repeats, flipped every other time.
    Mirror = 2,
}

/// A picture among the world's texels, with the way to sample it. (0, 0) is its top left.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Texture {
    first: u32,
    width: u32,
    height: u32,
    wrap: [u32; 2],
    smooth: u32,
}

/// The linear value of each sRGB byte.
pub fn srgb_table() -> [f32; 256] {
    core::array::from_fn(|byte| srgb_to_linear(byte as f32 / 255.0))
}

/// The texel at or before a coordinate, and how far past its centre the coordinate lies.
fn locate_texel(coordinate: f32, size: u32, smooth: u32) -> (i32, f32) {
    let place = coordinate * size as f32 - if smooth != 0 { 0.5 } else { 0.0 };
    let place = place.clamp(-1e9, 1e9);
    let texel = place as i32 - i32::from((place as i32 as f32) > place);
    (texel, if smooth != 0 { place - texel as f32 } else { 0.0 })
}

fn wrap_texel(texel: i32, size: u32, wrap: u32) -> u32 {
    let size = size as i32;
    if wrap == Wrap::Clamp as u32 || (0..size).contains(&texel) {
        return texel.clamp(0, size - 1) as u32;
    }
    let place = texel.rem_euclid(if wrap == Wrap::Mirror as u32 { 2 * size } else { size });
    place.min(2 * size - 1 - place) as u32
}

impl Texture {
    /// The picture whose rows start at texel `first`. It is sampled bilinearly if `smooth`.
    pub fn new(first: u32, size: Size, wrap: [Wrap; 2], smooth: bool) -> Self {
        let (width, height) = (size.width(), size.height());
        Self { first, width, height, wrap: wrap.map(|wrap| wrap as u32), smooth: smooth.into() }
    }

    pub(super) fn is_valid(&self, texels: usize) -> bool {
        let end = |size: Size| u64::from(self.first) + size.pixels() as u64;
        Size::new(self.width, self.height)
            .is_ok_and(|size| end(size) <= (texels as u64).min(1 << 32))
    }

    pub(super) fn sample_texture(&self, texels: &[[u8; 4]], srgb: &[f32; 256], uv: Vec2) -> Vec3 {
        let (x, right) = locate_texel(uv.x, self.width, self.smooth);
        let (y, down) = locate_texel(uv.y, self.height, self.smooth);
        let columns = [x, x + 1].map(|x| wrap_texel(x, self.width, self.wrap[0]));
        let [top, bottom] = [y, y + 1].map(|y| {
            let row = self.first + wrap_texel(y, self.height, self.wrap[1]) * self.width;
            let [a, b] = columns.map(|x| {
                let [r, g, b, _] = texels[(row + x) as usize];
                Vec3::from([r, g, b].map(|byte| srgb[usize::from(byte)]))
            });
            a + (b - a) * right
        });
        top + (bottom - top) * down
    }
}
