//! Orders primitives into a binary tree by the surface area heuristic.
//!
//! Only the tree's shape is decided here, and results do not depend on it, so this may use
//! glam's SIMD types. Large ranges choose their plane from a sample, which leaves one cheap
//! partition pass as the only work that touches every primitive on every level.

use super::layout::ID_TAG;
use crate::Executor;
use crate::executor::for_each;
use crate::ray::Geometry;
use alloc::{vec, vec::Vec};
use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};

const BINS: usize = 16;
const MAX_SAMPLES: usize = 256;
/// Past this depth ranges are halved, which bounds the depth whatever the input.
const HEURISTIC_DEPTH: usize = 36;
/// 50 million primitives take 26 halvings, and one level joins the spheres to the triangles.
pub(super) const MAX_DEPTH: usize = HEURISTIC_DEPTH + 26 + 1;
const ITEMS_PER_JOB: usize = 8192;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Bounds {
    low: Vec4,
    high: Vec4,
}

impl Bounds {
    pub const EMPTY: Self = Self { low: Vec4::splat(1e18), high: Vec4::splat(-1e18) };

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    #[inline]
    pub fn half_area(self) -> f32 {
        let size = self.high - self.low;
        size.x * (size.y + size.z) + size.y * size.z
    }

    /// Twice the centre.
    #[inline]
    fn middle(self) -> Vec4 {
        self.low + self.high
    }

    /// A primitive's box carries its id in the unused lane.
    #[inline]
    fn of_primitive(low: Vec3, high: Vec3, id: usize) -> Self {
        Self { low: low.extend(f32::from_bits(ID_TAG | id as u32)), high: high.extend(0.0) }
    }

    #[inline]
    pub fn id(self) -> u32 {
        self.low.w.to_bits() ^ ID_TAG
    }
}

/// A binary tree: its primitives in leaf order, and where each range of them divides.
pub(super) struct Splits {
    pub items: Vec<Bounds>,
    /// A range of n items owns n slots. Its first holds the size of the left part, or 0 in a
    /// leaf. The parts' slots follow, each less its last, which no range uses.
    left_counts: Vec<u32>,
    pub sphere_count: usize,
}

/// A subtree of [`Splits`].
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub start: usize,
    pub count: usize,
    slot: usize,
}

/// A range that is still to be divided.
struct Task<'a> {
    items: &'a mut [Bounds],
    left_counts: &'a mut [u32],
    depth: usize,
}

impl Splits {
    pub fn new(executor: &dyn Executor, geometry: Geometry<'_>, leaf_size: usize) -> Self {
        let sphere_count = geometry.spheres.len();
        let mut items: Vec<Bounds> = bytemuck::zeroed_vec(geometry.len());
        for_each(executor, items.chunks_mut(ITEMS_PER_JOB).enumerate(), |(job, chunk)| {
            for (id, item) in (job * ITEMS_PER_JOB..).zip(chunk) {
                *item = if let Some(sphere) = geometry.spheres.get(id) {
                    let (center, radius) = (sphere.center, sphere.radius);
                    Bounds::of_primitive(center - radius, center + radius, id)
                } else {
                    let [a, b, c] = geometry.corners(id - sphere_count);
                    Bounds::of_primitive(a.min(b).min(c), a.max(b).max(c), id)
                };
            }
        });

        let mut left_counts = vec![0; items.len()];
        let root = Task { items: &mut items, left_counts: &mut left_counts, depth: 0 };
        let mixed = sphere_count > 0 && !geometry.triangles.is_empty();
        let mut tasks = if mixed { root.divide(sphere_count).into() } else { vec![root] };
        // Level by level while ranges are large, then each thread finishes whole subtrees.
        let share = (geometry.len() / (8 * executor.threads().max(1))).max(1024);
        let (mut small, mut cuts) = (Vec::new(), Vec::new());
        while !tasks.is_empty() {
            small.extend(tasks.extract_if(.., |task| task.items.len() <= share));
            cuts.resize(tasks.len(), 0);
            for_each(executor, tasks.iter_mut().zip(&mut cuts), |(task, cut)| {
                *cut = task.partition(leaf_size);
            });
            tasks =
                tasks.into_iter().zip(&cuts).flat_map(|(task, &cut)| task.divide(cut)).collect();
        }
        small.sort_unstable_by_key(|task| core::cmp::Reverse(task.items.len()));
        for_each(executor, small.into_iter(), |task| task.finish(leaf_size));
        Self { items, left_counts, sphere_count }
    }

    pub fn root(&self) -> Option<Span> {
        (!self.items.is_empty()).then_some(Span { start: 0, count: self.items.len(), slot: 0 })
    }

    /// The two parts of a span, unless it is a leaf.
    pub fn children(&self, span: Span) -> Option<[Span; 2]> {
        let left = if span.count > 1 { self.left_counts[span.slot] as usize } else { 0 };
        (left > 0).then(|| {
            [
                Span { start: span.start, count: left, slot: span.slot + 1 },
                Span { start: span.start + left, count: span.count - left, slot: span.slot + left },
            ]
        })
    }

    pub fn items(&self, span: Span) -> &[Bounds] {
        &self.items[span.start..][..span.count]
    }
}

