//! What a position is worth.

mod heuristic;

pub use heuristic::{Heuristic, Weights};

use crate::game::Bitboard;

/// A way to value boards; higher is better.
pub trait Evaluator: Send + Sync {
    /// The worth of a board just after a move, before its new tile.
    fn value(&self, board: Bitboard) -> f32;

    /// The worth of a board with no move left.
    fn lost(&self, board: Bitboard) -> f32;
}
