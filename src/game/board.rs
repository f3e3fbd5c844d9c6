//! The exact board of any size, and the rule for sliding it.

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

/// A row or a column, padded with empty cells.
type TileLine = [Tile; BoardSize::MAX_SIDE];

/// An exact position of any size; by default an empty 4x4 one. Everything that is shown, tracked or
/// recorded is a `Board`. Only the 4x4 search uses the narrower [`Bitboard`](super::Bitboard).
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
    /// The points scored: the sum of the tiles that the merges made.
    pub gain: u32,
}

impl Board {
    /// A new game has no more tiles than this.
    pub const MAX_STARTING_TILES: usize = 2;

    pub fn empty(size: BoardSize) -> Self {
        Self {
            size,
            ..Self::default()
        }
    }

    /// Calls `tile` for each cell, in reading order.
    pub fn from_fn(size: BoardSize, mut tile: impl FnMut(Cell) -> Tile) -> Self {
        let mut board = Self::empty(size);
        size.cells().for_each(|cell| board[cell] = tile(cell));
        board
    }

    /// Parses a board in any of the forms that docs/formats.md lists.
    pub fn parse(text: &str, notation: TileNotation) -> Result<Self, ParseBoardError> {
        let (size, tiles) = parse::parse_tiles(text, notation)?;
        Ok(Self::from_fn(size, |cell| tiles[size.index(cell)]))
    }

    pub fn size(self) -> BoardSize {
        self.size
    }

    /// All cells, in reading order.
    pub fn cells(self) -> impl Iterator<Item = Cell> + Clone {
        self.size.cells()
    }

    /// The rows, top row first.
    pub fn rows(&self) -> impl Iterator<Item = &[Tile]> + Clone {
        self.tiles[..self.size.rows()]
            .iter()
            .map(|row| &row[..self.size.columns()])
    }

    /// The rows, top row first, each packed into one word.
    #[inline]
    pub fn packed_rows(&self) -> impl Iterator<Item = PackedLine> {
        self.tiles[..self.size.rows()]
            .iter()
            .copied()
            .map(PackedLine::from_tiles)
    }

    /// The mirror image in the main diagonal: rows become columns.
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

