//! What the bot saw and expected when it gave up, and the same reading done again from that.

use std::{collections::VecDeque, time::Duration};

use serde::Serialize;

use super::belief::BoardBelief;
use crate::{
    game::{Board, Direction, SpawnOdds},
    vision::{CellClassifier, CellGrid, Frame, Palette},
};

const MAX_FRAMES: usize = 12;
const MAX_BYTES: usize = 24 << 20;

/// A picture of the board alone, from its first cell to its last.
#[derive(Clone, Debug, PartialEq)]
pub struct RecordedFrame {
    pub frame: Frame,
    pub grid: CellGrid,
    pub at: Duration,
}

/// The latest frames that differ, oldest first.
#[derive(Default)]
pub struct FrameHistory(VecDeque<RecordedFrame>);

impl FrameHistory {
    pub fn push(&mut self, frame: Frame, grid: CellGrid, at: Duration) {
        if self
            .0
            .back()
            .is_some_and(|last| last.frame.as_raw() == frame.as_raw())
        {
            return;
        }
        let room = (MAX_BYTES / frame.len()).clamp(2, MAX_FRAMES);
        self.0.drain(..(self.0.len() + 1).saturating_sub(room));
        self.0.push_back(RecordedFrame { frame, grid, at });
    }

    pub fn latest(&self) -> Option<&RecordedFrame> {
        self.0.back()
    }

    pub fn take(&mut self) -> Vec<RecordedFrame> {
        std::mem::take(&mut self.0).into()
    }
}

/// The last frames, with the board and the keys that they should have followed from.
#[derive(Clone, Debug, PartialEq)]
pub struct FailureSnapshot {
    pub board: Board,
    /// Those sent since `board` was seen.
    pub keys: Vec<Direction>,
    pub palette: Palette,
    pub frames: Vec<RecordedFrame>,
}

/// How a frame stands to what was expected.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FrameFit {
    Unchanged,
    Moved,
    Unexpected,
}

/// One frame, read again. The field names are `replay --json`'s.
#[derive(Debug, PartialEq, Serialize)]
pub struct ReplayedFrame {
    pub fit: FrameFit,
    /// With illegible cells left empty.
    pub board: Board,
    pub illegible: usize,
}

impl FailureSnapshot {
    pub fn replay(&self, odds: &SpawnOdds) -> Vec<ReplayedFrame> {
        let belief = BoardBelief {
            board: self.board,
            score: 0,
            palette: self.palette.clone(),
            log_likelihood: 0.0,
        };
        let plan: Vec<&[Direction]> = self.keys.chunks(1).collect();
        let reread = |still: &RecordedFrame| {
            let view =
                CellClassifier::default().read_board(&still.frame, &still.grid, &self.palette);
            let fit = match belief.match_plan(&view, &plan, odds) {
                Some(_) => FrameFit::Moved,
                None if belief.is_consistent_with(&view, self.board) => FrameFit::Unchanged,
                None => FrameFit::Unexpected,
            };
            ReplayedFrame {
                fit,
                board: view.partial_board(),
                illegible: view.unknown_cells().count(),
            }
        };
        self.frames.iter().map(reread).collect()
    }
}
