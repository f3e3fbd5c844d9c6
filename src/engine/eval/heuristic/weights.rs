//! The settings under `[heuristic]` in config.toml.

use std::ops::Index;

use super::rules::{HeuristicRule, RULES};
use crate::game::{BoardSize, Cell};

/// The weight of each cell for the `position` rule, top row first.
pub type CellWeightGrid = [[f32; 4]; 4];

/// Factors for some weights on a board with more cells than 4x4. Its tiles grow far larger, and so
/// do the ordering rules' values. Without these factors, those rules would keep the board full
/// rather than merge a tile out of order.
const LARGE_BOARD_FACTORS: [(&str, f32); 7] = [
    ("empty", 50.0),
    ("merged", 8.0),
    ("adjacent_equal", 10.0),
    ("pairs", 10.0),
    ("smoothness", 10.0),
    ("corner_order", 0.5),
    ("loose", 0.1),
];

/// A corner of the board, as `home` names it.
#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Corner {
    TopLeft,
    TopRight,
    BottomLeft,
    BottomRight,
}

impl Corner {
    fn cell(self, size: BoardSize) -> Cell {
        let last = size.last_cell();
        match self {
            Self::TopLeft => Cell::new(0, 0),
            Self::TopRight => Cell::new(0, last.column()),
            Self::BottomLeft => Cell::new(last.row(), 0),
            Self::BottomRight => last,
        }
    }

    /// The corner with the highest weight in `grid`.
    fn highest_in(grid: &CellWeightGrid) -> Self {
        let weight = |corner: &Self| {
            let cell = corner.cell(BoardSize::CLASSIC);
            grid[cell.row()][cell.column()]
        };
        // `max_by` returns the last of equal values, so a flat grid means top left.
        let corners = [
            Self::BottomRight,
            Self::BottomLeft,
            Self::TopRight,
            Self::TopLeft,
        ];
        corners
            .into_iter()
            .max_by(|a, b| weight(a).total_cmp(&weight(b)))
            .expect("there are four corners")
    }
}

/// One weight for each rule, with the position grid. docs/config.md gives the formulas.
///
/// It is indexed by a rule's name, and panics on a name that no rule has.
#[derive(Clone, Debug, PartialEq)]
pub struct HeuristicWeights {
    /// In the order of [`RULES`].
    values: [f32; RULES.len()],
    grid: CellWeightGrid,
    /// Where the large tiles belong.
    home: Corner,
}

impl HeuristicWeights {
    /// The limit on a weight in a config. It keeps every product of weights far inside the range of
    /// an f32.
    pub const MAX_MAGNITUDE: f64 = 1e9;

    /// Weights that are all 0. If `home` is given, the grid is mirrored so that its highest corner
    /// lies there. Otherwise that corner becomes the home corner.
    pub fn new(mut grid: CellWeightGrid, home: Option<Corner>) -> Self {
        let favoured = Corner::highest_in(&grid);
        let home = home.unwrap_or(favoured);
        let [from, to] = [favoured, home].map(|corner| corner.cell(BoardSize::CLASSIC));
        if from.row() != to.row() {
            grid.reverse();
        }
        if from.column() != to.column() {
            for row in &mut grid {
                row.reverse();
            }
        }
        Self {
            values: [0.0; RULES.len()],
            grid,
            home,
        }
    }

    /// Each weight with its key.
    pub fn named_mut(&mut self) -> impl Iterator<Item = (&'static str, &mut f32)> {
        RULES.iter().map(|rule| rule.name).zip(&mut self.values)
    }

    /// Each rule with its weight.
    pub(super) fn rules(&self) -> impl Iterator<Item = (&'static HeuristicRule, f32)> {
        RULES.iter().zip(self.values)
    }

    /// The weights adjusted for a board of this `size`; see [`LARGE_BOARD_FACTORS`].
    pub(super) fn scaled_to(&self, size: BoardSize) -> Self {
        let mut scaled = self.clone();
        if size.cell_count() > BoardSize::CLASSIC.cell_count() {
            for (name, factor) in LARGE_BOARD_FACTORS {
                scaled.values[rule_index(name)] *= factor;
            }
        }
        scaled
    }

    /// The corner where the large tiles belong.
    pub fn home(&self, size: BoardSize) -> Cell {
        self.home.cell(size)
    }

    /// The weight of `cell` once the grid is stretched so that its corners lie on those of the
    /// board.
    pub(super) fn cell_weight(&self, size: BoardSize, cell: Cell) -> f32 {
        let last = size.last_cell();
        let rows = self
            .grid
            .map(|row| interpolated(row, cell.column(), last.column()));
        interpolated(rows, cell.row(), last.row())
    }
}

/// Linear interpolation at `position`, with `values` spread evenly from 0 to `last`.
fn interpolated<const N: usize>(values: [f32; N], position: usize, last: usize) -> f32 {
    let scaled = position * (N - 1);
    let before = scaled / last;
    let fraction = (scaled % last) as f32 / last as f32;
    values[before] + fraction * (values[(before + 1).min(N - 1)] - values[before])
}

fn rule_index(name: &str) -> usize {
    RULES
        .iter()
        .position(|rule| rule.name == name)
        .expect("a rule has that name")
}

impl Index<&str> for HeuristicWeights {
    type Output = f32;

    fn index(&self, name: &str) -> &f32 {
        &self.values[rule_index(name)]
    }
}

#[cfg(test)]
impl std::ops::IndexMut<&str> for HeuristicWeights {
    fn index_mut(&mut self, name: &str) -> &mut f32 {
        &mut self.values[rule_index(name)]
    }
}
