use std::sync::Arc;

use super::{NeatNetwork, SearchSettings, StrategyRequirement};
use crate::{
    engine::{
        endgame::EndgameTables,
        eval::{HeuristicWeights, LoadedEvaluator},
        solver::ExactSolver,
    },
    game::{BoardSize, SpawnOdds},
    util::cancel::CancelToken,
};

/// Everything needed to build a strategy. Clones share the evaluator, the tables and the networks.
#[derive(Clone)]
pub struct SearchContext {
    pub settings: SearchSettings,
    pub odds: SpawnOdds,
    pub evaluator: LoadedEvaluator,
    /// Whether `weights` choose the moves on 4x4, and `evaluator`, which is then the risk network,
    /// only vetoes.
    pub has_veto: bool,
    /// Whether the search on the risk network must value every move well, as grading needs, and not
    /// only find the best.
    pub values_every_move: bool,
    /// Used instead of `evaluator` on boards that are not 4x4.
    pub weights: HeuristicWeights,
    /// Present if 3x3 is to be played perfectly.
    pub solver: Option<Arc<ExactSolver>>,
    /// Present if the endgame is to be played by the risk network and these tables alone.
    pub endgame_tables: Option<EndgameTables>,
    /// Present if the strategy is NEAT.
    pub neat_network: Option<Arc<NeatNetwork>>,
    /// Once cancelled, searches return early with the best analysis that they have.
    pub cancel: CancelToken,
}

impl SearchContext {
    /// Whether the search on a board of this size values it by the weights, with no veto.
    pub fn searches_by_weights_alone(&self, size: BoardSize) -> bool {
        let takes_weights = match self.evaluator {
            LoadedEvaluator::Heuristic(_) => true,
            LoadedEvaluator::Risk(_) => size != BoardSize::CLASSIC,
            LoadedEvaluator::Learned(_) => false,
        };
        takes_weights && self.settings.strategy.requirement() == StrategyRequirement::Evaluator
    }
}
