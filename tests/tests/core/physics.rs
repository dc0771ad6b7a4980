use anyhow::Result;
use ghostlight_bench::workloads::physics::{Pile, Running};
use ghostlight_core::Cpu;
use ghostlight_core::glam::{Vec2, vec2};
use ghostlight_core::physics::{Blast, Body, Settings, Snapshot, World};
use ghostlight_scenes::backend::{Backend, Physics};
use ghostlight_scenes::{Quality, Renderer, View, builtin::Draws, checksum};
use ghostlight_tests::{on_every_backend, size, small_scene};

fn weightless(bodies: usize) -> Settings {
    Settings { gravity: Vec2::ZERO, ..Settings::for_bodies(bodies) }
}

fn floor() -> Body {
    Body::rectangle(vec2(0.0, -1.0), vec2(100.0, 1.0), Body::STATIC)
}

fn world_of<B: Backend>(backend: &B, settings: Settings, bodies: &[Body]) -> Result<B::World> {
    let mut world = backend.world(settings)?;
    bodies.iter().try_for_each(|&body| backend.add_body(&mut world, body).map(drop)).map(|()| world)
}

/// The bodies after some steps, which must be alike on every back end.
fn after(steps: usize, settings: Settings, bodies: &[Body]) -> Vec<Body> {
    let bits: Vec<u32> = on_every_backend!("a world", backend => {
        let mut world = world_of(backend, settings, bodies)?;
        (0..steps).try_for_each(|_| backend.step(&mut world))?;
        Ok(bytemuck::cast_slice(&backend.bodies(&mut world)?).to_vec())
    });
    bytemuck::cast_slice(&bits).to_vec()
}

/// Circles and rectangles of many sizes and materials, flying within a few metres.
fn jumble(count: usize) -> Vec<Body> {
    let one = |index: usize| {
        let (mut draws, place) =
            (Draws::new(7, index), vec2((index % 15) as f32 - 7.0, (index / 15) as f32 + 1.0));
        let (half, mass) =
            (vec2(draws.range(0.2, 0.49), draws.range(0.2, 0.49)), draws.range(0.5, 3.0));
        let body = if index.is_multiple_of(3) {
            Body::rectangle(place, half, mass)
        } else {
            Body::circle(place, half.x, mass)
        };
        Body {
            velocity: draws.in_cube().truncate() * 4.0,
            friction: draws.unit(),
            restitution: draws.range(0.0, 0.6),
            ..body
        }
    };
    (0..count).map(one).collect()
}

#[test]
fn a_force_acts_for_one_step_of_semi_implicit_euler() {
    let (settings, body) = (
        Settings { step: 0.1, substeps: 1, ..weightless(1) },
        Body { force: vec2(10.0, 0.0), ..Body::circle(Vec2::ZERO, 1.0, 1.0) },
    );
    let [one, two] = [1, 2].map(|steps| after(steps, settings, &[body])[0]);
    assert_eq!((one.position.x, one.velocity.x, one.force), (0.1, 1.0, Vec2::ZERO));
    assert_eq!((two.position.x, two.velocity.x), (0.2, 1.0));
    let damped = after(
        60,
        weightless(1),
        &[Body { velocity: Vec2::X, damping: 2.0, force: Vec2::ZERO, ..body }],
    )[0];
    assert!((damped.velocity.x - (-2f32).exp()).abs() < 0.002);
}

#[test]
fn collisions_conserve_momentum_and_add_no_energy() {
    let totals = |bodies: &[Body]| {
        let each = bodies.iter().map(|body| {
            (body
                .velocity
                .extend(body.velocity.length_squared() + 0.5 * (body.spin * body.radius).powi(2))
                * body.mass)
                .as_dvec3()
        });
        each.sum::<glam::DVec3>()
    };
    let (before, after) =
        (totals(&jumble(150)), totals(&after(100, weightless(150), &jumble(150))));
    assert!(
        before.truncate().distance(after.truncate()) < 2e-3 && after.z < 0.7 * before.z,
        "{before} {after}"
    );
}

#[test]
fn restitution_and_friction_follow_the_textbook() {
    let ball = |x, speed, restitution| Body {
        velocity: vec2(speed, 0.0),
        restitution,
        ..Body::circle(vec2(x, 0.5), 0.5, 1.0)
    };
    for restitution in [0.0, 0.5, 1.0] {
        let balls = after(40, weightless(2), &[ball(0.0, 6.0, restitution), ball(3.0, 0.0, 0.0)]);
        assert!(
            (balls[1].velocity.x - balls[0].velocity.x - 6.0 * restitution).abs() < 0.02,
            "{balls:?}"
        );
    }
    // A sliding disc rolls on at two thirds of its speed, and a block stops after v^2 / (2 mu g).
    let block = Body {
        velocity: vec2(6.0, 0.0),
        ..Body::rectangle(vec2(-20.0, 0.5), Vec2::splat(0.5), 1.0)
    };
    let [_, disc, block] =
        after(90, Settings::for_bodies(3), &[floor(), ball(0.0, 6.0, 0.0), block])[..]
    else {
        panic!()
    };
    assert!((disc.velocity.x - 4.0).abs() < 0.01 && (disc.spin + 8.0).abs() < 0.02, "{disc:?}");
    assert!((block.position.x + 17.0).abs() < 0.05 && block.velocity.length() < 1e-4, "{block:?}");
}

