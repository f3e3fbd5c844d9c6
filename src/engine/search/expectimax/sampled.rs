//! Sampled expectimax for boards that are not 4x4, on the heuristic weights. Where many cells are
//! empty, a chance node searches the spawns in only some of them.

use arrayvec::ArrayVec;

use super::{
    spawns::{DepthSpawnTable, SpawnDepthCost},
    tree::{GameTree, MoveValues, SearchPass, SearchRoot},
};
use crate::{
    engine::{
        eval::{AnySizeHeuristic, HeuristicWeights, best_orientation},
        search::{
            MoveAnalysis, SearchSettings, ValueSource, WeightsRole, budget::TimeBudget,
            transposition::TranspositionTable,
        },
    },
    game::{Board, BoardSize, Cell, Direction, PackedLine, SlideResult, SpawnOdds, Symmetry, Tile},
};

/// The most cells sampled for the spawn after a root move. More give a better mean, and the time
/// grows in proportion.
const ROOT_SAMPLE_CELLS: usize = 12;
/// The most cells sampled at deeper chance nodes. It multiplies the tree's size at every level, so
/// more cells cost depth.
const INNER_SAMPLE_CELLS: usize = 2;
/// With no more empty cells than this, one unlucky tile can end the game, so every cell is tried.
const MAX_EXHAUSTIVE_CELLS: usize = 4;
/// Beyond this tile sum, the cost of losing grows in proportion to it, as the heuristic terms do.
const LOSS_SCALING_TILE_SUM: u32 = 32768;
/// In the line cache, the position that all columns share. Rows have the positions from 1 up.
const ANY_COLUMN: u8 = u8::MAX;
/// 1 MB for each of the transposition table and the line cache. Larger tables would miss less
/// often, but fit less well in the processor's cache.
const TABLE_INDEX_BITS: u32 = 16;
/// The urgency of a full board, which is divided by one more than the number of empty cells. A
/// board with seven empty cells thus gets the mean time.
const FULL_BOARD_URGENCY: f64 = 8.0;

/// The tree for one board size other than 4x4. See [`SearchSettings`] for the options.
pub struct SampledTree {
    heuristic: AnySizeHeuristic,
    /// The cost of losing, before it is scaled by the tile sum.
    loss: f32,
    spawns: DepthSpawnTable,
    any_corner: bool,
    prune_below: f64,
    prune_margin: f32,
    /// Keyed by [`Board::fingerprint`].
    transpositions: TranspositionTable,
    /// The heuristic's value for each row and column, keyed by its tiles, with its position in
    /// place of a depth.
    line_cache: TranspositionTable,
}

impl SampledTree {
    /// The tree must only be given boards of this `size`.
    pub fn new(
        weights: &HeuristicWeights,
        size: BoardSize,
        odds: &SpawnOdds,
        settings: &SearchSettings,
    ) -> Self {
        Self {
            heuristic: AnySizeHeuristic::new(weights, size),
            loss: weights["loss"],
            spawns: DepthSpawnTable::new(odds, settings.prune_below),
            any_corner: settings.any_corner,
            prune_below: settings.prune_below,
            prune_margin: settings.prune_margin,
            transpositions: TranspositionTable::with_index_bits(TABLE_INDEX_BITS),
            line_cache: TranspositionTable::with_index_bits(TABLE_INDEX_BITS),
        }
    }

    /// The heuristic's value for an afterstate.
    fn static_eval(&self, after: Board) -> f32 {
        let size = after.size();
        let row_value = |(index, row)| {
            self.cached_line_value(row, size.columns(), 1 + index as u8, |tiles| {
                self.heuristic.row_value(tiles) + self.heuristic.placed_row_value(index, tiles)
            })
        };
        let rows: f32 = after.packed_rows().enumerate().map(row_value).sum();
        let column_value = |column| {
            self.cached_line_value(column, size.rows(), ANY_COLUMN, |tiles| {
                self.heuristic.column_value(tiles)
            })
        };
        let columns: f32 = after.transposed().packed_rows().map(column_value).sum();
        rows + columns + self.heuristic.corner_value(after)
    }

