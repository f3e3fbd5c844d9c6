//! Which move to play.

mod blind;
mod budget;
mod cache;
mod expectimax;
mod with_tables;

use std::{num::NonZeroUsize, ops::RangeInclusive, time::Duration};

pub use blind::{LONGEST_BURST, Unseen};
pub use expectimax::Expectimax;
pub use with_tables::WithTables;

use crate::game::{Board, Direction, SpawnOdds};

/// A way to pick moves.
pub trait Strategy: Send {
    /// Values every legal move.
    fn analyse(&mut self, board: Board) -> Analysis;

    /// The same for a board that may never come, at a fraction of the cost. It is no move made.
    fn analyse_briefly(&mut self, board: Board) -> Analysis;

    /// Changes the odds that later searches assume.
    fn assume_odds(&mut self, odds: &SpawnOdds);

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
    /// A search of this many own moves. Values are the evaluator's points.
    Depth(u8),
    /// The endgame table of this name. Values are chances of making its target.
    Table(&'static str),
}

impl Analysis {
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

/// `[search]` in config.toml.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub effort: Effort,
    /// `None` for all cores.
    pub threads: Option<NonZeroUsize>,
    /// Spawns less likely than this are searched one move less deep.
    pub prune_below: f64,
    /// A move is not searched if it looks worse than another's result by more than this.
    pub prune_margin: f32,
}

impl Settings {
    pub const DEPTHS: RangeInclusive<u8> = 1..=12;
    pub const MOVE_TIMES_MS: RangeInclusive<f64> = 0.001..=60_000.0;
    pub const THREADS: RangeInclusive<usize> = 0..=256;

    pub fn thread_count(&self) -> usize {
        self.threads.or(std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get)
    }
}

/// The default player with no tables, on one thread.
#[cfg(test)]
pub fn test_player(depth: u8) -> impl Strategy {
    use std::sync::{Arc, LazyLock};

    use crate::{config::Config, eval::Heuristic};
    static HEURISTIC: LazyLock<Arc<Heuristic>> =
        LazyLock::new(|| Arc::new(Heuristic::new(&Config::default().heuristic)));
    let config = Config::default();
    let settings = Settings { effort: Effort::Depth(depth), threads: NonZeroUsize::new(1), ..config.search };
    Expectimax::new(HEURISTIC.clone(), &config.spawns, &settings, Default::default())
}
