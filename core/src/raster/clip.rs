//! Clipping against the near plane and the guard band.

use super::fill::Snapped;
use super::vertex::{Corner, GUARD, Placer, to_corner};
use super::{Draw, DrawSettings};
use crate::math::lanes::scalar;
use crate::math::vector::Vecs;
use fearless_simd::Fallback;

/// Each of five planes can add a corner.
pub(super) const MOST_CORNERS: usize = 8;

fn inside_by(plane: usize, [x, y, z, w]: [f32; 4]) -> f32 {
    [w - z, w * GUARD + x, w * GUARD - x, w * GUARD + y, w * GUARD - y][plane]
}

/// The visible part of a triangle, as a fan of snapped corners, and their number.
#[cold]
pub(super) fn clip_triangle(
    draw: &Draw<'_>,
    settings: &DrawSettings,
    id: u32,
) -> ([Snapped; MOST_CORNERS], usize) {
    let (simd, (instance, vertices)) = (Fallback::new(), draw.look_up(settings, id));
    let placer = Placer::of_one(simd, settings, &draw.instances[instance]);
    let (mut polygon, mut count) = ([[0.0; 4]; MOST_CORNERS], 3);
    for (corner, vertex) in polygon.iter_mut().zip(vertices) {
        let Corner { x, y, z, w } = to_corner(
            settings,
            placer.place_vertex(Vecs::splat(simd, draw.mesh.positions[vertex])),
        );
        *corner = [x, y, z, w].map(|value| value.lane(0));
    }
    if !polygon.as_flattened().iter().all(|value| value.is_finite()) {
        count = 0;
    }
    for plane in 0..5 {
        let (old, old_count) = (polygon, core::mem::take(&mut count));
        for index in 0..old_count {
            let (here, next) = (old[index], old[(index + 1) % old_count]);
            let here_inside = inside_by(plane, here) >= 0.0;
            let crossing = (here_inside != (inside_by(plane, next) >= 0.0)).then(|| {
                // Always from the inside out, so that both triangles of an edge get one point.
                let (from, to) = if here_inside { (here, next) } else { (next, here) };
                let share =
                    inside_by(plane, from) / (inside_by(plane, from) - inside_by(plane, to));
                core::array::from_fn(|i| from[i] + (to[i] - from[i]) * share)
            });
            for corner in
                here_inside.then_some(here).into_iter().chain(crossing).take(MOST_CORNERS - count)
            {
                polygon[count] = corner;
                count += 1;
            }
        }
    }
    let snap = |[x, y, z, w]: [f32; 4]| {
        let projected =
            Corner { x: scalar(x), y: scalar(y), z: scalar(z), w: scalar(w) }.project().lane(0);
        Snapped { x: projected.x as i32, y: projected.y as i32, depth: projected.z }
    };
    (polygon.map(snap), count)
}