    /// The value of a line of `length` cells: from the line cache, or else from `evaluate`.
    #[inline]
    fn cached_line_value(
        &self,
        line: PackedLine,
        length: usize,
        position: u8,
        evaluate: impl FnOnce(&[Tile]) -> f32,
    ) -> f32 {
        let slot = self.line_cache.slot(line.bits(), position);
        slot.get(line.bits(), position).unwrap_or_else(|| {
            let value = evaluate(&line.tiles()[..length]);
            slot.put(line.bits(), position, value);
            value
        })
    }

    /// What a certain loss takes from this board's value; at least 1.
    fn cost_of_losing(&self, board: Board) -> f32 {
        (self.loss * (board.tile_sum() as f32 / LOSS_SCALING_TILE_SUM as f32).max(1.0)).max(1.0)
    }

    /// The mean value over `spawns` in a sample of the empty cells of `after`. `depth` counts the
    /// moves still to be made, and is at least 1. `None` if the pass was interrupted.
    fn mean_over_spawns(
        &self,
        after: Board,
        depth: u8,
        spawns: &[SpawnDepthCost],
        max_cells: usize,
        pass: SearchPass,
    ) -> Option<f32> {
        // Check for an aborted search.
        if depth > 1 && pass.is_interrupted() {
            return None;
        }
        let cells = sampled_cells(after, max_cells);
        let mut total = 0.0;
        for spawn in spawns {
            for &cell in &cells {
                // Reduction: a rare spawn costs more depth.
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

    /// The value of the best move on `board`, with `depth` more moves to follow it. `None` if the
    /// pass was interrupted.
    fn max_node(&self, board: Board, depth: u8, pass: SearchPass) -> Option<f32> {
        // Step 1. Move generation and static evaluation.
        let mut moves = ArrayVec::<(f32, Board), 4>::new();
        for direction in Direction::ALL {
            if let Some(SlideResult { after, .. }) = board.slide(direction) {
                moves.push((self.static_eval(after), after));
            }
        }
        // Step 2. Check for a terminal node or a leaf.
        let Some(best_static_eval) = moves.iter().map(|&(value, _)| value).reduce(f32::max) else {
            return Some(self.static_eval(board) - self.cost_of_losing(board));
        };
        if depth == 0 {
            return Some(best_static_eval);
        }
        // Step 3. Move ordering by static evaluation, best first.
        moves.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        // Step 4. Search the moves. Futility pruning skips those that trail the best result by the
        // margin.
        let mut best = f32::NEG_INFINITY;
        for &(static_eval, after) in &moves {
            if static_eval + self.prune_margin > best {
                best = best.max(self.chance_node(after, depth, pass)?);
            }
        }
        Some(best)
    }

    /// The mean value over the sampled spawns on an afterstate below the root. `None` if the pass
    /// was interrupted.
    fn chance_node(&self, after: Board, depth: u8, pass: SearchPass) -> Option<f32> {
        // Step 1. Transposition table lookup.
        let fingerprint = after.fingerprint();
        let slot = self.transpositions.slot(fingerprint, depth);
        if let Some(value) = slot.get(fingerprint, depth) {
            return Some(value);
        }
        // Step 2. Search the spawns.
        let value = self.mean_over_spawns(
            after,
            depth,
            self.spawns.for_depth(depth),
            INNER_SAMPLE_CELLS,
            pass,
        )?;
        // Step 3. Transposition table store.
        slot.put(fingerprint, depth, value);
        Some(value)
    }
}

/// Up to `max_cells` of the empty cells, evenly spread, or all of them on a crowded board. The
/// choice depends only on the board, so that a node's value does too.
fn sampled_cells(after: Board, max_cells: usize) -> ArrayVec<Cell, ROOT_SAMPLE_CELLS> {
    let empty: ArrayVec<Cell, { BoardSize::MAX_SIDE * BoardSize::MAX_SIDE }> =
        after.empty_cells().collect();
    let count = if empty.len() <= MAX_EXHAUSTIVE_CELLS {
        empty.len()
    } else {
        empty.len().min(max_cells)
    };
    let offset = (after.fingerprint() % empty.len() as u64) as usize;
    (0..count)
        .map(|index| empty[(index * empty.len() + offset) / count])
        .collect()
}

impl GameTree for SampledTree {
    type Afterstate = Board;

    const HORIZON_MOVES: f64 = TimeBudget::DEFAULT_HORIZON_MOVES;

    fn value_source(depth: u8) -> ValueSource {
        ValueSource::Depth(depth)
    }

    fn root(&self, board: Board) -> SearchRoot<Board> {
        let symmetry = if self.any_corner {
            best_orientation(board, |board| self.static_eval(board))
        } else {
            Symmetry::IDENTITY
        };
        let afterstates = Direction::ALL
            .map(|direction| Some(symmetry.apply_to_board(board.slide(direction)?.after)));
        let values = afterstates.map(|after| Some(self.static_eval(after?)));
        SearchRoot {
            board,
            afterstates,
            static_analysis: MoveAnalysis {
                values,
                basis: Self::value_source(1),
                loss: self.cost_of_losing(board),
                weights: WeightsRole::Unused,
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
                // No spawn is left out, since one of them is about to happen.
                *value = Some(self.mean_over_spawns(
                    after,
                    depth - 1,
                    &self.spawns.all,
                    ROOT_SAMPLE_CELLS,
                    pass,
                )?);
            }
        }
        Some(values)
    }

    /// Games on these sizes are lost only on a crowded board, so crowding alone sets the time.
    fn urgency(board: Board, _: &MoveAnalysis, _: &MoveAnalysis) -> f64 {
        FULL_BOARD_URGENCY / (1 + board.empty_cells().count()) as f64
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
        let mut context = test_context(SearchEffort::Depth(2));
        context.settings.any_corner = false;
        SampledTree::new(&context.weights, size, &context.odds, &context.settings)
    }

    proptest! {
        #![proptest_config(crate::seeded_cases(100))]

        #[test]
        fn a_sample_has_each_cell_once_and_all_if_they_are_few(board in any_sized_board(9)) {
            for (_, slide) in board.legal_moves() {
                let mut cells = sampled_cells(slide.after, ROOT_SAMPLE_CELLS).to_vec();
                cells.dedup();
                let empty_count = slide.after.empty_cells().count();
                prop_assert_eq!(cells.len(), empty_count.min(ROOT_SAMPLE_CELLS));
                let inner_count = sampled_cells(slide.after, INNER_SAMPLE_CELLS).len();
                prop_assert_eq!(inner_count, if cells.len() <= 4 { cells.len() } else { 2 });
                prop_assert!(cells.iter().all(|&cell| slide.after[cell].is_empty()));
            }
        }

        #[test]
        fn with_few_empty_cells_depth_two_equals_brute_force(board in any_sized_board(9)) {
            let tree = tree(board.size());
            let cancel = CancelToken::default();
            let pass = SearchPass { cancel: &cancel, deadline: None, is_parallel: false };
            let values = tree.search_root(&tree.root(board), 2, pass).unwrap();
            let static_eval = |board| {
                tree.heuristic.terms(board).iter().map(|term| term.contribution).sum::<f64>()
            };
            let best = |board: Board| {
                let values = board.legal_moves().map(|(_, slide)| static_eval(slide.after));
                values.reduce(f64::max).unwrap_or_else(|| static_eval(board) - f64::from(tree.loss))
            };
            for (direction, slide) in board.legal_moves() {
                let count = slide.after.empty_cells().count();
                let cell_value = |cell| {
                    0.9 * best(slide.after.with(cell, Tile::TWO))
                        + 0.1 * best(slide.after.with(cell, Tile::FOUR))
                };
                if count <= ROOT_SAMPLE_CELLS {
                    let total: f64 = slide.after.empty_cells().map(cell_value).sum();
                    let found = f64::from(values[direction as usize].unwrap());
                    prop_assert!((found - total / count as f64).abs() < 2.0);
                }
            }
        }
    }
}
