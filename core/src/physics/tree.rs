//! A tree of boxes, sixteen to a node, whose shape follows from their order alone.
//!
//! Median splits set the order, so neither clusters nor far outliers can unbalance it. The order is
//! kept while the leaves stay compact; it bears on speed only.

use super::Aabb2;
use crate::Cpu;
use crate::executor::for_each;
use crate::math::lanes::{Floats, Mask, Simd, lanes, take_lane};
use alloc::vec::Vec;
use bytemuck::{Pod, Zeroable};
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};
use fearless_simd::dispatch;
use glam::{Vec2, vec2};

pub(super) const WIDTH: usize = 16;
const NODES_PER_JOB: usize = 512;
/// Enough for 2^32 boxes.
const MOST_LEVELS: usize = 8;

/// The least X and Y, then the greatest, of each child.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Node([[f32; WIDTH]; 4]);

impl Node {
    #[inline(always)]
    pub fn child(&self, lane: usize) -> Aabb2 {
        let [a, b, c, d] = &self.0;
        Aabb2 {
            min: vec2(a[lane % WIDTH], b[lane % WIDTH]),
            max: vec2(c[lane % WIDTH], d[lane % WIDTH]),
        }
    }

    /// The children from `at` on that overlap a box.
    #[inline(always)]
    pub fn overlap<S: Simd>(&self, simd: S, at: usize, other: &Aabb2) -> Mask<S> {
        let [a, b, c, d] = &self.0;
        (Floats::load(simd, &a[at..]).lt(other.max.x)
            & Floats::load(simd, &b[at..]).lt(other.max.y))
            & (Floats::load(simd, &c[at..]).gt(other.min.x)
                & Floats::load(simd, &d[at..]).gt(other.min.y))
    }

    #[inline(always)]
    pub fn overlap_bits<S: Simd>(&self, simd: S, other: &Aabb2) -> u32 {
        let mut bits = 0;
        for at in (0..WIDTH).step_by(lanes::<S>()) {
            bits |= self.overlap(simd, at, other).bits() << at;
        }
        bits
    }

    /// Takes the children, and returns the box around them.
    #[inline(always)]
    fn fill<S: Simd>(&mut self, simd: S, child: impl Fn(usize) -> Aabb2) -> Aabb2 {
        let (mut children, mut around) = ([Aabb2::EMPTY; WIDTH], Aabb2::EMPTY);
        for (lane, slot) in children.iter_mut().enumerate() {
            *slot = child(lane);
        }
        for at in (0..WIDTH).step_by(lanes::<S>()) {
            let sides = Floats::load_interleaved::<4>(simd, bytemuck::cast_slice(&children[at..]));
            for (row, side) in self.0.iter_mut().zip(&sides) {
                side.store(&mut row[at..]);
            }
            around = around.union(&Aabb2 {
                min: vec2(sides[0].least(), sides[1].least()),
                max: vec2(sides[2].greatest(), sides[3].greatest()),
            });
        }
        around
    }
}

#[derive(Default)]
pub(super) struct Tree {
    /// The id in each lane of each leaf; spare lanes have one past every box.
    pub ids: Vec<[u32; WIDTH]>,
    /// The leaves, then each level above.
    pub nodes: Vec<Node>,
    /// The box around each node.
    pub bounds: Vec<Aabb2>,
    /// Where each level starts.
    starts: [usize; MOST_LEVELS],
    top: usize,
    pub len: usize,
    /// Each leaf's width plus height when the order was set.
    sorted_spans: Vec<f32>,
    centers: Vec<(Vec2, u32)>,
}

fn span(bounds: &Aabb2) -> f32 {
    (bounds.max - bounds.min).element_sum().max(1e-30)
}

/// Splits at a power of two, so that nodes hold whole parts, down to parts of `least`.
fn arrange(centers: &mut [(Vec2, u32)], least: usize) {
    if centers.len() <= least {
        return;
    }
    // A sample is enough to find the longer side.
    let sample = centers.iter().step_by(centers.len() / 16);
    let Aabb2 { min, max } = sample
        .fold(Aabb2::EMPTY, |all, &(center, _)| all.union(&Aabb2 { min: center, max: center }));
    let half = centers.len().next_power_of_two() / 2;
    if max.x - min.x > max.y - min.y {
        centers.select_nth_unstable_by_key(half, |center| ordered(center.0.x));
    } else {
        centers.select_nth_unstable_by_key(half, |center| ordered(center.0.y));
    }
    let (before, after) = centers.split_at_mut(half);
    arrange(before, least);
    arrange(after, least);
}

