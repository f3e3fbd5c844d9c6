//! The options and limits of a session.

use std::time::Duration;

use super::pause_control::PauseControl;
use crate::{
    config::{Calibration, LearnedButton, PlaySettings},
    game::{SpawnOdds, Tile},
    vision::Rect,
};

/// When to stop. All limits but `games` apply to each game separately.
#[derive(Clone, Copy, Debug)]
pub struct SessionLimits {
    pub games: u32,
    pub max_moves: Option<u64>,
    /// End a game once it has a tile this large.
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
    /// The buttons learned in earlier runs, of any game.
    pub learned_buttons: Vec<LearnedButton>,
    /// Look for the board only here.
    pub region: Option<Rect>,
    /// How long to look for the board at first; `None` for no limit.
    pub search_timeout: Option<Duration>,
    pub pause_control: PauseControl,
}
