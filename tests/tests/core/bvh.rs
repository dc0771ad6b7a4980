//! Trees against brute force, ray by ray and bit for bit, on every back end.

use ghostlight_core::ray::{Bvh, Geometry, Hit, Ray, Sphere};
use ghostlight_core::{Cpu, Serial, SimdLevel};
use ghostlight_scenes::backend::Backend;
use ghostlight_scenes::builtin::{Draws, torus_knot};
use ghostlight_tests::on_every_backend;
use glam::{Vec3, vec3};

fn bits(hits: &[Hit]) -> Vec<u32> {
    bytemuck::cast_slice(hits).to_vec()
}

fn trace<B: Backend>(
    backend: &B,
    built_from: Geometry<'_>,
    geometry: Geometry<'_>,
    rays: &[Ray],
) -> anyhow::Result<(Vec<u32>, Vec<u8>)> {
    let mut tree = backend.build_bvh(built_from)?;
    backend.refit_bvh(&mut tree, geometry)?;
    let (mut hits, mut blocked) = (backend.buffer(rays.len())?, backend.buffer(rays.len())?);
    let rays = backend.upload(rays)?;
    backend.closest(&mut tree, &rays, &mut hits)?;
    backend.any(&mut tree, &rays, &mut blocked)?;
    Ok((bits(&backend.download(&hits)?), backend.download(&blocked)?))
}

/// Returns how many rays hit.
#[track_caller]
fn check_refitted(built_from: Geometry<'_>, geometry: Geometry<'_>, rays: &[Ray]) -> usize {
    let expected: Vec<_> =
        rays.iter().map(|ray| geometry.closest_by_brute_force(ray).unwrap_or(Hit::MISS)).collect();
    let blocked: Vec<u8> = expected.iter().map(|hit| hit.is_hit().into()).collect();
    assert!(
        on_every_backend!("a batch", backend => trace(backend, built_from, geometry, rays))
            == (bits(&expected), blocked)
    );
    for level in SimdLevel::available() {
        let tree = Bvh::build(Cpu { level, executor: &Serial }, geometry).unwrap();
        for (ray, hit) in rays.iter().zip(&expected) {
            assert_eq!(
                (tree.closest(ray).unwrap_or(Hit::MISS), tree.any(ray)),
                (*hit, hit.is_hit()),
                "{ray:?}"
            );
        }
    }
    expected.iter().filter(|hit| hit.is_hit()).count()
}

#[track_caller]
fn check(geometry: Geometry<'_>, rays: &[Ray]) -> usize {
    check_refitted(geometry, geometry, rays)
}

/// Scattered rays, short ones, narrow bundles and rays along the axes, around a cube.
fn rays_around(center: Vec3, scale: f32, count: usize) -> Vec<Ray> {
    let ray = |index: usize| {
        let (mut own, mut shared) = (Draws::new(1, index), Draws::new(2, index / 16));
        let origin = center + own.in_cube() * scale;
        match index / 48 % 4 {
            0 => Ray::new(origin, own.direction() * own.range(0.01, 100.0)),
            1 => Ray {
                t_min: own.range(-0.5, 0.5),
                ..Ray::between(origin, center + own.in_cube() * scale)
            },
            2 => Ray::new(
                origin,
                Vec3::AXES[index % 3] * if index.is_multiple_of(2) { 1.0 } else { -1.0 },
            ),
            _ => {
                let eye = shared.direction() * 3.0;
                Ray::new(center + eye * scale, shared.in_cube() * 0.8 + own.in_cube() * 0.03 - eye)
            }
        }
    };
    (0..count).map(ray).collect()
}

fn cloud(
    seed: u32,
    center: Vec3,
    scale: f32,
    count: usize,
) -> (Vec<Sphere>, Vec<Vec3>, Vec<[u32; 3]>) {
    let size = scale / (count as f32).cbrt();
    let draws = || (0..count).map(|index| Draws::new(seed, index));
    let spheres = draws()
        .map(|mut draws| Sphere::new(center + draws.in_cube() * scale, draws.unit() * size * 0.6));
    let positions = draws().flat_map(|mut draws| {
        [center - draws.in_cube() * scale; 3].map(|middle| middle + draws.in_cube() * size)
    });
    (
        spheres.collect(),
        positions.collect(),
        (0..count as u32).map(|index| [0, 1, 2].map(|corner| 3 * index + corner)).collect(),
    )
}