#[test]
fn a_block_slides_over_the_seams_of_a_tiled_floor() {
    let mut bodies: Vec<_> = (0..20)
        .map(|x| Body::rectangle(vec2(x as f32, -0.5), Vec2::splat(0.5), Body::STATIC))
        .collect();
    bodies.push(Body {
        velocity: vec2(5.0, 0.0),
        friction: 0.0,
        ..Body::rectangle(vec2(0.0, 0.4), Vec2::splat(0.4), 1.0)
    });
    assert!((after(120, Settings::for_bodies(21), &bodies)[20].velocity.x - 5.0).abs() < 1e-3);
}

#[test]
fn a_crate_rests_at_the_edge_of_a_large_block_and_ledges_stop_a_fast_plank() {
    let block = Body::rectangle(vec2(0.0, -50.0), Vec2::splat(50.0), Body::STATIC);
    let rested = after(
        60,
        Settings::for_bodies(2),
        &[block, Body::rectangle(vec2(49.7, 0.25), Vec2::splat(0.25), 1.0)],
    )[1];
    assert!(rested.position.abs_diff_eq(vec2(49.7, 0.25), 1e-3), "{rested:?}");

    let plank = Body {
        velocity: vec2(0.0, -30.0),
        ..Body::rectangle(vec2(0.0, 0.3), vec2(2.0, 0.05), 1.0)
    };
    for ledge in [
        Body::rectangle(vec2(1.7, 0.0), vec2(0.5, 0.05), Body::STATIC),
        Body::circle(vec2(1.3, 0.0), 0.05, Body::STATIC),
    ] {
        let stopped = after(60, Settings::for_bodies(2), &[plank, ledge])[0];
        assert!((stopped.position.y - 0.1).abs() < 1e-3, "{stopped:?}");
    }
}

#[test]
fn a_stack_comes_to_rest_without_sinking() {
    let boxes = (0..20).map(|level| {
        Body::rectangle(
            vec2(0.1 * (level % 3) as f32, 0.6 + 1.1 * level as f32),
            Vec2::splat(0.5),
            1.0,
        )
    });
    let bodies: Vec<_> = boxes.chain([floor()]).collect();
    let rested = after(500, Settings::for_bodies(21), &bodies);
    assert!(rested.iter().all(|body| body.velocity.length() < 1e-3), "{rested:?}");
    assert!(
        (rested[19].position.y - 19.5).abs() < 0.1 && (rested[19].position.x - 0.1).abs() < 1e-3,
        "{:?}",
        rested[19]
    );
}

#[test]
fn a_pile_has_one_checksum_after_a_thousand_steps_and_is_at_rest() {
    let (_, fastest, top) = on_every_backend!("the pile", backend => {
        let bodies = Running::new(Clone::clone(backend), Pile { circles: 500, settling: 1000, stirred: false })?.bodies()?;
        let most = |value: fn(&Body) -> f32| bodies[3..].iter().map(value).fold(0.0, f32::max);
        Ok((checksum(&bodies), most(|body| body.velocity.length()), most(|body| body.position.y)))
    });
    assert!(fastest < 0.005 && top > 42.6, "{fastest} {top}");
}

#[test]
fn threads_share_a_large_stirred_pile_without_changing_it() {
    on_every_backend!("a large pile", backend => Ok(checksum(&Running::new(Clone::clone(backend), Pile { circles: 20_000, settling: 4, stirred: true })?.bodies()?)));
}

#[test]
fn fast_bodies_stay_between_thin_walls() {
    let walls = [Vec2::X, Vec2::NEG_X, Vec2::Y, Vec2::NEG_Y]
        .map(|side| Body::rectangle(side * 25.0, side.perp().abs() * 26.0 + 0.01, Body::STATIC));
    let post = Body::circle(vec2(15.0, 0.0), 3.0, Body::STATIC);
    let shots = jumble(60).into_iter().zip(1..).map(|(body, speed)| Body {
        velocity: body.velocity * (speed * speed) as f32,
        restitution: 0.9,
        ..body
    });
    let bodies: Vec<_> = shots.chain(walls).chain([post]).collect();
    for body in &after(200, Settings::for_bodies(65), &bodies)[..60] {
        assert!(
            body.position.abs().max_element() < 25.0 && body.position.distance(post.position) > 3.0,
            "{body:?}"
        );
    }
}

#[test]
fn a_body_with_more_contacts_than_colours_rests_on_them() {
    let balls = (0..90).map(|x| Body::circle(vec2(x as f32 - 44.5, 0.4), 0.4, 1.0));
    let bodies: Vec<_> = [Body::rectangle(vec2(0.0, 1.4), vec2(46.0, 0.5), 200.0), floor()]
        .into_iter()
        .chain(balls)
        .collect();
    let plank = after(120, Settings::for_bodies(92), &bodies)[0];
    assert!((plank.position.y - 1.3).abs() < 0.005 && plank.velocity.length() < 1e-3, "{plank:?}");
}

