//! The interface of every strategy.

use std::time::Duration;

use super::MoveAnalysis;
use crate::game::{Board, BoardSize, SpawnOdds};

/// A way to pick moves.
pub trait Strategy: Send {
    /// Fails if this strategy cannot play a board of this size. Call it before [`Self::analyse`].
    fn check_size(&self, _size: BoardSize) -> Result<(), UnsupportedSizeError> {
        Ok(())
    }

    /// Values every legal move.
    fn analyse(&mut self, board: Board) -> MoveAnalysis;

    /// A much cheaper [`Self::analyse`], for a board that will only arise with probability
    /// `chance`. It does not count as a move for time management.
    fn analyse_speculatively(&mut self, board: Board, _chance: f64) -> MoveAnalysis {
        self.analyse(board)
    }

    /// Changes the odds that later searches assume.
    fn set_spawn_odds(&mut self, _odds: &SpawnOdds) {}

    /// Charges time that was spent on the next move outside this strategy to its time budget.
    fn charge_time(&mut self, _time: Duration) {}
}

/// The settings name a strategy or an evaluator that supports only 4x4 boards.
#[derive(Debug, thiserror::Error)]
#[error("the {kind} {name} plays only 4x4, and this board is {size}; use --{kind} {alternative}")]
pub struct UnsupportedSizeError {
    /// "strategy" or "evaluator", which is also the name of its flag.
    pub(super) kind: &'static str,
    pub(super) name: String,
    pub(super) size: BoardSize,
    /// A value for that flag that supports this size.
    pub(super) alternative: &'static str,
}
