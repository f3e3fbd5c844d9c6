//! Tests of whether a board that the rules do not explain exactly may still come from the believed
//! one.

use super::moves::{BoardSlide, SpawnTieBreak, line_from};
use crate::{
    game::{Board, Cell, Direction, SpawnOdds, Tile},
    vision::BoardReading,
};

/// A reading is of another game only with at least this many foreign tiles. One may be a new tile.
const MIN_FOREIGN_TILES: usize = 2;
/// More than one in this many of its legible tiles must be foreign too, since the words on an end
/// screen may pass for a few tiles.
const LEGIBLE_TILES_PER_FOREIGN_TILE: usize = 3;

/// Whether some moves could turn `before` into `after` while new tiles add at most `max_growth` to
/// the tile sum. It relies only on the fact that merges move value into larger tiles.
pub fn may_be_reachable(before: Board, after: Board, max_growth: u32) -> bool {
    let sum_from = |board: Board, smallest: Tile| {
        board
            .tiles()
            .filter(|&tile| tile >= smallest)
            .map(Tile::value)
            .sum::<u32>()
    };
    after.tile_sum() <= before.tile_sum() + max_growth
        && Tile::all().all(|smallest| sum_from(after, smallest) >= sum_from(before, smallest))
}

/// Whether `after` is `before` moved in `direction`, with one new tile.
pub fn is_one_move(before: Board, direction: Direction, after: Board) -> bool {
    BoardSlide::new(before, direction).is_some_and(|slide| slide.move_to(after).is_some())
}

/// Whether `after` is one move from `before` in a variant that, of three equal tiles in a line,
/// merges the two at the back. `false` if the standard rules give the same slide.
pub fn is_merged_from_behind(before: Board, after: Board) -> bool {
    Direction::ALL
        .into_iter()
        .filter_map(|direction| slide_merging_from_behind(before, direction))
        .any(|slide| slide.move_to(after).is_some())
}

/// The slide of that variant, or `None` unless it differs from the standard one.
fn slide_merging_from_behind(before: Board, direction: Direction) -> Option<BoardSlide> {
    let standard = BoardSlide::new(before, direction)?;
    // The opposite move makes the variant's merges. Its tiles are then packed to the other side.
    let merged = before.slide(opposite(direction))?.after;
    let mut after = Board::empty(before.size());
    for line in before.size().lines(direction) {
        let tiles = line
            .clone()
            .map(|cell| merged[cell])
            .filter(|tile| !tile.is_empty());
        for (cell, tile) in line.zip(tiles) {
            after[cell] = tile;
        }
    }
    (after != standard.after).then_some(BoardSlide { after, ..standard })
}

fn opposite(direction: Direction) -> Direction {
    match direction {
        Direction::Up => Direction::Down,
        Direction::Right => Direction::Left,
        Direction::Down => Direction::Up,
        Direction::Left => Direction::Right,
    }
}

