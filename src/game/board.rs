use std::{
    array, fmt,
    ops::{Index, IndexMut},
    str::FromStr,
};

use serde::Serialize;

use super::{
    Direction, Tile,
    parse::{self, BoardSyntax, Notation},
};

/// One of the sixteen places on the board, numbered in reading order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell(u8);

impl Cell {
    pub const fn at(row: usize, column: usize) -> Self {
        assert!(row < 4 && column < 4);
        Self((row * 4 + column) as u8)
    }

    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..16).map(Self)
    }

    /// One value for each cell, in reading order.
    pub fn map<T>(mut value: impl FnMut(Self) -> T) -> [T; 16] {
        array::from_fn(|index| value(Self(index as u8)))
    }

    pub const fn index(self) -> usize {
        self.0 as usize
    }

    pub const fn row(self) -> usize {
        self.index() / 4
    }

    pub const fn column(self) -> usize {
        self.index() % 4
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "row {}, column {}", self.row() + 1, self.column() + 1)
    }
}

/// An exact position, top row first. All that is shown, tracked or recorded is a `Board`;
/// only the search uses the narrower [`Bitboard`](super::Bitboard).
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Board([[Tile; 4]; 4]);

/// A legal move's result, before the new tile appears.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slide {
    pub after: Board,
    pub gain: u32,
}

impl Board {
    pub fn from_fn(mut tile: impl FnMut(Cell) -> Tile) -> Self {
        Self(array::from_fn(|row| array::from_fn(|column| tile(Cell::at(row, column)))))
    }

    pub fn parse(text: &str, notation: Notation) -> Result<Self, BoardSyntax> {
        let tiles = parse::tiles(text, notation)?;
        Ok(Self::from_fn(|cell| tiles[cell.index()]))
    }

    pub fn rows(&self) -> &[[Tile; 4]; 4] {
        &self.0
    }

    /// The tiles on the board, without the empty cells.
    pub fn tiles(self) -> impl Iterator<Item = Tile> {
        self.0.into_iter().flatten().filter(|tile| !tile.is_empty())
    }

    pub fn empty_cells(self) -> impl Iterator<Item = Cell> + Clone {
        Cell::all().filter(move |&cell| self[cell].is_empty())
    }

    pub fn max_tile(self) -> Tile {
        self.tiles().max().unwrap_or_default()
    }

    /// The sum of all tiles, which only a spawn changes.
    pub fn sum(self) -> u32 {
        self.tiles().map(Tile::value).sum()
    }

    pub fn with(mut self, cell: Cell, tile: Tile) -> Self {
        self[cell] = tile;
        self
    }

    /// The result of a move, or `None` if it moves nothing.
    pub fn slide(self, direction: Direction) -> Option<Slide> {
        let mut slide = Slide { after: self, gain: 0 };
        for line in 0..4 {
            let cells = line_cells(line, direction);
            let (tiles, gain) = slide_line(cells.map(|cell| self[cell]));
            for (cell, tile) in cells.into_iter().zip(tiles) {
                slide.after[cell] = tile;
            }
            slide.gain += gain;
        }
        (slide.after != self).then_some(slide)
    }

    /// For each cell, whether the move leaves a merged tile in it.
    pub fn merges(self, direction: Direction) -> [bool; 16] {
        let mut is_merged = [false; 16];
        for cells in (0..4).map(|line| line_cells(line, direction)) {
            let line = cells.map(|cell| self[cell]);
            let mut sources = line.into_iter().filter(|tile| !tile.is_empty());
            for (cell, tile) in cells.into_iter().zip(slide_line(line).0) {
                // A merged tile uses up two of those that were there.
                is_merged[cell.index()] = sources.next().is_some_and(|first| first != tile) && sources.next().is_some();
            }
        }
        is_merged
    }

    pub fn legal_moves(self) -> impl Iterator<Item = (Direction, Slide)> {
        Direction::ALL.into_iter().filter_map(move |direction| Some((direction, self.slide(direction)?)))
    }