impl Task<'_> {
    fn divide(self, left: usize) -> [Self; 2] {
        self.left_counts[0] = left as u32;
        let (left_items, right_items) = self.items.split_at_mut(left);
        let (left_slots, right_slots) = self.left_counts[1..].split_at_mut(left - 1);
        let depth = self.depth + 1;
        [
            Self { items: left_items, left_counts: left_slots, depth },
            Self { items: right_items, left_counts: right_slots, depth },
        ]
    }

    fn finish(mut self, leaf_size: usize) {
        if self.items.len() > leaf_size {
            let left = self.partition(leaf_size);
            self.divide(left).into_iter().for_each(|task| task.finish(leaf_size));
        }
    }

    /// Moves the left part to the front and returns its size, which is never 0 or everything.
    fn partition(&mut self, leaf_size: usize) -> usize {
        let items = &mut *self.items;
        let count = items.len();
        let plane = if count == 2 || self.depth >= HEURISTIC_DEPTH {
            None
        } else if count <= 64 {
            best_plane::<{ BINS / 2 }>(items, count, leaf_size)
        } else {
            sampled_plane(items, leaf_size)
        };
        let Some(plane) = plane else { return count / 2 };
        let mut left = 0;
        for index in 0..count {
            let item = items[index];
            let goes_left = item.middle().cmplt(plane).any();
            items[index] = items[left];
            items[left] = item;
            left += usize::from(goes_left);
        }
        if (1..count).contains(&left) { left } else { count / 2 }
    }
}

#[inline(never)]
fn sampled_plane(items: &[Bounds], leaf_size: usize) -> Option<Vec4> {
    let mut sample = [Bounds::EMPTY; MAX_SAMPLES];
    let sample = &mut sample[..(items.len() / 8).clamp(48, MAX_SAMPLES)];
    // Golden-ratio steps cover the range evenly without locking onto a mesh's rows.
    let mut phase = 0u32;
    for picked in sample.iter_mut() {
        phase = phase.wrapping_add(0x9e37_79b9);
        *picked = items[((u64::from(phase) * items.len() as u64) >> 32) as usize];
    }
    // A sample can miss the few primitives that stand apart from a coincident crowd.
    best_plane::<BINS>(sample, items.len(), leaf_size)
        .or_else(|| best_plane::<BINS>(items, items.len(), leaf_size))
}

/// The cheapest plane for `total` items, judged by `sample`, as a limit on [`Bounds::middle`]
/// that is minus infinity in the other lanes. `None` if the centres coincide.
fn best_plane<const N: usize>(sample: &[Bounds], total: usize, leaf_size: usize) -> Option<Vec4> {
    let centres = sample.iter().fold(Bounds::EMPTY, |all, item| {
        all.union(Bounds { low: item.middle(), high: item.middle() })
    });
    let extent = centres.high - centres.low;
    let scale = Vec4::splat(N as f32 - 0.001) / extent.max(Vec4::splat(1e-30));
    let mut bins = [[Bounds::EMPTY; 3]; N];
    let mut counts = [[0u32; 4]; N];
    for &item in sample {
        // Adding 2^23 leaves the bin in the low bits, without a conversion for each axis.
        let place = (item.middle() - centres.low) * scale - 0.499 + 12_582_912.0;
        for (axis, place) in place.to_array()[..3].iter().enumerate() {
            let bin = place.to_bits() as usize % N;
            bins[bin][axis] = bins[bin][axis].union(item);
            counts[bin][axis] += 1;
        }
    }

    // Leaves cost the same however full they are, so counts are rounded up to whole leaves.
    let per_item = total as f32 / (sample.len() * leaf_size) as f32;
    let sweep = |bounds: &mut [Bounds; 3], count: &mut Vec4, bin: usize| {
        *bounds = core::array::from_fn(|axis| bounds[axis].union(bins[bin][axis]));
        *count += Vec4::from_array(counts[bin].map(|count| count as i32 as f32));
        let leaves = *count * per_item + 0.499 + 12_582_912.0 - 12_582_912.0;
        let cost = half_areas(bounds) * leaves;
        Vec4::select(count.cmpgt(Vec4::ZERO), cost, Vec4::INFINITY)
    };
    let mut right_costs = [Vec4::INFINITY; N];
    let (mut bounds, mut count) = ([Bounds::EMPTY; 3], Vec4::ZERO);
    for bin in (1..N).rev() {
        right_costs[bin] = sweep(&mut bounds, &mut count, bin);
    }
    let (mut bounds, mut count) = ([Bounds::EMPTY; 3], Vec4::ZERO);
    let (mut least, mut cut) = (Vec4::INFINITY, Vec4::ZERO);
    for (bin, &right_cost) in right_costs.iter().enumerate().skip(1) {
        let cost = sweep(&mut bounds, &mut count, bin - 1) + right_cost;
        cut = Vec4::select(cost.cmplt(least), Vec4::splat(bin as f32), cut);
        least = least.min(cost);
    }
    let axis = least.min_position();
    let mut plane = Vec4::NEG_INFINITY;
    plane[axis] = (centres.low + cut / scale)[axis];
    least[axis].is_finite().then_some(plane)
}

/// The half areas of three boxes, in the first three lanes.
#[inline]
fn half_areas(boxes: &[Bounds; 3]) -> Vec4 {
    let [a, b, c] = boxes.map(|bounds| bounds.high - bounds.low);
    let sizes = glam::Mat4::from_cols(a, b, c, Vec4::ZERO).transpose();
    sizes.x_axis * (sizes.y_axis + sizes.z_axis) + sizes.y_axis * sizes.z_axis
}
