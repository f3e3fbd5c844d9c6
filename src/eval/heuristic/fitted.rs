//! The weights applied to a board of one size, line by line.

use super::{
    Weights,
    rules::{self, Cells, Line, Measure, PlacedRow, reversed},
};
use crate::game::{Board, BoardSize, Cell, Tile};

/// A rule's share of a board's value.
#[derive(Clone, Copy, Debug)]
pub struct Term {
    pub name: &'static str,
    pub share: f64,
}

/// The weights scaled to one size, with the position grid stretched to it.
pub struct Fitted {
    weights: Weights,
    corner: f32,
    home: Cell,
    /// The position grid, stretched. Top row first.
    worths: Vec<Vec<f32>>,
}

impl Fitted {
    /// Every board and line that it is given must be of this `size`.
    pub fn new(weights: &Weights, size: BoardSize) -> Self {
        let row = |row| (0..size.columns()).map(|column| weights.worth(size, Cell::new(row, column))).collect();
        Self {
            weights: weights.scaled_to(size),
            corner: weights["corner"],
            home: weights.home(size),
            worths: (0..size.rows()).map(row).collect(),
        }
    }

    /// What each rule adds to the value of a board just after a move.
    pub fn terms(&self, after: Board) -> Vec<Term> {
        let rows: Vec<Line> = after.rows().map(|row| self.row_line(row)).collect();
        let columns: Vec<Line> = after.transposed().rows().map(|column| self.column_line(column)).collect();
        let measured = |measure| match measure {
            Measure::EachLine(formula) => rows.iter().chain(&columns).map(formula).sum(),
            Measure::EachColumn(formula) => columns.iter().map(formula).sum(),
            Measure::EachRow(formula) => after.rows().enumerate().map(|(at, row)| formula(&self.placed(at, row))).sum(),
            Measure::CorneredTile => after.max_tile_in_corner().map_or(0.0, rules::size),
            // A move leaves a cell free.
            Measure::Loss => 0.0,
        };
        // Adding 0 turns a negative zero into a plain one.
        let share = |measure, weight| f64::from(measured(measure)) * f64::from(weight) + 0.0;
        self.weights
            .rules()
            .map(|(rule, weight)| Term { name: rule.name, share: share(rule.measure, weight) })
            .collect()
    }

    /// What a row is worth by the rules that do not ask where it lies.
    pub fn of_row(&self, row: &[Tile]) -> f32 {
        let line = self.row_line(row);
        self.weighted_sum(|measure| if let Measure::EachLine(formula) = measure { formula(&line) } else { 0.0 })
    }

    /// What it is worth by the others, as the row numbered `at`.
    pub fn of_placed_row(&self, at: usize, row: &[Tile]) -> f32 {
        let placed = self.placed(at, row);
        self.weighted_sum(|measure| if let Measure::EachRow(formula) = measure { formula(&placed) } else { 0.0 })
    }

    /// What a column, read from the top, is worth by all the rules.
    pub fn of_column(&self, column: &[Tile]) -> f32 {
        let line = self.column_line(column);
        self.weighted_sum(|measure| match measure {
            Measure::EachLine(formula) | Measure::EachColumn(formula) => formula(&line),
            Measure::EachRow(_) | Measure::CorneredTile | Measure::Loss => 0.0,
        })
    }

    /// What the largest tile adds where a corner holds it.
    #[inline]
    pub fn of_corners(&self, board: Board) -> f32 {
        board.max_tile_in_corner().map_or(0.0, rules::size) * self.corner
    }

    fn weighted_sum(&self, measured: impl Fn(Measure) -> f32) -> f32 {
        self.weights.rules().map(|(rule, weight)| weight * measured(rule.measure)).sum()
    }

    fn row_line(&self, row: &[Tile]) -> Line {
        Line::new(outwards(row, self.home.column()))
    }

    fn column_line(&self, column: &[Tile]) -> Line {
        Line::new(outwards(column, self.home.row()))
    }

    fn placed<'a>(&'a self, at: usize, row: &'a [Tile]) -> PlacedRow<'a> {
        PlacedRow {
            cells: row,
            outwards: outwards(row, self.home.column()),
            worths: &self.worths[at],
            distance: at.abs_diff(self.home.row()),
        }
    }
}

/// `line`, read away from its end with the index `home`.
fn outwards(line: &[Tile], home: usize) -> Cells {
    if home == 0 { line.iter().copied().collect() } else { reversed(line) }
}
