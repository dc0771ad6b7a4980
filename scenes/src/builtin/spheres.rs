//! Thousands of marbles in a sunflower spiral, at dusk.

use super::{Draws, around_y, gradient};
use crate::Scene;
use anyhow::Result;
use ghostlight_core::ray::trace::{Light, Look, Material, Sky, World};
use ghostlight_core::ray::{Camera, Sphere};
use glam::{Vec3, vec3};

const MARBLES: usize = 6000;
const GROUND_RADIUS: f32 = 600.0;
const GOLDEN_ANGLE: f64 = 2.399_963_229_728_653;
const PALETTE: [[f32; 3]; 6] = [
    [0.9, 0.45, 0.05],
    [0.85, 0.1, 0.06],
    [0.45, 0.03, 0.25],
    [0.03, 0.1, 0.45],
    [0.02, 0.45, 0.5],
    [0.9, 0.45, 0.05],
];

/// A sphere that rests on the curved ground, above `place`.
fn resting(place: Vec3, radius: f32) -> Sphere {
    let height = (GROUND_RADIUS + radius) * (GROUND_RADIUS + radius) - place.length_squared();
    Sphere::new(place + Vec3::Y * (height.sqrt() - GROUND_RADIUS), radius)
}

pub(super) fn scene() -> Result<Scene> {
    let sky = Sky {
        zenith: vec3(0.04, 0.12, 0.38),
        horizon: vec3(0.95, 0.62, 0.45),
        ground: vec3(0.5, 0.36, 0.33),
    };
    let mut world = World {
        look: Look { sky, ambient: 0.7, fog: 0.008, bounces: 4, ..Look::default() },
        ..World::default()
    };
    world
        .lights
        .push(Light::directional(vec3(-0.8, 0.42, 0.35), vec3(1.7, 1.25, 0.85)).with_radius(0.05));
    let ground = world.add_material(Material {
        gloss: 0.5,
        roughness: 0.03,
        ..Material::diffuse(vec3(0.1, 0.095, 0.11))
    });
    world.add_sphere(Sphere::new(Vec3::NEG_Y * GROUND_RADIUS, GROUND_RADIUS), ground);

    let heroes = [
        (
            resting(Vec3::ZERO, 1.7),
            Material { gloss: 1.0, ..Material::mirror(Vec3::splat(0.85), 0.0) },
        ),
        (
            resting(vec3(-3.6, 0.0, 1.0), 1.05),
            Material { gloss: 1.0, ..Material::mirror(vec3(0.95, 0.62, 0.22), 0.1) },
        ),
        (
            resting(vec3(3.3, 0.0, 1.7), 0.9),
            Material {
                gloss: 1.0,
                mirror: Vec3::splat(0.06),
                ..Material::diffuse(vec3(0.02, 0.3, 0.38))
            },
        ),
    ];
    for (sphere, material) in heroes {
        let material = world.add_material(material);
        world.add_sphere(sphere, material);
    }
    for index in 0..MARBLES {
        let mut draws = Draws::new(3, index);
        let distance = 0.3 * (index as f32 + 0.5).sqrt();
        let place = around_y(super::phase(index as f64, GOLDEN_ANGLE), distance, 0.0);
        let sphere = resting(place, draws.range(0.11, 0.24));
        if heroes
            .iter()
            .any(|(hero, _)| hero.center.distance(sphere.center) < hero.radius + sphere.radius)
        {
            continue;
        }
        // Every 34th marble lies on the same arm of the spiral.
        let color = gradient(&PALETTE, (index * 13 % 34) as f32 / 34.0);
        let material = world.add_material(match draws.unit() {
            kind if kind < 0.05 => Material::emissive(color * 5.0 + vec3(1.2, 0.8, 0.4)),
            kind if kind < 0.25 => Material::mirror(color * 0.55 + 0.4, draws.range(0.0, 0.15)),
            kind if kind < 0.35 => Material::diffuse(Vec3::splat(0.8)),
            _ => Material { gloss: 1.0, mirror: Vec3::splat(0.04), ..Material::diffuse(color) },
        });
        world.add_sphere(sphere, material);
    }
    super::traced(
        world,
        Vec::new(),
        Camera::new(vec3(1.0, 2.9, 11.5), vec3(0.0, 1.0, 0.0), 36f32.to_radians()),
        32,
    )
}
