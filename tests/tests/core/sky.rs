use ghostlight_core::glam::{Vec2, Vec3, vec3};
use ghostlight_core::sky::Sky;
use ghostlight_core::{ray::Camera, sampling::Fibonacci};
use ghostlight_scenes::backend::{Memory, Probes};
use ghostlight_tests::{on_every_backend, seeded, size};
use proptest::prelude::*;

fn clear(sun_direction: Vec3) -> Sky {
    Sky { sun_direction, cloud_cover: 0.0, ..Sky::default() }
}

#[test]
fn noon_is_blue_sunset_red_and_night_dark() {
    let [noon, sunset, night] =
        [Vec3::Y, vec3(1.0, 0.02, 0.0), Vec3::NEG_Y].map(|sun| clear(sun).light().unwrap());
    let blue = noon.clear_radiance(vec3(0.8, 0.6, 0.0));
    assert!(blue.z > blue.y && blue.y > blue.x);
    assert!(sunset.sun().x > 20.0 * sunset.sun().z);
    assert_eq!(night.sun(), Vec3::ZERO);
    assert!(night.clear_radiance(Vec3::Y).max_element() < 0.03 * blue.z);
}

#[test]
fn the_sun_follows_beers_law_with_published_air_masses() {
    let depth = |degrees: f32| {
        let (sin, cos) = degrees.to_radians().sin_cos();
        -clear(vec3(cos, sin, 0.0)).light().unwrap().sun().y.ln()
    };
    // Kasten and Young, 1989.
    for (degrees, mass) in [(30.0, 1.994), (10.0, 5.586), (5.0, 10.31)] {
        assert!((depth(degrees) / depth(90.0) / mass - 1.0).abs() < 0.035, "{degrees}");
    }
}

#[test]
fn thin_or_high_air_darkens_the_sky() {
    let blue = |sky: Sky| sky.light().unwrap().clear_radiance(vec3(0.8, 0.6, 0.0)).z;
    let sea = clear(Vec3::Y);
    assert!(blue(Sky { altitude: 8000.0, ..sea }) < 0.6 * blue(sea));
    assert!(blue(Sky { air: 0.2, ..sea }) < 0.4 * blue(sea));
}

#[test]
fn shadows_follow_the_cover_and_move_with_the_clouds() {
    let ground = || (0..2000).map(|index| Fibonacci::Disc.point(index, 2000) * 20_000.0);
    let sunlit = |cloud_cover| {
        let sky = Sky { cloud_cover, ..Sky::default() }.light().unwrap();
        ground().map(|point| sky.sun_through_clouds(point)).sum::<f32>() / 2000.0
    };
    assert!(sunlit(0.0) == 1.0 && (0.4..0.9).contains(&sunlit(0.5)) && sunlit(1.0) < 0.11);
    let [before, after] = [Vec2::ZERO, Vec2::X]
        .map(|cloud_offset| Sky { cloud_offset, ..Sky::default() }.light().unwrap());
    for point in ground() {
        assert!(
            (before.sun_through_clouds(point) - after.sun_through_clouds(point + Vec3::X * 1000.0))
                .abs()
                < 1e-3
        );
    }
}

#[test]
fn bad_weather_is_refused() {
    let good = Sky::default();
    for (sky, cause) in [
        (clear(Vec3::ZERO), "sun"),
        (Sky { air: f32::NAN, ..good }, "air"),
        (Sky { cloud_cover: 2.0, ..good }, "cover"),
    ] {
        assert!(sky.light().unwrap_err().to_string().contains(cause));
    }
}

#[test]
fn painting_fills_only_empty_pixels_alike_everywhere() {
    let sky = Sky { sun_direction: vec3(0.1, 0.2, -1.0), cloud_cover: 0.6, ..Sky::default() }
        .light()
        .unwrap();
    let frame =
        sky.frame(&Camera::new(Vec3::ZERO, vec3(0.0, 0.3, -1.0), 1.4), size(131, 67), 8.0).unwrap();
    let before: Vec<u32> = (0..131 * 67).map(|at| u32::from(at % 7 == 0)).collect();
    let after = on_every_backend!("the sky", backend => {
        let mut pixels = backend.upload(&before)?;
        backend.paint_sky(&frame, &mut pixels)?;
        backend.download(&pixels)
    });
    assert!(before.iter().zip(after).all(|(&old, new)| if old == 1 {
        new == 1
    } else {
        new >> 24 == 255
    }));
}

proptest! {
    #![proptest_config(seeded(400))]
    #[test]
    fn radiance_is_finite_and_not_negative(sun in 0..999u32, look in 0..999u32, air in 0f32..100.0, haze in 0f32..100.0, cloud_cover in 0f32..1.0) {
        let sky = Sky { air: air * air / 100.0, haze, cloud_cover, ..clear(Fibonacci::Sphere.point(sun, 999)) }.light().unwrap();
        let radiance = sky.radiance(Vec3::ZERO, Fibonacci::Sphere.point(look, 999));
        prop_assert!(radiance.is_finite() && radiance.min_element() >= 0.0, "{radiance}");
    }
}
