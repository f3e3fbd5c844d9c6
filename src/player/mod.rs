//! The facade over the engine: turns a config into players.
//!
//! Start with [`PlayerFactory`], which loads the model and the tables once and then builds any
//! number of players. `explanation.rs` breaks a move's heuristic value down by weight, and
//! `burst.rs` decides when a move may be played without reading the board first.

mod burst;
mod explanation;
mod factory;

pub use burst::{BurstPolicy, MoveBurst};
pub use explanation::{BestMoveExplanation, HeuristicBreakdown, HeuristicExplainer};
pub use factory::{DecisionSource, ModelLocation, ModelNotice, PlayerFactory};
