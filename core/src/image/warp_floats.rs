//! The bilinear blend of four float channels. Such a pixel fills a short vector by itself, so it goes
//! straight from the source to the target, with the same sums as the other way.

use super::warp::{Places, RUN};
use super::warp_blend::tap_weights;
use super::{Channels, Depth, Image, Layout};
use crate::math::prefetch::prefetch;
use glam::Vec4;

pub(super) fn serves(Layout { size, channels, depth }: Layout) -> bool {
    (depth, channels) == (Depth::F32, Channels::Four) && size.width().min(size.height()) > 1
}

const BYTES: usize = size_of::<Vec4>();

#[inline(always)]
fn pixel(bytes: &[u8]) -> Vec4 {
    bytemuck::pod_read_unaligned(&bytes[..BYTES])
}

#[inline(always)]
pub(super) fn blend(source: &Image<'_>, places: &Places, ahead: usize, target: &mut [[u8; BYTES]]) {
    let mut weights = [[0.0; RUN]; 4];
    for (index, (&right, &down)) in
        places.right.iter().zip(&places.down).enumerate().take(target.len())
    {
        weights
            .iter_mut()
            .zip(tap_weights(right, down))
            .for_each(|(tap, weight)| tap[index] = weight);
    }
    let lower = &source.bytes[source.stride..];
    let upper = &source.bytes[..lower.len()];
    for (index, result) in (0..RUN).zip(target) {
        let at = places.y[index] as usize * source.stride + places.x[index] as usize;
        prefetch(lower, at.wrapping_add(ahead));
        let (above, below) = (&upper[at..at + 2 * BYTES], &lower[at..at + 2 * BYTES]);
        let sum = (pixel(above) * weights[0][index] + pixel(&above[BYTES..]) * weights[1][index])
            + (pixel(below) * weights[2][index] + pixel(&below[BYTES..]) * weights[3][index]);
        let sum = Vec4::select(sum.is_nan_mask(), Vec4::splat(f32::from_bits(0x7fc0_0000)), sum);
        *result = bytemuck::cast(sum);
    }
}
