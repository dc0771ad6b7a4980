//! From near pairs to contacts in colours.
//!
//! No two contacts of one colour share a dynamic body, so a colour can be solved in any order, or
//! all at once, with one result. A contact keeps its colour while it lasts. New ones take the first
//! free colour in the order of a hash, which a GPU can follow in a few parallel rounds.

use super::solver::{Block, Field};
use super::{Anchor, Body};
use crate::math::lanes::{MAX_LANES, Uints};
use crate::sampling::random::mix;
use alloc::vec::Vec;
use bytemuck::{Pod, Zeroable};
use fearless_simd::Fallback;
use glam::Vec2;

/// The number of colours. Contacts that find none free are solved last, one after another.
pub const COLORS: usize = 32;
/// Contacts with static bodies take these colours, so that walls have the last word.
const LATE_COLORS: u32 = u32::MAX << 10;
/// Rectangles whose corners overlap by less than this share of the smaller one pass each other.
const SEAM: f32 = 0.04;
const APART: u32 = u32::MAX;

/// What a near pair carries from step to step.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Link {
    color: u32,
    /// Along the normal and along the tangent.
    impulses: [f32; 2],
    pub(super) touches: u32,
}

pub(super) struct Contacts {
    /// Room for the most pairs, of which `len` are in use.
    pub pairs: Vec<[u32; 2]>,
    pub len: usize,
    pub links: Vec<Link>,
    pub next_pairs: Vec<[u32; 2]>,
    next_links: Vec<Link>,
    /// Empty until the pairs are laid out.
    pub blocks: Vec<Block>,
    /// The first block of each colour, of those without one, and the end.
    pub starts: [usize; COLORS + 2],
    /// The number of bodies that the blocks are for, which is the index of the spare one.
    pub bodies: usize,
    taken: Vec<u32>,
    newcomers: Vec<u64>,
}

#[inline(always)]
fn may_touch([a, b]: [&Body; 2], [from, to]: [&Anchor; 2]) -> bool {
    let outside =
        ((to.position - from.position).abs() - (a.half_size + b.half_size)).max(Vec2::ZERO);
    let reach = (a.radius + b.radius) + (from.reach + to.reach);
    (a.is_dynamic() | b.is_dynamic()) & (outside.dot(outside) <= reach * reach)
}

impl Contacts {
    pub fn new(bodies: usize, pairs: usize) -> Option<Self> {
        let room = || bytemuck::allocation::try_zeroed_vec(pairs).ok();
        Some(Self {
            pairs: room()?,
            len: 0,
            links: reserved(pairs)?,
            next_pairs: room()?,
            next_links: reserved(pairs)?,
            blocks: reserved(pairs / MAX_LANES + COLORS + 1)?,
            starts: [0; _],
            bodies: 0,
            taken: reserved(bodies)?,
            newcomers: reserved(pairs)?,
        })
    }

    /// Brings the links up to date with the last step.
    pub fn store_links(&mut self) {
        for block in &self.blocks {
            for lane in 0..MAX_LANES {
                if let Some(link) = self.links.get_mut(block.bits(Field::Pair, lane) as usize) {
                    link.impulses = [block.get(Field::Push, lane), block.get(Field::Rub, lane)];
                    link.touches = u32::from(
                        (block.get(Field::Strongest, lane) > 0.0)
                            | (block.get(Field::Gap, lane) < 0.0),
                    );
                }
            }
        }
    }

