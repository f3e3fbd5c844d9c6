//! The tree for evaluators that are quick: every line goes equally deep. The search spends its time here.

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

/// Reading the clock costs little beside a subtree of this depth.
const MIN_CLOCK_CHECK_DEPTH: u8 = 3;
/// From this tile on, each takes a cell from those that play goes on in.
const MIN_LARGE_TILE: Tile = Tile::from_rank(7);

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
        cache: TranspositionTable,
    ) -> Self {
        let SearchSettings {
            any_corner,
            prune_below,
            prune_margin,
            ..
        } = *settings;
        Self {
            evaluator,
            spawns: DepthSpawnTable::new(odds, prune_below),
            any_corner,
            prune_below,
            prune_margin,
            transpositions: cache,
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
        let turn = if self.any_corner {
            best_orientation(board, value)
        } else {
            Symmetry::IDENTITY
        };
        let loss = cost_of_losing(&*self.evaluator, Bitboard::pack(turn.apply_to_board(board)));
        SearchRoot::new::<Self>(board, turn, loss, |after| self.evaluator.value(after))
    }

    fn search_root(&self, root: &SearchRoot, depth: u8, pass: SearchPass) -> Option<MoveValues> {
        FixedDepthTraversal { tree: self, pass }.root_chance_nodes(root.afterstates, depth - 1)
    }

    fn urgency(board: Board, glance: &MoveAnalysis, searched: &MoveAnalysis) -> f64 {
        let [looks, _] = glance.top_two();
        let [best, second] = searched.top_two();
        let as_risk = |points: f32| f64::from(points.max(0.0) / searched.loss);
        let crowding = 1.3f64.powi(
            board
                .tiles()
                .filter(|&tile| tile >= MIN_LARGE_TILE)
                .count()
                .min(6) as i32
                - 4,
        );
        // Values rise with depth, unless the search has found something to fear.
        let danger = (1.0 + 400.0 * as_risk(looks - best)).min(8.0);
        let plainness = 1.0 + 40.0 * as_risk(best - second);
        crowding * danger / plainness
    }

    fn set_spawn_odds(&mut self, odds: &SpawnOdds) {
        self.spawns = DepthSpawnTable::new(odds, self.prune_below);
        self.transpositions.clear();
    }
}

/// One pass over the tree. `depth` counts the own moves still to come, and `None` means
/// that the pass was interrupted.
struct FixedDepthTraversal<'a, E> {
    tree: &'a FixedDepthTree<E>,
    pass: SearchPass<'a>,
}

impl<E: Evaluator> FixedDepthTraversal<'_, E> {
    /// Like [`Self::chance_node`] for each legal move, but shared among threads, and no spawn is left
    /// out: it is about to happen.
    fn root_chance_nodes(&self, afters: [Option<Bitboard>; 4], depth: u8) -> Option<MoveValues> {
        let FixedDepthTree {
            evaluator, spawns, ..
        } = self.tree;
        let mut branches = Vec::new();
        for (index, after) in afters
            .iter()
            .enumerate()
            .filter_map(|(index, after)| Some((index, (*after)?)))
        {
            for spawn in &spawns.all {
                let (share, depth) = (
                    spawn.chance / after.empty_count() as f32,
                    depth.saturating_sub(spawn.depth_cost),
                );
                evaluator.evaluate_spawns(after, spawn.tile, |glance| {
                    branches.push((index, share, glance, depth))
                });
            }
        }
        let value = |&(_, share, glance, depth): &(_, f32, _, _)| {
            Some(share * self.max_node(glance, depth)?)
        };
        let parts: Option<Vec<f32>> = match self.pass.is_parallel {
            true => branches.par_iter().with_max_len(1).map(value).collect(),
            false => branches.iter().map(value).collect(),
        };
        // Summed in order either way, so that rounding does not depend on the threads.
        let mut values = [None; 4];
        for (&(index, ..), part) in branches.iter().zip(parts?) {
            *values[index].get_or_insert(0.0) += part;
        }
        Some(values)
    }

    /// The mean over all spawns on `after`, for a depth of at least 1.
    #[inline]
    fn chance_node(&self, after: Bitboard, depth: u8) -> Option<f32> {
        let slot = self.tree.transpositions.slot(after.bits(), depth);
        slot.get(after.bits(), depth).or_else(|| {
            let value = self.total_over_spawns(after, depth)? / after.empty_count() as f32;
            slot.put(after.bits(), depth, value);
            Some(value)
        })
    }

    fn total_over_spawns(&self, after: Bitboard, depth: u8) -> Option<f32> {
        let FixedDepthTree {
            evaluator,
            transpositions: cache,
            spawns,
            ..
        } = self.tree;
        if depth >= MIN_CLOCK_CHECK_DEPTH && self.pass.is_interrupted() {
            return None;
        }
        let mut total = 0.0;
        for spawn in if depth > 1 {
            &spawns.all
        } else {
            &spawns.common
        } {
            let (depth, mut sum) = (depth - spawn.depth_cost, 0.0);
            if depth == 0 {
                evaluator.evaluate_spawns(after, spawn.tile, |glance| {
                    sum += self.or_lost(glance.best().1, &glance)
                });
            } else {
                // All at once, so that the cache's lines arrive while the first are searched.
                let mut glances = ArrayVec::<MoveEvals, 16>::new();
                evaluator.evaluate_spawns(after, spawn.tile, |glance| {
                    glance
                        .afterstates
                        .iter()
                        .for_each(|&after| prefetch(cache.slot(after.bits(), depth)));
                    glances.push(glance);
                });
                for &glance in &glances {
                    sum += self.max_node(glance, depth)?;
                }
            }
            total += spawn.chance * sum;
        }
        Some(total)
    }

    /// The best of a board's moves, with `depth` more to follow it.
    #[inline(always)]
    fn max_node(&self, mut glance: MoveEvals, depth: u8) -> Option<f32> {
        let mut best = if depth == 0 {
            glance.best().1
        } else {
            MoveEvals::ILLEGAL
        };
        // The best-looking move first. One that knocks a large tile loose is then searched only
        // if those before it turn out as bad.
        while depth > 0
            && let (next, looks) = glance.best()
            && looks + self.tree.prune_margin > best
        {
            glance.values = array::from_fn(|at| {
                if at == next {
                    MoveEvals::ILLEGAL
                } else {
                    glance.values[at]
                }
            });
            best = fast_max(best, self.chance_node(glance.afterstates[next], depth)?);
        }
        Some(self.or_lost(best, &glance))
    }

    #[inline]
    fn or_lost(&self, best: f32, glance: &MoveEvals) -> f32 {
        if best == MoveEvals::ILLEGAL {
            self.tree.evaluator.terminal_value(glance.afterstates[0])
        } else {
            best
        }
    }
}
