//! Depth-limited expectimax for the fast evaluators, with futility pruning and a reduction for rare
//! spawns. This is a hot path: with those evaluators, the search spends its time here.

use std::{array, sync::Arc};

use arrayvec::ArrayVec;
use rayon::prelude::*;

use super::{
    spawns::DepthSpawnTable,
    tree::{GameTree, MoveValues, SearchPass, SearchRoot},
};
use crate::{
    engine::{
        eval::{Evaluator, MoveEvals, best_orientation, cost_of_losing},
        search::{
            MoveAnalysis, SearchSettings, ValueSource, budget::TimeBudget,
            transposition::TranspositionTable,
        },
    },
    game::{Bitboard, Board, SpawnOdds, Symmetry, Tile},
    nn::vectors::fast_max,
    util::memory::prefetch,
};

/// A search checks for interruption only with at least this depth left. Reading the clock costs
/// little beside such a subtree.
const MIN_CLOCK_CHECK_DEPTH: u8 = 3;

/// Tiles from this one up count as large: each takes a cell out of the area left for play.
const MIN_LARGE_TILE: Tile = Tile::from_rank(7);
/// A board with this many large tiles gets the mean time, other things being equal.
const BASELINE_LARGE_TILES: i32 = 4;
/// Each further large tile multiplies the time by this. A higher factor moves more of the time from
/// open boards to crowded ones.
const URGENCY_PER_LARGE_TILE: f64 = 1.3;
/// Large tiles beyond this many add no time, which bounds what crowding alone can claim.
const MAX_COUNTED_LARGE_TILES: usize = 6;
/// How steeply the time grows as the searched value falls below the static evaluation. A fall of
/// the cost of losing divided by this doubles the time.
const FALLING_EVAL_WEIGHT: f64 = 400.0;
/// The most that a falling value multiplies the time by, so that one bad position does not use up
/// the time of many others.
const MAX_FALLING_EVAL_FACTOR: f64 = 8.0;
/// How steeply the time shrinks with the best move's lead over the second. A lead of the cost of
/// losing divided by this halves the time.
const EASY_MOVE_WEIGHT: f64 = 40.0;

/// The depth-limited tree for 4x4, on the evaluator `E`. See [`SearchSettings`] for the options.
pub struct FixedDepthTree<E> {
    evaluator: Arc<E>,
    spawns: DepthSpawnTable,
    any_corner: bool,
    prune_below: f64,
    prune_margin: f32,
    transpositions: TranspositionTable,
}

impl<E: Evaluator> FixedDepthTree<E> {
    pub fn new(
        evaluator: Arc<E>,
        odds: &SpawnOdds,
        settings: &SearchSettings,
        transpositions: TranspositionTable,
    ) -> Self {
        Self {
            evaluator,
            spawns: DepthSpawnTable::new(odds, settings.prune_below),
            any_corner: settings.any_corner,
            prune_below: settings.prune_below,
            prune_margin: settings.prune_margin,
            transpositions,
        }
    }
}

impl<E: Evaluator> GameTree for FixedDepthTree<E> {
    type Afterstate = Bitboard;

    const HORIZON_MOVES: f64 = TimeBudget::DEFAULT_HORIZON_MOVES;

    fn value_source(depth: u8) -> ValueSource {
        ValueSource::Depth(depth)
    }

    fn root(&self, board: Board) -> SearchRoot {
        let value = |board| self.evaluator.value(Bitboard::pack(board));
        let symmetry = if self.any_corner {
            best_orientation(board, value)
        } else {
            Symmetry::IDENTITY
        };
        let loss = cost_of_losing(
            &*self.evaluator,
            Bitboard::pack(symmetry.apply_to_board(board)),
        );
        SearchRoot::new::<Self>(board, symmetry, loss, |after| self.evaluator.value(after))
    }

    fn search_root(&self, root: &SearchRoot, depth: u8, pass: SearchPass) -> Option<MoveValues> {
        FixedDepthTraversal { tree: self, pass }.root_chance_nodes(root.afterstates, depth - 1)
    }

    fn urgency(board: Board, static_analysis: &MoveAnalysis, searched: &MoveAnalysis) -> f64 {
        let [static_eval, _] = static_analysis.top_two();
        let [best, second] = searched.top_two();
        let as_risk = |points: f32| f64::from(points.max(0.0) / searched.loss);
        let large_tiles = board.tiles().filter(|&tile| tile >= MIN_LARGE_TILE).count();
        let crowding = URGENCY_PER_LARGE_TILE
            .powi(large_tiles.min(MAX_COUNTED_LARGE_TILES) as i32 - BASELINE_LARGE_TILES);
        // Values normally rise with depth, so a fall means that the search has found a threat.
        let falling_eval =
            (1.0 + FALLING_EVAL_WEIGHT * as_risk(static_eval - best)).min(MAX_FALLING_EVAL_FACTOR);
        let easy_move = 1.0 + EASY_MOVE_WEIGHT * as_risk(best - second);
        crowding * falling_eval / easy_move
    }

    fn set_spawn_odds(&mut self, odds: &SpawnOdds) {
        self.spawns = DepthSpawnTable::new(odds, self.prune_below);
        self.transpositions.clear();
    }
}

/// One root move followed by one spawn: the unit of work of a parallel search.
struct RootBranch {
    /// The root move's index in [`MoveValues`].
    move_index: usize,
    /// The chance of this tile in this cell.
    chance: f32,
    /// The moves on the board that results.
    evals: MoveEvals,
    /// The depth left after the best of those moves.
    depth: u8,
}

