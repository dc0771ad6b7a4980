//! A spiral galaxy of glowing sprites.

use super::{Draws, around_y, gradient, phase};
use crate::Scene;
use anyhow::Result;
use ghostlight_core::math::sin_cos;
use ghostlight_core::ray::trace::{Group, Look, Sky, World};
use ghostlight_core::ray::{Camera, Sphere};
use glam::{Vec3, vec3};
use std::f32::consts::PI;

const STARS: usize = 24_000;
const CLOUDS: usize = 420;
const BY_RADIUS: [[f32; 3]; 5] =
    [[1.0, 0.62, 0.25], [0.95, 0.4, 0.3], [0.45, 0.3, 0.9], [0.15, 0.35, 1.0], [0.15, 0.55, 1.0]];

/// The arms turn as a whole while each star circles its place in them, so neighbours stay
/// neighbours and a refitted tree stays tight.
fn swirl(rest: &[Sphere], seconds: f64, moved: &mut [Sphere]) {
    let (sin, cos) = sin_cos(phase(seconds, 0.08));
    let epicycles: [Vec3; 61] =
        std::array::from_fn(|index| around_y(phase(seconds, 0.9) + index as f32, 0.035, 0.0));
    for ((rest, moved), epicycle) in rest.iter().zip(moved).zip(epicycles.iter().cycle()) {
        let Vec3 { x, y, z } = rest.center + *epicycle;
        moved.center = vec3(x * cos + z * sin, y, z * cos - x * sin);
    }
}

/// A place in one of the two arms, `out` of the way from the core to the rim.
fn in_arm(index: usize, out: f32, scatter: f32, draws: &mut Draws) -> Vec3 {
    let blur = (draws.in_cube() + draws.in_cube() + draws.in_cube()) * scatter;
    let thickness = 0.2 + 0.6 * (1.0 - out * 4.0).max(0.0);
    around_y((index % 2) as f32 * PI + 8.0 * out.sqrt(), 5.2 * out, 0.0)
        + blur * vec3(1.0, thickness, 1.0)
}

pub(super) fn scene() -> Result<Scene> {
    let sky = Sky::uniform(vec3(0.0006, 0.0008, 0.003));
    let mut world = World { look: Look { sky, bounces: 0, ..Look::default() }, ..World::default() };
    world.add_sprite(Sphere::new(Vec3::ZERO, 2.2), vec3(0.5, 0.25, 0.1));
    world.add_sprite(Sphere::new(Vec3::ZERO, 0.8), vec3(1.5, 1.2, 0.8));
    for index in 0..CLOUDS {
        let mut draws = Draws::new(8, index);
        let out = draws.range(0.08, 1.0);
        let sphere = Sphere::new(in_arm(index, out, 0.14, &mut draws), draws.range(0.5, 1.0));
        world.add_sprite(sphere, gradient(&BY_RADIUS, out) * 0.035);
    }
    for index in 0..STARS {
        let mut draws = Draws::new(9, index);
        let (out, bright) = (draws.unit(), draws.unit());
        let bright = (bright * bright) * (bright * bright) * (bright * bright);
        let center = match index % 17 {
            0 => draws.direction() * draws.range(3.0, 9.0),
            1..=4 => in_arm(index, out, 0.8, &mut draws),
            _ => in_arm(index, out, 0.24, &mut draws),
        };
        let color =
            if index % 53 == 0 { vec3(1.0, 0.15, 0.4) } else { gradient(&BY_RADIUS, out) + 0.15 };
        world
            .add_sprite(Sphere::new(center, 0.025 + 0.035 * bright), color * (0.12 + 1.3 * bright));
    }
    let camera = Camera {
        up: vec3(0.25, 1.0, 0.0),
        ..Camera::new(vec3(0.0, 5.6, 9.0), vec3(0.0, -0.4, 0.0), 38f32.to_radians())
    };
    super::traced(world, vec![(Group::Sprites, swirl)], camera, 4)
}
