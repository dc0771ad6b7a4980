//! The nearest of some points, by a k-d tree whose leaves are tested as vectors.

use super::Binding;
use crate::math::lanes::{Floats, MAX_LANES, Mask, Simd, first_lanes, lanes, take_lane};
use crate::math::vector::Vecs;
use alloc::{vec, vec::Vec};
use bytemuck::{Pod, Zeroable};
use glam::Vec3;

/// The plane that parts a node's points at their middle one.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Split {
    at: f32,
    axis: u32,
}

/// A tree over probes. Only another back end has a use for it.
pub struct Neighbours {
    /// Node 1 is the root, and node `n` has the children `2n` and `2n + 1`.
    splits: Vec<Split>,
    /// Every X, every Y, every Z and every index, in the leaves' order, each with a vector to spare.
    columns: Vec<u32>,
    len: usize,
}

impl Neighbours {
    /// The most points in a leaf.
    pub const LEAF: usize = MAX_LANES;

    /// The points must be finite.
    pub fn new(points: &[Vec3]) -> Self {
        fn arrange(node: usize, points: &mut [(Vec3, u32)], splits: &mut [Split]) {
            if points.len() <= Neighbours::LEAF {
                return;
            }
            let (low, high) = points.iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), point| {
                (low.min(point.0), high.max(point.0))
            });
            let (axis, middle) = ((high - low).max_position(), points.len() / 2);
            points.select_nth_unstable_by(middle, |a, b| {
                a.0[axis].total_cmp(&b.0[axis]).then(a.1.cmp(&b.1))
            });
            splits[node] = Split { at: points[middle].0[axis], axis: axis as u32 };
            let (before, after) = points.split_at_mut(middle);
            arrange(2 * node, before, splits);
            arrange(2 * node + 1, after, splits);
        }
        let mut points: Vec<_> = points.iter().copied().zip(0..).collect();
        let mut splits =
            vec![Split::zeroed(); points.len().div_ceil(Self::LEAF).next_power_of_two()];
        arrange(1, &mut points, &mut splits);
        let column = |field: usize| {
            let word = move |&(point, index): &(Vec3, u32)| {
                if field < 3 { point[field].to_bits() } else { index }
            };
            points.iter().map(word).chain([0; Self::LEAF])
        };
        Self { splits, columns: (0..4).flat_map(column).collect(), len: points.len() }
    }

    /// The splits, two words each, and the columns.
    pub fn tables(&self) -> [&[u32]; 2] {
        [bytemuck::cast_slice(&self.splits), &self.columns]
    }

    /// The indices of the nearest points, in order; of equally near ones, the lowest first.
    #[inline(always)]
    pub(super) fn nearest<S: Simd, const N: usize>(&self, simd: S, point: Vec3) -> [u32; N] {
        let (coordinates, stride): (&[f32], _) =
            (bytemuck::cast_slice(&self.columns), self.len + Self::LEAF);
        // A squared distance above an index orders as one number.
        let mut best = [u64::from(f32::MAX.to_bits()) << 32 | u64::from(Binding::NONE); N];
        let worst = |best: &[u64; N]| f32::from_bits((best[N - 1] >> 32) as u32);
        // Each entry is a node, its range of points, and their least squared distance.
        let (mut stack, mut depth) = ([(1u32, 0u32, self.len as u32, 0f32); 32], 1);
        while depth > 0 {
            depth -= 1;
            let (mut node, mut start, mut end, least) = stack[depth];
            if least > worst(&best) {
                continue;
            }
            while end - start > Self::LEAF as u32 {
                let Split { at, axis } = self.splits[node as usize];
                let (across, middle) = (point[axis as usize] - at, start + (end - start) / 2);
                let halves = [(2 * node, start, middle), (2 * node + 1, middle, end)];
                let far = halves[usize::from(across < 0.0)];
                stack[depth] = (far.0, far.1, far.2, across * across);
                depth += 1;
                (node, start, end) = halves[1 - usize::from(across < 0.0)];
            }
            for at in (start as usize..end as usize).step_by(lanes::<S>()) {
                let offset = Vecs::new(
                    Floats::load(simd, &coordinates[at..]),
                    Floats::load(simd, &coordinates[stride + at..]),
                    Floats::load(simd, &coordinates[2 * stride + at..]),
                ) - point;
                let distances = offset.dot(offset);
                let mut near = distances.le(worst(&best)).bits() & first_lanes(end as usize - at);
                if N == 1 {
                    near &= distances
                        .le(distances.only(Mask::from_bits(simd, near), f32::INFINITY).least())
                        .bits();
                }
                while near != 0 {
                    let lane = take_lane(&mut near);
                    let mut key = u64::from(distances.lane(lane).to_bits()) << 32
                        | u64::from(self.columns[3 * stride + at + lane]);
                    for rank in &mut best {
                        (*rank, key) = (key.min(*rank), key.max(*rank));
                    }
                }
            }
        }
        best.map(|key| key as u32)
    }
}
