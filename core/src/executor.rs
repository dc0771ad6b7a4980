//! How work reaches the caller's threads.

use spin::mutex::SpinMutex;

/// A source of threads, such as an engine's job system. Results never depend on it.
pub trait Executor: Sync {
    /// How many calls [`run`](Self::run) can make at the same time.
    fn threads(&self) -> usize;

    /// Calls `worker` `count` times, on any threads, and returns when every call has returned.
    ///
    /// The calls draw jobs from a shared queue and never wait for each other to finish, so
    /// making them one after another is correct too.
    fn run(&self, count: usize, worker: &(dyn Fn() + Sync));
}

/// Runs everything on the calling thread.
#[derive(Clone, Copy, Debug, Default)]
pub struct Serial;

impl Executor for Serial {
    fn threads(&self) -> usize {
        1
    }

    fn run(&self, count: usize, worker: &(dyn Fn() + Sync)) {
        (0..count).for_each(|_| worker());
    }
}

/// Runs on rayon's current pool. Called from one of that pool's threads, it does not allocate.
#[cfg(feature = "rayon")]
#[derive(Clone, Copy, Debug, Default)]
pub struct Rayon;

#[cfg(feature = "rayon")]
impl Executor for Rayon {
    fn threads(&self) -> usize {
        rayon::current_num_threads()
    }

    fn run(&self, count: usize, worker: &(dyn Fn() + Sync)) {
        if count <= 1 {
            return Serial.run(count, worker);
        }
        rayon::join(|| self.run(count / 2, worker), || self.run(count - count / 2, worker));
    }
}

/// Hands each of `jobs` to `work`, along with a state that each thread makes once.
pub(crate) fn for_each_with<J: Iterator + Send, State>(
    executor: &dyn Executor,
    jobs: J,
    new_state: impl Fn() -> State + Sync,
    work: impl Fn(&mut State, J::Item) + Sync,
) {
    let workers = executor.threads().min(jobs.size_hint().1.unwrap_or(usize::MAX));
    let queue: SpinMutex<J> = SpinMutex::new(jobs);
    let next = || queue.lock().next();
    let worker = || {
        let Some(first) = next() else { return };
        let mut state = new_state();
        for job in core::iter::once(first).chain(core::iter::from_fn(next)) {
            work(&mut state, job);
        }
    };
    if workers > 1 { executor.run(workers, &worker) } else { worker() }
}

/// Hands each of `jobs` to `work`.
pub(crate) fn for_each<J: Iterator + Send>(
    executor: &dyn Executor,
    jobs: J,
    work: impl Fn(J::Item) + Sync,
) {
    for_each_with(executor, jobs, || (), |(), job| work(job));
}
