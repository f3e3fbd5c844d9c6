//! Players for tests.

use std::{
    num::NonZeroUsize,
    sync::{Arc, LazyLock},
};

use super::{SearchContext, SearchEffort, SearchSettings, Strategy, for_any_size};
use crate::{
    config::Config,
    engine::eval::{HeuristicEvaluator, LoadedEvaluator},
};

/// The default context, but with the heuristic evaluator, no tables and one thread.
pub fn test_context(effort: SearchEffort) -> SearchContext {
    static DEFAULTS: LazyLock<SearchContext> = LazyLock::new(|| {
        let Config {
            search,
            spawns,
            heuristic,
            ..
        } = Config::default();
        let evaluator = LoadedEvaluator::Heuristic(Arc::new(HeuristicEvaluator::new(&heuristic)));
        SearchContext {
            settings: search,
            odds: spawns,
            evaluator,
            weights: heuristic,
            solver: None,
            endgames: Arc::default(),
            neat_network: None,
            cancel: Default::default(),
        }
    });
    SearchContext {
        settings: SearchSettings {
            effort,
            threads: NonZeroUsize::new(1),
            ..DEFAULTS.settings.clone()
        },
        ..DEFAULTS.clone()
    }
}

/// Expectimax on the heuristic, with no tables.
pub fn test_player(depth: u8) -> Box<dyn Strategy> {
    for_any_size(test_context(SearchEffort::Depth(depth)))
}
