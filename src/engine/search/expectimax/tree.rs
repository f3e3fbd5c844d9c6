//! What expectimax needs of a way to walk the game tree.

use std::time::Duration;

use crate::{
    engine::search::{MoveAnalysis, ValueSource, budget::Stopwatch},
    game::{Bitboard, Board, Direction, SpawnOdds, Symmetry},
    util::cancel::CancelToken,
};

/// A value for each of [`Direction::ALL`] that is legal.
pub type MoveValues = [Option<f32>; 4];

/// A game tree with its evaluator and its transposition table. A value depends only on the board and the depth.
pub trait GameTree: Send + Sync {
    /// The form in which it holds a board after a move.
    type Afterstate: Sync;

    /// Saving the mean time of this many moves lets later ones think e times as long.
    const HORIZON_MOVES: f64;

    /// What the values of a search of this depth mean.
    fn value_source(depth: u8) -> ValueSource;

    /// It cannot be interrupted, so there is always an answer.
    fn root(&self, board: Board) -> SearchRoot<Self::Afterstate>;

    /// For a depth of at least 2. `None` if the pass was interrupted.
    fn search_root(
        &self,
        root: &SearchRoot<Self::Afterstate>,
        depth: u8,
        pass: SearchPass,
    ) -> Option<MoveValues>;

    /// How much of the usual time a position deserves. `glance` has the moves' values without a
    /// search, and `searched` those so far.
    fn urgency(board: Board, glance: &MoveAnalysis, searched: &MoveAnalysis) -> f64;

    fn set_spawn_odds(&mut self, odds: &SpawnOdds);
}

/// The position to be searched.
pub struct SearchRoot<After = Bitboard> {
    pub board: Board,
    /// The board after each legal move.
    pub afterstates: [Option<After>; 4],
    /// Their values with no search.
    pub static_analysis: MoveAnalysis,
}

impl SearchRoot {
    /// The search sees the board turned by `turn`. `loss` is as in [`MoveAnalysis`].
    pub fn new<T: GameTree>(
        board: Board,
        turn: Symmetry,
        loss: f32,
        value: impl Fn(Bitboard) -> f32,
    ) -> Self {
        let packed = Bitboard::pack(turn.apply_to_board(board));
        let slides = packed.afterstates();
        let afters = Direction::ALL.map(|direction| {
            Some(slides[turn.apply_to_direction(direction) as usize])
                .filter(|&after| after != packed)
        });
        let values = afters.map(|after| after.map(&value));
        Self {
            board,
            afterstates: afters,
            static_analysis: MoveAnalysis {
                values,
                basis: T::value_source(1),
                loss,
            },
        }
    }
}

/// The terms of one pass over the tree.
#[derive(Clone, Copy)]
pub struct SearchPass<'a> {
    pub cancel: &'a CancelToken,
    pub deadline: Option<(Stopwatch, Duration)>,
    /// Whether to share the first spawns among the threads of the current pool.
    pub is_parallel: bool,
}

impl SearchPass<'_> {
    pub fn is_interrupted(&self) -> bool {
        self.cancel.is_cancelled()
            || self
                .deadline
                .is_some_and(|(stopwatch, limit)| stopwatch.is_past(limit))
    }
}
