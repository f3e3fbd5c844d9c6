//! Time management: how long a timed search may keep deepening.

use std::time::{Duration, Instant};

use cpu_time::ThreadTime;

/// The effective branching factor: roughly how many times longer a search takes when it goes one
/// move deeper.
const TIME_GROWTH_PER_DEPTH: f64 = 4.0;
/// No move takes longer than this many times the mean.
const HARD_LIMIT_FACTOR: u32 = 50;
/// The cap on urgency, which is the factor by which a position's soft time limit exceeds the mean.
const MAX_URGENCY: f64 = 30.0;
/// The most time that can be saved up, in horizons (see `TimeBudget::horizon_moves`). Without a
/// cap, a run of forced moves would lengthen the searches for a long time afterwards.
const MAX_SURPLUS_HORIZONS: f64 = 3.0;
/// The most time that can be owed, in horizons. Without a cap, a stall of the machine would shorten
/// the searches for a long time afterwards. It must exceed the natural logarithm of
/// [`MAX_URGENCY`], so that the debt can outweigh any urgency.
const MAX_DEBT_HORIZONS: f64 = 5.0;
/// Play is much weaker below this depth, so the usual one-move reduction of a speculative search
/// does not go below it.
const MIN_RELIABLE_DEPTH: u8 = 4;
/// A board less likely than this is searched one move less deep.
const UNLIKELY_BOARD_CHANCE: f64 = 0.03;
/// Depth 1 is the static evaluation, so this is the shallowest real search.
const MIN_SPECULATIVE_DEPTH: u8 = 2;
/// About how many searches the moving average of the depth spans. With fewer, one unusual position
/// sways the speculative depth; with more, it is slow to follow the game.
const DEPTH_AVERAGE_SEARCHES: f64 = 16.0;

/// Times a move. A single-threaded search is timed by its thread's CPU time, so that other work on
/// the machine slows its play but does not weaken it.
#[derive(Clone, Copy)]
pub struct Stopwatch {
    wall: Instant,
    /// The thread's CPU time at the start; `None` to use the wall clock.
    thread_cpu: Option<Duration>,
}

impl Stopwatch {
    /// A single-threaded stopwatch must be read on the thread that started it.
    pub fn start(is_single_threaded: bool) -> Self {
        // Windows counts a thread's time in steps of 15 ms, which is too coarse.
        Self {
            wall: Instant::now(),
            thread_cpu: (is_single_threaded && cfg!(unix)).then(|| ThreadTime::now().as_duration()),
        }
    }

    pub fn elapsed(&self) -> Duration {
        match self.thread_cpu {
            Some(start) => ThreadTime::now().as_duration() - start,
            None => self.wall.elapsed(),
        }
    }

    /// Whether more than `limit` has elapsed. The wall clock is checked first, because it is
    /// cheaper to read and never behind the CPU time.
    pub fn is_past(&self, limit: Duration) -> bool {
        self.wall.elapsed() > limit && self.elapsed() > limit
    }
}

/// Keeps the mean time per move on target, although depth comes in coarse steps: time that one move
/// leaves unspent is available to later ones.
pub struct TimeBudget {
    mean: Duration,
    /// Saving the mean time of this many moves (one horizon) lets later moves search e times as
    /// long.
    horizon_moves: f64,
    /// Negative when the moves so far have overspent.
    saved_seconds: f64,
    /// An exponential moving average of the depths that recent searches completed.
    mean_depth: f64,
}

impl TimeBudget {
    /// Long enough to span a stretch of obvious moves, which leave their time to later ones.
    pub const DEFAULT_HORIZON_MOVES: f64 = 300.0;

    pub fn new(mean: Duration, horizon_moves: f64) -> Self {
        Self {
            mean,
            horizon_moves,
            saved_seconds: 0.0,
            mean_depth: MIN_RELIABLE_DEPTH.into(),
        }
    }

    /// The time after which a search is aborted, even in the middle of an iteration.
    pub fn hard_limit(&self) -> Duration {
        self.mean * HARD_LIMIT_FACTOR
    }

    /// The soft limit: whether another iteration is expected to fit, after `spent` on this move.
    /// `urgency` scales the limit, and is 1 for an ordinary position.
    pub fn allows_deeper(&self, spent: Duration, urgency: f64) -> bool {
        let mean = self.mean.as_secs_f64();
        let savings_factor = (self.saved_seconds / mean / self.horizon_moves).exp();
        spent.as_secs_f64() * TIME_GROWTH_PER_DEPTH
            < mean * urgency.min(MAX_URGENCY) * savings_factor
    }

    /// Records the depth that a full search completed, for [`Self::speculative_depth`].
    pub fn record_depth(&mut self, depth: u8) {
        self.mean_depth += (f64::from(depth) - self.mean_depth) / DEPTH_AVERAGE_SEARCHES;
    }

    /// The depth for a board that will only arise with probability `chance`. It is the depth that a
    /// full search usually reaches below its first spawn, so the values are already in the
    /// transposition table. A share of the time would not work instead: it leaves some boards far
    /// shallower, and moves chosen that way lose games.
    pub fn speculative_depth(&self, chance: f64) -> u8 {
        let usual = self.mean_depth.round() as u8;
        let depth = (usual - 1).max(usual.min(MIN_RELIABLE_DEPTH));
        (depth - u8::from(chance < UNLIKELY_BOARD_CHANCE)).max(MIN_SPECULATIVE_DEPTH)
    }

    /// Deducts `spent`, up to the hard limit, from the savings.
    pub fn charge(&mut self, spent: Duration) {
        self.saved_seconds -= spent.min(self.hard_limit()).as_secs_f64();
    }

    /// Adds the mean time to the savings. Call it once for each move made.
    pub fn credit_move(&mut self) {
        let mean = self.mean.as_secs_f64();
        let horizon_seconds = self.horizon_moves * mean;
        self.saved_seconds = (self.saved_seconds + mean).clamp(
            -MAX_DEBT_HORIZONS * horizon_seconds,
            MAX_SURPLUS_HORIZONS * horizon_seconds,
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[cfg(unix)]
    #[test]
    fn idle_time_does_not_cut_a_single_threaded_search_short() {
        let [single_threaded, parallel] = [true, false].map(Stopwatch::start);
        let limit = Duration::from_millis(100);
        std::thread::sleep(2 * limit);
        assert_eq!(
            [single_threaded.is_past(limit), parallel.is_past(limit)],
            [false, true]
        );
    }

    #[test]
    fn a_speculative_search_keeps_up_with_the_usual_depth() {
        for (usual, expected) in [(2, [2, 2]), (4, [4, 3]), (5, [4, 3]), (8, [7, 6])] {
            let mut budget =
                TimeBudget::new(Duration::from_millis(1), TimeBudget::DEFAULT_HORIZON_MOVES);
            for _ in 0..100 {
                budget.record_depth(usual);
            }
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
