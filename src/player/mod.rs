//! From a config to its players.

mod factory;

pub use factory::{Roster, model_of};
