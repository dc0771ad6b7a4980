//! Native-width vectors, limited to operations that round alike on every instruction set.
//!
//! Code on these types must be `#[inline(always)]` up to a `dispatch!` or `vectorize`, closures
//! included, or it loses its target features.

// Much of this serves the tracer, which needs `alloc`.
#![cfg_attr(not(feature = "alloc"), allow(dead_code))]

use core::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Shl, Shr, Sub};
pub(crate) use fearless_simd::Simd;
use fearless_simd::{Fallback, prelude::*};

/// The widest vector, in lanes.
pub(crate) const MAX_LANES: usize = 16;

/// Repeats a block once for each halving of a count up to 16. As a loop, the compiler would keep
/// the rows of a transposition in memory.
macro_rules! each_halving {
    ($count:expr, $step:block) => {
        each_halving!($count, $step, 2, 4, 8, 16)
    };
    ($count:expr, $step:block, $($least:literal),+) => {{
        const { assert!($count <= 16) };
        $(if $count >= $least $step)+
    }};
}
const LANE_INDICES: [u32; MAX_LANES] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

#[derive(Clone, Copy)]
pub(crate) struct Floats<S: Simd>(pub S::f32s);
#[derive(Clone, Copy)]
pub(crate) struct Uints<S: Simd>(pub S::u32s);
#[derive(Clone, Copy)]
pub(crate) struct Mask<S: Simd>(pub S::mask32s);

/// Lets a scalar entry point share the vector source: the unused lanes are optimised away.
#[inline(always)]
pub(crate) fn scalar(value: f32) -> Floats<Fallback> {
    Floats::splat(Fallback::new(), value)
}

/// Runs `stage`, an `#[inline(always)]` closure, as a function of its own at the same level.
#[inline(never)]
pub(crate) fn apart<S: Simd, R>(simd: S, stage: impl FnOnce() -> R) -> R {
    simd.vectorize(stage)
}

/// The number of lanes at level `S`.
#[inline(always)]
pub(crate) const fn lanes<S: Simd>() -> usize {
    S::f32s::LEN
}

/// x86's instructions are exactly the comparison and choice that `min` and `max` promise.
#[inline(always)]
fn has_x86_min_max<S: Simd>(simd: S) -> bool {
    cfg!(any(target_arch = "x86", target_arch = "x86_64")) && !simd.level().is_fallback()
}

/// A bit for each of the first `count` lanes, of at most 16.
#[inline(always)]
pub(crate) const fn first_lanes(count: usize) -> u32 {
    (1 << count) - 1
}

/// Takes the lowest set bit out of `bits` and returns its position.
#[inline(always)]
pub(crate) fn take_lane(bits: &mut u32) -> usize {
    let lane = bits.trailing_zeros() as usize;
    *bits &= bits.wrapping_sub(1);
    lane
}

/// A vector, or a scalar that stands for the same value in every lane.
pub(crate) trait Operand<S: Simd, Vector>: Copy {
    fn widen(self, simd: S) -> Vector;
}

macro_rules! vector {
    ($Vector:ident, $native:ident, $Element:ty, $($Op:ident $op:ident),*) => {
        impl<S: Simd> Operand<S, $Vector<S>> for $Vector<S> {
            #[inline(always)]
            fn widen(self, _: S) -> Self {
                self
            }
        }

        impl<S: Simd> Operand<S, $Vector<S>> for $Element {
            #[inline(always)]
            fn widen(self, simd: S) -> $Vector<S> {
                $Vector::splat(simd, self)
            }
        }

        impl<S: Simd> $Vector<S> {
            #[inline(always)]
            pub fn splat(simd: S, value: $Element) -> Self {
                Self(S::$native::splat(simd, value))
            }
            /// Loads the start of `values`.
            #[inline(always)]
            pub fn load(simd: S, values: &[$Element]) -> Self {
                Self(S::$native::from_slice(simd, &values[..lanes::<S>()]))
            }
            /// Overwrites the start of `values`.
            #[inline(always)]
            pub fn store(self, values: &mut [$Element]) {
                self.0.store_slice(&mut values[..lanes::<S>()]);
            }
            #[inline(always)]
            pub fn simd(self) -> S {
                self.0.token()
            }
            #[inline(always)]
            pub fn lane(self, index: usize) -> $Element {
                self.0[index % lanes::<S>()]
            }

            #[inline(always)]
            pub fn eq(self, other: impl Operand<S, Self>) -> Mask<S> {
                Mask(self.0.simd_eq(other.widen(self.simd()).0))
            }
            #[inline(always)]
            pub fn lt(self, other: impl Operand<S, Self>) -> Mask<S> {
                Mask(self.0.simd_lt(other.widen(self.simd()).0))
            }
            #[inline(always)]
            pub fn gt(self, other: impl Operand<S, Self>) -> Mask<S> {
                Mask(self.0.simd_gt(other.widen(self.simd()).0))
            }
            /// This value in the lanes of `mask`, and `other` in the rest.
            #[inline(always)]
            pub fn only(self, mask: Mask<S>, other: impl Operand<S, Self>) -> Self {
                Self(mask.0.select(self.0, other.widen(self.simd()).0))
            }
            /// `self < other ? self : other`, so a NaN or a tie gives `other` everywhere.
            #[inline(always)]
            pub fn min(self, other: impl Operand<S, Self>) -> Self {
                if has_x86_min_max(self.simd()) {
                    return Self(self.0.min(other.widen(self.simd()).0));
                }
                self.only(self.lt(other), other)
            }

            /// The least lane; none may be NaN.
            #[inline(always)]
            pub fn least(self) -> $Element {
                self.0.reduce_min()
            }
        }

        $(
            impl<S: Simd, T: Operand<S, Self>> $Op<T> for $Vector<S> {
                type Output = Self;
                #[inline(always)]
                fn $op(self, other: T) -> Self {
                    Self($Op::$op(self.0, other.widen(self.simd()).0))
                }
            }

            impl<S: Simd> $Op<$Vector<S>> for $Element {
                type Output = $Vector<S>;
                #[inline(always)]
                fn $op(self, other: $Vector<S>) -> $Vector<S> {
                    $Op::$op($Vector::splat(other.simd(), self), other)
                }
            }
        )*
    };
}

