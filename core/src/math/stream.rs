//! Writing long results past the cache, which saves reading the lines that they replace.

use super::lanes::{Floats, Simd, Uints, lanes};
use fearless_simd::prelude::*;

/// Results of this size would not stay in a cache anyway.
pub(crate) const LEAST_BYTES: usize = 16 << 20;

/// Fills a slice vector by vector. Only whole, aligned cache lines can go past the cache, so each
/// one is joined from two vectors.
pub(crate) struct Stream<'a, S: Simd> {
    target: &'a mut [f32],
    written: usize,
    last: Floats<S>,
    /// The floats before the target's first whole line, if it streams.
    lead: Option<usize>,
    joined: S::u8s,
}

impl<'a, S: Simd> Stream<'a, S> {
    /// Unless it is `long` and a vector is a line, the stores are ordinary ones.
    #[inline(always)]
    pub fn new(simd: S, target: &'a mut [f32], long: bool) -> Self {
        let lead = target.as_ptr().addr().wrapping_neg() % 64 / 4;
        let joined =
            ((Uints::indices(simd) + lead as u32) * 0x0404_0404 + 0x0302_0100).0.to_bytes();
        let lead = (long && lanes::<S>() == 16).then_some(lead);
        Self { target, written: 0, last: Floats::splat(simd, 0.0), lead, joined }
    }

    #[inline(always)]
    pub fn push(&mut self, values: Floats<S>) {
        match self.lead {
            Some(lead) if lanes::<S>() == 16 && self.written > 0 => {
                let line = Floats::<S>(self.last.0.concat_swizzle_dyn(values.0, self.joined));
                store_line(line, &mut self.target[self.written - 16 + lead..]);
            }
            _ => values.store(&mut self.target[self.written..]),
        }
        (self.last, self.written) = (values, self.written + lanes::<S>());
    }
}

impl<S: Simd> Drop for Stream<'_, S> {
    #[inline(always)]
    fn drop(&mut self) {
        if self.lead.is_some() && self.written > 0 {
            #[cfg(target_arch = "x86_64")]
            #[allow(unsafe_code)]
            // SAFETY: every x86-64 has the instruction. Streamed stores need it before any access.
            unsafe {
                core::arch::x86_64::_mm_sfence();
            }
            self.last.store(&mut self.target[self.written - lanes::<S>()..]);
        }
    }
}

/// `line` starts on a cache line.
#[inline(always)]
fn store_line<S: Simd>(values: Floats<S>, line: &mut [f32]) {
    #[cfg(target_arch = "x86_64")]
    if values.simd().level().as_avx512().is_some() {
        #[allow(unsafe_code)]
        // SAFETY: the level has the instruction. `Stream` aligns the line, holds the only borrow
        // of it, and fences when it is dropped.
        return unsafe {
            use core::arch::x86_64::{_mm512_loadu_ps, _mm512_stream_ps};
            _mm512_stream_ps(
                line[..16].as_mut_ptr(),
                _mm512_loadu_ps(values.0.as_slice()[..16].as_ptr()),
            )
        };
    }
    values.store(line);
}
