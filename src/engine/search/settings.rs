//! What a config says about the search.

use std::{num::NonZeroUsize, ops::RangeInclusive, path::PathBuf, time::Duration};

use super::StrategyKind;
use crate::engine::eval;

/// How hard to think about a move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SearchEffort {
    /// Look this many own moves ahead. The result is reproducible.
    Depth(u8),
    /// Deepen so that moves take this long on average.
    MeanTime(Duration),
}

/// `[search]`, `[rollout]` and `[weighted_random]` in config.toml.
#[derive(Clone, Debug, PartialEq)]
pub struct SearchSettings {
    pub strategy: StrategyKind,
    pub evaluator: eval::EvaluatorChoice,
    /// `None` for the built-in risk network, or else for the model in the user's data folder.
    pub model: Option<PathBuf>,
    pub tables: bool,
    pub effort: SearchEffort,
    /// `None` for all cores.
    pub threads: Option<NonZeroUsize>,
    /// Whether expectimax turns the board to suit large tiles that have settled away from home.
    pub any_corner: bool,
    /// Spawns less likely than this are searched one move less deep.
    pub prune_below: f64,
    /// A move is not searched if it looks worse than another's result by more than this.
    pub prune_margin: f32,
    pub rollout: RolloutSettings,
    /// In the order of [`Direction::ALL`](crate::game::Direction::ALL).
    pub direction_weights: [f32; 4],
}

impl SearchSettings {
    pub const MOVE_TIME_RANGE_MS: RangeInclusive<f64> = 0.001..=60_000.0;
    pub const THREAD_RANGE: RangeInclusive<usize> = 0..=256;

    /// Never more than the cores: further threads would gain nothing, and each takes memory.
    pub fn thread_count(&self) -> usize {
        let cores = std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
        self.threads
            .map_or(cores, |threads| threads.min(cores))
            .get()
    }
}

/// What the rollout strategy values at the end of a continuation.
#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum RolloutGoal {
    Score,
    FewestTiles,
}

/// `[rollout]` in config.toml.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RolloutSettings {
    pub goal: RolloutGoal,
    /// Continuations for each move, where the search is not timed.
    pub tries: u32,
}
