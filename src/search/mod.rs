//! Which move to play.

mod blind;
mod budget;
mod cache;
mod catalogue;
mod expectimax;
mod lookahead;
mod minimax;
mod neat;
mod random;
mod rollout;
mod with_tables;

use std::{num::NonZeroUsize, ops::RangeInclusive, path::PathBuf, time::Duration};

pub use blind::{LONGEST_BURST, Unseen};
pub use catalogue::{Listing, Needs, Parts, STRATEGIES};
#[cfg(feature = "internals")]
pub use expectimax::Expectimax;
pub use neat::{Brain, Link, Node};
pub use rollout::RolloutSettings;
pub use with_tables::WithTables;

use crate::{
    eval,
    game::{Bitboard, Board, Direction, SpawnOdds},
};

/// A way to pick moves.
pub trait Strategy: Send {
    /// Values every legal move.
    fn analyse(&mut self, board: Board) -> Analysis;

    /// The same for a board that comes only with some chance, at a fraction of the cost. It is no move made.
    fn analyse_briefly(&mut self, board: Board, _chance: f64) -> Analysis {
        self.analyse(board)
    }

    /// Changes the odds that later searches assume.
    fn assume_odds(&mut self, _odds: &SpawnOdds) {}

    /// Something else has spent this long on the next move, which counts towards the mean.
    fn charge(&mut self, _time: Duration) {}

    /// Something else chose a move, and so left its time to later ones.
    fn note_move_made(&mut self) {}
}

/// A strategy's verdict on one position.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Analysis {
    /// In the order of [`Direction::ALL`]; `None` for an illegal move.
    pub values: [Option<f32>; 4],
    #[serde(flatten)]
    pub basis: Basis,
    /// What losing for certain costs, in the units of `values`.
    #[serde(skip)]
    pub loss: f32,
}

/// Where values come from, and so what they mean.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    /// A search of this many own moves. Values are in the strategy's or its evaluator's own units.
    Depth(u8),
    /// The endgame table of this name. Values are chances of making its target.
    Table(&'static str),
}

impl Analysis {
    /// `value` gets each legal move and the board after it.
    fn of_moves(board: Bitboard, depth: u8, loss: f32, mut value: impl FnMut(Direction, Bitboard) -> f32) -> Self {
        let afters = board.slides();
        let values = Direction::ALL.map(|direction| {
            Some(afters[direction as usize]).filter(|&after| after != board).map(|after| value(direction, after))
        });
        Self { values, basis: Basis::Depth(depth), loss }
    }

    pub fn value(&self, direction: Direction) -> Option<f32> {
        self.values[direction as usize]
    }

    /// What a legal move adds to the chance of losing, beyond the best move.
    pub fn risk(&self, direction: Direction) -> Option<f32> {
        Some((self.value(self.best()?)? - self.value(direction)?) / self.loss)
    }

    /// `None` only when no move is legal. The first of equals wins.
    pub fn best(&self) -> Option<Direction> {
        let valued = Direction::ALL.into_iter().filter_map(|direction| Some((direction, self.value(direction)?)));
        valued.rev().max_by(|a, b| a.1.total_cmp(&b.1)).map(|(direction, _)| direction)
    }
}

/// How hard to think about a move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effort {
    /// Look this many own moves ahead. The result is reproducible.
    Depth(u8),
    /// Deepen so that moves take this long on average.
    MeanTime(Duration),
}

/// `[search]`, `[rollout]` and `[weighted_random]` in config.toml.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub strategy: Listing,
    pub evaluator: eval::Listing,
    /// `None` for the one in the user's data folder.
    pub model: Option<PathBuf>,
    pub tables: bool,
    pub effort: Effort,
    /// `None` for all cores.
    pub threads: Option<NonZeroUsize>,
    /// Spawns less likely than this are searched one move less deep.
    pub prune_below: f64,
    /// A move is not searched if it looks worse than another's result by more than this.
    pub prune_margin: f32,
    pub rollout: RolloutSettings,
    /// In the order of [`Direction::ALL`].
    pub direction_weights: [f32; 4],
}

impl Settings {
    /// For a search that branches on the spawns.
    pub const DEEPEST_TREE: u8 = 12;
    pub const MOVE_TIMES_MS: RangeInclusive<f64> = 0.001..=60_000.0;
    pub const THREADS: RangeInclusive<usize> = 0..=256;

    pub fn thread_count(&self) -> usize {
        self.threads.or(std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get)
    }
}

/// The default parts, on one thread.
#[cfg(test)]
fn test_parts(effort: Effort) -> Parts {
    use std::sync::{Arc, LazyLock};

    use crate::{config::Config, eval::Heuristic};
    static DEFAULTS: LazyLock<Parts> = LazyLock::new(|| {
        let Config { search, spawns, heuristic, .. } = Config::default();
        let evaluator = eval::Loaded::Heuristic(Arc::new(Heuristic::new(&heuristic)));
        Parts { settings: search, odds: spawns, evaluator, brain: None, stop: Default::default() }
    });
    Parts {
        settings: Settings { effort, threads: NonZeroUsize::new(1), ..DEFAULTS.settings.clone() },
        ..DEFAULTS.clone()
    }
}

/// The default player with no tables.
#[cfg(test)]
pub fn test_player(depth: u8) -> Box<dyn Strategy> {
    expectimax::build(&test_parts(Effort::Depth(depth)))
}
