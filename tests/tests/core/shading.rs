//! Pictures against their specifications, worked out in float64.

use ghostlight_core::ray::ghost::Ghost;
use ghostlight_core::ray::trace::{Attributes, Light, Look, Material, Samples, Sky, Tracer, World};
use ghostlight_core::ray::{Camera, Sphere};
use ghostlight_core::{Cpu, Serial};
use ghostlight_scenes::Device;
use ghostlight_tests::{render, rgb, size};
use glam::{DVec3, Vec3, dvec3, vec3};

fn bytes(color: DVec3) -> [u8; 3] {
    color.to_array().map(|value| (value.clamp(0.0, 1.0) * 255.0).round() as u8)
}

fn near(pixel: u32, expected: [u8; 3]) -> bool {
    rgb(pixel).iter().zip(expected).all(|(found, expected)| found.abs_diff(expected) <= 1)
}

fn whitted_reference(origin: DVec3, direction: DVec3, depth: u32) -> DVec3 {
    let spheres = [
        (dvec3(0.0, -0.2, 0.0), 0.7, dvec3(0.8, 0.3, 0.3)),
        (dvec3(-0.8, 0.0, 0.0), 0.5, dvec3(0.3, 0.8, 0.3)),
        (dvec3(0.8, 0.0, 0.0), 0.5, dvec3(0.3, 0.3, 0.8)),
        (dvec3(0.0, -100.5, 0.0), 100.0f64, dvec3(0.9, 0.9, 0.9)),
    ];
    let nearest = |origin: DVec3, direction: DVec3| {
        let hits = spheres.iter().flat_map(|sphere| {
            let b = (sphere.0 - origin).dot(direction);
            let root = (b * b - (sphere.0 - origin).length_squared() + sphere.1 * sphere.1).sqrt();
            [(b - root, sphere), (b + root, sphere)]
        });
        hits.filter(|hit| hit.0 > 1e-7).min_by(|a, b| a.0.total_cmp(&b.0))
    };
    if depth > 3 {
        return DVec3::ZERO;
    }
    let Some((t, &(center, radius, albedo))) = nearest(origin, direction) else {
        return dvec3(0.2, 0.7, 0.8);
    };
    let point = origin + direction * t;
    let (normal, (toward, distance)) =
        ((point - center) / radius, (dvec3(2.0, 3.0, 3.0) - point).normalize_and_length());
    let lit = if nearest(point, toward).is_some_and(|hit| hit.0 < distance) {
        0.0
    } else {
        normal.dot(toward).max(0.0)
    };
    0.7 * albedo * lit + 0.3 * whitted_reference(point, direction.reflect(normal), depth + 1)
}

#[test]
fn whitted_has_the_published_pixels_and_agrees_with_float64() {
    let pixels = render("whitted", Device::cpu(), size(400, 300), 0.0, 1).unwrap();
    let published = [
        (200, 120, [141, 101, 108]),
        (330, 150, [57, 95, 171]),
        (250, 150, [150, 104, 112]),
        (200, 290, [152, 152, 154]),
        (70, 150, [48, 140, 93]),
        (30, 240, [119, 157, 165]),
    ];
    for (x, y, expected) in published {
        assert_eq!(rgb(pixels[y * 400 + x]), expected, "at {x}, {y}");
    }
    let pitch = 22.5f64.to_radians().tan() / 150.0;
    let differing = pixels.iter().enumerate().filter(|&(index, &pixel)| {
        let direction = dvec3(
            ((index % 400) as f64 - 199.5) * pitch,
            (149.5 - (index / 400) as f64) * pitch,
            -1.0,
        );
        !near(pixel, bytes(whitted_reference(dvec3(0.0, 0.1, 2.8), direction.normalize(), 0)))
    });
    // A pixel whose centre lies on a reflected edge may fall to either side.
    assert!(differing.count() < 60);
}

#[test]
fn the_ghost_follows_its_formula_and_its_orbit() {
    let quarter_turn = Ghost::at_time(std::f64::consts::FRAC_PI_2 / 0.6);
    assert!(quarter_turn.sphere.center.abs_diff_eq(vec3(-2.0, 0.0, -0.6), 1e-6));
    let ghost = Ghost::at_time(0.0);
    let draw = |glow| {
        let mut pixels = vec![0; 256 * 256];
        Ghost { glow, ..ghost }
            .frame(&Ghost::CAMERA, size(256, 256), 1)
            .unwrap()
            .render(Cpu::serial(), &mut pixels)
            .unwrap();
        pixels
    };
    let (lit, dark, rays) =
        (draw(1.0), draw(0.0), Ghost::CAMERA.pixel_rays(size(256, 256)).unwrap());
    for x in 100..180 {
        let ray = rays.ray(x as f32 + 0.5, 120.5);
        let miss =
            f64::from((ghost.sphere.center - ray.origin).reject_from(ray.direction).length()) / 2.5;
        let cosine = (1.0 - miss * miss).sqrt();
        let fresnel = (1.0 - cosine).powf(2.5);
        let expected =
            0.55 * (0.12 + 0.8 * fresnel + 0.25 * (-cosine).exp()) + 0.12 * 0.5 * fresnel;
        let added = f64::from(rgb(lit[120 * 256 + x])[0]) - f64::from(rgb(dark[120 * 256 + x])[0]);
        // The rest is the fog, which the ghost lights a little.
        assert!(
            (-1.0..5.0).contains(&(added - expected * 255.0)),
            "at {x}: {added}, not {}",
            expected * 255.0
        );
    }
}

