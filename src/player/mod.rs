//! From a config to its players.

mod burst;
mod explanation;
mod factory;

pub use burst::{Burst, BurstPolicy};
pub use explanation::{Breakdown, Explainer, Lead};
pub use factory::{Guide, ModelFile, ModelNotice, PlayerFactory};
