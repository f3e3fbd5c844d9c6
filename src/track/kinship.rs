//! Whether a board that the rules do not explain exactly may still come from the believed one.

use crate::{
    game::{Board, Cell, Direction, SpawnOdds, Tile},
    search::Unseen,
    vision::View,
};

/// Whether some moves could turn `before` into `after` while new tiles add at most `growth` to the
/// sum. Merges only ever move value into larger tiles.
pub fn could_become(before: Board, after: Board, growth: u32) -> bool {
    let sum_from =
        |board: Board, least: Tile| board.tiles().filter(|&tile| tile >= least).map(Tile::value).sum::<u32>();
    after.sum() <= before.sum() + growth && Tile::all().all(|least| sum_from(after, least) >= sum_from(before, least))
}

/// Whether the view could be a frame from the middle of one of `keys`, played in order on `board`.
/// With no keys, the move may have any direction.
pub fn may_be_half_drawn(view: &View, board: Board, keys: &[Direction], odds: &SpawnOdds) -> bool {
    let Some((&key, later)) = keys.split_first() else {
        return Direction::ALL.into_iter().any(|direction| is_within_move(view, board, direction, odds));
    };
    let next_boards = || Unseen::after(board, key).boards(odds).into_iter();
    is_within_move(view, board, key, odds)
        || !later.is_empty() && next_boards().any(|(next, _)| may_be_half_drawn(view, next, later, odds))
}

/// Each cell must show what it held before the move, what it holds after, or a tile that slides
/// through it. One may show a new tile.
fn is_within_move(view: &View, before: Board, direction: Direction, odds: &SpawnOdds) -> bool {
    let Some(after) = before.slide(direction).map(|slide| slide.after) else { return false };
    let may_show = |cell: Cell, tile: Tile| {
        let (line, place) = position(cell, direction);
        let in_line = || Cell::all().filter(move |&other| position(other, direction).0 == line);
        let is_stirred = in_line().any(|other| position(other, direction).1 <= place && before[other] != after[other]);
        let slides_through = || in_line().any(|other| position(other, direction).1 > place && before[other] == tile);
        tile == before[cell] || tile == after[cell] || is_stirred && (tile.is_empty() || slides_through())
    };
    let mut odd =
        Cell::all().filter_map(|cell| Some((cell, view[cell].tile()?))).filter(|&(cell, tile)| !may_show(cell, tile));
    let is_new_tile = |(cell, tile): (Cell, Tile)| after[cell].is_empty() && odds.chance(tile) > 0.0;
    odd.next().is_none_or(is_new_tile) && odd.next().is_none()
}

/// The cell's row or column, and a number that grows with its distance from the side that `direction` moves to.
fn position(cell: Cell, direction: Direction) -> (usize, isize) {
    match direction {
        Direction::Up => (cell.column(), cell.row() as isize),
        Direction::Right => (cell.row(), -(cell.column() as isize)),
        Direction::Down => (cell.column(), -(cell.row() as isize)),
        Direction::Left => (cell.row(), cell.column() as isize),
    }
}