#[test]
fn a_restored_world_runs_on_identically_on_any_back_end() {
    let (cpu, settings, mut snapshot) =
        (Cpu::serial(), Settings::for_bodies(151), Snapshot::default());
    fn run_on<B: Backend>(backend: &B, world: &mut B::World) -> Result<Snapshot> {
        let mut last = Snapshot::default();
        for step in 0..40 {
            backend.blast(
                world,
                &Blast { center: Vec2::ZERO, radius: 4.0, acceleration: (step / 30 * 50) as f32 },
            )?;
            backend.step(world)?;
        }
        backend.save_world(world, &mut last).map(|()| last)
    }
    let mut world = world_of(&cpu, settings, &[jumble(150), vec![floor()]].concat()).unwrap();
    for steps in [70, 900] {
        (0..steps).for_each(|_| world.step(cpu).unwrap());
        world.save(&mut snapshot);
        let expected = run_on(&cpu, &mut world).unwrap();
        let restored = on_every_backend!("rollback", backend => {
            let mut other = world_of(backend, settings, &jumble(20))?;
            backend.step(&mut other)?;
            backend.restore_world(&mut other, &snapshot)?;
            run_on(backend, &mut other)
        });
        assert!(restored == expected);
    }
}

#[test]
fn events_tell_of_landing_leaving_and_removal_and_handles_go_stale() {
    let log = on_every_backend!("events", backend => {
        let (mut world, mut events, mut log) = (world_of(backend, Settings::for_bodies(2), &[floor()])?, Vec::new(), Vec::new());
        let dropped = Body::circle(vec2(0.0, 1.0), 0.5, 2.0);
        let first = backend.add_body(&mut world, dropped)?;
        for step in 0..160 {
            match step {
                40 => backend.push_body(&mut world, first, Vec2::ZERO, vec2(0.0, 4.0))?,
                90 => backend.replace_body(&mut world, first, dropped)?,
                130 => {
                    backend.remove_body(&mut world, first)?;
                    assert_eq!(backend.add_body(&mut world, dropped)?.index, first.index);
                    assert!(backend.remove_body(&mut world, first).is_err() && backend.add_body(&mut world, dropped).is_err());
                }
                _ => {}
            }
            backend.step(&mut world)?;
            backend.events(&mut world, &mut events)?;
            log.extend(events.iter().map(|event| (step, event.began, event.bodies[1] == first)));
        }
        Ok(log)
    });
    let expected = [(18, true), (40, false), (63, true), (90, false), (108, true), (130, false)]
        .map(|(step, began)| (step, began, true));
    assert_eq!(log, [&expected[..], &[(148, true, false)]].concat());
}

#[test]
fn bad_bodies_and_settings_are_refused_and_a_full_step_changes_nothing() {
    let (mut world, ball) =
        (World::new(weightless(1)).unwrap(), Body::circle(Vec2::ZERO, 1.0, 1.0));
    let masses = [0.0, -1.0, f32::NAN].map(|mass| (Body { mass, ..ball }, "mass"));
    let others = [
        (Body { position: Vec2::NAN, ..ball }, "position"),
        (Body { radius: 0.0, ..ball }, "shape"),
        (Body { friction: f32::NAN, ..ball }, "friction"),
    ];
    for (body, cause) in masses.into_iter().chain(others) {
        assert!(world.add(body).unwrap_err().to_string().contains(cause), "{cause}");
    }
    let handle = world.add(ball).unwrap();
    assert!(world.push(handle, Vec2::NAN, Vec2::ZERO).is_err() && world.body(handle) == Ok(ball));
    assert!(World::new(Settings { step: 0.0, ..weightless(1) }).is_err());
    on_every_backend!("too many pairs", backend => {
        let mut world = world_of(backend, Settings { max_pairs: 9, ..Settings::for_bodies(5) }, &[ball; 5])?;
        assert!(backend.step(&mut world).unwrap_err().to_string().contains("room for 9"));
        assert_eq!(backend.bodies(&mut world)?, [ball; 5]);
        Ok(())
    });
}

#[test]
fn a_second_at_30_and_at_144_frames_gives_the_same_state() {
    for name in ["pile", "crowd"] {
        let [slow, fast] = [30, 144].map(|rate| {
            let scene = small_scene(name.as_ref()).unwrap();
            let view = View { size: size(320, 180), quality: Quality::Draft, ..scene.view() };
            let mut renderer =
                Renderer::new(scene.into(), ghostlight_scenes::Device::cpu()).unwrap();
            (0..=rate).fold(0, |_, frame| {
                checksum(
                    renderer
                        .render(&View { time: f64::from(frame) / f64::from(rate), ..view })
                        .unwrap()
                        .pixels,
                )
            })
        });
        assert_eq!(slow, fast, "{name}");
    }
}
