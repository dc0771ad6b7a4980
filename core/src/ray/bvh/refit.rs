//! Copies geometry into the leaves and fits the boxes around it.

use super::Bvh;
use super::layout::{ID_TAG, LINK_ROW, Leaf, Link, NODE_ROWS, Node, SPHERE_ROWS, TRIANGLE_ROWS};
use crate::Executor;
use crate::executor::for_each;
use crate::math::lanes::{Mask, Simd, first_lanes, lanes};
use crate::ray::Geometry;
use glam::Vec3;

const LEAVES_PER_JOB: usize = 256;
const NODES_PER_JOB: usize = 64;

impl Bvh {
    pub(super) fn fit(&mut self, executor: &dyn Executor, geometry: Geometry<'_>) {
        let mut rest = &mut self.rows[..];
        let jobs = self.leaves.chunks(LEAVES_PER_JOB).map(|leaves| {
            let words = leaves.iter().map(|leaf| leaf_words(*leaf, geometry)).sum();
            (leaves, rest.split_off_mut(..words).unwrap_or_default())
        });
        for_each(executor, jobs, |(leaves, rows)| copy_leaves(leaves, rows, geometry));

        let node_words = NODE_ROWS * self.level.lanes();
        let nodes = &mut bytemuck::cast_slice_mut(&mut self.nodes)[..self.node_count * node_words];
        let (level, rows, sphere_count) = (self.level.0, &self.rows, self.sphere_count);
        for_each(executor, nodes.chunks_mut(NODES_PER_JOB * node_words), |nodes| {
            fearless_simd::dispatch!(level, simd => fit_leaves(simd, nodes, rows, sphere_count));
        });
        self.leaf_size = fearless_simd::dispatch!(level, simd => fit_nodes(simd, nodes));
    }
}

fn leaf_words(leaf: Link, geometry: Geometry<'_>) -> usize {
    leaf.count() * if leaf.unit() < geometry.spheres.len() { SPHERE_ROWS } else { TRIANGLE_ROWS }
}

fn copy_leaves(leaves: &[Link], mut rows: &mut [u32], geometry: Geometry<'_>) {
    let sphere_count = geometry.spheres.len();
    for &leaf in leaves {
        let (count, words) = (leaf.count(), leaf_words(leaf, geometry));
        let (values, ids) =
            rows.split_off_mut(..words).unwrap_or_default().split_at_mut(words - count);
        for (lane, &id) in ids.iter().enumerate() {
            let id = id ^ ID_TAG;
            let mut put = |source: &[u32]| {
                source
                    .iter()
                    .enumerate()
                    .for_each(|(row, &word)| values[row * count + lane] = word);
            };
            match geometry.spheres.get(id as usize) {
                Some(&sphere) => put(&bytemuck::cast::<_, [u32; 4]>(sphere)),
                None => put(&bytemuck::cast::<_, [u32; 9]>(
                    geometry.corners(id as usize - sphere_count),
                )),
            }
        }
    }
}

#[inline(always)]
fn set_box<S: Simd>(node: &mut [u32], lane: usize, low: Vec3, high: Vec3) {
    for (row, plane) in [low.x, high.x, low.y, high.y, low.z, high.z].into_iter().enumerate() {
        node[row * lanes::<S>() + lane] = plane.to_bits();
    }
}

/// Sets the boxes of leaves, and empties the others.
#[inline(always)]
fn fit_leaves<S: Simd>(simd: S, nodes: &mut [u32], rows: &[u32], sphere_count: usize) {
    for node in nodes.chunks_exact_mut(NODE_ROWS * lanes::<S>()) {
        for lane in 0..lanes::<S>() {
            let link = Link(node[LINK_ROW * lanes::<S>() + lane]);
            if link.is_leaf() {
                let leaf = Leaf::new(simd, rows, sphere_count, link);
                let (boxes, occupied) = (leaf.boxes(), leaf.occupied());
                set_box::<S>(node, lane, boxes.low.least(occupied), boxes.high.greatest(occupied));
            } else {
                set_box::<S>(node, lane, Vec3::INFINITY, Vec3::NEG_INFINITY);
            }
        }
    }
}

/// Sets the boxes of nodes from the bottom up, and returns the geometric mean of the leaves'
/// longest sides, roughly: the mean of the floats' bits.
#[inline(always)]
fn fit_nodes<S: Simd>(simd: S, nodes: &mut [u32]) -> f32 {
    let size = NODE_ROWS * lanes::<S>();
    let all = Mask::from_bits(simd, first_lanes(lanes::<S>()));
    let (mut size_bits, mut leaves) = (0u64, 0u64);
    for index in (0..nodes.len() / size).rev() {
        let node = Node::new(simd, nodes, Link(index as u32));
        let (links, sides) = (node.links(), (node.planes(!0) - node.planes(0)).max_element());
        for lane in 0..lanes::<S>() {
            let link = Link(links.lane(lane));
            if link.is_node() {
                let child = Node::new(simd, nodes, link);
                let (low, high) = (child.planes(0).least(all), child.planes(!0).greatest(all));
                set_box::<S>(&mut nodes[index * size..], lane, low, high);
            } else if link.is_leaf() {
                size_bits += u64::from(sides.lane(lane).to_bits());
                leaves += 1;
            }
        }
    }
    f32::from_bits((size_bits / leaves.max(1)) as u32)
}
