use std::time::{Duration, Instant};

use cpu_time::ThreadTime;

/// Roughly how much longer a search takes when it goes one move deeper.
const TIME_GROWTH_PER_DEPTH: f64 = 4.0;
/// No move takes longer than this many times the mean.
const HARD_LIMIT_FACTOR: u32 = 50;
/// No position is more urgent than this.
const MAX_URGENCY: f64 = 30.0;
/// In settling times. The debt must be able to grow until it outweighs any urgency.
const MAX_SURPLUS_HORIZONS: f64 = 3.0;
const MAX_DEBT_HORIZONS: f64 = 5.0;
/// Below this depth play is so much weaker that a brief search gives up none of the usual one.
const MIN_RELIABLE_DEPTH: u8 = 4;
/// A board less likely than this is searched one move less deep.
const UNLIKELY_BOARD_CHANCE: f64 = 0.03;

/// Times a move. A lone thread goes by its own CPU time, so that other work on the machine
/// slows its play but does not weaken it.
#[derive(Clone, Copy)]
pub struct Stopwatch {
    wall: Instant,
    thread_cpu: Option<Duration>,
}

impl Stopwatch {
    pub fn start(is_alone: bool) -> Self {
        // Windows counts a thread's time in steps of 15 ms.
        Self {
            wall: Instant::now(),
            thread_cpu: (is_alone && cfg!(unix)).then(|| ThreadTime::now().as_duration()),
        }
    }

    pub fn elapsed(&self) -> Duration {
        self.thread_cpu.map_or_else(
            || self.wall.elapsed(),
            |began| ThreadTime::now().as_duration() - began,
        )
    }

    /// The wall clock is asked first: it is quicker to read, and never behind.
    pub fn is_past(&self, limit: Duration) -> bool {
        self.wall.elapsed() > limit && self.elapsed() > limit
    }
}

/// Keeps the mean time of a move on target although depth comes in coarse steps:
/// what one move leaves unspent, later ones may use.
pub struct TimeBudget {
    mean: Duration,
    /// Saving the mean time of this many moves lets later ones think e times as long.
    horizon_moves: f64,
    saved_seconds: f64,
    /// A running mean over the latest searches.
    mean_depth: f64,
}

impl TimeBudget {
    /// It spans the stretches that the tables play for next to nothing.
    pub const DEFAULT_HORIZON_MOVES: f64 = 300.0;

    pub fn new(mean: Duration, settling_moves: f64) -> Self {
        Self {
            mean,
            horizon_moves: settling_moves,
            saved_seconds: 0.0,
            mean_depth: MIN_RELIABLE_DEPTH.into(),
        }
    }

    /// When a search is abandoned, even halfway.
    pub fn hard_limit(&self) -> Duration {
        self.mean * HARD_LIMIT_FACTOR
    }

    pub fn allows_deeper(&self, spent: Duration, urgency: f64) -> bool {
        let mean = self.mean.as_secs_f64();
        let wealth = (self.saved_seconds / mean / self.horizon_moves).exp();
        spent.as_secs_f64() * TIME_GROWTH_PER_DEPTH < mean * urgency.min(MAX_URGENCY) * wealth
    }

    pub fn record_depth(&mut self, depth: u8) {
        self.mean_depth += (f64::from(depth) - self.mean_depth) / 16.0;
    }

    /// For a board that comes only with this `chance`: as deep as a whole search usually gets below
    /// its first spawn, so that the values are in the cache. A share of the time would not do,
    /// since it leaves some boards far shallower, and a move chosen so loses games.
    pub fn speculative_depth(&self, chance: f64) -> u8 {
        let usual = self.mean_depth.round() as u8;
        ((usual - 1).max(usual.min(MIN_RELIABLE_DEPTH)) - u8::from(chance < UNLIKELY_BOARD_CHANCE))
            .max(2)
    }

    pub fn charge(&mut self, spent: Duration) {
        self.saved_seconds -= spent.min(self.hard_limit()).as_secs_f64();
    }

    /// Each move made brings in the mean time.
    pub fn credit_move(&mut self) {
        let mean = self.mean.as_secs_f64();
        // Bounded, so that neither a stall of the machine nor a run of forced moves is felt for long.
        let settling = self.horizon_moves * mean;
        self.saved_seconds = (self.saved_seconds + mean).clamp(
            -MAX_DEBT_HORIZONS * settling,
            MAX_SURPLUS_HORIZONS * settling,
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[cfg(unix)]
    #[test]
    fn time_spent_waiting_for_the_processor_does_not_cut_a_lone_search_short() {
        let ([alone, shared], limit) = (
            [true, false].map(Stopwatch::start),
            Duration::from_millis(100),
        );
        std::thread::sleep(2 * limit);
        assert_eq!([alone.is_past(limit), shared.is_past(limit)], [false, true]);
    }

    #[test]
    fn a_brief_search_keeps_up_with_the_usual_depth() {
        for (usual, expected) in [(2, [2, 2]), (4, [4, 3]), (5, [4, 3]), (8, [7, 6])] {
            let mut budget =
                TimeBudget::new(Duration::from_millis(1), TimeBudget::DEFAULT_HORIZON_MOVES);
            (0..100).for_each(|_| budget.record_depth(usual));
            assert_eq!(
                [0.2, 0.01].map(|chance| budget.speculative_depth(chance)),
                expected
            );
        }
    }

    #[test]
    fn the_mean_is_met_whatever_a_step_of_depth_costs_and_however_urgent_the_moves() {
        for (growth, urgency, tolerance) in [
            (2, 1.0, 0.5),
            (4, 1.0, 0.5),
            (9, 1.0, 0.5),
            (4, 1000.0, 1.5),
        ] {
            let mut budget =
                TimeBudget::new(Duration::from_millis(1), TimeBudget::DEFAULT_HORIZON_MOVES);
            let mut total = Duration::ZERO;
            for index in 0..20_000 {
                let mut spent = Duration::from_micros(1 + index % 7);
                while budget.allows_deeper(spent, urgency) {
                    spent *= growth;
                }
                budget.charge(spent);
                budget.credit_move();
                total += spent;
            }
            assert!(
                (total.as_secs_f64() - 20.0).abs() < tolerance,
                "growth {growth}: {total:?}"
            );
        }
    }
}
