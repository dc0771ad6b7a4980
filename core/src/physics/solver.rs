//! The passes over contacts: soft, sequential impulses, a vector of contacts at a time.
//!
//! Circles and aligned rectangles meet in one point whose normal impulse turns neither, so a
//! contact needs no arms and no inertia tensor.

#![allow(unsafe_code)]

use super::contacts::Contacts;
use super::{COLORS, Stepping};
use crate::Cpu;
use crate::executor::for_each;
use crate::math::lanes::{Floats, MAX_LANES, Simd, first_lanes, lanes};
use bytemuck::{Pod, Zeroable};
use core::marker::PhantomData;
use fearless_simd::dispatch;
use glam::Vec4;

/// Smaller jobs lose more to waking a thread, in each of a hundred passes, than they gain.
const BLOCKS_PER_JOB: usize = 768;

/// Finds the normal, the gap and the speed of approach.
pub(super) const PREPARE: u8 = 0;
/// Applies the last step's impulses again.
pub(super) const WARM: u8 = 1;
/// Pushes overlapping bodies apart.
pub(super) const SOLVE: u8 = 2;
/// After the bodies have moved, takes that push out of their velocities.
pub(super) const RELAX: u8 = 3;
/// Gives back a share of the speed of approach.
pub(super) const BOUNCE: u8 = 4;

/// Those that every pass reads come first, to share the cache.
#[derive(Clone, Copy)]
pub(super) enum Field {
    First,
    Second,
    NormalX,
    NormalY,
    Gap,
    Friction,
    Push,
    Rub,
    FirstGap,
    Strongest,
    Approach,
    Restitution,
    HalfWidth,
    HalfHeight,
    /// The sum of the radii; between two rectangles, minus the overlap that corners may have.
    Radius,
    Pair,
}

/// Sixteen contacts.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Block([[f32; MAX_LANES]; 16]);

impl Block {
    /// Lanes that join a static body, which lies past the others, to itself.
    pub fn spare(body: u32) -> Self {
        let mut block = Self::zeroed();
        block.0[..2].fill([f32::from_bits(body); MAX_LANES]);
        block.0[Field::Pair as usize].fill(f32::from_bits(1 << 30));
        block
    }
    #[inline(always)]
    pub fn get(&self, field: Field, lane: usize) -> f32 {
        self.0[field as usize][lane]
    }
    #[inline(always)]
    pub fn bits(&self, field: Field, lane: usize) -> u32 {
        self.get(field, lane).to_bits()
    }
    #[inline(always)]
    pub fn set(&mut self, field: Field, lane: usize, value: f32) {
        self.0[field as usize][lane] = value;
    }
}

/// One vector of a block's contacts.
struct Lanes<'a, S: Simd> {
    simd: S,
    block: &'a mut Block,
    at: usize,
}

impl<S: Simd> Lanes<'_, S> {
    #[inline(always)]
    fn get(&self, field: Field) -> Floats<S> {
        Floats::load(self.simd, &self.block.0[field as usize][self.at..])
    }
    #[inline(always)]
    fn set(&mut self, field: Field, values: Floats<S>) {
        values.store(&mut self.block.0[field as usize][self.at..]);
    }
    #[inline(always)]
    fn gather(&self, records: *const Vec4, end: Field) -> [Floats<S>; 4] {
        let mut rows = [[0.0; 4]; MAX_LANES];
        for (lane, row) in rows[..lanes::<S>()].iter_mut().enumerate() {
            // SAFETY: see `Bodies`.
            *row = unsafe { records.add(self.block.bits(end, self.at + lane) as usize).read() }
                .to_array();
        }
        Floats::load_interleaved(self.simd, rows.as_flattened())
    }
    /// Writes the velocities of those `active` lanes whose body is dynamic.
    #[inline(always)]
    fn scatter(&self, records: *mut Vec4, end: Field, values: [Floats<S>; 4], active: u32) {
        let (mut rows, wanted) =
            ([[0.0; 4]; MAX_LANES], active >> self.at & (!values[3].eq(0.0)).bits());
        Floats::store_interleaved(values, rows.as_flattened_mut());
        let bodies = &self.block.0[end as usize][self.at..][..lanes::<S>()];
        let is_whole = wanted == first_lanes(lanes::<S>());
        // A plain loop, since an iterator's own is left out of line here and costs a fifth of a step.
        for (lane, (body, row)) in bodies.iter().zip(rows).enumerate() {
            if is_whole || wanted >> lane & 1 == 1 {
                // SAFETY: see `Bodies`.
                unsafe { records.add(body.to_bits() as usize).write(row.into()) };
            }
        }
    }
}

