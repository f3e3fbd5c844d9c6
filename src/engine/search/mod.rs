//! Move selection: the [`Strategy`] trait and its implementations.
//!
//! Start with `strategy.rs` for the interface, then `expectimax/` for the default search.
//! [`for_any_size`] assembles a complete player: the strategy that `registry.rs` builds, wrapped in
//! the endgame player or the 3x3 solution where they apply. By default `veto.rs` then lets the
//! user's weights choose among its safe moves. `budget.rs` does the time management.
//!
//! An *afterstate* (`after` in the code) is the board after a move and before its new tile, the
//! *spawn*. Depth counts the player's moves only.

mod analysis;
mod any_size;
mod blind;
mod budget;
mod context;
mod endgame_strategy;
mod expectimax;
mod kind;
mod lookahead;
mod minimax;
mod neat;
mod perfect;
mod random;
mod registry;
mod rollout;
mod settings;
mod strategy;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
mod transposition;
mod veto;

pub use analysis::{MoveAnalysis, MoveChooser, ValueSource, WeightsRole};
pub use any_size::{check_size, for_any_size};
pub use blind::{MAX_BURST_KEYS, UnseenBoardOdds};
pub use context::SearchContext;
#[cfg(feature = "internals")]
pub use expectimax::Expectimax;
pub use kind::{StrategyKind, StrategyRequirement};
pub use neat::{NeatLink, NeatNetwork, NeatNodeId};
pub use perfect::SOLUTION_FOR_A_TILE;
pub use registry::build;
pub use settings::{RolloutSettings, SearchEffort, SearchSettings};
pub use strategy::{Strategy, UnsupportedSizeError};
#[cfg(test)]
pub use testing::{test_config, test_context, test_player};
