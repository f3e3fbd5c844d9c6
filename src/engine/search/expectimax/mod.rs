//! Expectimax: the best of our moves, averaged over the game's spawns.

mod fixed_depth;
mod probability_pruned;
#[cfg(test)]
mod risk_tests;
mod sampled;
mod spawns;
#[cfg(test)]
mod tests;
mod tree;

use std::{num::NonZeroUsize, sync::Arc, time::Duration};

use fixed_depth::FixedDepthTree;
use probability_pruned::ProbabilityPrunedTree;
use rayon::{ThreadPool, ThreadPoolBuilder};
use sampled::SampledTree;
use tree::{GameTree, SearchPass, SearchRoot};

use super::{
    MoveAnalysis, SearchContext, SearchEffort, SearchSettings, Strategy, ValueSource,
    budget::{Stopwatch, TimeBudget},
    kind::MAX_TREE_DEPTH,
    transposition::TranspositionTable,
};
use crate::{
    engine::{
        endgame::FormationEntryLookup,
        eval::{Evaluator, LoadedEvaluator, risk::RiskEvaluator},
    },
    game::{Board, BoardSize, SpawnOdds},
    util::cancel::CancelToken,
};

/// Shallower searches end before another thread could wake.
const MIN_PARALLEL_DEPTH: u8 = 5;

/// Above this urgency a timed search gets about one move deeper than usual, so a brief one must too.
const EXTENSION_URGENCY: f64 = 2.0;

pub struct Expectimax<T> {
    tree: T,
    limit: SearchLimit,
    pool: Option<ThreadPool>,
    cancel: CancelToken,
}

enum SearchLimit {
    Depth(u8),
    Time(TimeBudget),
}

pub fn build(
    SearchContext {
        settings,
        odds,
        evaluator,
        endgames,
        cancel: stop,
        ..
    }: &SearchContext,
) -> Box<dyn Strategy> {
    match evaluator.clone() {
        LoadedEvaluator::Risk(network) => {
            let entries = FormationEntryLookup::new(endgames.clone(), odds);
            Box::new(Expectimax::with_risk_network(
                network,
                entries,
                odds,
                settings,
                stop.clone(),
            ))
        }
        LoadedEvaluator::Heuristic(evaluator) => {
            Box::new(Expectimax::new(evaluator, odds, settings, stop.clone()))
        }
        LoadedEvaluator::Learned(evaluator) => {
            Box::new(Expectimax::new(evaluator, odds, settings, stop.clone()))
        }
    }
}

/// For boards of a `size` other than the classic one. It goes by the weights, on one thread.
pub fn build_for_size(
    SearchContext {
        settings,
        weights,
        odds,
        cancel: stop,
        ..
    }: &SearchContext,
    size: BoardSize,
    effort: SearchEffort,
) -> Box<dyn Strategy> {
    let settings = SearchSettings {
        threads: Some(NonZeroUsize::MIN),
        effort,
        ..settings.clone()
    };
    Box::new(Expectimax::with_tree(
        SampledTree::new(weights, size, odds, &settings),
        &settings,
        stop.clone(),
    ))
}

/// A short search gains more from a table that stays in the processor's cache.
fn transposition_table_for(settings: &SearchSettings) -> TranspositionTable {
    let is_long = match settings.effort {
        SearchEffort::Depth(depth) => depth > if settings.prune_below > 0.0 { 6 } else { 5 },
        SearchEffort::MeanTime(mean) => mean.as_millis() > 10,
    };
    TranspositionTable::with_index_bits(if is_long { 21 } else { 17 })
}

impl<E: Evaluator> Expectimax<FixedDepthTree<E>> {
    pub fn new(
        evaluator: Arc<E>,
        odds: &SpawnOdds,
        settings: &SearchSettings,
        stop: CancelToken,
    ) -> Self {
        Self::with_tree(
            FixedDepthTree::new(evaluator, odds, settings, transposition_table_for(settings)),
            settings,
            stop,
        )
    }
}

impl Expectimax<ProbabilityPrunedTree> {
    fn with_risk_network(
        network: Arc<RiskEvaluator>,
        entries: FormationEntryLookup,
        odds: &SpawnOdds,
        settings: &SearchSettings,
        stop: CancelToken,
    ) -> Self {
        Self::with_tree(
            ProbabilityPrunedTree::new(network, entries, odds, transposition_table_for(settings)),
            settings,
            stop,
        )
    }
}

