//! Values each move by random continuations.

use arrayvec::ArrayVec;
use rand::{Rng, RngExt};

use super::{
    Analysis, Effort, Parts, Strategy,
    budget::Stopwatch,
    random::dice_for,
    settings::{Goal, RolloutSettings},
};
use crate::{
    game::{Bitboard, Board, SpawnOdds},
    stop::CancelToken,
};

struct Rollout {
    settings: RolloutSettings,
    effort: Effort,
    odds: SpawnOdds,
    stop: CancelToken,
}

pub fn build(parts: &Parts) -> Box<dyn Strategy> {
    let Parts { settings, odds, stop, .. } = parts;
    Box::new(Rollout { settings: settings.rollout, effort: settings.effort, odds: odds.clone(), stop: stop.clone() })
}

impl Rollout {
    /// The board after `moves` more random moves, or where the game ended.
    fn continue_from(&self, mut after: Bitboard, moves: u32, dice: &mut impl Rng) -> Bitboard {
        for _ in 0..moves {
            let board = after.with_random_spawn(&self.odds, dice);
            let legal: ArrayVec<Bitboard, 4> = board.afterstates().into_iter().filter(|&next| next != board).collect();
            if legal.is_empty() {
                return board;
            }
            after = legal[dice.random_range(0..legal.len() as u32) as usize];
        }
        after
    }
}

impl Strategy for Rollout {
    fn analyse(&mut self, board: Board) -> Analysis {
        let (packed, stopwatch) = (Bitboard::pack(board), Stopwatch::start(true));
        let (mut dice, mut totals, mut tries) = (dice_for(board), [0.0; 4], 0);
        let depth = if let Effort::Depth(depth) = self.effort { Some(depth) } else { None };
        let has_tries_left = |tries: u32| match self.effort {
            Effort::Depth(_) => tries < self.settings.tries,
            Effort::MeanTime(time) => stopwatch.elapsed() < time,
        };
        while tries == 0 || has_tries_left(tries) && !self.stop.is_cancelled() {
            for (total, after) in totals.iter_mut().zip(packed.afterstates()).filter(|&(_, after)| after != packed) {
                let end = self.continue_from(after, depth.map_or(u32::MAX, |depth| u32::from(depth) - 1), &mut dice);
                *total += match self.settings.goal {
                    Goal::Score => f64::from(end.implied_score()) - f64::from(packed.implied_score()),
                    Goal::FewestTiles => f64::from(end.empty_count()),
                };
            }
            tries += 1;
        }
        let means = totals.map(|total| (total / f64::from(tries)) as f32);
        // A lost game gains no points and has no empty cell.
        let loss = means.into_iter().fold(1.0, f32::max);
        Analysis::of_moves(packed, depth.unwrap_or(u8::MAX), loss, |direction, _| means[direction as usize])
    }

    fn assume_odds(&mut self, odds: &SpawnOdds) {
        self.odds = odds.clone();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{game::Direction, search::test_parts};

    #[test]
    fn the_goal_decides_between_one_large_merge_and_two_small_ones() {
        let best = |goal| {
            let mut parts = test_parts(Effort::Depth(1));
            parts.settings.rollout.goal = goal;
            build(&parts).analyse("64 64 2 4 / 8 16 2 4 / . . . . / . . . .".parse().unwrap()).best()
        };
        assert_eq!([best(Goal::Score), best(Goal::FewestTiles)], [Some(Direction::Right), Some(Direction::Up)]);
    }
}
