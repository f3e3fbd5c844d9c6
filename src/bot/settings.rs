//! What the user asks of the bot.

use std::{ops::RangeInclusive, time::Duration};

use super::{LearnedButton, pause_control::PauseControl};
use crate::{
    desktop::{FunctionKey, Key},
    game::{Direction, SpawnOdds, Tile},
    player::BurstPolicy,
    vision::{Palette, Rect},
};

/// `[game]` and `[play]` in config.toml. `None` leaves a habit to be learned.
#[derive(Clone, Debug, PartialEq)]
pub struct PlaySettings {
    pub learn_spawns: bool,
    pub input: InputMethod,
    pub keys: Option<KeySet>,
    pub restart_key: Option<Key>,
    pub animation: Option<Duration>,
    pub drops_keys: Option<bool>,
    /// Places to click, in board widths and heights from the board's top left corner.
    pub continue_at: Option<[f32; 2]>,
    pub restart_at: Option<[f32; 2]>,
    pub pace: Pace,
    /// How much a key without a look may add to the chance of losing.
    pub turbo_risk: f64,
    pub delay: Duration,
    /// How long to look for the board at first. Other waits are multiples of it.
    pub patience: Duration,
    /// How long a pause may last before the run fails; `None` for no limit.
    pub give_up_after: Option<Duration>,
    /// The user's key for pausing and stopping, in any window.
    pub hotkey: Option<FunctionKey>,
}

impl PlaySettings {
    pub const DELAY_RANGE_MS: RangeInclusive<f64> = 0.0..=600_000.0;

    /// `None` unless these settings let a key go out without a look.
    pub fn burst_policy(&self) -> Option<BurstPolicy> {
        (self.pace == Pace::Turbo && self.delay.is_zero()).then_some(BurstPolicy { risk: self.turbo_risk })
    }
}

/// How much the bot must see of a move before it sends the next. The slowest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Pace {
    /// Wait for a still picture
    Careful,
    /// Read the new tile while it grows; as strong as careful
    Fast,
    /// Also press on without looking where that costs next to nothing
    Turbo,
}

/// How the bot makes a move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum InputMethod {
    /// Keys, or drags if keys have no answer and you have moved the tiles by a swipe
    Auto,
    /// Only keys
    Keys,
    /// Swipe across the board with the mouse
    Drags,
}

/// The four keys that move the tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeySet {
    Arrows,
    Wasd,
}

impl KeySet {
    pub fn key(self, direction: Direction) -> Key {
        match self {
            Self::Arrows => Key::Arrow(direction),
            Self::Wasd => Key::Character(Self::letter(direction)),
        }
    }

    /// The one of W, A, S and D that means `direction`.
    pub fn letter(direction: Direction) -> char {
        ['w', 'd', 's', 'a'][direction as usize]
    }
}

/// Where the board was, and how its tiles look.
#[derive(Clone, Debug, PartialEq)]
pub struct Calibration {
    pub region: Rect,
    pub palette: Palette,
}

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
