//! Minimax with alpha-beta: the spawn plays against us.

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

struct Minimax {
    evaluator: Arc<dyn Evaluator>,
    spawns: Vec<Tile>,
    max_depth: u8,
    budget: Option<TimeBudget>,
    /// Of the move under way.
    stopwatch: Stopwatch,
    cancel: CancelToken,
}

pub fn build(parts: &SearchContext) -> Box<dyn Strategy> {
    let (deepest, budget) = match parts.settings.effort {
        SearchEffort::Depth(depth) => (depth, None),
        SearchEffort::MeanTime(mean) => (
            MAX_TREE_DEPTH,
            Some(TimeBudget::new(mean, TimeBudget::DEFAULT_HORIZON_MOVES)),
        ),
    };
    let (evaluator, stop) = (parts.evaluator.to_dyn(), parts.cancel.clone());
    let mut minimax = Minimax {
        evaluator,
        spawns: Vec::new(),
        max_depth: deepest,
        budget,
        stopwatch: Stopwatch::start(true),
        cancel: stop,
    };
    minimax.set_spawn_odds(&parts.odds);
    Box::new(minimax)
}

/// `depth` counts the own moves still to come. A value is exact between `alpha` and `beta`, and
/// beyond them only a bound.
impl Minimax {
    fn is_interrupted(&self) -> bool {
        self.cancel.is_cancelled()
            || self
                .budget
                .as_ref()
                .is_some_and(|budget| self.stopwatch.is_past(budget.hard_limit()))
    }

    fn min_node(&self, after: Bitboard, depth: u8, alpha: f32, beta: f32) -> f32 {
        let mut worst = f32::INFINITY;
        for board in self.spawns.iter().flat_map(|&tile| after.spawns(tile)) {
            worst = worst.min(self.max_node(board, depth, alpha, beta.min(worst)));
            // An interrupted search is thrown away, so any value will do.
            if worst <= alpha || depth >= 3 && self.is_interrupted() {
                break;
            }
        }
        worst
    }

    fn max_node(&self, board: Bitboard, depth: u8, alpha: f32, beta: f32) -> f32 {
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
            best =
                best.max(self.min_node(glance.afterstates[next], depth - 1, alpha.max(best), beta));
        }
        best
    }
}

impl Strategy for Minimax {
    fn analyse(&mut self, board: Board) -> MoveAnalysis {
        let (packed, stopwatch) = (Bitboard::pack(board), Stopwatch::start(true));
        let loss = cost_of_losing(&*self.evaluator, packed);
        self.stopwatch = stopwatch;
        let mut analysis =
            MoveAnalysis::from_moves(packed, 1, loss, |_, after| self.evaluator.value(after));
        for depth in
            (2..=self.max_depth).filter(|&depth| self.budget.is_some() || depth == self.max_depth)
        {
            // Each move gets the whole window, so that all four values are exact.
            let value =
                |_, after| self.min_node(after, depth - 1, f32::NEG_INFINITY, f32::INFINITY);
            let deeper = MoveAnalysis::from_moves(packed, depth, loss, value);
            if self.is_interrupted() {
                break;
            }
            analysis = deeper;
            if self
                .budget
                .as_ref()
                .is_some_and(|budget| !budget.allows_deeper(stopwatch.elapsed(), 1.0))
            {
                break;
            }
        }
        if let Some(budget) = &mut self.budget {
            budget.charge(stopwatch.elapsed());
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

    /// The definition, on the exact board, with no cuts.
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
            let parts = test_context(SearchEffort::Depth(depth));
            let analysis = build(&parts).analyse(board);
            for (direction, slide) in board.legal_moves() {
                prop_assert_eq!(analysis.value(direction), Some(plain_minimax(&*parts.evaluator.to_dyn(), slide.after, depth - 1)));
            }
        }
    }
}
