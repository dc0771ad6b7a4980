//! Three-component vectors across lanes.

// Much of this serves the tracer, which needs `alloc`.
#![cfg_attr(not(feature = "alloc"), allow(dead_code))]

use super::lanes::{Floats, MAX_LANES, Mask, Operand, Simd, Uints, lanes};
use crate::{Cpu, Error, executor::for_each};
use core::ops::{Add, Mul, Neg, Sub};
use fearless_simd::prelude::*;
use glam::Vec3;

/// A function that a batch applies to each of its vectors.
pub(crate) trait VectorMap: Sync {
    fn map<S: Simd>(&self, vectors: Vecs<S>) -> Vecs<S>;

    fn map_all(&self, cpu: Cpu<'_>, vectors: &[Vec3], results: &mut [Vec3]) -> Result<(), Error> {
        const PER_JOB: usize = 4096;
        Error::require_len("results", results.len(), vectors.len())?;
        for_each(
            cpu.executor,
            vectors.chunks(PER_JOB).zip(results.chunks_mut(PER_JOB)),
            |(from, to)| {
                fearless_simd::dispatch!(cpu.level.0, simd => map_part(simd, self, from, to));
            },
        );
        Ok(())
    }
}

#[inline(always)]
fn map_part<S: Simd>(
    simd: S,
    map: &(impl VectorMap + ?Sized),
    vectors: &[Vec3],
    results: &mut [Vec3],
) {
    for (from, to) in vectors.chunks(lanes::<S>()).zip(results.chunks_mut(lanes::<S>())) {
        map.map(Vecs::load(simd, from)).store(to);
    }
}

/// One vector in each lane.
#[derive(Clone, Copy)]
pub(crate) struct Vecs<S: Simd> {
    pub x: Floats<S>,
    pub y: Floats<S>,
    pub z: Floats<S>,
}

impl<S: Simd> Operand<S, Vecs<S>> for Vecs<S> {
    #[inline(always)]
    fn widen(self, _: S) -> Self {
        self
    }
}

impl<S: Simd> Operand<S, Vecs<S>> for Vec3 {
    #[inline(always)]
    fn widen(self, simd: S) -> Vecs<S> {
        Vecs::splat(simd, self)
    }
}

impl<S: Simd> Operand<S, Vecs<S>> for Floats<S> {
    #[inline(always)]
    fn widen(self, _: S) -> Vecs<S> {
        Vecs::new(self, self, self)
    }
}

impl<S: Simd> Operand<S, Vecs<S>> for f32 {
    #[inline(always)]
    fn widen(self, simd: S) -> Vecs<S> {
        Vecs::splat(simd, Vec3::splat(self))
    }
}

/// The lanes of one of three rows of interleaved vectors that hold one component. Three shares no
/// factor with the number of lanes, so each lane holds each component in exactly one row.
#[inline(always)]
fn holds<S: Simd>(simd: S, row: usize, component: usize) -> Mask<S> {
    Uints(S::u32s::from_fn(
        simd,
        #[inline(always)]
        |lane| ((row * lanes::<S>() + lane) % 3) as u32,
    ))
    .eq(component as u32)
}

#[inline(always)]
fn component<S: Simd>([a, b, c]: [Floats<S>; 3], which: usize) -> Floats<S> {
    let mixed = a.only(holds(a.simd(), 0, which), b.only(holds(a.simd(), 1, which), c));
    Floats(S::f32s::from_fn(
        a.simd(),
        #[inline(always)]
        |lane| mixed.lane(3 * lane + which),
    ))
}

#[inline(always)]
fn store_rows<S: Simd>([a, b, c]: [Floats<S>; 3], vectors: &mut [Vec3]) {
    let floats: &mut [f32] = bytemuck::cast_slice_mut(vectors);
    a.store(floats);
    b.store(&mut floats[lanes::<S>()..]);
    c.store(&mut floats[2 * lanes::<S>()..]);
}

/// Moves a component's values to the lanes that they have when interleaved.
#[inline(always)]
fn spread<S: Simd>(values: Floats<S>, which: usize) -> Floats<S> {
    // 11 times 3 is 1, modulo 4, 8 and 16.
    Floats(S::f32s::from_fn(
        values.simd(),
        #[inline(always)]
        |lane| values.lane(11 * (lane + 16 - which)),
    ))
}

macro_rules! componentwise {
    ($($Op:ident $op:ident),*) => {$(
        impl<S: Simd, T: Operand<S, Self>> $Op<T> for Vecs<S> {
            type Output = Self;
            #[inline(always)]
            fn $op(self, other: T) -> Self {
                let other = other.widen(self.x.simd());
                Self::new(self.x.$op(other.x), self.y.$op(other.y), self.z.$op(other.z))
            }
        }

        impl<S: Simd> $Op<Floats<S>> for Vec3 {
            type Output = Vecs<S>;
            #[inline(always)]
            fn $op(self, other: Floats<S>) -> Vecs<S> {
                Vecs::splat(other.simd(), self).$op(other)
            }
        }
    )*};
}

