//! What every strategy does, and what it answers.

use std::time::Duration;

use crate::game::{Bitboard, Board, BoardSize, Direction, SpawnOdds};

/// A way to pick moves.
pub trait Strategy: Send {
    /// Whether its settings can play a board of this size. Ask before giving it one.
    fn check_size(&self, _size: BoardSize) -> Result<(), UnsupportedSizeError> {
        Ok(())
    }

    /// Values every legal move.
    fn analyse(&mut self, board: Board) -> MoveAnalysis;

    /// The same for a board that comes only with some chance, at a fraction of the cost. It is no move made.
    fn analyse_speculatively(&mut self, board: Board, _chance: f64) -> MoveAnalysis {
        self.analyse(board)
    }

    /// Changes the odds that later searches assume.
    fn set_spawn_odds(&mut self, _odds: &SpawnOdds) {}

    /// Something else has spent this long on the next move, which counts towards the mean.
    fn charge_time(&mut self, _time: Duration) {}

    /// Something else chose a move, and so left its time to later ones.
    fn record_move(&mut self) {}
}

/// The settings name something that knows only the classic board.
#[derive(Debug, thiserror::Error)]
#[error("the {kind} {name} plays only 4x4, and this board is {size}; use --{kind} {alternative}")]
pub struct UnsupportedSizeError {
    pub(super) kind: &'static str,
    pub(super) name: String,
    pub(super) size: BoardSize,
    pub(super) alternative: &'static str,
}

/// A strategy's verdict on one position.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct MoveAnalysis {
    /// In the order of [`Direction::ALL`]; `None` for an illegal move.
    pub values: [Option<f32>; 4],
    #[serde(flatten)]
    pub basis: ValueSource,
    /// What losing for certain costs, in the units of `values`.
    #[serde(skip)]
    pub loss: f32,
}

/// Where values come from, and so what they mean.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ValueSource {
    /// A search of this many own moves. Values are in the strategy's or its evaluator's own units.
    Depth(u8),
    /// Expectimax on the risk network, about this many own moves deep. Values are minus the risk of losing soon.
    #[serde(rename = "depth")]
    Risk(u8),
    /// The endgame table of this name, or the solution of 3x3 for a tile. Values are chances of making its target.
    Table(&'static str),
    /// The solution of this name. Values are the points still to come with perfect play.
    #[serde(rename = "table")]
    Points(&'static str),
}

impl ValueSource {
    pub fn is_table(self) -> bool {
        matches!(self, Self::Table(_) | Self::Points(_))
    }
}

impl MoveAnalysis {
    /// `value` gets each legal move and the board after it.
    pub(super) fn from_moves(
        board: Bitboard,
        depth: u8,
        loss: f32,
        mut value: impl FnMut(Direction, Bitboard) -> f32,
    ) -> Self {
        let afters = board.afterstates();
        let values = Direction::ALL.map(|direction| {
            Some(afters[direction as usize])
                .filter(|&after| after != board)
                .map(|after| value(direction, after))
        });
        Self {
            values,
            basis: ValueSource::Depth(depth),
            loss,
        }
    }

    pub fn value(&self, direction: Direction) -> Option<f32> {
        self.values[direction as usize]
    }

    /// What a legal move adds to the chance of losing, beyond the best move.
    pub fn risk(&self, direction: Direction) -> Option<f32> {
        Some((self.value(self.best_move()?)? - self.value(direction)?) / self.loss)
    }

    /// The two highest values. A move that is lacking counts as [`f32::MIN`].
    pub(super) fn top_two(&self) -> [f32; 2] {
        let mut values = self.values.map(|value| value.unwrap_or(f32::MIN));
        values.sort_by(|a, b| b.total_cmp(a));
        [values[0], values[1]]
    }

    /// `None` only when no move is legal. The first of equals wins.
    pub fn best_move(&self) -> Option<Direction> {
        let valued = Direction::ALL
            .into_iter()
            .filter_map(|direction| Some((direction, self.value(direction)?)));
        valued
            .rev()
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(direction, _)| direction)
    }
}
