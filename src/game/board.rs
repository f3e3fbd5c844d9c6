use std::{
    fmt,
    ops::{Index, IndexMut},
    str::FromStr,
};

use serde::{Serialize, Serializer};

use super::{
    BoardSize, Cell, Direction, PerCell, Tile,
    packed::{self, PackedLine},
    parse::{self, ParseBoardError, TileNotation},
};

/// A row or a column, filled up with empty cells.
type TileLine = [Tile; BoardSize::MAX_SIDE];

/// An exact position of any size; by default an empty classic one. All that is shown, tracked or recorded is a
/// `Board`. Only the search of the classic size uses the narrower [`Bitboard`](super::Bitboard).
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
// So that each row is copied as one word.
#[repr(align(8))]
pub struct Board {
    size: BoardSize,
    /// Top row first. The cells beyond `size` stay empty.
    tiles: [TileLine; BoardSize::MAX_SIDE],
}

/// A legal move's result, before the new tile appears.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SlideResult {
    pub after: Board,
    pub gain: u32,
}

impl Board {
    pub fn empty(size: BoardSize) -> Self {
        Self {
            size,
            ..Self::default()
        }
    }

    pub fn from_fn(size: BoardSize, mut tile: impl FnMut(Cell) -> Tile) -> Self {
        let mut board = Self::empty(size);
        size.cells().for_each(|cell| board[cell] = tile(cell));
        board
    }

    pub fn parse(text: &str, notation: TileNotation) -> Result<Self, ParseBoardError> {
        let (size, tiles) = parse::parse_tiles(text, notation)?;
        Ok(Self::from_fn(size, |cell| tiles[size.index(cell)]))
    }

    pub fn size(self) -> BoardSize {
        self.size
    }

    /// In reading order.
    pub fn cells(self) -> impl Iterator<Item = Cell> + Clone {
        self.size.cells()
    }

    /// Top row first.
    pub fn rows(&self) -> impl Iterator<Item = &[Tile]> + Clone {
        self.tiles[..self.size.rows()]
            .iter()
            .map(|row| &row[..self.size.columns()])
    }

    /// The same rows, each in one word.
    #[inline]
    pub fn packed_rows(&self) -> impl Iterator<Item = PackedLine> {
        self.tiles[..self.size.rows()]
            .iter()
            .copied()
            .map(PackedLine::from_tiles)
    }

    /// The same tiles with rows for columns.
    #[inline]
    pub fn transposed(self) -> Self {
        let columns = packed::transposed(self.tiles.map(PackedLine::from_tiles));
        Self {
            size: self.size.transposed(),
            tiles: columns.map(PackedLine::tiles),
        }
    }

    /// The tiles on the board, without the empty cells.
    pub fn tiles(self) -> impl Iterator<Item = Tile> {
        self.cells()
            .map(move |cell| self[cell])
            .filter(|tile| !tile.is_empty())
    }

    pub fn empty_cells(self) -> impl Iterator<Item = Cell> + Clone {
        self.cells().filter(move |&cell| self[cell].is_empty())
    }

    pub fn is_empty(self) -> bool {
        self.max_tile().is_empty()
    }

    pub fn max_tile(self) -> Tile {
        Tile::from_rank(
            self.tiles
                .as_flattened()
                .iter()
                .fold(0, |most, tile| most.max(tile.rank())),
        )
    }

    /// The largest tile, if a corner holds it.
    pub fn max_tile_in_corner(self) -> Option<Tile> {
        let last = self.size.last_cell();
        let corners = [
            Cell::new(0, 0),
            Cell::new(0, last.column()),
            Cell::new(last.row(), 0),
            last,
        ];
        Some(self.max_tile())
            .filter(|&largest| corners.iter().any(|&corner| self[corner] == largest))
    }

    /// The sum of all tiles, which only a spawn changes.
    pub fn tile_sum(self) -> u32 {
        self.rows().flatten().map(|tile| tile.value()).sum()
    }

    /// What merging 2s into these tiles scores.
    pub fn implied_score(self) -> u64 {
        self.tiles()
            .map(|tile| u64::from(tile.implied_score()))
            .sum()
    }