#[test]
fn mixed_clouds_of_every_size() {
    for count in [1, 2, 5, 17, 40, 300, 3000] {
        let (spheres, positions, triangles) = cloud(5, Vec3::ZERO, 1.0, count);
        let rays = rays_around(Vec3::ZERO, 1.0, 2311);
        assert!(
            check(
                Geometry { spheres: &spheres, positions: &positions, triangles: &triangles },
                &rays
            ) > 50
        );
        assert!(check(Geometry::of_spheres(&spheres), &rays) > 0);
        assert!(check(Geometry::of_triangles(&positions, &triangles), &rays) > 0);
    }
}

#[test]
fn coordinates_from_a_thousandth_to_a_million() {
    for (center, scale) in [(0.0, 1e-3), (0.0, 1e6), (1e6, 50.0), (1e3, 0.05)] {
        let (spheres, positions, triangles) = cloud(6, Vec3::splat(center), scale, 500);
        let geometry = Geometry { spheres: &spheres, positions: &positions, triangles: &triangles };
        assert!(check(geometry, &rays_around(Vec3::splat(center), scale, 1500)) > 300);
    }
}

#[test]
fn a_refit_follows_geometry_that_moved_anywhere() {
    let (before, after) = (cloud(7, Vec3::X * 40.0, 9.0, 700), cloud(8, Vec3::ZERO, 1.0, 700));
    let [before, after] = [&before, &after].map(|(spheres, positions, triangles)| Geometry {
        spheres,
        positions,
        triangles,
    });
    assert!(check_refitted(before, after, &rays_around(Vec3::ZERO, 1.0, 1500)) > 300);
}

#[test]
fn rays_in_the_planes_of_a_grid_and_through_its_corners() {
    let positions: Vec<_> =
        (0..21 * 21).map(|i| vec3((i % 21) as f32, 0.0, (i / 21) as f32)).collect();
    let cells = (0..20 * 20).map(|cell| cell / 20 * 21 + cell % 20);
    let triangles: Vec<_> = cells.flat_map(|i| [[i, i + 1, i + 22], [i, i + 22, i + 21]]).collect();
    let geometry = Geometry::of_triangles(&positions, &triangles);
    let down: Vec<_> =
        positions.iter().map(|&corner| Ray::new(corner + Vec3::Y, Vec3::NEG_Y)).collect();
    assert_eq!(check(geometry, &down), down.len());
    let grazing = |(index, &corner): (usize, &Vec3)| {
        let direction =
            Draws::new(9, index).direction() * vec3(1.0, [0.0, 1e-7, 1e-5][index % 3], 1.0);
        Ray::new(corner - direction * 5.0, direction)
    };
    assert!(check(geometry, &positions.iter().enumerate().map(grazing).collect::<Vec<_>>()) > 100);
}

#[test]
fn a_mesh_with_zero_area_triangles_and_spheres() {
    let (vertices, mut triangles) = torus_knot(60, 8);
    let positions: Vec<_> = vertices.iter().map(|vertex| vertex.0).collect();
    let rays = rays_around(Vec3::ZERO, 0.9, 1500);
    let hits = check(Geometry::of_triangles(&positions, &triangles), &rays);
    triangles.extend((0..400).flat_map(|i| [[i, i, i], [i, 479 - i, i]]));
    let spheres = [Sphere::new(rays[0].at(1.0), 0.0); 30];
    assert_eq!(
        check(Geometry { spheres: &spheres, positions: &positions, triangles: &triangles }, &rays),
        hits
    );
}

