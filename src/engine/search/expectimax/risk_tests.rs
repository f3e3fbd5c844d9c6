//! The whole search on the risk network.

use std::num::NonZeroUsize;

use proptest::prelude::{prop_assert, prop_assert_eq, proptest};

use super::{tests::mean_over_spawns, *};
use crate::{
    engine::{eval::risk::horizon, search::test_context},
    game::{Bitboard, Direction, Symmetry, any_board},
};

fn searcher(depth: u8, threads: usize) -> Expectimax<ProbabilityPrunedTree> {
    let mut context = test_context(SearchEffort::Depth(depth));
    context.settings.threads = NonZeroUsize::new(threads);
    Expectimax::with_risk_network(RiskEvaluator::built_in(), &context)
}

#[test]
fn a_bad_move_that_is_lost_a_few_moves_later_is_seen_through_when_every_move_is_valued() {
    let board = "2 8 32 4 / 4 32 512 16 / 16 2 32 2 / 2 2 128 2";
    let risk_of_left = |values_every_move| {
        let context = SearchContext {
            values_every_move,
            ..test_context(SearchEffort::Depth(4))
        };
        let mut searcher = Expectimax::with_risk_network(RiskEvaluator::built_in(), &context);
        let analysis = searcher.analyse(board.parse().unwrap());
        analysis.network_risk(Direction::Left).unwrap()
    };
    assert!(risk_of_left(false) < 0.5);
    assert!(risk_of_left(true) > 0.9);
}

/// Reference implementation, on the exact board: the mean over the spawns of the best move's value,
/// discounted by one move.
fn brute_force_one_ply(after: Board) -> f64 {
    let value = |board: Board| f64::from(RiskEvaluator::built_in().value(Bitboard::pack(board)));
    let best = |board: Board| {
        board
            .legal_moves()
            .map(|(_, slide)| value(slide.after))
            .fold(-1.0, f64::max)
    };
    let next_risk = -mean_over_spawns(after, best) as f32;
    -f64::from(horizon::discount(next_risk))
}

#[test]
fn a_move_that_any_spawn_ends_is_a_certain_loss() {
    let board: Board = "16 32 64 128 / 32 64 128 256 / 64 128 256 512 / . 16 32 64"
        .parse()
        .unwrap();
    assert_eq!(
        searcher(6, 1).analyse(board).value(Direction::Left),
        Some(-1.0)
    );
}

#[test]
fn a_new_largest_tile_is_made_at_once() {
    let outside_a_corner = "00000105AA641231";
    for hex in [
        "AA00000000000001",
        "EE00000000000001",
        "FF00000000000001",
        outside_a_corner,
    ] {
        let best = searcher(3, 1).analyse(hex.parse().unwrap()).best_move();
        assert!(
            matches!(best, Some(Direction::Left | Direction::Right)),
            "{hex}"
        );
    }
}

proptest! {
    #![proptest_config(crate::seeded_cases(40))]

    #[test]
    fn at_depth_two_values_equal_brute_force(board in any_board(9)) {
        let analysis = searcher(2, 1).analyse(board);
        for (direction, slide) in board.legal_moves() {
            let found = f64::from(analysis.value(direction).unwrap());
            let exact = brute_force_one_ply(slide.after);
            prop_assert!((found / exact - 1.0).abs() < 1e-4, "{} against {}", found, exact);
        }
    }

    #[test]
    fn neither_threads_nor_earlier_searches_change_a_value(
        board in any_board(17),
        earlier in any_board(17),
    ) {
        let mut parallel = searcher(5, 3);
        parallel.analyse(earlier);
        prop_assert_eq!(parallel.analyse(board), searcher(5, 1).analyse(board));
    }

    #[test]
    fn values_are_invariant_under_symmetry(board in any_board(15)) {
        let mut search = searcher(4, 1);
        let original = search.analyse(board).values;
        for symmetry in Symmetry::ALL {
            let transformed = search.analyse(symmetry.apply_to_board(board));
            let values = Direction::ALL
                .map(|direction| transformed.value(symmetry.apply_to_direction(direction)));
            prop_assert_eq!(values, original);
        }
    }
}
