//! Game records: a header line, then one JSON line for each key. See docs/formats.md.

use std::{
    fs::File,
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use serde::Serialize;

use crate::{
    engine::search::{MoveAnalysis, MoveChooser},
    game::{Board, Direction},
    util::files::AtomicFile,
};

/// The `format` in a record's header.
pub const FORMAT: &str = "bot2048-record";
/// The `version` in a record's header. A record of a later version is refused.
pub const VERSION: u32 = 1;

/// One line of a record: a key that was pressed, and what was known at that time.
#[derive(Clone, Debug, Serialize)]
pub struct RecordEntry {
    /// The game's number, counted from 1.
    pub game: u32,
    #[serde(rename = "move")]
    pub direction: Direction,
    /// The board before the key; `None` if the bot was not certain of it.
    pub board: Option<Board>,
    /// The score before the key.
    pub score: u64,
    /// The values of the moves; `None` for a key that was pressed without reading the board first.
    #[serde(flatten)]
    pub analysis: Option<MoveAnalysis>,
    /// What decided the bot's move; `None` if the user made it, or as for
    /// [`MoveAnalysis::chooser`].
    #[serde(rename = "by", skip_serializing_if = "Option::is_none")]
    pub chooser: Option<MoveChooser>,
    /// Milliseconds since the game began; `None` in simulated games, which have no clock.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ms: Option<u64>,
    /// Whether the board was read from scratch since the previous key.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub resync: bool,
    /// Whether the user made the move.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub by_hand: bool,
    /// How many moves by the user came just before this one, and have no line.
    #[serde(skip_serializing_if = "is_zero")]
    pub missed: u64,
    /// The board after a move by the user or the last of a simulated game, with its new tile.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<Board>,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

/// A record being written. It replaces an earlier file only at the first [`Self::append`], and from
/// then on is complete on disk after every call.
pub struct RecordWriter {
    path: PathBuf,
    /// The checked path, until the first append puts the record there.
    pending_file: Option<AtomicFile>,
    /// The record itself, from the first append on.
    file: Option<File>,
}

/// Marks an error as a failure to write the record, as opposed to a problem with the game on
/// screen.
#[derive(Debug, thiserror::Error)]
#[error(
    "cannot write the record {0} (give --record a file that you may change, on a disk with room)"
)]
pub struct RecordWriteError(PathBuf);

impl RecordWriter {
    /// Checks that `path` can be written, and leaves an existing file there untouched for now.
    pub fn create(path: &Path) -> Result<Self> {
        let pending = AtomicFile::new(path).with_context(|| RecordWriteError(path.to_owned()))?;
        Ok(Self {
            path: path.to_owned(),
            pending_file: Some(pending),
            file: None,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Appends `entries`. The first call keeps an earlier file of the same name as a backup, and
    /// returns the backup's path if there was one.
    pub fn append(&mut self, entries: &[RecordEntry]) -> Result<Option<PathBuf>> {
        let mut lines = Vec::new();
        for entry in entries {
            serde_json::to_writer(&mut lines, entry)?;
            lines.push(b'\n');
        }
        let write_error = || RecordWriteError(self.path.clone());
        let mut backup = None;
        if let Some(pending) = self.pending_file.take() {
            let header = format!(
                "{}\n",
                serde_json::json!({ "format": FORMAT, "version": VERSION })
            );
            let (file, earlier) = pending
                .commit_with_backup(header.as_bytes())
                .with_context(write_error)?;
            self.file = Some(file);
            backup = earlier;
        }
        let file = self.file.as_mut().with_context(write_error)?;
        file.write_all(&lines).with_context(write_error)?;
        Ok(backup)
    }
}
