//! Ghosts that drift through each other and through a ring of standing stones.

use super::shapes::add_lathe;
use super::{Draws, around_y, gradient, phase};
use crate::Scene;
use anyhow::Result;
use ghostlight_core::math::sin_cos;
use ghostlight_core::ray::ghost::GHOST_TINT;
use ghostlight_core::ray::trace::{Group, Light, Look, Material, Sky, World};
use ghostlight_core::ray::{Camera, Sphere};
use glam::{Vec3, vec3};
use std::f32::consts::TAU;

const TINTS: [[f32; 3]; 4] =
    [[0.1, 0.75, 0.55], [0.1, 0.45, 0.9], [0.2, 0.25, 0.95], [0.55, 0.2, 0.9]];

/// A slow turn about the ring's axis, and each sphere's own bobbing.
fn drift(rest: &[Sphere], seconds: f64, moved: &mut [Sphere]) {
    let ((sin, cos), bob) = (sin_cos(phase(seconds, 0.12)), phase(seconds, 0.7));
    for (index, (rest, moved)) in rest.iter().zip(moved).enumerate() {
        let Vec3 { x, y, z } = rest.center;
        let wander = around_y(bob + index as f32 * 1.7, 0.3, 0.0);
        moved.center = vec3(x * cos + z * sin + wander.x * 0.5, y + wander.z, z * cos - x * sin);
    }
}

pub(super) fn scene() -> Result<Scene> {
    let sky = Sky {
        zenith: vec3(0.0, 0.001, 0.005),
        horizon: vec3(0.008, 0.018, 0.04),
        ground: vec3(0.006, 0.014, 0.032),
    };
    let mut world = World {
        look: Look { sky, ambient: 1.5, fog: 0.035, bounces: 1, ..Look::default() },
        ..World::default()
    };
    world.lights.push(Light::lamp(vec3(0.0, 2.2, 0.0), vec3(3.0, 6.5, 10.0)).with_radius(0.4));
    world
        .lights
        .push(Light::directional(vec3(0.6, 0.5, 0.5), vec3(0.03, 0.035, 0.07)).with_radius(0.04));
    let water = world.add_material(Material {
        mirror: Vec3::splat(0.18),
        gloss: 0.7,
        roughness: 0.015,
        ..Material::diffuse(Vec3::splat(0.03))
    });
    world.add_sphere(Sphere::new(Vec3::NEG_Y * 800.0, 800.0), water);
    let stone = world.add_material(Material::diffuse(vec3(0.35, 0.36, 0.38)));
    for index in 0..10 {
        let height = Draws::new(4, index).range(2.2, 3.8);
        let base = around_y(index as f32 / 10.0 * TAU, 5.0, -0.1);
        add_lathe(&mut world, base, &[(0.5, 0.0), (0.32, height), (0.0, height + 0.4)], 5, stone);
    }

    let heart = world.add_material(Material::ghost(GHOST_TINT * GHOST_TINT * 0.6));
    world.add_sphere(Sphere::new(vec3(0.0, 2.2, 0.0), 1.5), heart);
    for index in 0..44 {
        let mut draws = Draws::new(5, index);
        let center = around_y(index as f32 * 2.4, draws.range(1.6, 6.2), draws.range(0.5, 4.4));
        let size = draws.unit();
        let material = world.add_material(Material::ghost(gradient(&TINTS, draws.unit()) * 0.5));
        world.add_sphere(Sphere::new(center, 0.22 + 0.75 * size * size), material);
    }
    for index in 0..260 {
        let mut draws = Draws::new(6, index);
        let center = around_y(draws.range(0.0, TAU), draws.range(0.5, 9.0), draws.range(0.4, 5.5));
        world.add_sprite(
            Sphere::new(center, draws.range(0.04, 0.09)),
            vec3(1.0, 0.7, 0.3) * draws.range(0.3, 2.5),
        );
    }
    let camera = Camera::new(vec3(0.0, 2.3, 13.0), vec3(0.0, 1.6, 0.0), 40f32.to_radians());
    super::traced(world, vec![(Group::Ghosts, drift), (Group::Sprites, drift)], camera, 16)
}