    /// A number that the same board always has, on every platform, and that two boards hardly ever share.
    pub fn fingerprint(self) -> u64 {
        let add = |hash: u64, row: PackedLine| {
            let product = (hash ^ row.bits()).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            (product ^ product >> 32)
                .wrapping_mul(0xbf58_476d_1ce4_e5b9)
                .rotate_left(29)
        };
        self.packed_rows().fold(self.size.columns() as u64, add)
    }

    pub fn with(mut self, cell: Cell, tile: Tile) -> Self {
        self[cell] = tile;
        self
    }

    /// With every tile of this number taken away.
    pub fn without(self, tile: Tile) -> Self {
        Self::from_fn(self.size(), |cell| {
            if self[cell] == tile {
                Tile::EMPTY
            } else {
                self[cell]
            }
        })
    }

    #[inline]
    fn line(&self, cells: impl Iterator<Item = Cell>) -> TileLine {
        let mut line = TileLine::default();
        line.iter_mut()
            .zip(cells)
            .for_each(|(tile, cell)| *tile = self[cell]);
        line
    }

    /// The result of a move, or `None` if it moves nothing.
    #[inline]
    pub fn slide(self, direction: Direction) -> Option<SlideResult> {
        let is_upright = matches!(direction, Direction::Up | Direction::Down);
        let is_backwards = matches!(direction, Direction::Right | Direction::Down);
        let turned = |board: Self| {
            if is_upright {
                board.transposed()
            } else {
                board
            }
        };
        let mut slid = turned(self);
        let length = slid.size.columns();
        let facing = |line: PackedLine| {
            if is_backwards {
                line.reversed(length)
            } else {
                line
            }
        };
        let mut gain = 0;
        for row in &mut slid.tiles[..slid.size.rows()] {
            let (line, points) = facing(PackedLine::from_tiles(*row)).slid();
            *row = facing(line).tiles();
            gain += points;
        }
        let after = turned(slid);
        (after != self).then_some(SlideResult { after, gain })
    }

    /// For each cell, whether the move leaves a merged tile in it.
    pub fn merged_cells(self, direction: Direction) -> PerCell<bool> {
        let mut is_merged = self.size.map_cells(|_| false);
        for cells in self.size.lines(direction) {
            let line = self.line(cells.clone());
            let mut sources = line.into_iter().filter(|tile| !tile.is_empty());
            for (cell, tile) in cells.zip(slide_line(line).0) {
                // A merged tile uses up two of those that were there.
                is_merged[cell] =
                    sources.next().is_some_and(|first| first != tile) && sources.next().is_some();
            }
        }
        is_merged
    }

    pub fn legal_moves(self) -> impl Iterator<Item = (Direction, SlideResult)> {
        Direction::ALL
            .into_iter()
            .filter_map(move |direction| Some((direction, self.slide(direction)?)))
    }

    pub fn is_game_over(self) -> bool {
        self.legal_moves().next().is_none()
    }
}

/// Slides a line towards its first cell, and gives the points gained. [`PackedLine::slid`] does the same
/// more quickly, but would slow the building of tables at compile time.
#[inline]
pub const fn slide_line<const N: usize>(line: [Tile; N]) -> ([Tile; N], u32) {
    let mut slid = [Tile::EMPTY; N];
    let (mut from, mut to, mut gain) = (0, 0, 0);
    while from < N {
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
        &self.tiles[cell.row()][cell.column()]
    }
}

impl IndexMut<Cell> for Board {
    fn index_mut(&mut self, cell: Cell) -> &mut Tile {
        &mut self.tiles[cell.row()][cell.column()]
    }
}

impl FromStr for Board {
    type Err = ParseBoardError;

    fn from_str(text: &str) -> Result<Self, ParseBoardError> {
        Self::parse(text, TileNotation::Values)
    }
}

/// One line that parses back: `2 . . . / . 4 . . / . . . . / . . . .`
impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let row_text = |row: &[Tile]| {
            row.iter()
                .map(Tile::to_string)
                .collect::<Vec<_>>()
                .join(" ")
        };
        f.pad(&self.rows().map(row_text).collect::<Vec<_>>().join(" / "))
    }
}

