//! From a config to its players.

mod burst;
mod explanation;
mod factory;

pub use burst::{BurstPolicy, MoveBurst};
pub use explanation::{BestMoveExplanation, HeuristicBreakdown, HeuristicExplainer};
pub use factory::{DecisionSource, ModelFile, ModelNotice, PlayerFactory};
