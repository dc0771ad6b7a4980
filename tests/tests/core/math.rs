use ghostlight_core::math;
use ghostlight_core::sampling::{random_bits, random_unit};

fn sweep(low: f64, high: f64) -> impl Iterator<Item = f32> {
    (0..=200_000).map(move |step| (low + (high - low) * f64::from(step) / 200_000.0) as f32)
}

#[track_caller]
fn check(
    inputs: impl Iterator<Item = f32>,
    ours: impl Fn(f32) -> f32,
    exact: impl Fn(f64) -> f64,
    bound: impl Fn(f64, f64) -> f64,
) {
    for x in inputs {
        let (found, expected) = (f64::from(ours(x)), exact(x.into()));
        assert!(
            (found - expected).abs() <= bound(x.into(), expected),
            "at {x}: {found}, not {expected}"
        );
    }
}

#[test]
fn elementary_functions_keep_their_documented_bounds() {
    let angles = || sweep(-7.0, 7.0).chain(sweep(-8192.0, 8192.0));
    check(angles(), |x| math::sin_cos(x).0, f64::sin, |_, _| 1.2e-7);
    check(angles(), |x| math::sin_cos(x).1, f64::cos, |_, _| 1.2e-7);
    check(sweep(-126.0, 127.99), math::exp2, f64::exp2, |_, y| y * 1.2e-7);
    check(sweep(-87.3, 88.7), math::exp, f64::exp, |_, y| y * 2e-7);
    let positive = sweep(0.25, 4.0).chain(sweep(-125.0, 127.0).map(f32::exp2));
    check(positive, math::log2, f64::log2, |_, y| y.abs().max(1.0) * 2e-7);
    for y in [-3.0, 0.4, 2.5, 9.0f32] {
        let bound = |x: f64, result: f64| {
            result * 2e-7 * (1.0 + f64::from(y.abs()) * (1.0 + x.log2().abs()))
        };
        check(sweep(1e-3, 50.0), |x| math::pow(x, y), |x| x.powf(y.into()), bound);
        check(sweep(-60.0, 60.0), |x| math::atan2(x, y), |x| x.atan2(y.into()), |_, _| 4e-7);
    }
}

#[test]
fn elementary_functions_handle_their_edges() {
    assert_eq!(
        [math::exp2(-200.0), math::exp2(200.0), math::exp(f32::NEG_INFINITY)],
        [0.0, f32::INFINITY, 0.0]
    );
    assert_eq!(
        [math::log2(0.0), math::log2(1.0), math::log2(f32::INFINITY)],
        [f32::NEG_INFINITY, 0.0, f32::INFINITY]
    );
    assert_eq!([math::pow(0.0, 2.5), math::pow(0.0, 0.0), math::atan2(0.0, 0.0)], [0.0, 1.0, 0.0]);
    assert!(math::exp(f32::NAN).is_nan() && math::log2(f32::NAN).is_nan());
}

#[test]
fn srgb_matches_its_definition_and_round_trips() {
    assert!((math::srgb_to_linear(0.5) - 0.214_041_14).abs() < 1e-6);
    for byte in 0..=255u8 {
        let again = math::linear_to_srgb(math::srgb_to_linear(f32::from(byte) / 255.0));
        assert!((again * 255.0 - f32::from(byte)).abs() < 1e-3);
    }
}

#[test]
fn random_numbers_are_even_and_independent_along_each_argument() {
    let neighbours: [fn(u32, u32) -> f32; 3] = [
        |i, next| random_unit(i + next, 5, 9),
        |i, next| random_unit(1, i + next, 9),
        |i, next| random_unit(1, 5, i + next),
    ];
    for draw in neighbours {
        let mut cells = [0.0f64; 256];
        (0..51_200).for_each(|i| {
            cells[(draw(2 * i, 0) * 16.0) as usize * 16 + (draw(2 * i, 1) * 16.0) as usize] += 1.0
        });
        let chi_squared: f64 = cells.iter().map(|count| (count - 200.0).powi(2) / 200.0).sum();
        // 255 degrees of freedom: four standard deviations either way.
        assert!((165.0..345.0).contains(&chi_squared), "{chi_squared}");
    }
    assert_ne!(random_bits(0, 0, 0), 0);
}
