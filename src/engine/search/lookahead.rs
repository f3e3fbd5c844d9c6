//! Heads for the best board within some moves, as if no tile would spawn. Greedy looks one move ahead.

use std::sync::Arc;

use super::{MoveAnalysis, SearchContext, SearchEffort, Strategy};
use crate::{
    engine::eval::{Evaluator, cost_of_losing},
    game::{Bitboard, Board},
};

const DEFAULT_DEPTH: u8 = 5;
/// What a board gains counts this much less for each move to it, since spawns will get in the way.
/// It also keeps a player that has time to spare from putting its plan off for ever.
const DISCOUNT: f32 = 0.5;

struct LookaheadStrategy {
    evaluator: Arc<dyn Evaluator>,
    depth: u8,
}

pub fn build(parts: &SearchContext) -> Box<dyn Strategy> {
    let moves = if let SearchEffort::Depth(moves) = parts.settings.effort {
        moves
    } else {
        DEFAULT_DEPTH
    };
    Box::new(LookaheadStrategy {
        evaluator: parts.evaluator.to_dyn(),
        depth: moves,
    })
}

pub fn build_greedy(parts: &SearchContext) -> Box<dyn Strategy> {
    Box::new(LookaheadStrategy {
        evaluator: parts.evaluator.to_dyn(),
        depth: 1,
    })
}

/// `from` and every other board that up to `moves` moves lead to, each once, with the fewest moves to it.
fn reachable(from: Bitboard, moves: u8) -> Vec<(Bitboard, u8)> {
    let (mut boards, mut expanded, mut known) = (vec![(from, 0)], 0, foldhash::HashSet::default());
    for distance in 1..=moves {
        for at in std::mem::replace(&mut expanded, boards.len())..expanded {
            let new = boards[at]
                .0
                .afterstates()
                .into_iter()
                .filter(|&board| board != from && known.insert(board.bits()));
            boards.extend(new.map(|board| (board, distance)));
        }
    }
    boards
}

impl Strategy for LookaheadStrategy {
    fn analyse(&mut self, board: Board) -> MoveAnalysis {
        let packed = Bitboard::pack(board);
        MoveAnalysis::from_moves(
            packed,
            self.depth,
            cost_of_losing(&*self.evaluator, packed),
            |_, after| {
                let now = self.evaluator.value(after);
                let gain = |(board, distance)| {
                    (self.evaluator.value(board) - now) * DISCOUNT.powi(i32::from(distance))
                };
                now + reachable(after, self.depth - 1)
                    .into_iter()
                    .skip(1)
                    .map(gain)
                    .fold(0.0, f32::max)
            },
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chain_of_merges_is_reached_only_with_enough_moves() {
        let packed = |hex: &str| Bitboard::pack(hex.parse().unwrap());
        let reaches = |moves| {
            reachable(packed("3211000000000000"), moves).contains(&(packed("4000000000000000"), 3))
        };
        assert_eq!([reaches(2), reaches(3)], [false, true]);
        // A lone tile can only get to the four corners.
        assert_eq!(reachable(packed("1000000000000000"), 9).len(), 4);
    }
}
