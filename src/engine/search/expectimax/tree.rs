//! The interface between iterative deepening and the trees that it searches.

use std::time::Duration;

use crate::{
    engine::search::{MoveAnalysis, ValueSource, WeightsRole, budget::Stopwatch},
    game::{Bitboard, Board, Direction, SpawnOdds, Symmetry},
    util::cancel::CancelToken,
};

/// The value of each move, in the order of [`Direction::ALL`]; `None` for an illegal move.
pub type MoveValues = [Option<f32>; 4];

/// A game tree with its evaluator and its transposition table. A value depends only on the board
/// and the depth, never on the path to it.
pub trait GameTree: Send + Sync {
    /// Its representation of the board after a move.
    type Afterstate: Sync;

    /// For the time budget: saving the mean time of this many moves lets later moves search e times
    /// as long.
    const HORIZON_MOVES: f64;

    /// What the values of a search of this depth mean.
    fn value_source(depth: u8) -> ValueSource;

    /// Generates the root moves and their static evaluations. It cannot be interrupted, so there is
    /// always a move to play.
    fn root(&self, board: Board) -> SearchRoot<Self::Afterstate>;

    /// Values each root move at `depth`, which is at least 2. `None` if the pass was interrupted.
    fn search_root(
        &self,
        root: &SearchRoot<Self::Afterstate>,
        depth: u8,
        pass: SearchPass,
    ) -> Option<MoveValues>;

    /// The multiple of the mean move time that this position deserves. `searched` is the result of
    /// the latest completed iteration.
    fn urgency(board: Board, static_analysis: &MoveAnalysis, searched: &MoveAnalysis) -> f64;

    /// Whether an endgame table holds this afterstate, so that a deeper search gains little.
    fn is_in_table(&self, _after: &Self::Afterstate) -> bool {
        false
    }

    /// Changes the spawn odds, and clears the values that depend on them.
    fn set_spawn_odds(&mut self, odds: &SpawnOdds);
}

/// The position to be searched.
pub struct SearchRoot<After = Bitboard> {
    pub board: Board,
    /// The board after each legal move, in the orientation that the search uses. The order is that
    /// of [`Direction::ALL`] on `board` itself.
    pub afterstates: [Option<After>; 4],
    /// The moves' static evaluations.
    pub static_analysis: MoveAnalysis,
}

impl SearchRoot {
    /// A 4x4 root that is searched in the orientation that `symmetry` gives. `loss` is as in
    /// [`MoveAnalysis`].
    pub fn new<T: GameTree>(
        board: Board,
        symmetry: Symmetry,
        loss: f32,
        static_eval: impl Fn(Bitboard) -> f32,
    ) -> Self {
        let packed = Bitboard::pack(symmetry.apply_to_board(board));
        let oriented_afterstates = packed.afterstates();
        let afterstates = Direction::ALL.map(|direction| {
            Some(oriented_afterstates[symmetry.apply_to_direction(direction) as usize])
                .filter(|&after| after != packed)
        });
        let values = afterstates.map(|after| after.map(&static_eval));
        Self {
            board,
            afterstates,
            static_analysis: MoveAnalysis {
                values,
                basis: T::value_source(1),
                loss,
                weights: WeightsRole::Unused,
            },
        }
    }
}

/// How one iteration runs, and when it must stop.
#[derive(Clone, Copy)]
pub struct SearchPass<'a> {
    pub cancel: &'a CancelToken,
    /// The move's stopwatch and its hard limit; `None` for an untimed search.
    pub deadline: Option<(Stopwatch, Duration)>,
    /// Root splitting: whether to share the first spawns among the threads of the current pool.
    pub is_parallel: bool,
}

impl SearchPass<'_> {
    /// Whether the search was cancelled or has passed its deadline.
    pub fn is_interrupted(&self) -> bool {
        self.cancel.is_cancelled()
            || self
                .deadline
                .is_some_and(|(stopwatch, limit)| stopwatch.is_past(limit))
    }
}