fn ordered(value: f32) -> i32 {
    let bits = value.to_bits() as i32;
    bits ^ (bits >> 31 & i32::MAX)
}

impl Tree {
    pub fn update(&mut self, cpu: Cpu<'_>, boxes: &[Aabb2]) {
        if boxes.len() != self.len || self.nodes.is_empty() || !self.fit_leaves(cpu, boxes) {
            self.sort(cpu, boxes);
            self.fit_leaves(cpu, boxes);
            self.sorted_spans
                .iter_mut()
                .zip(&self.bounds)
                .for_each(|(sorted, bounds)| *sorted = span(bounds));
        }
        for level in 1..=self.top {
            let (below, above) = self.bounds.split_at_mut(self.starts[level]);
            let groups = below[self.starts[level - 1]..].chunks(WIDTH);
            for ((children, node), bounds) in
                groups.zip(&mut self.nodes[self.starts[level]..]).zip(above)
            {
                *bounds = dispatch!(cpu.level.0, simd => node.fill(simd, |lane| children.get(lane).copied().unwrap_or(Aabb2::EMPTY)));
            }
        }
    }

    fn sort(&mut self, cpu: Cpu<'_>, boxes: &[Aabb2]) {
        self.len = boxes.len();
        self.centers.clear();
        self.centers.extend(boxes.iter().map(|each| each.min + each.max).zip(0..));
        let part = (boxes.len().next_power_of_two() / cpu.executor.threads().next_power_of_two())
            .max(4096);
        arrange(&mut self.centers, part);
        for_each(cpu.executor, self.centers.chunks_mut(part), |centers| arrange(centers, WIDTH));

        let leaves = boxes.len().div_ceil(WIDTH).max(1);
        self.ids.clear();
        self.ids.resize(leaves, [u32::MAX; WIDTH]);
        self.ids
            .as_flattened_mut()
            .iter_mut()
            .zip(&self.centers)
            .for_each(|(id, center)| *id = center.1);
        let mut count = leaves;
        self.top = 0;
        while count > 1 {
            self.starts[self.top + 1] = self.starts[self.top] + count;
            (self.top, count) = (self.top + 1, count.div_ceil(WIDTH));
        }
        self.nodes.resize(self.starts[self.top] + 1, Node::zeroed());
        self.bounds.resize(self.nodes.len(), Aabb2::EMPTY);
        self.sorted_spans.resize(leaves, 1.0);
    }

    /// Whether, on average, the leaves have less than doubled in area since the order was set.
    fn fit_leaves(&mut self, cpu: Cpu<'_>, boxes: &[Aabb2]) -> bool {
        let growth = AtomicU64::new(0);
        let outputs =
            self.nodes.chunks_mut(NODES_PER_JOB).zip(self.bounds.chunks_mut(NODES_PER_JOB));
        let inputs = self.ids.chunks(NODES_PER_JOB).zip(self.sorted_spans.chunks(NODES_PER_JOB));
        for_each(cpu.executor, inputs.zip(outputs), |((ids, spans), (nodes, bounds))| {
            let mut sum = 0.0;
            dispatch!(cpu.level.0, simd => for ((ids, sorted), (node, bounds)) in ids.iter().zip(spans).zip(nodes.iter_mut().zip(bounds)) {
                *bounds = node.fill(simd, #[inline(always)] |lane| *boxes.get(ids[lane] as usize).unwrap_or(&Aabb2::EMPTY));
                sum += (span(bounds) / sorted) * (span(bounds) / sorted);
            });
            growth.fetch_add(f32::min(sum, 1e9) as u64, Relaxed);
        });
        growth.into_inner() < 2 * self.ids.len() as u64
    }

    /// Calls `visit` for each leaf from `first` on whose bounds overlap a region.
    #[inline(always)]
    pub fn visit_leaves<S: Simd>(
        &self,
        simd: S,
        region: &Aabb2,
        first: usize,
        mut visit: impl FnMut(usize),
    ) {
        // The children that are left at each level; above the top there is only the root.
        let (mut left, mut level, mut index) = ([0; MOST_LEVELS], self.top, 0);
        left[level] = u32::from(first < self.ids.len());
        while level <= self.top {
            if left[level] == 0 {
                (level, index) = (level + 1, index / WIDTH);
                continue;
            }
            let child = index * WIDTH + take_lane(&mut left[level]);
            if level == 0 {
                visit(child);
                continue;
            }
            let skipped = (first >> (4 * (level - 1))).saturating_sub(child * WIDTH);
            left[level - 1] = self.nodes[self.starts[level] + child].overlap_bits(simd, region)
                >> skipped
                << skipped;
            (level, index) = (level - 1, child);
        }
    }
}
