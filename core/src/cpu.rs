//! The choice of SIMD level and threads.

use crate::executor::{Executor, Serial};
use fearless_simd::{Level, prelude::*};

/// An instruction set that this CPU is known to have.
#[derive(Clone, Copy, Debug)]
pub struct SimdLevel(pub(crate) Level);

impl SimdLevel {
    /// No vector instructions.
    pub const SCALAR: Self = Self(Level::fallback());

    /// The best level. With the `std` feature the CPU is asked; without, this is the level that
    /// the build targets.
    pub fn best() -> Self {
        Self(Level::try_detect().unwrap_or(Level::baseline()))
    }

    /// Every level that this CPU can run, from scalar to [`best`](Self::best).
    pub fn available() -> impl Iterator<Item = Self> {
        let best = Self::best().0;
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let vector = [
            best.as_sse2().map(Level::Sse2),
            best.as_sse4_2().map(Level::Sse4_2),
            best.as_avx2().map(Level::Avx2),
            best.as_avx512().map(Level::Avx512),
        ];
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
        let vector = [(!best.is_fallback()).then_some(best)];
        core::iter::once(Self::SCALAR).chain(vector.into_iter().flatten().map(Self))
    }

    /// A short lower-case name, such as `avx2`.
    pub fn name(self) -> &'static str {
        match self.0 {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Sse2(_) => "sse2",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Sse4_2(_) => "sse4.2",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Avx2(_) => "avx2",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Avx512(_) => "avx512",
            #[cfg(target_arch = "aarch64")]
            Level::Neon(_) => "neon",
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            Level::WasmSimd128(_) => "simd128",
            _ => "scalar",
        }
    }

    /// How many `f32` values a routine works on at once.
    pub fn lanes(self) -> usize {
        fn lanes_of<S: Simd>(_: S) -> usize {
            S::f32s::LEN
        }
        fearless_simd::dispatch!(self.0, simd => lanes_of(simd))
    }
}

/// For hosts without `std` that detect the CPU themselves.
impl From<Level> for SimdLevel {
    fn from(level: Level) -> Self {
        Self(level)
    }
}

/// For hosts that run vector code of their own at the same level.
impl From<SimdLevel> for Level {
    fn from(level: SimdLevel) -> Self {
        level.0
    }
}

/// Where a batch routine runs. The choice changes its speed, never its result.
#[derive(Clone, Copy)]
pub struct Cpu<'a> {
    /// The instruction set.
    pub level: SimdLevel,
    /// The threads.
    pub executor: &'a dyn Executor,
}

impl<'a> Cpu<'a> {
    /// The best SIMD level, on the executor's threads.
    pub fn new(executor: &'a dyn Executor) -> Self {
        Self { level: SimdLevel::best(), executor }
    }

    /// The best SIMD level, on the calling thread.
    pub fn serial() -> Self {
        Self::new(&Serial)
    }
}
