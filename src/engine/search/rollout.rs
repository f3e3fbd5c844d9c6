//! Values each move by random continuations.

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

struct RolloutStrategy {
    settings: RolloutSettings,
    effort: SearchEffort,
    odds: SpawnOdds,
    cancel: CancelToken,
}

pub fn build(parts: &SearchContext) -> Box<dyn Strategy> {
    let SearchContext {
        settings,
        odds,
        cancel: stop,
        ..
    } = parts;
    Box::new(RolloutStrategy {
        settings: settings.rollout,
        effort: settings.effort,
        odds: odds.clone(),
        cancel: stop.clone(),
    })
}

impl RolloutStrategy {
    /// The board after `moves` more random moves, or where the game ended.
    fn random_playout(&self, mut after: Bitboard, moves: u32, dice: &mut impl Rng) -> Bitboard {
        for _ in 0..moves {
            let board = after.with_random_spawn(&self.odds, dice);
            let legal: ArrayVec<Bitboard, 4> = board
                .afterstates()
                .into_iter()
                .filter(|&next| next != board)
                .collect();
            if legal.is_empty() {
                return board;
            }
            after = legal[dice.random_range(0..legal.len() as u32) as usize];
        }
        after
    }
}

impl Strategy for RolloutStrategy {
    fn analyse(&mut self, board: Board) -> MoveAnalysis {
        let (packed, stopwatch) = (Bitboard::pack(board), Stopwatch::start(true));
        let (mut dice, mut totals, mut tries) = (rng_for(board), [0.0; 4], 0);
        let depth = if let SearchEffort::Depth(depth) = self.effort {
            Some(depth)
        } else {
            None
        };
        let has_tries_left = |tries: u32| match self.effort {
            SearchEffort::Depth(_) => tries < self.settings.tries,
            SearchEffort::MeanTime(time) => stopwatch.elapsed() < time,
        };
        while tries == 0 || has_tries_left(tries) && !self.cancel.is_cancelled() {
            for (total, after) in totals
                .iter_mut()
                .zip(packed.afterstates())
                .filter(|&(_, after)| after != packed)
            {
                let end = self.random_playout(
                    after,
                    depth.map_or(u32::MAX, |depth| u32::from(depth) - 1),
                    &mut dice,
                );
                *total += match self.settings.goal {
                    RolloutGoal::Score => {
                        f64::from(end.implied_score()) - f64::from(packed.implied_score())
                    }
                    RolloutGoal::FewestTiles => f64::from(end.empty_count()),
                };
            }
            tries += 1;
        }
        let means = totals.map(|total| (total / f64::from(tries)) as f32);
        // A lost game gains no points and has no empty cell.
        let loss = means.into_iter().fold(1.0, f32::max);
        MoveAnalysis::from_moves(packed, depth.unwrap_or(u8::MAX), loss, |direction, _| {
            means[direction as usize]
        })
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
            let mut parts = test_context(SearchEffort::Depth(1));
            parts.settings.rollout.goal = goal;
            build(&parts)
                .analyse("64 64 2 4 / 8 16 2 4 / . . . . / . . . .".parse().unwrap())
                .best_move()
        };
        assert_eq!(
            [best(RolloutGoal::Score), best(RolloutGoal::FewestTiles)],
            [Some(Direction::Right), Some(Direction::Up)]
        );
    }
}
