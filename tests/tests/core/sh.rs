use ghostlight_core::glam::{Mat3, Vec3};
use ghostlight_core::sh::{Bands, Sh, Source, basis};
use ghostlight_core::{Cpu, sampling::Fibonacci};
use ghostlight_scenes::backend::Backend;
use ghostlight_scenes::{builtin::Draws, checksum};
use ghostlight_tests::{on_every_backend, size};
use std::f32::consts::PI;

fn lattice(shape: Fibonacci, count: usize) -> Vec<Vec3> {
    let mut points = vec![Vec3::ZERO; count];
    shape.fill(Cpu::serial(), &mut points).unwrap();
    points
}

fn random_light(seed: usize) -> Sh {
    Sh {
        bands: Bands::L3,
        all: std::array::from_fn(|index| Draws::new(seed as u32, index).in_cube()),
    }
}

#[test]
fn lattices_integrate_exactly_known_functions_at_millions_of_points() {
    // The integrals of x^2.
    for (shape, exact) in [
        (Fibonacci::Sphere, 4.0 / 3.0),
        (Fibonacci::Hemisphere, 2.0 / 3.0),
        (Fibonacci::Disc, 0.25),
    ] {
        let sum: f64 =
            lattice(shape, 4_000_000).iter().map(|point| f64::from(point.x).powi(2)).sum();
        let integral = sum * f64::from(shape.weight(4_000_000)) / std::f64::consts::PI;
        assert!((integral - exact).abs() < 1e-5, "{shape:?}: {integral}");
    }
}

#[test]
fn the_basis_equals_the_legendre_form_in_float64() {
    fn legendre(l: i32, m: i32, z: f64) -> f64 {
        match l - m {
            ..0 => 0.0,
            0 => (1..=m).map(|k| f64::from(2 * k - 1) * (1.0 - z * z).sqrt()).product(),
            _ => {
                (f64::from(2 * l - 1) * z * legendre(l - 1, m, z)
                    - f64::from(l + m - 1) * legendre(l - 2, m, z))
                    / f64::from(l - m)
            }
        }
    }
    let factorial = |n: i32| (1..=n).map(f64::from).product::<f64>();
    for direction in lattice(Fibonacci::Sphere, 200) {
        let exact = direction.as_dvec3().normalize();
        for (index, value) in (0i32..).zip(basis(direction)) {
            let l = index.isqrt();
            let m = index - l * (l + 1);
            let angle = f64::from(m.abs()) * exact.y.atan2(exact.x);
            let around = if m == 0 {
                1.0
            } else {
                2f64.sqrt() * if m > 0 { angle.cos() } else { angle.sin() }
            };
            let norm = f64::from(2 * l + 1) / (4.0 * std::f64::consts::PI) * factorial(l - m.abs())
                / factorial(l + m.abs());
            assert!(
                (f64::from(value) - norm.sqrt() * legendre(l, m.abs(), exact.z) * around).abs()
                    < 3e-6,
                "{index}"
            );
        }
    }
}

#[test]
fn a_linear_function_has_its_published_coefficients() {
    for (axis, index) in [(Vec3::X, 3), (Vec3::Y, 1), (Vec3::Z, 2)] {
        let sh =
            Sh::of_function(Cpu::serial(), Bands::L3, 20_000, |d| Vec3::splat(1.0 + d.dot(axis)))
                .unwrap();
        let mut expected = [0.0; 16];
        (expected[0], expected[index]) = (3.5449, 2.0467);
        assert!(
            sh.all.iter().zip(expected).all(|(value, exact)| (value.x - exact).abs() < 1e-3),
            "{sh:?}"
        );
        assert!(
            (sh.irradiance(axis).x - 5.236).abs() < 2e-3
                && (sh.irradiance(-axis).x - 1.047).abs() < 2e-3
        );
        assert_eq!(sh.with_other_signs().all[index].x < 0.0, axis != Vec3::Z);
    }
}

#[test]
fn deringing_removes_negative_light_and_keeps_the_energy() {
    let (mut sh, toward) = (Sh::zero(Bands::L2), Vec3::new(2.0, 3.0, 6.0) / 7.0);
    sh.add_light(toward, Vec3::ONE);
    let directions = lattice(Fibonacci::Sphere, 30_001);
    let least = |sh: Sh| directions.iter().map(|&d| sh.radiance(d).x).fold(f32::MAX, f32::min);
    assert!(
        (sh.irradiance(toward).x - 1.0625).abs() < 1e-4
            && (sh.irradiance(-toward).x - 0.0625).abs() < 1e-4
    );
    assert!((least(sh.convolved()) + 0.04).abs() < 2e-3);
    assert!(directions.iter().all(|&normal| sh.irradiance(normal).x >= 0.0));
    let mended = sh.deringed(Cpu::serial());
    assert!(mended.all[0] == sh.all[0] && (0.0..0.01).contains(&least(mended)));
}

#[test]
fn rotated_light_comes_from_the_rotated_direction() {
    for seed in 0..50 {
        let (sh, mut draws) = (random_light(seed), Draws::new(99, seed));
        let (rotation, direction) =
            (Mat3::from_axis_angle(draws.direction(), seed as f32), draws.direction());
        assert!(
            sh.rotated(&rotation)
                .radiance(rotation * direction)
                .abs_diff_eq(sh.radiance(direction), 1e-4)
        );
    }
}