/// A list of rows.
impl Serialize for Board {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.rows())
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

    fn any_rank(top: u8) -> impl Strategy<Value = u8> {
        prop_oneof![Just(0), 1..=3u8, 1..=top, top - 1..=top]
    }

    fn from_ranks(size: BoardSize, ranks: &[u8]) -> Board {
        Board::from_fn(size, |cell| Tile::from_rank(ranks[size.index(cell)]))
    }

    /// Classic boards rich in empty cells and equal neighbours, with ranks up to `top`.
    pub fn any_board(top: u8) -> impl Strategy<Value = Board> {
        prop::array::uniform16(any_rank(top))
            .prop_map(|ranks| from_ranks(BoardSize::CLASSIC, &ranks))
    }

    /// The same in every size.
    pub fn any_sized_board(top: u8) -> impl Strategy<Value = Board> {
        (
            BoardSize::SIDE_RANGE,
            BoardSize::SIDE_RANGE,
            prop::collection::vec(any_rank(top), 64),
        )
            .prop_map(|(columns, rows, ranks)| {
                from_ranks(BoardSize::new(columns, rows).unwrap(), &ranks)
            })
    }

    #[test]
    fn a_board_of_another_size_slides_to_its_own_sides() {
        let board: Board = "2 2 2 2 4 / . 1048576 . . 1048576 / 2 . . . ."
            .parse()
            .unwrap();
        let after = |direction| board.slide(direction).unwrap().after.to_string();
        assert_eq!(
            after(Direction::Right),
            ". . 4 4 4 / . . . . 2097152 / . . . . 2"
        );
        assert_eq!(
            after(Direction::Down),
            ". . . . . / . 2 . . 4 / 4 1048576 2 2 1048576"
        );
    }

    #[test]
    fn the_largest_tiles_merge_exactly() {
        let board: Board = "32768 32768 65536 65536 / 2 2 2 2 / 4 2 2 . / . . . ."
            .parse()
            .unwrap();
        let slide = board.slide(Direction::Left).unwrap();
        assert_eq!(
            slide.after.to_string(),
            "65536 131072 . . / 4 4 . . / 4 4 . . / . . . ."
        );
        assert_eq!(slide.gain, 65536 + 131072 + 12);
    }

    #[test]
    fn a_full_board_is_over_only_without_equal_neighbours() {
        let stuck: Board = "2 4 2 4 / 4 2 4 2 / 2 4 2 4 / 4 2 4 2".parse().unwrap();
        assert!(stuck.is_game_over());
        assert!(!stuck.with(Cell::new(3, 3), Tile::FOUR).is_game_over());
    }

    proptest! {
        #![proptest_config(crate::seeded_cases(500))]

        #[test]
        fn transposing_and_sliding_agree_with_going_cell_by_cell(board in any_sized_board(24)) {
            let mirrored = Board::from_fn(board.size.transposed(), |cell| board[Cell::new(cell.column(), cell.row())]);
            prop_assert_eq!(board.transposed(), mirrored);
            for direction in Direction::ALL {
                let after = board.slide(direction).map_or(board, |slide| slide.after);
                for cells in board.size.lines(direction) {
                    prop_assert_eq!(after.line(cells.clone()), slide_line(board.line(cells)).0);
                }
            }
        }

        #[test]
        fn a_move_keeps_the_sum_frees_a_cell_and_scores_only_by_merging(board in any_sized_board(17)) {
            for (direction, slide) in board.legal_moves() {
                let merged = board.cells().filter(|&cell| board.merged_cells(direction)[cell]);
                prop_assert_eq!(merged.map(|cell| slide.after[cell].value()).sum::<u32>(), slide.gain);
                prop_assert_eq!(slide.after.tile_sum(), board.tile_sum());
                prop_assert!(slide.after.empty_cells().count() > 0);
                prop_assert_eq!(slide.gain > 0, slide.after.tiles().count() < board.tiles().count());
            }
        }
    }
}
