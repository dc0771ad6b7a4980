//! Decides when pairs must be found anew.

use super::body_lanes::{Bodies, Pairs, for_each_vector};
use super::{Aabb2, Body, Stepping};
use crate::Cpu;
use crate::math::lanes::{Floats, Simd};
use crate::math::records::store;
use crate::math::vector::Vecs;
use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use glam::Vec2;

/// The share of its size that a body at rest may stray before pairs are found anew.
const SKIN: f32 = 0.1;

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
}

/// How far bodies go in some steps, up to their size; sweeps look after faster ones.
#[inline(always)]
fn travel<S: Simd>(body: &Bodies<S>, stepping: &Stepping, steps: f32) -> Floats<S> {
    let velocity = body.velocity + body.acceleration(stepping.gravity) * stepping.step;
    (velocity.length() * (stepping.step * steps)).min(body.size())
}

/// Whether all the bodies are likely to stay within reach through the next step.
#[inline(always)]
pub(super) fn hold<S: Simd>(anchors: &[Anchor], body: &Bodies<S>, stepping: &Stepping) -> bool {
    let Vecs { x, y, z: reach } = Vecs::load(body.mass.simd(), cast_slice(anchors));
    let needed = (body.position - Pairs(x, y)).length()
        + travel(body, stepping, 1.0)
        + 0.25 * SKIN * body.size();
    !(!reach.ge(needed.only(body.are_dynamic(), 0.0))).any()
}

/// Writes the box that each anchor gives its body. With a stepping, it first anchors them anew.
pub(super) fn bound(
    cpu: Cpu<'_>,
    anew: Option<&Stepping>,
    bodies: &[Body],
    anchors: &mut [Anchor],
    boxes: &mut [Aabb2],
) {
    for_each_vector!(cpu, bodies.chunks, anchors.chunks_mut, boxes.chunks_mut => |simd| {
        bound_vector(&Bodies::load(simd, bodies), anew, anchors, boxes)
    });
}

#[inline(always)]
fn bound_vector<S: Simd>(
    body: &Bodies<S>,
    anew: Option<&Stepping>,
    anchors: &mut [Anchor],
    boxes: &mut [Aabb2],
) {
    let simd = body.mass.simd();
    if let Some(stepping) = anew {
        let reach =
            (SKIN * body.size() + travel(body, stepping, 1.5)).only(body.are_dynamic(), 0.0);
        Vecs::new(body.position.0, body.position.1, reach).store(cast_slice_mut(anchors));
    }
    let Vecs { x, y, z: reach } = Vecs::load(simd, cast_slice(anchors));
    let (margin, exists) = (body.radius + reach, body.mass.gt(0.0));
    let half_size = body.half_size + Pairs(margin, margin);
    let min = (Pairs(x, y) - half_size).only(exists, Pairs::splat(simd, Aabb2::EMPTY.min));
    let max = (Pairs(x, y) + half_size).only(exists, Pairs::splat(simd, Aabb2::EMPTY.max));
    store([min.0, min.1, max.0, max.1], boxes);
}
