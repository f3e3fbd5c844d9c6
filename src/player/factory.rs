//! From a config to its players: loads the evaluator, the model and the tables that they share.

use std::{path::PathBuf, sync::Arc};

use anyhow::{Result, anyhow};

use crate::{
    cli::{output, tables},
    config::Config,
    endgame::{Adviser, Store},
    error::bad_input,
    eval::{Heuristic, Loaded},
    model::{Kind, Model},
    search::{self, Brain, Needs, Parts, Settings, Strategy, StrategyKind, WithTables},
    stop::Stop,
};

#[derive(Clone)]
pub struct Roster {
    pub parts: Parts,
    /// Built or not. They serve only the default player, so that the others show what they are worth.
    pub tables: Option<Arc<Store>>,
    /// What went into the model, if there is one.
    pub training_seconds: Option<f64>,
}

/// The kind of model that these settings play by, and its file.
pub fn model_of(settings: &Settings) -> Result<Option<(Kind, PathBuf)>> {
    let kind = match settings.strategy.needs() {
        Needs::Nothing => None,
        Needs::Evaluator => settings.evaluator.learned.map(|(kind, _)| kind),
        Needs::Brain => Some(Kind::Neat),
    };
    kind.map(|kind| Ok((kind, settings.model.clone().map_or_else(|| kind.default_path(), Ok)?))).transpose()
}

impl Roster {
    pub fn new(config: &Config, stop: &Stop) -> Result<Self> {
        let settings = &config.search;
        let evaluator = Loaded::Heuristic(Arc::new(Heuristic::new(&config.heuristic)));
        let mut parts = Parts {
            settings: settings.clone(),
            odds: config.spawns.clone(),
            evaluator,
            brain: None,
            stop: stop.clone(),
        };
        let Some((kind, path)) = model_of(settings)? else {
            if let Some(path) = &settings.model {
                output::note(format!("{} is not used: only neat, mlp and ntuple have a model.", path.display()));
            }
            let has_tables = settings.tables && settings.strategy == StrategyKind::Expectimax;
            let tables = has_tables.then(|| tables::store(&config.spawns)).flatten();
            return Ok(Self { parts, tables, training_seconds: None });
        };
        let training_seconds = match settings.model.is_none() && !path.exists() {
            // The heuristic is what this one would have been taught.
            true if kind == Kind::Mlp => {
                output::note("There is no mlp model yet, so the heuristic stands in. Make one with: bot2048 train mlp");
                None
            }
            true => {
                return Err(bad_input(anyhow!(
                    "there is no {kind} model yet; run `bot2048 train {kind}`, or name one with --model"
                )));
            }
            false => Model::load(kind, &path, |model| {
                match settings.evaluator.learned.filter(|_| kind != Kind::Neat) {
                    Some((_, open)) => parts.evaluator = Loaded::Learned(Arc::new(open(&model, &config.heuristic)?)),
                    None => parts.brain = Some(Arc::new(Brain::load(&model)?)),
                }
                Ok(model.curve.last().map(|last| last.seconds))
            })
            .map_err(bad_input)?,
        };
        Ok(Self { parts, tables: None, training_seconds })
    }

    pub fn goes_by_weights(&self) -> bool {
        self.parts.settings.strategy.needs() == Needs::Evaluator && matches!(self.parts.evaluator, Loaded::Heuristic(_))
    }

    pub fn player(&self, adviser: fn(Arc<Store>) -> Adviser) -> Box<dyn Strategy> {
        let strategy = search::build(&self.parts);
        match self.tables.clone() {
            Some(store) => Box::new(WithTables::new(strategy, adviser(store))),
            None => strategy,
        }
    }
}
