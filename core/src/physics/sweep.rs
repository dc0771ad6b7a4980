//! Stops fast bodies at static ones, which contacts alone might let them through.

use super::{Aabb2, Body, BroadPhase};
use crate::SimdLevel;
use glam::Vec2;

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

fn share_before(wall: &Body, body: &Body, way: Vec2) -> f32 {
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

/// The share of its way that a fast body may go.
#[inline(never)]
pub(super) fn open_share(
    level: SimdLevel,
    broad_phase: &BroadPhase,
    bodies: &[Body],
    body: &Body,
    way: Vec2,
) -> f32 {
    let [from, to] = [body.position, body.position + way]
        .map(|center| Aabb2::around(center, body.half_size + body.radius));
    let mut share = 1f32;
    broad_phase.visit(level, &from.union(&to), |other| {
        let wall = &bodies[other as usize];
        if !wall.is_dynamic() {
            share = share.min(share_before(wall, body, way));
        }
    });
    share
}