fn plain_world(sky: Vec3) -> World {
    World {
        look: Look { sky: Sky::uniform(sky), srgb: false, ..Look::default() },
        ..World::default()
    }
}

/// 65x65, from (0, 0, 10) toward the origin.
fn picture(world: World, samples: u32) -> Vec<u32> {
    let frame = world
        .look
        .frame(&Camera::new(Vec3::Z * 10.0, Vec3::ZERO, 0.3), size(65, 65), Samples::all(samples))
        .unwrap();
    let mut pixels = vec![0; 65 * 65];
    Tracer::new(Cpu::serial(), world).unwrap().render(&Serial, &frame, None, &mut pixels).unwrap();
    pixels
}

const CENTRE: usize = 32 * 65 + 32;

#[test]
fn ghosts_and_sprites_are_layered_front_to_back_and_hidden_by_solids() {
    let (brightness, clear) = (0.12 + 0.25 * (-1.0f64).exp(), 0.88);
    let mut world = plain_world(Vec3::ONE);
    let wall = world.add_material(Material::emissive(Vec3::Z * 0.5));
    let [red, green] = [Vec3::X, Vec3::Y].map(|tint| world.add_material(Material::ghost(tint)));
    // The two red ghosts coincide, the green one overlaps them, and the last is behind the wall.
    for (z, material) in [(1.5, green), (2.0, red), (2.0, red), (-2.0, wall), (-5.0, red)] {
        world.add_sphere(Sphere::new(Vec3::Z * z, 1.0), material);
    }
    world.add_sprite(Sphere::new(Vec3::Z * 2.75, 0.1), Vec3::Z * 0.25);
    world.add_sprite(Sphere::new(Vec3::Z * -4.0, 0.1), Vec3::ONE);
    let expected = dvec3(
        brightness * (1.0 + clear),
        brightness * clear * clear,
        0.25 * clear * clear + 0.5 * clear.powi(3),
    );
    assert_eq!(rgb(picture(world, 1)[CENTRE]), bytes(expected));
}

#[test]
fn lights_add_up_fall_off_and_cast_shadows() {
    let mut world = plain_world(Vec3::ZERO);
    let white = world.add_material(Material::diffuse(Vec3::ONE));
    let corners = [vec3(-9.0, -9.0, 0.0), vec3(9.0, -9.0, 0.0), vec3(0.0, 9.0, 0.0)];
    world.add_mesh(corners.map(|corner| (corner, Attributes::default())), [[0, 1, 2]], white);
    world.add_sphere(Sphere::new(vec3(-3.0, 0.0, 3.0), 0.5), white);
    world.lights = vec![
        Light::directional(vec3(3.0, 0.0, 4.0), Vec3::X),
        Light::lamp(Vec3::Z * 2.0, Vec3::Y),
        Light::point(vec3(-1.0, 0.0, 1.0), Vec3::Z * 0.5),
        Light::point(vec3(-6.0, 0.0, 6.0), Vec3::ONE),
    ];
    assert_eq!(rgb(picture(world, 1)[CENTRE]), bytes(dvec3(0.8, 0.25, 0.5 * 0.5f64.sqrt())));
}

#[test]
fn a_convex_surface_never_shadows_or_reflects_itself() {
    for material in [
        Material::diffuse(Vec3::ONE),
        Material::mirror(Vec3::ONE, 0.0),
        Material::mirror(Vec3::ONE, 0.7),
    ] {
        for sphere in [Sphere::new(Vec3::ZERO, 1.0), Sphere::new(Vec3::Z * -1e5, 1e5)] {
            let mut world = plain_world(Vec3::splat(0.6));
            (world.look.ambient, world.look.bounces) = (1.0, 1);
            let material = world.add_material(material);
            world.add_sphere(sphere, material);
            assert!(picture(world, 4).iter().all(|&pixel| rgb(pixel) == [153; 3]));
        }
    }
}

#[test]
fn toon_has_two_bands_a_dither_between_them_and_an_outline() {
    let mut world = plain_world(Vec3::Z);
    let toon = world.add_material(Material::toon(Vec3::X));
    world.add_sphere(Sphere::new(Vec3::ZERO, 1.3), toon);
    world.lights.push(Light::directional(Vec3::X, Vec3::ONE));
    let pixels = picture(world, 1);
    let reds = |x: usize| (28..36).map(|y| rgb(pixels[y * 65 + x])[0]).collect::<Vec<_>>();
    assert_eq!((reds(52), reds(36)), (vec![255; 8], vec![77; 8]));
    assert!(reds(44).contains(&255) && reds(44).contains(&77));
    assert_eq!(
        pixels[32 * 65..].iter().map(|&pixel| rgb(pixel)).find(|color| color[2] == 0),
        Some([3, 0, 0])
    );
}
