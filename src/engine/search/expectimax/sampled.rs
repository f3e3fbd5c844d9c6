//! The tree for boards that are not 4x4. It goes by the weights, and where many cells are empty it tries the new
//! tile in only some of them.

use arrayvec::ArrayVec;

use super::{
    spawns::DepthSpawnTable,
    tree::{GameTree, MoveValues, SearchPass, SearchRoot},
};
use crate::{
    engine::{
        eval::{HeuristicWeights, ScaledHeuristic, best_orientation},
        search::{
            MoveAnalysis, SearchSettings, ValueSource, budget::TimeBudget,
            transposition::TranspositionTable,
        },
    },
    game::{Board, BoardSize, Cell, Direction, PackedLine, SlideResult, SpawnOdds, Symmetry, Tile},
};

/// In how many cells at most the next new tile is tried, and each later one.
const ROOT_SAMPLE_CELLS: usize = 12;
const INNER_SAMPLE_CELLS: usize = 2;
/// With no more empty cells than this, one unlucky tile can end the game, so every cell is tried.
const MAX_EXHAUSTIVE_CELLS: usize = 4;
/// Beyond this sum of the tiles, the cost of losing grows with it, as all that the weights count does.
const LOSS_SCALING_TILE_SUM: u32 = 32768;
/// In the cache of lines, the place that stands for any column. The rows have those from 1 on.
const ANY_COLUMN: u8 = u8::MAX;

pub struct SampledTree {
    heuristic: ScaledHeuristic,
    loss: f32,
    spawns: DepthSpawnTable,
    any_corner: bool,
    prune_below: f64,
    prune_margin: f32,
    /// By [`Board::fingerprint`].
    transpositions: TranspositionTable,
    /// The worth of each line, by its ranks and its place.
    line_cache: TranspositionTable,
}

impl SampledTree {
    /// It takes only boards of this `size`.
    pub fn new(
        weights: &HeuristicWeights,
        size: BoardSize,
        odds: &SpawnOdds,
        settings: &SearchSettings,
    ) -> Self {
        let SearchSettings {
            any_corner,
            prune_below,
            prune_margin,
            ..
        } = *settings;
        Self {
            heuristic: ScaledHeuristic::new(weights, size),
            loss: weights["loss"],
            spawns: DepthSpawnTable::new(odds, prune_below),
            any_corner,
            prune_below,
            prune_margin,
            transpositions: TranspositionTable::with_index_bits(16),
            line_cache: TranspositionTable::with_index_bits(16),
        }
    }

    /// The worth of a board just after a move.
    fn static_eval(&self, after: Board) -> f32 {
        let (weights, size) = (&self.heuristic, after.size());
        let of_row = |(at, row)| {
            let worth =
                |tiles: &[Tile]| weights.row_value(tiles) + weights.placed_row_value(at, tiles);
            self.cached_line_value(row, size.columns(), 1 + at as u8, worth)
        };
        let rows: f32 = after.packed_rows().enumerate().map(of_row).sum();
        let of_column = |column| {
            self.cached_line_value(column, size.rows(), ANY_COLUMN, |tiles| {
                weights.column_value(tiles)
            })
        };
        let columns: f32 = after.transposed().packed_rows().map(of_column).sum();
        rows + columns + weights.corner_value(after)
    }

    /// The `worth` of a line of `length` cells, from the cache if it is there.
    #[inline]
    fn cached_line_value(
        &self,
        line: PackedLine,
        length: usize,
        place: u8,
        worth: impl FnOnce(&[Tile]) -> f32,
    ) -> f32 {
        let slot = self.line_cache.slot(line.bits(), place);
        slot.get(line.bits(), place).unwrap_or_else(|| {
            let worth = worth(&line.tiles()[..length]);
            slot.put(line.bits(), place, worth);
            worth
        })
    }

    fn cost_of_losing(&self, board: Board) -> f32 {
        (self.loss * (board.tile_sum() as f32 / LOSS_SCALING_TILE_SUM as f32).max(1.0)).max(1.0)
    }

    /// The mean over the spawns in `sample` of the empty cells, with `depth` own moves to come, at least 1.
    /// `None` means that the pass was interrupted.
    fn mean_over_spawns(
        &self,
        after: Board,
        depth: u8,
        sample: usize,
        pass: SearchPass,
    ) -> Option<f32> {
        if depth > 1 && pass.is_interrupted() {
            return None;
        }
        let cells = sampled_cells(after, sample);
        let mut total = 0.0;
        // The next new tile is about to appear, so none of its kinds is left out.
        for spawn in if depth > 1 || sample == ROOT_SAMPLE_CELLS {
            &self.spawns.all
        } else {
            &self.spawns.common
        } {
            for &cell in &cells {
                let best = self.max_node(
                    after.with(cell, spawn.tile),
                    depth.saturating_sub(spawn.depth_cost),
                    pass,
                )?;
                total += f64::from(spawn.chance) * f64::from(best);
            }
        }
        Some((total / cells.len() as f64) as f32)
    }

    /// The best of a board's moves, with `depth` more to follow it.
    fn max_node(&self, board: Board, depth: u8, pass: SearchPass) -> Option<f32> {
        let mut moves = ArrayVec::<(f32, Board), 4>::new();
        for direction in Direction::ALL {
            if let Some(SlideResult { after, .. }) = board.slide(direction) {
                moves.push((self.static_eval(after), after));
            }
        }
        let Some(best_looks) = moves.iter().map(|&(looks, _)| looks).reduce(f32::max) else {
            return Some(self.static_eval(board) - self.cost_of_losing(board));
        };
        if depth == 0 {
            return Some(best_looks);
        }
        moves.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let mut best = f32::NEG_INFINITY;
        for &(looks, after) in &moves {
            if looks + self.prune_margin > best {
                best = best.max(self.chance_node(after, depth, pass)?);
            }
        }
        Some(best)
    }

