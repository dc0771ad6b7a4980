//! Links the core without std.

#![no_std]

pub use ghostlight_core;

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {}
}
