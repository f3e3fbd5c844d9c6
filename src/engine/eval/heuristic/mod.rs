//! The weighted rules of thumb of `[heuristic]` in config.toml, folded into one table a line.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod lines;
mod rules;
mod scaled;
#[cfg(test)]
mod tests;
mod weights;

use lines::LineValueTables;
use rules::tile_score;
pub use scaled::{HeuristicTerm, ScaledHeuristic};
pub use weights::HeuristicWeights;

use super::{Evaluator, MoveEvals};
use crate::game::{BitRow, Bitboard, BoardSize, Tile};

pub struct HeuristicEvaluator {
    lines: LineValueTables,
    corner: f32,
    loss: f32,
}

impl HeuristicEvaluator {
    pub fn new(weights: &HeuristicWeights) -> Self {
        let mut lines = LineValueTables(
            vec![[0.0; BitRow::COUNT]; 5]
                .try_into()
                .expect("five tables"),
        );
        let fitted = ScaledHeuristic::new(weights, BoardSize::CLASSIC);
        for line in BitRow::all() {
            let tiles = line.tiles();
            let anywhere = fitted.row_value(&tiles);
            for at in 0..BoardSize::CLASSIC.rows() {
                lines.0[at][line.index()] = anywhere + fitted.placed_row_value(at, &tiles);
            }
            lines.0[4][line.index()] = fitted.column_value(&tiles);
        }
        Self {
            lines,
            corner: weights["corner"],
            loss: weights["loss"],
        }
    }
}

impl Evaluator for HeuristicEvaluator {
    #[inline]
    fn value(&self, board: Bitboard) -> f32 {
        self.lines.sum(board.rows(), board.transposed().rows())
            + board.max_tile_in_corner().map_or(0.0, tile_score) * self.corner
    }

    fn terminal_value(&self, board: Bitboard) -> f32 {
        self.value(board) - self.loss
    }

    #[inline]
    fn evaluate_spawns(&self, after: Bitboard, spawn: Tile, mut each: impl FnMut(MoveEvals)) {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = crate::util::cpu_features::Avx2Token::detect() {
            return avx2::evaluate_spawns(avx2, (&self.lines, self.corner), after, spawn, each);
        }
        after
            .spawns(spawn)
            .for_each(|board| each(MoveEvals::new(board, self)));
    }
}
