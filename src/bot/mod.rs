//! The loop: look, track, decide, press, verify, recover.

mod coach;
mod habits;
mod haste;
mod keys;
mod overlay;
mod play;
mod recovery;
mod seat;
mod settings;
#[cfg(test)]
pub mod tests;
mod toolbar;
mod watch;

use std::time::Duration;

use anyhow::Result;
pub use play::{Bot, Job, Role};
use serde::Serialize;
pub use settings::{Calibration, KeySet, Limits, Pace, Settings};

use crate::{
    game::{Board, Direction, Tile},
    report::Entry,
    search::Analysis,
};

/// Whoever follows the bot's work: the terminal and the record.
pub trait Observer {
    /// A position has been thought about.
    fn turn(&mut self, turn: &Turn) -> Result<()>;

    /// A key has been pressed.
    fn key(&mut self, entry: Entry) -> Result<()>;

    /// Something that the user should know, as a sentence.
    fn notice(&mut self, text: &str);

    fn game_ended(&mut self, summary: &Summary) -> Result<()>;
}

pub struct Turn {
    /// `None` while the bot is still working out which picture is which tile.
    pub board: Option<Board>,
    pub score: u64,
    pub moves: u64,
    pub elapsed: Duration,
    pub analysis: Analysis,
    pub best: Direction,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum End {
    GameOver,
    MaxMoves,
    Until,
    Interrupted,
    LostBoard,
}

/// One game's outcome. The field names are `play --json`'s.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    pub end: End,
    pub moves: u64,
    pub score: u64,
    pub max_tile: Tile,
    /// `None` if no board was ever certain.
    pub board: Option<Board>,
    pub seconds: f64,
    pub resyncs: u32,
}

/// Unwinds the loop when the user asks it to stop. It is no failure.
#[derive(Debug, thiserror::Error)]
#[error("stopped")]
struct Interrupted;
