//! From a config to its players.

mod burst;
mod factory;

pub use burst::{Burst, BurstPolicy};
pub use factory::{ModelFile, ModelNotice, PlayerFactory};
