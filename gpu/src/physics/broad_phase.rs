//! Overlaps on a device.

use crate::launch::{Arg, value};
use crate::{Buffer, Gpu, Result};
use ghostlight_core::physics::{self as core, Aabb2};

/// The level whose nodes, of sixteen boxes, are watched for growth, and are the last to be sorted.
const WATCHED: u32 = 2;

/// A [`core::BroadPhase`] on a device. Its calls wait for the counts that they return.
pub struct BroadPhase {
    gpu: Gpu,
    pub(super) keys: Buffer<u64>,
    pub(super) nodes: Buffer<Aabb2>,
    sorted_spans: Buffer<f32>,
    counts: Buffer<u32>,
    pub(super) spare: Buffer<u64>,
    status: Buffer<u32>,
}

impl BroadPhase {
    /// One without boxes.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            gpu: gpu.clone(),
            keys: Buffer::new(gpu, 0)?,
            nodes: Buffer::new(gpu, 0)?,
            sorted_spans: Buffer::new(gpu, 0)?,
            counts: Buffer::new(gpu, 0)?,
            spare: Buffer::new(gpu, 0)?,
            status: Buffer::new(gpu, 2)?,
        })
    }

    /// Where a level starts, and its length.
    fn level(&self, level: u32) -> (u32, u32) {
        (0..level)
            .fold((0, self.keys.len() as u32), |(start, len), _| (start + len, len.div_ceil(4)))
    }

    fn fit(&mut self, boxes: &Buffer<Aabb2>, top: u32) -> Result<()> {
        let count = boxes.count()?;
        self.gpu.for_each(
            "gl_gather_boxes",
            count,
            &[boxes.arg(), self.keys.arg(), value(&count), self.nodes.arg()],
        )?;
        (0..top).map(|level| self.level(level)).try_for_each(|(start, len)| {
            self.gpu.for_each(
                "gl_fit_level",
                len.div_ceil(4),
                &[self.nodes.arg(), value(&start), value(&len)],
            )
        })
    }

    /// Whether the watched nodes have about doubled in area since their spans were noted.
    fn has_grown(&mut self, notes: bool) -> Result<bool> {
        let ((start, len), notes) = (self.level(WATCHED), u32::from(notes));
        self.status.fill(1, 0)?;
        let arguments = [
            self.nodes.arg(),
            value(&start),
            value(&len),
            value(&notes),
            self.sorted_spans.arg(),
            self.status.arg(),
        ];
        self.gpu.for_each("gl_measure_growth", len, &arguments)?;
        Ok(notes == 0 && self.status.head::<1>()?[0] >= 16 * len)
    }

    /// See [`core::BroadPhase::update`].
    pub fn update(&mut self, boxes: &Buffer<Aabb2>) -> Result<()> {
        core::BroadPhase::check_count(boxes.len())?;
        let count = boxes.count()?;
        self.status.fill(1, 0)?;
        self.gpu.for_each(
            "gl_check_boxes",
            count,
            &[boxes.arg(), value(&count), self.status.arg()],
        )?;
        let [complement] = self.status.head()?;
        if complement != 0 {
            return Err(core::BroadPhase::bad_box(!complement as usize).into());
        }
        let top = count.next_power_of_two().ilog2().div_ceil(2).max(WATCHED);
        if boxes.len() == self.keys.len() {
            self.fit(boxes, top)?;
            if count == 0 || !self.has_grown(false)? {
                return Ok(());
            }
        }
        // A tree that is left half built must not be walked, so it then has no boxes.
        self.sort(boxes, top).or_else(|error| self.keys.resize(0).and(Err(error)))
    }

    fn sort(&mut self, boxes: &Buffer<Aabb2>, top: u32) -> Result<()> {
        let count = boxes.count()?;
        self.keys.resize(boxes.len())?;
        self.nodes.resize(self.level(top + 1).0 as usize)?;
        self.sorted_spans.resize(self.level(WATCHED).1 as usize)?;
        self.counts.resize(Buffer::scan_len(boxes.len()))?;
        self.gpu.for_each("gl_number_keys", count, &[self.keys.arg(), value(&count)])?;
        for level in (WATCHED..=top).rev() {
            self.fit(boxes, level)?;
            let (start, _) = self.level(level);
            self.gpu.for_each(
                "gl_key_boxes",
                count,
                &[self.nodes.arg(), value(&count), value(&start), value(&level), self.keys.arg()],
            )?;
            self.keys.sort_runs(count, 1 << (2 * level))?;
        }
        self.fit(boxes, top)?;
        self.has_grown(true).map(drop)
    }

    /// See [`core::BroadPhase::pairs`]. Returns how many of `room` are pairs.
    pub fn pairs(&mut self, room: &mut Buffer<[u32; 2]>) -> Result<usize> {
        let (count, capacity) = (self.keys.count()?, room.count()?);
        self.spare.resize(room.len())?;
        self.status.fill(2, 0)?;
        self.counts.fill(count as usize, 0)?;
        let arguments = [
            self.nodes.arg(),
            self.keys.arg(),
            value(&count),
            value(&capacity),
            room.arg(),
            self.counts.arg(),
            self.status.arg(),
        ];
        self.gpu.for_each("gl_find_pairs", count, &arguments)?;
        let [found, crowded] = self.status.head()?;
        if found > capacity {
            return Err(core::BroadPhase::too_many_pairs(room.len()).into());
        }
        self.counts.scan(0, count)?;
        self.gpu.for_each(
            "gl_group_pairs",
            found,
            &[room.arg(), value(&found), self.counts.arg(), self.spare.arg()],
        )?;
        if crowded != 0 {
            self.spare.sort_runs(found, found)?;
        }
        let ends = if crowded == 0 { self.counts.arg() } else { Arg::NoBuffer };
        self.gpu.for_each(
            "gl_rank_pairs",
            found,
            &[self.spare.arg(), value(&found), ends, room.arg()],
        )?;
        Ok(found as usize)
    }

    /// See [`core::BroadPhase::query`]. Returns how many of `room` are indices.
    pub fn query(&mut self, region: &Aabb2, room: &mut Buffer<u32>) -> Result<usize> {
        core::BroadPhase::check_region(region)?;
        let (count, capacity) = (self.keys.count()?, room.count()?);
        self.spare.resize(room.len())?;
        self.status.fill(1, 0)?;
        let arguments = [
            self.nodes.arg(),
            self.keys.arg(),
            value(&count),
            value(region),
            value(&capacity),
            self.spare.arg(),
            self.status.arg(),
        ];
        self.gpu.for_each("gl_find_in_region", count, &arguments)?;
        let [found] = self.status.head()?;
        if found > capacity {
            return Err(core::BroadPhase::too_many_boxes(room.len()).into());
        }
        self.spare.sort_runs(found, found)?;
        self.gpu.for_each(
            "gl_narrow_keys",
            found,
            &[self.spare.arg(), value(&found), room.arg()],
        )?;
        Ok(found as usize)
    }
}
