//! A view and lights for content that comes without them.

use ghostlight_core::ray::trace::{Group, Light, Look, Sky, World};
use ghostlight_core::ray::{Camera, Sphere};
use glam::{Vec3, vec3};

/// A grey-blue backdrop that also lights the shadows.
pub(super) fn studio_look() -> Look {
    let sky = Sky {
        zenith: vec3(0.42, 0.5, 0.64),
        horizon: vec3(0.13, 0.15, 0.2),
        ground: vec3(0.03, 0.033, 0.042),
    };
    Look { sky, ambient: 1.0, ..Look::default() }
}

/// A sphere around everything in the world; a unit sphere if there is nothing.
pub(super) fn bounding_sphere(world: &World) -> Sphere {
    sphere_around(|| {
        [Group::Solids, Group::Ghosts, Group::Sprites].into_iter().flat_map(|group| {
            let geometry = world.geometry(group);
            let corners = geometry
                .triangles
                .iter()
                .flatten()
                .filter_map(move |&i| geometry.positions.get(i as usize));
            geometry.spheres.iter().copied().chain(corners.map(|&point| Sphere::new(point, 0.0)))
        })
    })
}

/// A sphere around some others; a unit sphere if they have no extent.
pub(super) fn sphere_around<I: Iterator<Item = Sphere>>(parts: impl Fn() -> I) -> Sphere {
    let (low, high) = parts().fold((Vec3::MAX, Vec3::MIN), |(low, high), part| {
        (low.min(part.center - part.radius), high.max(part.center + part.radius))
    });
    let center = low * 0.5 + high * 0.5;
    let radius = parts().map(|part| part.center.distance(center) + part.radius).fold(0.0, f32::max);
    // The floor keeps the eye apart from the target, in floats, however small or far the content.
    Sphere::new(
        center,
        if radius > 0.0 { radius.max(center.length() * 1e-6).max(1e-10) } else { 1.0 },
    )
}

/// Looks at the bounds from the front (+Z), a little above and to the right.
pub(super) fn framing_camera(bounds: Sphere) -> Camera {
    let position = bounds.center + vec3(0.45, 0.3, 1.0).normalize() * bounds.radius * 3.5;
    Camera::new(
        position.clamp(Vec3::splat(-1e12), Vec3::splat(1e12)),
        bounds.center,
        35f32.to_radians(),
    )
}

/// A warm key, a cool fill and a rim light, placed around a camera's view.
pub(super) fn studio_lights(camera: &Camera) -> Result<Vec<Light>, ghostlight_core::Error> {
    let [right, up, forward] = camera.axes()?;
    Ok(vec![
        Light::directional(right * -0.55 + up * 0.6 - forward * 0.75, vec3(0.85, 0.8, 0.72))
            .with_radius(0.06),
        Light::directional(right * 0.8 - forward * 0.6, vec3(0.12, 0.14, 0.18)).with_radius(0.3),
        Light::directional(right * 0.4 + up * 0.6 + forward * 0.8, Vec3::splat(0.35))
            .with_radius(0.1),
    ])
}