    fn chance_node(&self, after: Board, depth: u8, pass: SearchPass) -> Option<f32> {
        let fingerprint = after.fingerprint();
        let slot = self.transpositions.slot(fingerprint, depth);
        slot.get(fingerprint, depth).or_else(|| {
            let value = self.mean_over_spawns(after, depth, INNER_SAMPLE_CELLS, pass)?;
            slot.put(fingerprint, depth, value);
            Some(value)
        })
    }
}

/// Up to `most` of the empty cells, evenly spread, or all on a crowded board. The board alone decides which.
fn sampled_cells(after: Board, most: usize) -> ArrayVec<Cell, ROOT_SAMPLE_CELLS> {
    let empty: ArrayVec<Cell, { BoardSize::MAX_SIDE * BoardSize::MAX_SIDE }> =
        after.empty_cells().collect();
    let count = if empty.len() <= MAX_EXHAUSTIVE_CELLS {
        empty.len()
    } else {
        empty.len().min(most)
    };
    let offset = (after.fingerprint() % empty.len() as u64) as usize;
    (0..count)
        .map(|at| empty[(at * empty.len() + offset) / count])
        .collect()
}

impl GameTree for SampledTree {
    type Afterstate = Board;

    const HORIZON_MOVES: f64 = TimeBudget::DEFAULT_HORIZON_MOVES;

    fn value_source(depth: u8) -> ValueSource {
        ValueSource::Depth(depth)
    }

    fn root(&self, board: Board) -> SearchRoot<Board> {
        let turn = if self.any_corner {
            best_orientation(board, |board| self.static_eval(board))
        } else {
            Symmetry::IDENTITY
        };
        let afters = Direction::ALL
            .map(|direction| Some(turn.apply_to_board(board.slide(direction)?.after)));
        let values = afters.map(|after| Some(self.static_eval(after?)));
        SearchRoot {
            board,
            afterstates: afters,
            static_analysis: MoveAnalysis {
                values,
                basis: Self::value_source(1),
                loss: self.cost_of_losing(board),
            },
        }
    }

    fn search_root(
        &self,
        root: &SearchRoot<Board>,
        depth: u8,
        pass: SearchPass,
    ) -> Option<MoveValues> {
        let mut values = [None; 4];
        for (value, after) in values.iter_mut().zip(root.afterstates) {
            if let Some(after) = after {
                *value = Some(self.mean_over_spawns(after, depth - 1, ROOT_SAMPLE_CELLS, pass)?);
            }
        }
        Some(values)
    }

    /// Such games are lost only on a crowded board.
    fn urgency(board: Board, _: &MoveAnalysis, _: &MoveAnalysis) -> f64 {
        8.0 / (1 + board.empty_cells().count()) as f64
    }

    fn set_spawn_odds(&mut self, odds: &SpawnOdds) {
        self.spawns = DepthSpawnTable::new(odds, self.prune_below);
        self.transpositions.clear();
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::{prop_assert, prop_assert_eq, proptest};

    use super::*;
    use crate::{
        engine::search::{SearchEffort, test_context},
        game::any_sized_board,
        util::cancel::CancelToken,
    };

    fn tree(size: BoardSize) -> SampledTree {
        let mut parts = test_context(SearchEffort::Depth(2));
        parts.settings.any_corner = false;
        SampledTree::new(&parts.weights, size, &parts.odds, &parts.settings)
    }

    proptest! {
        #![proptest_config(crate::seeded_cases(100))]

        #[test]
        fn a_sample_has_each_cell_once_and_all_if_they_are_few(board in any_sized_board(9)) {
            for (_, slide) in board.legal_moves() {
                let mut cells = sampled_cells(slide.after, ROOT_SAMPLE_CELLS).to_vec();
                cells.dedup();
                prop_assert_eq!(cells.len(), slide.after.empty_cells().count().min(ROOT_SAMPLE_CELLS));
                let later = sampled_cells(slide.after, INNER_SAMPLE_CELLS).len();
                prop_assert_eq!(later, if cells.len() <= 4 { cells.len() } else { 2 });
                prop_assert!(cells.iter().all(|&cell| slide.after[cell].is_empty()));
            }
        }

        #[test]
        fn with_few_empty_cells_two_moves_are_valued_by_the_definition(board in any_sized_board(9)) {
            let (tree, stop) = (tree(board.size()), CancelToken::default());
            let pass = SearchPass { cancel: &stop, deadline: None, is_parallel: false };
            let values = tree.search_root(&tree.root(board), 2, pass).unwrap();
            let worth = |board| tree.heuristic.terms(board).iter().map(|term| term.contribution).sum::<f64>();
            let best = |board: Board| {
                let values = board.legal_moves().map(|(_, slide)| worth(slide.after));
                values.reduce(f64::max).unwrap_or_else(|| worth(board) - f64::from(tree.loss))
            };
            for (direction, slide) in board.legal_moves() {
                let count = slide.after.empty_cells().count();
                let of_cell = |cell| 0.9 * best(slide.after.with(cell, Tile::TWO)) + 0.1 * best(slide.after.with(cell, Tile::FOUR));
                if count <= ROOT_SAMPLE_CELLS {
                    let mean = slide.after.empty_cells().map(of_cell).sum::<f64>() / count as f64;
                    prop_assert!((f64::from(values[direction as usize].unwrap()) - mean).abs() < 2.0);
                }
            }
        }
    }
}
