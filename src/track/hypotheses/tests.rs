use super::*;
use crate::game::{
    BoardSize, Cell,
    Direction::{Down, Left, Right},
    Tile,
};

fn board(hex: &str) -> Board {
    format!("{hex:0<16}").parse().unwrap()
}

fn odds() -> SpawnOdds {
    SpawnOdds::with_four_chance(0.1)
}

/// `landed` with a tile of unknown value that grows in the cell of this number.
fn frame(landed: &str, growing: usize) -> PerCell<CellObservation> {
    BoardSize::CLASSIC.map_cells(|cell| {
        if BoardSize::CLASSIC.index(cell) == growing {
            CellObservation::Growing(None)
        } else {
            CellObservation::Landed(board(landed)[cell])
        }
    })
}

fn directions(moves: &[Option<ConfirmedMove>]) -> Vec<Option<Direction>> {
    moves
        .iter()
        .map(|seen| seen.map(|seen| seen.direction))
        .collect()
}

#[test]
fn the_next_move_tells_the_value_of_a_tile_that_was_only_seen_to_grow() {
    let (root, mut trail) = (board("05"), MoveHypotheses::default());
    assert!(trail.handle_frame(root, &frame("5", 5), 1, &odds()));
    assert_eq!(trail.confirmed_transition(), None);
    assert!(trail.handle_frame(root, &frame("00050002", 12), 1, &odds()));
    let step = trail.confirmed_transition().unwrap();
    assert_eq!(
        (step.board, step.moves),
        (board("500002"), vec![(Left, Tile::FOUR)])
    );
    assert_eq!(
        directions(&trail.take_moves([root, step.board], 1, &odds())),
        [Some(Left)]
    );
    assert_eq!(
        directions(&trail.take_moves([step.board, board("0005000200001")], 1, &odds())),
        [Some(Right)]
    );
}

#[test]
fn an_unseen_move_is_bridged_only_once_there_was_time_for_it() {
    let (root, later) = (board("0567"), frame("0000000000005671", 0));
    assert!(!MoveHypotheses::default().handle_frame(root, &later, 1, &odds()));
    assert!(MoveHypotheses::default().handle_frame(root, &later, 2, &odds()));
}

#[test]
fn a_move_on_a_board_that_is_in_doubt_is_not_told() {
    // The first new tile may have been in any row of the last column.
    let moves = MoveHypotheses::default().take_moves(
        [board("0567"), board("0000010000005671")],
        2,
        &odds(),
    );
    assert_eq!(directions(&moves), [Some(Left), None]);
    assert_eq!(moves[0].unwrap().result, None);
}

#[test]
fn two_moves_that_end_in_one_picture_are_told_apart_only_by_the_tile_that_grew() {
    let (root, still) = (board("0001"), board("1000000000000001"));
    assert_eq!(
        directions(&MoveHypotheses::default().take_moves([root, still], 1, &odds())),
        [None]
    );
    let mut trail = MoveHypotheses::default();
    assert!(trail.handle_frame(root, &frame("0000000000000001", 0), 1, &odds()));
    assert_eq!(
        directions(&trail.take_moves([root, still], 1, &odds())),
        [Some(Down)]
    );
}

#[test]
fn a_whole_board_between_two_moves_tells_its_new_tile_unless_that_alone_may_have_been_sliding() {
    let second_move = |root: &str, between: &str, landed: &str| {
        let mut trail = MoveHypotheses::default();
        assert!(!trail.handle_frame(
            board(root),
            &BoardSize::CLASSIC.map_cells(|cell| CellObservation::Landed(board(between)[cell])),
            1,
            &odds()
        ));
        assert!(trail.handle_frame(board(root), &frame(landed, 0), 1, &odds()));
        let end = board(landed).with(Cell::new(0, 0), Tile::TWO);
        directions(&trail.take_moves([board(root), end], 2, &odds()))[1]
    };
    assert_eq!(
        second_move("0567", "56700001", "0000000000005671"),
        Some(Down)
    );
    assert_eq!(
        second_move("0000000000000567", "0001000000005670", "0000000000005671"),
        Some(Down)
    );
    assert_eq!(
        second_move("0000000000000567", "0000000100005670", "0000000000005671"),
        None
    );
}

#[test]
fn a_merge_that_looks_like_the_board_before_does_not_lose_the_trail() {
    let (root, mut trail) = (board("0002"), MoveHypotheses::default());
    assert!(trail.handle_frame(root, &frame("2", 2), 1, &odds()));
    assert!(!trail.handle_frame(
        root,
        &BoardSize::CLASSIC.map_cells(|cell| CellObservation::Landed(root[cell])),
        1,
        &odds()
    ));
    assert!(trail.handle_frame(root, &frame("0003", 9), 1, &odds()));
    assert_eq!(trail.confirmed_transition().unwrap().board, board("202"));
}

#[test]
fn a_tile_on_its_way_to_a_merge_is_no_move() {
    let sliding = BoardSize::CLASSIC.map_cells(|cell| CellObservation::Landed(board("101")[cell]));
    assert!(!MoveHypotheses::default().handle_frame(board("1001"), &sliding, 3, &odds()));
}
