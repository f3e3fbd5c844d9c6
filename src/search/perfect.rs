//! Plays 3x3 by its solution.

use std::sync::Arc;

use super::{Analysis, Basis, Strategy};
use crate::{
    endgame::is_compatible_with_odds,
    game::{Board, SpawnOdds},
    solver::{ExactSolver, SolverObjective},
};

/// It searches until the solution is there, and wherever that has no answer.
pub struct Perfect {
    solver: Arc<ExactSolver>,
    search: Box<dyn Strategy>,
    suits_odds: bool,
}

impl Perfect {
    pub fn new(solver: Arc<ExactSolver>, search: Box<dyn Strategy>) -> Self {
        Self { solver, search, suits_odds: true }
    }

    fn solved(&self, board: Board) -> Option<Analysis> {
        let values = self.solver.solution().filter(|_| self.suits_odds)?.move_values(board)?;
        let best = values.into_iter().flatten().fold(0.0, f32::max);
        match self.solver.objective() {
            SolverObjective::Score => Some(Analysis {
                values,
                basis: Basis::Points("3x3"),
                loss: (best + board.implied_score() as f32).max(1.0),
            }),
            // With no hope of the tile left, every move is alike to the solution.
            SolverObjective::Tile(_) => {
                (best > 0.0).then_some(Analysis { values, basis: Basis::Table("3x3-tile"), loss: best })
            }
        }
    }
}

impl Strategy for Perfect {
    fn analyse(&mut self, board: Board) -> Analysis {
        self.solved(board).unwrap_or_else(|| self.search.analyse(board))
    }

    fn analyse_briefly(&mut self, board: Board, chance: f64) -> Analysis {
        self.solved(board).unwrap_or_else(|| self.search.analyse_briefly(board, chance))
    }

    fn assume_odds(&mut self, odds: &SpawnOdds) {
        self.suits_odds = is_compatible_with_odds(self.solver.four_chance(), odds);
        self.search.assume_odds(odds);
    }
}
