//! The tree for evaluators that are quick: every line goes equally deep. The search spends its time here.

use std::{array, sync::Arc};

use arrayvec::ArrayVec;
use rayon::prelude::*;

use super::{
    spawns::Spawns,
    tree::{GameTree, Pass, Root, Values},
};
use crate::{
    eval::{Evaluator, MoveEvals, best_orientation, cost_of_losing, fast_max},
    game::{Bitboard, Board, SpawnOdds, Symmetry, Tile},
    memory::prefetch,
    search::{Analysis, Basis, Settings, budget::Budget, cache::Cache},
};

/// Reading the clock costs little beside a subtree of this depth.
const CLOCK_FROM_DEPTH: u8 = 3;
/// From this tile on, each takes a cell from those that play goes on in.
const LARGE: Tile = Tile::from_rank(7);

pub struct ByDepth<E> {
    evaluator: Arc<E>,
    spawns: Spawns,
    any_corner: bool,
    prune_below: f64,
    prune_margin: f32,
    cache: Cache,
}

impl<E: Evaluator> ByDepth<E> {
    pub fn new(evaluator: Arc<E>, odds: &SpawnOdds, settings: &Settings, cache: Cache) -> Self {
        let Settings { any_corner, prune_below, prune_margin, .. } = *settings;
        Self { evaluator, spawns: Spawns::new(odds, prune_below), any_corner, prune_below, prune_margin, cache }
    }
}

impl<E: Evaluator> GameTree for ByDepth<E> {
    type After = Bitboard;

    const SETTLING_MOVES: f64 = Budget::USUAL_SETTLING_MOVES;

    fn basis(depth: u8) -> Basis {
        Basis::Depth(depth)
    }

    fn root(&self, board: Board) -> Root {
        let value = |board| self.evaluator.value(Bitboard::pack(board));
        let turn = if self.any_corner { best_orientation(board, value) } else { Symmetry::IDENTITY };
        let loss = cost_of_losing(&*self.evaluator, Bitboard::pack(turn.apply_to_board(board)));
        Root::new::<Self>(board, turn, loss, |after| self.evaluator.value(after))
    }

    fn values(&self, root: &Root, depth: u8, pass: Pass) -> Option<Values> {
        Walk { tree: self, pass }.first_spawns(root.afters, depth - 1)
    }

    fn urgency(board: Board, glance: &Analysis, searched: &Analysis) -> f64 {
        let [looks, _] = glance.top_two();
        let [best, second] = searched.top_two();
        let as_risk = |points: f32| f64::from(points.max(0.0) / searched.loss);
        let crowding = 1.3f64.powi(board.tiles().filter(|&tile| tile >= LARGE).count().min(6) as i32 - 4);
        // Values rise with depth, unless the search has found something to fear.
        let danger = (1.0 + 400.0 * as_risk(looks - best)).min(8.0);
        let plainness = 1.0 + 40.0 * as_risk(best - second);
        crowding * danger / plainness
    }

    fn assume_odds(&mut self, odds: &SpawnOdds) {
        self.spawns = Spawns::new(odds, self.prune_below);
        self.cache.clear();
    }
}

/// One pass over the tree. `depth` counts the own moves still to come, and `None` means
/// that the pass was interrupted.
struct Walk<'a, E> {
    tree: &'a ByDepth<E>,
    pass: Pass<'a>,
}

impl<E: Evaluator> Walk<'_, E> {
    /// Like [`Self::spawn`] for each legal move, but shared among threads, and no spawn is left
    /// out: it is about to happen.
    fn first_spawns(&self, afters: [Option<Bitboard>; 4], depth: u8) -> Option<Values> {
        let ByDepth { evaluator, spawns, .. } = self.tree;
        let mut branches = Vec::new();
        for (index, after) in afters.iter().enumerate().filter_map(|(index, after)| Some((index, (*after)?))) {
            for spawn in &spawns.all {
                let (share, depth) = (spawn.chance / after.empty_count() as f32, depth.saturating_sub(spawn.cost));
                evaluator.evaluate_spawns(after, spawn.tile, |glance| branches.push((index, share, glance, depth)));
            }
        }
        let value = |&(_, share, glance, depth): &(_, f32, _, _)| Some(share * self.best_move(glance, depth)?);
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
    fn spawn(&self, after: Bitboard, depth: u8) -> Option<f32> {
        let slot = self.tree.cache.slot(after.bits(), depth);
        slot.get(after.bits(), depth).or_else(|| {
            let value = self.total_over_spawns(after, depth)? / after.empty_count() as f32;
            slot.put(after.bits(), depth, value);
            Some(value)
        })
    }

    fn total_over_spawns(&self, after: Bitboard, depth: u8) -> Option<f32> {
        let ByDepth { evaluator, cache, spawns, .. } = self.tree;
        if depth >= CLOCK_FROM_DEPTH && self.pass.is_interrupted() {
            return None;
        }
        let mut total = 0.0;
        for spawn in if depth > 1 { &spawns.all } else { &spawns.common } {
            let (depth, mut sum) = (depth - spawn.cost, 0.0);
            if depth == 0 {
                evaluator.evaluate_spawns(after, spawn.tile, |glance| sum += self.or_lost(glance.best().1, &glance));
            } else {
                // All at once, so that the cache's lines arrive while the first are searched.
                let mut glances = ArrayVec::<MoveEvals, 16>::new();
                evaluator.evaluate_spawns(after, spawn.tile, |glance| {
                    glance.afterstates.iter().for_each(|&after| prefetch(cache.slot(after.bits(), depth)));
                    glances.push(glance);
                });
                for &glance in &glances {
                    sum += self.best_move(glance, depth)?;
                }
            }
            total += spawn.chance * sum;
        }
        Some(total)
    }

    /// The best of a board's moves, with `depth` more to follow it.
    #[inline(always)]
    fn best_move(&self, mut glance: MoveEvals, depth: u8) -> Option<f32> {
        let mut best = if depth == 0 { glance.best().1 } else { MoveEvals::ILLEGAL };
        // The best-looking move first. One that knocks a large tile loose is then searched only
        // if those before it turn out as bad.
        while depth > 0
            && let (next, looks) = glance.best()
            && looks + self.tree.prune_margin > best
        {
            glance.values = array::from_fn(|at| if at == next { MoveEvals::ILLEGAL } else { glance.values[at] });
            best = fast_max(best, self.spawn(glance.afterstates[next], depth)?);
        }
        Some(self.or_lost(best, &glance))
    }

    #[inline]
    fn or_lost(&self, best: f32, glance: &MoveEvals) -> f32 {
        if best == MoveEvals::ILLEGAL { self.tree.evaluator.terminal_value(glance.afterstates[0]) } else { best }
    }
}
