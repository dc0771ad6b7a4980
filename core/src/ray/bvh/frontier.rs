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
/// of them and fills its place with the last, without branching on the data.
#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Frontier<const CAPACITY: usize> {
    /// Where the ray enters each child, not below 0, as a float's bits with the last four cleared.
    keys: [u32; CAPACITY],
    links: [u32; CAPACITY],
}

/// The largest key of a child that begins by `limit`.
#[inline(always)]
fn last_key(limit: f32) -> u32 {
    (limit.to_bits() as i32).max(0) as u32 | 15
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
        (entry.max(0.0).to_bits() & !15).compress(mask).store(&mut self.keys[len..]);
        links.compress(mask).store(&mut self.links[len..]);
        len + mask.bits().count_ones() as usize
    }

    /// Appends one child.
    #[inline(always)]
    pub fn push_one(&mut self, len: usize, entry: f32, link: Link) -> usize {
        (self.keys[len], self.links[len]) = (last_key(entry) & !15, link.0);
        len + 1
    }

    /// Takes a near child that begins by `limit`, or gives [`Link::NONE`].
    #[inline(always)]
    pub fn pop_near<S: Simd>(&mut self, simd: S, len: &mut usize, limit: f32) -> Link {
        if *len > ORDERED_LIMIT.min(CAPACITY) {
            return self.pop_last(len, limit);
        }
        loop {
            let base = len.saturating_sub(lanes::<S>());
            // Each key carries its lane, counted backward: of equals the last lies deepest.
            let keys = Uints::load(simd, &self.keys[base..]) | (Uints::indices(simd) ^ 15);
            let nearest =
                keys.only(Mask::from_bits(simd, first_lanes(*len - base)), u32::MAX).least();
            let found = nearest <= last_key(limit);
            if base > 0 && !found {
                core::hint::cold_path();
                *len = base;
                continue;
            }
            let (taken, last) = (base + !nearest as usize % lanes::<S>(), len.saturating_sub(1));
            let link = self.links[taken];
            (self.keys[taken], self.links[taken]) = (self.keys[last], self.links[last]);
            *len = last;
            return Link(core::hint::select_unpredictable(found, link, Link::NONE.0));
        }
    }

    /// Takes the last child, or gives [`Link::NONE`].
    #[inline(always)]
    pub fn pop_any(&mut self, len: &mut usize) -> Link {
        let found = *len > 0;
        *len = len.saturating_sub(1);
        Link(core::hint::select_unpredictable(found, self.links[*len], Link::NONE.0))
    }

    /// Takes the last child that begins by `limit`, or gives [`Link::NONE`].
    #[inline(always)]
    pub fn pop_last(&mut self, len: &mut usize, limit: f32) -> Link {
        while *len > 0 {
            *len -= 1;
            if self.keys[*len] <= last_key(limit) {
                return Link(self.links[*len]);
            }
        }
        Link::NONE
    }
}
