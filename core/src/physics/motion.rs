//! What a step does to each body on its own, a vector of bodies at a time.

use super::body_lanes::{Bodies, Pairs, for_each_vector};
use super::contacts::reserved;
use super::{Anchor, Body, BroadPhase, Stepping, anchor, sweep};
use crate::Cpu;
use crate::math::elementary::ROUNDER;
use crate::math::lanes::{Floats, MAX_LANES, Simd, lanes, take_lane};
use crate::math::records::{load, store};
use alloc::vec::Vec;
use core::f32::consts::TAU;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};
use glam::{Vec2, Vec4, Vec4Swizzles};

/// Nothing moves faster, which keeps every later sum finite.
const MOST_SPEED: f32 = 1e6;

/// What only its own body touches during a step.
#[derive(Clone, Copy)]
enum Field {
    /// The velocity before this substep's contacts.
    FreeX,
    FreeY,
    FreeRim,
    GainX,
    GainY,
    Keep,
    /// How far the rim has turned.
    Rolled,
    /// A body that goes further than this is swept.
    SafeWay,
}

/// Room for a body's fields. The room of a vector of bodies holds one field after another.
type Drive = [f32; 8];

#[inline(always)]
fn get<S: Simd>(simd: S, drives: &[Drive], field: Field) -> Floats<S> {
    Floats::load(simd, &drives.as_flattened()[field as usize * lanes::<S>()..])
}

#[inline(always)]
fn set<S: Simd>(drives: &mut [Drive], field: Field, values: Floats<S>) {
    values.store(&mut drives.as_flattened_mut()[field as usize * lanes::<S>()..]);
}

/// The bodies during a step. Both public arrays end with a spare, static body.
pub(super) struct Motion {
    /// X, Y, the speed of the rim, and the inverse mass: negative for a body that does not roll.
    pub velocities: Vec<Vec4>,
    /// The way moved in this step, then the position at its start.
    pub places: Vec<Vec4>,
    drives: Vec<Drive>,
}

impl Motion {
    pub fn new(most: usize) -> Option<Self> {
        let drives = reserved(most.next_multiple_of(MAX_LANES))?;
        Some(Self { velocities: reserved(most)?, places: reserved(most)?, drives })
    }

    fn parts(&mut self) -> (&mut [Vec4], &mut [Vec4], &mut [Drive]) {
        let count = self.places.len() - 1;
        (&mut self.velocities[..count], &mut self.places[..count], &mut self.drives)
    }

    /// Starts a step and its first substep. Returns whether any body has strayed from its anchor.
    pub fn begin(
        &mut self,
        cpu: Cpu<'_>,
        stepping: &Stepping,
        bodies: &[Body],
        anchors: &[Anchor],
    ) -> bool {
        for array in [&mut self.velocities, &mut self.places] {
            array.resize(bodies.len(), Vec4::ZERO);
            array.push(Vec4::ZERO);
        }
        self.drives.resize(bodies.len().next_multiple_of(MAX_LANES), Drive::default());
        let ((velocities, places, drives), strayed) = (self.parts(), AtomicBool::new(false));
        for_each_vector!(cpu, bodies.chunks, anchors.chunks, velocities.chunks_mut, places.chunks_mut, drives.chunks_mut => |simd| {
            let body = Bodies::load(simd, bodies);
            begin(&body, stepping, velocities, places, drives);
            if !strayed.load(Relaxed) && !anchor::hold(anchors, &body, stepping) {
                strayed.store(true, Relaxed);
            }
        });
        strayed.into_inner()
    }

    /// Starts a later substep.
    pub fn accelerate(&mut self, cpu: Cpu<'_>) {
        let (velocities, _, drives) = self.parts();
        for_each_vector!(cpu, velocities.chunks_mut, drives.chunks_mut => |simd| {
            store(accelerated(load(simd, velocities), drives), velocities)
        });
    }

    pub fn advance(&mut self, cpu: Cpu<'_>, substep: f32) {
        let (velocities, places, drives) = self.parts();
        for_each_vector!(cpu, velocities.chunks, places.chunks_mut, drives.chunks_mut => |simd| {
            let ([x, y, rim, _], place) = (load(simd, velocities), load::<_, 4>(simd, places));
            store([place[0] + x * substep, place[1] + y * substep, place[2], place[3]], places);
            set(drives, Field::Rolled, get(simd, drives, Field::Rolled) + rim * substep);
        });
    }

