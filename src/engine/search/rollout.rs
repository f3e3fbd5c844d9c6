//! Flat Monte Carlo search: values each move by the mean outcome of random playouts.

use arrayvec::ArrayVec;
use rand::{Rng, RngExt};

use super::{
    MoveAnalysis, SearchContext, SearchEffort, Strategy,
    budget::Stopwatch,
    random::rng_for,
    settings::{RolloutGoal, RolloutSettings},
};
use crate::{
    game::{Bitboard, Board, SpawnOdds},
    util::cancel::CancelToken,
};

/// With a fixed depth, plays `settings.tries` playouts of that length for each move. With a move
/// time, plays to the end of the game as often as the time allows.
struct RolloutStrategy {
    settings: RolloutSettings,
    effort: SearchEffort,
    odds: SpawnOdds,
    cancel: CancelToken,
}

/// Builds the rollout strategy, which needs no evaluator.
pub fn build(context: &SearchContext) -> Box<dyn Strategy> {
    Box::new(RolloutStrategy {
        settings: context.settings.rollout,
        effort: context.settings.effort,
        odds: context.odds.clone(),
        cancel: context.cancel.clone(),
    })
}

impl RolloutStrategy {
    /// The board after `moves` more random moves, or where the game ended.
    fn random_playout(&self, mut after: Bitboard, moves: u32, rng: &mut impl Rng) -> Bitboard {
        for _ in 0..moves {
            let board = after.with_random_spawn(&self.odds, rng);
            let legal: ArrayVec<Bitboard, 4> = board
                .afterstates()
                .into_iter()
                .filter(|&next| next != board)
                .collect();
            if legal.is_empty() {
                return board;
            }
            after = legal[rng.random_range(0..legal.len() as u32) as usize];
        }
        after
    }

    /// Plays one playout from `after`, an afterstate of `root`, and measures it by the goal.
    fn playout_value(&self, root: Bitboard, after: Bitboard, rng: &mut impl Rng) -> f64 {
        let moves = match self.effort {
            SearchEffort::Depth(depth) => u32::from(depth) - 1,
            SearchEffort::MeanTime(_) => u32::MAX,
        };
        let end = self.random_playout(after, moves, rng);
        match self.settings.goal {
            RolloutGoal::Score => f64::from(end.implied_score()) - f64::from(root.implied_score()),
            RolloutGoal::FewestTiles => f64::from(end.empty_count()),
        }
    }

    /// Whether to play another playout for each move, after `tries` of them.
    fn has_tries_left(&self, tries: u32, stopwatch: &Stopwatch) -> bool {
        match self.effort {
            SearchEffort::Depth(_) => tries < self.settings.tries,
            SearchEffort::MeanTime(time) => stopwatch.elapsed() < time,
        }
    }
}

impl Strategy for RolloutStrategy {
    fn analyse(&mut self, board: Board) -> MoveAnalysis {
        let root = Bitboard::pack(board);
        let stopwatch = Stopwatch::start(true);
        let mut rng = rng_for(board);
        let mut totals = [0.0; 4];
        let mut tries = 0;
        while tries == 0 || self.has_tries_left(tries, &stopwatch) && !self.cancel.is_cancelled() {
            for (total, after) in totals.iter_mut().zip(root.afterstates()) {
                if after != root {
                    *total += self.playout_value(root, after, &mut rng);
                }
            }
            tries += 1;
        }
        let means = totals.map(|total| (total / f64::from(tries)) as f32);
        // A lost game gains no points and has no empty cell, so losing costs the whole best mean.
        let loss = means.into_iter().fold(1.0, f32::max);
        let depth = match self.effort {
            SearchEffort::Depth(depth) => depth,
            SearchEffort::MeanTime(_) => u8::MAX,
        };
        MoveAnalysis::from_moves(root, depth, loss, |direction, _| means[direction as usize])
    }

    fn set_spawn_odds(&mut self, odds: &SpawnOdds) {
        self.odds = odds.clone();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{engine::search::test_context, game::Direction};

    #[test]
    fn the_goal_decides_between_one_large_merge_and_two_small_ones() {
        let best = |goal| {
            let mut context = test_context(SearchEffort::Depth(1));
            context.settings.rollout.goal = goal;
            build(&context)
                .analyse("64 64 2 4 / 8 16 2 4 / . . . . / . . . .".parse().unwrap())
                .best_move()
        };
        assert_eq!(
            [best(RolloutGoal::Score), best(RolloutGoal::FewestTiles)],
            [Some(Direction::Right), Some(Direction::Up)]
        );
    }
}
