//! Who plays in the league.

use std::{path::Path, time::Duration};

use anyhow::Result;
use clap::ValueEnum;

use crate::{
    config::{Config, presets::PRESETS},
    eval::{Choice, EVALUATORS, HEURISTIC, RISK},
    search::{Effort, Needs, StrategyKind},
};

/// A row of the league.
pub struct Contender {
    pub name: String,
    pub config: Config,
}

/// Every strategy, with every evaluator if it takes one, and then the presets as they are.
///
/// The strategies play by `base`, but with `move_time`, no tables and the models that `train` saved, which may
/// not exist. If `base` uses tables, the two players that can use them come first.
pub fn line_up(base: &Config, move_time: Duration) -> Result<Vec<Contender>> {
    let contender = |name: String, strategy, evaluator| {
        let mut config = base.clone();
        config.search.strategy = strategy;
        config.search.evaluator = Choice::Named(evaluator);
        config.search.effort = Effort::MeanTime(move_time);
        config.search.model = None;
        config.search.tables = false;
        Contender { name, config }
    };
    let mut contenders = Vec::new();
    if base.search.tables {
        for evaluator in [RISK, HEURISTIC] {
            let name = format!("expectimax, {}, tables", evaluator.name);
            let mut with_tables = contender(name, StrategyKind::Expectimax, evaluator);
            with_tables.config.search.tables = true;
            contenders.push(with_tables);
        }
    }
    for &strategy in StrategyKind::value_variants() {
        if strategy.needs() == Needs::Evaluator {
            for evaluator in EVALUATORS {
                contenders.push(contender(format!("{strategy}, {}", evaluator.name), strategy, evaluator));
            }
        } else {
            contenders.push(contender(strategy.to_string(), strategy, HEURISTIC));
        }
    }
    for (name, _) in PRESETS {
        contenders.push(Contender { name: format!("preset {name}"), config: Config::load(Path::new(name))? });
    }
    Ok(contenders)
}
