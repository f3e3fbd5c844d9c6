//! Expectimax: max nodes take the best move, and chance nodes take the mean over the spawns.
//!
//! This file holds what all the trees share: iterative deepening, time management and the thread
//! pool. `tree.rs` defines the [`GameTree`] interface, which has three implementations:
//!
//! - `fixed_depth.rs`, for the fast evaluators on 4x4. Read this one first.
//! - `probability_pruned.rs`, for the risk network on 4x4, which is the default.
//! - `sampled.rs`, for all other board sizes.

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
    engine::eval::{Evaluator, LoadedEvaluator, risk::RiskEvaluator},
    game::{Board, BoardSize, SpawnOdds},
    util::cancel::CancelToken,
};

/// Shallower searches end before another thread could wake.
const MIN_PARALLEL_DEPTH: u8 = 5;

/// Above this urgency a timed search gets about one move deeper than usual, so a speculative search
/// is extended by one move too.
const EXTENSION_URGENCY: f64 = 2.0;

/// The cap on urgency where a table holds the best move. It leaves a short search, which still
/// checks the moves that the table lacks.
const MAX_URGENCY_IN_TABLE: f64 = 0.5;

/// 2 MB of transposition table. A short search gains more from a table that stays in the
/// processor's cache than from more entries.
const SMALL_TABLE_INDEX_BITS: u32 = 17;
/// 32 MB, for a long search, which would keep overwriting the small table's entries.
const LARGE_TABLE_INDEX_BITS: u32 = 21;
/// The deepest search that gets the small table, if rare spawns are searched in full.
const MAX_SMALL_TABLE_DEPTH: u8 = 5;
/// The same if rare spawns are reduced, which leaves fewer nodes at a given depth.
const MAX_SMALL_TABLE_PRUNED_DEPTH: u8 = 6;
/// The longest mean move time that gets the small table.
const MAX_SMALL_TABLE_MOVE_TIME_MS: u128 = 10;

/// The expectimax strategy on the game tree `T`.
pub struct Expectimax<T> {
    tree: T,
    limit: SearchLimit,
    /// `None` to search on the calling thread alone.
    pool: Option<ThreadPool>,
    cancel: CancelToken,
}

/// What ends the search for a move.
enum SearchLimit {
    Depth(u8),
    Time(TimeBudget),
}

/// Builds expectimax for 4x4, on the tree that suits the context's evaluator.
pub fn build(context: &SearchContext) -> Box<dyn Strategy> {
    let SearchContext {
        settings,
        odds,
        cancel,
        ..
    } = context;
    match context.evaluator.clone() {
        LoadedEvaluator::Risk(network) => Box::new(Expectimax::with_risk_network(network, context)),
        LoadedEvaluator::Heuristic(evaluator) => {
            Box::new(Expectimax::new(evaluator, odds, settings, cancel.clone()))
        }
        LoadedEvaluator::Learned(evaluator) => {
            Box::new(Expectimax::new(evaluator, odds, settings, cancel.clone()))
        }
    }
}

/// Builds expectimax for a `size` other than 4x4. It uses the heuristic weights and one thread.
pub fn build_for_size(
    context: &SearchContext,
    size: BoardSize,
    effort: SearchEffort,
) -> Box<dyn Strategy> {
    let settings = SearchSettings {
        threads: Some(NonZeroUsize::MIN),
        effort,
        ..context.settings.clone()
    };
    Box::new(Expectimax::with_tree(
        SampledTree::new(&context.weights, size, &context.odds, &settings),
        &settings,
        context.cancel.clone(),
    ))
}

/// An empty transposition table, sized for the searches that these settings ask for.
fn transposition_table_for(settings: &SearchSettings) -> TranspositionTable {
    let is_long = match settings.effort {
        SearchEffort::Depth(depth) if settings.prune_below > 0.0 => {
            depth > MAX_SMALL_TABLE_PRUNED_DEPTH
        }
        SearchEffort::Depth(depth) => depth > MAX_SMALL_TABLE_DEPTH,
        SearchEffort::MeanTime(mean) => mean.as_millis() > MAX_SMALL_TABLE_MOVE_TIME_MS,
    };
    TranspositionTable::with_index_bits(if is_long {
        LARGE_TABLE_INDEX_BITS
    } else {
        SMALL_TABLE_INDEX_BITS
    })
}

impl<E: Evaluator> Expectimax<FixedDepthTree<E>> {
    /// Expectimax for 4x4 on `evaluator`, with the fixed-depth tree.
    pub fn new(
        evaluator: Arc<E>,
        odds: &SpawnOdds,
        settings: &SearchSettings,
        cancel: CancelToken,
    ) -> Self {
        Self::with_tree(
            FixedDepthTree::new(evaluator, odds, settings, transposition_table_for(settings)),
            settings,
            cancel,
        )
    }
}

