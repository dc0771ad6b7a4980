//! From a mesh's vertices to the screen. Set-up, clipping and shading all come through here, so
//! they agree on every corner.

use super::{Draw, DrawSettings};
use crate::math::elementary::{ROUNDER, wave};
use crate::math::lanes::{Floats, Mask, Simd, Uints};
use crate::math::vector::Vecs;
use crate::mesh::{Instance, Instances, Triangles};

/// Corners within this many 1/256 pixels of the origin need no clipping, and their edge
/// functions fit the integers that the fill uses.
pub(super) const GUARD: f32 = 16_777_216.0;

/// A corner, before the division by w.
#[derive(Clone, Copy)]
pub(super) struct Corner<S: Simd> {
    pub x: Floats<S>,
    pub y: Floats<S>,
    pub z: Floats<S>,
    pub w: Floats<S>,
}

/// To the nearest whole number. From 2^22 on it is only nearly so, but still whole.
#[inline(always)]
fn snap<S: Simd>(value: Floats<S>) -> Floats<S> {
    (value + ROUNDER - ROUNDER).truncate().to_float()
}

impl<S: Simd> Corner<S> {
    #[inline(always)]
    pub fn needs_no_clip(&self) -> Mask<S> {
        self.z.le(self.w) & self.x.abs().max(self.y.abs()).lt(self.w * GUARD)
    }

    /// The snapped X and Y, and the depth.
    #[inline(always)]
    pub fn project(&self) -> Vecs<S> {
        let inverse = 1.0 / self.w;
        let (x, y) =
            ((self.x * inverse).max(-GUARD).min(GUARD), (self.y * inverse).max(-GUARD).min(GUARD));
        Vecs::new(snap(x), snap(y), self.z * inverse)
    }
}

/// Instances, with the wind on each.
#[derive(Clone, Copy)]
pub(super) struct Placer<S: Simd> {
    pub instances: Instances<S>,
    push: Vecs<S>,
}

impl<S: Simd> Placer<S> {
    #[inline(always)]
    pub fn new(settings: &DrawSettings, words: [Uints<S>; 7]) -> Self {
        let instances = Instances::unpack(words);
        let (Vecs { x, z, .. }, phase) = (instances.position, settings.wind.phase);
        let gust = 0.5
            + wave(x * 0.13 + z * 0.07 - phase) * 0.35
            + wave(x * 1.7 - z * 1.3 + phase * 3.0) * 0.15;
        Self { instances, push: settings.wind.push * gust }
    }

    #[inline(always)]
    pub fn of_one(simd: S, settings: &DrawSettings, instance: &Instance) -> Self {
        let mut words = [Uints::splat(simd, 0); 7];
        words.iter_mut().zip(Instances::<S>::words(instance)).for_each(
            #[inline(always)]
            |(lanes, &word)| *lanes = Uints::splat(simd, word),
        );
        Self::new(settings, words)
    }

    #[inline(always)]
    pub fn place_vertex(&self, local: Vecs<S>) -> Vecs<S> {
        (self.instances.turn(local) + self.push * (local.y * local.y)) * self.instances.scale
            + self.instances.position
    }
}

#[inline(always)]
fn row_times<S: Simd>([a, b, c, d]: [f32; 4], p: Vecs<S>) -> Floats<S> {
    p.x * a + p.y * b + p.z * c + d
}

#[inline(always)]
pub(super) fn to_corner<S: Simd>(settings: &DrawSettings, world: Vecs<S>) -> Corner<S> {
    let [x, y, z, w] = settings.rows;
    Corner {
        x: row_times(x, world),
        y: row_times(y, world),
        z: row_times(z, world),
        w: row_times(w, world),
    }
}

impl Draw<'_> {
    /// The first triangle and the number of triangles of an instance's level.
    #[inline(always)]
    pub(super) fn level_of(&self, settings: &DrawSettings, instance: usize) -> [u32; 2] {
        let level = self.levels.get(instance).copied().unwrap_or(0);
        settings.levels.get(usize::from(level)).copied().unwrap_or_default()
    }

    #[inline(always)]
    pub(super) fn vertex_indices(
        &self,
        settings: &DrawSettings,
        first_vertex: u32,
        triangle: usize,
    ) -> [usize; 3] {
        let indices = match self.mesh.triangles {
            Triangles::List(list) => list[triangle],
            Triangles::Fan => [0, triangle as u32 + 1, triangle as u32 + 2],
        };
        indices.map(
            #[inline(always)]
            |index| index.saturating_add(first_vertex).min(settings.last_vertex) as usize,
        )
    }

    /// The instance and the vertices of the triangle with an id.
    #[inline(always)]
    pub(super) fn look_up(&self, settings: &DrawSettings, id: u32) -> (usize, [usize; 3]) {
        let (instance, triangle) = settings.split_id(id);
        let triangle = self.level_of(settings, instance)[0] as usize + triangle;
        (instance, self.vertex_indices(settings, self.instances[instance].first_vertex, triangle))
    }
}
