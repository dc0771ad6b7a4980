//! How nodes and leaves lie in memory.
//!
//! A node has a child for each SIMD lane, in seven rows: low and high X, Y and Z, then links. A
//! leaf has up to that many primitives of one kind, also in rows, with the ids last. Leaf rows
//! are as long as the leaf, so a load runs on into the next row and the extra lanes are masked.

use super::Bvh;
use crate::math::lanes::{Floats, Mask, Simd, Uints, first_lanes, lanes};
use crate::math::vector::Vecs;
use crate::ray::Sphere;
use crate::ray::primitive::BOX_MARGIN;
use bytemuck::{Pod, Zeroable};
use glam::Vec3;

pub(super) const NODE_ROWS: usize = 7;
pub(super) const LINK_ROW: usize = 6;
pub(super) const SPHERE_ROWS: usize = 5;
pub(super) const TRIANGLE_ROWS: usize = 10;
/// Stored ids carry these bits. They pass through float arithmetic in unused lanes, where a bare
/// id would be a denormal, and slow.
pub(super) const ID_TAG: u32 = 0x3800_0000;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct CacheLine([u32; 16]);

/// A node's index, or a leaf: its size less one, and its place in units of [`SPHERE_ROWS`]
/// words. Spheres come first, and a triangle takes two units.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Link(pub u32);

impl Link {
    /// An unused child, and the root of an empty tree.
    pub const NONE: Self = Self(u32::MAX);
    const LEAF: u32 = 1 << 31;

    pub fn leaf(unit: usize, count: usize) -> Self {
        Self(Self::LEAF | (unit as u32) << 4 | (count as u32 - 1))
    }
    #[inline(always)]
    pub fn is_node(self) -> bool {
        self.0 & Self::LEAF == 0
    }
    #[inline(always)]
    pub fn is_leaf(self) -> bool {
        !self.is_node() & (self != Self::NONE)
    }
    #[inline(always)]
    pub fn are_nodes<S: Simd>(links: Uints<S>) -> Mask<S> {
        links.lt(Self::LEAF)
    }
    #[inline(always)]
    pub fn are_leaves<S: Simd>(links: Uints<S>) -> Mask<S> {
        !Self::are_nodes(links) & links.lt(Self::NONE.0)
    }
    #[inline(always)]
    pub fn count(self) -> usize {
        (self.0 & 15) as usize + 1
    }
    #[inline(always)]
    pub fn unit(self) -> usize {
        ((self.0 & !Self::LEAF) >> 4) as usize
    }
}

/// A box in each lane.
#[derive(Clone, Copy)]
pub(super) struct Boxes<S: Simd> {
    pub low: Vecs<S>,
    pub high: Vecs<S>,
}

#[derive(Clone, Copy)]
pub(super) struct Node<'a, S: Simd> {
    simd: S,
    words: &'a [u32],
}

impl<'a, S: Simd> Node<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, nodes: &'a [u32], link: Link) -> Self {
        let size = NODE_ROWS * lanes::<S>();
        let start = link.0 as usize * size;
        Self { simd, words: &nodes[start..start + size] }
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> Uints<S> {
        Uints::load(self.simd, &self.words[row * lanes::<S>()..])
    }

    #[inline(always)]
    pub fn links(&self) -> Uints<S> {
        self.row(LINK_ROW)
    }

    #[inline(always)]
    pub fn link(&self, lane: usize) -> Link {
        Link(self.words[LINK_ROW * lanes::<S>() + lane % lanes::<S>()])
    }

    /// The planes that a ray of this octant meets first, or with `!octant` last.
    #[inline(always)]
    pub fn planes(&self, octant: u32) -> Vecs<S> {
        // Each byte of an octant is ready to use as an offset.
        let [x, y, z, _] = octant.to_le_bytes();
        let row = lanes::<S>();
        Vecs::new(
            Uints::load(self.simd, &self.words[usize::from(x) & row..]).bits_as_float(),
            Uints::load(self.simd, &self.words[2 * row + (usize::from(y) & row)..]).bits_as_float(),
            Uints::load(self.simd, &self.words[4 * row + (usize::from(z) & row)..]).bits_as_float(),
        )
    }
}

/// The octant of rays with these inverse directions: a byte of ones for each axis on which they
/// run backward.
#[inline(always)]
pub(super) fn octant<S: Simd>(inverse: Vecs<S>) -> Uints<S> {
    let byte = Uints::splat(inverse.x.simd(), 255);
    byte.only(inverse.x.lt(0.0), 0)
        | (byte << 8).only(inverse.y.lt(0.0), 0)
        | (byte << 16).only(inverse.z.lt(0.0), 0)
}

#[derive(Clone, Copy)]
pub(super) struct Leaf<'a, S: Simd> {
    simd: S,
    words: &'a [u32],
    pub count: usize,
    pub holds_spheres: bool,
}

