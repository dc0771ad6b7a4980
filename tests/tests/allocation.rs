//! Frames allocate nothing. This has a process of its own, since it counts on every thread.

#![allow(unsafe_code)]

use ghostlight_scenes::{Device, Quality, Renderer, View, builtin, use_threads};
use ghostlight_tests::{opencl_devices, size, small_scene};
use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

struct Counting(AtomicUsize);

// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.0.fetch_add(1, Relaxed);
        // SAFETY: as above.
        unsafe { System.alloc(layout) }
    }
    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATIONS: Counting = Counting(AtomicUsize::new(0));

#[test]
fn frames_allocate_nothing_once_warm() {
    use_threads(Some(3)).unwrap();
    // A worker allocates when it first looks for work.
    rayon::broadcast(|_| rayon::yield_now());
    for device in [Device::cpu(), opencl_devices()[0]] {
        for name in builtin::names() {
            let scene = small_scene(name.as_ref()).unwrap();
            let first = View { size: size(160, 90), ..scene.view() };
            let mut renderer = Renderer::new(scene.into(), device).unwrap();
            renderer.start_timing().unwrap();
            let mut play = move |frames: std::ops::Range<u32>| {
                let before = ALLOCATIONS.0.load(Relaxed);
                for frame in frames {
                    let quality = [Quality::Draft, Quality::Refine][frame as usize % 2];
                    renderer
                        .render(&View { time: f64::from(frame) / 60.0, quality, ..first })
                        .unwrap();
                }
                ALLOCATIONS.0.load(Relaxed) - before
            };
            // A kernel is set up on first use, which for contacts is some frames in.
            play(0..20);
            assert_eq!(play(20..26), 0, "{name} on {device}");
        }
    }
}
