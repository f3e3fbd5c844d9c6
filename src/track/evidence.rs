//! What the bot saw and expected when it gave up, and the same reading done again from that.

use std::{collections::VecDeque, time::Duration};

use serde::Serialize;

use super::belief::Belief;
use crate::{
    game::{Board, Direction, SpawnOdds},
    vision::{CellClassifier, CellGrid, Frame, Palette},
};

const MOST_FRAMES: usize = 12;
const MOST_BYTES: usize = 24 << 20;

/// A picture of the board alone, from its first cell to its last.
#[derive(Clone, Debug, PartialEq)]
pub struct Still {
    pub frame: Frame,
    pub grid: CellGrid,
    pub at: Duration,
}

/// The latest frames that differ, oldest first.
#[derive(Default)]
pub struct Film(VecDeque<Still>);

impl Film {
    pub fn add(&mut self, frame: Frame, grid: CellGrid, at: Duration) {
        if self.0.back().is_some_and(|last| last.frame.as_raw() == frame.as_raw()) {
            return;
        }
        let room = (MOST_BYTES / frame.len()).clamp(2, MOST_FRAMES);
        self.0.drain(..(self.0.len() + 1).saturating_sub(room));
        self.0.push_back(Still { frame, grid, at });
    }

    pub fn latest(&self) -> Option<&Still> {
        self.0.back()
    }

    pub fn take(&mut self) -> Vec<Still> {
        std::mem::take(&mut self.0).into()
    }
}

/// The last frames, with the board and the keys that they should have followed from.
#[derive(Clone, Debug, PartialEq)]
pub struct Evidence {
    pub board: Board,
    /// Those sent since `board` was seen.
    pub keys: Vec<Direction>,
    pub palette: Palette,
    pub stills: Vec<Still>,
}

/// How a frame stands to what was expected.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Fit {
    Unchanged,
    Moved,
    Unexpected,
}

/// One frame, read again. The field names are `replay --json`'s.
#[derive(Debug, PartialEq, Serialize)]
pub struct Reread {
    pub fit: Fit,
    /// With illegible cells left empty.
    pub board: Board,
    pub illegible: usize,
}

impl Evidence {
    pub fn replay(&self, odds: &SpawnOdds) -> Vec<Reread> {
        let belief = Belief { board: self.board, score: 0, palette: self.palette.clone(), log_likelihood: 0.0 };
        let plan: Vec<&[Direction]> = self.keys.chunks(1).collect();
        let reread = |still: &Still| {
            let view = CellClassifier::default().read_board(&still.frame, &still.grid, &self.palette);
            let fit = match belief.follow(&view, &plan, odds) {
                Some(_) => Fit::Moved,
                None if belief.shows(&view, self.board) => Fit::Unchanged,
                None => Fit::Unexpected,
            };
            Reread { fit, board: view.partial_board(), illegible: view.unknown_cells().count() }
        };
        self.stills.iter().map(reread).collect()
    }
}
