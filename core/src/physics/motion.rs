//! What a step does to each body on its own.

use super::{Aabb2, Body, Stepping};
use crate::math::elementary::ROUNDER;
use bytemuck::{Pod, Zeroable};
use core::f32::consts::TAU;
use glam::{Vec2, Vec4, Vec4Swizzles, vec4};

/// The share of its size that a body at rest may stray before pairs are found anew.
const SKIN: f32 = 0.1;
/// Nothing moves faster, which keeps every later sum finite.
const MOST_SPEED: f32 = 1e6;

/// Where a body was when pairs were last found, and how far from there they hold.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Anchor {
    pub(super) position: Vec2,
    pub(super) reach: f32,
}

impl Anchor {
    /// That of a body which has just been put in its slot.
    pub const FRESH: Self = Self { position: Vec2::ZERO, reach: -1.0 };

    pub(super) fn of(body: &Body, stepping: &Stepping) -> Self {
        let reach =
            if body.is_dynamic() { SKIN * body.size() + travel(body, stepping, 1.5) } else { 0.0 };
        Self { position: body.position, reach }
    }

    /// Whether the body is likely to stay within reach through the next step.
    #[inline(always)]
    pub(super) fn holds(&self, body: &Body, stepping: &Stepping) -> bool {
        let needed = || {
            (body.position - self.position).length()
                + travel(body, stepping, 1.0)
                + 0.25 * SKIN * body.size()
        };
        self.reach >= if body.is_dynamic() { needed() } else { 0.0 }
    }

    pub(super) fn bounds(&self, body: &Body) -> Aabb2 {
        if body.mass > 0.0 {
            Aabb2::around(self.position, body.half_size + (body.radius + self.reach))
        } else {
            Aabb2::EMPTY
        }
    }
}

#[inline(always)]
fn acceleration(body: &Body, stepping: &Stepping) -> Vec2 {
    stepping.gravity + body.force * (1.0 / body.mass)
}

/// How far a body goes in some steps, up to its size; sweeps look after faster ones.
#[inline(always)]
fn travel(body: &Body, stepping: &Stepping, steps: f32) -> f32 {
    let velocity = body.velocity + acceleration(body, stepping) * stepping.step;
    (velocity.length() * (stepping.step * steps)).min(body.size())
}

/// What only its own body touches during a step.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Drive {
    /// The velocity before this substep's contacts.
    free: Vec4,
    gain: Vec2,
    keep: f32,
    /// How far the rim has turned.
    rolled: f32,
}

/// A velocity is X, Y, the speed of the rim, and the inverse mass: negative for a body that does
/// not roll. A place is the way moved in this step, then the position at its start.
#[inline(always)]
pub(super) fn begin(body: &Body, stepping: &Stepping) -> (Vec4, Vec4, Drive) {
    let place = vec4(0.0, 0.0, body.position.x, body.position.y);
    if !body.is_dynamic() {
        return (Vec4::ZERO, place, Drive::zeroed());
    }
    let inverse_mass = if body.radius > 0.0 { 1.0 } else { -1.0 } / body.mass;
    let mut velocity =
        vec4(body.velocity.x, body.velocity.y, body.spin * body.radius, inverse_mass);
    let (gain, keep) = (
        acceleration(body, stepping) * stepping.substep,
        1.0 / (1.0 + stepping.substep * body.damping),
    );
    let mut drive = Drive { free: velocity, gain, keep, rolled: 0.0 };
    accelerate(&mut velocity, &mut drive);
    (velocity, place, drive)
}

/// Starts a substep. What contacts did in the last one is the sum of their impulses, so doing it
/// again is their warm start, without a pass over them.
#[inline(always)]
pub(super) fn accelerate(velocity: &mut Vec4, drive: &mut Drive) {
    let by_contacts = *velocity - drive.free;
    drive.free = (*velocity + vec4(drive.gain.x, drive.gain.y, 0.0, 0.0))
        * vec4(drive.keep, drive.keep, drive.keep, 1.0);
    *velocity = drive.free + by_contacts;
}

#[inline(always)]
pub(super) fn advance(velocity: Vec4, place: &mut Vec4, drive: &mut Drive, substep: f32) {
    *place = vec4(place.x + velocity.x * substep, place.y + velocity.y * substep, place.z, place.w);
    drive.rolled += velocity.z * substep;
}

#[inline(always)]
fn bounded(value: f32, most: f32) -> f32 {
    let raised = if value > -most { value } else { -most };
    if raised < most { raised } else { most }
}

/// The way that a body has gone in this step.
#[inline(always)]
pub(super) fn way(place: Vec4, stepping: &Stepping) -> Vec2 {
    place.xy().map(|value| bounded(value, MOST_SPEED * stepping.step))
}

/// Whether a body has gone so far that contacts alone might have let it through a wall.
#[inline(always)]
pub(super) fn is_fast(body: &Body, way: Vec2) -> bool {
    way.abs().max_element() > 0.5 * body.size()
}

/// How much of itself a swept body keeps out of a wall. The rest enters, so that the next step's
/// contact takes over; one that starts as deep goes little deeper.
fn kept_out(clearance: f32) -> f32 {
    (0.9 * clearance).min(0.7)
}

fn share_before_rectangle(offset: Vec2, half_size: Vec2, extent: Vec2, way: Vec2) -> f32 {
    let clearance = ((offset.abs() - half_size) / extent).max_element();
    let hit = Aabb2::around(offset, half_size + extent * kept_out(clearance)).cast_ray(
        Vec2::ZERO,
        way,
        1.0,
    );
    hit.filter(|_| clearance > 0.0).map_or(1.0, |hit| hit.0)
}

fn share_before_circle(offset: Vec2, radius: f32, size: f32, way: Vec2) -> f32 {
    let clearance = (offset.length() - radius) / size;
    let (grown, closest) = (radius + size * kept_out(clearance), offset.dot(way) / way.dot(way));
    let depth2 = grown * grown - (offset - way * closest).length_squared();
    if clearance > 0.0 && closest > 0.0 && depth2 > 0.0 {
        (closest - libm::sqrtf(depth2 / way.dot(way))).clamp(0.0, 1.0)
    } else {
        1.0
    }
}

/// The share of its way that a fast body may go.
pub(super) fn share_before(wall: &Body, body: &Body, way: Vec2) -> f32 {
    let offset = wall.position - body.position;
    // The square within a round wall stops the ends of a long body.
    let share = share_before_rectangle(
        offset,
        wall.half_size + 0.7 * wall.radius,
        body.half_size + body.radius,
        way,
    );
    if wall.radius > 0.0 {
        share.min(share_before_circle(offset, wall.radius, body.size(), way))
    } else {
        share
    }
}

#[inline(always)]
pub(super) fn finish(body: &mut Body, velocity: Vec4, way: Vec2, drive: &Drive) {
    body.force = Vec2::ZERO;
    if !body.is_dynamic() {
        return;
    }
    body.position = (body.position + way).map(|value| bounded(value, 1e9));
    body.velocity = velocity.xy().map(|value| bounded(value, MOST_SPEED));
    if body.radius > 0.0 {
        let angle = bounded(body.angle + drive.rolled / body.radius, 1e6);
        body.angle = angle - (angle * (1.0 / TAU) + ROUNDER - ROUNDER) * TAU;
        body.spin = bounded(velocity.z, 0.5 * MOST_SPEED) / body.radius;
    }
}
