use ghostlight_bench::workloads::probes::{CHECKS, checks};
use ghostlight_core::glam::{Mat3, Vec3, vec3};
use ghostlight_core::probes::{
    Binding, Packed12, Packed36, ProbeField, ReceiverLight, Receivers, STEP_SECONDS, Schedule,
    Updates, bind, place,
};
use ghostlight_core::ray::{Bvh, Geometry, Sphere};
use ghostlight_core::sh::{Bands, Sh, Transform, dering_batch};
use ghostlight_core::{Cpu, Serial, mesh::Instance, sampling::Fibonacci, sky::SkyLight};
use ghostlight_scenes::builtin::Draws;
use ghostlight_scenes::builtin::meadow::{Daylight, Setup, Weather};
use ghostlight_scenes::files::Environment;
use ghostlight_tests::{data_file, lighting, on_every_backend, same_everywhere};
use std::f32::consts::PI;

/// The largest error of irradiance, over its mean.
fn error(exact: &Sh, other: &Sh, normals: u32) -> f32 {
    let mean = exact.all[0] * (PI * 0.282_094_8);
    let at =
        |normal| ((exact.irradiance(normal) - other.irradiance(normal)).abs() / mean).max_element();
    (0..normals).map(|index| at(Fibonacci::Sphere.point(index, normals))).fold(0.0, f32::max)
}

fn setup(probes: usize, updates: Updates) -> Setup {
    Setup { plants: 12_000, probes, updates, probe_device: None }
}

