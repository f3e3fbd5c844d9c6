//! The heuristic's rules. A new one needs its formula here, and its weight in assets/defaults.toml.

use arrayvec::ArrayVec;

use crate::game::{BoardSize, Tile};

/// The `far_rows` rule penalises tiles this many rows or more from the home corner. The two nearer
/// rows are where the `snake` rule arranges the large tiles.
const MIN_FAR_ROW_DISTANCE: usize = 2;

/// A row or a column of any board.
pub type LineTiles = ArrayVec<Tile, { BoardSize::MAX_SIDE }>;

/// A weight's key in config.toml, and what that weight multiplies.
pub struct HeuristicRule {
    /// The key of its weight under `[heuristic]`.
    pub name: &'static str,
    pub formula: RuleFormula,
}

/// The quantity that a rule's weight multiplies. It is negative for a penalty.
#[derive(Clone, Copy)]
pub enum RuleFormula {
    /// Summed over the rows and the columns.
    EachLine(fn(&HeuristicLine) -> f32),
    /// Summed over the columns.
    EachColumn(fn(&HeuristicLine) -> f32),
    /// Summed over the rows.
    EachRow(fn(&HeuristicRow) -> f32),
    /// The [`tile_score`] of the largest tile, if a corner holds it.
    CorneredTile,
    /// Minus 1 if no move is left.
    Loss,
}

const fn each_line(name: &'static str, formula: fn(&HeuristicLine) -> f32) -> HeuristicRule {
    HeuristicRule {
        name,
        formula: RuleFormula::EachLine(formula),
    }
}

const fn each_column(name: &'static str, formula: fn(&HeuristicLine) -> f32) -> HeuristicRule {
    HeuristicRule {
        name,
        formula: RuleFormula::EachColumn(formula),
    }
}

const fn each_row(name: &'static str, formula: fn(&HeuristicRow) -> f32) -> HeuristicRule {
    HeuristicRule {
        name,
        formula: RuleFormula::EachRow(formula),
    }
}

/// Every rule. docs/config.md describes each for users.
pub const RULES: &[HeuristicRule] = &[
    each_line("adjacent_equal", |line| line.pairs().map(tile_score).sum()),
    each_line("pairs", |line| line.pairs().count() as f32),
    each_line("chain", |line| line.halves().map(sqrt_tile_score).sum()),
    each_line("corner_order", |line| {
        -total_increase(&line.cells, tile_score)
    }),
    each_line("packed_order", |line| {
        -total_increase(&line.tiles, tile_score)
    }),
    each_line("monotonic", |line| -line.disorder(tile_score)),
    each_line("small_monotonic", |line| -line.disorder(sqrt_tile_score)),
    each_line("smoothness", |line| -line.rank_differences()),
    each_line("loose", |line| {
        if line.can_slide() {
            -total_tile_score(&line.tiles).sqrt()
        } else {
            0.0
        }
    }),
    each_row("empty", |row| {
        row.cells.iter().filter(|tile| tile.is_empty()).count() as f32
    }),
    each_row("position", |row| {
        row.cells
            .iter()
            .zip(row.cell_weights)
            .map(|(&tile, &weight)| tile_score(tile) * weight)
            .sum()
    }),
    each_row("merged", |row| total_tile_score(row.cells)),
    each_row("merge_order", |row| {
        if row.distance == 0 {
            -total_increase(&row.outwards, tile_score)
        } else {
            0.0
        }
    }),
    each_row("far_rows", |row| {
        if row.distance >= MIN_FAR_ROW_DISTANCE {
            -total_tile_score(row.cells)
        } else {
            0.0
        }
    }),
    each_row("snake", |row| match row.distance {
        0 => -total_increase(&row.outwards, sqrt_tile_score),
        1 => -total_increase(&reversed(&row.outwards), sqrt_tile_score),
        _ => 0.0,
    }),
    each_column("column_order", |column| {
        -total_increase(&column.cells[..2], sqrt_tile_score)
    }),
    HeuristicRule {
        name: "corner",
        formula: RuleFormula::CorneredTile,
    },
    HeuristicRule {
        name: "loss",
        formula: RuleFormula::Loss,
    },
];

/// A row or a column, read away from the home corner.
pub struct HeuristicLine {
    cells: LineTiles,
    /// `cells` without the empty ones. Tiles count as neighbours across a gap, as they do when they
    /// slide.
    tiles: LineTiles,
}

impl HeuristicLine {
    pub fn new(cells: LineTiles) -> Self {
        Self {
            tiles: cells
                .iter()
                .copied()
                .filter(|tile| !tile.is_empty())
                .collect(),
            cells,
        }
    }

    /// One tile of each pair of equal neighbours.
    fn pairs(&self) -> impl Iterator<Item = Tile> {
        neighbours(&self.tiles)
            .filter(|(near, far)| near == far)
            .map(|(tile, _)| tile)
    }

    /// The tiles that directly follow a tile of twice their value.
    fn halves(&self) -> impl Iterator<Item = Tile> {
        neighbours(&self.tiles)
            .filter(|&(near, far)| near == far.doubled())
            .map(|(_, far)| far)
    }

    /// The sum of the differences in rank between neighbours.
    fn rank_differences(&self) -> f32 {
        neighbours(&self.tiles)
            .map(|(near, far)| f32::from(near.rank().abs_diff(far.rank())))
            .sum()
    }

    /// How far the line is from monotonic: its [`total_increase`] in the direction where that is
    /// smaller.
    fn disorder(&self, measure: fn(Tile) -> f32) -> f32 {
        total_increase(&self.cells, measure).min(total_increase(&reversed(&self.cells), measure))
    }

    fn can_slide(&self) -> bool {
        self.tiles.len() < self.cells.len() || self.pairs().next().is_some()
    }
}

/// A row with its position, for the rules that depend on which row it is.
pub struct HeuristicRow<'a> {
    /// The row's cells, from the left.
    pub cells: &'a [Tile],
    /// The same cells, read away from the home corner.
    pub outwards: LineTiles,
    /// The row's part of the position grid, from the left.
    pub cell_weights: &'a [f32],
    /// How many rows it lies from the home corner.
    pub distance: usize,
}

/// A tile's importance: roughly the points that it took to make. It more than doubles when the tile
/// doubles, so every merge is a gain, and no number of small tiles outweighs a large one.
pub fn tile_score(tile: Tile) -> f32 {
    (u32::from(tile.rank()) * tile.value()) as f32
}

/// A flatter [`tile_score`], under which small tiles still count beside large ones.
fn sqrt_tile_score(tile: Tile) -> f32 {
    tile_score(tile).sqrt()
}

fn total_tile_score(tiles: &[Tile]) -> f32 {
    tiles.iter().copied().map(tile_score).sum()
}

fn neighbours(tiles: &[Tile]) -> impl Iterator<Item = (Tile, Tile)> {
    tiles.windows(2).map(|pair| (pair[0], pair[1]))
}

/// The sum of the increases in `measure` from each cell to the next. It is 0 for a line that never
/// rises.
fn total_increase(line: &[Tile], measure: fn(Tile) -> f32) -> f32 {
    neighbours(line)
        .map(|(near, far)| (measure(far) - measure(near)).max(0.0))
        .sum()
}

pub fn reversed(line: &[Tile]) -> LineTiles {
    line.iter().rev().copied().collect()
}
