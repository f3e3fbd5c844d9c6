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

/// All that a strategy may be made of.
#[derive(Clone)]
pub struct SearchContext {
    pub settings: SearchSettings,
    pub odds: SpawnOdds,
    pub evaluator: LoadedEvaluator,
    /// They stand in for `evaluator` on boards that are not 4x4.
    pub weights: HeuristicWeights,
    /// Present if 3x3 is to be played perfectly.
    pub solver: Option<Arc<ExactSolver>>,
    /// In order of preference; none if the player is to use no tables.
    pub endgames: Arc<[EndgameTablebase]>,
    /// Present for a strategy that needs it.
    pub neat_network: Option<Arc<NeatNetwork>>,
    pub cancel: CancelToken,
}