    pub fn is_over(self) -> bool {
        self.legal_moves().next().is_none()
    }
}

/// The cells of a row or column, from the side that `direction` moves to.
fn line_cells(line: usize, direction: Direction) -> [Cell; 4] {
    array::from_fn(|step| match direction {
        Direction::Up => Cell::at(step, line),
        Direction::Right => Cell::at(line, 3 - step),
        Direction::Down => Cell::at(3 - step, line),
        Direction::Left => Cell::at(line, step),
    })
}

/// Slides a line towards its first cell, and gives the points gained.
pub(super) const fn slide_line(line: [Tile; 4]) -> ([Tile; 4], u32) {
    let mut slid = [Tile::EMPTY; 4];
    let (mut from, mut to, mut gain) = (0, 0, 0);
    while from < 4 {
        let tile = line[from];
        from += 1;
        if tile.is_empty() {
            continue;
        }
        if slid[to].rank() == tile.rank() {
            slid[to] = tile.doubled();
            gain += slid[to].value();
            to += 1;
        } else {
            if !slid[to].is_empty() {
                to += 1;
            }
            slid[to] = tile;
        }
    }
    (slid, gain)
}

impl Index<Cell> for Board {
    type Output = Tile;

    fn index(&self, cell: Cell) -> &Tile {
        &self.0[cell.row()][cell.column()]
    }
}

impl IndexMut<Cell> for Board {
    fn index_mut(&mut self, cell: Cell) -> &mut Tile {
        &mut self.0[cell.row()][cell.column()]
    }
}

impl FromStr for Board {
    type Err = BoardSyntax;

    fn from_str(text: &str) -> Result<Self, BoardSyntax> {
        Self::parse(text, Notation::Values)
    }
}

/// One line that parses back: `2 . . . / . 4 . . / . . . . / . . . .`
impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&self.0.map(|row| row.map(|tile| tile.to_string()).join(" ")).join(" / "))
    }
}

impl fmt::Debug for Board {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
pub(super) mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Boards rich in empty cells and equal neighbours, with ranks up to `top`.
    pub fn any_board(top: u8) -> impl Strategy<Value = Board> {
        prop::array::uniform16(prop_oneof![Just(0), 1..=3u8, 1..=top, top - 1..=top])
            .prop_map(|ranks| Board::from_fn(|cell| Tile::from_rank(ranks[cell.index()])))
    }

    #[test]
    fn the_largest_tiles_merge_exactly() {
        let board: Board = "32768 32768 65536 65536 / 2 2 2 2 / 4 2 2 . / . . . .".parse().unwrap();
        let slide = board.slide(Direction::Left).unwrap();
        assert_eq!(slide.after.to_string(), "65536 131072 . . / 4 4 . . / 4 4 . . / . . . .");
        assert_eq!(slide.gain, 65536 + 131072 + 12);
    }

    #[test]
    fn a_full_board_is_over_only_without_equal_neighbours() {
        let stuck: Board = "2 4 2 4 / 4 2 4 2 / 2 4 2 4 / 4 2 4 2".parse().unwrap();
        assert!(stuck.is_over());
        assert!(!stuck.with(Cell::at(3, 3), Tile::FOUR).is_over());
    }

    proptest! {
        #![proptest_config(crate::seeded_cases(500))]

        #[test]
        fn a_move_keeps_the_sum_frees_a_cell_and_scores_only_by_merging(board in any_board(17)) {
            for (direction, slide) in board.legal_moves() {
                let merged = Cell::all().filter(|cell| board.merges(direction)[cell.index()]);
                prop_assert_eq!(merged.map(|cell| slide.after[cell].value()).sum::<u32>(), slide.gain);
                prop_assert_eq!(slide.after.sum(), board.sum());
                prop_assert!(slide.after.empty_cells().count() > 0);
                prop_assert_eq!(slide.gain > 0, slide.after.tiles().count() < board.tiles().count());
            }
        }
    }
}
