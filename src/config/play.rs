//! The settings of `play`: how the game takes moves, and how quickly the bot makes them.

use std::{ops::RangeInclusive, time::Duration};

use strum::{EnumMessage, IntoStaticStr, VariantArray};

use crate::{
    desktop::{FunctionKey, Key},
    game::Direction,
};

/// `[game]` and `[play]` in config.toml.
#[derive(Clone, Debug, PartialEq)]
pub struct PlaySettings {
    /// Whether to use the observed odds of new tiles, once they clearly differ from those set.
    pub learn_spawns: bool,
    pub input: InputMethod,
    /// The keys that move the tiles; `None` to learn them.
    pub keys: Option<KeySet>,
    /// The key that starts a new game; `None` if the game has none.
    pub restart_key: Option<Key>,
    /// The time from a key press to a still picture; `None` to learn it.
    pub animation: Option<Duration>,
    /// Whether the game ignores keys while it animates; `None` to learn it.
    pub drops_keys: Option<bool>,
    /// Where to click to continue after a win, in board widths and heights from the board's top
    /// left corner; `None` to find or learn the button.
    pub continue_at: Option<[f32; 2]>,
    /// The same for the button that starts a new game.
    pub restart_at: Option<[f32; 2]>,
    pub pace: Pace,
    /// How much a key that is sent without reading the board may add to the chance of losing.
    pub turbo_risk: f64,
    /// The pause before each move.
    pub delay: Duration,
    /// How long to look for the board at first. Other waits are multiples of it.
    pub patience: Duration,
    /// How long a pause may last before the run fails; `None` for no limit.
    pub give_up_after: Option<Duration>,
    /// The user's key for pausing and stopping, in any window.
    pub hotkey: Option<FunctionKey>,
}

impl PlaySettings {
    /// The valid values of [`Self::delay`].
    pub const DELAY_RANGE_MS: RangeInclusive<f64> = 0.0..=600_000.0;
}

/// How much the bot must see of a move before it sends the next. The slowest comes first.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, EnumMessage, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Pace {
    /// Wait for a still picture
    Careful,
    /// Read the new tile while it grows; as strong as careful
    Fast,
    /// Also press on without looking where that costs next to nothing
    Turbo,
}

/// How the bot makes a move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumMessage, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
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
    /// The key of this set that moves the tiles in `direction`.
    pub fn key(self, direction: Direction) -> Key {
        match self {
            Self::Arrows => Key::Arrow(direction),
            Self::Wasd => Key::Character(Self::letter(direction)),
        }
    }

    /// The one of W, A, S and D that means `direction`.
    pub fn letter(direction: Direction) -> char {
        match direction {
            Direction::Up => 'w',
            Direction::Right => 'd',
            Direction::Down => 's',
            Direction::Left => 'a',
        }
    }
}