impl<T: GameTree> Expectimax<T> {
    fn with_tree(tree: T, settings: &SearchSettings, stop: CancelToken) -> Self {
        let limit = match settings.effort {
            SearchEffort::Depth(depth) => SearchLimit::Depth(depth),
            SearchEffort::MeanTime(mean) => {
                SearchLimit::Time(TimeBudget::new(mean, T::HORIZON_MOVES))
            }
        };
        let threads = settings.thread_count();
        // Where threads cannot be had, one gives the same answers.
        let pool = (threads > 1)
            .then(|| ThreadPoolBuilder::new().num_threads(threads).build().ok())
            .flatten();
        Self {
            tree,
            limit,
            pool,
            cancel: stop,
        }
    }

    /// Values the legal moves at one depth, unless interrupted.
    fn search(
        &self,
        root: &SearchRoot<T::Afterstate>,
        depth: u8,
        deadline: Option<(Stopwatch, Duration)>,
    ) -> Option<MoveAnalysis> {
        let pass = SearchPass {
            cancel: &self.cancel,
            deadline,
            is_parallel: false,
        };
        let values = match &self.pool {
            _ if depth == 1 => root.static_analysis.values,
            Some(pool) if depth >= MIN_PARALLEL_DEPTH => pool.install(|| {
                self.tree.search_root(
                    root,
                    depth,
                    SearchPass {
                        is_parallel: true,
                        ..pass
                    },
                )
            })?,
            _ => self.tree.search_root(root, depth, pass)?,
        };
        Some(MoveAnalysis {
            values,
            basis: T::value_source(depth),
            ..root.static_analysis
        })
    }

    /// Searches ever deeper, for as long as the budget and the position's urgency allow.
    fn iterative_deepening(&self, board: Board, stopwatch: &Stopwatch) -> MoveAnalysis {
        let root = self.tree.root(board);
        let budget = match &self.limit {
            SearchLimit::Depth(depth) => {
                return self
                    .search(&root, *depth, None)
                    .unwrap_or(root.static_analysis);
            }
            SearchLimit::Time(_) if root.afterstates.iter().flatten().count() < 2 => {
                return root.static_analysis;
            }
            SearchLimit::Time(budget) => budget,
        };
        let (deadline, mut analysis) = ((*stopwatch, budget.hard_limit()), root.static_analysis);
        for depth in 2..=MAX_TREE_DEPTH {
            let Some(deeper) = self.search(&root, depth, Some(deadline)) else {
                break;
            };
            analysis = deeper;
            if !budget.allows_deeper(
                stopwatch.elapsed(),
                T::urgency(board, &root.static_analysis, &analysis),
            ) {
                break;
            }
        }
        analysis
    }
}

impl<T: GameTree> Strategy for Expectimax<T> {
    fn analyse(&mut self, board: Board) -> MoveAnalysis {
        let stopwatch = Stopwatch::start(self.pool.is_none());
        let analysis = self.iterative_deepening(board, &stopwatch);
        if let (
            SearchLimit::Time(budget),
            ValueSource::Depth(depth @ 2..) | ValueSource::Risk(depth @ 2..),
        ) = (&mut self.limit, analysis.basis)
        {
            budget.record_depth(depth);
        }
        self.charge_time(stopwatch.elapsed());
        self.record_move();
        analysis
    }

    fn analyse_speculatively(&mut self, board: Board, chance: f64) -> MoveAnalysis {
        let (depth, deadline) = match &self.limit {
            SearchLimit::Depth(depth) => (*depth, None),
            SearchLimit::Time(budget) => (
                budget.speculative_depth(chance),
                Some((Stopwatch::start(self.pool.is_none()), budget.hard_limit())),
            ),
        };
        let root = self.tree.root(board);
        let analysis = self
            .search(&root, depth, deadline)
            .unwrap_or(root.static_analysis);
        let is_urgent = deadline.is_some()
            && T::urgency(board, &root.static_analysis, &analysis) > EXTENSION_URGENCY;
        is_urgent
            .then(|| self.search(&root, depth + 1, deadline))
            .flatten()
            .unwrap_or(analysis)
    }

    fn record_move(&mut self) {
        if let SearchLimit::Time(budget) = &mut self.limit {
            budget.credit_move();
        }
    }

    fn charge_time(&mut self, time: Duration) {
        if let SearchLimit::Time(budget) = &mut self.limit {
            budget.charge(time);
        }
    }

    fn set_spawn_odds(&mut self, odds: &SpawnOdds) {
        self.tree.set_spawn_odds(odds);
    }
}
