//! Links the core without std.

#![no_std]

pub use ghostlight_core;

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {}
}

/// Stands for the host's allocator. The probe is only compiled, so it is never called.
#[cfg(feature = "alloc")]
mod allocator {
    use core::alloc::{GlobalAlloc, Layout};

    struct Empty;

    #[global_allocator]
    static ALLOCATOR: Empty = Empty;

    // SAFETY: it hands out no memory.
    unsafe impl GlobalAlloc for Empty {
        unsafe fn alloc(&self, _: Layout) -> *mut u8 {
            core::ptr::null_mut()
        }
        unsafe fn dealloc(&self, _: *mut u8, _: Layout) {}
    }
}
