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
pub use blind::{LONGEST_BURST, Unseen};
pub use catalogue::build;
#[cfg(feature = "internals")]
pub use expectimax::Expectimax;
pub use kind::{Needs, StrategyKind};
pub use neat::{Brain, Link, Node};
pub use parts::Parts;
pub use settings::{Effort, RolloutSettings, Settings};
pub use strategy::{Analysis, Basis, Strategy, Unplayable};
#[cfg(test)]
pub use testing::{test_parts, test_player};
pub use with_tables::Blend;
#[cfg(test)]
pub use with_tables::WithTables;
