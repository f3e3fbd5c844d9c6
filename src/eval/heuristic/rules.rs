//! The rules of thumb. A new one needs its formula here, and its weight in assets/defaults.toml.

use arrayvec::ArrayVec;

use crate::game::{BoardSize, Tile};

/// A row or a column of any board.
pub type Cells = ArrayVec<Tile, { BoardSize::MAX_SIDE }>;

/// A weight's key in config.toml, and what that weight multiplies.
pub struct Rule {
    /// The key of its weight under `[heuristic]`.
    pub name: &'static str,
    pub measure: Measure,
}

/// What a weight is multiplied by. It is negative for what a rule is against.
#[derive(Clone, Copy)]
pub enum Measure {
    /// Summed over the rows and the columns.
    EachLine(fn(&Line) -> f32),
    /// Summed over the columns.
    EachColumn(fn(&Line) -> f32),
    /// Summed over the rows.
    EachRow(fn(&PlacedRow) -> f32),
    /// The [`size`] of the largest tile, if a corner holds it.
    CorneredTile,
    /// Minus 1 if no move is left.
    Loss,
}

const fn each_line(name: &'static str, formula: fn(&Line) -> f32) -> Rule {
    Rule { name, measure: Measure::EachLine(formula) }
}

const fn each_column(name: &'static str, formula: fn(&Line) -> f32) -> Rule {
    Rule { name, measure: Measure::EachColumn(formula) }
}

const fn each_row(name: &'static str, formula: fn(&PlacedRow) -> f32) -> Rule {
    Rule { name, measure: Measure::EachRow(formula) }
}

pub const RULES: &[Rule] = &[
    each_line("adjacent_equal", |line| line.pairs().map(size).sum()),
    each_line("pairs", |line| line.pairs().count() as f32),
    each_line("chain", |line| line.halves().map(root_size).sum()),
    each_line("corner_order", |line| -rises(&line.cells, size)),
    each_line("packed_order", |line| -rises(&line.tiles, size)),
    each_line("monotonic", |line| -line.disorder(size)),
    each_line("small_monotonic", |line| -line.disorder(root_size)),
    each_line("smoothness", |line| -line.steps()),
    each_line("loose", |line| if line.can_slide() { -bulk(&line.tiles).sqrt() } else { 0.0 }),
    each_row("empty", |row| row.cells.iter().filter(|tile| tile.is_empty()).count() as f32),
    each_row("position", |row| row.cells.iter().zip(row.worths).map(|(&tile, &worth)| size(tile) * worth).sum()),
    each_row("merged", |row| bulk(row.cells)),
    each_row("merge_order", |row| if row.distance == 0 { -rises(&row.outwards, size) } else { 0.0 }),
    each_row("far_rows", |row| if row.distance >= 2 { -bulk(row.cells) } else { 0.0 }),
    each_row("snake", |row| match row.distance {
        0 => -rises(&row.outwards, root_size),
        1 => -rises(&reversed(&row.outwards), root_size),
        _ => 0.0,
    }),
    each_column("column_order", |column| -rises(&column.cells[..2], root_size)),
    Rule { name: "corner", measure: Measure::CorneredTile },
    Rule { name: "loss", measure: Measure::Loss },
];

/// A row or a column, read away from the home corner.
pub struct Line {
    cells: Cells,
    /// Without the gaps: tiles count as neighbours across empty cells, as they do when they slide.
    tiles: Cells,
}

impl Line {
    pub fn new(cells: Cells) -> Self {
        Self { tiles: cells.iter().copied().filter(|tile| !tile.is_empty()).collect(), cells }
    }

    /// One tile of each two equal neighbours.
    fn pairs(&self) -> impl Iterator<Item = Tile> {
        neighbours(&self.tiles).filter(|(near, far)| near == far).map(|(tile, _)| tile)
    }

    /// The tiles that follow their double.
    fn halves(&self) -> impl Iterator<Item = Tile> {
        neighbours(&self.tiles).filter(|&(near, far)| near == far.doubled()).map(|(_, far)| far)
    }

    /// The differences in exponent between neighbours.
    fn steps(&self) -> f32 {
        neighbours(&self.tiles).map(|(near, far)| f32::from(near.rank().abs_diff(far.rank()))).sum()
    }

    /// The rises in whichever direction has fewer.
    fn disorder(&self, measure: fn(Tile) -> f32) -> f32 {
        rises(&self.cells, measure).min(rises(&reversed(&self.cells), measure))
    }

    fn can_slide(&self) -> bool {
        self.tiles.len() < self.cells.len() || self.pairs().next().is_some()
    }
}

/// A row, and where it lies.
pub struct PlacedRow<'a> {
    /// From the left.
    pub cells: &'a [Tile],
    /// The same, read away from the home corner.
    pub outwards: Cells,
    /// Its part of the position grid, from the left.
    pub worths: &'a [f32],
    /// In rows, from that of the home corner.
    pub distance: usize,
}

/// How much a tile matters: about the points that it took to make. It more than doubles with
/// the tile, so every merge is a gain, and no number of small tiles outweighs a large one.
pub fn size(tile: Tile) -> f32 {
    (u32::from(tile.rank()) * tile.value()) as f32
}

/// A measure under which small tiles still count beside large ones.
fn root_size(tile: Tile) -> f32 {
    size(tile).sqrt()
}

fn bulk(tiles: &[Tile]) -> f32 {
    tiles.iter().copied().map(size).sum()
}

fn neighbours(tiles: &[Tile]) -> impl Iterator<Item = (Tile, Tile)> {
    tiles.windows(2).map(|pair| (pair[0], pair[1]))
}

/// How far a line is from falling steadily from its first cell to its last.
fn rises(line: &[Tile], measure: fn(Tile) -> f32) -> f32 {
    neighbours(line).map(|(near, far)| (measure(far) - measure(near)).max(0.0)).sum()
}

pub fn reversed(line: &[Tile]) -> Cells {
    line.iter().rev().copied().collect()
}