#[test]
fn of_100_000_coincident_primitives_the_first_is_hit() {
    let rays: Vec<_> = (0..20)
        .map(|i| Ray::new(vec3(0.2 + i as f32 * 1e-3, 0.2, 5.0), Vec3::NEG_Z))
        .chain(rays_around(Vec3::ZERO, 1.0, 12))
        .collect();
    let (spheres, triangles) =
        (vec![Sphere::new(Vec3::ZERO, 1.0); 100_000], vec![[0, 1, 2]; 100_000]);
    for geometry in
        [Geometry::of_spheres(&spheres), Geometry::of_triangles(&Vec3::AXES, &triangles)]
    {
        assert!(check(geometry, &rays) >= 20);
        assert_eq!(geometry.closest_by_brute_force(&rays[0]).map(|hit| hit.primitive), Some(0));
    }
}

#[test]
fn nested_and_exponentially_spaced_spheres_make_no_deep_tree() {
    let spheres: Vec<_> = (0..3000)
        .map(|i| 1e-9 * 1.015f32.powi(i))
        .map(|x| Sphere::new(Vec3::X * x, x * 0.9))
        .collect();
    assert!(check(Geometry::of_spheres(&spheres), &rays_around(Vec3::ZERO, 1.0, 400)) > 100);
}

#[test]
fn empty_trees_and_broken_rays_miss() {
    assert_eq!(check(Geometry::default(), &rays_around(Vec3::ZERO, 1.0, 100)), 0);
    assert_eq!(check(Geometry::default(), &[]), 0);
    let good = Ray::new(Vec3::Z * 3.0, Vec3::NEG_Z);
    let broken = [
        Ray { direction: Vec3::ZERO, ..good },
        Ray { direction: vec3(f32::NAN, 0.0, -1.0), ..good },
        Ray { origin: Vec3::INFINITY, ..good },
        Ray { t_max: f32::NAN, ..good },
        Ray { t_min: 9.0, t_max: 1.0, ..good },
    ];
    let spheres = vec![Sphere::new(Vec3::ZERO, 1.0); 200];
    assert_eq!(
        check(Geometry::of_spheres(&spheres), &[&broken[..], &[good]].concat().repeat(30)),
        30
    );
}

#[test]
fn bad_geometry_is_named_and_changes_nothing() {
    let error = |geometry| {
        Bvh::build(Cpu::serial(), geometry).err().map(|error| error.to_string()).unwrap_or_default()
    };
    let spheres = [Sphere::new(Vec3::ZERO, 1.0), Sphere::new(Vec3::ZERO, -1.0)];
    assert!(error(Geometry::of_spheres(&spheres)).starts_with("sphere 1 "));
    assert!(error(Geometry::of_triangles(&[Vec3::NAN], &[])).starts_with("vertex 0 "));
    assert!(error(Geometry::of_triangles(&Vec3::AXES, &[[0, 1, 3]])).starts_with("triangle 0 "));
    let mut tree = Bvh::build(Cpu::serial(), Geometry::of_spheres(&spheres[..1])).unwrap();
    assert!(tree.refit(&Serial, Geometry::of_spheres(&spheres[1..])).is_err());
    assert!(tree.refit(&Serial, Geometry::default()).is_err());
    assert!(tree.closest_batch(&Serial, &[], &mut [Hit::MISS]).is_err());
    assert_eq!(tree.closest(&Ray::new(Vec3::Z * 3.0, Vec3::NEG_Z)).map(|hit| hit.t), Some(2.0));
}

#[test]
fn a_tree_takes_at_most_64_bytes_a_primitive_with_its_geometry() {
    let (spheres, positions, triangles) = cloud(10, Vec3::ZERO, 1.0, 20_000);
    for level in SimdLevel::available() {
        for geometry in
            [Geometry::of_spheres(&spheres), Geometry::of_triangles(&positions, &triangles)]
        {
            let tree = Bvh::build(Cpu { level, executor: &Serial }, geometry).unwrap();
            assert!(
                tree.bytes() <= 64 * tree.len(),
                "{} bytes on {}",
                tree.bytes() / tree.len(),
                level.name()
            );
        }
    }
}
