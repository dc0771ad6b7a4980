//! A knot on a plinth among trees, in bands and ink.

use super::shapes::{add_lathe, torus_knot};
use super::{Draws, around_y};
use crate::Scene;
use anyhow::Result;
use ghostlight_core::ray::trace::{Light, Look, Material, Sky, World};
use ghostlight_core::ray::{Camera, Sphere};
use glam::{Vec3, vec3};

pub(super) fn scene() -> Result<Scene> {
    let sky = Sky {
        zenith: vec3(0.02, 0.3, 0.9),
        horizon: vec3(0.95, 0.9, 0.75),
        ground: vec3(0.95, 0.7, 0.5),
    };
    let mut world = World { look: Look { sky, bounces: 0, ..Look::default() }, ..World::default() };
    world.lights.push(Light::directional(vec3(-0.65, 0.7, 0.5), Vec3::splat(0.95)));
    let [grass, stone, coral, bark, pine, leaves, gold, cloud] = [
        vec3(0.42, 0.68, 0.2),
        vec3(0.9, 0.82, 0.68),
        vec3(0.95, 0.2, 0.14),
        vec3(0.36, 0.16, 0.08),
        vec3(0.04, 0.42, 0.28),
        vec3(0.95, 0.42, 0.5),
        vec3(1.0, 0.68, 0.08),
        vec3(1.0, 1.0, 1.0),
    ]
    .map(|color| world.add_material(Material::toon(color)));

    add_lathe(&mut world, Vec3::ZERO, &[(0.0, -2.6), (4.6, -1.2), (5.9, -0.25)], 11, bark);
    add_lathe(&mut world, Vec3::ZERO, &[(6.1, -0.3), (6.1, 0.0), (0.0, 0.0)], 11, grass);
    add_lathe(
        &mut world,
        Vec3::ZERO,
        &[(1.7, 0.0), (1.7, 0.25), (1.2, 0.25), (1.2, 0.5), (0.0, 0.5)],
        8,
        stone,
    );
    let (vertices, triangles) = torus_knot(240, 24);
    world.add_mesh(
        vertices.into_iter().map(|(p, vertex)| (p * 1.9 + Vec3::Y * 2.05, vertex)),
        triangles,
        coral,
    );

    for index in 0..9 {
        let mut draws = Draws::new(7, index);
        let (base, size) = (
            around_y(2.55 + index as f32 * 0.54, draws.range(4.0, 5.1), 0.0),
            draws.range(0.8, 1.25),
        );
        add_lathe(&mut world, base, &[(0.16, 0.0), (0.11, 1.3 * size)], 6, bark);
        for tier in [0.0, 1.0, 2.0] {
            if index % 3 == 1 {
                let center = base + around_y(tier * 2.1, 0.4 * size, (1.5 + 0.2 * tier) * size);
                world.add_sphere(Sphere::new(center, 0.6 * size), leaves);
            } else {
                let (radius, y) = ((0.9 - 0.22 * tier) * size, (0.6 + 0.6 * tier) * size);
                add_lathe(
                    &mut world,
                    base,
                    &[(0.0, y), (radius, y), (0.0, y + 1.1 * size)],
                    12,
                    pine,
                );
            }
        }
    }
    for (place, radius) in
        [(vec3(2.5, 0.0, 2.6), 0.6), (vec3(-2.2, 0.0, 3.2), 0.42), (vec3(1.3, 0.0, 4.0), 0.28)]
    {
        world.add_sphere(Sphere::new(place + Vec3::Y * radius, radius), gold);
    }
    for center in
        [vec3(-9.0, 3.6, -7.0), vec3(8.5, 4.0, -9.0), vec3(8.5, -1.0, -2.0), vec3(-8.8, -1.6, -1.0)]
    {
        for (along, radius) in [(-1.1, 0.55), (-0.3, 0.9), (0.6, 0.7), (1.3, 0.45)] {
            world.add_sphere(Sphere::new(center + vec3(along, radius * 0.6, 0.0), radius), cloud);
        }
    }
    super::traced(
        world,
        Vec::new(),
        Camera::new(vec3(0.0, 4.2, 14.5), vec3(0.0, 1.0, 0.0), 36f32.to_radians()),
        8,
    )
}
