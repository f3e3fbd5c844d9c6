//! Perfect play on 3x3, from its exact solution.

use std::sync::Arc;

use super::{MoveAnalysis, Strategy, ValueSource, WeightsRole};
use crate::{
    engine::{
        endgame::is_compatible_with_odds,
        solver::{ExactSolver, SolverObjective},
    },
    game::{Board, SpawnOdds},
};

/// The name in a [`ValueSource::Table`] of the solution that plays for a tile.
pub const SOLUTION_FOR_A_TILE: &str = "3x3-tile";

/// Plays by the exact solution. It uses `fallback` until the solution is available, and wherever
/// the solution has no answer.
pub struct SolverStrategy {
    solver: Arc<ExactSolver>,
    fallback: Box<dyn Strategy>,
    /// Whether the game's spawn odds are compatible with those that the solution assumes.
    odds_match: bool,
}

impl SolverStrategy {
    pub fn new(solver: Arc<ExactSolver>, fallback: Box<dyn Strategy>) -> Self {
        Self {
            solver,
            fallback,
            odds_match: true,
        }
    }

    /// `None` if the fallback must decide.
    fn solved_analysis(&self, board: Board) -> Option<MoveAnalysis> {
        let values = self
            .solver
            .solution()
            .filter(|_| self.odds_match)?
            .move_values(board)?;
        let best = values.into_iter().flatten().fold(0.0, f32::max);
        match self.solver.objective() {
            SolverObjective::Score => Some(MoveAnalysis {
                values,
                basis: ValueSource::Points("3x3"),
                loss: (best + board.implied_score() as f32).max(1.0),
                weights: WeightsRole::Unused,
            }),
            // Once the target tile is out of reach, the solution rates all moves equally.
            SolverObjective::Tile(_) => (best > 0.0).then_some(MoveAnalysis {
                values,
                basis: ValueSource::Table(SOLUTION_FOR_A_TILE),
                loss: best,
                weights: WeightsRole::Unused,
            }),
        }
    }
}

impl Strategy for SolverStrategy {
    fn analyse(&mut self, board: Board) -> MoveAnalysis {
        self.solved_analysis(board)
            .unwrap_or_else(|| self.fallback.analyse(board))
    }

    fn analyse_speculatively(&mut self, board: Board, chance: f64) -> MoveAnalysis {
        self.solved_analysis(board)
            .unwrap_or_else(|| self.fallback.analyse_speculatively(board, chance))
    }

    fn set_spawn_odds(&mut self, odds: &SpawnOdds) {
        self.odds_match = is_compatible_with_odds(self.solver.four_chance(), odds);
        self.fallback.set_spawn_odds(odds);
    }
}