impl Expectimax<ProbabilityPrunedTree> {
    fn with_risk_network(network: Arc<RiskEvaluator>, context: &SearchContext) -> Self {
        let transpositions = transposition_table_for(&context.settings);
        Self::with_tree(
            ProbabilityPrunedTree::new(network, context, transpositions),
            &context.settings,
            context.cancel.clone(),
        )
    }
}

impl<T: GameTree> Expectimax<T> {
    fn with_tree(tree: T, settings: &SearchSettings, cancel: CancelToken) -> Self {
        let limit = match settings.effort {
            SearchEffort::Depth(depth) => SearchLimit::Depth(depth),
            SearchEffort::MeanTime(mean) => {
                SearchLimit::Time(TimeBudget::new(mean, T::HORIZON_MOVES))
            }
        };
        let pool = match settings.thread_count() {
            1 => None,
            // If the threads cannot be started, a single thread gives the same values.
            threads => ThreadPoolBuilder::new().num_threads(threads).build().ok(),
        };
        Self {
            tree,
            limit,
            pool,
            cancel,
        }
    }

    /// One iteration: values the legal moves at `depth`. `None` if it was interrupted.
    fn search(
        &self,
        root: &SearchRoot<T::Afterstate>,
        depth: u8,
        deadline: Option<(Stopwatch, Duration)>,
    ) -> Option<MoveAnalysis> {
        let pass = |is_parallel| SearchPass {
            cancel: &self.cancel,
            deadline,
            is_parallel,
        };
        let values = if depth == 1 {
            root.static_analysis.values
        } else if depth >= MIN_PARALLEL_DEPTH
            && let Some(pool) = &self.pool
        {
            pool.install(|| self.tree.search_root(root, depth, pass(true)))?
        } else {
            self.tree.search_root(root, depth, pass(false))?
        };
        Some(MoveAnalysis {
            values,
            basis: T::value_source(depth),
            ..root.static_analysis
        })
    }

    /// [`GameTree::urgency`], but little if a table holds the board after the best move.
    fn urgency(&self, root: &SearchRoot<T::Afterstate>, searched: &MoveAnalysis) -> f64 {
        let urgency = T::urgency(root.board, &root.static_analysis, searched);
        let best = searched.highest_valued();
        match best.and_then(|best| root.afterstates[best as usize].as_ref()) {
            Some(after) if self.tree.is_in_table(after) => urgency.min(MAX_URGENCY_IN_TABLE),
            _ => urgency,
        }
    }

    /// Searches one depth after another, for as long as the budget and the position's urgency
    /// allow. Returns the last completed iteration, or else the static evaluation.
    fn iterative_deepening(&self, board: Board, stopwatch: &Stopwatch) -> MoveAnalysis {
        let root = self.tree.root(board);
        let budget = match &self.limit {
            // An untimed search goes straight to its full depth.
            SearchLimit::Depth(depth) => {
                return self
                    .search(&root, *depth, None)
                    .unwrap_or(root.static_analysis);
            }
            // A forced move needs no search.
            SearchLimit::Time(_) if root.afterstates.iter().flatten().count() < 2 => {
                return root.static_analysis;
            }
            SearchLimit::Time(budget) => budget,
        };
        let deadline = Some((*stopwatch, budget.hard_limit()));
        let mut analysis = root.static_analysis;
        for depth in 2..=MAX_TREE_DEPTH {
            match self.search(&root, depth, deadline) {
                Some(deeper) => analysis = deeper,
                // Hard limit or cancellation: the unfinished iteration is discarded.
                None => break,
            }
            // Soft limit: start another iteration only if it is expected to fit.
            if !budget.allows_deeper(stopwatch.elapsed(), self.urgency(&root, &analysis)) {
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
        if let SearchLimit::Time(budget) = &mut self.limit {
            // Depth 1 means that nothing was searched, which says nothing about the usual depth.
            if let ValueSource::Depth(depth @ 2..) | ValueSource::Risk(depth @ 2..) = analysis.basis
            {
                budget.record_depth(depth);
            }
            budget.charge(stopwatch.elapsed());
            budget.credit_move();
        }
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
        // Extension: a timed search of an urgent position goes one move deeper.
        if deadline.is_some() && self.urgency(&root, &analysis) > EXTENSION_URGENCY {
            self.search(&root, depth + 1, deadline).unwrap_or(analysis)
        } else {
            analysis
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
