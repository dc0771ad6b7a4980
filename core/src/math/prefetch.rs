//! Hints to the cache.

/// How many bytes ahead a row is prefetched. CPUs stop their own prefetching at each page.
pub(crate) const AHEAD: usize = 1024;

/// Starts loading a cache line, which may lie anywhere.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
#[allow(unsafe_code)]
pub(crate) fn prefetch_at<T>(place: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has the instruction, and it neither reads nor faults.
    unsafe {
        use core::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(place.cast());
    }
}

/// Prefetches the line some bytes on from `row`.
#[inline(always)]
pub(crate) fn prefetch<T>(row: &[T], offset: usize) {
    prefetch_at(row.as_ptr().wrapping_byte_add(offset));
}

/// Prefetches as much as `part` holds, from some bytes further on.
#[inline(always)]
pub(crate) fn prefetch_part<T>(part: &[T], offset: usize) {
    (0..size_of_val(part)).step_by(64).for_each(|line| prefetch(part, offset.wrapping_add(line)));
}

/// Prefetches as much as `part` holds, further along its array.
#[inline(always)]
pub(crate) fn prefetch_ahead<T>(part: &[T]) {
    prefetch_part(part, 2 * AHEAD);
}

/// Starts bringing `bytes` into the second cache, for use after other work has filled the first.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
#[allow(unsafe_code)]
pub(crate) fn prefetch_for_later<T>(place: *const T, bytes: usize) {
    #[cfg(target_arch = "x86_64")]
    for line in (0..bytes).step_by(64) {
        use core::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        // SAFETY: as in `prefetch_at`.
        unsafe { _mm_prefetch::<_MM_HINT_T1>(place.wrapping_byte_add(line).cast()) };
    }
}
