//! Bodies across lanes.

use super::Body;
use crate::math::lanes::{Floats, Mask, Operand, Simd, Uints, lanes};
use crate::math::records;
use core::ops::{Add, Mul, Sub};
use glam::Vec2;

pub(super) const BODIES_PER_JOB: usize = 16_384;

/// Cuts slices alike into jobs, and those into vectors, and runs `$work` with each slice's name
/// standing for its part. The last part may be short.
macro_rules! for_each_vector {
    (@zip $last:expr) => { $last };
    (@zip $first:expr, $($rest:expr),+) => { $first.zip(for_each_vector!(@zip $($rest),+)) };
    (@names $last:ident) => { $last };
    (@names $first:ident, $($rest:ident),+) => { ($first, for_each_vector!(@names $($rest),+)) };
    ($cpu:ident, $($name:ident.$chunks:ident),+ => |$simd:ident| $work:expr) => {
        $crate::executor::for_each(
            $cpu.executor,
            for_each_vector!(@zip $($name.$chunks($crate::physics::body_lanes::BODIES_PER_JOB)),+),
            |for_each_vector!(@names $($name),+)| fearless_simd::dispatch!($cpu.level.0, $simd => {
                let len = $crate::physics::body_lanes::lanes_of($simd);
                for for_each_vector!(@names $($name),+) in for_each_vector!(@zip $($name.$chunks(len)),+) {
                    $work;
                }
            }),
        )
    };
}
pub(super) use for_each_vector;

#[inline(always)]
pub(super) fn lanes_of<S: Simd>(_: S) -> usize {
    lanes::<S>()
}

/// A [`Vec2`] in each lane.
#[derive(Clone, Copy)]
pub(super) struct Pairs<S: Simd>(pub Floats<S>, pub Floats<S>);

impl<S: Simd> Pairs<S> {
    #[inline(always)]
    pub fn splat(simd: S, value: Vec2) -> Self {
        Self(Floats::splat(simd, value.x), Floats::splat(simd, value.y))
    }
    #[inline(always)]
    pub fn length(self) -> Floats<S> {
        (self.0 * self.0 + self.1 * self.1).sqrt()
    }
    /// This value in the lanes of `mask`, and `other` in the rest.
    #[inline(always)]
    pub fn only(self, mask: Mask<S>, other: Self) -> Self {
        Self(self.0.only(mask, other.0), self.1.only(mask, other.1))
    }
}

impl<S: Simd> Add for Pairs<S> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

impl<S: Simd> Sub for Pairs<S> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0, self.1 - other.1)
    }
}

impl<S: Simd, T: Operand<S, Floats<S>>> Mul<T> for Pairs<S> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: T) -> Self {
        Self(self.0 * factor, self.1 * factor)
    }
}

/// A [`Body`] in each lane.
pub(super) struct Bodies<S: Simd> {
    pub position: Pairs<S>,
    pub velocity: Pairs<S>,
    pub half_size: Pairs<S>,
    pub force: Pairs<S>,
    pub radius: Floats<S>,
    pub mass: Floats<S>,
    pub angle: Floats<S>,
    pub spin: Floats<S>,
    surface: [Floats<S>; 2],
    pub damping: Floats<S>,
    pub tag: Uints<S>,
}

impl<S: Simd> Bodies<S> {
    /// Lanes past the end are vacant slots.
    #[inline(always)]
    pub fn load(simd: S, bodies: &[Body]) -> Self {
        let rows = records::load::<S, 16>(simd, bodies);
        Self {
            position: Pairs(rows[0], rows[1]),
            velocity: Pairs(rows[2], rows[3]),
            half_size: Pairs(rows[4], rows[5]),
            force: Pairs(rows[6], rows[7]),
            radius: rows[8],
            mass: rows[9],
            angle: rows[10],
            spin: rows[11],
            surface: [rows[12], rows[13]],
            damping: rows[14],
            tag: rows[15].to_bits(),
        }
    }

    #[inline(always)]
    #[rustfmt::skip]
    pub fn store(&self, bodies: &mut [Body]) {
        let Self { position, velocity, half_size, force, radius, mass, angle, spin, surface, damping, tag } = *self;
        records::store([
            position.0, position.1, velocity.0, velocity.1, half_size.0, half_size.1, force.0, force.1,
            radius, mass, angle, spin, surface[0], surface[1], damping, tag.bits_as_float(),
        ], bodies);
    }

    #[inline(always)]
    pub fn are_dynamic(&self) -> Mask<S> {
        self.mass.gt(0.0) & self.mass.lt(Body::STATIC)
    }

    #[inline(always)]
    pub fn size(&self) -> Floats<S> {
        self.half_size.0.min(self.half_size.1) + self.radius
    }

    #[inline(always)]
    pub fn acceleration(&self, gravity: Vec2) -> Pairs<S> {
        Pairs::splat(self.mass.simd(), gravity) + self.force * (1.0 / self.mass)
    }
}
