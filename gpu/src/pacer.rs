//! Cuts long work into launches that a desktop's GPU watchdog lets finish.

use crate::{Gpu, Result};
use std::ops::Range;
use std::time::Instant;

/// Watchdogs allow about two seconds, which leaves room for a part that costs 100 times more.
const TARGET_SECONDS: f64 = 0.02;
/// Slices are multiples of this, so that they end on a whole work group.
const GRAIN: usize = 1024;
/// The first launch of work whose speed is unknown, in samples.
const FIRST_WORK: f64 = 16_384.0;
/// Timing a launch stalls the queue, so work that fits one launch is timed only now and then.
const UNTIMED_RUNS: u32 = 63;

/// Learns how much work fits in one launch.
pub(crate) struct Pacer {
    work_per_launch: f64,
    untimed_runs: u32,
}

impl Default for Pacer {
    fn default() -> Self {
        Self { work_per_launch: FIRST_WORK, untimed_runs: 0 }
    }
}

impl Pacer {
    /// Calls `launch` on consecutive ranges that cover `items`, each of which takes `samples`.
    pub fn run(
        &mut self,
        gpu: &Gpu,
        items: usize,
        samples: u32,
        mut launch: impl FnMut(Range<usize>) -> Result<()>,
    ) -> Result<()> {
        if self.untimed_runs > 0 && self.slice(samples) >= items {
            self.untimed_runs -= 1;
            return launch(0..items);
        }
        self.untimed_runs = UNTIMED_RUNS;
        let mut start = 0;
        while start < items {
            let end = items.min(start + self.slice(samples));
            let began = Instant::now();
            launch(start..end)?;
            gpu.finish()?;
            self.learn((end - start) as f64 * f64::from(samples), began.elapsed().as_secs_f64());
            start = end;
        }
        Ok(())
    }

    fn slice(&self, samples: u32) -> usize {
        ((self.work_per_launch / f64::from(samples)) as usize)
            .clamp(1, 1 << 28)
            .next_multiple_of(GRAIN)
    }

    fn learn(&mut self, work: f64, seconds: f64) {
        // Growth is gradual, because the cheap sky often comes before the costly ground.
        let limit = self.work_per_launch.max(work * 4.0);
        let fitting = work * TARGET_SECONDS / seconds.max(1e-9);
        // A short last slice is mostly overhead, and says nothing unless it ran over.
        if seconds > TARGET_SECONDS || fitting > self.work_per_launch {
            self.work_per_launch = fitting.min(limit);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn launches_settle_at_the_target_time_whatever_the_speed() {
        for seconds_per_sample in [1e-10, 1e-8, 1e-6] {
            let mut pacer = Pacer::default();
            let mut seconds = 0.0;
            for _ in 0..20 {
                let work = pacer.slice(4) as f64 * 4.0;
                seconds = work * seconds_per_sample + 1e-5;
                assert!(seconds < 2.0 * TARGET_SECONDS);
                pacer.learn(work, seconds);
            }
            assert!(seconds > 0.5 * TARGET_SECONDS);
        }
    }

    #[test]
    fn a_slow_launch_shrinks_the_next_at_once() {
        let mut pacer = Pacer { work_per_launch: 1e7, untimed_runs: 0 };
        pacer.learn(1e7, 50.0 * TARGET_SECONDS);
        assert!(pacer.slice(1) < 210_000);
    }
}
