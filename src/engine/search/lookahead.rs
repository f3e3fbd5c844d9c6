//! Lookahead: heads for the best board within a few moves, as if no tile would spawn. Greedy is
//! lookahead at depth 1.

use std::sync::Arc;

use super::{MoveAnalysis, SearchContext, SearchEffort, Strategy};
use crate::{
    engine::eval::{Evaluator, cost_of_losing},
    game::{Bitboard, Board},
};

/// The depth when the settings give a move time instead, since lookahead is not timed.
const DEFAULT_DEPTH: u8 = 5;
/// A board's gain is multiplied by this for each move needed to reach it, since spawns will get in
/// the way. It also keeps a player with depth to spare from postponing its plan for ever.
const DISCOUNT: f32 = 0.5;

/// Values a move by its afterstate, plus the best discounted gain among the boards that follow.
struct LookaheadStrategy {
    evaluator: Arc<dyn Evaluator>,
    depth: u8,
}

/// Builds lookahead on the context's evaluator.
pub fn build(context: &SearchContext) -> Box<dyn Strategy> {
    let depth = match context.settings.effort {
        SearchEffort::Depth(depth) => depth,
        SearchEffort::MeanTime(_) => DEFAULT_DEPTH,
    };
    Box::new(LookaheadStrategy {
        evaluator: context.evaluator.to_dyn(),
        depth,
    })
}

/// Builds the strategy that picks the move with the best static evaluation.
pub fn build_greedy(context: &SearchContext) -> Box<dyn Strategy> {
    Box::new(LookaheadStrategy {
        evaluator: context.evaluator.to_dyn(),
        depth: 1,
    })
}

/// Breadth-first search without spawns: `start`, then every other board within `max_moves` moves
/// of it, each once and with its distance in moves.
fn reachable(start: Bitboard, max_moves: u8) -> Vec<(Bitboard, u8)> {
    let mut boards = vec![(start, 0)];
    let mut seen = foldhash::HashSet::default();
    let mut expanded = 0;
    while let Some(&(board, distance)) = boards.get(expanded)
        && distance < max_moves
    {
        expanded += 1;
        for after in board.afterstates() {
            if after != start && seen.insert(after.bits()) {
                boards.push((after, distance + 1));
            }
        }
    }
    boards
}

impl Strategy for LookaheadStrategy {
    fn analyse(&mut self, board: Board) -> MoveAnalysis {
        let packed = Bitboard::pack(board);
        let loss = cost_of_losing(&*self.evaluator, packed);
        MoveAnalysis::from_moves(packed, self.depth, loss, |_, after| {
            let static_eval = self.evaluator.value(after);
            let best_gain = reachable(after, self.depth - 1)
                .into_iter()
                .skip(1)
                .map(|(board, distance)| {
                    (self.evaluator.value(board) - static_eval) * DISCOUNT.powi(i32::from(distance))
                })
                .fold(0.0, f32::max);
            static_eval + best_gain
        })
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