    /// The largest tile; [`Tile::EMPTY`] on an empty board.
    pub fn max_tile(self) -> Tile {
        Tile::from_rank(
            self.tiles
                .as_flattened()
                .iter()
                .fold(0, |max_rank, tile| max_rank.max(tile.rank())),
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

    /// The score of a game that reached these tiles with only 2s spawning.
    pub fn implied_score(self) -> u64 {
        self.tiles()
            .map(|tile| u64::from(tile.implied_score()))
            .sum()
    }

    /// A 64-bit hash of the board, which is the same on every platform and in every run.
    pub fn fingerprint(self) -> u64 {
        let mix = |hash: u64, row: PackedLine| {
            let product = (hash ^ row.bits()).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            (product ^ product >> 32)
                .wrapping_mul(0xbf58_476d_1ce4_e5b9)
                .rotate_left(29)
        };
        self.packed_rows().fold(self.size.columns() as u64, mix)
    }

    /// A copy with `tile` in `cell`.
    pub fn with(mut self, cell: Cell, tile: Tile) -> Self {
        self[cell] = tile;
        self
    }

    /// A copy with every tile of this value removed.
    pub fn without(self, tile: Tile) -> Self {
        Self::from_fn(self.size(), |cell| {
            if self[cell] == tile {
                Tile::EMPTY
            } else {
                self[cell]
            }
        })
    }

    /// The tiles in `cells`, in that order.
    #[inline]
    fn line(&self, cells: impl Iterator<Item = Cell>) -> TileLine {
        let mut line = TileLine::default();
        for (tile, cell) in line.iter_mut().zip(cells) {
            *tile = self[cell];
        }
        line
    }

    /// Plays a move without its spawn. `None` if it moves nothing, which makes it illegal.
    #[inline]
    pub fn slide(self, direction: Direction) -> Option<SlideResult> {
        // Every move is reduced to sliding rows to the left, by transposing and reversing.
        let is_vertical = matches!(direction, Direction::Up | Direction::Down);
        let is_reversed = matches!(direction, Direction::Right | Direction::Down);
        let transpose_if_vertical = |board: Self| {
            if is_vertical {
                board.transposed()
            } else {
                board
            }
        };
        let mut slid = transpose_if_vertical(self);
        let length = slid.size.columns();
        let reverse_if_needed = |line: PackedLine| {
            if is_reversed {
                line.reversed(length)
            } else {
                line
            }
        };
        let mut gain = 0;
        for row in &mut slid.tiles[..slid.size.rows()] {
            let (line, points) = reverse_if_needed(PackedLine::from_tiles(*row)).slid();
            *row = reverse_if_needed(line).tiles();
            gain += points;
        }
        let after = transpose_if_vertical(slid);
        (after != self).then_some(SlideResult { after, gain })
    }

    /// For each cell, whether the move leaves a merged tile in it.
    pub fn merged_cells(self, direction: Direction) -> PerCell<bool> {
        let mut is_merged = self.size.map_cells(|_| false);
        for cells in self.size.lines(direction) {
            let line = self.line(cells.clone());
            let mut sources = line.into_iter().filter(|tile| !tile.is_empty());
            for (cell, tile) in cells.zip(slide_line(line).0) {
                // A tile that differs from its first source is a merge, and consumes a second.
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

/// Slides a line towards its first cell. Returns the new line and the points gained.
/// [`PackedLine::slid`] is faster at run time, but would slow the building of the slide tables at
/// compile time.
#[inline]
pub const fn slide_line<const N: usize>(line: [Tile; N]) -> ([Tile; N], u32) {
    let mut slid = [Tile::EMPTY; N];
    let mut gain = 0;
    let (mut from, mut to) = (0, 0);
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

/// Serialises as a list of rows.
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

    fn any_rank(max_rank: u8) -> impl Strategy<Value = u8> {
        prop_oneof![Just(0), 1..=3u8, 1..=max_rank, max_rank - 1..=max_rank]
    }

    fn from_ranks(size: BoardSize, ranks: &[u8]) -> Board {
        Board::from_fn(size, |cell| Tile::from_rank(ranks[size.index(cell)]))
    }

    /// 4x4 boards rich in empty cells and equal neighbours, with ranks up to `max_rank`.
    pub fn any_board(max_rank: u8) -> impl Strategy<Value = Board> {
        prop::array::uniform16(any_rank(max_rank))
            .prop_map(|ranks| from_ranks(BoardSize::CLASSIC, &ranks))
    }

    /// The same in every size.
    pub fn any_sized_board(max_rank: u8) -> impl Strategy<Value = Board> {
        (
            BoardSize::SIDE_RANGE,
            BoardSize::SIDE_RANGE,
            prop::collection::vec(any_rank(max_rank), 64),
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
        let lost: Board = "2 4 2 4 / 4 2 4 2 / 2 4 2 4 / 4 2 4 2".parse().unwrap();
        assert!(lost.is_game_over());
        assert!(!lost.with(Cell::new(3, 3), Tile::FOUR).is_game_over());
    }

    proptest! {
        #![proptest_config(crate::seeded_cases(500))]

        #[test]
        fn transposing_and_sliding_agree_with_a_cell_by_cell_version(board in any_sized_board(24)) {
            let mirrored = Board::from_fn(board.size.transposed(), |cell| {
                board[Cell::new(cell.column(), cell.row())]
            });
            prop_assert_eq!(board.transposed(), mirrored);
            for direction in Direction::ALL {
                let after = board.slide(direction).map_or(board, |slide| slide.after);
                for cells in board.size.lines(direction) {
                    prop_assert_eq!(after.line(cells.clone()), slide_line(board.line(cells)).0);
                }
            }
        }

        #[test]
        fn a_move_keeps_the_sum_frees_a_cell_and_scores_only_by_merging(
            board in any_sized_board(17),
        ) {
            for (direction, slide) in board.legal_moves() {
                let merged = board.cells().filter(|&cell| board.merged_cells(direction)[cell]);
                let merged_sum: u32 = merged.map(|cell| slide.after[cell].value()).sum();
                prop_assert_eq!(merged_sum, slide.gain);
                prop_assert_eq!(slide.after.tile_sum(), board.tile_sum());
                prop_assert!(slide.after.empty_cells().count() > 0);
                let has_fewer_tiles = slide.after.tiles().count() < board.tiles().count();
                prop_assert_eq!(slide.gain > 0, has_fewer_tiles);
            }
        }
    }
}
