//! Three coloured spheres on a large one.

use crate::Scene;
use anyhow::Result;
use ghostlight_core::frame::Size;
use ghostlight_core::ray::trace::{Light, Look, Material, Sky, World};
use ghostlight_core::ray::{Camera, Sphere};
use glam::{Vec3, vec3};

/// The view of the `whitted` scene.
pub const WHITTED_CAMERA: Camera =
    Camera::new(vec3(0.0, 0.1, 2.8), vec3(0.0, 0.1, 0.0), 45f32.to_radians());

/// The content of the `whitted` scene.
pub fn whitted_world() -> World {
    let look =
        Look { sky: Sky::uniform(vec3(0.2, 0.7, 0.8)), bounces: 3, srgb: false, ..Look::default() };
    let mut world = World {
        look,
        lights: vec![Light::point(vec3(2.0, 3.0, 3.0), Vec3::ONE)],
        ..World::default()
    };
    for (center, radius, albedo) in [
        (vec3(0.0, -0.2, 0.0), 0.7, vec3(0.8, 0.3, 0.3)),
        (vec3(-0.8, 0.0, 0.0), 0.5, vec3(0.3, 0.8, 0.3)),
        (vec3(0.8, 0.0, 0.0), 0.5, vec3(0.3, 0.3, 0.8)),
        (vec3(0.0, -100.5, 0.0), 100.0, vec3(0.9, 0.9, 0.9)),
    ] {
        let material = world
            .add_material(Material { mirror: Vec3::splat(0.3), ..Material::diffuse(albedo * 0.7) });
        world.add_sphere(Sphere::new(center, radius), material);
    }
    world
}

pub(super) fn scene() -> Result<Scene> {
    Ok(Scene {
        size: Size::new(400, 300)?,
        ..super::traced(whitted_world(), Vec::new(), WHITTED_CAMERA, 4)?
    })
}
