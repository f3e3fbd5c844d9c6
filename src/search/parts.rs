use std::sync::Arc;

use super::{Brain, Settings};
use crate::{eval::Loaded, game::SpawnOdds, stop::Stop};

/// All that a strategy may be made of.
#[derive(Clone)]
pub struct Parts {
    pub settings: Settings,
    pub odds: SpawnOdds,
    pub evaluator: Loaded,
    /// Present for a strategy that needs it.
    pub brain: Option<Arc<Brain>>,
    pub stop: Stop,
}
