//! Loads the evaluator, the model and the tables that a config's players share.

use std::{num::NonZeroUsize, path::PathBuf, sync::Arc};

use anyhow::{Result, anyhow};

use crate::{
    config::Config,
    engine::{
        endgame::TableStore,
        eval::{
            EvaluatorChoice, EvaluatorSource, HeuristicEvaluator, HeuristicWeights,
            LoadedEvaluator, risk::RiskEvaluator,
        },
        search::{
            self, NeatNetwork, SearchContext, SearchEffort, Strategy, StrategyKind,
            StrategyRequirement,
        },
        solver::{ExactSolver, SolverObjective},
    },
    game::{BoardSize, Tile},
    nn::model::{ModelArchive, ModelKind},
    util::{cancel::CancelToken, error::bad_input},
};

/// The trained model that a config plays by. The file may not exist.
pub struct ModelFile {
    pub kind: ModelKind,
    pub path: PathBuf,
}

impl ModelFile {
    /// `None` if the config needs no file. Fails if it needs one, names none, and the user has no data folder.
    pub fn for_config(config: &Config) -> Result<Option<Self>> {
        let settings = &config.search;
        let kind = match settings.strategy.requirement() {
            StrategyRequirement::Nothing => None,
            StrategyRequirement::Evaluator => match config.evaluator().source {
                EvaluatorSource::Weights => None,
                // Under `auto`, the model may be one that the config keeps for another evaluator.
                EvaluatorSource::RiskNetwork if settings.evaluator == EvaluatorChoice::Auto => None,
                EvaluatorSource::RiskNetwork => settings.model.is_some().then_some(ModelKind::Risk),
                EvaluatorSource::Trained(kind, _) => Some(kind),
            },
            StrategyRequirement::NeatNetwork => Some(ModelKind::Neat),
        };
        let Some(kind) = kind else { return Ok(None) };
        let path = match &settings.model {
            Some(path) => path.clone(),
            None => kind.default_path()?,
        };
        Ok(Some(Self { kind, path }))
    }
}

/// How the players differ from what the config asks for.
#[derive(Clone, Debug, PartialEq)]
pub enum ModelNotice {
    /// The config names this model, but its strategy and evaluator take none.
    Unused(PathBuf),
    /// No mlp has been trained, so the heuristic that it would have been taught stands in.
    HeuristicFallback,
}

/// What decides the players' moves, apart from the endgame tables.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DecisionSource {
    RiskNetwork,
    Weights,
    /// That of 3x3.
    Solution,
    /// A trained model, or nothing at all.
    Other,
}

/// Makes any number of players for one config. They share what is large, and so do clones of the factory.
#[derive(Clone)]
pub struct PlayerFactory {
    context: SearchContext,
    training_seconds: Option<f64>,
    notice: Option<ModelNotice>,
}

impl PlayerFactory {
    /// Loads the config's model, if it has one, and its tables. A missing or damaged model is bad input.
    /// Once `stop` is requested, the players cut their searches short.
    pub fn load(config: &Config, stop: &CancelToken) -> Result<Self> {
        let settings = &config.search;
        let source = config.evaluator().source;
        let parts = SearchContext {
            settings: settings.clone(),
            odds: config.spawns.clone(),
            evaluator: match source {
                EvaluatorSource::RiskNetwork => LoadedEvaluator::Risk(RiskEvaluator::built_in()),
                EvaluatorSource::Weights | EvaluatorSource::Trained(..) => {
                    heuristic(&config.heuristic)
                }
            },
            weights: config.heuristic.clone(),
            solver: None,
            endgames: Arc::default(),
            neat_network: None,
            cancel: stop.clone(),
        };
        let mut factory = Self {
            context: parts,
            training_seconds: None,
            notice: None,
        };
        match ModelFile::for_config(config)? {
            None => {
                factory.notice = settings.model.clone().map(ModelNotice::Unused);
            }
            Some(file) if settings.model.is_some() || file.path.exists() => {
                factory
                    .load_model(&file, source, &config.heuristic)
                    .map_err(bad_input)?;
            }
            Some(ModelFile {
                kind: ModelKind::Mlp,
                ..
            }) => factory.notice = Some(ModelNotice::HeuristicFallback),
            Some(ModelFile { kind, .. }) => {
                return Err(bad_input(anyhow!(
                    "there is no {kind} model yet; run `bot2048 train {kind}`, or name one with --model"
                )));
            }
        }
        // The other players go without, so that they show what they are worth.
        let takes_tables = settings.strategy == StrategyKind::Expectimax
            && !matches!(source, EvaluatorSource::Trained(..));
        if settings.tables
            && takes_tables
            && let Some(store) = TableStore::in_cache(&config.spawns)
        {
            factory.context.endgames = store.endgames().into();
            // A user who asks for the weights wants them to decide some moves.
            factory.context.solver = ExactSolver::shared(SolverObjective::Score, &config.spawns)
                .filter(|_| matches!(source, EvaluatorSource::RiskNetwork));
        }
        Ok(factory)
    }

