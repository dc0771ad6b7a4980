//! Piles against Box2D 3 with AVX2: the same bodies, steps and substeps, and no sleeping.

use crate::table::Table;
use anyhow::{Result, ensure};
use boxdd_sys::ffi::*;
use ghostlight_bench::timing::Timings;
use ghostlight_bench::workloads::physics::{PILES, Pile, Running};
use ghostlight_core::physics::{Aabb2, Body, BroadPhase};
use ghostlight_core::{Cpu, Rayon};
use glam::{Vec2, vec2};
use std::time::Instant;

/// Both sides time the same steps of the pile's life.
fn time_steps(pile: Pile, mut step: impl FnMut() -> Result<()>) -> Result<f64> {
    let timed = |_| {
        let began = Instant::now();
        step().map(|()| began.elapsed().as_secs_f64() * 1e3)
    };
    Ok(Timings::new((0..(5_000_000 / pile.circles).min(240)).map(timed).collect::<Result<_>>()?)
        .mean())
}

/// The time of a step, and the bodies at the end.
fn box2d(pile: Pile) -> Result<(f64, Vec<Body>)> {
    let (mut bodies, theirs) = (pile.bodies(), |v: Vec2| b2Vec2 { x: v.x, y: v.y });
    // SAFETY: every id comes from this one world, which is destroyed last.
    unsafe {
        let world = b2CreateWorld(&b2WorldDef {
            enableSleep: false,
            workerCount: rayon::current_num_threads() as i32,
            ..b2DefaultWorldDef()
        });
        let create = |body: &Body| {
            let type_ = if body.is_dynamic() {
                b2BodyType_b2_dynamicBody
            } else {
                b2BodyType_b2_staticBody
            };
            let id = b2CreateBody(
                world,
                &b2BodyDef { type_, position: theirs(body.position), ..b2DefaultBodyDef() },
            );
            if body.radius > 0.0 {
                let shape = b2ShapeDef {
                    density: body.mass / (std::f32::consts::PI * body.radius * body.radius),
                    ..b2DefaultShapeDef()
                };
                b2CreateCircleShape(
                    id,
                    &shape,
                    &b2Circle { center: theirs(Vec2::ZERO), radius: body.radius },
                );
            } else {
                b2CreatePolygonShape(
                    id,
                    &b2DefaultShapeDef(),
                    &b2MakeBox(body.half_size.x, body.half_size.y),
                );
            }
            id
        };
        let (ids, mut steps): (Vec<_>, _) = (bodies.iter().map(create).collect(), 0);
        let mut step = || {
            if pile.stirred {
                b2Body_ApplyForceToCenter(ids[0], theirs(Pile::stirring(steps)), true);
            }
            steps += 1;
            b2World_Step(world, 1.0 / 60.0, 4);
            Ok(())
        };
        (0..pile.settling).try_for_each(|_| step())?;
        let time = time_steps(pile, step)?;
        for (body, position) in
            bodies.iter_mut().zip(ids.into_iter().map(|id| b2Body_GetPosition(id)))
        {
            body.position = vec2(position.x, position.y);
        }
        b2DestroyWorld(world);
        Ok((time, bodies))
    }
}

/// The overlap of circles: its sum over the number of circles, and its greatest.
fn penetration(mut bodies: Vec<Body>) -> Result<Vec2> {
    bodies.retain(Body::is_dynamic);
    let (mut broad_phase, mut room) = (BroadPhase::default(), vec![[0; 2]; 8 * bodies.len()]);
    let boxes: Vec<_> =
        bodies.iter().map(|body| Aabb2::around(body.position, Vec2::splat(body.radius))).collect();
    broad_phase.update(Cpu::serial(), &boxes)?;
    let pairs = broad_phase
        .pairs(Cpu::serial(), &mut room)?
        .iter()
        .map(|pair| pair.map(|id| bodies[id as usize]));
    let depths = pairs
        .map(|[a, b]| f64::from(a.radius + b.radius - a.position.distance(b.position)).max(0.0));
    Ok(vec2(
        depths.clone().sum::<f64>() as f32 / bodies.len() as f32,
        depths.fold(0.0, f64::max) as f32,
    ))
}

pub fn run(table: &mut Table) -> Result<()> {
    // With a million bodies, Box2D overflows the 16-bit size of a thread's block.
    for pile in PILES.into_iter().filter(|pile| pile.circles < 1_000_000) {
        if table.wants(&pile.name()) {
            let mut running = Running::new(Cpu::new(&Rayon), pile)?;
            let (ours, (theirs, bodies)) = (time_steps(pile, || running.step())?, box2d(pile)?);
            let (our_depth, their_depth) = (penetration(running.bodies()?)?, penetration(bodies)?);
            table.add(&pile.name(), "Box2D 3", ours, theirs, None);
            println!(
                "{:11}overlap for each circle, and deepest: ours {our_depth:.4}, Box2D's {their_depth:.4}",
                ""
            );
            ensure!(our_depth.x <= their_depth.x, "our pile has more overlap than Box2D's");
        }
    }
    Ok(())
}
