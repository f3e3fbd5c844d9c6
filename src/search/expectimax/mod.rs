//! Expectimax: the best of our moves, averaged over the game's spawns.

mod spawns;
#[cfg(test)]
mod tests;
mod tree;

use std::{sync::Arc, time::Duration};

use rayon::{ThreadPool, ThreadPoolBuilder};
use spawns::Spawns;
use tree::{Context, Tree};

use super::{
    Analysis, Basis, Effort, Parts, Settings, Strategy,
    budget::{Budget, Stopwatch, urgency},
    cache::Cache,
    kind::DEEPEST_TREE,
};
use crate::{
    eval::{Evaluator, Loaded, cost_of_losing},
    game::{Bitboard, Board, Direction, SpawnOdds, Symmetry, Tile},
    stop::Stop,
};

/// Shallower searches end before another thread could wake.
const PARALLEL_FROM_DEPTH: u8 = 5;

/// Above this urgency a timed search gets about one move deeper than usual, so a brief one must too.
const URGENT: f64 = 2.0;

/// From this tile on, moving the large tiles to another corner is too risky.
const SETTLED_FROM: Tile = Tile::from_rank(10);

pub struct Expectimax<E> {
    context: Context<E>,
    prune_below: f64,
    limit: Limit,
    pool: Option<ThreadPool>,
}

enum Limit {
    Depth(u8),
    Time(Budget),
}

pub fn build(Parts { settings, odds, evaluator, stop, .. }: &Parts) -> Box<dyn Strategy> {
    match evaluator.clone() {
        Loaded::Heuristic(evaluator) => Box::new(Expectimax::new(evaluator, odds, settings, stop.clone())),
        Loaded::Learned(evaluator) => Box::new(Expectimax::new(evaluator, odds, settings, stop.clone())),
    }
}

impl<E: Evaluator> Expectimax<E> {
    pub fn new(evaluator: Arc<E>, odds: &SpawnOdds, settings: &Settings, stop: Stop) -> Self {
        // A short search gains more from a table that stays in the processor's cache.
        let (limit, is_long) = match settings.effort {
            Effort::Depth(depth) => (Limit::Depth(depth), depth > if settings.prune_below > 0.0 { 6 } else { 5 }),
            Effort::MeanTime(mean) => (Limit::Time(Budget::new(mean)), mean.as_millis() > 10),
        };
        let threads = settings.thread_count();
        // Where threads cannot be had, one gives the same answers.
        let pool = (threads > 1).then(|| ThreadPoolBuilder::new().num_threads(threads).build().ok()).flatten();
        let context = Context {
            evaluator,
            spawns: Spawns::new(odds, settings.prune_below),
            prune_margin: settings.prune_margin,
            cache: Cache::with_index_bits(if is_long { 21 } else { 17 }),
            stop,
        };
        Self { context, prune_below: settings.prune_below, limit, pool }
    }

    /// The weights favour one corner. Large tiles that have settled in another, by accident or
    /// in a game that the user began, are left there, and the board is turned instead.
    fn orientation(&self, board: Board) -> Symmetry {
        if board.max_tile() < SETTLED_FROM {
            return Symmetry::IDENTITY;
        }
        let value = |turn: Symmetry| self.context.evaluator.value(Bitboard::pack(turn.board(board)));
        // The last of equals wins, which is the identity.
        let valued = Symmetry::ALL.into_iter().rev().map(|turn| (turn, value(turn)));
        valued.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(Symmetry::IDENTITY, |(turn, _)| turn)
    }

    /// The boards after the legal moves, and their values with no search. That cannot be
    /// interrupted, so there is always an answer.
    fn root(&self, board: Board) -> Root {
        let turn = self.orientation(board);
        let packed = Bitboard::pack(turn.board(board));
        let slides = packed.slides();
        let afters = Direction::ALL
            .map(|direction| Some(slides[turn.direction(direction) as usize]).filter(|&after| after != packed));
        let values = afters.map(|after| Some(self.context.evaluator.value(after?)));
        let loss = cost_of_losing(&*self.context.evaluator, packed);
        Root { afters, glance: Analysis { values, basis: Basis::Depth(1), loss } }
    }

    /// Values the legal moves at one depth, unless interrupted.
    fn search(&self, root: &Root, depth: u8, deadline: Option<(Stopwatch, Duration)>) -> Option<Analysis> {
        let tree = Tree { context: &self.context, deadline };
        let values = match &self.pool {
            _ if depth == 1 => root.glance.values,
            Some(pool) if depth >= PARALLEL_FROM_DEPTH => {
                pool.install(|| tree.first_spawns(root.afters, depth - 1, true))?
            }
            _ => tree.first_spawns(root.afters, depth - 1, false)?,
        };
        Some(Analysis { values, basis: Basis::Depth(depth), ..root.glance })
    }

    /// Searches ever deeper, for as long as the budget and the position's urgency allow.
    fn deepen(&self, board: Board, stopwatch: &Stopwatch) -> Analysis {
        let root = self.root(board);
        let budget = match &self.limit {
            Limit::Depth(depth) => return self.search(&root, *depth, None).unwrap_or(root.glance),
            Limit::Time(_) if root.afters.iter().flatten().count() < 2 => return root.glance,
            Limit::Time(budget) => budget,
        };
        let (deadline, mut analysis) = ((*stopwatch, budget.ceiling()), root.glance);
        for depth in 2..=DEEPEST_TREE {
            let Some(deeper) = self.search(&root, depth, Some(deadline)) else { break };
            analysis = deeper;
            if !budget.allows_deeper(stopwatch.elapsed(), urgency(board, &root.glance, &analysis)) {
                break;
            }
        }
        analysis
    }
}

/// The position to be searched, turned to its best corner.
struct Root {
    afters: [Option<Bitboard>; 4],
    glance: Analysis,
}

impl<E: Evaluator> Strategy for Expectimax<E> {
    fn analyse(&mut self, board: Board) -> Analysis {
        let stopwatch = Stopwatch::start(self.pool.is_none());
        let analysis = self.deepen(board, &stopwatch);
        if let (Limit::Time(budget), Basis::Depth(depth @ 2..)) = (&mut self.limit, analysis.basis) {
            budget.note_depth(depth);
        }
        self.charge(stopwatch.elapsed());
        self.note_move_made();
        analysis
    }

    fn analyse_briefly(&mut self, board: Board, chance: f64) -> Analysis {
        let (depth, deadline) = match &self.limit {
            Limit::Depth(depth) => (*depth, None),
            Limit::Time(budget) => {
                (budget.brief_depth(chance), Some((Stopwatch::start(self.pool.is_none()), budget.ceiling())))
            }
        };
        let root = self.root(board);
        let analysis = self.search(&root, depth, deadline).unwrap_or(root.glance);
        let is_urgent = deadline.is_some() && urgency(board, &root.glance, &analysis) > URGENT;
        is_urgent.then(|| self.search(&root, depth + 1, deadline)).flatten().unwrap_or(analysis)
    }

    fn note_move_made(&mut self) {
        if let Limit::Time(budget) = &mut self.limit {
            budget.earn();
        }
    }

    fn charge(&mut self, time: Duration) {
        if let Limit::Time(budget) = &mut self.limit {
            budget.charge(time);
        }
    }

    fn assume_odds(&mut self, odds: &SpawnOdds) {
        self.context.spawns = Spawns::new(odds, self.prune_below);
        self.context.cache.clear();
    }
}
