//! Minimax with alpha-beta pruning, which treats the spawn as an opponent.

use std::sync::Arc;

use super::{
    MoveAnalysis, SearchContext, SearchEffort, Strategy,
    budget::{Stopwatch, TimeBudget},
    kind::MAX_TREE_DEPTH,
};
use crate::{
    engine::eval::{Evaluator, MoveEvals, cost_of_losing},
    game::{Bitboard, Board, SpawnOdds, Tile},
    util::cancel::CancelToken,
};

/// A search checks for interruption only with at least this depth left. Lower, it would read the
/// clock too often; higher, it would overrun its hard limit by more.
const MIN_CLOCK_CHECK_DEPTH: u8 = 3;

/// Fail-soft alpha-beta: a node's value is exact between `alpha` and `beta`, and only a bound
/// outside them. `depth` counts the moves still to be made.
struct Minimax {
    evaluator: Arc<dyn Evaluator>,
    /// The tiles that can spawn. Their odds do not matter here.
    spawns: Vec<Tile>,
    max_depth: u8,
    /// `None` for a search of fixed depth.
    budget: Option<TimeBudget>,
    /// Times the current move.
    stopwatch: Stopwatch,
    cancel: CancelToken,
}

/// Builds minimax on the context's evaluator.
pub fn build(context: &SearchContext) -> Box<dyn Strategy> {
    let (max_depth, budget) = match context.settings.effort {
        SearchEffort::Depth(depth) => (depth, None),
        SearchEffort::MeanTime(mean) => (
            MAX_TREE_DEPTH,
            Some(TimeBudget::new(mean, TimeBudget::DEFAULT_HORIZON_MOVES)),
        ),
    };
    let mut minimax = Minimax {
        evaluator: context.evaluator.to_dyn(),
        spawns: Vec::new(),
        max_depth,
        budget,
        stopwatch: Stopwatch::start(true),
        cancel: context.cancel.clone(),
    };
    minimax.set_spawn_odds(&context.odds);
    Box::new(minimax)
}

impl Minimax {
    /// Whether the search was cancelled or has passed its hard time limit.
    fn is_interrupted(&self) -> bool {
        self.cancel.is_cancelled()
            || self
                .budget
                .as_ref()
                .is_some_and(|budget| self.stopwatch.is_past(budget.hard_limit()))
    }

    /// The value of the worst spawn on `after`.
    fn min_node(&self, after: Bitboard, depth: u8, alpha: f32, beta: f32) -> f32 {
        let mut worst = f32::INFINITY;
        for board in self.spawns.iter().flat_map(|&tile| after.spawns(tile)) {
            worst = worst.min(self.max_node(board, depth, alpha, beta.min(worst)));
            // Alpha cutoff, or an aborted search, whose value is discarded.
            if worst <= alpha || depth >= MIN_CLOCK_CHECK_DEPTH && self.is_interrupted() {
                break;
            }
        }
        worst
    }

    /// The value of the best move on `board`.
    fn max_node(&self, board: Bitboard, depth: u8, alpha: f32, beta: f32) -> f32 {
        // Step 1. Static evaluation, which is the result at a terminal node or a leaf.
        let mut evals = MoveEvals::new(board, &*self.evaluator);
        match evals.best().1 {
            MoveEvals::ILLEGAL => return self.evaluator.terminal_value(board),
            static_eval if depth == 1 => return static_eval,
            _ => {}
        }
        // Step 2. Search the moves until a beta cutoff. Move ordering is by static evaluation, best
        // first, which gives the most cutoffs.
        let mut best = MoveEvals::ILLEGAL;
        while let (index, static_eval) = evals.best()
            && static_eval != MoveEvals::ILLEGAL
            && best < beta
        {
            // Mark the move as searched.
            evals.values[index] = MoveEvals::ILLEGAL;
            best =
                best.max(self.min_node(evals.afterstates[index], depth - 1, alpha.max(best), beta));
        }
        best
    }
}

impl Strategy for Minimax {
    fn analyse(&mut self, board: Board) -> MoveAnalysis {
        let packed = Bitboard::pack(board);
        self.stopwatch = Stopwatch::start(true);
        let loss = cost_of_losing(&*self.evaluator, packed);
        let mut analysis =
            MoveAnalysis::from_moves(packed, 1, loss, |_, after| self.evaluator.value(after));
        // Iterative deepening. An untimed search goes straight to its full depth.
        for depth in
            (2..=self.max_depth).filter(|&depth| self.budget.is_some() || depth == self.max_depth)
        {
            // Each root move gets the full window, so that all four values are exact.
            let deeper = MoveAnalysis::from_moves(packed, depth, loss, |_, after| {
                self.min_node(after, depth - 1, f32::NEG_INFINITY, f32::INFINITY)
            });
            if self.is_interrupted() {
                break;
            }
            analysis = deeper;
            if let Some(budget) = &self.budget
                && !budget.allows_deeper(self.stopwatch.elapsed(), 1.0)
            {
                break;
            }
        }
        if let Some(budget) = &mut self.budget {
            budget.charge(self.stopwatch.elapsed());
            budget.credit_move();
        }
        analysis
    }

    fn set_spawn_odds(&mut self, odds: &SpawnOdds) {
        self.spawns = odds.iter().map(|(tile, _)| tile).collect();
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::{prop_assert_eq, proptest};

    use super::*;
    use crate::{engine::search::test_context, game::any_board};

    /// Reference implementation: minimax on the exact board, with no pruning.
    fn plain_minimax(evaluator: &dyn Evaluator, after: Board, depth: u8) -> f32 {
        if depth == 0 {
            return evaluator.value(Bitboard::pack(after));
        }
        let best = |board: Board| {
            let values = board
                .legal_moves()
                .map(|(_, slide)| plain_minimax(evaluator, slide.after, depth - 1));
            values
                .reduce(f32::max)
                .unwrap_or_else(|| evaluator.terminal_value(Bitboard::pack(board)))
        };
        let boards = after
            .empty_cells()
            .flat_map(|cell| [Tile::TWO, Tile::FOUR].map(|tile| after.with(cell, tile)));
        boards.map(best).fold(f32::INFINITY, f32::min)
    }

    proptest! {
        #![proptest_config(crate::seeded_cases(40))]

        #[test]
        fn alpha_beta_gives_the_values_of_plain_minimax(board in any_board(9), depth in 1..=4u8) {
            let context = test_context(SearchEffort::Depth(depth));
            let analysis = build(&context).analyse(board);
            for (direction, slide) in board.legal_moves() {
                let expected = plain_minimax(&*context.evaluator.to_dyn(), slide.after, depth - 1);
                prop_assert_eq!(analysis.value(direction), Some(expected));
            }
        }
    }
}
