//! From a config to its players.

mod factory;

pub use factory::{ModelFile, ModelNotice, PlayerFactory};