#[test]
fn the_articles_checks_pass_everywhere() {
    let figures = on_every_backend!("the checks", backend => checks(backend));
    for ((name, most), figure) in CHECKS.into_iter().zip(figures) {
        assert!(figure < most, "{name}: {figure}");
    }
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs GHOSTLIGHT_TEST_DATA")]
fn packings_keep_their_stated_errors_on_real_skies() {
    for name in ["rooitou_park", "studio_small_03", "venice_sunset"] {
        let map = Environment::open(&data_file(&format!("hdr/{name}_1k.hdr"))).unwrap();
        let sh = map.project(&Cpu::serial(), Bands::L2).unwrap();
        let errors = [Packed36::new(&sh).unpack(), Packed12::new(&sh).unpack()]
            .map(|packed| error(&sh, &packed, 2000));
        println!("{name}: {errors:?}");
        assert!(errors[0] < 0.005 && errors[1] < 0.55, "{name}: {errors:?}");
    }
}

#[test]
fn packing_holds_lone_lights_of_any_strength() {
    for index in 0..200 {
        let (mut draws, mut sh) = (Draws::new(1, index), Sh::zero(Bands::L2));
        sh.add_light(
            draws.direction(),
            (draws.in_cube() * 0.3 + 1.0) * 10f32.powi(index as i32 % 40 - 20),
        );
        assert!(error(&sh, &Packed36::new(&sh).unpack(), 50) < 0.012, "{index}");
    }
    assert_eq!(Packed36::new(&Sh::zero(Bands::L2)).unpack().all[0], Vec3::ZERO);
}

#[test]
fn packed_probes_of_version_1_keep_their_meaning() {
    let top = |bits: u32| bits << 30 | 511 << 20 | 511 << 10 | 511;
    let large =
        Packed36([2047, top(0) + 511, top(0), top(0), top(2), top(0), top(0), top(0), top(0)])
            .unpack();
    assert_eq!(large.all[..3], [vec3(2.0, 0.0, 0.0), vec3(4.48, 0.0, 0.0), Vec3::ZERO]);
    let small = Packed12([0, 255, 0, 128, 0, 127, 127, 127, 127, 127, 127, 127]).unpack();
    assert_eq!(small.all[..3], [vec3(0.0, 2.0, 0.0), vec3(0.0, -4.48, 0.0), Vec3::ZERO]);
}

#[test]
fn no_light_enters_a_sealed_box_or_leaks_through_its_wall() {
    let positions: Vec<_> = (0..8)
        .map(|corner| Vec3::from([1, 2, 4].map(|bit| if corner & bit == 0 { -1.0 } else { 1.0 })))
        .collect();
    let quads =
        [[0, 1, 3, 2], [4, 5, 7, 6], [0, 1, 5, 4], [2, 3, 7, 6], [0, 2, 6, 4], [1, 3, 7, 5]];
    let triangles: Vec<_> =
        quads.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
    let (cpu, sky) = (Cpu::serial(), SkyLight::uniform(Vec3::splat(100.0)));
    let walls = Bvh::build(cpu, Geometry::of_triangles(&positions, &triangles)).unwrap();
    let probes = [vec3(-0.9, 0.0, 0.0), vec3(1.01, 0.0, 0.0)];
    let mut field = ProbeField::new(&probes).unwrap();
    field.update(cpu, &walls, &Schedule::new(Updates::All).step(&sky));
    assert_eq!(field.packed()[0].energy(), Vec3::ZERO);

    let (points, mut bindings, mut lights) =
        ([vec3(0.99, 0.0, 0.0), vec3(1.2, 0.0, 0.0)], [Binding([0; 4]); 2], [[9; 4]; 2]);
    bind(&Serial, &probes, &walls, &points, &mut bindings).unwrap();
    let instances = points.map(|position| Instance { position, ..Instance::IDENTITY });
    let light = ReceiverLight { sky, full_sky: Vec3::splat(100.0), lift: 0.0, sharing_bits: 0 };
    field
        .light(
            cpu,
            &walls,
            &light,
            Receivers { instances: &instances, levels: &[], bindings: &bindings },
            &mut lights,
        )
        .unwrap();
    assert_eq!(lights[0], [0; 4]);
    // Beside a wall, a level surface sees half the sky.
    assert!(
        lights[1][..3].iter().all(|sky| (115..145).contains(sky)) && lights[1][3] == 255,
        "{lights:?}"
    );
}

#[test]
fn the_slow_tier_notices_an_occluder_that_has_moved() {
    let (cpu, sky, mut schedule) =
        (Cpu::serial(), SkyLight::uniform(Vec3::ONE), Schedule::new(Updates::TwoTiers));
    let around =
        |x| Bvh::build(cpu, Geometry::of_spheres(&[Sphere::new(Vec3::X * x, 1.0)])).unwrap();
    let (mut field, moved) = (ProbeField::new(&[Vec3::ZERO; 3]).unwrap(), around(0.0));
    field.update(cpu, &around(1e3), &schedule.step(&sky));
    assert!(field.packed()[2].energy().x > 3.5);
    (0..256).for_each(|_| field.update(cpu, &moved, &schedule.step(&sky)));
    assert!(field.packed().iter().all(|probe| probe.energy() == Vec3::ZERO));
}

#[test]
fn probes_follow_the_density_of_points() {
    let point = |index| {
        Draws::new(2, index).in_cube().with_y(0.0)
            + Vec3::X * if index % 5 == 0 { 1.0 } else { -1.0 }
    };
    let points: Vec<_> = (0..20_000).map(point).collect();
    let probes = place(&Serial, &points, 400).unwrap();
    let dense = probes.iter().filter(|probe| probe.x < 0.0).count();
    assert!((290..345).contains(&dense), "{dense}");
    let gap = |a: usize| (0..a).map(|b| probes[a].distance(probes[b])).fold(1.0, f32::min);
    assert!((0..400).all(|a| gap(a) > 0.03), "relaxation spreads them");
    assert!(place(&Serial, &points[..3], 4).is_err() && place(&Serial, &[Vec3::NAN], 1).is_err());
}

#[test]
fn updates_and_their_masks_are_alike_everywhere_and_at_any_frame_rate() {
    for updates in [Updates::All, Updates::ByChange, Updates::TwoTiers] {
        let (_, updated) = on_every_backend!(updates, backend => {
            let [slow, fast] = [30, 144].map(|rate| {
                let mut daylight = Daylight::alone(backend, &setup(201, updates))?;
                (0..=rate).try_for_each(|frame| daylight.advance(backend, Weather { hour: 11.0, cloud: 0.0 }, f64::from(frame) / f64::from(rate)))?;
                anyhow::Ok((daylight.packed()?, daylight.updated()?))
            });
            let (slow, fast) = (slow?, fast?);
            assert!(slow == fast);
            Ok(slow)
        });
        let count: u32 = updated.iter().map(|word| word.count_ones()).sum();
        assert!(if updates == Updates::All { count == 201 } else { count < 70 }, "{count}");
    }
}

#[test]
fn change_driven_probes_stay_within_a_hundredth_for_a_whole_day() {
    let cpu = Cpu::serial();
    for cloud in [0.0, 0.53, 0.8] {
        let weather = Weather { cloud, ..Weather::MORNING };
        let [mut lazy, mut full] = [Updates::TwoTiers, Updates::All]
            .map(|updates| Daylight::alone(&cpu, &setup(32, updates)).unwrap());
        let mut worst = Vec3::ZERO;
        for step in 0..45_000 {
            let seconds = f64::from(step) * STEP_SECONDS;
            lazy.advance(&cpu, weather, seconds).unwrap();
            if step % 23 != 0 {
                continue;
            }
            full.restart();
            full.advance(&cpu, weather, seconds).unwrap();
            for (full, lazy) in full.packed().unwrap().iter().zip(lazy.packed().unwrap()) {
                let (full, lazy) = (full.unpack(), lazy.unpack());
                let coefficients = (0..9)
                    .map(|at| ((full.all[at] - lazy.all[at]).abs() / full.all[0]).max_element());
                let level =
                    (lazy.irradiance(Vec3::Y) / full.irradiance(Vec3::Y) - 1.0).abs().max_element();
                worst = worst.max(vec3(
                    coefficients.fold(0.0, f32::max),
                    level,
                    error(&full, &lazy, 12),
                ));
            }
        }
        println!("cloud {cloud}: {worst}");
        assert!(worst.max_element() < 0.01, "cloud {cloud}: {worst}");
    }
}

#[test]
fn batches_of_sets_sky_and_placement_are_alike_everywhere() {
    same_everywhere("the lighting batches", |device| lighting::batches(device, 61));
}

#[test]
fn batches_of_sets_equal_single_calls() {
    let (cpu, turn) = (Cpu::serial(), Mat3::from_axis_angle(Vec3::Z, 0.7));
    for bands in [Bands::L2, Bands::L3] {
        let sets = lighting::sets(bands, 43);
        let each = |change: &dyn Fn(Sh) -> Sh| -> Vec<Vec3> {
            let as_sh = |set: &[Vec3]| Sh {
                bands,
                all: std::array::from_fn(|at| set.get(at).copied().unwrap_or_default()),
            };
            sets.chunks(bands.coefficients())
                .flat_map(|set| change(as_sh(set)).coefficients().to_vec())
                .collect()
        };
        let all = |change: &dyn Fn(&mut [Vec3]) -> Result<(), ghostlight_core::Error>| {
            let mut sets = sets.clone();
            assert!(change(&mut sets[1..]).is_err());
            change(&mut sets).map(|()| sets).unwrap()
        };
        let by = |transform: Transform| all(&|sets| transform.apply(cpu, bands, sets));
        let lit = |mut sh: Sh| {
            sh.add_light(Vec3::X, Vec3::ONE);
            sh
        };
        assert_eq!(by(Transform::rotation(&turn)), each(&|sh| sh.rotated(&turn)));
        assert_eq!(by(Transform::other_signs()), each(&|sh| sh.with_other_signs()));
        assert_eq!(by(Transform::convolution()), each(&|sh| sh.convolved()));
        assert_eq!(by(Transform::light(Vec3::X, Vec3::ONE)), each(&lit));
        assert_eq!(all(&|sets| dering_batch(cpu, bands, sets)), each(&|sh| sh.deringed(cpu)));
        if bands == Bands::L2 {
            macro_rules! round_trip {
                ($($Packed:ident),*) => {$(
                    let found = all(&|sets| {
                        let mut packed = [$Packed::default(); 43];
                        $Packed::pack_batch(cpu, sets, &mut packed).and($Packed::unpack_batch(cpu, &packed, sets))
                    });
                    assert_eq!(found, each(&|sh| $Packed::new(&sh).unpack()));
                )*};
            }
            round_trip!(Packed36, Packed12);
        }
    }
}

#[test]
fn bindings_in_the_open_equal_brute_force() {
    let nothing = Bvh::build(Cpu::serial(), Geometry::default()).unwrap();
    let lattice = |seed, count| {
        (0..count)
            .map(|index| (Draws::new(seed, index).in_cube() * 5.0).round())
            .collect::<Vec<_>>()
    };
    for count in [0, 1, 3, 16, 17, 33, 700] {
        let (probes, points, mut bindings) = (
            lattice(1, count),
            lattice(2, 200).iter().map(|point| point + 0.5).collect::<Vec<_>>(),
            [Binding([0; 4]); 200],
        );
        bind(&Serial, &probes, &nothing, &[Vec3::INFINITY, Vec3::NAN], &mut bindings[..2]).unwrap();
        assert_eq!(bindings[..2], [Binding([Binding::NONE; 4]); 2]);
        bind(&Serial, &probes, &nothing, &points, &mut bindings).unwrap();
        for (point, binding) in points.iter().zip(bindings) {
            let mut order: Vec<u32> = (0..count as u32).collect();
            order.sort_by_key(|&probe| probes[probe as usize].distance_squared(*point).to_bits());
            order.resize(4, Binding::NONE);
            assert_eq!(binding.0[..], order);
        }
    }
}
