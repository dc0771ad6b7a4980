//! Repeated timing, and its statistics.

use anyhow::Result;
use std::time::{Duration, Instant};

const MOST_SAMPLES: usize = 2000;

/// The times of repeated runs, in milliseconds, from the least.
#[derive(Clone, Debug)]
pub struct Timings(Vec<f64>);

impl Timings {
    /// Sorts measured times; there must be at least one.
    pub fn new(mut milliseconds: Vec<f64>) -> Self {
        milliseconds.sort_by(f64::total_cmp);
        Self(milliseconds)
    }

    /// Warms up for a fifth of `budget`, at least once, then repeats `work` until the budget is
    /// spent, at least three times.
    pub fn measure(budget: Duration, mut work: impl FnMut() -> Result<()>) -> Result<Self> {
        work()?;
        let began = Instant::now();
        while began.elapsed() < budget / 5 {
            work()?;
        }
        let mut samples = Vec::new();
        while samples.len() < 3 || (began.elapsed() < budget && samples.len() < MOST_SAMPLES) {
            let start = Instant::now();
            work()?;
            samples.push(start.elapsed().as_secs_f64() * 1e3);
        }
        Ok(Self::new(samples))
    }

    /// The time that this share of the runs kept within, interpolated.
    pub fn quantile(&self, share: f64) -> f64 {
        let place = share * (self.0.len() - 1) as f64;
        let (below, above) = (self.0[place.floor() as usize], self.0[place.ceil() as usize]);
        below + (above - below) * place.fract()
    }

    /// The middle time.
    pub fn median(&self) -> f64 {
        self.quantile(0.5)
    }

    /// The mean time.
    pub fn mean(&self) -> f64 {
        self.0.iter().sum::<f64>() / self.0.len() as f64
    }

    /// The number of runs.
    pub fn count(&self) -> usize {
        self.0.len()
    }
}
