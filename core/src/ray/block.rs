//! A block of rays in columns, the unit of work between the tree and its callers.

use super::primitive::{Hits, Rays};
use crate::math::lanes::{Floats, Mask, Simd, Uints, first_lanes, lanes};
use crate::math::vector::Vecs;
use bytemuck::Zeroable;

/// Enough rays to hide memory latency, few enough for their state to stay in the first cache.
pub(crate) const BLOCK: usize = 128;

/// One bit for each ray of a block.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct RaySet(pub u128);

impl RaySet {
    pub fn first(count: usize) -> Self {
        Self(u128::MAX.checked_shr((BLOCK - count) as u32).unwrap_or(0))
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Takes out the first vector of rays that has members: where it starts, and the members.
    #[inline(always)]
    pub fn take<S: Simd>(&mut self, simd: S) -> Option<(usize, Mask<S>)> {
        if self.is_empty() {
            return None;
        }
        let at = self.0.trailing_zeros() as usize & (BLOCK - lanes::<S>());
        let bits = (self.0 >> at) as u32 & first_lanes(lanes::<S>());
        self.0 ^= u128::from(bits) << at;
        Some((at, Mask::from_bits(simd, bits)))
    }

    #[inline(always)]
    pub fn insert<S: Simd>(&mut self, at: usize, mask: Mask<S>) {
        self.0 |= u128::from(mask.bits()) << at;
    }
}

/// One 32-bit value for each ray.
#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Column(pub [u32; BLOCK]);

impl Column {
    #[inline(always)]
    pub fn uints<S: Simd>(&self, simd: S, at: usize) -> Uints<S> {
        Uints::load(simd, &self.0[at..])
    }
    #[inline(always)]
    pub fn floats<S: Simd>(&self, simd: S, at: usize) -> Floats<S> {
        self.uints(simd, at).bits_as_float()
    }
    #[inline(always)]
    pub fn set_uints<S: Simd>(&mut self, at: usize, values: Uints<S>) {
        values.store(&mut self.0[at..]);
    }
    #[inline(always)]
    pub fn set_floats<S: Simd>(&mut self, at: usize, values: Floats<S>) {
        self.set_uints(at, values.to_bits());
    }
    #[inline(always)]
    pub fn float(&self, ray: usize) -> f32 {
        f32::from_bits(self.0[ray])
    }
    /// One ray's value in every lane.
    #[inline(always)]
    pub fn splat<S: Simd>(&self, simd: S, ray: usize) -> Floats<S> {
        Floats::splat(simd, self.float(ray))
    }
}

/// One vector for each ray.
#[derive(Clone, Copy, Zeroable)]
pub(crate) struct Columns(pub [Column; 3]);

impl Columns {
    #[inline(always)]
    pub fn get<S: Simd>(&self, simd: S, at: usize) -> Vecs<S> {
        let [x, y, z] = &self.0;
        Vecs::new(x.floats(simd, at), y.floats(simd, at), z.floats(simd, at))
    }
    #[inline(always)]
    pub fn set<S: Simd>(&mut self, at: usize, values: Vecs<S>) {
        self.0[0].set_floats(at, values.x);
        self.0[1].set_floats(at, values.y);
        self.0[2].set_floats(at, values.z);
    }
    /// Adds `values` in the lanes of `mask`.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, at: usize, mask: Mask<S>, values: Vecs<S>) {
        let old = self.get(values.x.simd(), at);
        self.set(at, (old + values).only(mask, old));
    }
    /// One ray's vector in every lane.
    #[inline(always)]
    pub fn splat<S: Simd>(&self, simd: S, ray: usize) -> Vecs<S> {
        let [x, y, z] = &self.0;
        Vecs::new(x.splat(simd, ray), y.splat(simd, ray), z.splat(simd, ray))
    }
}

/// Rays and their nearest hits so far. Without a hit, `t` is the ray's `t_max`.
#[derive(Clone, Copy, Zeroable)]
pub(crate) struct RayBlock {
    pub origin: Columns,
    pub direction: Columns,
    pub t_min: Column,
    pub after: Column,
    pub t: Column,
    pub primitive: Column,
    pub u: Column,
    pub v: Column,
}

impl RayBlock {
    #[inline(always)]
    pub fn rays<S: Simd>(&self, simd: S, at: usize) -> Rays<S> {
        Rays {
            origin: self.origin.get(simd, at),
            direction: self.direction.get(simd, at),
            t_min: self.t_min.floats(simd, at),
            after: self.after.uints(simd, at),
        }
    }

    /// One ray in every lane.
    #[inline(always)]
    pub fn splat_ray<S: Simd>(&self, simd: S, ray: usize) -> Rays<S> {
        Rays {
            origin: self.origin.splat(simd, ray),
            direction: self.direction.splat(simd, ray),
            t_min: self.t_min.splat(simd, ray),
            after: Uints::splat(simd, self.after.0[ray]),
        }
    }

    /// Stores rays that have no hit yet.
    #[inline(always)]
    pub fn start<S: Simd>(&mut self, at: usize, rays: &Rays<S>, t_max: Floats<S>) {
        self.origin.set(at, rays.origin);
        self.direction.set(at, rays.direction);
        self.t_min.set_floats(at, rays.t_min);
        self.after.set_uints(at, rays.after);
        self.set_hits(at, &Hits::none(t_max));
    }

    #[inline(always)]
    pub fn hits<S: Simd>(&self, simd: S, at: usize) -> Hits<S> {
        Hits {
            t: self.t.floats(simd, at),
            primitive: self.primitive.uints(simd, at),
            u: self.u.floats(simd, at),
            v: self.v.floats(simd, at),
        }
    }

    #[inline(always)]
    pub fn set_hits<S: Simd>(&mut self, at: usize, hits: &Hits<S>) {
        self.t.set_floats(at, hits.t);
        self.primitive.set_uints(at, hits.primitive);
        self.u.set_floats(at, hits.u);
        self.v.set_floats(at, hits.v);
    }

    #[inline(always)]
    pub fn hit(&self, ray: usize) -> super::Hit {
        let primitive = self.primitive.0[ray];
        super::Hit { t: self.t.float(ray), primitive, u: self.u.float(ray), v: self.v.float(ray) }
    }

    #[inline(always)]
    pub fn set_hit(&mut self, ray: usize, hit: super::Hit) {
        self.t.0[ray] = hit.t.to_bits();
        self.primitive.0[ray] = hit.primitive;
        self.u.0[ray] = hit.u.to_bits();
        self.v.0[ray] = hit.v.to_bits();
    }
}
