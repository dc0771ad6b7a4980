//! Gathers a binary tree into nodes as wide as a SIMD vector.
//!
//! Dynamic programming, after Ylitie, Karras and Laine, finds the grouping with the least total
//! node area, which is the fewest expected visits.

use super::Bvh;
use super::layout::{ID_TAG, LEAF_PADDING, LINK_ROW, Link, NODE_ROWS, SPHERE_ROWS, TRIANGLE_ROWS};
use super::split::{Bounds, Span, Splits};
use crate::SimdLevel;
use crate::math::lanes::MAX_LANES;
use alloc::{vec, vec::Vec};

/// The least cost of a subtree when it may fill 1, 2, ... slots of its parent.
type Costs = [f32; MAX_LANES];

/// A binary node's choices.
struct Fork {
    children: [Child; 2],
    /// For each number of slots less one, how many go to the left child.
    left_slots: [u8; MAX_LANES],
}

#[derive(Clone, Copy)]
enum Child {
    Leaf(Link),
    Fork(u32),
}

struct Collapser<'a> {
    splits: &'a Splits,
    width: usize,
    forks: Vec<Fork>,
    leaves: Vec<Link>,
    rows: Vec<u32>,
    /// `width` links for each node.
    links: Vec<u32>,
}

/// The tree's shape and ids; [`Bvh::fit`] fills in the coordinates.
pub(super) fn collapse(level: SimdLevel, splits: &Splits) -> Bvh {
    let (width, sphere_count) = (level.lanes(), splits.sphere_count);
    let triangle_count = splits.items.len() - sphere_count;
    let rows = vec![0; sphere_count * SPHERE_ROWS + triangle_count * TRIANGLE_ROWS + LEAF_PADDING];
    let mut collapser =
        Collapser { splits, width, forks: Vec::new(), leaves: Vec::new(), rows, links: Vec::new() };
    let root = splits.root().map_or(Link::NONE, |span| {
        let (child, ..) = collapser.plan(span);
        collapser.emit(child)
    });

    let Collapser { mut leaves, rows, links, .. } = collapser;
    leaves.shrink_to_fit();
    let mut nodes = bytemuck::zeroed_vec((links.len() * NODE_ROWS).div_ceil(16));
    let words: &mut [u32] = bytemuck::cast_slice_mut(&mut nodes);
    for (node, links) in words.chunks_exact_mut(NODE_ROWS * width).zip(links.chunks_exact(width)) {
        node[LINK_ROW * width..].copy_from_slice(links);
    }
    let node_count = links.len() / width;
    Bvh {
        level,
        root,
        nodes,
        node_count,
        leaves,
        rows,
        sphere_count,
        triangle_count,
        leaf_size: 0.0,
    }
}

impl Collapser<'_> {
    fn plan(&mut self, span: Span) -> (Child, Bounds, Costs) {
        let Some([left, right]) = self.splits.children(span) else {
            let bounds = self.splits.items(span).iter().copied().fold(Bounds::EMPTY, Bounds::union);
            return (Child::Leaf(self.add_leaf(span)), bounds, [0.0; MAX_LANES]);
        };
        let (left, left_bounds, left_costs) = self.plan(left);
        let (right, right_bounds, right_costs) = self.plan(right);
        let bounds = left_bounds.union(right_bounds);

        // The low bits of each cost carry its left share, so that one minimum finds both.
        let mut best = [i32::MAX; 2 * MAX_LANES];
        for (share, &left_cost) in (1..self.width).zip(&left_costs) {
            for (best, right_cost) in best[share..].iter_mut().zip(right_costs) {
                *best = (*best).min((left_cost + right_cost).to_bits() as i32 & !15 | share as i32);
            }
            // More slots cannot help a side that costs nothing.
            if left_cost == 0.0 {
                break;
            }
        }
        let cost_of = |best: i32| f32::from_bits(best as u32 & !15);
        // The floor keeps boxes without area from looking free.
        let as_node = bounds.half_area().max(1e-30) + cost_of(best[self.width - 1]);
        let mut costs = [as_node; MAX_LANES];
        let mut left_slots = [0; MAX_LANES];
        for slots in 1..self.width {
            if cost_of(best[slots]) <= as_node {
                (costs[slots], left_slots[slots]) = (cost_of(best[slots]), best[slots] as u8 & 15);
            }
        }
        self.forks.push(Fork { children: [left, right], left_slots });
        (Child::Fork(self.forks.len() as u32 - 1), bounds, costs)
    }

    fn add_leaf(&mut self, span: Span) -> Link {
        let triangles_before = span.start.checked_sub(self.splits.sphere_count);
        let rows = if triangles_before.is_some() { TRIANGLE_ROWS } else { SPHERE_ROWS };
        let link = Link::leaf(span.start + triangles_before.unwrap_or(0), span.count);
        let ids = &mut self.rows[link.unit() * SPHERE_ROWS + (rows - 1) * span.count..];
        for (id, item) in ids.iter_mut().zip(self.splits.items(span)) {
            *id = item.id() ^ ID_TAG;
        }
        self.leaves.push(link);
        link
    }

    /// Makes a node of a fork. A node always comes before its children.
    fn emit(&mut self, child: Child) -> Link {
        if let Child::Leaf(link) = child {
            return link;
        }
        let mut next = self.links.len();
        let link = Link((next / self.width) as u32);
        self.links.resize(next + self.width, Link::NONE.0);
        self.fill(child, self.width, &mut next);
        link
    }

    /// Spreads a subtree over at most `slots` links, from `next` on.
    fn fill(&mut self, child: Child, slots: usize, next: &mut usize) {
        if let Child::Fork(index) = child {
            let Fork { children: [left, right], left_slots } = self.forks[index as usize];
            let share = usize::from(left_slots[slots - 1]);
            if share > 0 {
                self.fill(left, share, next);
                return self.fill(right, slots - share, next);
            }
        }
        self.links[*next] = self.emit(child).0;
        *next += 1;
    }
}
