//! Static evaluation: the value of a position with no search. Start at [`Evaluator`].
//!
//! `heuristic` is the user's weights, and `risk` the network that vetoes their moves. `mlp` and
//! `ntuple` run models that the user has trained. `registry` lists them all by name.
//!
//! Evaluators value *afterstates*: boards just after a move, before the new tile spawns.

mod heuristic;
mod mlp;
mod ntuple;
mod registry;
pub mod risk;

pub use heuristic::{AnySizeHeuristic, HeuristicEvaluator, HeuristicTerm, HeuristicWeights};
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
/// The lower limit of [`cost_of_losing`]. Differences in value are divided by that cost, so it must
/// stay positive even if the `loss` weight is 0.
const MIN_COST_OF_LOSING: f32 = 1.0;

/// A static evaluation function for 4x4 boards. Higher values are better.
pub trait Evaluator: Send + Sync {
    /// The value of an afterstate.
    fn value(&self, board: Bitboard) -> f32;

    /// The value of a board with no legal move.
    fn terminal_value(&self, board: Bitboard) -> f32;

    /// Places `spawn` in each empty cell of `after` in turn, and calls `visit` with the evaluated
    /// moves of that board. The search spends most of its time here, so an evaluator may override
    /// this with a faster way to compute the same numbers.
    #[inline]
    fn evaluate_spawns(&self, after: Bitboard, spawn: Tile, mut visit: impl FnMut(MoveEvals))
    where
        Self: Sized,
    {
        after
            .spawns(spawn)
            .for_each(|board| visit(MoveEvals::new(board, self)));
    }
}

/// How much lower this board's value would be if the game were lost.
pub fn cost_of_losing(evaluator: &(impl Evaluator + ?Sized), board: Bitboard) -> f32 {
    (evaluator.value(board) - evaluator.terminal_value(board)).max(MIN_COST_OF_LOSING)
}

/// The symmetry under which `value`, a function that favours one corner, rates `board` highest.
///
/// Large tiles may have settled in another corner, by accident or in a game that the user began.
/// They are left there, and the board is evaluated in another orientation instead.
pub fn best_orientation(board: Board, value: impl Fn(Board) -> f32) -> Symmetry {
    if board.max_tile() < MIN_REORIENT_TILE {
        return Symmetry::IDENTITY;
    }
    // `max_by` returns the last of equal values, so reversing makes the identity win a tie.
    Symmetry::preserving(board.size())
        .rev()
        .map(|symmetry| (symmetry, value(symmetry.apply_to_board(board))))
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .map_or(Symmetry::IDENTITY, |(symmetry, _)| symmetry)
}

/// The four moves of a board with their static values, in the order of
/// [`Direction::ALL`](crate::game::Direction::ALL).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MoveEvals {
    /// For an illegal move, the unchanged board.
    pub afterstates: [Bitboard; 4],
    /// [`MoveEvals::ILLEGAL`] for an illegal move.
    pub values: [f32; 4],
}

impl MoveEvals {
    /// The value of an illegal move, which is below that of any legal one.
    pub const ILLEGAL: f32 = f32::NEG_INFINITY;

    #[inline]
    pub fn new(board: Bitboard, evaluator: &(impl Evaluator + ?Sized)) -> Self {
        Self::from_fn(board, |after| evaluator.value(after))
    }

    /// Calls `value` with the afterstate of each legal move.
    #[inline]
    pub fn from_fn(board: Bitboard, mut value: impl FnMut(Bitboard) -> f32) -> Self {
        let afterstates = board.afterstates();
        Self {
            afterstates,
            values: afterstates.map(|after| {
                if after == board {
                    Self::ILLEGAL
                } else {
                    value(after)
                }
            }),
        }
    }

    /// The index and value of the best move; the first wins a tie. It is branch-free, to avoid
    /// mispredictions.
    #[inline]
    pub fn best(&self) -> (usize, f32) {
        let [a, b, c, d] = self.values;
        let best = fast_max(fast_max(a, b), fast_max(c, d));
        // Bit `i` is set if move `i` is best. Bit 3 is always set, since it is the last choice.
        let best_bits =
            u32::from(a == best) | u32::from(b == best) << 1 | u32::from(c == best) << 2 | 8;
        (best_bits.trailing_zeros() as usize, best)
    }
}