componentwise!(Add add, Sub sub, Mul mul);

impl<S: Simd> Neg for Vecs<S> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y, -self.z)
    }
}

impl<S: Simd> Vecs<S> {
    #[inline(always)]
    pub fn new(x: Floats<S>, y: Floats<S>, z: Floats<S>) -> Self {
        Self { x, y, z }
    }

    #[inline(always)]
    pub fn splat(simd: S, v: Vec3) -> Self {
        Self::new(Floats::splat(simd, v.x), Floats::splat(simd, v.y), Floats::splat(simd, v.z))
    }

    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self::splat(simd, Vec3::ZERO)
    }

    /// Loads as many vectors as there are, up to one for each lane; other lanes are 0.
    #[inline(always)]
    pub fn load(simd: S, vectors: &[Vec3]) -> Self {
        let mut padded;
        let vectors = if let Some(whole) = vectors.get(..lanes::<S>()) {
            whole
        } else {
            padded = [Vec3::ZERO; MAX_LANES];
            padded[..vectors.len()].copy_from_slice(vectors);
            &padded[..lanes::<S>()]
        };
        let floats: &[f32] = bytemuck::cast_slice(vectors);
        let rows = [
            Floats::load(simd, floats),
            Floats::load(simd, &floats[lanes::<S>()..]),
            Floats::load(simd, &floats[2 * lanes::<S>()..]),
        ];
        Self::new(component(rows, 0), component(rows, 1), component(rows, 2))
    }

    /// Stores as many lanes as `vectors` has room for.
    #[inline(always)]
    pub fn store(self, vectors: &mut [Vec3]) {
        let simd = self.x.simd();
        let spread = [spread(self.x, 0), spread(self.y, 1), spread(self.z, 2)];
        let mut rows = spread;
        for (index, row) in rows.iter_mut().enumerate() {
            *row = spread[0]
                .only(holds(simd, index, 0), spread[1].only(holds(simd, index, 1), spread[2]));
        }
        if let Some(vectors) = vectors.get_mut(..lanes::<S>()) {
            store_rows(rows, vectors);
        } else {
            let mut padded = [Vec3::ZERO; MAX_LANES];
            store_rows(rows, &mut padded);
            vectors.copy_from_slice(&padded[..vectors.len()]);
        }
    }

    /// The low three bytes of each word, out of 255.
    #[inline(always)]
    pub fn from_bytes(words: Uints<S>) -> Self {
        Self::new(
            (words & 255).to_float(),
            (words >> 8 & 255).to_float(),
            (words >> 16 & 255).to_float(),
        ) * (1.0 / 255.0)
    }

    #[inline(always)]
    pub fn lane(self, index: usize) -> Vec3 {
        Vec3::new(self.x.lane(index), self.y.lane(index), self.z.lane(index))
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> Floats<S> {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self::new(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )
    }

    #[inline(always)]
    pub fn normalize(self) -> Self {
        self * (1.0 / self.dot(self).sqrt())
    }

    /// Normalizes a vector of any length, and gives `fallback` where it has none.
    #[inline(always)]
    pub fn normalize_or(self, fallback: Self) -> Self {
        let largest = self.abs().max_element();
        (self * (1.0 / largest)).normalize().only(largest.gt(1e-30), fallback)
    }

    /// This value in the lanes of `mask`, and `other` in the rest.
    #[inline(always)]
    pub fn only(self, mask: Mask<S>, other: impl Operand<S, Self>) -> Self {
        let other = other.widen(self.x.simd());
        Self::new(
            self.x.only(mask, other.x),
            self.y.only(mask, other.y),
            self.z.only(mask, other.z),
        )
    }

    /// Takes `value` into the lanes of `mask`.
    #[inline(always)]
    pub fn set(&mut self, mask: Mask<S>, value: impl Operand<S, Self>) {
        *self = value.widen(self.x.simd()).only(mask, *self);
    }

    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        Self::new(self.x.min(other.x), self.y.min(other.y), self.z.min(other.z))
    }

    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        Self::new(self.x.max(other.x), self.y.max(other.y), self.z.max(other.z))
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        Self::new(self.x.abs(), self.y.abs(), self.z.abs())
    }

    #[inline(always)]
    pub fn min_element(self) -> Floats<S> {
        self.x.min(self.y).min(self.z)
    }

    #[inline(always)]
    pub fn max_element(self) -> Floats<S> {
        self.x.max(self.y).max(self.z)
    }

    /// The least of each component over the lanes of `mask`.
    #[inline(always)]
    pub fn least(self, mask: Mask<S>) -> Vec3 {
        let kept = self.only(mask, f32::INFINITY);
        Vec3::new(kept.x.least(), kept.y.least(), kept.z.least())
    }

    /// The greatest of each component over the lanes of `mask`.
    #[inline(always)]
    pub fn greatest(self, mask: Mask<S>) -> Vec3 {
        let kept = self.only(mask, f32::NEG_INFINITY);
        Vec3::new(kept.x.greatest(), kept.y.greatest(), kept.z.greatest())
    }
}