vector!(Floats, f32s, f32, Add add, Sub sub, Mul mul, Div div);
vector!(Uints, u32s, u32, Add add, Sub sub, Mul mul, BitAnd bitand, BitOr bitor, BitXor bitxor);

impl<S: Simd> Floats<S> {
    /// `self > other ? self : other`, so a NaN or a tie gives `other` everywhere.
    #[inline(always)]
    pub fn max(self, other: impl Operand<S, Self>) -> Self {
        if has_x86_min_max(self.simd()) {
            return Self(self.0.max(other.widen(self.simd()).0));
        }
        self.only(self.gt(other), other)
    }
    #[inline(always)]
    pub fn le(self, other: impl Operand<S, Self>) -> Mask<S> {
        Mask(self.0.simd_le(other.widen(self.simd()).0))
    }
    #[inline(always)]
    pub fn ge(self, other: impl Operand<S, Self>) -> Mask<S> {
        Mask(self.0.simd_ge(other.widen(self.simd()).0))
    }
    #[inline(always)]
    pub fn abs(self) -> Self {
        Self(self.0.abs())
    }
    #[inline(always)]
    pub fn sqrt(self) -> Self {
        Self(self.0.sqrt())
    }
    /// Clamps to `[0, 1]`; NaN becomes 0.
    #[inline(always)]
    pub fn saturate(self) -> Self {
        self.max(0.0).min(1.0)
    }
    /// The greatest lane; none may be NaN.
    #[inline(always)]
    pub fn greatest(self) -> f32 {
        self.0.reduce_max()
    }
    #[inline(always)]
    pub fn to_bits(self) -> Uints<S> {
        Uints(self.0.bitcast())
    }
    /// Rounds toward zero, to two's complement. The value must fit an `i32`.
    #[inline(always)]
    pub fn truncate(self) -> Uints<S> {
        Uints(self.0.to_int::<S::i32s>().bitcast())
    }
    /// Loads a vector of records with `N` fields each, a power of two, as one vector a field.
    #[inline(always)]
    pub fn load_interleaved<const N: usize>(simd: S, records: &[f32]) -> [Self; N] {
        let records = &records[..N * lanes::<S>()];
        let mut rows = [Self::splat(simd, 0.0); N];
        for (index, row) in rows.iter_mut().enumerate() {
            *row = Self::load(simd, &records[index * lanes::<S>()..]);
        }
        each_halving!(N, {
            let old = rows;
            for pair in 0..N / 2 {
                (rows[pair].0, rows[pair + N / 2].0) =
                    old[2 * pair].0.deinterleave(old[2 * pair + 1].0);
            }
        });
        rows
    }
    /// The inverse of [`load_interleaved`](Self::load_interleaved).
    #[inline(always)]
    pub fn store_interleaved<const N: usize>(rows: [Self; N], records: &mut [f32]) {
        let records = &mut records[..N * lanes::<S>()];
        for (index, row) in Self::interleaved(rows).iter().enumerate() {
            row.store(&mut records[index * lanes::<S>()..]);
        }
    }
    /// From one vector a field to vectors of whole records.
    #[inline(always)]
    pub fn interleaved<const N: usize>(mut rows: [Self; N]) -> [Self; N] {
        each_halving!(N, {
            let old = rows;
            for pair in 0..N / 2 {
                (rows[2 * pair].0, rows[2 * pair + 1].0) =
                    old[pair].0.interleave(old[pair + N / 2].0);
            }
        });
        rows
    }
    /// `self * a + b`, fused or not: only for tests whose margin covers both.
    #[inline(always)]
    pub fn loose_mul_add(self, a: impl Operand<S, Self>, b: impl Operand<S, Self>) -> Self {
        Self(self.0.mul_add(a.widen(self.simd()).0, b.widen(self.simd()).0))
    }
}

