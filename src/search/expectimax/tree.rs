//! What expectimax needs of a way to walk the game tree.

use std::time::Duration;

use crate::{
    game::{Bitboard, Board, Direction, SpawnOdds, Symmetry},
    search::{Analysis, Basis, budget::Stopwatch},
    stop::CancelToken,
};

/// A value for each of [`Direction::ALL`] that is legal.
pub type Values = [Option<f32>; 4];

/// A game tree with its evaluator and its transposition table. A value depends only on the board and the depth.
pub trait GameTree: Send + Sync {
    /// The form in which it holds a board after a move.
    type After: Sync;

    /// Saving the mean time of this many moves lets later ones think e times as long.
    const SETTLING_MOVES: f64;

    /// What the values of a search of this depth mean.
    fn basis(depth: u8) -> Basis;

    /// It cannot be interrupted, so there is always an answer.
    fn root(&self, board: Board) -> Root<Self::After>;

    /// For a depth of at least 2. `None` if the pass was interrupted.
    fn values(&self, root: &Root<Self::After>, depth: u8, pass: Pass) -> Option<Values>;

    /// How much of the usual time a position deserves. `glance` has the moves' values without a
    /// search, and `searched` those so far.
    fn urgency(board: Board, glance: &Analysis, searched: &Analysis) -> f64;

    fn assume_odds(&mut self, odds: &SpawnOdds);
}

/// The position to be searched.
pub struct Root<After = Bitboard> {
    pub board: Board,
    /// The board after each legal move.
    pub afters: [Option<After>; 4],
    /// Their values with no search.
    pub glance: Analysis,
}

impl Root {
    /// The search sees the board turned by `turn`. `loss` is as in [`Analysis`].
    pub fn new<T: GameTree>(board: Board, turn: Symmetry, loss: f32, value: impl Fn(Bitboard) -> f32) -> Self {
        let packed = Bitboard::pack(turn.apply_to_board(board));
        let slides = packed.afterstates();
        let afters = Direction::ALL.map(|direction| {
            Some(slides[turn.apply_to_direction(direction) as usize]).filter(|&after| after != packed)
        });
        let values = afters.map(|after| after.map(&value));
        Self { board, afters, glance: Analysis { values, basis: T::basis(1), loss } }
    }
}

/// The terms of one pass over the tree.
#[derive(Clone, Copy)]
pub struct Pass<'a> {
    pub stop: &'a CancelToken,
    pub deadline: Option<(Stopwatch, Duration)>,
    /// Whether to share the first spawns among the threads of the current pool.
    pub is_parallel: bool,
}

impl Pass<'_> {
    pub fn is_interrupted(&self) -> bool {
        self.stop.is_cancelled() || self.deadline.is_some_and(|(stopwatch, limit)| stopwatch.is_past(limit))
    }
}
