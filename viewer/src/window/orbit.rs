//! Turning and zooming a camera about its target.

use ghostlight_core::glam::Quat;
use ghostlight_core::ray::Camera;

/// How near the camera may come to looking along its up direction, in radians.
const POLE_GAP: f32 = 0.02;

/// The camera after turning by `yaw` and `pitch` radians and scaling its distance by `zoom`. A
/// move that would make it unusable is dropped.
pub fn orbit(camera: Camera, yaw: f32, pitch: f32, zoom: f32) -> Camera {
    let Ok([right, _, forward]) = camera.axes() else { return camera };
    let up = camera.up.normalize_or_zero();
    let from_pole = up.angle_between(-forward);
    let pitch = from_pole - (from_pole - pitch).clamp(POLE_GAP, std::f32::consts::PI - POLE_GAP);
    let turn = Quat::from_axis_angle(up, yaw) * Quat::from_axis_angle(right, -pitch);
    let moved = Camera {
        position: camera.target + turn * (camera.position - camera.target) * zoom,
        ..camera
    };
    if moved.axes().is_ok() { moved } else { camera }
}

#[cfg(test)]
mod tests {
    use super::*;
    use ghostlight_core::glam::Vec3;

    #[test]
    fn it_keeps_its_distance_and_stops_short_of_the_pole() {
        let start = Camera::new(Vec3::new(1.0, 0.0, 5.0), Vec3::X, 1.0);
        let offset = orbit(start, 0.3, 9.0, 1.0).position - start.target;
        assert!((offset.length() - 5.0).abs() < 1e-4);
        assert!((offset.angle_between(Vec3::Y) - POLE_GAP).abs() < 1e-3);
    }
}
