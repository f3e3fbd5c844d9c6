//! Records what the bot saw and expected when it gave up, and reads those frames again.

use std::{collections::VecDeque, time::Duration};

use serde::Serialize;

use super::belief::BoardBelief;
use crate::{
    game::{Board, Direction, SpawnOdds},
    vision::{CellClassifier, CellGrid, Frame, Palette},
};

/// How many frames are kept. More would show more of what led to a failure, in a larger dump.
const MAX_FRAMES: usize = 12;
/// Large frames are kept only up to this much memory in all.
const MAX_BYTES: usize = 24 << 20;
/// This many are kept however large they are, so that the last change can be seen.
const MIN_FRAMES: usize = 2;

/// A picture of the board alone, from its first cell to its last.
#[derive(Clone, Debug, PartialEq)]
pub struct RecordedFrame {
    pub frame: Frame,
    pub grid: CellGrid,
    /// When it was captured.
    pub at: Duration,
}

/// The latest frames that differ, oldest first.
#[derive(Default)]
pub struct FrameHistory(VecDeque<RecordedFrame>);

impl FrameHistory {
    /// Adds a frame unless it equals the latest, and drops the oldest ones beyond the limits.
    pub fn push(&mut self, frame: Frame, grid: CellGrid, at: Duration) {
        if self
            .0
            .back()
            .is_some_and(|last| last.frame.as_raw() == frame.as_raw())
        {
            return;
        }
        let capacity = (MAX_BYTES / frame.len()).clamp(MIN_FRAMES, MAX_FRAMES);
        self.0.drain(..(self.0.len() + 1).saturating_sub(capacity));
        self.0.push_back(RecordedFrame { frame, grid, at });
    }

    pub fn latest(&self) -> Option<&RecordedFrame> {
        self.0.back()
    }

    /// Removes and returns all frames, oldest first.
    pub fn take(&mut self) -> Vec<RecordedFrame> {
        std::mem::take(&mut self.0).into()
    }
}

/// The last frames, with the board and the keys that they should have followed from.
#[derive(Clone, Debug, PartialEq)]
pub struct FailureSnapshot {
    pub board: Board,
    /// The keys sent since `board` was seen.
    pub keys: Vec<Direction>,
    pub palette: Palette,
    pub frames: Vec<RecordedFrame>,
}

/// How a frame compares with what was expected.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FrameFit {
    /// It shows the board before the keys.
    Unchanged,
    /// It shows a result of the keys.
    Moved,
    Unexpected,
}

/// One frame, read again. The field names are the keys in the output of `replay --json`.
#[derive(Debug, PartialEq, Serialize)]
pub struct ReplayedFrame {
    pub fit: FrameFit,
    /// With illegible cells left empty.
    pub board: Board,
    /// The number of illegible cells.
    pub illegible: usize,
}

impl FailureSnapshot {
    /// Reads each frame again, and compares it with the board and the keys.
    pub fn replay(&self, odds: &SpawnOdds) -> Vec<ReplayedFrame> {
        let belief = BoardBelief::new(self.board, self.palette.clone());
        let plan: Vec<&[Direction]> = self.keys.chunks(1).collect();
        let replay_frame = |recorded: &RecordedFrame| {
            let reading = CellClassifier::default().read_board(
                &recorded.frame,
                &recorded.grid,
                &self.palette,
            );
            let fit = match belief.match_plan(&reading, &plan, odds) {
                Some(_) => FrameFit::Moved,
                None if belief.is_consistent_with(&reading, self.board) => FrameFit::Unchanged,
                None => FrameFit::Unexpected,
            };
            ReplayedFrame {
                fit,
                board: reading.partial_board(),
                illegible: reading.unknown_cells().count(),
            }
        };
        self.frames.iter().map(replay_frame).collect()
    }
}
