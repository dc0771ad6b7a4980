use ghostlight_core::ray::{Camera, Geometry, Ray, Sphere};
use ghostlight_scenes::builtin::{Draws, torus_knot};
use ghostlight_tests::{seeded, size};
use glam::{Vec3, vec3};
use proptest::prelude::*;

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn spheres_agree_with_float64(item in 0..1_000_000usize, exponent in -3..=6i32, distance in 0.0..1000f32) {
        let (mut draws, radius) = (Draws::new(1, item), 10f32.powi(exponent));
        let sphere = Sphere::new(draws.in_cube() * radius, radius);
        let origin = sphere.center + draws.direction() * radius * distance * draws.unit().powi(4);
        let ray = Ray::new(origin, (sphere.center + draws.in_cube() * radius - origin) * draws.range(0.1, 10.0));

        let (offset, direction) = (origin.as_dvec3() - sphere.center.as_dvec3(), ray.direction.as_dvec3());
        let (a, b, c) = (direction.dot(direction), offset.dot(direction), offset.dot(offset) - f64::from(radius).powi(2));
        let depth = (b * b - a * c) / a / f64::from(radius).powi(2);
        prop_assume!(depth.abs() > 0.01 && c.abs() > 1e-3 * f64::from(radius).powi(2));
        let expected = [-1.0, 1.0].map(|sign| (sign * (b * b - a * c).sqrt() - b) / a).into_iter().find(|t| *t > 0.0);
        let found = Geometry::of_spheres(&[sphere]).closest_by_brute_force(&ray).map(|hit| f64::from(hit.t));
        prop_assert_eq!(found.is_some(), expected.is_some());
        if let Some((found, expected)) = found.zip(expected) {
            prop_assert!((found - expected).abs() * a.sqrt() < 4e-6 * (offset.length() + f64::from(radius)));
        }
    }

    #[test]
    fn triangles_agree_with_float64(item in 0..1_000_000usize, exponent in -3..=6i32) {
        let (mut draws, scale) = (Draws::new(2, item), 10f32.powi(exponent));
        let corners = [(); 3].map(|()| draws.in_cube() * scale);
        let origin = draws.in_cube() * 3.0 * scale;
        let ray = Ray::new(origin, draws.in_cube() * 0.4 - origin / scale);

        let ([a, b, c], direction) = (corners.map(|corner| corner.as_dvec3()), ray.direction.as_dvec3());
        let system = glam::DMat3::from_cols(b - a, c - a, -direction);
        let [u, v, t] = (system.inverse() * (origin.as_dvec3() - a)).to_array();
        let inside = u.min(v).min(1.0 - u - v).min(t / f64::from(scale));
        prop_assume!(inside.abs() > 1e-3 && system.determinant().abs() > 0.02 * f64::from(scale).powi(2));
        let found = Geometry::of_triangles(&corners, &[[0, 1, 2]]).closest_by_brute_force(&ray);
        prop_assert_eq!(found.is_some(), inside > 0.0);
        if let Some(hit) = found {
            let errors = [f64::from(hit.u) - u, f64::from(hit.v) - v, (f64::from(hit.t) - t) / f64::from(scale)];
            prop_assert!(errors.iter().all(|error| error.abs() < 2e-4), "{errors:?}");
        }
    }
}

#[test]
fn no_ray_escapes_a_closed_mesh_through_an_edge_or_a_vertex() {
    let (vertices, triangles) = torus_knot(40, 6);
    for offset in [Vec3::ZERO, Vec3::splat(1000.0)] {
        let positions: Vec<_> = vertices.iter().map(|vertex| vertex.0 + offset).collect();
        let geometry = Geometry::of_triangles(&positions, &triangles);
        for (index, &[a, b, _]) in triangles.iter().enumerate() {
            let inside = positions[a as usize] - vertices[a as usize].1.normal * 0.16;
            for share in [0.0, 0.5, Draws::new(3, index).unit()] {
                let target = positions[a as usize].lerp(positions[b as usize], share);
                assert!(
                    geometry.closest_by_brute_force(&Ray::new(inside, target - inside)).is_some()
                );
            }
        }
    }
}

#[test]
fn the_camera_has_square_pixels_with_the_top_left_first() {
    let rays = Camera::new(Vec3::ZERO, Vec3::NEG_Z, 90f32.to_radians())
        .pixel_rays(size(200, 100))
        .unwrap();
    assert!(rays.ray(0.0, 0.0).direction.abs_diff_eq(vec3(-2.0, 1.0, -1.0).normalize(), 1e-6));
    assert!(
        Camera::new(Vec3::Y, Vec3::ZERO, 1.0)
            .pixel_rays(size(8, 8))
            .unwrap()
            .ray(1.0, 1.0)
            .direction
            .is_normalized()
    );
    assert!(Camera::new(Vec3::ONE, Vec3::ONE, 1.0).pixel_rays(size(8, 8)).is_err());
}