    /// Stops fast bodies at walls, and writes the step's result.
    pub fn finish(
        &mut self,
        cpu: Cpu<'_>,
        stepping: &Stepping,
        broad_phase: &BroadPhase,
        all: &mut [Body],
    ) {
        let ((velocities, places, drives), bodies) = (self.parts(), &*all);
        for_each_vector!(cpu, bodies.chunks, places.chunks_mut, drives.chunks => |simd| {
            let ([x, y, from_x, from_y], most) = (load(simd, places), MOST_SPEED * stepping.step);
            let (x, y) = (bounded(x, most), bounded(y, most));
            store([x, y, from_x, from_y], places);
            let mut fast = x.abs().max(y.abs()).gt(get(simd, drives, Field::SafeWay)).bits();
            while fast != 0 {
                let lane = take_lane(&mut fast);
                let (place, way) = (&mut places[lane], Vec2::new(x.lane(lane), y.lane(lane)));
                let way = way * sweep::open_share(cpu.level, broad_phase, all, &bodies[lane], way);
                *place = (way, place.zw()).into();
            }
        });
        for_each_vector!(cpu, all.chunks_mut, velocities.chunks, places.chunks, drives.chunks => |simd| {
            finish(simd, all, velocities, places, drives)
        });
    }
}

#[inline(always)]
fn begin<S: Simd>(
    body: &Bodies<S>,
    stepping: &Stepping,
    velocities: &mut [Vec4],
    places: &mut [Vec4],
    drives: &mut [Drive],
) {
    let (moves, zero) = (body.are_dynamic(), Floats::splat(body.mass.simd(), 0.0));
    let inverse_mass = (zero + 1.0).only(body.radius.gt(0.0), -1.0) / body.mass;
    let (free, rim) =
        (body.velocity.only(moves, Pairs(zero, zero)), (body.spin * body.radius).only(moves, 0.0));
    let gain =
        (body.acceleration(stepping.gravity) * stepping.substep).only(moves, Pairs(zero, zero));
    set(drives, Field::FreeX, free.0);
    set(drives, Field::FreeY, free.1);
    set(drives, Field::FreeRim, rim);
    set(drives, Field::GainX, gain.0);
    set(drives, Field::GainY, gain.1);
    set(drives, Field::Keep, 1.0 / (1.0 + stepping.substep * body.damping));
    set(drives, Field::Rolled, zero);
    set(drives, Field::SafeWay, 0.5 * body.size());
    store(accelerated([free.0, free.1, rim, inverse_mass.only(moves, 0.0)], drives), velocities);
    store([zero, zero, body.position.0, body.position.1], places);
}

/// What contacts did in the last substep is the sum of their impulses, so doing it again is their
/// warm start, without a pass over them.
#[inline(always)]
fn accelerated<S: Simd>(mut velocity: [Floats<S>; 4], drives: &mut [Drive]) -> [Floats<S>; 4] {
    let simd = velocity[0].simd();
    let gains = [
        get(simd, drives, Field::GainX),
        get(simd, drives, Field::GainY),
        Floats::splat(simd, 0.0),
    ];
    for (axis, field) in [Field::FreeX, Field::FreeY, Field::FreeRim].into_iter().enumerate() {
        let by_contacts = velocity[axis] - get(simd, drives, field);
        let free = (velocity[axis] + gains[axis]) * get(simd, drives, Field::Keep);
        set(drives, field, free);
        velocity[axis] = free + by_contacts;
    }
    velocity
}

#[inline(always)]
fn bounded<S: Simd>(values: Floats<S>, most: f32) -> Floats<S> {
    values.max(-most).min(most)
}

#[inline(always)]
fn finish<S: Simd>(
    simd: S,
    bodies: &mut [Body],
    velocities: &[Vec4],
    places: &[Vec4],
    drives: &[Drive],
) {
    let mut body = Bodies::load(simd, bodies);
    let ([x, y, rim, _], [way_x, way_y, _, _]) = (load(simd, velocities), load(simd, places));
    let (moves, to) = (body.are_dynamic(), body.position + Pairs(way_x, way_y));
    body.force = Pairs::splat(simd, Vec2::ZERO);
    body.position = Pairs(bounded(to.0, 1e9), bounded(to.1, 1e9)).only(moves, body.position);
    body.velocity =
        Pairs(bounded(x, MOST_SPEED), bounded(y, MOST_SPEED)).only(moves, body.velocity);
    let rolls = moves & body.radius.gt(0.0);
    let angle = bounded(body.angle + get(simd, drives, Field::Rolled) / body.radius, 1e6);
    body.angle = (angle - (angle * (1.0 / TAU) + ROUNDER - ROUNDER) * TAU).only(rolls, body.angle);
    body.spin = (bounded(rim, 0.5 * MOST_SPEED) / body.radius).only(rolls, body.spin);
    body.store(bodies);
}
