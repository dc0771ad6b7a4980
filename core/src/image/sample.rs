//! The three types of sample.

use super::Depth;
use crate::math::lanes::{Floats, MAX_LANES, Simd, Uints, lanes};
use bytemuck::Pod;
use fearless_simd::prelude::*;

/// `u8`, `u16` or `f32`.
pub trait Sample: Pod + Send + Sync + Into<f32> + sealed::Convert {
    /// Its name at run time.
    const DEPTH: Depth;
}

mod sealed {
    pub trait Convert {
        /// White, and opaque.
        const ONE: f32;
        /// The sample in the low bits.
        fn from_bits(bits: u32) -> Self;
        fn bits(self) -> u32;
    }
}

macro_rules! sample {
    ($Type:ty, $depth:ident, $one:literal, $from_bits:expr, $bits:expr) => {
        impl Sample for $Type {
            const DEPTH: Depth = Depth::$depth;
        }

        impl sealed::Convert for $Type {
            const ONE: f32 = $one;
            #[inline(always)]
            fn from_bits(bits: u32) -> Self {
                $from_bits(bits)
            }
            #[inline(always)]
            fn bits(self) -> u32 {
                $bits(self)
            }
        }
    };
}

sample!(u8, U8, 255.0, |bits| bits as u8, u32::from);
sample!(u16, U16, 65_535.0, |bits| bits as u16, u32::from);
sample!(f32, F32, 1.0, f32::from_bits, f32::to_bits);

/// Runs `$body` with `$T` as the type of a depth.
macro_rules! with_sample {
    ($depth:expr, $T:ident => $body:expr) => {
        match $depth {
            $crate::image::Depth::U8 => {
                type $T = u8;
                $body
            }
            $crate::image::Depth::U16 => {
                type $T = u16;
                $body
            }
            $crate::image::Depth::F32 => {
                type $T = f32;
                $body
            }
        }
    };
}
pub(super) use with_sample;

/// Runs `$body` with a number of channels as the constant `$C`.
macro_rules! with_count {
    ($count:expr, $C:ident => $body:expr) => {
        $crate::image::sample::with_count!(@arms $count, $C => $body; 1 2 3)
    };
    (@arms $count:expr, $C:ident => $body:expr; $($known:literal)*) => {
        match $count {
            $($known => {
                const $C: usize = $known;
                $body
            })*
            _ => {
                const $C: usize = 4;
                $body
            }
        }
    };
}
pub(super) use with_count;

/// The values of samples that lie in the low bits of each lane.
#[inline(always)]
pub(super) fn from_sample_bits<S: Simd, T: Sample>(bits: Uints<S>) -> Floats<S> {
    if T::DEPTH == Depth::F32 { bits.bits_as_float() } else { bits.to_float() }
}

/// Rounds and clamps integers. Every NaN becomes the same one, since devices differ in theirs.
#[inline(always)]
pub(super) fn to_sample_bits<S: Simd, T: Sample>(values: Floats<S>) -> Uints<S> {
    if T::DEPTH == Depth::F32 {
        values.to_bits().only(values.eq(values), 0x7fc0_0000)
    } else {
        (values.max(0.0).min(T::ONE) + 0.5).truncate()
    }
}

#[inline(always)]
pub(super) fn load_bits<S: Simd, T: Sample>(simd: S, samples: &[T]) -> Uints<S> {
    let samples = &samples[..lanes::<S>()];
    Uints(S::u32s::from_fn(
        simd,
        #[inline(always)]
        |lane| samples[lane].bits(),
    ))
}

/// Loads a vector from the start of `samples`.
#[inline(always)]
pub(super) fn load<S: Simd, T: Sample>(simd: S, samples: &[T]) -> Floats<S> {
    from_sample_bits::<S, T>(load_bits(simd, samples))
}

#[inline(always)]
pub(super) fn store_bits<S: Simd, T: Sample>(bits: Uints<S>, samples: &mut [T]) {
    if let Some(samples) = samples.get_mut(..lanes::<S>()) {
        for (lane, sample) in samples.iter_mut().enumerate() {
            *sample = T::from_bits(bits.lane(lane));
        }
    } else {
        // A copy of its own, or the vector would go through memory on the fast path too.
        let mut tail = [0; MAX_LANES];
        bits.store(&mut tail);
        samples.iter_mut().zip(tail).for_each(|(sample, bits)| *sample = T::from_bits(bits));
    }
}

