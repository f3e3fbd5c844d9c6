//! The weights applied to a board of one size, line by line.

use super::{
    HeuristicWeights,
    rules::{self, HeuristicLine, HeuristicRow, LineTiles, RuleFormula, reversed},
};
use crate::game::{Board, BoardSize, Cell, Tile};

/// A rule's share of a board's value.
#[derive(Clone, Copy, Debug)]
pub struct HeuristicTerm {
    pub name: &'static str,
    pub contribution: f64,
}

/// The weights scaled to one size, with the position grid stretched to it.
pub struct AnySizeHeuristic {
    weights: HeuristicWeights,
    corner_weight: f32,
    home: Cell,
    /// The position grid stretched to the board's size, top row first.
    cell_weights: Vec<Vec<f32>>,
}

impl AnySizeHeuristic {
    /// Every board and line that is passed to the other methods must be of this `size`.
    pub fn new(weights: &HeuristicWeights, size: BoardSize) -> Self {
        let row_weights = |row| {
            (0..size.columns())
                .map(|column| weights.cell_weight(size, Cell::new(row, column)))
                .collect()
        };
        Self {
            weights: weights.scaled_to(size),
            corner_weight: weights["corner"],
            home: weights.home(size),
            cell_weights: (0..size.rows()).map(row_weights).collect(),
        }
    }

    /// What each rule adds to the value of an afterstate.
    pub fn terms(&self, after: Board) -> Vec<HeuristicTerm> {
        let rows: Vec<HeuristicLine> = after.rows().map(|row| self.row_line(row)).collect();
        let columns: Vec<HeuristicLine> = after
            .transposed()
            .rows()
            .map(|column| self.column_line(column))
            .collect();
        let apply = |kind| match kind {
            RuleFormula::EachLine(formula) => rows.iter().chain(&columns).map(formula).sum(),
            RuleFormula::EachColumn(formula) => columns.iter().map(formula).sum(),
            RuleFormula::EachRow(formula) => after
                .rows()
                .enumerate()
                .map(|(index, row)| formula(&self.placed_row(index, row)))
                .sum(),
            RuleFormula::CorneredTile => after.max_tile_in_corner().map_or(0.0, rules::tile_score),
            // A move leaves a cell free, so an afterstate is never lost.
            RuleFormula::Loss => 0.0,
        };
        self.weights
            .rules()
            .map(|(rule, weight)| HeuristicTerm {
                name: rule.name,
                // Adding 0 turns a negative zero into a positive one.
                contribution: f64::from(apply(rule.formula)) * f64::from(weight) + 0.0,
            })
            .collect()
    }

    /// A row's value under the rules that apply to every row alike.
    pub fn row_value(&self, row: &[Tile]) -> f32 {
        let line = self.row_line(row);
        self.weighted_sum(|kind| {
            if let RuleFormula::EachLine(formula) = kind {
                formula(&line)
            } else {
                0.0
            }
        })
    }

    /// A row's value under the rules that depend on which row it is. `index` counts from the top.
    pub fn placed_row_value(&self, index: usize, row: &[Tile]) -> f32 {
        let placed = self.placed_row(index, row);
        self.weighted_sum(|kind| {
            if let RuleFormula::EachRow(formula) = kind {
                formula(&placed)
            } else {
                0.0
            }
        })
    }

    /// A column's value under all the rules. Its cells are given from the top.
    pub fn column_value(&self, column: &[Tile]) -> f32 {
        let line = self.column_line(column);
        self.weighted_sum(|kind| match kind {
            RuleFormula::EachLine(formula) | RuleFormula::EachColumn(formula) => formula(&line),
            RuleFormula::EachRow(_) | RuleFormula::CorneredTile | RuleFormula::Loss => 0.0,
        })
    }

    /// The corner rule's share of the value: 0 unless a corner holds the largest tile.
    #[inline]
    pub fn corner_value(&self, board: Board) -> f32 {
        board.max_tile_in_corner().map_or(0.0, rules::tile_score) * self.corner_weight
    }

    fn weighted_sum(&self, apply: impl Fn(RuleFormula) -> f32) -> f32 {
        self.weights
            .rules()
            .map(|(rule, weight)| weight * apply(rule.formula))
            .sum()
    }

    fn row_line(&self, row: &[Tile]) -> HeuristicLine {
        HeuristicLine::new(from_home_end(row, self.home.column()))
    }

    fn column_line(&self, column: &[Tile]) -> HeuristicLine {
        HeuristicLine::new(from_home_end(column, self.home.row()))
    }

    fn placed_row<'a>(&'a self, index: usize, row: &'a [Tile]) -> HeuristicRow<'a> {
        HeuristicRow {
            cells: row,
            outwards: from_home_end(row, self.home.column()),
            cell_weights: &self.cell_weights[index],
            distance: index.abs_diff(self.home.row()),
        }
    }
}

/// `line`, read from the end at index `home`, which is either its first or its last.
fn from_home_end(line: &[Tile], home: usize) -> LineTiles {
    if home == 0 {
        line.iter().copied().collect()
    } else {
        reversed(line)
    }
}
