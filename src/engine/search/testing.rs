//! Players for tests.

use std::{
    num::NonZeroUsize,
    sync::{Arc, LazyLock},
};

use super::{SearchContext, SearchEffort, SearchSettings, Strategy, for_any_size};
use crate::{
    config::Config,
    engine::eval::{EvaluatorChoice, HEURISTIC, HeuristicEvaluator, LoadedEvaluator},
};

/// Tests play by weights of their own, so that tuning the defaults does not change the games that
/// their faults, key traces and node counts were chosen for.
const TEST_WEIGHTS: [(&str, f32); 16] = [
    ("merged", 2.5),
    ("empty", 80.0),
    ("corner", 0.3),
    ("corner_order", 12.0),
    ("packed_order", 7.0),
    ("merge_order", 0.5),
    ("monotonic", 1.0),
    ("small_monotonic", 35.0),
    ("adjacent_equal", 1.8),
    ("pairs", 65.0),
    ("chain", 10.0),
    ("smoothness", 10.0),
    ("loose", 2.0),
    ("far_rows", 0.1),
    ("loss", 4e6),
    ("position", 1.0),
];

/// The default config, but for the heuristic alone, on [`TEST_WEIGHTS`].
pub fn test_config() -> Config {
    let mut config = Config::default();
    config.search.evaluator = EvaluatorChoice::Named(HEURISTIC);
    for (name, weight) in TEST_WEIGHTS {
        config.heuristic[name] = weight;
    }
    config
}

/// The context of [`test_config`], with no tables and one thread.
pub fn test_context(effort: SearchEffort) -> SearchContext {
    static DEFAULTS: LazyLock<SearchContext> = LazyLock::new(|| {
        let Config {
            search,
            spawns,
            heuristic,
            ..
        } = test_config();
        let evaluator = LoadedEvaluator::Heuristic(Arc::new(HeuristicEvaluator::new(&heuristic)));
        SearchContext {
            settings: search,
            odds: spawns,
            evaluator,
            has_veto: false,
            values_every_move: false,
            weights: heuristic,
            solver: None,
            endgame_tables: None,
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
