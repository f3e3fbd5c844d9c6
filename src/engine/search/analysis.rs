//! What a strategy makes of one position.

use crate::game::{Bitboard, Direction};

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
