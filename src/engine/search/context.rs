use std::sync::Arc;

use super::{NeatNetwork, SearchSettings};
use crate::{
    engine::{
        endgame::EndgameTablebase,
        eval::{HeuristicWeights, LoadedEvaluator},
        solver::ExactSolver,
    },
    game::SpawnOdds,
    util::cancel::CancelToken,
};

/// Everything needed to build a strategy. Clones share the evaluator, the tables and the networks.
#[derive(Clone)]
pub struct SearchContext {
    pub settings: SearchSettings,
    pub odds: SpawnOdds,
    pub evaluator: LoadedEvaluator,
    /// Used instead of `evaluator` on boards that are not 4x4.
    pub weights: HeuristicWeights,
    /// Present if 3x3 is to be played perfectly.
    pub solver: Option<Arc<ExactSolver>>,
    /// In order of preference; empty if the player is to use no tables.
    pub endgames: Arc<[EndgameTablebase]>,
    /// Present if the strategy is NEAT.
    pub neat_network: Option<Arc<NeatNetwork>>,
    /// Once cancelled, searches return early with the best analysis that they have.
    pub cancel: CancelToken,
}
