//! Scene time, from the wall clock.

use std::time::Instant;

/// Time is measured from the last change of speed rather than summed over frames, so it does
/// not depend on the frame rate.
pub struct Clock {
    since: Instant,
    seconds_then: f64,
    speed: f64,
}

impl Clock {
    pub fn new(now: Instant) -> Self {
        Self { since: now, seconds_then: 0.0, speed: 0.0 }
    }

    /// The scene's time at `now`, from when on it runs at `speed`.
    pub fn tick(&mut self, now: Instant, speed: f64) -> f64 {
        let seconds = self.seconds_then + (now - self.since).as_secs_f64() * self.speed;
        if speed != self.speed {
            *self = Self { since: now, seconds_then: seconds, speed };
        }
        seconds
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::time::Duration;

    #[test]
    fn a_second_at_30_and_at_144_frames_reaches_the_same_time() {
        let start = Instant::now();
        let run = |rate: u32| {
            let mut clock = Clock::new(start);
            (0..=rate)
                .map(|frame| clock.tick(start + Duration::from_secs(1) * frame / rate, 1.7))
                .last()
        };
        assert_eq!(run(30), Some(1.7));
        assert_eq!(run(144), Some(1.7));
    }

    #[test]
    fn a_pause_holds_the_time_and_resumes_without_a_jump() {
        let start = Instant::now();
        let mut clock = Clock::new(start);
        let mut at = |seconds, speed| clock.tick(start + Duration::from_secs(seconds), speed);
        assert_eq!(
            [at(0, 1.0), at(1, 0.0), at(5, 0.0), at(6, 2.0), at(7, 2.0)],
            [0.0, 1.0, 1.0, 1.0, 3.0]
        );
    }
}
