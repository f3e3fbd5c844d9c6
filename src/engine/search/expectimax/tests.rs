//! The whole search on the heuristic evaluator.

use std::{
    num::NonZeroUsize,
    sync::{
        LazyLock,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use proptest::prelude::{prop_assert, prop_assert_eq, proptest};

use super::*;
use crate::{
    config::Config,
    engine::{
        eval::HeuristicEvaluator,
        search::{WeightsRole, test_config},
    },
    game::{Bitboard, Symmetry, any_board},
};

static HEURISTIC: LazyLock<Arc<HeuristicEvaluator>> =
    LazyLock::new(|| Arc::new(HeuristicEvaluator::new(&test_config().heuristic)));

pub(super) fn odds() -> SpawnOdds {
    SpawnOdds::with_four_chance(0.1)
}

fn searcher(
    effort: SearchEffort,
    threads: usize,
    prune_below: f64,
) -> Expectimax<FixedDepthTree<HeuristicEvaluator>> {
    let settings = SearchSettings {
        effort,
        threads: NonZeroUsize::new(threads),
        prune_below,
        prune_margin: if prune_below > 0.0 { 1000.0 } else { f32::MAX },
        ..Config::default().search
    };
    Expectimax::new(
        HEURISTIC.clone(),
        &odds(),
        &settings,
        CancelToken::default(),
    )
}

/// Reference implementation: expectimax on the exact board, with no transposition table and no
/// pruning.
fn brute_force(after: Board, depth: u8) -> f64 {
    if depth == 0 {
        return HEURISTIC.value(Bitboard::pack(after)).into();
    }
    let best = |board: Board| {
        let values = board
            .legal_moves()
            .map(|(_, slide)| brute_force(slide.after, depth - 1));
        values
            .reduce(f64::max)
            .unwrap_or_else(|| HEURISTIC.terminal_value(Bitboard::pack(board)).into())
    };
    mean_over_spawns(after, best)
}

/// The expected `value` of the boards that a spawn on `after` can give.
pub(super) fn mean_over_spawns(after: Board, value: impl Fn(Board) -> f64) -> f64 {
    let cell_value = |cell| {
        odds()
            .iter()
            .map(|(tile, chance)| chance * value(after.with(cell, tile)))
            .sum::<f64>()
    };
    after.empty_cells().map(cell_value).sum::<f64>() / after.empty_cells().count() as f64
}

/// Any change to what the search visits changes this count. Update it only on purpose.
#[test]
fn the_node_count_signature_is_unchanged() {
    struct CountingEvaluator(AtomicU64);
    impl Evaluator for CountingEvaluator {
        fn value(&self, board: Bitboard) -> f32 {
            self.0.fetch_add(1, Ordering::Relaxed);
            HEURISTIC.value(board)
        }

        fn terminal_value(&self, board: Bitboard) -> f32 {
            HEURISTIC.terminal_value(board)
        }
    }
    let counter = Arc::new(CountingEvaluator(AtomicU64::new(0)));
    let settings = SearchSettings {
        effort: SearchEffort::Depth(6),
        threads: NonZeroUsize::new(1),
        ..Config::default().search
    };
    let mut search = Expectimax::new(counter.clone(), &odds(), &settings, CancelToken::default());
    for board in ["1000001000000000", "9876345612100000", "EDC1BA9187610100"] {
        search.analyse(board.parse().unwrap());
    }
    assert_eq!(counter.0.load(Ordering::Relaxed), 147_190);
}

#[test]
fn large_tiles_in_another_corner_are_left_there() {
    let board: Board = "CB81952031000000".parse().unwrap();
    let original = searcher(SearchEffort::Depth(3), 1, 0.2).analyse(board);
    for symmetry in Symmetry::ALL {
        let transformed =
            searcher(SearchEffort::Depth(3), 1, 0.2).analyse(symmetry.apply_to_board(board));
        assert_eq!(
            transformed.best_move(),
            original
                .best_move()
                .map(|best| symmetry.apply_to_direction(best))
        );
    }
}

#[test]
fn a_cancelled_search_still_gives_a_move() {
    let mut search = searcher(SearchEffort::Depth(12), 2, 0.0);
    search.cancel.cancel();
    let analysis = search.analyse("1100000000000000".parse().unwrap());
    assert_eq!(
        (analysis.basis, analysis.best_move().is_some()),
        (ValueSource::Depth(1), true)
    );
}

#[test]
fn new_odds_leave_no_old_value_behind() {
    let board = "9876345612100000".parse().unwrap();
    let mut used = searcher(SearchEffort::Depth(4), 1, 0.2);
    let mut fresh = searcher(SearchEffort::Depth(4), 1, 0.2);
    let before = used.analyse(board);
    for search in [&mut used, &mut fresh] {
        search.set_spawn_odds(&SpawnOdds::with_four_chance(0.5));
    }
    assert_ne!(used.analyse(board), before);
    assert_eq!(used.analyse(board), fresh.analyse(board));
}

#[test]
fn a_falling_eval_gets_more_time_and_an_easy_move_less() {
    let analysis = |a, b| MoveAnalysis {
        values: [Some(a), None, Some(b), None],
        basis: ValueSource::Depth(2),
        loss: 1000.0,
        weights: WeightsRole::Unused,
    };
    let urgency = |a, b| {
        FixedDepthTree::<HeuristicEvaluator>::urgency(
            Board::default(),
            &analysis(0.0, 0.0),
            &analysis(a, b),
        )
    };
    assert!(
        urgency(-10.0, -10.0) > 2.0 * urgency(5.0, 5.0)
            && urgency(5.0, -500.0) < urgency(5.0, 5.0) / 2.0
    );
}

proptest! {
    #![proptest_config(crate::seeded_cases(40))]

    #[test]
    fn without_pruning_values_equal_brute_force(board in any_board(9)) {
        let analysis = searcher(SearchEffort::Depth(3), 1, 0.0).analyse(board);
        for (direction, slide) in board.legal_moves() {
            let found = f64::from(analysis.value(direction).unwrap());
            let exact = brute_force(slide.after, 2);
            let tolerance = 1.0 + exact.abs() * 1e-5;
            prop_assert!((found - exact).abs() <= tolerance, "{} against {}", found, exact);
        }
    }

    #[test]
    fn neither_threads_nor_earlier_searches_change_a_value(
        board in any_board(17),
        earlier in any_board(17),
    ) {
        let mut parallel = searcher(SearchEffort::Depth(5), 3, 0.2);
        parallel.analyse(earlier);
        let mut serial = searcher(SearchEffort::Depth(5), 1, 0.2);
        prop_assert_eq!(parallel.analyse(board), serial.analyse(board));
    }

    #[test]
    fn even_with_no_time_a_legal_move_is_found(board in any_board(17)) {
        let mut search = searcher(SearchEffort::MeanTime(Duration::ZERO), 1, 0.2);
        let slide = search.analyse(board).best_move().and_then(|direction| board.slide(direction));
        prop_assert_eq!(slide.is_some(), !board.is_game_over());
    }
}
