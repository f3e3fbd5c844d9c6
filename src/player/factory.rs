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
pub struct ModelLocation {
    pub kind: ModelKind,
    pub path: PathBuf,
}

impl ModelLocation {
    /// `None` if the config needs no file. Fails if it needs one, names none, and the user has no
    /// data folder.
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
    /// No MLP has been trained, so the heuristic that it would have been trained on is used
    /// instead.
    HeuristicFallback,
}

/// What decides the players' moves, apart from the endgame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DecisionSource {
    /// The weights choose, and the risk network vetoes.
    VetoableWeights,
    /// The risk network alone.
    RiskNetwork,
    /// The weights alone.
    Weights,
    /// The exact solution of 3x3.
    Solution,
    /// A trained model, or a strategy that uses no evaluator.
    Other,
}

impl DecisionSource {
    pub fn uses_weights(self) -> bool {
        matches!(self, Self::VetoableWeights | Self::Weights)
    }
}

/// Builds any number of players for one config. The players, and clones of the factory, share the
/// evaluator, the model and the tables.
#[derive(Clone)]
pub struct PlayerFactory {
    context: SearchContext,
    training_seconds: Option<f64>,
    notice: Option<ModelNotice>,
}

impl PlayerFactory {
    /// Loads the config's model, if it has one, and its tables. A missing or damaged model is
    /// reported as bad input. Once `cancel` is cancelled, the players cut their searches short.
    pub fn load(config: &Config, cancel: &CancelToken) -> Result<Self> {
        let source = config.evaluator().source;
        let mut factory = Self {
            context: SearchContext {
                settings: config.search.clone(),
                odds: config.spawns.clone(),
                // `load_model` replaces this if the config plays by a model file.
                evaluator: match source {
                    EvaluatorSource::RiskNetwork => {
                        LoadedEvaluator::Risk(RiskEvaluator::built_in())
                    }
                    EvaluatorSource::Weights | EvaluatorSource::Trained(..) => {
                        heuristic(&config.heuristic)
                    }
                },
                has_veto: config.has_veto(),
                values_every_move: false,
                weights: config.heuristic.clone(),
                solver: None,
                endgame_tables: None,
                neat_network: None,
                cancel: cancel.clone(),
            },
            training_seconds: None,
            notice: None,
        };
        factory.load_model(config, source)?;
        factory.load_tables(config, source);
        Ok(factory)
    }

    /// Loads the model file that the config needs, or sets a notice if it plays without one.
    fn load_model(&mut self, config: &Config, source: EvaluatorSource) -> Result<()> {
        match ModelLocation::for_config(config)? {
            None => self.notice = config.search.model.clone().map(ModelNotice::Unused),
            Some(file) if config.search.model.is_some() || file.path.exists() => {
                self.read_model_file(&file, source).map_err(bad_input)?
            }
            Some(ModelLocation {
                kind: ModelKind::Mlp,
                ..
            }) => self.notice = Some(ModelNotice::HeuristicFallback),
            Some(ModelLocation { kind, .. }) => {
                return Err(bad_input(anyhow!(
                    "there is no {kind} model yet; run `bot2048 train {kind}`, \
                     or name one with --model"
                )));
            }
        }
        Ok(())
    }

    /// Reads `file` into the context, as its NEAT network or its evaluator.
    fn read_model_file(&mut self, file: &ModelLocation, source: EvaluatorSource) -> Result<()> {
        ModelArchive::load(file.kind, &file.path, |model| {
            match (file.kind, source) {
                (ModelKind::Neat, _) => {
                    self.context.neat_network = Some(Arc::new(NeatNetwork::load(&model)?))
                }
                (_, EvaluatorSource::Trained(_, load)) => {
                    self.context.evaluator =
                        LoadedEvaluator::Learned(Arc::new(load(&model, &self.context.weights)?))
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

    /// Adds the endgame tables and the 3x3 solver, if the config asks for them. Only expectimax on
    /// the risk network or the heuristic gets them, so that the others show their own strength.
    fn load_tables(&mut self, config: &Config, source: EvaluatorSource) {
        if config.search.tables
            && config.search.strategy == StrategyKind::Expectimax
            && !matches!(source, EvaluatorSource::Trained(..))
        {
            self.context.endgame_tables = Some(TableStore::tables_in_cache(&config.spawns));
            // A user who asks for the weights alone wants them to decide some moves, and the solver
            // would decide them all.
            self.context.solver = ExactSolver::shared(SolverObjective::Score, &config.spawns)
                .filter(|_| matches!(source, EvaluatorSource::RiskNetwork));
        }
    }

    /// Builds a new player, with its own transposition table and time budget.
    pub fn player(&self) -> Box<dyn Strategy> {
        search::for_any_size(self.context.clone())
    }

    /// The same players, for games that end at the tile `target`. On 3x3 they then play for that
    /// tile, not for points.
    pub fn with_target_tile(&self, target: Option<Tile>) -> Self {
        let mut factory = self.clone();
        if self.context.solver.is_some() {
            factory.context.solver = ExactSolver::shared(
                SolverObjective::from_target_tile(target),
                &self.context.odds,
            );
        }
        factory
    }

    /// Fails, as bad input, if the players cannot play a board of this size.
    pub fn check_size(&self, size: BoardSize) -> Result<()> {
        search::check_size(&self.context.settings, size).map_err(bad_input)
    }

    /// The solver that the players would use for this size, if its solution has yet to be computed.
    pub fn pending_solver(&self, size: BoardSize) -> Option<&Arc<ExactSolver>> {
        self.context
            .solver
            .as_ref()
            .filter(|solver| size == BoardSize::MIN && solver.solution().is_none())
    }

    /// The same players, with these weights wherever they use any.
    pub fn with_weights(&self, weights: &HeuristicWeights) -> Self {
        let mut factory = self.clone();
        if let LoadedEvaluator::Heuristic(_) = factory.context.evaluator {
            factory.context.evaluator = heuristic(weights);
        }
        factory.context.weights = weights.clone();
        factory
    }

    /// The same players, each with this many threads; `None` for all cores.
    pub fn with_threads(&self, threads: Option<NonZeroUsize>) -> Self {
        let mut factory = self.clone();
        factory.context.settings.threads = threads;
        factory
    }

    /// The same players, with this depth or move time.
    pub fn with_effort(&self, effort: SearchEffort) -> Self {
        let mut factory = self.clone();
        factory.context.settings.effort = effort;
        factory
    }

    /// The context from which the players are built.
    pub fn context(&self) -> &SearchContext {
        &self.context
    }

    /// What decides the players' moves on a board of this size.
    pub fn decision_source(&self, size: BoardSize) -> DecisionSource {
        let context = &self.context;
        match context.evaluator {
            _ if context.settings.strategy.requirement() != StrategyRequirement::Evaluator => {
                DecisionSource::Other
            }
            _ if size == BoardSize::MIN && context.solver.is_some() => DecisionSource::Solution,
            _ if context.searches_by_weights_alone(size) => DecisionSource::Weights,
            _ if context.has_veto => DecisionSource::VetoableWeights,
            LoadedEvaluator::Risk(_) => DecisionSource::RiskNetwork,
            LoadedEvaluator::Heuristic(_) | LoadedEvaluator::Learned(_) => DecisionSource::Other,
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

    /// The token that cuts the players' searches short.
    pub fn cancel_token(&self) -> &CancelToken {
        &self.context.cancel
    }
}

fn heuristic(weights: &HeuristicWeights) -> LoadedEvaluator {
    LoadedEvaluator::Heuristic(Arc::new(HeuristicEvaluator::new(weights)))
}
