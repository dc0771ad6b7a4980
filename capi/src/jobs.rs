//! The host's job system as an executor.

use ghostlight_core::{Cpu, Executor};
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// The host's job system. Where a call takes one, null means the calling thread. Results never
/// depend on it.
#[repr(C)]
pub struct Jobs {
    /// How many calls `run` can make at the same time.
    pub threads: usize,
    /// Calls `work(data)` `count` times, on any threads, and returns when every call has returned.
    /// The calls never wait for each other, so making them one after another is correct too.
    pub run: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            count: usize,
            work: unsafe extern "C" fn(data: *mut c_void),
            data: *mut c_void,
        ),
    >,
    /// Handed to `run`.
    pub user: *mut c_void,
}

// SAFETY: the core calls `run` only on the thread that called it.
unsafe impl Sync for Jobs {}

struct Task<'a> {
    worker: &'a (dyn Fn() + Sync),
    panicked: AtomicBool,
}

unsafe extern "C" fn work(data: *mut c_void) {
    // SAFETY: `data` is the task below, which outlives the host's `run`.
    let task = unsafe { &*data.cast::<Task<'_>>() };
    task.panicked.fetch_or(catch_unwind(AssertUnwindSafe(task.worker)).is_err(), Relaxed);
}

impl Executor for Jobs {
    fn threads(&self) -> usize {
        self.threads.clamp(1, 4096)
    }

    fn run(&self, count: usize, worker: &(dyn Fn() + Sync)) {
        let Some(run) = self.run else { return worker() };
        let task = Task { worker, panicked: AtomicBool::new(false) };
        // SAFETY: the host keeps the contract of `Jobs::run`.
        unsafe { run(self.user, count, work, (&raw const task).cast_mut().cast()) };
        if task.panicked.into_inner() {
            resume_unwind(Box::new(()));
        }
    }
}

pub(crate) fn cpu(jobs: Option<&Jobs>) -> Cpu<'_> {
    jobs.map_or_else(Cpu::serial, |jobs| Cpu::new(jobs))
}
