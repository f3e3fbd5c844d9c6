//! The interface of every strategy, and the analysis that it returns.

use std::time::Duration;

use crate::game::{Bitboard, Board, BoardSize, Direction, SpawnOdds};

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

    /// Credits the time budget with a move that was chosen outside this strategy, so that later
    /// moves may use its time.
    fn record_move(&mut self) {}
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

/// The value of each move in one position; higher is better.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct MoveAnalysis {
    /// In the order of [`Direction::ALL`]; `None` for an illegal move.
    pub values: [Option<f32>; 4],
    #[serde(flatten)]
    pub basis: ValueSource,
    /// The cost of a certain loss, in the units of `values`.
    #[serde(skip)]
    pub loss: f32,
}

/// Where values come from, and so what they mean.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ValueSource {
    /// A search of this many moves. Values are in the strategy's or its evaluator's own units.
    Depth(u8),
    /// Expectimax on the risk network, about this many moves deep. Values are minus the risk of
    /// losing soon.
    #[serde(rename = "depth")]
    Risk(u8),
    /// The endgame table of this name, or the 3x3 solution for a target tile. Values are the
    /// chances of making the target.
    Table(&'static str),
    /// The solution of this name. Values are the points still to come with perfect play.
    #[serde(rename = "table")]
    Points(&'static str),
}

impl ValueSource {
    /// Whether the values were looked up, in an endgame table or a solution, rather than searched.
    pub fn is_table(self) -> bool {
        matches!(self, Self::Table(_) | Self::Points(_))
    }
}

impl MoveAnalysis {
    /// Values each legal move by calling `value` with its direction and its afterstate.
    pub(super) fn from_moves(
        board: Bitboard,
        depth: u8,
        loss: f32,
        mut value: impl FnMut(Direction, Bitboard) -> f32,
    ) -> Self {
        let afterstates = board.afterstates();
        let values = Direction::ALL.map(|direction| {
            let after = afterstates[direction as usize];
            (after != board).then(|| value(direction, after))
        });
        Self {
            values,
            basis: ValueSource::Depth(depth),
            loss,
        }
    }

    /// `None` for an illegal move.
    pub fn value(&self, direction: Direction) -> Option<f32> {
        self.values[direction as usize]
    }

    /// How much this move adds to the chance of losing, compared with the best move. `None` for an
    /// illegal move.
    pub fn risk(&self, direction: Direction) -> Option<f32> {
        Some((self.value(self.best_move()?)? - self.value(direction)?) / self.loss)
    }

    /// The two highest values, highest first. An illegal move counts as [`f32::MIN`].
    pub(super) fn top_two(&self) -> [f32; 2] {
        let mut values = self.values.map(|value| value.unwrap_or(f32::MIN));
        values.sort_by(|a, b| b.total_cmp(a));
        [values[0], values[1]]
    }

    /// The move with the highest value; a tie goes to the first in [`Direction::ALL`]. `None` only
    /// when no move is legal.
    pub fn best_move(&self) -> Option<Direction> {
        Direction::ALL
            .into_iter()
            .filter_map(|direction| Some((direction, self.value(direction)?)))
            .rev()
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(direction, _)| direction)
    }
}
