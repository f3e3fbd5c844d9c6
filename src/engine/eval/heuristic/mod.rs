//! The heuristic evaluator: the sum of the weighted rules under `[heuristic]` in config.toml.
//!
//! Start at `rules`, which has the formulas. `weights` holds the user's settings, and `scaled`
//! applies them to a board of any size. For 4x4, [`HeuristicEvaluator`] precomputes the value of
//! every line into the tables of `lines`, and `avx2` evaluates four moves at once.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod lines;
mod rules;
mod scaled;
#[cfg(test)]
mod tests;
mod weights;

use lines::{COLUMN_TABLE, LineValueTables};
use rules::tile_score;
pub use scaled::{AnySizeHeuristic, HeuristicTerm};
pub use weights::HeuristicWeights;

use super::{Evaluator, MoveEvals};
use crate::game::{BitRow, Bitboard, BoardSize, Tile};

/// The heuristic for 4x4 boards, as eight table look-ups and the corner rule.
pub struct HeuristicEvaluator {
    lines: LineValueTables,
    corner_weight: f32,
    loss_weight: f32,
}

impl HeuristicEvaluator {
    pub fn new(weights: &HeuristicWeights) -> Self {
        let mut lines = LineValueTables(bytemuck::zeroed_box());
        let scaled = AnySizeHeuristic::new(weights, BoardSize::CLASSIC);
        for line in BitRow::all() {
            let tiles = line.tiles();
            let in_any_row = scaled.row_value(&tiles);
            for row in 0..BoardSize::CLASSIC.rows() {
                lines.0[row][line.index()] = in_any_row + scaled.placed_row_value(row, &tiles);
            }
            lines.0[COLUMN_TABLE][line.index()] = scaled.column_value(&tiles);
        }
        Self {
            lines,
            corner_weight: weights["corner"],
            loss_weight: weights["loss"],
        }
    }
}

impl Evaluator for HeuristicEvaluator {
    #[inline]
    fn value(&self, board: Bitboard) -> f32 {
        self.lines.sum(board.rows(), board.transposed().rows())
            + board.max_tile_in_corner().map_or(0.0, tile_score) * self.corner_weight
    }

    fn terminal_value(&self, board: Bitboard) -> f32 {
        self.value(board) - self.loss_weight
    }

    #[inline]
    fn evaluate_spawns(&self, after: Bitboard, spawn: Tile, mut visit: impl FnMut(MoveEvals)) {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = crate::util::cpu_features::Avx2Token::detect() {
            return avx2::evaluate_spawns(
                avx2,
                &self.lines,
                self.corner_weight,
                after,
                spawn,
                visit,
            );
        }
        after
            .spawns(spawn)
            .for_each(|board| visit(MoveEvals::new(board, self)));
    }
}
