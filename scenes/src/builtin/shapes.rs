//! Generated meshes.

use super::around_y;
use ghostlight_core::math::sin_cos;
use ghostlight_core::ray::trace::{Attributes, World};
use glam::Vec3;
use std::f32::consts::TAU;

/// Vertices with their attributes, and triangles.
pub type Mesh = (Vec<(Vec3, Attributes)>, Vec<[u32; 3]>);

/// A closed tube around a trefoil knot that lies in the XY plane, within 1 of the origin. It has
/// `2 * rings * sides` triangles.
pub fn torus_knot(rings: u32, sides: u32) -> Mesh {
    let curve = |angle: f32| {
        let (rise, swell) = sin_cos(3.0 * angle);
        let point = around_y(2.0 * angle, 0.56 + 0.26 * swell, 0.3 * rise);
        Vec3::new(point.z, point.x, point.y)
    };
    let mut vertices = Vec::new();
    let mut triangles = Vec::new();
    for ring in 0..rings {
        let angle = ring as f32 / rings as f32 * TAU;
        let center = curve(angle);
        let along = (curve(angle + 0.01) - curve(angle - 0.01)).normalize();
        let across = along.cross(Vec3::Z).normalize();
        for side in 0..sides {
            let (sin, cos) = sin_cos(side as f32 / sides as f32 * TAU);
            let normal = across * cos + along.cross(across) * sin;
            vertices.push((center + normal * 0.16, Attributes { normal, ..Attributes::default() }));
            let at = |ring: u32, side: u32| ring % rings * sides + side % sides;
            let [a, b, c, d] =
                [at(ring, side), at(ring, side + 1), at(ring + 1, side + 1), at(ring + 1, side)];
            triangles.extend([[a, b, c], [a, c, d]]);
        }
    }
    (vertices, triangles)
}

/// Adds a flat-shaded solid of revolution about a vertical axis through `base`. The profile is
/// (radius, height) pairs from the bottom up.
pub(super) fn add_lathe(
    world: &mut World,
    base: Vec3,
    profile: &[(f32, f32)],
    sides: u32,
    material: u32,
) {
    let ring = |&(radius, y): &(f32, f32)| {
        (0..sides).map(move |side| {
            (
                base + around_y(side as f32 / sides as f32 * TAU + 0.4, radius, y),
                Attributes::default(),
            )
        })
    };
    let quads = (0..(profile.len() as u32 - 1) * sides).flat_map(|corner| {
        let next = corner / sides * sides + (corner + 1) % sides;
        [[corner, corner + sides, next], [next, corner + sides, next + sides]]
    });
    world.add_mesh(profile.iter().flat_map(ring), quads, material);
}
