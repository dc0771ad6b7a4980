//! A lone instance's vertices on the screen. Where triangles are larger than a few pixels,
//! projecting each vertex once is less work than doing so for every tile that shows it.

use super::vertex::{Placer, to_corner};
use super::{Draw, DrawSettings};
use crate::math::lanes::{Simd, lanes};
use crate::math::vector::Vecs;
use alloc::vec::Vec;
use glam::Vec3;

const LEAST_PIXELS_A_VERTEX: usize = 32;

/// Fills `screen` with each vertex's snapped X and Y, and its w. Leaves it empty if that would
/// not repay, or if a vertex needs clipping.
#[inline(always)]
pub(super) fn project<S: Simd>(
    simd: S,
    draw: &Draw<'_>,
    settings: &DrawSettings,
    screen: &mut Vec<Vec3>,
) {
    let (positions, pixels) =
        (draw.mesh.positions, settings.width as usize * settings.height as usize);
    screen.clear();
    let ([instance], true) = (draw.instances, positions.len() <= pixels / LEAST_PIXELS_A_VERTEX)
    else {
        return;
    };
    screen.resize(positions.len(), Vec3::ZERO);
    let placer = Placer::of_one(simd, settings, instance);
    for (from, to) in positions.chunks(lanes::<S>()).zip(screen.chunks_mut(lanes::<S>())) {
        let corner = to_corner(settings, placer.place_vertex(Vecs::load(simd, from)));
        if corner.needs_no_clip().bits().trailing_ones() < from.len() as u32 {
            return screen.clear();
        }
        Vecs { z: corner.w, ..corner.project() }.store(to);
    }
}