/// Stores as many lanes as `samples` has room for.
#[inline(always)]
pub(super) fn store<S: Simd, T: Sample>(values: Floats<S>, samples: &mut [T]) {
    store_bits(to_sample_bits::<S, T>(values), samples);
}

/// The vector that starts `by` lanes before `latest`. `by` is known once this is inlined.
#[inline(always)]
pub(super) fn earlier<S: Simd, V: SimdBase<S>>(before: V, latest: V, by: usize) -> V {
    macro_rules! arms {
        ($($start:literal)*) => {
            match V::LEN - by {
                _ if by == 0 => latest,
                $($start => before.slide::<$start>(latest),)*
                _ => before,
            }
        };
    }
    arms!(1 2 3 4 5 6 7 8 10 12 13 14 15 16 20 24 26 28 29 30 31)
}

/// Weighting by alpha, for vectors of interleaved pixels with two or four channels.
#[derive(Clone, Copy)]
pub(super) struct Alpha<S: Simd> {
    pub is_alpha: crate::math::lanes::Mask<S>,
    spread: S::u8s,
}

impl<S: Simd> Alpha<S> {
    #[inline(always)]
    pub fn new(simd: S, channels: usize) -> Self {
        let (lane, last) = (Uints::indices(simd), channels as u32 - 1);
        let spread = (((lane | last) & 3) * 0x0404_0404 + 0x0302_0100).0.to_bytes();
        Self { is_alpha: (lane & last).eq(last), spread }
    }

    /// Each pixel's alpha, in all its channels.
    #[inline(always)]
    pub fn spread(&self, values: Uints<S>) -> Uints<S> {
        Uints(values.0.swizzle_dyn_within_blocks(self.spread))
    }

    #[inline(always)]
    pub fn weigh(&self, values: Floats<S>) -> Floats<S> {
        values.only(self.is_alpha, values * self.spread(values.to_bits()).bits_as_float())
    }

    #[inline(always)]
    pub fn unweigh(&self, values: Floats<S>) -> Floats<S> {
        values.only(self.is_alpha, unweigh(values, self.spread(values.to_bits()).bits_as_float()))
    }
}

#[inline(always)]
pub(super) fn unweigh<S: Simd>(color: Floats<S>, alpha: Floats<S>) -> Floats<S> {
    (color / alpha).only(!alpha.eq(0.0), 0.0)
}

/// The high halves of the products. x86 has one instruction for this. Its intrinsic widens and
/// multiplies, and once the compiler has hoisted the widening out of a loop it runs four times slower.
#[inline(always)]
#[allow(unsafe_code)]
pub(super) fn multiply_high<S: Simd>(a: S::u16s, b: S::u16s) -> S::u16s {
    #[cfg(target_arch = "x86_64")]
    {
        use core::arch::x86_64::{__m128i, __m256i, __m512i};
        macro_rules! on {
            ($Level:ident, $token:expr, $Vector:ident, $Raw:ty, |$a:ident, $b:ident, $high:ident| $($operands:tt)*) => {
                if let Some(token) = $token {
                    use fearless_simd::{x86::$Level, $Vector};
                    fearless_simd::kernel!(
                        #[inline(always)]
                        fn multiply(token: $Level, $a: $Raw, $b: $Raw) -> $Vector<$Level> {
                            let $high: $Raw;
                            // SAFETY: the token proves the instruction, which touches only registers.
                            unsafe { core::arch::asm!($($operands)*, options(pure, nomem, nostack, preserves_flags)) };
                            $high.simd_into(token)
                        }
                    );
                    let [x, y] = [$Vector::from_slice(token, a.as_slice()), $Vector::from_slice(token, b.as_slice())];
                    return S::u16s::from_slice(a.token(), multiply(token, x.into(), y.into()).as_slice());
                }
            };
        }
        let level = a.token().level();
        on!(Avx512, level.as_avx512(), u16x32, __m512i, |x, y, high| "vpmulhuw {}, {}, {}", lateout(zmm_reg) high, in(zmm_reg) x, in(zmm_reg) y);
        on!(Avx2, level.as_avx2(), u16x16, __m256i, |x, y, high| "vpmulhuw {}, {}, {}", lateout(ymm_reg) high, in(ymm_reg) x, in(ymm_reg) y);
        on!(Sse2, level.as_sse2(), u16x8, __m128i, |x, y, high| "pmulhuw {}, {}", inlateout(xmm_reg) x => high, in(xmm_reg) y);
    }
    S::u16s::from_fn(
        a.token(),
        #[inline(always)]
        |lane| ((u32::from(a[lane]) * u32::from(b[lane])) >> 16) as u16,
    )
}
