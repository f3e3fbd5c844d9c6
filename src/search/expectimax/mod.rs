//! Expectimax: the best of our moves, averaged over the game's spawns.

mod by_chance;
mod by_depth;
mod by_sample;
#[cfg(test)]
mod risk_tests;
mod spawns;
#[cfg(test)]
mod tests;
mod tree;

use std::{num::NonZeroUsize, sync::Arc, time::Duration};

use by_chance::ByChance;
use by_depth::ByDepth;
use by_sample::BySample;
use rayon::{ThreadPool, ThreadPoolBuilder};
use tree::{GameTree, Pass, Root};

use super::{
    Analysis, Basis, Effort, Parts, Settings, Strategy,
    budget::{Budget, Stopwatch},
    cache::Cache,
    kind::DEEPEST_TREE,
};
use crate::{
    endgame::FormationEntryLookup,
    eval::{Evaluator, LoadedEvaluator, risk::RiskEvaluator},
    game::{Board, BoardSize, SpawnOdds},
    stop::CancelToken,
};

/// Shallower searches end before another thread could wake.
const PARALLEL_FROM_DEPTH: u8 = 5;

/// Above this urgency a timed search gets about one move deeper than usual, so a brief one must too.
const URGENT: f64 = 2.0;

pub struct Expectimax<T> {
    tree: T,
    limit: Limit,
    pool: Option<ThreadPool>,
    stop: CancelToken,
}

enum Limit {
    Depth(u8),
    Time(Budget),
}

pub fn build(Parts { settings, odds, evaluator, endgames, stop, .. }: &Parts) -> Box<dyn Strategy> {
    match evaluator.clone() {
        LoadedEvaluator::Risk(network) => {
            let entries = FormationEntryLookup::new(endgames.clone(), odds);
            Box::new(Expectimax::on_risk(network, entries, odds, settings, stop.clone()))
        }
        LoadedEvaluator::Heuristic(evaluator) => Box::new(Expectimax::new(evaluator, odds, settings, stop.clone())),
        LoadedEvaluator::Learned(evaluator) => Box::new(Expectimax::new(evaluator, odds, settings, stop.clone())),
    }
}

/// For boards of a `size` other than the classic one. It goes by the weights, on one thread.
pub fn build_sized(
    Parts { settings, weights, odds, stop, .. }: &Parts,
    size: BoardSize,
    effort: Effort,
) -> Box<dyn Strategy> {
    let settings = Settings { threads: Some(NonZeroUsize::MIN), effort, ..settings.clone() };
    Box::new(Expectimax::over(BySample::new(weights, size, odds, &settings), &settings, stop.clone()))
}

/// A short search gains more from a table that stays in the processor's cache.
fn cache_for(settings: &Settings) -> Cache {
    let is_long = match settings.effort {
        Effort::Depth(depth) => depth > if settings.prune_below > 0.0 { 6 } else { 5 },
        Effort::MeanTime(mean) => mean.as_millis() > 10,
    };
    Cache::with_index_bits(if is_long { 21 } else { 17 })
}

impl<E: Evaluator> Expectimax<ByDepth<E>> {
    pub fn new(evaluator: Arc<E>, odds: &SpawnOdds, settings: &Settings, stop: CancelToken) -> Self {
        Self::over(ByDepth::new(evaluator, odds, settings, cache_for(settings)), settings, stop)
    }
}

impl Expectimax<ByChance> {
    fn on_risk(
        network: Arc<RiskEvaluator>,
        entries: FormationEntryLookup,
        odds: &SpawnOdds,
        settings: &Settings,
        stop: CancelToken,
    ) -> Self {
        Self::over(ByChance::new(network, entries, odds, cache_for(settings)), settings, stop)
    }
}

impl<T: GameTree> Expectimax<T> {
    fn over(tree: T, settings: &Settings, stop: CancelToken) -> Self {
        let limit = match settings.effort {
            Effort::Depth(depth) => Limit::Depth(depth),
            Effort::MeanTime(mean) => Limit::Time(Budget::new(mean, T::SETTLING_MOVES)),
        };
        let threads = settings.thread_count();
        // Where threads cannot be had, one gives the same answers.
        let pool = (threads > 1).then(|| ThreadPoolBuilder::new().num_threads(threads).build().ok()).flatten();
        Self { tree, limit, pool, stop }
    }

    /// Values the legal moves at one depth, unless interrupted.
    fn search(&self, root: &Root<T::After>, depth: u8, deadline: Option<(Stopwatch, Duration)>) -> Option<Analysis> {
        let pass = Pass { stop: &self.stop, deadline, is_parallel: false };
        let values = match &self.pool {
            _ if depth == 1 => root.glance.values,
            Some(pool) if depth >= PARALLEL_FROM_DEPTH => {
                pool.install(|| self.tree.values(root, depth, Pass { is_parallel: true, ..pass }))?
            }
            _ => self.tree.values(root, depth, pass)?,
        };
        Some(Analysis { values, basis: T::basis(depth), ..root.glance })
    }

    /// Searches ever deeper, for as long as the budget and the position's urgency allow.
    fn deepen(&self, board: Board, stopwatch: &Stopwatch) -> Analysis {
        let root = self.tree.root(board);
        let budget = match &self.limit {
            Limit::Depth(depth) => return self.search(&root, *depth, None).unwrap_or(root.glance),
            Limit::Time(_) if root.afters.iter().flatten().count() < 2 => return root.glance,
            Limit::Time(budget) => budget,
        };
        let (deadline, mut analysis) = ((*stopwatch, budget.ceiling()), root.glance);
        for depth in 2..=DEEPEST_TREE {
            let Some(deeper) = self.search(&root, depth, Some(deadline)) else { break };
            analysis = deeper;
            if !budget.allows_deeper(stopwatch.elapsed(), T::urgency(board, &root.glance, &analysis)) {
                break;
            }
        }
        analysis
    }
}

impl<T: GameTree> Strategy for Expectimax<T> {
    fn analyse(&mut self, board: Board) -> Analysis {
        let stopwatch = Stopwatch::start(self.pool.is_none());
        let analysis = self.deepen(board, &stopwatch);
        if let (Limit::Time(budget), Basis::Depth(depth @ 2..) | Basis::Risk(depth @ 2..)) =
            (&mut self.limit, analysis.basis)
        {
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
        let root = self.tree.root(board);
        let analysis = self.search(&root, depth, deadline).unwrap_or(root.glance);
        let is_urgent = deadline.is_some() && T::urgency(board, &root.glance, &analysis) > URGENT;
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
        self.tree.assume_odds(odds);
    }
}