fn project<B: Backend>(
    backend: &B,
    bands: Bands,
    source: Source,
    directions: &[Vec3],
    values: &[Vec3],
) -> anyhow::Result<Sh> {
    B::project(
        &mut backend.projector()?,
        bands,
        source,
        &backend.upload(directions)?,
        &backend.upload(values)?,
    )
}

#[test]
fn every_source_recovers_known_light_with_the_same_bits_everywhere() {
    let light = random_light(7);
    let map = (0..413 * 277).map(|at| {
        let (turn, polar) = (
            ((at % 413) as f32 + 0.5) / 413.0 * 2.0 * PI - PI,
            ((at / 413) as f32 + 0.5) / 277.0 * PI,
        );
        Vec3::new(polar.sin() * turn.cos(), polar.cos(), polar.sin() * turn.sin())
    });
    // The faces' normals and their S and T axes, from the OpenGL specification's table 8.19.
    let (x, y, z) = (Vec3::X, Vec3::Y, Vec3::Z);
    let faces = [[x, -z, -y], [-x, z, -y], [y, x, z], [-y, x, -z], [z, x, -y], [-z, -x, -y]];
    let cube = faces.into_iter().flat_map(|[normal, s, t]| {
        let along = |texel: usize| (texel as f32 + 0.5) / 30.5 - 1.0;
        (0..61 * 61).map(move |at| (normal + s * along(at % 61) + t * along(at / 61)).normalize())
    });
    let points = lattice(Fibonacci::Sphere, 10_007);
    for (source, directions, weight, given) in [
        (Source::Equirectangular(size(413, 277)), map.collect(), 1.0, &[][..]),
        (Source::Cube(61), cube.collect(), 1.0, &[]),
        (Source::Samples(10_007), points.clone(), Fibonacci::Sphere.weight(10_007), &points),
    ] {
        let mut values: Vec<_> = directions.iter().map(|&d| light.radiance(d) * weight).collect();
        for bands in [Bands::L2, Bands::L3] {
            let sh = on_every_backend!(source, backend => project(backend, bands, source, given, &values));
            assert!(
                sh.coefficients().iter().zip(light.all).all(|(a, b)| a.abs_diff_eq(b, 2e-3)),
                "{source:?}"
            );
        }
        values[100].y = f32::NAN;
        assert!(
            on_every_backend!(source, backend => Ok(project(backend, Bands::L2, source, given, &values).is_err()))
        );
    }
}

fn batches<B: Backend>(
    backend: &B,
    shape: Fibonacci,
    sh: &Sh,
    count: usize,
) -> anyhow::Result<[u64; 3]> {
    let (mut points, mut light) = (backend.buffer(count)?, backend.buffer(count)?);
    let mut values = backend.buffer(count * sh.bands.coefficients())?;
    backend.fill_fibonacci(shape, &mut points)?;
    backend.basis(sh.bands, &points, &mut values)?;
    backend.radiance(sh, &points, 0.0, &mut light)?;
    Ok([
        checksum(&backend.download(&points)?),
        checksum(&backend.download(&values)?),
        checksum(&backend.download(&light)?),
    ])
}

#[test]
fn batches_equal_single_calls_on_every_back_end() {
    for (shape, bands, count) in [
        (Fibonacci::Sphere, Bands::L2, 20_011),
        (Fibonacci::Hemisphere, Bands::L3, 9001),
        (Fibonacci::Disc, Bands::L2, 1),
        (Fibonacci::Sphere, Bands::L3, 0),
    ] {
        let sh = Sh { bands, ..random_light(3) };
        let points: Vec<_> = (0..count).map(|index| shape.point(index, count)).collect();
        let values: Vec<_> =
            points.iter().flat_map(|&d| basis(d).into_iter().take(bands.coefficients())).collect();
        let light: Vec<_> = points.iter().map(|&d| sh.radiance(d).max(Vec3::ZERO)).collect();
        let found =
            on_every_backend!(shape, backend => batches(backend, shape, &sh, count as usize));
        assert_eq!(found, [checksum(&points), checksum(&values), checksum(&light)]);
    }
}

#[test]
fn a_basis_too_long_for_the_cache_is_right_at_any_alignment() {
    let directions = lattice(Fibonacci::Sphere, 470_003);
    let expected: Vec<_> = directions.iter().map(|&direction| basis(direction)).collect();
    for (bands, skip) in [Bands::L2, Bands::L3]
        .into_iter()
        .flat_map(|bands| [0, 1, 4, 8, 12].map(|skip| (bands, skip)))
    {
        let count = bands.coefficients();
        let mut results = vec![7.0; skip + count * directions.len() + 1];
        let end = results.len() - 1;
        ghostlight_core::sh::basis_batch(
            Cpu::serial(),
            bands,
            &directions,
            &mut results[skip..end],
        )
        .unwrap();
        assert!(
            results[skip..end]
                .chunks(count)
                .zip(&expected)
                .all(|(found, expected)| *found == expected[..count])
        );
        assert!(results[..skip].iter().chain(&results[end..]).all(|&value| value == 7.0));
    }
}
