//! The top of a tree, cut down to what a whole block of rays can meet.
//!
//! Neighbouring beams would each walk the same upper nodes. One wider beam does so once, and
//! leaves one node of the deepest children that it meets, for all of them to start from.

use super::Bvh;
use super::beam::Beam;
use super::layout::{LINK_ROW, Link, NODE_ROWS, Node};
use crate::math::lanes::{MAX_LANES, Simd, Uints, lanes};
use bytemuck::Zeroable;

#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Entry {
    words: [u32; NODE_ROWS * MAX_LANES],
    /// The same rows while they grow, each with room for a whole store at its end.
    rows: [[u32; 2 * MAX_LANES]; NODE_ROWS],
}

impl Entry {
    /// The node to start from, or `None` if the beam meets nothing. The root must be a node.
    #[inline(always)]
    pub fn find<S: Simd>(
        &mut self,
        simd: S,
        bvh: &Bvh,
        beam: &Beam,
        reach: f32,
    ) -> Option<Node<'_, S>> {
        // The children before `kept` are leaves, or have too many of their own.
        let (mut kept, mut len) = (0, 1);
        self.rows[LINK_ROW][0] = bvh.root.0;
        while kept < len {
            let link = Link(self.rows[LINK_ROW][kept]);
            if !link.is_node() {
                kept += 1;
                continue;
            }
            let node = bvh.node(simd, link);
            let crossed = beam.children(&node, reach).0;
            let count = crossed.bits().count_ones() as usize;
            if len - 1 + count > lanes::<S>() {
                kept += 1;
                continue;
            }
            for (index, row) in self.rows.iter_mut().enumerate() {
                row[kept] = row[len - 1];
                node.row(index).compress(crossed).store(&mut row[len - 1..]);
            }
            len = len - 1 + count;
        }
        let used = Uints::indices(simd).lt(len as u32);
        for (index, row) in self.rows.iter().enumerate() {
            let empty = if index % 2 == 0 { f32::INFINITY } else { f32::NEG_INFINITY };
            Uints::load(simd, row)
                .only(used, empty.to_bits())
                .store(&mut self.words[index * lanes::<S>()..]);
        }
        (len > 0).then(
            #[inline(always)]
            || Node::new(simd, &self.words, Link(0)),
        )
    }
}