/// The arrays that a pass gathers from.
///
/// Every index in a block is a body's or that of the spare one, and `run` checks that both arrays
/// reach that far. Threads work within one colour, where each dynamic body has one contact, and
/// static bodies are never written.
struct Bodies<'a> {
    velocities: *mut Vec4,
    places: &'a [Vec4],
    stepping: Stepping,
    borrow: PhantomData<&'a mut [Vec4]>,
}

// SAFETY: see the type.
unsafe impl Sync for Bodies<'_> {}

/// The normal and the gap between two rectangles with rounded corners, which both shapes are.
#[inline(always)]
fn collide<S: Simd>(contact: &mut Lanes<'_, S>, x: Floats<S>, y: Floats<S>) {
    let (half_width, half_height, radius) =
        (contact.get(Field::HalfWidth), contact.get(Field::HalfHeight), contact.get(Field::Radius));
    let (across, up) = (x.abs() - half_width, y.abs() - half_height);
    let (out_x, out_y, one) = (across.max(0.0), up.max(0.0), Floats::splat(contact.simd, 1.0));
    let distance = (out_x * out_x + out_y * out_y).sqrt();
    let (outside, inverse) = (distance.gt(1e-15), 1.0 / distance);
    let sideways = one.only(across.gt(up), 0.0);
    let (normal_x, normal_y) = (
        (out_x * inverse).only(outside, sideways),
        (out_y * inverse).only(outside, 1.0 - sideways),
    );
    contact.set(Field::NormalX, (-normal_x).only(x.lt(0.0), normal_x));
    contact.set(Field::NormalY, (-normal_y).only(y.lt(0.0), normal_y));
    // Rectangles that meet corner to corner pass, or each seam of a tiled floor would catch them.
    let corners = radius.lt(0.0) & across.min(up).gt(radius);
    let gap = (one * 1e15).only(corners, distance.only(outside, across.max(up)) - radius.max(0.0));
    contact.set(Field::FirstGap, gap);
    contact.set(Field::Gap, gap);
    contact.set(Field::Strongest, one * 0.0);
}

