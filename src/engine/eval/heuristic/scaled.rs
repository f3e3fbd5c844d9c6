//! The weights applied to a board of one size, line by line.

use super::{
    HeuristicWeights,
    rules::{self, HeuristicLine, LineTiles, PlacedRow, RuleFormula, reversed},
};
use crate::game::{Board, BoardSize, Cell, Tile};

/// A rule's share of a board's value.
#[derive(Clone, Copy, Debug)]
pub struct HeuristicTerm {
    pub name: &'static str,
    pub contribution: f64,
}

/// The weights scaled to one size, with the position grid stretched to it.
pub struct ScaledHeuristic {
    weights: HeuristicWeights,
    corner: f32,
    home: Cell,
    /// The position grid, stretched. Top row first.
    cell_weights: Vec<Vec<f32>>,
}

impl ScaledHeuristic {
    /// Every board and line that it is given must be of this `size`.
    pub fn new(weights: &HeuristicWeights, size: BoardSize) -> Self {
        let row = |row| {
            (0..size.columns())
                .map(|column| weights.cell_weight(size, Cell::new(row, column)))
                .collect()
        };
        Self {
            weights: weights.scaled_to(size),
            corner: weights["corner"],
            home: weights.home(size),
            cell_weights: (0..size.rows()).map(row).collect(),
        }
    }

    /// What each rule adds to the value of a board just after a move.
    pub fn terms(&self, after: Board) -> Vec<HeuristicTerm> {
        let rows: Vec<HeuristicLine> = after.rows().map(|row| self.row_line(row)).collect();
        let columns: Vec<HeuristicLine> = after
            .transposed()
            .rows()
            .map(|column| self.column_line(column))
            .collect();
        let measured = |measure| match measure {
            RuleFormula::EachLine(formula) => rows.iter().chain(&columns).map(formula).sum(),
            RuleFormula::EachColumn(formula) => columns.iter().map(formula).sum(),
            RuleFormula::EachRow(formula) => after
                .rows()
                .enumerate()
                .map(|(at, row)| formula(&self.placed_row(at, row)))
                .sum(),
            RuleFormula::CorneredTile => after.max_tile_in_corner().map_or(0.0, rules::tile_score),
            // A move leaves a cell free.
            RuleFormula::Loss => 0.0,
        };
        // Adding 0 turns a negative zero into a plain one.
        let share = |measure, weight| f64::from(measured(measure)) * f64::from(weight) + 0.0;
        self.weights
            .rules()
            .map(|(rule, weight)| HeuristicTerm {
                name: rule.name,
                contribution: share(rule.formula, weight),
            })
            .collect()
    }

    /// What a row is worth by the rules that do not ask where it lies.
    pub fn row_value(&self, row: &[Tile]) -> f32 {
        let line = self.row_line(row);
        self.weighted_sum(|measure| {
            if let RuleFormula::EachLine(formula) = measure {
                formula(&line)
            } else {
                0.0
            }
        })
    }

    /// What it is worth by the others, as the row numbered `at`.
    pub fn placed_row_value(&self, at: usize, row: &[Tile]) -> f32 {
        let placed = self.placed_row(at, row);
        self.weighted_sum(|measure| {
            if let RuleFormula::EachRow(formula) = measure {
                formula(&placed)
            } else {
                0.0
            }
        })
    }

    /// What a column, read from the top, is worth by all the rules.
    pub fn column_value(&self, column: &[Tile]) -> f32 {
        let line = self.column_line(column);
        self.weighted_sum(|measure| match measure {
            RuleFormula::EachLine(formula) | RuleFormula::EachColumn(formula) => formula(&line),
            RuleFormula::EachRow(_) | RuleFormula::CorneredTile | RuleFormula::Loss => 0.0,
        })
    }

    /// What the largest tile adds where a corner holds it.
    #[inline]
    pub fn corner_value(&self, board: Board) -> f32 {
        board.max_tile_in_corner().map_or(0.0, rules::tile_score) * self.corner
    }

    fn weighted_sum(&self, measured: impl Fn(RuleFormula) -> f32) -> f32 {
        self.weights
            .rules()
            .map(|(rule, weight)| weight * measured(rule.formula))
            .sum()
    }

    fn row_line(&self, row: &[Tile]) -> HeuristicLine {
        HeuristicLine::new(from_home_end(row, self.home.column()))
    }

    fn column_line(&self, column: &[Tile]) -> HeuristicLine {
        HeuristicLine::new(from_home_end(column, self.home.row()))
    }

    fn placed_row<'a>(&'a self, at: usize, row: &'a [Tile]) -> PlacedRow<'a> {
        PlacedRow {
            cells: row,
            outwards: from_home_end(row, self.home.column()),
            cell_weights: &self.cell_weights[at],
            distance: at.abs_diff(self.home.row()),
        }
    }
}

/// `line`, read away from its end with the index `home`.
fn from_home_end(line: &[Tile], home: usize) -> LineTiles {
    if home == 0 {
        line.iter().copied().collect()
    } else {
        reversed(line)
    }
}
