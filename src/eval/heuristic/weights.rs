//! What `[heuristic]` in config.toml says.

use std::ops::{Index, IndexMut};

use super::rules::{Line, Measure, PlacedRow, RULES, reversed, size};
use crate::game::{Bitboard, Cell, Row};

/// What each cell is worth, top row first.
pub type PositionGrid = [[f32; 4]; 4];

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Corner {
    TopLeft,
    TopRight,
    BottomLeft,
    BottomRight,
}

impl Corner {
    fn cell(self) -> Cell {
        match self {
            Self::TopLeft => Cell::at(0, 0),
            Self::TopRight => Cell::at(0, 3),
            Self::BottomLeft => Cell::at(3, 0),
            Self::BottomRight => Cell::at(3, 3),
        }
    }

    /// The one with the highest number in `grid`.
    fn favoured_by(grid: &PositionGrid) -> Self {
        let worth = |corner: &Self| grid[corner.cell().row()][corner.cell().column()];
        // The last of equals wins, so a flat grid means top left.
        let corners = [Self::BottomRight, Self::BottomLeft, Self::TopRight, Self::TopLeft];
        corners.into_iter().max_by(|a, b| worth(a).total_cmp(&worth(b))).expect("there are four corners")
    }
}

/// One weight for each rule; docs/config.md gives the formulas. Indexing by a name that no rule has panics.
#[derive(Clone, Debug, PartialEq)]
pub struct Weights {
    /// In the order of [`RULES`].
    values: [f32; RULES.len()],
    grid: PositionGrid,
    /// Where the large tiles belong.
    home: Cell,
}

/// A rule's share of a board's value.
#[derive(Clone, Copy, Debug)]
pub struct Term {
    pub name: &'static str,
    pub share: f64,
}

impl Weights {
    /// It keeps every product of weights far inside the range of an f32.
    pub const LIMIT: f64 = 1e9;

    /// Every rule is off. The grid is mirrored so that its best corner is `home`, if that is given.
    pub fn new(grid: PositionGrid, home: Option<Corner>) -> Self {
        let favoured = Corner::favoured_by(&grid).cell();
        let home = home.map_or(favoured, Corner::cell);
        let grid = if home.row() == favoured.row() { grid } else { reversed(grid) };
        let grid = if home.column() == favoured.column() { grid } else { grid.map(reversed) };
        Self { values: [0.0; RULES.len()], grid, home }
    }

    /// Each weight with its key.
    pub fn named(&mut self) -> impl Iterator<Item = (&'static str, &mut f32)> {
        RULES.iter().map(|rule| rule.name).zip(&mut self.values)
    }

    /// What each rule adds to the value of a board just after a move.
    pub fn terms(&self, after: Bitboard) -> Vec<Term> {
        let rows = after.rows().map(|row| self.row_line(row));
        let columns = after.transposed().rows().map(|column| self.column_line(column));
        let measured = |measure| match measure {
            Measure::EachLine(formula) => rows.iter().chain(&columns).map(formula).sum(),
            Measure::EachColumn(formula) => columns.iter().map(formula).sum(),
            Measure::EachRow(formula) => (0..4).map(|at| formula(&self.placed(at, after.rows()[at]))).sum(),
            Measure::CorneredTile => after.cornered_max().map_or(0.0, size),
            // A move leaves a cell free.
            Measure::Loss => 0.0,
        };
        // Adding 0 turns a negative zero into a plain one.
        let share = |measure, weight| f64::from(measured(measure)) * f64::from(weight) + 0.0;
        let rules = RULES.iter().zip(self.values);
        rules.map(|(rule, weight)| Term { name: rule.name, share: share(rule.measure, weight) }).collect()
    }

    /// What a row is worth in each of its four places, by all the rules.
    pub(super) fn of_row(&self, row: Row) -> [f32; 4] {
        let line = self.row_line(row);
        let anywhere =
            self.weighted_sum(|measure| if let Measure::EachLine(formula) = measure { formula(&line) } else { 0.0 });
        std::array::from_fn(|at| {
            let placed = self.placed(at, row);
            anywhere
                + self.weighted_sum(
                    |measure| if let Measure::EachRow(formula) = measure { formula(&placed) } else { 0.0 },
                )
        })
    }

    /// What a column, read from the top, is worth by all the rules.
    pub(super) fn of_column(&self, column: Row) -> f32 {
        let line = self.column_line(column);
        self.weighted_sum(|measure| match measure {
            Measure::EachLine(formula) | Measure::EachColumn(formula) => formula(&line),
            Measure::EachRow(_) | Measure::CorneredTile | Measure::Loss => 0.0,
        })
    }

    fn weighted_sum(&self, measured: impl Fn(Measure) -> f32) -> f32 {
        RULES.iter().zip(self.values).map(|(rule, weight)| weight * measured(rule.measure)).sum()
    }

    fn row_line(&self, row: Row) -> Line {
        Line::new(outwards(row.tiles(), self.home.column()))
    }

    fn column_line(&self, column: Row) -> Line {
        Line::new(outwards(column.tiles(), self.home.row()))
    }

    fn placed(&self, at: usize, row: Row) -> PlacedRow {
        PlacedRow {
            cells: row.tiles(),
            outwards: outwards(row.tiles(), self.home.column()),
            worths: self.grid[at],
            distance: at.abs_diff(self.home.row()),
        }
    }
}

/// `line`, read away from its end with the index `home`.
fn outwards<T>(line: [T; 4], home: usize) -> [T; 4] {
    if home == 0 { line } else { reversed(line) }
}

fn place_of(name: &str) -> usize {
    RULES.iter().position(|rule| rule.name == name).expect("a rule has that name")
}

impl Index<&str> for Weights {
    type Output = f32;

    fn index(&self, name: &str) -> &f32 {
        &self.values[place_of(name)]
    }
}

impl IndexMut<&str> for Weights {
    fn index_mut(&mut self, name: &str) -> &mut f32 {
        &mut self.values[place_of(name)]
    }
}
