//! Whether a board that the rules do not explain exactly may still come from the believed one.

use crate::{
    engine::search::BoardDistribution,
    game::{Board, Cell, Direction, SpawnOdds, Tile},
    vision::BoardReading,
};

/// Whether some moves could turn `before` into `after` while new tiles add at most `growth` to the
/// sum. Merges only ever move value into larger tiles.
pub fn may_be_reachable(before: Board, after: Board, growth: u32) -> bool {
    let sum_from = |board: Board, least: Tile| {
        board
            .tiles()
            .filter(|&tile| tile >= least)
            .map(Tile::value)
            .sum::<u32>()
    };
    after.tile_sum() <= before.tile_sum() + growth
        && Tile::all().all(|least| sum_from(after, least) >= sum_from(before, least))
}

/// Whether `after` is `before` moved in `direction`, with one new tile.
pub fn is_one_move(before: Board, direction: Direction, after: Board) -> bool {
    before
        .slide(direction)
        .is_some_and(|slide| has_one_more_tile(slide.after, after))
}

fn has_one_more_tile(before: Board, after: Board) -> bool {
    let mut differing = after.cells().filter(|&cell| before[cell] != after[cell]);
    differing.next().is_some_and(|cell| before[cell].is_empty()) && differing.next().is_none()
}

/// Whether `after` is one move on in a game that, of three equal tiles in a line, merges the two at the back.
pub fn is_merged_from_behind(before: Board, after: Board) -> bool {
    let slid = |direction: Direction| {
        let merged = before
            .slide(Direction::ALL[(direction as usize + 2) % 4])?
            .after;
        let mut slid = Board::empty(before.size());
        for line in before.size().lines(direction) {
            let tiles = line
                .clone()
                .map(|cell| merged[cell])
                .filter(|tile| !tile.is_empty());
            line.zip(tiles).for_each(|(cell, tile)| slid[cell] = tile);
        }
        Some(slid).filter(|&slid| {
            before
                .slide(direction)
                .is_some_and(|slide| slide.after != slid)
        })
    };
    Direction::ALL
        .into_iter()
        .filter_map(slid)
        .any(|slid| has_one_more_tile(slid, after))
}

/// Whether a power-up has turned `before` into `after`, perhaps just after a move.
pub fn follows_power_up(before: Board, after: Board) -> bool {
    let is_after_move = |slid: Board| {
        let mut moved = slid
            .empty_cells()
            .flat_map(|cell| [Tile::TWO, Tile::FOUR].map(|tile| slid.with(cell, tile)));
        after != slid && moved.any(|moved| is_power_up(moved, after))
    };
    is_power_up(before, after)
        || before
            .legal_moves()
            .any(|(_, slide)| is_after_move(slide.after))
}

/// Whether two tiles have been swapped, or all tiles of one number deleted.
fn is_power_up(before: Board, after: Board) -> bool {
    let changed: Vec<Cell> = before
        .cells()
        .filter(|&cell| before[cell] != after[cell])
        .collect();
    if changed.iter().any(|&cell| before[cell].is_empty()) {
        return false;
    }
    let is_swap = matches!(changed[..], [a, b] if before[a] == after[b] && before[b] == after[a]);
    is_swap
        || changed
            .first()
            .is_some_and(|&cell| before.without(before[cell]) == after)
}

/// Whether the tiles that are legible in a partly covered view belong to none of `boards`. One may be new, and the
/// words on an end screen may pass for a few more.
pub fn shows_other_game(view: &BoardReading, boards: [Board; 2]) -> bool {
    let legible = view.partial_board();
    let is_foreign = |&cell: &Cell| {
        !legible[cell].is_empty() && boards.iter().all(|board| board[cell] != legible[cell])
    };
    let foreign = legible.cells().filter(is_foreign).count();
    foreign >= 2 && 3 * foreign > legible.tiles().count()
}

/// Whether the view could be a frame from the middle of one of `keys`, played in order on `board`.
/// With no keys, the move may have any direction.
pub fn may_be_mid_animation(
    view: &BoardReading,
    board: Board,
    keys: &[Direction],
    odds: &SpawnOdds,
) -> bool {
    let Some((&key, later)) = keys.split_first() else {
        return Direction::ALL
            .into_iter()
            .any(|direction| may_be_mid_move(view, board, direction, odds));
    };
    let next_boards = || {
        BoardDistribution::after_move(board, key)
            .boards(odds)
            .into_iter()
    };
    may_be_mid_move(view, board, key, odds)
        || !later.is_empty()
            && next_boards().any(|(next, _)| may_be_mid_animation(view, next, later, odds))
}

