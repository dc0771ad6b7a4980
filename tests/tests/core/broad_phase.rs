use ghostlight_core::glam::{Vec2, Vec3, vec2, vec3};
use ghostlight_core::physics::{Aabb2, Aabb3};
use ghostlight_scenes::backend::{Memory, Physics};
use ghostlight_scenes::builtin::Draws;
use ghostlight_tests::{on_every_backend, seeded};
use proptest::prelude::*;

#[test]
fn boxes_overlap_contain_and_meet_rays() {
    let unit = Aabb3::around(Vec3::ZERO, Vec3::ONE);
    let beside = |x| Aabb3::around(Vec3::X * x, Vec3::ONE);
    assert!(
        unit.overlaps(&beside(1.99))
            && !unit.overlaps(&beside(2.0))
            && !unit.overlaps(&Aabb3::EMPTY)
    );
    assert!(unit.contains_point(Vec3::ONE) && unit.contains(&unit) && !unit.contains(&beside(0.1)));
    assert_eq!(
        unit.union(&beside(4.0)).union(&Aabb3::EMPTY),
        Aabb3 { min: Vec3::NEG_ONE, max: vec3(5.0, 1.0, 1.0) }
    );
    assert_eq!(unit.cast_ray(Vec3::Z * 5.0, Vec3::Z * -2.0, 9.0), Some((2.0, Vec3::Z)));
    assert_eq!(unit.cast_ray(Vec3::ZERO, Vec3::X, 9.0), Some((0.0, Vec3::ZERO)));
    for (origin, direction) in [
        (Vec3::Z * 5.0, Vec3::Z),
        (vec3(1.0, 0.0, 5.0), Vec3::NEG_Z),
        (Vec3::NAN, Vec3::X),
        (Vec3::Z * 50.0, Vec3::NEG_Z),
    ] {
        assert_eq!(unit.cast_ray(origin, direction, 9.0), None);
    }
    assert_eq!(unit.sweep(Vec3::X * 8.0, &beside(6.0)), Some((0.5, Vec3::NEG_X)));
    assert_eq!(unit.sweep(Vec3::NEG_X, &beside(2.0)), None);
}

proptest! {
    #![proptest_config(seeded(500))]
    #[test]
    fn a_sweep_finds_the_first_overlap_of_small_steps(seed: u32) {
        let mut draws = Draws::new(seed, 0);
        let [from, to, motion, half] = [(); 4].map(|()| draws.in_cube().truncate() * 3.0);
        let (moved, other) = (|t: f32| Aabb2::around(from + motion * t, Vec2::splat(0.5)), Aabb2::around(to, half.abs()));
        let swept = moved(0.0).sweep(motion, &other).map(|hit| hit.0);
        match (0..=1000).map(|step| step as f32 / 1000.0).find(|&t| moved(t).overlaps(&other)) {
            Some(first) => prop_assert!(swept.is_some_and(|t| (t - first).abs() < 0.002)),
            None => prop_assert!(swept.is_none_or(|t| !moved(t + 0.001).overlaps(&other) || t > 0.999)),
        }
    }
}

/// Boxes on whole numbers, so that many touch, among points, walls, a far outlier and empty ones.
fn awkward(count: usize, frame: usize) -> Vec<Aabb2> {
    let one = |index: usize| {
        let mut draws = Draws::new(frame as u32 / 2, index);
        let center =
            (draws.in_cube().truncate() * 40.0).round() + Vec2::X * (frame * (index % 2)) as f32;
        match index % 97 {
            1 => Aabb2::around(center, vec2(50.0, 0.5)),
            2 => Aabb2::around(center, Vec2::ZERO),
            3 => Aabb2::EMPTY,
            4 => Aabb2::around(center + 1e9, Vec2::splat(100.0)),
            _ if index == 0 => Aabb2::around(Vec2::ZERO, Vec2::splat(1e3)),
            _ => Aabb2::around(center, Vec2::splat([0.5, 1.0][index % 2])),
        }
    };
    (0..count).map(one).collect()
}

#[test]
fn pairs_and_regions_equal_brute_force_as_boxes_drift_and_jump() {
    let sets: Vec<_> = [0, 1, 2, 16, 17, 257, 1500, 1500, 1500, 4500, 5]
        .into_iter()
        .enumerate()
        .map(|(frame, count)| awkward(count, frame))
        .collect();
    let regions =
        [Aabb2::around(Vec2::ONE, vec2(9.0, 4.0)), Aabb2::around(Vec2::ZERO, Vec2::INFINITY)];
    let found = on_every_backend!("pairs", backend => {
        let (mut broad_phase, mut pairs, mut ids) = (backend.broad_phase()?, backend.buffer(60_000)?, backend.buffer(4500)?);
        sets.iter().map(|boxes| {
            backend.update_boxes(&mut broad_phase, &backend.upload(boxes)?)?;
            let count = backend.pairs(&mut broad_phase, &mut pairs)?;
            let inside = regions.iter().map(|region| backend.boxes_in(&mut broad_phase, region, &mut ids).and_then(|count| Ok(backend.download(&ids)?[..count].to_vec())));
            Ok((inside.collect::<anyhow::Result<Vec<_>>>()?, backend.download(&pairs)?[..count].to_vec()))
        }).collect::<anyhow::Result<Vec<_>>>()
    });
    for (boxes, (inside, pairs)) in sets.iter().zip(found) {
        let ids = || (0..boxes.len() as u32).filter(|&id| boxes[id as usize] != Aabb2::EMPTY);
        let all = ids().flat_map(|a| (a + 1..boxes.len() as u32).map(move |b| [a, b]));
        assert!(
            pairs
                .into_iter()
                .eq(all.filter(|&[a, b]| boxes[a as usize].overlaps(&boxes[b as usize]))),
            "{}",
            boxes.len()
        );
        for (region, inside) in regions.iter().zip(inside) {
            assert!(inside.into_iter().eq(ids().filter(|&id| boxes[id as usize].overlaps(region))));
        }
    }
}

#[test]
fn a_full_buffer_or_a_bad_box_is_an_error() {
    let unit = Aabb2::around(Vec2::ZERO, Vec2::ONE);
    let errors = on_every_backend!("errors", backend => {
        let mut broad_phase = backend.broad_phase()?;
        backend.update_boxes(&mut broad_phase, &backend.upload(&[unit; 100])?)?;
        let [nan, reversed] = [Vec2::NAN, Vec2::NEG_ONE].map(|half| backend.upload(&[unit, Aabb2::around(Vec2::ZERO, half)]).and_then(|boxes| backend.update_boxes(&mut broad_phase, &boxes)));
        assert_eq!(backend.pairs(&mut broad_phase, &mut backend.buffer(4950)?)?, 4950);
        let pairs = backend.pairs(&mut broad_phase, &mut backend.buffer(4949)?).map(drop);
        let ids = backend.boxes_in(&mut broad_phase, &unit, &mut backend.buffer(99)?).map(drop);
        Ok([nan, reversed, pairs, ids].map(|outcome| outcome.unwrap_err().to_string()))
    });
    for (error, cause) in errors.iter().zip(["box 1", "box 1", "room for 4949", "room for 99"]) {
        assert!(error.contains(cause), "{error}");
    }
}
