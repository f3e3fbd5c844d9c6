use super::*;
use crate::{
    game::{
        BoardSize, Cell,
        Direction::{Down, Left, Right},
        Tile,
    },
    track::testing::hex_board,
};

fn odds() -> SpawnOdds {
    SpawnOdds::with_four_chance(0.1)
}

/// A frame in which every tile of `board` has landed.
fn landed_frame(board: Board) -> PerCell<CellObservation> {
    BoardSize::CLASSIC.map_cells(|cell| CellObservation::Landed(board[cell]))
}

/// A frame of the board `landed`, with a tile of unknown value growing in the cell of this index.
fn frame(landed: &str, growing: usize) -> PerCell<CellObservation> {
    let mut observations = landed_frame(hex_board(landed));
    observations[Cell::new(growing / 4, growing % 4)] = CellObservation::Growing(None);
    observations
}

fn directions(moves: &[Option<AgreedMove>]) -> Vec<Option<Direction>> {
    moves
        .iter()
        .map(|seen| seen.map(|seen| seen.direction))
        .collect()
}

#[test]
fn the_next_move_tells_the_value_of_a_tile_that_was_only_seen_to_grow() {
    let root = hex_board("05");
    let mut hypotheses = MoveHypotheses::default();
    assert!(hypotheses.handle_frame(root, &frame("5", 5), 1, &odds()));
    assert_eq!(hypotheses.confirmed_transition(), None);
    assert!(hypotheses.handle_frame(root, &frame("00050002", 12), 1, &odds()));
    let transition = hypotheses.confirmed_transition().unwrap();
    assert_eq!(
        (transition.board, transition.moves),
        (hex_board("500002"), vec![(Left, Tile::FOUR)])
    );
    assert_eq!(
        directions(&hypotheses.take_moves([root, transition.board], 1, &odds())),
        [Some(Left)]
    );
    assert_eq!(
        directions(&hypotheses.take_moves(
            [transition.board, hex_board("0005000200001")],
            1,
            &odds()
        )),
        [Some(Right)]
    );
}

#[test]
fn an_unseen_move_is_inferred_only_once_there_was_time_for_it() {
    let root = hex_board("0567");
    let later = frame("0000000000005671", 0);
    assert!(!MoveHypotheses::default().handle_frame(root, &later, 1, &odds()));
    assert!(MoveHypotheses::default().handle_frame(root, &later, 2, &odds()));
}

#[test]
fn a_move_on_a_board_that_is_uncertain_is_not_confirmed() {
    // The first new tile may have been in any row of the last column.
    let moves = MoveHypotheses::default().take_moves(
        [hex_board("0567"), hex_board("0000010000005671")],
        2,
        &odds(),
    );
    assert_eq!(directions(&moves), [Some(Left), None]);
    assert_eq!(moves[0].unwrap().result, None);
}

#[test]
fn two_moves_that_end_in_one_picture_are_told_apart_only_by_the_tile_that_grew() {
    let root = hex_board("0001");
    let still = hex_board("1000000000000001");
    assert_eq!(
        directions(&MoveHypotheses::default().take_moves([root, still], 1, &odds())),
        [None]
    );
    let mut hypotheses = MoveHypotheses::default();
    assert!(hypotheses.handle_frame(root, &frame("0000000000000001", 0), 1, &odds()));
    assert_eq!(
        directions(&hypotheses.take_moves([root, still], 1, &odds())),
        [Some(Down)]
    );
}

#[test]
fn a_waypoint_between_two_moves_tells_its_new_tile_unless_that_alone_may_have_been_sliding() {
    let second_move = |root: &str, between: &str, landed: &str| {
        let mut hypotheses = MoveHypotheses::default();
        assert!(!hypotheses.handle_frame(
            hex_board(root),
            &landed_frame(hex_board(between)),
            1,
            &odds()
        ));
        assert!(hypotheses.handle_frame(hex_board(root), &frame(landed, 0), 1, &odds()));
        let end = hex_board(landed).with(Cell::new(0, 0), Tile::TWO);
        directions(&hypotheses.take_moves([hex_board(root), end], 2, &odds()))[1]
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
fn a_merge_that_looks_like_the_board_before_does_not_lose_track() {
    let root = hex_board("0002");
    let mut hypotheses = MoveHypotheses::default();
    assert!(hypotheses.handle_frame(root, &frame("2", 2), 1, &odds()));
    assert!(!hypotheses.handle_frame(root, &landed_frame(root), 1, &odds()));
    assert!(hypotheses.handle_frame(root, &frame("0003", 9), 1, &odds()));
    assert_eq!(
        hypotheses.confirmed_transition().unwrap().board,
        hex_board("202")
    );
}

#[test]
fn a_tile_on_its_way_to_a_merge_is_no_move() {
    let sliding = landed_frame(hex_board("101"));
    assert!(!MoveHypotheses::default().handle_frame(hex_board("1001"), &sliding, 3, &odds()));
}
