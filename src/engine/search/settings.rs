//! The search's settings, as read from a config.

use std::{num::NonZeroUsize, ops::RangeInclusive, path::PathBuf, time::Duration};

use super::StrategyKind;
use crate::engine::eval;

/// The limit on the search for each move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SearchEffort {
    /// Search this many moves ahead. The result is reproducible.
    Depth(u8),
    /// Deepen iteratively, so that moves take this long on average.
    MeanTime(Duration),
}

/// `[search]`, `[rollout]` and `[weighted_random]` in config.toml.
#[derive(Clone, Debug, PartialEq)]
pub struct SearchSettings {
    pub strategy: StrategyKind,
    pub evaluator: eval::EvaluatorChoice,
    /// How much the weights' move may add to the cube root of the safest move's risk, before the
    /// network vetoes it. From 0 to 1, where nothing is vetoed.
    pub allowed_risk: f32,
    /// `None` for the built-in risk network, or else for the model in the user's data folder.
    pub model: Option<PathBuf>,
    /// Whether the risk network and its tables play the endgame alone, and 3x3 is played from its
    /// solution.
    pub tables: bool,
    pub effort: SearchEffort,
    /// `None` for all cores.
    pub threads: Option<NonZeroUsize>,
    /// Whether expectimax reorients the board when the large tiles have settled in a corner other
    /// than the one that the evaluator favours.
    pub any_corner: bool,
    /// Spawns less likely than this are searched one move less deep.
    pub prune_below: f64,
    /// The futility margin: a move is not searched if its static evaluation is below another move's
    /// searched value by more than this.
    pub prune_margin: f32,
    pub rollout: RolloutSettings,
    /// For the weighted-random strategy, in the order of
    /// [`Direction::ALL`](crate::game::Direction::ALL).
    pub direction_weights: [f32; 4],
}

impl SearchSettings {
    /// The mean move times that a user may ask for.
    pub const MOVE_TIME_RANGE_MS: RangeInclusive<f64> = 0.001..=60_000.0;
    /// The thread counts that a user may ask for; 0 means all cores.
    pub const THREAD_RANGE: RangeInclusive<usize> = 0..=256;

    /// Under the veto the weights look at most this many moves ahead. A deeper search would take
    /// much of a short move time from the network, which makes better use of it.
    const MAX_VETOABLE_DEPTH: u8 = 3;

    /// The settings for the search on the weights, when these are for the network that vetoes it.
    pub fn for_vetoable_weights(&self) -> Self {
        let depth = match self.effort {
            SearchEffort::Depth(depth) => depth.min(Self::MAX_VETOABLE_DEPTH),
            SearchEffort::MeanTime(_) => Self::MAX_VETOABLE_DEPTH,
        };
        Self {
            effort: SearchEffort::Depth(depth),
            threads: Some(NonZeroUsize::MIN),
            // The veto keeps the way home safe.
            any_corner: false,
            ..self.clone()
        }
    }

    /// The number of threads to search with. It is capped at the number of cores: further threads
    /// would gain nothing, and each takes memory.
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
    /// The number of playouts for each move, when the search is not timed.
    pub tries: u32,
}