impl<'a, S: Simd> Leaf<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, rows: &'a [u32], sphere_count: usize, link: Link) -> Self {
        // One length for every leaf leaves one bounds check; the rows are padded to allow it.
        let start = link.unit() * SPHERE_ROWS;
        let words = &rows[start..start + LEAF_PADDING];
        Self { simd, words, count: link.count(), holds_spheres: link.unit() < sphere_count }
    }

    #[inline(always)]
    pub fn occupied(&self) -> Mask<S> {
        Mask::from_bits(self.simd, first_lanes(self.count))
    }

    #[inline(always)]
    fn row(&self, row: usize) -> Uints<S> {
        // The minimum changes nothing, but shows the compiler that the load is in bounds.
        Uints::load(self.simd, &self.words[row.min(TRIANGLE_ROWS - 1) * self.count..])
    }

    #[inline(always)]
    fn vecs(&self, [x, y, z]: [usize; 3], first: usize) -> Vecs<S> {
        Vecs::new(
            self.row(first + x).bits_as_float(),
            self.row(first + y).bits_as_float(),
            self.row(first + z).bits_as_float(),
        )
    }

    #[inline(always)]
    pub fn spheres(&self) -> (Vecs<S>, Floats<S>) {
        (self.vecs([0, 1, 2], 0), self.row(3).bits_as_float())
    }

    #[inline(always)]
    pub fn sphere_ids(&self) -> Uints<S> {
        self.row(SPHERE_ROWS - 1) ^ ID_TAG
    }

    /// The corners, with their components in the order of `axes`.
    #[inline(always)]
    pub fn triangles(&self, axes: [usize; 3]) -> [Vecs<S>; 3] {
        [self.vecs(axes, 0), self.vecs(axes, 3), self.vecs(axes, 6)]
    }

    #[inline(always)]
    pub fn triangle_ids(&self) -> Uints<S> {
        self.row(TRIANGLE_ROWS - 1) ^ ID_TAG
    }

    #[inline(always)]
    fn word(&self, row: usize, lane: usize) -> u32 {
        self.words[row * self.count + (lane & 15)]
    }

    #[inline(always)]
    fn point(&self, row: usize, lane: usize) -> Vec3 {
        let (x, y, z) = (self.word(row, lane), self.word(row + 1, lane), self.word(row + 2, lane));
        Vec3::new(f32::from_bits(x), f32::from_bits(y), f32::from_bits(z))
    }

    #[inline(always)]
    pub fn sphere(&self, lane: usize) -> (Sphere, u32) {
        let radius = f32::from_bits(self.word(3, lane));
        (Sphere::new(self.point(0, lane), radius), self.word(SPHERE_ROWS - 1, lane) ^ ID_TAG)
    }

    #[inline(always)]
    pub fn triangle(&self, lane: usize) -> ([Vec3; 3], u32) {
        let corners = [self.point(0, lane), self.point(3, lane), self.point(6, lane)];
        (corners, self.word(TRIANGLE_ROWS - 1, lane) ^ ID_TAG)
    }

    /// Each primitive's box, with its margin.
    #[inline(always)]
    pub fn boxes(&self) -> Boxes<S> {
        let (low, high) = if self.holds_spheres {
            let (center, radius) = self.spheres();
            (center - radius, center + radius)
        } else {
            let [a, b, c] = self.triangles([0, 1, 2]);
            (a.min(b).min(c), a.max(b).max(c))
        };
        let margin = high.max(-low).max_element() * BOX_MARGIN;
        Boxes { low: low - margin, high: high + margin }
    }
}

/// The words that any leaf may read from its start.
pub(super) const LEAF_PADDING: usize = TRIANGLE_ROWS * 16;

impl Bvh {
    /// Starts loading a node or a leaf. Any link will do.
    #[inline(always)]
    pub(super) fn prefetch<S: Simd>(&self, link: Link) {
        let node = self
            .nodes
            .as_ptr()
            .cast::<u32>()
            .wrapping_add((link.0 as usize).wrapping_mul(NODE_ROWS * lanes::<S>()));
        let leaf = self.rows.as_ptr().wrapping_add(link.unit() * SPHERE_ROWS);
        let start = core::hint::select_unpredictable(link.is_node(), node, leaf);
        (0..NODE_ROWS * lanes::<S>())
            .step_by(16)
            .for_each(|word| crate::math::prefetch::prefetch_at(start.wrapping_add(word)));
    }

    #[inline(always)]
    pub(super) fn node<S: Simd>(&self, simd: S, link: Link) -> Node<'_, S> {
        Node::new(simd, bytemuck::cast_slice(&self.nodes), link)
    }

    #[inline(always)]
    pub(super) fn leaf<S: Simd>(&self, simd: S, link: Link) -> Leaf<'_, S> {
        Leaf::new(simd, &self.rows, self.sphere_count, link)
    }
}
