//! Which boxes overlap.

use super::Aabb2;
use super::tree::{Tree, WIDTH};
use crate::executor::for_each;
use crate::math::lanes::{Mask, Simd, Uints, lanes, take_lane};
use crate::ray::MAX_PRIMITIVES;
use crate::{Cpu, Error, SimdLevel};
use alloc::vec::Vec;
use fearless_simd::dispatch;
use spin::mutex::SpinMutex;

const LEAVES_PER_JOB: usize = 128;
/// The pairs that a thread gathers before it takes the lock.
const GATHERED: usize = 768;

/// Finds overlaps among boxes, which are known by their index. Its memory grows to the largest
/// set and is then reused. It is fastest when most boxes have moved little since the last update.
///
/// ```
/// use ghostlight_core::physics::{Aabb2, BroadPhase};
/// use ghostlight_core::{Cpu, glam::{Vec2, vec2}};
///
/// let mut broad_phase = BroadPhase::default();
/// broad_phase.update(Cpu::serial(), &[0.0, 5.0, 1.5].map(|x| Aabb2::around(vec2(x, 0.0), Vec2::ONE)))?;
/// assert_eq!(broad_phase.pairs(Cpu::serial(), &mut [[0; 2]; 8])?, [[0, 2]]);
/// # Ok::<(), ghostlight_core::Error>(())
/// ```
#[derive(Default)]
pub struct BroadPhase {
    tree: Tree,
    spare: Vec<[u32; 2]>,
    counts: Vec<[u32; 2]>,
}

/// The caller's buffer, and the number of pairs found, which passes its length when it is full.
type Found<'a> = SpinMutex<(&'a mut [[u32; 2]], usize)>;

struct Gathered {
    ends: [[u32; GATHERED + WIDTH * WIDTH + WIDTH]; 2],
    len: usize,
}

impl Gathered {
    /// False if the buffer is full.
    #[inline(always)]
    fn flush(&mut self, found: &Found<'_>) -> bool {
        let (pairs, count) = &mut *found.lock();
        let first = core::mem::replace(count, *count + core::mem::take(&mut self.len));
        let Some(pairs) = pairs.get_mut(first..*count) else { return false };
        for ((pair, &a), &b) in pairs.iter_mut().zip(&self.ends[0]).zip(&self.ends[1]) {
            *pair = [a.min(b), a.max(b)];
        }
        true
    }

    /// Pairs one box with the `wanted` lanes of a leaf, without a branch.
    #[inline(always)]
    fn test<S: Simd>(
        &mut self,
        simd: S,
        tree: &Tree,
        (id, bounds): (u32, Aabb2),
        leaf: usize,
        wanted: u32,
    ) {
        for at in (0..WIDTH).step_by(lanes::<S>()) {
            let hits =
                tree.nodes[leaf].overlap(simd, at, &bounds) & Mask::from_bits(simd, wanted >> at);
            Uints::splat(simd, id).store(&mut self.ends[0][self.len..]);
            Uints::load(simd, &tree.ids[leaf][at..])
                .compress(hits)
                .store(&mut self.ends[1][self.len..]);
            self.len += hits.bits().count_ones() as usize;
        }
    }
}

#[inline(always)]
fn pair_leaves<S: Simd>(simd: S, tree: &Tree, first: usize, found: &Found<'_>) {
    let mut gathered = Gathered { ends: [[0; _]; 2], len: 0 };
    let mut has_room = gathered.flush(found);
    for leaf in first..tree.ids.len().min(first + LEAVES_PER_JOB) {
        if !has_room {
            return;
        }
        let (node, ids) = (&tree.nodes[leaf], &tree.ids[leaf]);
        for (lane, &id) in ids[..WIDTH - 1].iter().enumerate() {
            gathered.test(simd, tree, (id, node.child(lane)), leaf, !1 << lane);
        }
        tree.visit_leaves(
            simd,
            &tree.bounds[leaf],
            leaf + 1,
            #[inline(always)]
            |other| {
                if gathered.len > GATHERED - WIDTH * WIDTH {
                    has_room = gathered.flush(found);
                }
                let mut near = node.overlap_bits(simd, &tree.bounds[other]);
                while near != 0 {
                    let lane = take_lane(&mut near);
                    gathered.test(
                        simd,
                        tree,
                        (ids[lane % WIDTH], node.child(lane)),
                        other,
                        u32::MAX,
                    );
                }
            },
        );
        if gathered.len > GATHERED - WIDTH * WIDTH {
            has_room = gathered.flush(found);
        }
    }
    gathered.flush(found);
}

impl BroadPhase {
    /// Whether a box is [`Aabb2::EMPTY`], or has ordered corners within 1e12.
    #[inline(always)]
    fn accepts(bounds: &Aabb2) -> bool {
        let Aabb2 { min, max } = bounds;
        let ordered = (-1e12 <= min.x)
            & (min.x <= max.x)
            & (max.x <= 1e12)
            & (-1e12 <= min.y)
            & (min.y <= max.y)
            & (max.y <= 1e12);
        ordered || *bounds == Aabb2::EMPTY
    }

