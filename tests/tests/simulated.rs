//! Probes, bodies and paths under Oclgrind, which finds races and reads out of bounds. This has a
//! process of its own, since the simulator is chosen through the environment.

#![allow(unsafe_code)]

use anyhow::Result;
use ghostlight_core::glam::{UVec2, Vec2, Vec3, uvec2, vec2};
use ghostlight_core::path::{Batch, Grid, Method, Moves, Query, Route, Rules};
use ghostlight_core::physics::{Body, Settings, Steering};
use ghostlight_core::probes::{Binding, ReceiverLight, Schedule, Updates};
use ghostlight_core::ray::{Geometry, Sphere, ghost::Ghost};
use ghostlight_core::{Cpu, mesh::Instance, sky::Sky};
use ghostlight_scenes::backend::{AnyBackend, Backend};
use ghostlight_scenes::{Device, checksum, with_backend};
use ghostlight_tests::{command::Scratch, lighting::batches, size};

fn light<B: Backend>(backend: &B) -> Result<[u64; 3]> {
    let (sky, places) = (Sky::default().light()?, [Vec3::ZERO, Vec3::X, Vec3::Z * 3.0]);
    let occluders = backend.build_bvh(Geometry::of_spheres(&[Sphere::new(Vec3::Y * 2.0, 0.7)]))?;
    let (mut field, mut schedule) = (backend.field(&places)?, Schedule::new(Updates::TwoTiers));
    (0..2).try_for_each(|_| backend.update_probes(&mut field, &occluders, &schedule.step(&sky)))?;
    let instances =
        backend.upload(&places.map(|position| Instance { position, ..Instance::IDENTITY }))?;
    let receivers =
        (&instances, &backend.buffer(0)?, &backend.upload(&[Binding([0, 2, 1, Binding::NONE])])?);
    let (mut lights, mut pixels) = (backend.buffer(3)?, backend.upload(&[0; 35])?);
    backend.light_receivers(
        &field,
        &occluders,
        &ReceiverLight { sky, full_sky: sky.most_ambient(), lift: 0.1, sharing_bits: 2 },
        receivers,
        &mut lights,
    )?;
    backend.paint_sky(&sky.frame(&Ghost::CAMERA, size(7, 5), 8.0)?, &mut pixels)?;
    Ok([
        checksum(&B::packed(&field)?),
        checksum(&backend.download(&lights)?),
        checksum(&backend.download(&pixels)?),
    ])
}

fn motion<B: Backend>(backend: &B) -> Result<[u64; 3]> {
    let grid = Grid::new(18, 4, &std::array::from_fn::<_, 72, _>(|cell| u8::from(cell % 11 != 5)))?;
    let (mut finder, mut lengths, mut cells) =
        (backend.finder(&grid)?, backend.buffer(72)?, [UVec2::ZERO; 40]);
    for (moves, method) in [
        (Moves::Eight, Method::AStar),
        (Moves::Four, Method::Fastest),
        (Moves::Eight, Method::Fastest),
    ] {
        let batch = Batch {
            grid: &grid,
            rules: Rules { moves, method },
            queries: &[Query::new(UVec2::ZERO, uvec2(17, 3))],
        };
        backend.find_paths(&mut finder, &batch, &mut [Route::NONE], &mut cells)?;
    }
    B::distance_field(&mut finder, &grid, Moves::Eight, &[uvec2(17, 3)], &mut lengths, 0)?;

    // The plank has more contacts than there are colours, and the last ball is swept.
    let mut world = backend.world(Settings::for_bodies(39))?;
    let balls = (0..36)
        .map(|x| Body { restitution: 0.5, ..Body::circle(vec2(0.5 * x as f32, 0.2), 0.2, 1.0) });
    let slabs = [(0.9, 9.0), (-0.5, Body::STATIC)]
        .map(|(y, mass)| Body::rectangle(vec2(9.0, y), vec2(10.0, 0.5), mass));
    for body in balls
        .chain(slabs)
        .chain([Body { velocity: Vec2::Y * 900.0, ..Body::circle(vec2(3.0, -5.0), 0.2, 1.0) }])
    {
        backend.add_body(&mut world, body)?;
    }
    for _ in 0..2 {
        backend.steer(
            &mut world,
            &Steering {
                origin: Vec2::ZERO,
                size: grid.size(),
                cell: 1.0,
                speed: 2.0,
                agility: 3.0,
                arrival: 2,
            },
            &lengths,
        )?;
        backend.step(&mut world)?;
    }
    Ok([
        checksum(&cells),
        checksum(&backend.download(&lengths)?),
        checksum(&backend.bodies(&mut world)?),
    ])
}

#[test]
fn probes_bodies_and_paths_run_clean_under_oclgrind() {
    let scratch = Scratch::default();
    let settings = [
        ("OCL_ICD_VENDORS", "/usr/lib/oclgrind/liboclgrind-rt-icd.so".into()),
        ("OCLGRIND_DATA_RACES", "1".into()),
        ("OCLGRIND_CHECK_API", "1".into()),
        ("OCLGRIND_LOG", scratch.path("faults.txt")),
        ("XDG_CACHE_HOME", scratch.path("cache")),
    ];
    // SAFETY: this is the process's only test, and it has started no thread.
    settings.into_iter().for_each(|(name, value)| unsafe { std::env::set_var(name, value) });
    let simulator =
        Device::all().into_iter().find(|device| device.to_string().contains("Oclgrind")).unwrap();
    let found = with_backend!(&AnyBackend::open(simulator).unwrap(), backend => [light(backend).unwrap(), motion(backend).unwrap()]);
    assert_eq!(batches(simulator, 1).unwrap(), batches(Device::cpu(), 1).unwrap());
    assert_eq!(String::from_utf8_lossy(&scratch.read("faults.txt")), "");
    assert_eq!(found, [light(&Cpu::serial()).unwrap(), motion(&Cpu::serial()).unwrap()]);
}