    fn load_model(
        &mut self,
        file: &ModelFile,
        source: EvaluatorSource,
        weights: &HeuristicWeights,
    ) -> Result<()> {
        ModelArchive::load(file.kind, &file.path, |model| {
            match (file.kind, source) {
                (ModelKind::Neat, _) => {
                    self.context.neat_network = Some(Arc::new(NeatNetwork::load(&model)?))
                }
                (_, EvaluatorSource::Trained(_, open)) => {
                    self.context.evaluator =
                        LoadedEvaluator::Learned(Arc::new(open(&model, weights)?))
                }
                _ => {
                    self.context.evaluator =
                        LoadedEvaluator::Risk(Arc::new(RiskEvaluator::load(&model)?))
                }
            }
            self.training_seconds = model.curve.last().map(|last| last.seconds);
            Ok(())
        })
    }

    /// A new player.
    pub fn player(&self) -> Box<dyn Strategy> {
        search::for_any_size(self.context.clone())
    }

    /// The same players for games that end at the tile `until`. On 3x3 they then play for that tile, not for points.
    pub fn with_target_tile(&self, until: Option<Tile>) -> Self {
        let mut factory = self.clone();
        factory.context.solver = self.context.solver.as_ref().and_then(|_| {
            ExactSolver::shared(SolverObjective::from_target_tile(until), &self.context.odds)
        });
        factory
    }

    /// It is bad input if the players cannot play a board of this size.
    pub fn check_size(&self, size: BoardSize) -> Result<()> {
        search::check_size(&self.context.settings, size).map_err(bad_input)
    }

    /// The solver that they would play this size by, if its solution has yet to be worked out.
    pub fn pending_solver(&self, size: BoardSize) -> Option<&Arc<ExactSolver>> {
        self.context
            .solver
            .as_ref()
            .filter(|solver| size == BoardSize::MIN && solver.solution().is_none())
    }

    /// The same players, but valuing boards by the heuristic with these weights.
    pub fn with_weights(&self, weights: &HeuristicWeights) -> Self {
        let mut factory = self.clone();
        factory.context.evaluator = heuristic(weights);
        factory.context.weights = weights.clone();
        factory
    }

    /// The same players, each with this many threads; `None` for all cores.
    pub fn with_threads(&self, threads: Option<NonZeroUsize>) -> Self {
        let mut factory = self.clone();
        factory.context.settings.threads = threads;
        factory
    }

    /// The same players, each thinking this hard.
    pub fn with_effort(&self, effort: SearchEffort) -> Self {
        let mut factory = self.clone();
        factory.context.settings.effort = effort;
        factory
    }

    /// What the players are made of.
    pub fn context(&self) -> &SearchContext {
        &self.context
    }

    /// What decides their moves on a board of this size.
    pub fn decision_source(&self, size: BoardSize) -> DecisionSource {
        match self.context.evaluator {
            _ if self.context.settings.strategy.requirement() != StrategyRequirement::Evaluator => {
                DecisionSource::Other
            }
            _ if size == BoardSize::MIN && self.context.solver.is_some() => {
                DecisionSource::Solution
            }
            LoadedEvaluator::Risk(_) if size == BoardSize::CLASSIC => DecisionSource::RiskNetwork,
            LoadedEvaluator::Risk(_) | LoadedEvaluator::Heuristic(_) => DecisionSource::Weights,
            LoadedEvaluator::Learned(_) => DecisionSource::Other,
        }
    }

    /// How long the model was trained, if there is one.
    pub fn training_seconds(&self) -> Option<f64> {
        self.training_seconds
    }

    /// What the user should be told about the model, if anything.
    pub fn notice(&self) -> Option<&ModelNotice> {
        self.notice.as_ref()
    }

    /// The request that cuts the players' searches short.
    pub fn cancel_token(&self) -> &CancelToken {
        &self.context.cancel
    }
}

fn heuristic(weights: &HeuristicWeights) -> LoadedEvaluator {
    LoadedEvaluator::Heuristic(Arc::new(HeuristicEvaluator::new(weights)))
}
