//! Captures and reads frames of the board, and keeps the latest ones.

use anyhow::Result;

use crate::{
    bot::{
        observe::overlay::OverlaySigns,
        safety::driver::{BoardFrame, DesktopDriver},
        timing::CaptureTimeBounds,
    },
    desktop::ReadOnlyDesktop,
    game::{PerCell, SpawnOdds, Tile},
    track::{BeliefReadings, BoardTracker, FrameHistory, RecordedFrame},
    vision::{BoardReading, CellClassifier, CellObservation, Frame, Palette},
};

/// A frame of the board, and how it reads under each of the tracker's beliefs.
pub struct ClassifiedFrame {
    pub shot: BoardFrame,
    pub readings: BeliefReadings,
}

/// The cell classifier with its cache, and the history of the frames that have been judged.
#[derive(Default)]
pub struct FrameReader {
    classifier: CellClassifier,
    history: FrameHistory,
}

impl FrameReader {
    /// Captures the board and reads it as a still frame. It does not [record](Self::record) it.
    pub(super) fn capture<D: ReadOnlyDesktop + ?Sized>(
        &mut self,
        driver: &mut DesktopDriver<D>,
        tracker: &BoardTracker,
    ) -> Result<ClassifiedFrame> {
        let shot = driver.capture_board()?;
        Ok(ClassifiedFrame {
            readings: tracker.read_frame(&mut self.classifier, &shot.frame, &shot.grid),
            shot,
        })
    }

    /// Captures the board in mid-animation, reads it and records it. Numerals are slow to read, so
    /// they are read only if `needs_numerals` returns `true` for the observations without them.
    pub(super) fn capture_animation<D: ReadOnlyDesktop + ?Sized>(
        &mut self,
        driver: &mut DesktopDriver<D>,
        palette: &Palette,
        spawns: &[Tile],
        needs_numerals: impl FnOnce(&PerCell<CellObservation>) -> bool,
    ) -> Result<(PerCell<CellObservation>, CaptureTimeBounds)> {
        let BoardFrame {
            frame,
            grid,
            capture,
        } = driver.capture_board()?;
        let mut observations = self
            .classifier
            .observe_animation(&frame, &grid, palette, spawns);
        if needs_numerals(&observations) {
            observations = self
                .classifier
                .resolve_by_numerals(&frame, &grid, &observations);
        }
        self.history.push(frame, grid, capture.ended);
        Ok((observations, capture))
    }

    /// Reads `frame` again, as one that may show a person's move in mid-animation.
    pub(super) fn observe_human_move(
        &mut self,
        frame: &ClassifiedFrame,
        palette: &Palette,
        spawns: &[Tile],
    ) -> PerCell<CellObservation> {
        self.classifier.observe_human_move(
            &frame.shot.frame,
            &frame.shot.grid,
            frame.readings.likeliest(),
            palette,
            spawns,
        )
    }

    pub(super) fn read_board(&mut self, shot: &BoardFrame, palette: &Palette) -> BoardReading {
        self.classifier.read_board(&shot.frame, &shot.grid, palette)
    }

    /// Starts to track the game in `shot`, with the previous game's `palette` if that fits. `None`
    /// if the frame shows no board that can be tracked.
    pub(super) fn new_tracker(
        &mut self,
        shot: &BoardFrame,
        palette: &Palette,
        odds: &SpawnOdds,
    ) -> Option<BoardTracker> {
        let palette = if palette.is_consistent_with(&self.read_board(shot, palette)) {
            palette
        } else {
            &Palette::default()
        };
        BoardTracker::join(&self.read_board(shot, palette), palette, odds)
    }

    /// Adds a frame to the history.
    pub(super) fn record(&mut self, shot: BoardFrame) {
        self.history.push(shot.frame, shot.grid, shot.capture.ended);
    }

    /// Removes and returns the recorded frames, oldest first.
    pub(super) fn take_history(&mut self) -> Vec<RecordedFrame> {
        self.history.take()
    }

    /// The latest recorded frame.
    pub fn latest(&self) -> Option<&Frame> {
        self.history.latest().map(|recorded| &recorded.frame)
    }

    /// Whether the latest frame has nothing on the board that could take a key. `false` if there is
    /// no frame yet.
    pub fn is_board_clear(&self) -> bool {
        self.history
            .latest()
            .is_some_and(|latest| OverlaySigns::detect(&latest.frame, &latest.grid).is_clear())
    }
}
