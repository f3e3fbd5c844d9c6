use proptest::prelude::*;

use super::{
    weights::{CellWeightGrid, Corner},
    *,
};
use crate::{
    config::Config,
    game::{Board, Cell, any_board},
};

const TOP_ROW: CellWeightGrid = [[4.0, 3.0, 2.0, 1.0], [0.0; 4], [0.0; 4], [0.0; 4]];

fn with_only_rule(name: &str, mut weights: HeuristicWeights) -> HeuristicEvaluator {
    weights[name] = 1.0;
    HeuristicEvaluator::new(&weights)
}

/// Every rule is on, each with a weight of its own.
fn all_rules(home: Corner) -> HeuristicWeights {
    let mut weights = HeuristicWeights::new(
        [
            [9.0, 7.0, 3.0, 2.0],
            [5.0, 1.0, 0.0, -1.0],
            [4.0; 4],
            [0.5; 4],
        ],
        Some(home),
    );
    for ((_, weight), number) in weights.named_mut().zip(1u8..) {
        *weight = f32::from(number);
    }
    weights
}

fn packed(hex: &str) -> Bitboard {
    Bitboard::pack(format!("{hex:0<16}").parse().unwrap())
}

#[test]
fn each_weight_alone_prefers_what_its_name_says() {
    for (name, better, worse) in [
        ("position", "5", "05"),
        ("corner", "1005", "1050"),
        ("empty", "2", "11"),
        ("smoothness", "54", "51"),
        ("adjacent_equal", "30003", "30004"),
        ("chain", "54", "53"),
        ("loose", "9121", "9112"),
        ("monotonic", "1234", "1324"),
        ("small_monotonic", "9321", "9312"),
        ("packed_order", "5003", "3005"),
        ("pairs", "1122", "9912"),
        ("merge_order", "4321", "1234"),
        ("far_rows", "00005", "000000005"),
        ("snake", "87651234", "87654321"),
        ("column_order", "00050004", "00040005"),
        ("merged", "9", "88"),
        ("corner_order", "54004", "45004"),
    ] {
        let heuristic = with_only_rule(name, HeuristicWeights::new(TOP_ROW, None));
        assert!(
            heuristic.value(packed(better)) > heuristic.value(packed(worse)),
            "{name}"
        );
    }
    assert_eq!(
        with_only_rule("loss", HeuristicWeights::new(TOP_ROW, None)).terminal_value(packed("1")),
        -1.0
    );
}

#[cfg(target_arch = "x86_64")]
#[test]
fn avx2_and_portable_move_values_are_identical() {
    use proptest::test_runner::TestRunner;
    if crate::util::cpu_features::Avx2Token::detect().is_none() {
        return eprintln!("skipped: this processor has no AVX2");
    }
    let heuristic = HeuristicEvaluator::new(&Config::default().heuristic);
    let compare = |(board, spawn)| {
        let after = Bitboard::pack(board);
        let mut vectorised = Vec::new();
        heuristic.evaluate_spawns(after, spawn, |evals| vectorised.push(evals));
        let scalar: Vec<_> = after
            .spawns(spawn)
            .map(|board| MoveEvals::new(board, &heuristic))
            .collect();
        proptest::prop_assert_eq!(vectorised, scalar);
        Ok(())
    };
    let cases = (any_board(15), (1..=15u8).prop_map(Tile::from_rank));
    TestRunner::new(crate::seeded_cases(20_000))
        .run(&cases, compare)
        .unwrap();
}

#[test]
fn the_home_row_follows_the_position_grid() {
    let mut grid = TOP_ROW;
    grid[3][3] = 9.0;
    let heuristic = with_only_rule("merge_order", HeuristicWeights::new(grid, None));
    assert!(
        heuristic.value(packed("0000000000001234")) > heuristic.value(packed("0000000000004321"))
    );
}

#[test]
fn another_home_values_the_mirrored_board_alike() {
    let board: Board = "9862741132100100".parse().unwrap();
    let usual = HeuristicEvaluator::new(&all_rules(Corner::TopLeft)).value(Bitboard::pack(board));
    for (home, row_flip, column_flip) in [
        (Corner::TopRight, 0, 3),
        (Corner::BottomLeft, 3, 0),
        (Corner::BottomRight, 3, 3),
    ] {
        let heuristic = HeuristicEvaluator::new(&all_rules(home));
        let mirrored = Board::from_fn(board.size(), |cell| {
            board[Cell::new(cell.row() ^ row_flip, cell.column() ^ column_flip)]
        });
        assert!(
            (heuristic.value(Bitboard::pack(mirrored)) / usual - 1.0).abs() < 1e-5,
            "{home:?}"
        );
        assert!(heuristic.value(Bitboard::pack(board)) < usual, "{home:?}");
    }
}

#[test]
fn the_terms_add_up_to_the_value() {
    for weights in [
        Config::default().heuristic,
        all_rules(Corner::BottomRight),
        all_rules(Corner::TopRight),
    ] {
        let heuristic = HeuristicEvaluator::new(&weights);
        proptest!(crate::seeded_cases(1000), |(board in any_board(17))| {
            let board = Bitboard::pack(board);
            let scaled = AnySizeHeuristic::new(&weights, BoardSize::CLASSIC);
            let terms = scaled.terms(board.unpack());
            let total: f64 = terms.iter().map(|term| term.contribution).sum();
            let magnitude: f64 = terms.iter().map(|term| term.contribution.abs()).sum();
            prop_assert!((total - f64::from(heuristic.value(board))).abs() <= 1e-6 * magnitude);
        });
    }
}

#[test]
fn the_position_grid_is_stretched_from_corner_to_corner() {
    let grid = [
        [9.0, 6.0, 3.0, 0.0],
        [0.0; 4],
        [0.0; 4],
        [3.0, 0.0, 0.0, 1.0],
    ];
    let cell_weight = |home, size: &str, row, column| {
        HeuristicWeights::new(grid, Some(home))
            .cell_weight(size.parse().unwrap(), Cell::new(row, column))
    };
    assert_eq!(
        [0, 1, 2, 6].map(|column| cell_weight(Corner::TopLeft, "7x3", 0, column)),
        [9.0, 7.5, 6.0, 0.0]
    );
    assert_eq!(
        [1, 2].map(|row| cell_weight(Corner::TopLeft, "7x3", row, 0)),
        [0.0, 3.0]
    );
    assert_eq!(cell_weight(Corner::BottomRight, "5x8", 7, 4), 9.0);
}

#[test]
fn empty_cells_and_merges_weigh_more_only_on_boards_larger_than_4x4() {
    let weights = all_rules(Corner::TopLeft);
    let factors = |size: &str| {
        let scaled = weights.scaled_to(size.parse().unwrap());
        ["empty", "merged", "monotonic"].map(|name| (scaled[name] / weights[name]).round())
    };
    assert_eq!(["3x3", "5x3", "4x4"].map(factors), [[1.0; 3]; 3]);
    assert_eq!(["5x4", "8x8"].map(factors), [[50.0, 8.0, 1.0]; 2]);
}
