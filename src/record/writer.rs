//! Game records: a header line, then one JSON line for each key. See docs/formats.md.

use std::{
    fs::File,
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use serde::Serialize;

use crate::{
    engine::search::MoveAnalysis,
    game::{Board, Direction},
    util::files::AtomicFile,
};

pub const FORMAT: &str = "bot2048-record";
pub const VERSION: u32 = 1;

/// One key of a game.
#[derive(Clone, Debug, Serialize)]
pub struct RecordEntry {
    /// Counted from 1.
    pub game: u32,
    #[serde(rename = "move")]
    pub direction: Direction,
    /// The board before the key; `None` if the bot could not vouch for it.
    pub board: Option<Board>,
    pub score: u64,
    /// `None` for a key that was pressed without a look.
    #[serde(flatten)]
    pub analysis: Option<MoveAnalysis>,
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

/// A record being written. It takes the place of an earlier file only at its first entry, and from
/// then on is complete on disk after every call.
pub struct RecordWriter {
    path: PathBuf,
    pending_file: Option<AtomicFile>,
    file: Option<File>,
}

/// The mark of a failure to write a record, which is no fault of the game on screen.
#[derive(Debug, thiserror::Error)]
#[error(
    "cannot write the record {0} (give --record a file that you may change, on a disk with room)"
)]
pub struct RecordWriteError(PathBuf);

impl RecordWriter {
    pub fn create(path: &Path) -> Result<Self> {
        let draft = AtomicFile::new(path).with_context(|| RecordWriteError(path.to_owned()))?;
        Ok(Self {
            path: path.to_owned(),
            pending_file: Some(draft),
            file: None,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The first call gives the new name of the earlier file, if there was one.
    pub fn append(&mut self, entries: &[RecordEntry]) -> Result<Option<PathBuf>> {
        let mut lines = Vec::new();
        for entry in entries {
            serde_json::to_writer(&mut lines, entry)?;
            lines.push(b'\n');
        }
        let mut kept = None;
        if let Some(draft) = self.pending_file.take() {
            let header = format!(
                "{}\n",
                serde_json::json!({ "format": FORMAT, "version": VERSION })
            );
            let published = draft.commit_with_backup(header.as_bytes());
            let (file, earlier) = published.with_context(|| RecordWriteError(self.path.clone()))?;
            self.file = Some(file);
            kept = earlier;
        }
        let file = self
            .file
            .as_mut()
            .with_context(|| RecordWriteError(self.path.clone()))?;
        file.write_all(&lines)
            .with_context(|| RecordWriteError(self.path.clone()))?;
        Ok(kept)
    }
}
