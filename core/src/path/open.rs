//! The open list: a ring of buckets by estimated length, each a list threaded through the nodes.
//!
//! Within a bucket the newest node comes first. A node that is then reached by a shorter way is
//! opened again, so the result is exact.

use super::{DIAGONAL, Grid, STRAIGHT, UNREACHABLE};
use bytemuck::{Pod, Zeroable};
use glam::{IVec2, ivec2};

pub(super) const BUCKETS_A_STEP: usize = 4;
const BUCKET: u64 = STRAIGHT / BUCKETS_A_STEP as u64;
/// The end of a list. It stands for the border's corner, which no search reaches.
const END: u32 = 0;
const CLOSED: u32 = u32::MAX;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Node {
    pub length: u64,
    /// The search that last wrote it.
    pub stamp: u32,
    pub parent: u32,
    next: u32,
    previous: u32,
}

#[inline(always)]
pub(super) fn pack(place: IVec2) -> u32 {
    (place.y << 16 | place.x) as u32
}

#[inline(always)]
pub(super) fn unpack(packed: u32) -> IVec2 {
    ivec2(packed as i32 & 0xffff, packed as i32 >> 16)
}

pub(super) struct Open<'a> {
    pub grid: &'a Grid,
    pub nodes: &'a mut [Node],
    pub heads: &'a mut [u32],
    pub stamp: u32,
    pub goal: IVec2,
    /// What the longer and the shorter distance to the goal each add to an estimate.
    pub weights: [u64; 2],
    /// The shortest way to the goal so far.
    pub best: u64,
    pub bucket: u64,
    pub last_bucket: u64,
}

impl Open<'_> {
    pub const OCTILE: [u64; 2] = [STRAIGHT, DIAGONAL - STRAIGHT];
    pub const MANHATTAN: [u64; 2] = [STRAIGHT; 2];

    #[inline(always)]
    pub fn estimate(&self, place: IVec2) -> u64 {
        let apart = (self.goal - place).abs();
        apart.max_element() as u64 * self.weights[0] + apart.min_element() as u64 * self.weights[1]
    }

    /// Whether a whole way of this length is so far behind the front that it can wait.
    #[inline(always)]
    pub fn can_wait(&self, total: u64) -> bool {
        total > self.bucket * BUCKET + 6 * STRAIGHT
    }

    #[inline(always)]
    fn node(&mut self, packed: u32) -> &mut Node {
        &mut self.nodes[self.grid.index(unpack(packed))]
    }

    #[inline(always)]
    fn head(&mut self, bucket: u64) -> &mut u32 {
        &mut self.heads[bucket as usize & (self.heads.len() - 1)]
    }

    pub fn start(&mut self, place: IVec2) {
        self.bucket = self.estimate(place) / BUCKET;
        self.offer(place, 0, pack(place));
    }

    #[inline(always)]
    pub fn offer(&mut self, place: IVec2, length: u64, parent: u32) {
        let (index, estimate) = (self.grid.index(place), self.estimate(place));
        let old = self.nodes[index];
        if length + estimate >= self.best || (old.stamp == self.stamp && old.length <= length) {
            return;
        }
        if old.stamp == self.stamp && old.previous != CLOSED {
            self.unlink(&old, (old.length + estimate) / BUCKET);
        }
        let bucket = (length + estimate) / BUCKET;
        let next = core::mem::replace(self.head(bucket), pack(place));
        self.node(next).previous = pack(place);
        self.nodes[index] = Node { length, stamp: self.stamp, parent, next, previous: END };
        self.last_bucket = self.last_bucket.max(bucket);
        if place == self.goal {
            self.best = length;
        }
    }

    #[inline(always)]
    fn unlink(&mut self, node: &Node, bucket: u64) {
        *(if node.previous == END {
            self.head(bucket)
        } else {
            &mut self.node(node.previous).next
        }) = node.next;
        self.node(node.next).previous = node.previous;
    }

    /// The next node that may lead to a shorter way. At the end, the ring is empty again.
    #[inline(always)]
    pub fn take(&mut self) -> Option<(IVec2, Node)> {
        while self.bucket <= self.last_bucket {
            let first = *self.head(self.bucket);
            if first == END || self.bucket * BUCKET >= self.best {
                *self.head(self.bucket) = END;
                self.bucket += 1;
                continue;
            }
            let node = *self.node(first);
            self.unlink(&Node { previous: END, ..node }, self.bucket);
            self.node(first).previous = CLOSED;
            if self.best == UNREACHABLE || node.length + self.estimate(unpack(first)) < self.best {
                return Some((unpack(first), node));
            }
        }
        None
    }
}