/// Each cell must show what it held before the move, what it holds after, or a tile that slides
/// through it. One may show a new tile. No line has fewer tiles than it will have.
fn may_be_mid_move(
    view: &BoardReading,
    before: Board,
    direction: Direction,
    odds: &SpawnOdds,
) -> bool {
    let Some(after) = before.slide(direction).map(|slide| slide.after) else {
        return false;
    };
    let may_show = |cell: Cell, tile: Tile| {
        let (line, place) = line_and_offset(cell, direction);
        let in_line = || {
            before
                .cells()
                .filter(move |&other| line_and_offset(other, direction).0 == line)
        };
        let is_stirred = in_line().any(|other| {
            line_and_offset(other, direction).1 <= place && before[other] != after[other]
        });
        let slides_through = || {
            in_line()
                .any(|other| line_and_offset(other, direction).1 > place && before[other] == tile)
        };
        tile == before[cell]
            || tile == after[cell]
            || is_stirred && (tile.is_empty() || slides_through())
    };
    let mut odd = before
        .cells()
        .filter_map(|cell| Some((cell, view[cell].tile()?)))
        .filter(|&(cell, tile)| !may_show(cell, tile));
    let is_new_tile =
        |(cell, tile): (Cell, Tile)| after[cell].is_empty() && odds.chance(tile) > 0.0;
    let has_its_tiles = |cell: Cell| {
        let line = || {
            before.cells().filter(move |&other| {
                line_and_offset(other, direction).0 == line_and_offset(cell, direction).0
            })
        };
        line()
            .filter(|&other| view[other].tile() == Some(Tile::EMPTY))
            .count()
            <= line().filter(|&other| after[other].is_empty()).count()
    };
    odd.next().is_none_or(is_new_tile) && odd.next().is_none() && before.cells().all(has_its_tiles)
}

/// The cell's row or column, and a number that grows with its distance from the side that `direction` moves to.
fn line_and_offset(cell: Cell, direction: Direction) -> (usize, isize) {
    match direction {
        Direction::Up => (cell.column(), cell.row() as isize),
        Direction::Right => (cell.row(), -(cell.column() as isize)),
        Direction::Down => (cell.column(), -(cell.row() as isize)),
        Direction::Left => (cell.row(), cell.column() as isize),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vision::{
        CellClassifier, Palette, Rect,
        synthetic::{SyntheticTheme, test_font},
    };

    fn board(hex: &str) -> Board {
        format!("{hex:0<16}").parse().unwrap()
    }

    #[test]
    fn a_game_grows_by_merges_and_new_tiles_only() {
        let before = board("a9221");
        assert!(may_be_reachable(before, board("a9321"), 4));
        assert!(
            !may_be_reachable(before, board("a9321"), 2),
            "it grew by more"
        );
        assert!(
            !may_be_reachable(before, board("999221"), 100),
            "a tile was split"
        );
        assert!(
            !may_be_reachable(before, board("a922"), 100),
            "a tile has gone"
        );
    }

    #[test]
    fn a_swap_and_a_deleted_number_are_power_ups_and_a_missing_or_second_new_tile_is_not() {
        let follows = |after| follows_power_up(board("05340003"), board(after));
        assert_eq!(
            ["03540003", "05040000", "5040000003", "3541300"].map(follows),
            [true, true, false, true]
        );
        assert_eq!(
            ["05340000", "53403", "534130001", "50340003"].map(follows),
            [false; 4]
        );
    }

    #[test]
    fn three_equal_tiles_may_be_merged_from_behind() {
        let is_merged = |after| is_merged_from_behind(board("1110"), board(after));
        assert_eq!(
            ["12001", "00211", "21001", "12"].map(is_merged),
            [true, true, false, false]
        );
    }

    #[test]
    fn old_tiles_beside_their_merge_are_half_a_move_and_a_foreign_tile_is_not() {
        let is_half_drawn = |shown: &str| {
            let theme = SyntheticTheme::classic(test_font());
            let place = Rect::new(0, 0, 300, 300);
            let mut frame = theme.blank_page(300, 300);
            theme.draw(&mut frame, place, board(shown));
            let view = CellClassifier::default().read_board(
                &frame,
                &theme.grid(place),
                &Palette::default(),
            );
            may_be_mid_animation(
                &view,
                board("33050040"),
                &[Direction::Left],
                &SpawnOdds::with_four_chance(0.1),
            )
        };
        assert!(
            is_half_drawn("430500401"),
            "the merge and the new tile show, but nothing has slid"
        );
        assert!(is_half_drawn("33500400"), "the tiles are on their way");
        assert!(!is_half_drawn("430500403"), "no 8 is new");
        assert!(!is_half_drawn("4305004011"), "two tiles are new");
        assert!(!is_half_drawn("40000040"), "the 32 has gone");
    }
}