/// Whether a power-up has turned `before` into `after`, perhaps just after a move.
pub fn follows_power_up(before: Board, after: Board) -> bool {
    let follows_slide = |slid: Board| {
        after != slid
            && slid
                .empty_cells()
                .flat_map(|cell| [Tile::TWO, Tile::FOUR].map(|tile| slid.with(cell, tile)))
                .any(|moved| is_power_up(moved, after))
    };
    is_power_up(before, after)
        || before
            .legal_moves()
            .any(|(_, slide)| follows_slide(slide.after))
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

/// Whether the legible tiles of a partly covered board show a game other than `boards`. A tile is
/// foreign if neither board has it in that cell.
pub fn shows_other_game(reading: &BoardReading, boards: [Board; 2]) -> bool {
    let legible = reading.partial_board();
    let is_foreign = |&cell: &Cell| {
        !legible[cell].is_empty() && boards.iter().all(|board| board[cell] != legible[cell])
    };
    let foreign = legible.cells().filter(is_foreign).count();
    foreign >= MIN_FOREIGN_TILES
        && LEGIBLE_TILES_PER_FOREIGN_TILE * foreign > legible.tiles().count()
}

/// Whether `reading` could be a frame from the middle of one of `keys`, played in order on `board`.
/// With no keys, the move may have any direction.
pub fn may_be_mid_animation(
    reading: &BoardReading,
    board: Board,
    keys: &[Direction],
    odds: &SpawnOdds,
) -> bool {
    let Some((&key, later)) = keys.split_first() else {
        return Direction::ALL
            .into_iter()
            .any(|direction| may_be_mid_animation(reading, board, &[direction], odds));
    };
    BoardSlide::new(board, key).is_some_and(|slide| {
        may_be_mid_move(reading, &slide, odds)
            || !later.is_empty()
                && slide
                    .moves(odds, SpawnTieBreak::ByTile)
                    .any(|next| may_be_mid_animation(reading, next.result(), later, odds))
    })
}

/// Whether `reading` could be a frame of `slide` in progress. Each legible cell must show what it
/// held before the slide, what it holds after, or a tile that passes through it. One may show a
/// new tile. No line may show fewer tiles than it will have.
fn may_be_mid_move(reading: &BoardReading, slide: &BoardSlide, odds: &SpawnOdds) -> bool {
    let BoardSlide {
        before,
        direction,
        after,
        ..
    } = *slide;
    // A tile leaves or crosses a cell only if the slide changes that cell or one in front of it.
    let has_movement = |cell: Cell| {
        line_from(before, cell, opposite(direction)).any(|other| before[other] != after[other])
    };
    let may_show = |cell: Cell, tile: Tile| {
        tile == before[cell]
            || tile == after[cell]
            || has_movement(cell) && (tile.is_empty() || slide.may_pass_over(cell, tile))
    };
    let mut unexplained = before
        .cells()
        .filter_map(|cell| Some((cell, reading[cell].tile()?)))
        .filter(|&(cell, tile)| !may_show(cell, tile));
    let has_enough_tiles = before.size().lines(direction).all(|line| {
        let shown_empty = line
            .clone()
            .filter(|&cell| reading[cell].tile() == Some(Tile::EMPTY));
        shown_empty.count() <= line.filter(|&cell| after[cell].is_empty()).count()
    });
    has_enough_tiles
        && unexplained
            .next()
            .is_none_or(|(cell, tile)| after[cell].is_empty() && odds.chance(tile) > 0.0)
        && unexplained.next().is_none()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        track::testing::hex_board,
        vision::{
            CellClassifier, Palette, Rect,
            synthetic::{SyntheticTheme, test_font},
        },
    };

    #[test]
    fn a_game_grows_by_merges_and_new_tiles_only() {
        let before = hex_board("a9221");
        assert!(may_be_reachable(before, hex_board("a9321"), 4));
        assert!(
            !may_be_reachable(before, hex_board("a9321"), 2),
            "it grew by more"
        );
        assert!(
            !may_be_reachable(before, hex_board("999221"), 100),
            "a tile was split"
        );
        assert!(
            !may_be_reachable(before, hex_board("a922"), 100),
            "a tile has gone"
        );
    }

    #[test]
    fn a_swap_and_a_deleted_number_are_power_ups_and_a_missing_or_second_new_tile_is_not() {
        let follows = |after| follows_power_up(hex_board("05340003"), hex_board(after));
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
        let is_merged = |after| is_merged_from_behind(hex_board("1110"), hex_board(after));
        assert_eq!(
            ["12001", "00211", "21001", "12"].map(is_merged),
            [true, true, false, false]
        );
    }

    #[test]
    fn old_tiles_beside_their_merge_may_be_mid_animation_and_a_foreign_tile_is_not() {
        let is_mid_animation = |shown: &str| {
            let theme = SyntheticTheme::classic(test_font());
            let place = Rect::new(0, 0, 300, 300);
            let mut frame = theme.blank_page(300, 300);
            theme.draw(&mut frame, place, hex_board(shown));
            let reading = CellClassifier::default().read_board(
                &frame,
                &theme.grid(place),
                &Palette::default(),
            );
            may_be_mid_animation(
                &reading,
                hex_board("33050040"),
                &[Direction::Left],
                &SpawnOdds::with_four_chance(0.1),
            )
        };
        assert!(
            is_mid_animation("430500401"),
            "the merge and the new tile show, but nothing has slid"
        );
        assert!(is_mid_animation("33500400"), "the tiles are on their way");
        assert!(!is_mid_animation("430500403"), "no 8 is new");
        assert!(!is_mid_animation("4305004011"), "two tiles are new");
        assert!(!is_mid_animation("40000040"), "the 32 has gone");
    }
}