#[inline(always)]
fn work_contacts<S: Simd, const PASS: u8>(
    mut contact: Lanes<'_, S>,
    bodies: &Bodies<'_>,
    active: u32,
) {
    let stepping = &bodies.stepping;
    if PASS == BOUNCE && !contact.get(Field::Restitution).gt(0.0).any() {
        return;
    }
    if PASS == PREPARE || PASS == RELAX {
        let (a, b) = (
            contact.gather(bodies.places.as_ptr(), Field::First),
            contact.gather(bodies.places.as_ptr(), Field::Second),
        );
        if PASS == PREPARE {
            collide(&mut contact, b[2] - a[2], b[3] - a[3]);
        } else {
            let moved = (b[0] - a[0]) * contact.get(Field::NormalX)
                + (b[1] - a[1]) * contact.get(Field::NormalY);
            contact.set(Field::Gap, contact.get(Field::FirstGap) + moved);
        }
    }
    let (a, b) = (
        contact.gather(bodies.velocities, Field::First),
        contact.gather(bodies.velocities, Field::Second),
    );
    let (x, y, gap) =
        (contact.get(Field::NormalX), contact.get(Field::NormalY), contact.get(Field::Gap));
    let (light_a, light_b, old_push, old_rub) =
        (a[3].abs(), b[3].abs(), contact.get(Field::Push), contact.get(Field::Rub));
    let (spin_a, spin_b, mass) = (a[3] + light_a, b[3] + light_b, 1.0 / (light_a + light_b));
    let (dx, dy, zero) = (b[0] - a[0], b[1] - a[1], Floats::splat(contact.simd, 0.0));
    let parting = dx * x + dy * y;

    let (mut more_push, mut more_rub, mut changed) = (old_push, old_rub, active);
    if PASS == PREPARE {
        contact.set(Field::Approach, parting);
        return;
    } else if PASS == BOUNCE {
        let (restitution, approach) =
            (contact.get(Field::Restitution), contact.get(Field::Approach));
        changed &= (restitution.gt(0.0)
            & approach.lt(-stepping.bounce_speed)
            & contact.get(Field::Strongest).gt(0.0))
        .bits()
            << contact.at;
        (more_push, more_rub) = (((parting + restitution * approach) * -mass).max(-old_push), zero);
    } else if PASS != WARM {
        // A gap may close within the substep, but no further.
        let mut push = old_push - (parting + gap.max(0.0) * (1.0 / stepping.substep)) * mass;
        if PASS == SOLVE {
            let (on_wall, [free, fixed]) = (light_a.min(light_b).eq(0.0), stepping.springs);
            let (rate, give) = (
                (zero + fixed[0]).only(on_wall, free[0]),
                (zero + fixed[1]).only(on_wall, free[1]),
            );
            push = push.only(
                gap.gt(0.0),
                (old_push - (parting + (gap * rate).max(-stepping.push_speed)) * mass)
                    * (1.0 - give),
            );
        }
        let push = push.max(0.0);
        let (sliding, limit) =
            (dy * x - dx * y - (a[2] + b[2]), push * contact.get(Field::Friction));
        let rub =
            (old_rub - sliding / ((light_a + light_b) + (spin_a + spin_b))).max(-limit).min(limit);
        if PASS == RELAX {
            contact.set(Field::Strongest, contact.get(Field::Strongest).max(old_push.max(push)));
        }
        contact.set(Field::Push, push);
        contact.set(Field::Rub, rub);
        (more_push, more_rub) = (push - old_push, rub - old_rub);
    }
    let (along_x, along_y) = (more_push * x - more_rub * y, more_push * y + more_rub * x);
    contact.scatter(
        bodies.velocities,
        Field::First,
        [a[0] - along_x * light_a, a[1] - along_y * light_a, a[2] - more_rub * spin_a, a[3]],
        changed,
    );
    contact.scatter(
        bodies.velocities,
        Field::Second,
        [b[0] + along_x * light_b, b[1] + along_y * light_b, b[2] - more_rub * spin_b, b[3]],
        changed,
    );
}

#[inline(always)]
fn work_blocks<S: Simd, const PASS: u8>(
    simd: S,
    blocks: &mut [Block],
    bodies: &Bodies<'_>,
    active: u32,
) {
    for block in blocks {
        for at in (0..MAX_LANES).step_by(lanes::<S>()) {
            work_contacts::<S, PASS>(Lanes { simd, block, at }, bodies, active);
        }
    }
}

impl Contacts {
    /// One pass, colour by colour. Both arrays end with the spare body.
    pub(super) fn run<const PASS: u8>(
        &mut self,
        cpu: Cpu<'_>,
        stepping: &Stepping,
        velocities: &mut [Vec4],
        places: &[Vec4],
    ) {
        assert!(self.bodies < velocities.len().min(places.len()));
        let bodies = Bodies {
            velocities: velocities.as_mut_ptr(),
            places,
            stepping: *stepping,
            borrow: PhantomData,
        };
        let work = |blocks: &mut [Block], active| dispatch!(cpu.level.0, simd => work_blocks::<_, PASS>(simd, blocks, &bodies, active));
        for color in self.starts[..=COLORS].windows(2).filter(|color| color[0] < color[1]) {
            for_each(
                cpu.executor,
                self.blocks[color[0]..color[1]].chunks_mut(BLOCKS_PER_JOB),
                |blocks| work(blocks, u32::MAX),
            );
        }
        // Contacts without a colour go one at a time, each on a copy that is kept for its lane.
        for block in &mut self.blocks[self.starts[COLORS]..] {
            for lane in 0..MAX_LANES {
                let mut copy = [*block];
                work(&mut copy, 1 << lane);
                block
                    .0
                    .iter_mut()
                    .zip(&copy[0].0)
                    .for_each(|(field, copied)| field[lane] = copied[lane]);
            }
        }
    }
}
