//! The children that a traversal has met and not yet visited.

use super::layout::Link;
use super::split::MAX_DEPTH;
use crate::math::lanes::{Floats, MAX_LANES, Mask, Simd, Uints, first_lanes, lanes};
use bytemuck::Zeroable;

/// Above this many entries the frontier is a plain stack, whose growth the tree's depth bounds.
const ORDERED_LIMIT: usize = 48;
/// A capacity that no traversal can exceed.
pub(super) const FULL_CAPACITY: usize = ORDERED_LIMIT + (MAX_DEPTH + 2) * MAX_LANES;

/// Entries are pushed a vector at a time, unsorted. A pop takes the nearest of the last vector
/// of them and drops those that a hit has since hidden, all without branching on the data.
#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Frontier<const CAPACITY: usize> {
    entries: [f32; CAPACITY],
    links: [u32; CAPACITY],
}

impl<const CAPACITY: usize> Frontier<CAPACITY> {
    /// Whether a push fits after `len` entries.
    #[inline(always)]
    pub fn has_room<S: Simd>(len: usize) -> bool {
        len <= CAPACITY - lanes::<S>()
    }

    /// Appends the lanes of `mask` after `len` entries and returns the new length.
    #[inline(always)]
    pub fn push<S: Simd>(
        &mut self,
        len: usize,
        mask: Mask<S>,
        entry: Floats<S>,
        links: Uints<S>,
    ) -> usize {
        entry.compress(mask).store(&mut self.entries[len..]);
        links.compress(mask).store(&mut self.links[len..]);
        len + mask.bits().count_ones() as usize
    }

    /// Takes a near child that begins by `limit`, or gives [`Link::NONE`].
    #[inline(always)]
    pub fn pop_near<S: Simd>(&mut self, simd: S, len: &mut usize, limit: f32) -> Link {
        if *len > ORDERED_LIMIT {
            return self.pop_last(len, limit);
        }
        loop {
            let base = len.saturating_sub(lanes::<S>());
            let entry = Floats::load(simd, &self.entries[base..]);
            let links = Uints::load(simd, &self.links[base..]);
            let live = Mask::from_bits(simd, first_lanes(*len - base)) & entry.le(limit);
            if (base > 0) & !live.any() {
                core::hint::cold_path();
                *len = base;
                continue;
            }
            let nearest = (live & entry.eq(entry.only(live, f32::INFINITY).least())).bits();
            // Of equals the last is taken, since it lies deepest in the tree.
            let lane = (nearest | 1).ilog2();
            let link = self.links[base + lane as usize % lanes::<S>()];
            *len = self.push(base, live & !Mask::from_bits(simd, 1 << lane), entry, links);
            return Link(link | if nearest == 0 { Link::NONE.0 } else { 0 });
        }
    }

    /// Takes the last child that begins by `limit`, or gives [`Link::NONE`].
    #[inline(always)]
    pub fn pop_last(&mut self, len: &mut usize, limit: f32) -> Link {
        while *len > 0 {
            *len -= 1;
            if self.entries[*len] <= limit {
                return Link(self.links[*len]);
            }
        }
        Link::NONE
    }
}
