//! The weighted rules of thumb of `[heuristic]` in config.toml, folded into one table a line.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod lines;
#[cfg(test)]
mod tests;

use arrayvec::ArrayVec;
use lines::Lines;

use super::{Evaluator, Glance};
use crate::game::{Bitboard, Cell, Row, Tile};

/// One weight for each rule; docs/config.md gives the formulas.
#[derive(Clone, Debug, PartialEq)]
pub struct Weights {
    pub position: f32,
    pub position_grid: [[f32; 4]; 4],
    pub corner: f32,
    pub empty: f32,
    pub smoothness: f32,
    pub adjacent_equal: f32,
    pub loose: f32,
    pub packed_order: f32,
    pub small_monotonic: f32,
    pub pairs: f32,
    pub chain: f32,
    pub monotonic: f32,
    pub merge_order: f32,
    pub far_rows: f32,
    pub corner_order: f32,
    pub merged: f32,
    pub loss: f32,
}

pub struct Heuristic {
    lines: Lines,
    corner: f32,
    loss: f32,
}

impl Heuristic {
    pub fn new(weights: &Weights) -> Self {
        let home = weights.home();
        let mut lines = Lines(vec![[0.0; Row::COUNT]; 5].try_into().expect("five tables"));
        for line in Row::all() {
            let outwards = |home_index: usize| if home_index == 0 { line.tiles() } else { reversed(line.tiles()) };
            let as_row = weights.any_line(outwards(home.column()));
            for row in 0..4 {
                lines.0[row][line.index()] = as_row + weights.placed_row(row, home, line.tiles());
            }
            lines.0[4][line.index()] = weights.any_line(outwards(home.row()));
        }
        Self { lines, corner: weights.corner, loss: weights.loss }
    }
}

impl Evaluator for Heuristic {
    #[inline]
    fn value(&self, board: Bitboard) -> f32 {
        self.lines.sum(board.rows(), board.transposed().rows()) + board.cornered_max().map_or(0.0, size) * self.corner
    }

    fn lost(&self, board: Bitboard) -> f32 {
        self.value(board) - self.loss
    }

    #[inline]
    fn glance_at(&self, after: Bitboard, spawn: Tile, mut each: impl FnMut(Glance)) {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = crate::processor::Avx2::detect() {
            return avx2::glance_at(avx2, (&self.lines, self.corner), after, spawn, each);
        }
        after.with_spawn(spawn).for_each(|board| each(Glance::at(board, self)));
    }
}

/// How much a tile matters: about the points that it took to make. It more than doubles with
/// the tile, so every merge is a gain, and no number of small tiles outweighs a large one.
fn size(tile: Tile) -> f32 {
    (u32::from(tile.rank()) * tile.value()) as f32
}

fn neighbours(tiles: &[Tile]) -> impl Iterator<Item = (Tile, Tile)> {
    tiles.windows(2).map(|pair| (pair[0], pair[1]))
}

/// A measure under which small tiles still count beside large ones.
fn root_size(tile: Tile) -> f32 {
    size(tile).sqrt()
}

/// How far a line is from falling steadily from its first cell to its last.
fn rises(line: &[Tile], measure: fn(Tile) -> f32) -> f32 {
    neighbours(line).map(|(near, far)| (measure(far) - measure(near)).max(0.0)).sum()
}

fn reversed(mut line: [Tile; 4]) -> [Tile; 4] {
    line.reverse();
    line
}

impl Weights {
    /// It keeps every product of weights far inside the range of an f32.
    pub const LIMIT: f64 = 1e9;

    /// All but the grid, by their keys in config.toml.
    pub fn named(&mut self) -> [(&'static str, &mut f32); 16] {
        [
            ("position", &mut self.position),
            ("corner", &mut self.corner),
            ("empty", &mut self.empty),
            ("smoothness", &mut self.smoothness),
            ("adjacent_equal", &mut self.adjacent_equal),
            ("loose", &mut self.loose),
            ("packed_order", &mut self.packed_order),
            ("small_monotonic", &mut self.small_monotonic),
            ("pairs", &mut self.pairs),
            ("chain", &mut self.chain),
            ("monotonic", &mut self.monotonic),
            ("merge_order", &mut self.merge_order),
            ("far_rows", &mut self.far_rows),
            ("corner_order", &mut self.corner_order),
            ("merged", &mut self.merged),
            ("loss", &mut self.loss),
        ]
    }

    /// The corner that the position grid favours. Its row is the big row.
    fn home(&self) -> Cell {
        let worth = |cell: &Cell| self.position_grid[cell.row()][cell.column()];
        // The last of equals wins, so a flat grid means top left.
        let corners = [Cell::at(3, 3), Cell::at(3, 0), Cell::at(0, 3), Cell::at(0, 0)];
        corners.into_iter().max_by(|a, b| worth(a).total_cmp(&worth(b))).expect("there are four corners")
    }

    /// The rules that treat all rows and columns alike. `line` runs away from the home corner.
    fn any_line(&self, line: [Tile; 4]) -> f32 {
        // Tiles count as neighbours across empty cells, as they do when they slide.
        let tiles: ArrayVec<Tile, 4> = line.into_iter().filter(|tile| !tile.is_empty()).collect();
        let pairs = || neighbours(&tiles).filter(|(near, far)| near == far).map(|(tile, _)| tile);
        let chain: f32 =
            neighbours(&tiles).filter(|&(near, far)| near == far.doubled()).map(|(_, far)| root_size(far)).sum();
        let steps: f32 = neighbours(&tiles).map(|(a, b)| f32::from(a.rank().abs_diff(b.rank()))).sum();
        let disorder = |measure| rises(&line, measure).min(rises(&reversed(line), measure));
        let is_locked = tiles.len() == 4 && pairs().count() == 0;
        let loose = if is_locked { 0.0 } else { tiles.iter().map(|&tile| size(tile)).sum::<f32>().sqrt() };
        self.adjacent_equal * pairs().map(size).sum::<f32>() + self.pairs * pairs().count() as f32 + self.chain * chain
            - self.corner_order * rises(&line, size)
            - self.packed_order * rises(&tiles, size)
            - self.monotonic * disorder(size)
            - self.small_monotonic * disorder(root_size)
            - self.smoothness * steps
            - self.loose * loose
    }

    /// The rules that count each cell once or depend on where the row lies.
    fn placed_row(&self, row: usize, home: Cell, line: [Tile; 4]) -> f32 {
        let empty = line.iter().filter(|tile| tile.is_empty()).count() as f32;
        let placed: f32 = line.iter().zip(self.position_grid[row]).map(|(&tile, worth)| size(tile) * worth).sum();
        let bulk: f32 = line.into_iter().map(size).sum();
        let misplaced = match row.abs_diff(home.row()) {
            0 => self.merge_order * rises(&if home.column() == 0 { line } else { reversed(line) }, size),
            1 => 0.0,
            _ => self.far_rows * bulk,
        };
        self.empty * empty + self.position * placed + self.merged * bulk - misplaced
    }
}
