//! Finds the empty cells of a board that is translucent, and lies on a picture.

use super::{
    BoardReading, CellGrid, Frame, appearance::numeral_colour, colour_at, contrast, median_colour,
    numeral,
};
use crate::game::{Cell, Tile};

/// A picture shows in at least this many of the cells. An overlay's words or a sliding tile reach
/// fewer.
const MIN_DETAILED_CELLS_PERCENT: usize = 80;
/// The fills of two empty cells differ by no more than this, unless others lie between them. It is
/// large, since the picture tints each.
const MAX_FILL_STEP: u8 = 40;

/// The unknown cells of `reading` that show only the picture behind the board. They have about the
/// fill of the cells that are known to be empty, and none of the colour in which numerals are
/// written on such a fill.
pub fn find_empty_cells(frame: &Frame, grid: &CellGrid, reading: &BoardReading) -> Vec<Cell> {
    let cells = || grid.size().cells();
    let fill = |cell: Cell| reading[cell].appearance.colour;
    let mut frontier: Vec<Cell> = cells()
        .filter(|&cell| reading[cell].tile() == Some(Tile::EMPTY))
        .collect();
    let is_near_empty_fill = |cell: Cell| {
        let mut empty_cells = frontier.iter();
        empty_cells.any(|&empty| contrast(fill(empty), fill(cell)) <= MAX_FILL_STEP)
    };
    let shows_picture = |&cell: &Cell| numeral::has_detail_beyond_numeral(frame, grid.cell(cell));
    if !reading.unknown_cells().any(is_near_empty_fill)
        || !frontier.iter().any(shows_picture)
        || !has_backdrop(frame, grid)
    {
        return Vec::new();
    }
    let board = reading.partial_board();
    let inks: Vec<_> = cells()
        .filter(|&cell| !board[cell].is_empty() && is_near_empty_fill(cell))
        .map(|cell| numeral_colour(frame, grid.cell(cell), fill(cell)))
        .collect();
    if inks.is_empty() {
        return Vec::new();
    }
    let ink = median_colour(&inks);
    let has_ink = |cell: Cell| {
        let rect = grid.cell(cell);
        let xs = rect.x.part(0.2, 0.8).range();
        let ys = rect.y.part(0.3, 0.7).range();
        let mut colours = ys.flat_map(|y| xs.clone().map(move |x| colour_at(frame, x, y)));
        colours.any(|colour| contrast(colour, ink) <= contrast(colour, fill(cell)))
    };
    let mut candidates: Vec<Cell> = reading
        .unknown_cells()
        .filter(|&cell| !has_ink(cell))
        .collect();
    let mut empty_cells = Vec::new();
    while let Some(from) = frontier.pop() {
        let is_near = |to: &mut Cell| contrast(fill(from), fill(*to)) <= MAX_FILL_STEP;
        for cell in candidates.extract_if(.., is_near) {
            frontier.push(cell);
            empty_cells.push(cell);
        }
    }
    empty_cells
}

/// Whether a picture shows through nearly all the cells.
fn has_backdrop(frame: &Frame, grid: &CellGrid) -> bool {
    let max_plain = grid.size().cell_count() * (100 - MIN_DETAILED_CELLS_PERCENT) / 100;
    let cells = grid.size().cells();
    let mut plain =
        cells.filter(|&cell| !numeral::has_detail_beyond_numeral(frame, grid.cell(cell)));
    plain.nth(max_plain).is_none()
}
