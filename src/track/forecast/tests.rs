use super::*;
use crate::{
    game::{
        BoardSize,
        Direction::{Down, Left, Right, Up},
    },
    track::testing::hex_board,
    vision::CellObservation::Unclear,
};

/// The start of the board and the score gain that are detected after `keys` on the board `from`.
/// The frame shows the board `landed`, except in the cells that `changes` lists by index.
fn detected(
    from: &str,
    keys: &[Direction],
    landed: &str,
    changes: &[(usize, CellObservation)],
) -> Option<(String, u32)> {
    let odds = SpawnOdds::with_four_chance(0.1);
    let mut observations = BoardSize::CLASSIC.map_cells(|cell| Landed(hex_board(landed)[cell]));
    for &(index, observation) in changes {
        observations[Cell::new(index / 4, index % 4)] = observation;
    }
    let transition = MoveForecast::new(hex_board(from), keys, &odds)
        .detect(&observations, &odds)?
        .transition;
    Some((
        transition.board.to_string()[..17].to_owned(),
        transition.score_gain,
    ))
}

const GROWING: CellObservation = Growing(Some(Tile::TWO));

#[test]
fn a_growing_tile_completes_the_board_while_a_merge_still_pops() {
    let found = detected("3303", &[Left], "03", &[(0, Unclear), (5, GROWING)]);
    assert_eq!(found, Some(("16 8 . . / . 2 . ".to_owned(), 16)));
    assert_eq!(
        detected("3303", &[Left], "4", &[(1, Unclear), (5, GROWING)]),
        None
    );
}

#[test]
fn a_growing_tile_completes_the_board_while_the_others_still_land() {
    let landing = |rank| Landing(Tile::from_rank(rank));
    let found = detected(
        "3304",
        &[Left],
        "0",
        &[(0, landing(3)), (1, landing(4)), (5, GROWING)],
    );
    assert_eq!(found, Some(("16 16 . . / . 2 .".to_owned(), 16)));
    assert_eq!(
        detected(
            "3304",
            &[Left],
            "0",
            &[(0, landing(3)), (1, landing(3)), (5, GROWING)]
        ),
        None
    );
}

#[test]
fn a_whole_tile_is_new_while_a_merge_still_pops_unless_an_equal_tile_slides_there() {
    let popping = [(0, Unclear)];
    assert_eq!(
        detected("3304", &[Left], "040001", &popping),
        Some(("16 16 . . / . 2 .".to_owned(), 16))
    );
    assert_eq!(detected("1001", &[Left], "01", &popping), None);
}

#[test]
fn beside_a_growing_merge_a_whole_tile_is_new_unless_an_equal_tile_slides_there() {
    let seen = [(0, Growing(Some(Tile::FOUR))), (6, Landing(Tile::TWO))];
    assert!(detected("11000003", &[Left], "00003", &seen).is_some());
    assert_eq!(detected("11001001", &[Left], "00001", &seen), None);
}

#[test]
fn a_tile_that_grew_while_the_others_slid_is_new_unless_it_grew_before_the_key_took_effect() {
    let odds = SpawnOdds::with_four_chance(0.1);
    let board: Board = "2 . 2 2 / . . . . / . . . .".parse().unwrap();
    let frame = |top: [CellObservation; 4]| {
        board.size().map_cells(|cell| {
            if cell.row() == 0 {
                top[cell.column()]
            } else {
                Landed(Tile::EMPTY)
            }
        })
    };
    let two = Landing(Tile::TWO);
    let empty = Landed(Tile::EMPTY);
    let is_detected_after = |earlier: [CellObservation; 4]| {
        let mut forecast = MoveForecast::new(board, &[Left], &odds);
        forecast.note_growing(&frame(earlier));
        forecast
            .detect(&frame([two, two, two, empty]), &odds)
            .is_some()
    };
    assert!(is_detected_after([two, Unclear, GROWING, empty]));
    assert!(!is_detected_after([two, empty, GROWING, two]));
}

#[test]
fn a_merge_that_pops_in_another_tiles_colour_is_rejected() {
    let popping = |rank| [(0, Tinted(Tile::from_rank(rank))), (5, GROWING)];
    assert!(detected("11", &[Left], "0", &popping(2)).is_some());
    assert_eq!(detected("11", &[Left], "0", &popping(3)), None);
}

#[test]
fn an_unseen_tile_is_worked_out_from_where_the_next_key_took_it() {
    assert_eq!(
        detected("03", &[Left, Up], "302", &[(5, GROWING)]),
        Some(("8 . 4 . / . 2 . .".to_owned(), 0))
    );
}

#[test]
fn after_two_keys_a_growing_merge_is_not_taken_for_the_new_tile() {
    let growing = |rank| Growing(Some(Tile::from_rank(rank)));
    let from = "2 . . . / 4 . 2 . / 4 8 4 . / 64 32 16 8";
    let keys = [Down, Right];
    let odds = SpawnOdds::with_four_chance(0.1);
    let landed: Board = ". . . 2 / . . . . / . . . 4 / 64 32 16 8".parse().unwrap();
    let mut observations = BoardSize::CLASSIC.map_cells(|cell| Landed(landed[cell]));
    observations[Cell::new(1, 3)] = growing(2);
    observations[Cell::new(2, 2)] = growing(4);
    let forecast = MoveForecast::new(from.parse().unwrap(), &keys, &odds);
    assert_eq!(forecast.detect(&observations, &odds), None);

    observations[Cell::new(0, 2)] = growing(1);
    let board = forecast
        .detect(&observations, &odds)
        .unwrap()
        .transition
        .board;
    assert_eq!(
        board,
        ". . 2 2 / . . . 4 / . . 16 4 / 64 32 16 8".parse().unwrap()
    );
}

#[test]
fn a_new_tile_where_an_equal_tile_was_or_slid_past_has_a_weaker_basis() {
    let slide = BoardSlide::new(hex_board("101"), Left).unwrap();
    let basis =
        |board: &str| TransitionEvidence::of_spawn(&slide.move_to(hex_board(board)).unwrap());
    assert_eq!(["201", "21"].map(basis), [TransitionEvidence::Read; 2]);
    assert_eq!(
        ["22", "2001", "20001"].map(basis),
        [TransitionEvidence::Recognised; 3]
    );
}

#[test]
fn a_tile_on_its_way_to_a_merge_is_no_new_tile() {
    assert_eq!(detected("1001", &[Left], "001", &[(0, Unclear)]), None);
}

#[test]
fn a_frame_that_a_dropped_key_could_give_too_is_rejected() {
    // The last move's merge still pops and its new tile still grows, just as this move's would.
    let stale = [(0, Unclear), (3, GROWING)];
    assert_eq!(detected("1001", &[Left], "0", &stale), None);
    assert_eq!(detected("01", &[Left, Left], "0", &stale), None);
    assert!(detected("1001", &[Left], "2", &stale[1..]).is_some());
}
