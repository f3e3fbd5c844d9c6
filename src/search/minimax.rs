//! Minimax with alpha-beta: the spawn plays against us.

use std::sync::Arc;

use super::{
    Analysis, Effort, Parts, Strategy,
    budget::{Budget, Stopwatch},
    kind::DEEPEST_TREE,
};
use crate::{
    eval::{Evaluator, MoveEvals, cost_of_losing},
    game::{Bitboard, Board, SpawnOdds, Tile},
    stop::CancelToken,
};

struct Minimax {
    evaluator: Arc<dyn Evaluator>,
    spawns: Vec<Tile>,
    deepest: u8,
    budget: Option<Budget>,
    /// Of the move under way.
    stopwatch: Stopwatch,
    stop: CancelToken,
}

pub fn build(parts: &Parts) -> Box<dyn Strategy> {
    let (deepest, budget) = match parts.settings.effort {
        Effort::Depth(depth) => (depth, None),
        Effort::MeanTime(mean) => (DEEPEST_TREE, Some(Budget::new(mean, Budget::USUAL_SETTLING_MOVES))),
    };
    let (evaluator, stop) = (parts.evaluator.to_dyn(), parts.stop.clone());
    let mut minimax =
        Minimax { evaluator, spawns: Vec::new(), deepest, budget, stopwatch: Stopwatch::start(true), stop };
    minimax.assume_odds(&parts.odds);
    Box::new(minimax)
}

/// `depth` counts the own moves still to come. A value is exact between `alpha` and `beta`, and
/// beyond them only a bound.
impl Minimax {
    fn is_interrupted(&self) -> bool {
        self.stop.is_cancelled() || self.budget.as_ref().is_some_and(|budget| self.stopwatch.is_past(budget.ceiling()))
    }

    fn worst_spawn(&self, after: Bitboard, depth: u8, alpha: f32, beta: f32) -> f32 {
        let mut worst = f32::INFINITY;
        for board in self.spawns.iter().flat_map(|&tile| after.spawns(tile)) {
            worst = worst.min(self.best_move(board, depth, alpha, beta.min(worst)));
            // An interrupted search is thrown away, so any value will do.
            if worst <= alpha || depth >= 3 && self.is_interrupted() {
                break;
            }
        }
        worst
    }

    fn best_move(&self, board: Bitboard, depth: u8, alpha: f32, beta: f32) -> f32 {
        let (mut glance, mut best) = (MoveEvals::new(board, &*self.evaluator), MoveEvals::ILLEGAL);
        match glance.best().1 {
            MoveEvals::ILLEGAL => return self.evaluator.terminal_value(board),
            looks if depth == 1 => return looks,
            _ => {}
        }
        // The best-looking move first, which makes for the most cuts.
        while let (next, looks) = glance.best()
            && looks != MoveEvals::ILLEGAL
            && best < beta
        {
            glance.values[next] = MoveEvals::ILLEGAL;
            best = best.max(self.worst_spawn(glance.afterstates[next], depth - 1, alpha.max(best), beta));
        }
        best
    }
}

impl Strategy for Minimax {
    fn analyse(&mut self, board: Board) -> Analysis {
        let (packed, stopwatch) = (Bitboard::pack(board), Stopwatch::start(true));
        let loss = cost_of_losing(&*self.evaluator, packed);
        self.stopwatch = stopwatch;
        let mut analysis = Analysis::of_moves(packed, 1, loss, |_, after| self.evaluator.value(after));
        for depth in (2..=self.deepest).filter(|&depth| self.budget.is_some() || depth == self.deepest) {
            // Each move gets the whole window, so that all four values are exact.
            let value = |_, after| self.worst_spawn(after, depth - 1, f32::NEG_INFINITY, f32::INFINITY);
            let deeper = Analysis::of_moves(packed, depth, loss, value);
            if self.is_interrupted() {
                break;
            }
            analysis = deeper;
            if self.budget.as_ref().is_some_and(|budget| !budget.allows_deeper(stopwatch.elapsed(), 1.0)) {
                break;
            }
        }
        if let Some(budget) = &mut self.budget {
            budget.charge(stopwatch.elapsed());
            budget.earn();
        }
        analysis
    }

    fn assume_odds(&mut self, odds: &SpawnOdds) {
        self.spawns = odds.iter().map(|(tile, _)| tile).collect();
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::{prop_assert_eq, proptest};

    use super::*;
    use crate::{game::any_board, search::test_parts};

    /// The definition, on the exact board, with no cuts.
    fn plain(evaluator: &dyn Evaluator, after: Board, depth: u8) -> f32 {
        if depth == 0 {
            return evaluator.value(Bitboard::pack(after));
        }
        let best = |board: Board| {
            let values = board.legal_moves().map(|(_, slide)| plain(evaluator, slide.after, depth - 1));
            values.reduce(f32::max).unwrap_or_else(|| evaluator.terminal_value(Bitboard::pack(board)))
        };
        let boards = after.empty_cells().flat_map(|cell| [Tile::TWO, Tile::FOUR].map(|tile| after.with(cell, tile)));
        boards.map(best).fold(f32::INFINITY, f32::min)
    }

    proptest! {
        #![proptest_config(crate::seeded_cases(40))]

        #[test]
        fn alpha_beta_gives_the_values_of_plain_minimax(board in any_board(9), depth in 1..=4u8) {
            let parts = test_parts(Effort::Depth(depth));
            let analysis = build(&parts).analyse(board);
            for (direction, slide) in board.legal_moves() {
                prop_assert_eq!(analysis.value(direction), Some(plain(&*parts.evaluator.to_dyn(), slide.after, depth - 1)));
            }
        }
    }
}
