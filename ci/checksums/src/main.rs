//! How each target starts and prints.

#![cfg_attr(any(target_os = "none", target_family = "wasm"), no_std, no_main)]

mod families;

use ghostlight_core::SimdLevel;

fn report(print: impl Fn(core::fmt::Arguments<'_>)) {
    #[cfg(all(feature = "alloc", any(target_os = "none", target_family = "wasm")))]
    {
        #[global_allocator]
        static HEAP: linked_list_allocator::LockedHeap = linked_list_allocator::LockedHeap::empty();
        static mut ROOM: [u8; 1 << 24] = [0; _];
        // SAFETY: this runs once, and nothing else uses the room.
        unsafe { HEAP.lock().init((&raw mut ROOM).cast(), 1 << 24) };
    }
    print(format_args!("# {}\n", SimdLevel::best().name()));
    families::run(&|name, checksum| print(format_args!("{name} {checksum:016x}\n")))
        .expect("the inputs are valid");
}

#[cfg(not(any(target_os = "none", target_family = "wasm")))]
fn main() {
    report(|text| print!("{text}"));
}

#[cfg(target_os = "none")]
#[cfg_attr(target_arch = "arm", cortex_m_rt::entry)]
#[cfg_attr(target_arch = "aarch64", unsafe(export_name = "_start"))]
fn main() -> ! {
    report(|text| semihosting::print!("{text}"));
    semihosting::process::exit(0)
}

#[cfg(target_family = "wasm")]
mod wasm {
    use core::fmt::{Result, Write};

    #[link(wasm_import_module = "host")]
    unsafe extern "C" {
        safe fn print(start: *const u8, length: usize);
    }

    struct Host;

    impl Write for Host {
        fn write_str(&mut self, text: &str) -> Result {
            print(text.as_ptr(), text.len());
            Ok(())
        }
    }

    #[unsafe(no_mangle)]
    extern "C" fn run() {
        super::report(|text| Host.write_fmt(text).expect("printing cannot fail"));
    }

    #[panic_handler]
    fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
        core::arch::wasm32::unreachable()
    }
}
