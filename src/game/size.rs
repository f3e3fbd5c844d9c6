//! How many columns and rows a board has, and the cells in them.

use std::{
    fmt,
    ops::{Index, IndexMut, RangeInclusive},
    str::FromStr,
};

use super::{Direction, Tile};

/// A position on a board, counted from 0 at the top left. It is displayed counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell {
    row: u8,
    column: u8,
}

impl Cell {
    /// Panics unless both are below [`BoardSize::MAX_SIDE`].
    pub const fn new(row: usize, column: usize) -> Self {
        assert!(row < BoardSize::MAX_SIDE && column < BoardSize::MAX_SIDE);
        Self {
            row: row as u8,
            column: column as u8,
        }
    }

    pub const fn row(self) -> usize {
        self.row as usize
    }

    pub const fn column(self) -> usize {
        self.column as usize
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "row {}, column {}", self.row + 1, self.column + 1)
    }
}

/// A board's columns and rows, each within [`BoardSize::SIDE_RANGE`]. It is written columns first,
/// as in `5x4`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BoardSize {
    columns: u8,
    rows: u8,
}

impl BoardSize {
    /// A line of this many cells just fits a [`PackedLine`](super::PackedLine).
    pub const MAX_SIDE: usize = 8;
    pub const SIDE_RANGE: RangeInclusive<usize> = 3..=Self::MAX_SIDE;
    pub const MIN: Self = Self {
        columns: 3,
        rows: 3,
    };
    /// The original game's size, and the only one that fits a [`Bitboard`](super::Bitboard).
    pub const CLASSIC: Self = Self {
        columns: 4,
        rows: 4,
    };

    /// `None` if a side is too short or too long.
    pub fn new(columns: usize, rows: usize) -> Option<Self> {
        let is_playable = Self::SIDE_RANGE.contains(&columns) && Self::SIDE_RANGE.contains(&rows);
        is_playable.then_some(Self {
            columns: columns as u8,
            rows: rows as u8,
        })
    }

    /// The size of a list of rows. `None` if they differ in length, or a side is out of range.
    pub fn from_rows<T>(rows: &[Vec<T>]) -> Option<Self> {
        let columns = rows.first()?.len();
        Self::new(columns, rows.len()).filter(|_| rows.iter().all(|row| row.len() == columns))
    }

    pub const fn columns(self) -> usize {
        self.columns as usize
    }

    pub const fn rows(self) -> usize {
        self.rows as usize
    }

    pub const fn cell_count(self) -> usize {
        self.columns() * self.rows()
    }

    pub const fn is_square(self) -> bool {
        self.columns == self.rows
    }

    pub const fn transposed(self) -> Self {
        Self {
            columns: self.rows,
            rows: self.columns,
        }
    }

    /// The largest tile that a board of this size may hold.
    pub fn max_tile(self) -> Tile {
        if self == Self::CLASSIC {
            Tile::MAX_CLASSIC
        } else {
            Tile::MAX
        }
    }

    /// All cells, in reading order.
    #[inline]
    pub fn cells(self) -> impl Iterator<Item = Cell> + Clone + use<> {
        (0..self.rows)
            .flat_map(move |row| (0..self.columns).map(move |column| Cell { row, column }))
    }

    /// The index of `cell` in reading order.
    pub const fn index(self, cell: Cell) -> usize {
        cell.row() * self.columns() + cell.column()
    }

    /// The bottom right cell.
    pub const fn last_cell(self) -> Cell {
        Cell {
            row: self.rows - 1,
            column: self.columns - 1,
        }
    }

    /// The rows or the columns that a move slides. Each starts at the side that the tiles move to.
    #[inline]
    pub fn lines(
        self,
        direction: Direction,
    ) -> impl Iterator<Item = impl Iterator<Item = Cell> + Clone> {
        let is_sideways = matches!(direction, Direction::Left | Direction::Right);
        let (count, length) = if is_sideways {
            (self.rows, self.columns)
        } else {
            (self.columns, self.rows)
        };
        (0..count).map(move |line| {
            (0..length).map(move |step| match direction {
                Direction::Up => Cell {
                    row: step,
                    column: line,
                },
                Direction::Right => Cell {
                    row: line,
                    column: length - 1 - step,
                },
                Direction::Down => Cell {
                    row: length - 1 - step,
                    column: line,
                },
                Direction::Left => Cell {
                    row: line,
                    column: step,
                },
            })
        })
    }

    /// Calls `value` for each cell in reading order, and collects the results.
    pub fn map_cells<T>(self, value: impl FnMut(Cell) -> T) -> PerCell<T> {
        PerCell {
            size: self,
            values: self.cells().map(value).collect(),
        }
    }
}

impl Default for BoardSize {
    fn default() -> Self {
        Self::CLASSIC
    }
}

impl fmt::Display for BoardSize {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}x{}", self.columns, self.rows)
    }
}

/// Parses `5x4`, or `5` for a square.
impl FromStr for BoardSize {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (columns, rows) = text
            .split_once(['x', 'X', '×', '*'])
            .unwrap_or((text, text));
        let side = |text: &str| text.trim().parse().ok();
        side(columns)
            .zip(side(rows))
            .and_then(|(columns, rows)| Self::new(columns, rows))
            .ok_or("give the columns and then the rows, each from 3 to 8, such as 5x5")
    }
}

/// A value for each cell of a board. Indexing by a cell that the board lacks panics.
#[derive(Clone, Debug, PartialEq)]
pub struct PerCell<T> {
    size: BoardSize,
    values: Vec<T>,
}

impl<T> PerCell<T> {
    pub fn size(&self) -> BoardSize {
        self.size
    }

    /// The values, in reading order.
    pub fn values(&self) -> impl Iterator<Item = &T> + Clone {
        self.values.iter()
    }
}

impl<T> Index<Cell> for PerCell<T> {
    type Output = T;

    fn index(&self, cell: Cell) -> &T {
        assert!(cell.column < self.size.columns);
        &self.values[self.size.index(cell)]
    }
}

impl<T> IndexMut<Cell> for PerCell<T> {
    fn index_mut(&mut self, cell: Cell) -> &mut T {
        assert!(cell.column < self.size.columns);
        &mut self.values[self.size.index(cell)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_is_typed_columns_first_or_as_one_side() {
        let typed = |text: &str| {
            text.parse::<BoardSize>()
                .ok()
                .map(|size| (size.columns(), size.rows()))
        };
        assert_eq!(["5x3", " 5 X 3 ", "5×3"].map(typed), [Some((5, 3)); 3]);
        assert_eq!(typed("6"), Some((6, 6)));
        assert_eq!(
            ["2x4", "4x9", "4x", "4x4x4", "", "-4"].map(typed),
            [None; 6]
        );
    }
}
