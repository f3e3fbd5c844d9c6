//! Which move to play.

mod any_size;
mod blind;
mod budget;
mod cache;
mod catalogue;
mod expectimax;
mod kind;
mod lookahead;
mod minimax;
mod neat;
mod parts;
mod perfect;
mod random;
mod rollout;
mod settings;
mod strategy;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
mod with_tables;

pub use any_size::{check_size, for_any_size};
pub use blind::{BoardDistribution, MAX_BURST_KEYS};
pub use catalogue::build;
#[cfg(feature = "internals")]
pub use expectimax::Expectimax;
pub use kind::{StrategyKind, StrategyRequirement};
pub use neat::{NeatLink, NeatNetwork, NeatNodeId};
pub use parts::SearchContext;
pub use settings::{RolloutSettings, SearchEffort, SearchSettings};
pub use strategy::{MoveAnalysis, Strategy, UnsupportedSizeError, ValueSource};
#[cfg(test)]
pub use testing::{test_context, test_player};
#[cfg(test)]
pub use with_tables::EndgameStrategy;
pub use with_tables::TableSearchBlend;
