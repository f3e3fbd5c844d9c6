//! The list of players that the `league` command measures.

use std::{path::Path, time::Duration};

use anyhow::Result;
use strum::VariantArray;

use crate::{
    config::{Config, presets::PRESETS},
    engine::{
        eval::{EVALUATORS, EvaluatorChoice, HEURISTIC, RISK},
        search::{SearchEffort, StrategyKind, StrategyRequirement},
    },
    game::BoardSize,
};

/// One player of the league, which is one row of its table.
pub struct LeagueEntry {
    pub name: String,
    pub config: Config,
}

/// Every strategy, with every evaluator if it takes one, and then the presets as they are.
///
/// The strategies play by `base`, but with `move_time`, no tables and the models that `train`
/// saved, which may not exist. If `base` uses tables, the players that can use them come first:
/// three on 4x4, and the solution on 3x3.
pub fn league_entries(
    base: &Config,
    move_time: Duration,
    size: BoardSize,
) -> Result<Vec<LeagueEntry>> {
    let entry = |name: String, strategy, evaluator| {
        let mut config = base.clone();
        config.search.strategy = strategy;
        config.search.evaluator = EvaluatorChoice::Named(evaluator);
        config.search.effort = SearchEffort::MeanTime(move_time);
        config.search.model = None;
        config.search.tables = false;
        LeagueEntry { name, config }
    };
    let mut entries = Vec::new();
    if base.search.tables && size == BoardSize::MIN {
        let mut solution = entry("the solution".to_owned(), StrategyKind::Expectimax, RISK);
        solution.config.search.evaluator = EvaluatorChoice::Auto;
        solution.config.search.tables = true;
        entries.push(solution);
    }
    if base.search.tables && size == BoardSize::CLASSIC {
        let named = [RISK, HEURISTIC].map(EvaluatorChoice::Named);
        for evaluator in [EvaluatorChoice::Auto].into_iter().chain(named) {
            let name = format!("expectimax, {}, tables", <&str>::from(evaluator));
            let mut with_tables = entry(name, StrategyKind::Expectimax, RISK);
            with_tables.config.search.evaluator = evaluator;
            with_tables.config.search.tables = true;
            entries.push(with_tables);
        }
    }
    for &strategy in StrategyKind::VARIANTS {
        if strategy.requirement() == StrategyRequirement::Evaluator {
            for evaluator in EVALUATORS {
                entries.push(entry(
                    format!("{strategy}, {}", evaluator.name),
                    strategy,
                    evaluator,
                ));
            }
        } else {
            entries.push(entry(strategy.to_string(), strategy, HEURISTIC));
        }
    }
    for (name, _) in PRESETS {
        entries.push(LeagueEntry {
            name: format!("preset {name}"),
            config: Config::load(Path::new(name))?,
        });
    }
    Ok(entries)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::search::check_size;

    #[test]
    fn a_player_with_tables_is_listed_only_where_it_has_some() {
        let first = |size: &str| {
            let size = size.parse().unwrap();
            let entries =
                league_entries(&Config::default(), Duration::from_millis(1), size).unwrap();
            entries
                .into_iter()
                .find(|entry| check_size(&entry.config.search, size).is_ok())
                .unwrap()
                .name
        };
        assert_eq!(
            ["3x3", "4x4", "5x5"].map(first),
            [
                "the solution",
                "expectimax, auto, tables",
                "expectimax, heuristic"
            ]
        );
    }
}