impl<S: Simd> Neg for Floats<S> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl<S: Simd> Uints<S> {
    /// Moves the lanes of `keep` to the front, in order.
    #[inline(always)]
    pub fn compress(self, keep: Mask<S>) -> Self {
        Self(self.0.compress(keep.0))
    }
    /// One word for each lane.
    #[inline(always)]
    pub fn gather(simd: S, word: impl Fn(usize) -> u32) -> Self {
        Self(S::u32s::from_fn(simd, word))
    }
    /// 0, 1, 2 and so on.
    #[inline(always)]
    pub fn indices(simd: S) -> Self {
        Self::load(simd, &LANE_INDICES)
    }
    #[inline(always)]
    pub fn bits_as_float(self) -> Floats<S> {
        Floats(self.0.bitcast())
    }
    /// Converts from two's complement.
    #[inline(always)]
    pub fn to_float(self) -> Floats<S> {
        Floats(self.0.bitcast::<S::i32s>().to_float())
    }
    #[inline(always)]
    pub fn saturating_add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
    /// Loads as many bytes as there are, up to one for each lane; other lanes are 0.
    #[inline(always)]
    pub fn load_bytes(simd: S, bytes: &[u8]) -> Self {
        match bytes.get(..lanes::<S>()) {
            Some(bytes) => Self(S::u32s::from_fn(
                simd,
                #[inline(always)]
                |lane| bytes[lane].into(),
            )),
            None => {
                Self(S::u32s::from_fn(simd, |lane| bytes.get(lane).map_or(0, |&byte| byte.into())))
            }
        }
    }
    /// Stores the low byte of as many lanes as there is room for.
    #[inline(always)]
    pub fn store_bytes(self, bytes: &mut [u8]) {
        let mut all = [0; MAX_LANES];
        for (byte, &lane) in all.iter_mut().zip(self.0.as_slice()) {
            *byte = lane as u8;
        }
        match bytes.get_mut(..lanes::<S>()) {
            Some(bytes) => bytes.copy_from_slice(&all[..lanes::<S>()]),
            None => bytes.copy_from_slice(&all[..bytes.len()]),
        }
    }
    /// Stores as many lanes as `values` has room for.
    #[inline(always)]
    pub fn store_partial(self, values: &mut [u32]) {
        if values.len() >= lanes::<S>() {
            self.store(values);
        } else {
            values.copy_from_slice(&self.0.as_slice()[..values.len()]);
        }
    }
}

impl<S: Simd> Shl<u32> for Uints<S> {
    type Output = Self;
    #[inline(always)]
    fn shl(self, bits: u32) -> Self {
        Self(self.0 << bits)
    }
}

impl<S: Simd> Shr<u32> for Uints<S> {
    type Output = Self;
    #[inline(always)]
    fn shr(self, bits: u32) -> Self {
        Self(self.0 >> bits)
    }
}

impl<S: Simd> Mask<S> {
    #[inline(always)]
    pub fn from_bits(simd: S, bits: u32) -> Self {
        Self(S::mask32s::from_bitmask(simd, bits.into()))
    }
    #[inline(always)]
    pub fn bits(self) -> u32 {
        self.0.to_bitmask() as u32
    }
    #[inline(always)]
    pub fn any(self) -> bool {
        self.0.any_true()
    }
}

impl<S: Simd> BitAnd for Mask<S> {
    type Output = Self;
    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl<S: Simd> BitOr for Mask<S> {
    type Output = Self;
    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl<S: Simd> Not for Mask<S> {
    type Output = Self;
    #[inline(always)]
    fn not(self) -> Self {
        Self(!self.0)
    }
}

/// The distinct values among some lanes. Neighbouring rays mostly share a primitive, so fetching
/// each once is much cheaper than a gather.
pub(crate) struct Distinct<S: Simd> {
    values: Uints<S>,
    left: u32,
}

impl<S: Simd> Distinct<S> {
    #[inline(always)]
    pub fn new(values: Uints<S>, mask: Mask<S>) -> Self {
        Self { values, left: mask.bits() }
    }

    /// The next value, and the lanes that hold it.
    #[inline(always)]
    pub fn take(&mut self) -> Option<(usize, Mask<S>)> {
        if self.left == 0 {
            return None;
        }
        let value = self.values.lane(self.left.trailing_zeros() as usize);
        let same = self.values.eq(value) & Mask::from_bits(self.values.simd(), self.left);
        self.left ^= same.bits();
        Some((value as usize, same))
    }
}
