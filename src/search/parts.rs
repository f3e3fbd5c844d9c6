use std::sync::Arc;

use super::{Brain, Settings};
use crate::{endgame::Endgame, eval::Loaded, game::SpawnOdds, stop::Stop};

/// All that a strategy may be made of.
#[derive(Clone)]
pub struct Parts {
    pub settings: Settings,
    pub odds: SpawnOdds,
    pub evaluator: Loaded,
    /// In order of preference; none if the player is to use no tables.
    pub endgames: Arc<[Endgame]>,
    /// Present for a strategy that needs it.
    pub brain: Option<Arc<Brain>>,
    pub stop: Stop,
}
