//! The tree's shape for devices that walk it one ray to a thread.

use super::split::{MAX_DEPTH, Span, Splits};
use crate::ray::Geometry;
use crate::{Error, Executor};
use alloc::vec::Vec;
use core::ops::Range;

/// A node's two children: a node's index, or a primitive's id plus [`BinaryTree::LEAF`].
pub type BinaryNode = [u32; 2];

/// A binary tree with one primitive to a leaf. It has no boxes: the device fits them, from the
/// last level to the first.
pub struct BinaryTree {
    /// Breadth first, from the root. Fewer than two primitives need no node.
    pub nodes: Vec<BinaryNode>,
    /// The nodes of each level.
    pub levels: Vec<Range<usize>>,
}

impl BinaryTree {
    /// Marks a child as a primitive.
    pub const LEAF: u32 = 1 << 31;
    /// No tree has more levels, which bounds a traversal's stack.
    pub const MAX_DEPTH: usize = MAX_DEPTH;

    /// Builds the tree.
    pub fn build(executor: &dyn Executor, geometry: Geometry<'_>) -> Result<Self, Error> {
        geometry.check()?;
        let splits = Splits::new(executor, geometry, 1);
        let mut nodes = Vec::with_capacity(geometry.len().saturating_sub(1));
        let mut levels = Vec::new();
        let mut level: Vec<[Span; 2]> =
            splits.root().and_then(|root| splits.children(root)).into_iter().collect();
        while !level.is_empty() {
            let end = nodes.len() + level.len();
            levels.push(nodes.len()..end);
            let mut below = Vec::new();
            nodes.extend(level.iter().map(|children| {
                children.map(|child| match splits.children(child) {
                    Some(grandchildren) => {
                        below.push(grandchildren);
                        (end + below.len() - 1) as u32
                    }
                    None => Self::LEAF | splits.items[child.start].id(),
                })
            }));
            level = below;
        }
        Ok(Self { nodes, levels })
    }
}
