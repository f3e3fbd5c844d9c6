//! Game records: a header line, then one JSON line for each key. See docs/formats.md.

use std::{
    fs::File,
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use serde::Serialize;

use crate::{
    files::Draft,
    game::{Board, Direction},
    search::Analysis,
};

pub const FORMAT: &str = "bot2048-record";
pub const VERSION: u32 = 1;

/// One key of a game.
#[derive(Clone, Debug, Serialize)]
pub struct Entry {
    /// Counted from 1.
    pub game: u32,
    #[serde(rename = "move")]
    pub direction: Direction,
    /// The board before the key; `None` if the bot could not vouch for it.
    pub board: Option<Board>,
    pub score: u64,
    /// `None` for a key that was pressed without a look.
    #[serde(flatten)]
    pub analysis: Option<Analysis>,
    /// Since the game began; simulated games have no clock.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ms: Option<u64>,
    /// The board was read anew since the key before.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub resync: bool,
    /// The user made the move.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub by_hand: bool,
    /// So many moves by the user came before this one, and have no line.
    #[serde(skip_serializing_if = "is_zero")]
    pub missed: u64,
    /// The board after a move by the user, with its new tile.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<Board>,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

/// A record being written. It replaces an older file only at its first entry, and from then
/// on is complete on disk after every call.
pub struct Recorder {
    path: PathBuf,
    draft: Option<Draft>,
    file: Option<File>,
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write the record {} (give --record a file in a writable folder)", path.display())
}

impl Recorder {
    pub fn create(path: &Path) -> Result<Self> {
        let draft = Draft::new(path).with_context(|| cannot_write(path))?;
        Ok(Self { path: path.to_owned(), draft: Some(draft), file: None })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn append(&mut self, entries: &[Entry]) -> Result<()> {
        let mut lines = Vec::new();
        for entry in entries {
            serde_json::to_writer(&mut lines, entry)?;
            lines.push(b'\n');
        }
        if let Some(draft) = self.draft.take() {
            let header = format!("{}\n", serde_json::json!({ "format": FORMAT, "version": VERSION }));
            self.file = Some(draft.publish(header.as_bytes()).with_context(|| cannot_write(&self.path))?);
        }
        let file = self.file.as_mut().with_context(|| cannot_write(&self.path))?;
        file.write_all(&lines).with_context(|| cannot_write(&self.path))
    }
}
