//! The weighted rules of thumb of `[heuristic]` in config.toml, folded into one table a line.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod fitted;
mod lines;
mod rules;
#[cfg(test)]
mod tests;
mod weights;

pub use fitted::{Fitted, Term};
use lines::Lines;
use rules::size;
pub use weights::Weights;

use super::{Evaluator, Glance};
use crate::game::{BitRow, Bitboard, BoardSize, Tile};

pub struct Heuristic {
    lines: Lines,
    corner: f32,
    loss: f32,
}

impl Heuristic {
    pub fn new(weights: &Weights) -> Self {
        let mut lines = Lines(vec![[0.0; BitRow::COUNT]; 5].try_into().expect("five tables"));
        let fitted = Fitted::new(weights, BoardSize::CLASSIC);
        for line in BitRow::all() {
            let tiles = line.tiles();
            let anywhere = fitted.of_row(&tiles);
            for at in 0..BoardSize::CLASSIC.rows() {
                lines.0[at][line.index()] = anywhere + fitted.of_placed_row(at, &tiles);
            }
            lines.0[4][line.index()] = fitted.of_column(&tiles);
        }
        Self { lines, corner: weights["corner"], loss: weights["loss"] }
    }
}

impl Evaluator for Heuristic {
    #[inline]
    fn value(&self, board: Bitboard) -> f32 {
        self.lines.sum(board.rows(), board.transposed().rows())
            + board.max_tile_in_corner().map_or(0.0, size) * self.corner
    }

    fn lost(&self, board: Bitboard) -> f32 {
        self.value(board) - self.loss
    }

    #[inline]
    fn glance_at(&self, after: Bitboard, spawn: Tile, mut each: impl FnMut(Glance)) {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = crate::processor::Avx2Token::detect() {
            return avx2::glance_at(avx2, (&self.lines, self.corner), after, spawn, each);
        }
        after.spawns(spawn).for_each(|board| each(Glance::at(board, self)));
    }
}