/// One iteration over the tree. In its methods, `depth` counts the moves still to be made, and
/// `None` means that the pass was interrupted.
struct FixedDepthTraversal<'a, E> {
    tree: &'a FixedDepthTree<E>,
    pass: SearchPass<'a>,
}

impl<E: Evaluator> FixedDepthTraversal<'_, E> {
    /// Like [`Self::chance_node`] for each root move, but possibly in parallel. No spawn is left
    /// out, since one of them is about to happen.
    fn root_chance_nodes(
        &self,
        afterstates: [Option<Bitboard>; 4],
        depth: u8,
    ) -> Option<MoveValues> {
        // Step 1. Expand every root move by every spawn.
        let mut branches = Vec::new();
        for (move_index, after) in afterstates.into_iter().enumerate() {
            let Some(after) = after else { continue };
            for spawn in &self.tree.spawns.all {
                let chance = spawn.chance / after.empty_count() as f32;
                self.tree
                    .evaluator
                    .evaluate_spawns(after, spawn.tile, |evals| {
                        branches.push(RootBranch {
                            move_index,
                            chance,
                            evals,
                            depth: depth.saturating_sub(spawn.depth_cost),
                        })
                    });
            }
        }
        // Step 2. Search the branches. Root splitting makes each one a task of its own.
        let search =
            |branch: &RootBranch| Some(branch.chance * self.max_node(branch.evals, branch.depth)?);
        let weighted_values: Option<Vec<f32>> = if self.pass.is_parallel {
            branches.par_iter().with_max_len(1).map(search).collect()
        } else {
            branches.iter().map(search).collect()
        };
        // Step 3. Sum them in order, so that rounding does not depend on the threads.
        let mut values = [None; 4];
        for (branch, weighted_value) in branches.iter().zip(weighted_values?) {
            *values[branch.move_index].get_or_insert(0.0) += weighted_value;
        }
        Some(values)
    }

    /// The mean value over all spawns on `after`. `depth` is at least 1.
    #[inline]
    fn chance_node(&self, after: Bitboard, depth: u8) -> Option<f32> {
        // Step 1. Transposition table lookup.
        let slot = self.tree.transpositions.slot(after.bits(), depth);
        if let Some(value) = slot.get(after.bits(), depth) {
            return Some(value);
        }
        // Step 2. Search the spawns.
        let value = self.total_over_spawns(after, depth)? / after.empty_count() as f32;
        // Step 3. Transposition table store.
        slot.put(after.bits(), depth, value);
        Some(value)
    }

    /// The sum, over the empty cells of `after`, of the expected value of a spawn in that cell.
    fn total_over_spawns(&self, after: Bitboard, depth: u8) -> Option<f32> {
        let FixedDepthTree {
            evaluator,
            transpositions,
            spawns,
            ..
        } = self.tree;
        // Check for an aborted search.
        if depth >= MIN_CLOCK_CHECK_DEPTH && self.pass.is_interrupted() {
            return None;
        }
        let mut total = 0.0;
        for spawn in spawns.for_depth(depth) {
            // Reduction: a rare spawn costs more depth.
            let depth = depth - spawn.depth_cost;
            let mut sum = 0.0;
            if depth == 0 {
                // Leaf nodes: take the best static evaluation.
                evaluator.evaluate_spawns(after, spawn.tile, |evals| {
                    sum += self.or_terminal_value(evals.best().1, &evals)
                });
            } else {
                // Generate all the children first and prefetch their transposition table entries,
                // which then arrive while the first children are searched.
                let mut children = ArrayVec::<MoveEvals, 16>::new();
                evaluator.evaluate_spawns(after, spawn.tile, |evals| {
                    for after in &evals.afterstates {
                        prefetch(transpositions.slot(after.bits(), depth));
                    }
                    children.push(evals);
                });
                for &evals in &children {
                    sum += self.max_node(evals, depth)?;
                }
            }
            total += spawn.chance * sum;
        }
        Some(total)
    }

    /// The value of the best of the moves in `evals`, with `depth` more moves to follow it.
    #[inline(always)]
    fn max_node(&self, mut evals: MoveEvals, depth: u8) -> Option<f32> {
        // Step 1. At a leaf, the best static evaluation is the result.
        let mut best = if depth == 0 {
            evals.best().1
        } else {
            MoveEvals::ILLEGAL
        };
        // Step 2. Search the moves. Move ordering is by static evaluation, best first. Futility
        // pruning ends the loop at the first move that trails the best result by the margin, so a
        // move that dislodges a large tile is searched only if the earlier ones prove as bad.
        while depth > 0
            && let (index, static_eval) = evals.best()
            && static_eval + self.tree.prune_margin > best
        {
            // Mark the move as searched.
            evals.values = array::from_fn(|other| {
                if other == index {
                    MoveEvals::ILLEGAL
                } else {
                    evals.values[other]
                }
            });
            best = fast_max(best, self.chance_node(evals.afterstates[index], depth)?);
        }
        // Step 3. Check for a terminal node.
        Some(self.or_terminal_value(best, &evals))
    }

    /// Returns `best`, or the value of a lost game if no move was legal. In that case every
    /// afterstate in `evals` is the board itself.
    #[inline]
    fn or_terminal_value(&self, best: f32, evals: &MoveEvals) -> f32 {
        if best == MoveEvals::ILLEGAL {
            self.tree.evaluator.terminal_value(evals.afterstates[0])
        } else {
            best
        }
    }
}
