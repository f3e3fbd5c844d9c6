//! What a position is worth.

mod heuristic;
mod mlp;
mod ntuple;
mod registry;
pub mod risk;

pub use heuristic::{HeuristicEvaluator, HeuristicTerm, HeuristicWeights, ScaledHeuristic};
pub use mlp::{MlpEvaluator, MlpNetwork, output_scale};
pub use ntuple::{NtupleFeatures, NtupleNetwork, NtuplePatterns};
pub use registry::{
    EVALUATORS, EvaluatorChoice, EvaluatorSource, EvaluatorSpec, HEURISTIC, LoadedEvaluator, RISK,
};

use crate::{
    game::{Bitboard, Board, Symmetry, Tile},
    nn::vectors::fast_max,
};

/// From this tile on, moving the large tiles to another corner is too risky.
const MIN_REORIENT_TILE: Tile = Tile::from_rank(10);

/// A way to value boards; higher is better.
pub trait Evaluator: Send + Sync {
    /// The worth of a board just after a move, before its new tile.
    fn value(&self, board: Bitboard) -> f32;

    /// The worth of a board with no move left.
    fn terminal_value(&self, board: Bitboard) -> f32;

    /// Gives `each` the moves on `after` with `spawn` in each empty cell in turn. The search spends
    /// its time here, so an evaluator may have a faster way to the same numbers.
    #[inline]
    fn evaluate_spawns(&self, after: Bitboard, spawn: Tile, mut each: impl FnMut(MoveEvals))
    where
        Self: Sized,
    {
        after
            .spawns(spawn)
            .for_each(|board| each(MoveEvals::new(board, self)));
    }
}

/// What a certain loss takes from this board's value.
pub fn cost_of_losing(evaluator: &(impl Evaluator + ?Sized), board: Bitboard) -> f32 {
    (evaluator.value(board) - evaluator.terminal_value(board)).max(1.0)
}

/// How to turn a board for a `value` that favours one corner. Large tiles that have settled in another, by
/// accident or in a game that the user began, are left there, and the board is turned instead.
pub fn best_orientation(board: Board, value: impl Fn(Board) -> f32) -> Symmetry {
    if board.max_tile() < MIN_REORIENT_TILE {
        return Symmetry::IDENTITY;
    }
    // The last of equals wins, which is the identity.
    let valued = Symmetry::preserving(board.size())
        .rev()
        .map(|turn| (turn, value(turn.apply_to_board(board))));
    valued
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .map_or(Symmetry::IDENTITY, |(turn, _)| turn)
}

/// The moves on a board and their values with no search, in the order of
/// [`Direction::ALL`](crate::game::Direction::ALL).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MoveEvals {
    /// An illegal move gives the board itself.
    pub afterstates: [Bitboard; 4],
    /// [`MoveEvals::ILLEGAL`] for an illegal move.
    pub values: [f32; 4],
}

impl MoveEvals {
    pub const ILLEGAL: f32 = f32::NEG_INFINITY;

    #[inline]
    pub fn new(board: Bitboard, evaluator: &(impl Evaluator + ?Sized)) -> Self {
        Self::from_fn(board, |after| evaluator.value(after))
    }

    /// `value` gets the board after each legal move.
    #[inline]
    pub fn from_fn(board: Bitboard, mut value: impl FnMut(Bitboard) -> f32) -> Self {
        let afters = board.afterstates();
        Self {
            afterstates: afters,
            values: afters.map(|after| {
                if after == board {
                    Self::ILLEGAL
                } else {
                    value(after)
                }
            }),
        }
    }

    /// The highest value and its place; the first of equals wins. It has no branch to mispredict.
    #[inline]
    pub fn best(&self) -> (usize, f32) {
        let [a, b, c, d] = self.values;
        let best = fast_max(fast_max(a, b), fast_max(c, d));
        let places =
            u32::from(a == best) | u32::from(b == best) << 1 | u32::from(c == best) << 2 | 8;
        (places.trailing_zeros() as usize, best)
    }
}