    /// Adopts the first `count` of the next pairs. `old` tells which bodies are fresh.
    pub fn renew(&mut self, count: usize, bodies: &[Body], old: &[Anchor], new: &[Anchor]) {
        self.taken.clear();
        self.taken.resize(bodies.len(), 0);
        self.newcomers.clear();
        self.next_links.clear();
        let (key, mut earlier) = (|[a, b]: [u32; 2]| u64::from(a) << 32 | u64::from(b), 0);
        let (old_pairs, taken) = (&self.pairs[..self.len], &mut self.taken[..]);
        let take = |taken: &mut [u32], ends: [usize; 2], color: u32| {
            ends.into_iter().for_each(|end| {
                taken[end] |= (u64::from(bodies[end].is_dynamic()) << color) as u32
            });
        };
        for (index, &pair) in self.next_pairs[..count].iter().enumerate() {
            let [a, b] = pair.map(|end| end as usize);
            while old_pairs.get(earlier).is_some_and(|&old| key(old) < key(pair)) {
                earlier += 1;
            }
            let mut link = Link { color: APART, ..Link::zeroed() };
            if may_touch([&bodies[a], &bodies[b]], [&new[a], &new[b]]) {
                let known = old_pairs.get(earlier) == Some(&pair)
                    && old[a].reach >= 0.0
                    && old[b].reach >= 0.0;
                // The second test fails only for a snapshot that was put together by hand.
                let is_free = |color: u32| {
                    color <= COLORS as u32 && u64::from(taken[a] | taken[b]) >> color & 1 == 0
                };
                if known && is_free(self.links[earlier].color) {
                    link = self.links[earlier];
                    take(taken, [a, b], link.color);
                } else {
                    self.newcomers.push(
                        u64::from(mix(Uints::splat(Fallback::new(), !(index as u32))).lane(0))
                            << 32
                            | index as u64,
                    );
                }
            }
            self.next_links.push(link);
        }
        self.newcomers.sort_unstable();
        for index in self.newcomers.iter().map(|&ranked| ranked as u32 as usize) {
            let [a, b] = self.next_pairs[index].map(|end| end as usize);
            let allowed = if bodies[a].is_dynamic() && bodies[b].is_dynamic() {
                u32::MAX
            } else {
                LATE_COLORS
            };
            let color = (allowed & !(taken[a] | taken[b])).trailing_zeros();
            self.next_links[index].color = color;
            take(taken, [a, b], color);
        }
        core::mem::swap(&mut self.pairs, &mut self.next_pairs);
        core::mem::swap(&mut self.links, &mut self.next_links);
        self.len = count;
        self.lay_out(bodies);
    }

    fn lay_out(&mut self, bodies: &[Body]) {
        self.bodies = bodies.len();
        let mut next = [0usize; COLORS + 2];
        self.links.iter().for_each(|link| next[(link.color as usize).min(COLORS + 1)] += 1);
        for (color, count) in next[..=COLORS].iter_mut().enumerate() {
            self.starts[color + 1] = self.starts[color] + count.div_ceil(MAX_LANES);
            *count = self.starts[color] * MAX_LANES;
        }
        self.blocks.resize(self.starts[COLORS + 1], Block::zeroed());
        for color in (0..=COLORS).filter(|&color| self.starts[color] < self.starts[color + 1]) {
            self.blocks[self.starts[color + 1] - 1] = Block::spare(bodies.len() as u32);
        }
        for (index, (&[a, b], link)) in self
            .pairs
            .iter()
            .zip(&self.links)
            .enumerate()
            .filter(|(_, (_, link))| link.color != APART)
        {
            let slot = &mut next[link.color as usize];
            let (block, lane) = (&mut self.blocks[*slot / MAX_LANES], *slot % MAX_LANES);
            *slot += 1;
            let (first, second) = (&bodies[a as usize], &bodies[b as usize]);
            let half_size = first.half_size + second.half_size;
            for (field, bits) in
                [(Field::First, a), (Field::Second, b), (Field::Pair, index as u32)]
            {
                block.set(field, lane, f32::from_bits(bits));
            }
            block.set(Field::HalfWidth, lane, half_size.x);
            block.set(Field::HalfHeight, lane, half_size.y);
            let (radius, seam) =
                (first.radius + second.radius, -SEAM * first.size().min(second.size()));
            block.set(Field::Radius, lane, if radius > 0.0 { radius } else { seam });
            block.set(Field::Friction, lane, libm::sqrtf(first.friction * second.friction));
            block.set(Field::Restitution, lane, first.restitution.max(second.restitution));
            block.set(Field::Push, lane, link.impulses[0]);
            block.set(Field::Rub, lane, link.impulses[1]);
        }
    }
}

/// An empty vector with room for `len`, if there is that much memory.
pub(super) fn reserved<T>(len: usize) -> Option<Vec<T>> {
    let mut vector = Vec::new();
    vector.try_reserve_exact(len).ok().map(|()| vector)
}
