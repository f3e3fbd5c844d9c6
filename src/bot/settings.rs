use std::{ops::RangeInclusive, time::Duration};

use crate::{
    desktop::Key,
    game::{Direction, Tile},
    vision::{Palette, Rect},
};

/// `[game]` and `[play]` in config.toml. `None` leaves a habit to be learned.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub learn_spawns: bool,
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
    pub patience: Duration,
}

impl Settings {
    pub const DELAYS_MS: RangeInclusive<f64> = 0.0..=600_000.0;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Pace {
    /// Wait for a still picture
    Careful,
    /// Read the new tile while it grows; as strong as careful
    Fast,
    /// Also press on without looking where that costs next to nothing
    Turbo,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeySet {
    Arrows,
    Wasd,
}

impl KeySet {
    pub fn key(self, direction: Direction) -> Key {
        match self {
            Self::Arrows => Key::Arrow(direction),
            Self::Wasd => Key::Character(['w', 'd', 's', 'a'][direction as usize]),
        }
    }
}

/// `[calibration]` in config.toml: where the board was, and how its tiles look.
#[derive(Clone, Debug, PartialEq)]
pub struct Calibration {
    pub region: Rect,
    pub palette: Palette,
}

/// When to stop. Moves and the tile count for each game.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub games: u32,
    pub max_moves: Option<u64>,
    pub until: Option<Tile>,
}
