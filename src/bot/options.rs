//! What the user asks of the bot.

use std::time::Duration;

use super::pause_control::PauseControl;
use crate::{
    config::{Calibration, LearnedButton, PlaySettings},
    game::{SpawnOdds, Tile},
    vision::Rect,
};

/// When to stop. Moves, the tile and the score count for each game.
#[derive(Clone, Copy, Debug)]
pub struct SessionLimits {
    pub games: u32,
    pub max_moves: Option<u64>,
    pub until: Option<Tile>,
    pub until_score: Option<u64>,
}

/// What the bot is asked to do.
pub struct SessionOptions {
    pub limits: SessionLimits,
    /// Whether a game that is over from the start may be restarted.
    pub may_restart_at_start: bool,
    pub settings: PlaySettings,
    pub odds: SpawnOdds,
    pub calibration: Option<Calibration>,
    /// Those that the user has shown in earlier runs, of any game.
    pub learned_buttons: Vec<LearnedButton>,
    /// Look for the board only here.
    pub region: Option<Rect>,
    /// How long to look for the board at first; `None` for no limit.
    pub search_timeout: Option<Duration>,
    pub pause_control: PauseControl,
}
