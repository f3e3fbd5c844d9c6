//! Expectimax: the best of our moves, averaged over the game's spawns.

#[cfg(test)]
mod tests;
mod tree;

use std::{sync::Arc, time::Duration};

use rayon::{ThreadPool, ThreadPoolBuilder};
use tree::Tree;

use super::{
    Analysis, Basis, Effort, Parts, Settings, Strategy,
    budget::{Budget, Stopwatch, urgency},
    cache::Cache,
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
    evaluator: Arc<E>,
    spawns: Spawns,
    prune_below: f64,
    prune_margin: f32,
    limit: Limit,
    cache: Cache,
    pool: Option<ThreadPool>,
    stop: Stop,
}

enum Limit {
    Depth(u8),
    Time(Budget),
}

/// A kind of new tile, and how much depth a line spends on it.
#[derive(Clone, Copy)]
struct Spawn {
    tile: Tile,
    chance: f32,
    cost: u8,
}

/// Unlikely branches are pruned by depth, not by a line's probability: a rare spawn costs two
/// moves of depth, and is left out where only one remains. A value then depends on board and
/// depth alone, which keeps the cache exact and threads reproducible.
struct Spawns {
    all: Vec<Spawn>,
    /// Without the rare ones; the chances again sum to 1.
    common: Vec<Spawn>,
}

impl Spawns {
    fn new(odds: &SpawnOdds, prune_below: f64) -> Self {
        let rare_below = prune_below.min(odds.iter().map(|(_, chance)| chance).fold(0.0, f64::max));
        let spawn = |(tile, chance)| Spawn { tile, chance: chance as f32, cost: 1 + u8::from(chance < rare_below) };
        let all: Vec<Spawn> = odds.iter().map(spawn).collect();
        let common = all.iter().filter(|spawn| spawn.cost == 1);
        let total: f32 = common.clone().map(|spawn| spawn.chance).sum();
        Self { common: common.map(|&spawn| Spawn { chance: spawn.chance / total, ..spawn }).collect(), all }
    }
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
        Self {
            evaluator,
            spawns: Spawns::new(odds, settings.prune_below),
            prune_below: settings.prune_below,
            prune_margin: settings.prune_margin,
            limit,
            cache: Cache::with_index_bits(if is_long { 21 } else { 17 }),
            pool,
            stop,
        }
    }

    /// The weights favour one corner. Large tiles that have settled in another, by accident or
    /// in a game that the user began, are left there, and the board is turned instead.
    fn orientation(&self, board: Board) -> Symmetry {
        if board.max_tile() < SETTLED_FROM {
            return Symmetry::IDENTITY;
        }
        let value = |turn: Symmetry| self.evaluator.value(Bitboard::pack(turn.board(board)));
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
        let values = afters.map(|after| Some(self.evaluator.value(after?)));
        let loss = cost_of_losing(&*self.evaluator, packed);
        Root { afters, glance: Analysis { values, basis: Basis::Depth(1), loss } }
    }

    /// Values the legal moves at one depth, unless interrupted.
    fn search(&self, root: &Root, depth: u8, deadline: Option<(Stopwatch, Duration)>) -> Option<Analysis> {
        let tree = Tree { search: self, deadline };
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
        for depth in 2..=Settings::DEEPEST_TREE {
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
        self.spawns = Spawns::new(odds, self.prune_below);
        self.cache.clear();
    }
}