    /// The error for a box that is out of order or out of range. Only another back end needs it.
    pub fn bad_box(index: usize) -> Error {
        Error::InvalidItem {
            name: "box",
            index,
            rule: "have min <= max, both finite and within 1e12",
        }
    }

    /// The error for too many pairs. Only another back end needs it.
    pub fn too_many_pairs(capacity: usize) -> Error {
        Error::Full { name: "the buffer of overlapping pairs", capacity }
    }

    /// The error for too many boxes in a region. Only another back end needs it.
    pub fn too_many_boxes(capacity: usize) -> Error {
        Error::Full { name: "the buffer of boxes in a region", capacity }
    }

    /// Refuses more than 50 million boxes.
    pub fn check_count(count: usize) -> Result<(), Error> {
        Error::require(count <= MAX_PRIMITIVES, "the number of boxes", "at most 50 million")
    }

    /// Refuses a region with a NaN.
    pub fn check_region(region: &Aabb2) -> Result<(), Error> {
        Error::require(!region.min.is_nan() && !region.max.is_nan(), "the region", "free of NaN")
    }

    /// Takes the boxes as they are now.
    pub fn update(&mut self, cpu: Cpu<'_>, boxes: &[Aabb2]) -> Result<(), Error> {
        Self::check_count(boxes.len())?;
        if let Some(index) = boxes.iter().position(|bounds| !Self::accepts(bounds)) {
            return Err(Self::bad_box(index));
        }
        self.tree.update(cpu, boxes);
        Ok(())
    }

    /// Writes every overlapping pair into `room`, the lower index first and in rising order, and
    /// returns them. If they do not fit, that is an error, and `room` holds nothing of use.
    pub fn pairs<'a>(
        &mut self,
        cpu: Cpu<'_>,
        room: &'a mut [[u32; 2]],
    ) -> Result<&'a [[u32; 2]], Error> {
        let capacity = room.len().min(i32::MAX as usize);
        let found = SpinMutex::new((&mut room[..capacity], 0));
        for_each(cpu.executor, (0..self.tree.ids.len()).step_by(LEAVES_PER_JOB), |first| {
            dispatch!(cpu.level.0, simd => pair_leaves(simd, &self.tree, first, &found));
        });
        let (room, count) = found.into_inner();
        let pairs = room.get_mut(..count).ok_or(Self::too_many_pairs(capacity))?;
        if self.spare.len() < capacity {
            self.spare = bytemuck::zeroed_vec(capacity);
        }
        self.sort(pairs);
        Ok(pairs)
    }

    /// Two counting sorts, which no input can slow down.
    fn sort(&mut self, pairs: &mut [[u32; 2]]) {
        self.counts.clear();
        self.counts.resize(self.tree.len, [0; 2]);
        let (counts, spare) = (&mut self.counts[..], &mut self.spare[..pairs.len()]);
        for &[a, b] in &*pairs {
            counts[a as usize][0] += 1;
            counts[b as usize][1] += 1;
        }
        counts.iter_mut().fold([0; 2], |[a, b], count| {
            let [more_a, more_b] = core::mem::replace(count, [a, b]);
            [a + more_a, b + more_b]
        });
        let mut place = |from: &[[u32; 2]], to: &mut [[u32; 2]], end: usize| {
            for pair in from {
                let next = &mut counts[pair[end] as usize][end];
                to[core::mem::replace(next, *next + 1) as usize] = *pair;
            }
        };
        place(pairs, spare, 1);
        place(spare, pairs, 0);
    }

    /// Calls `visit` for each box that overlaps a region, in no fixed order.
    pub(super) fn visit(&self, level: SimdLevel, region: &Aabb2, mut visit: impl FnMut(u32)) {
        dispatch!(level.0, simd => self.tree.visit_leaves(simd, region, 0, #[inline(always)] |leaf| {
            let mut hits = self.tree.nodes[leaf].overlap_bits(simd, region);
            while hits != 0 {
                visit(self.tree.ids[leaf][take_lane(&mut hits)]);
            }
        }));
    }

    /// Writes the index of each box that overlaps a region into `room`, in rising order, and
    /// returns them.
    pub fn query<'a>(
        &self,
        level: SimdLevel,
        region: &Aabb2,
        room: &'a mut [u32],
    ) -> Result<&'a [u32], Error> {
        Self::check_region(region)?;
        let (capacity, mut count) = (room.len(), 0);
        // An endless region must not take in the empty boxes.
        let region =
            Aabb2 { min: region.min.max(Aabb2::EMPTY.max), max: region.max.min(Aabb2::EMPTY.min) };
        self.visit(level, &region, |id| {
            if let Some(slot) = room.get_mut(count) {
                *slot = id;
            }
            count += 1;
        });
        let ids = room.get_mut(..count).ok_or(Self::too_many_boxes(capacity))?;
        ids.sort_unstable();
        Ok(ids)
    }
}
