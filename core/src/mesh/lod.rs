//! Levels of detail, and frustum culling.

use super::Instance;
use crate::executor::for_each;
use crate::math::lanes::{Floats, Simd, Uints, lanes, scalar};
use crate::math::records;
use crate::math::vector::Vecs;
use crate::{Cpu, Error};
use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3};

/// The most levels of detail.
pub const MAX_LEVELS: usize = 8;
/// The level of an instance that cannot be seen.
pub const CULLED: u8 = 255;
const INSTANCES_PER_JOB: usize = 8192;

/// The distances at which levels of detail take over.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Lod {
    /// By rising distance; the first is minus infinity.
    starts: [f32; MAX_LEVELS],
    levels: [u32; MAX_LEVELS],
    count: u32,
    hysteresis: f32,
}

impl Lod {
    /// Level `i` is used from `thresholds[i]` on, up to the next larger threshold. They may come
    /// in any order, and the smallest also serves anything nearer. With `hysteresis`, a level is
    /// kept until the distance is past its range by that share.
    pub fn new(thresholds: &[f32], hysteresis: f32) -> Result<Self, Error> {
        Error::require(
            (1..=MAX_LEVELS).contains(&thresholds.len()),
            "the number of levels",
            "1 to 8",
        )?;
        Error::require_each(thresholds, "threshold", "be finite and not negative", |x| {
            (0.0..=f32::MAX).contains(x)
        })?;
        Error::require((0.0..1.0).contains(&hysteresis), "hysteresis", "from 0 up to 1")?;
        let mut levels: [u32; MAX_LEVELS] = core::array::from_fn(|level| level as u32);
        let start = |level: u32| thresholds.get(level as usize).copied().unwrap_or(f32::INFINITY);
        levels.sort_unstable_by(|&a, &b| start(a).total_cmp(&start(b)).then(a.cmp(&b)));
        let mut starts = levels.map(start);
        starts[0] = f32::NEG_INFINITY;
        Ok(Self { starts, levels, count: thresholds.len() as u32, hysteresis })
    }

    /// The level at a distance, given the one that was in use.
    pub fn level(&self, distance: f32, previous: Option<usize>) -> usize {
        let previous =
            Uints::splat(scalar(0.0).simd(), previous.map_or(u32::MAX, |level| level as u32));
        self.choose_level(scalar(distance), previous).lane(0) as usize
    }

    #[inline(always)]
    fn choose_level<S: Simd>(&self, distance: Floats<S>, previous: Uints<S>) -> Uints<S> {
        let mut chosen = Uints::splat(distance.simd(), self.levels[0]);
        let mut kept = previous.lt(0);
        for (rank, (&start, &level)) in
            self.starts.iter().zip(&self.levels).enumerate().take(self.count as usize)
        {
            let end = self.starts.get(rank + 1).copied().unwrap_or(f32::INFINITY);
            chosen = Uints::splat(distance.simd(), level).only(distance.ge(start), chosen);
            kept = kept
                | (previous.eq(level)
                    & distance.ge(start * (1.0 - self.hysteresis))
                    & distance.lt(end * (1.0 + self.hysteresis)));
        }
        previous.only(kept, chosen)
    }
}

/// A view, and how to choose the levels of a mesh's instances in it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Culling {
    /// Unit normals that point inward, and offsets.
    planes: [[f32; 4]; 6],
    eye: Vec3,
    radius: f32,
    lod: Lod,
}

impl Culling {
    /// `to_clip` gives depths from 0 to 1, in either direction. `radius` bounds the mesh about
    /// its own origin. Distances run from `eye` to each instance's position.
    pub fn new(to_clip: &Mat4, eye: Vec3, radius: f32, lod: Lod) -> Result<Self, Error> {
        Error::require(to_clip.is_finite() && eye.is_finite(), "the view", "finite")?;
        Error::require(
            (0.0..=f32::MAX).contains(&radius),
            "the radius",
            "finite and not negative",
        )?;
        let rows = to_clip.transpose().to_cols_array_2d();
        let planes = [
            (1.0, 0, 1.0),
            (1.0, 0, -1.0),
            (1.0, 1, 1.0),
            (1.0, 1, -1.0),
            (1.0, 2, -1.0),
            (0.0, 2, 1.0),
        ]
        .map(|(w, row, sign)| {
            let plane: [f32; 4] = core::array::from_fn(|i| w * rows[3][i] + sign * rows[row][i]);
            // The far plane of an endless view has no normal, and rejects nothing.
            let length = Vec3::from_slice(&plane).length();
            plane.map(|value| if length > 0.0 { value / length } else { 0.0 })
        });
        Ok(Self { planes, eye, radius, lod })
    }

    /// Gives each instance its level, or [`CULLED`]. `levels` holds the last frame's on entry,
    /// for hysteresis; start it as `CULLED`.
    pub fn choose(
        &self,
        cpu: Cpu<'_>,
        instances: &[Instance],
        levels: &mut [u8],
    ) -> Result<(), Error> {
        Error::require_len("levels", levels.len(), instances.len())?;
        for_each(
            cpu.executor,
            instances.chunks(INSTANCES_PER_JOB).zip(levels.chunks_mut(INSTANCES_PER_JOB)),
            |(instances, levels)| {
                fearless_simd::dispatch!(cpu.level.0, simd => self.choose_part(simd, instances, levels));
            },
        );
        Ok(())
    }

    #[inline(always)]
    fn choose_part<S: Simd>(&self, simd: S, instances: &[Instance], levels: &mut [u8]) {
        for (instances, levels) in
            instances.chunks(lanes::<S>()).zip(levels.chunks_mut(lanes::<S>()))
        {
            let [x, y, z, scale, ..] = records::load::<S, 8>(simd, instances);
            let (position, reach) = (Vecs::new(x, y, z), -(scale * self.radius));
            let offset = position - self.eye;
            let mut level =
                self.lod.choose_level(offset.dot(offset).sqrt(), Uints::load_bytes(simd, levels));
            for [a, b, c, d] in self.planes {
                level = level.only((x * a + y * b + z * c + d).ge(reach), u32::from(CULLED));
            }
            level.store_bytes(levels);
        }
    }
}
