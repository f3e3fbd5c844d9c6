//! For the fast and turbo paces: detects a move's result while its new tile is still growing. No
//! I/O.

use std::time::Duration;

use super::pace::UnverifiedEarlyReading;
use crate::{
    bot::timing::{self, CaptureTimeBounds, Debounced, LatencyEstimator},
    game::{Board, Direction, PerCell, SpawnOdds, Tile},
    track::{EarlyDetection, MoveForecast, TransitionEvidence},
    vision::CellObservation,
};

/// Looks for the result of one key, or one burst of keys, in the frames that follow it.
pub struct EarlyMoveDetector {
    forecast: MoveForecast,
    /// Whether each new tile is seen to grow, in this game and on this desktop.
    animates_spawns: bool,
    /// Whether frames arrive late. Such frames also come seldom, so one of them can stay on screen
    /// for long, and an unchanged picture proves little.
    has_late_frames: bool,
    /// What the latest frames showed, and since when.
    detection: Debounced<Option<EarlyDetection>>,
    /// The tiles that have been seen at rest since the key took effect.
    landed: PerCell<Option<Tile>>,
}

impl EarlyMoveDetector {
    /// A detector for `keys`, which were sent in order on `board`.
    pub fn new(
        board: Board,
        keys: &[Direction],
        odds: &SpawnOdds,
        timing: &LatencyEstimator,
    ) -> Self {
        Self {
            forecast: MoveForecast::new(board, keys, odds),
            animates_spawns: timing.animates_spawns(),
            has_late_frames: !timing.frame_lag().is_zero(),
            detection: Debounced::default(),
            landed: board.size().map_cells(|_| None),
        }
    }

    /// Records the tiles that grow in a frame, and returns whether its numerals are worth reading.
    /// That is slow, so it is done only once the new tile may have appeared.
    pub fn poll_needs_numerals(&mut self, observations: &PerCell<CellObservation>) -> bool {
        let has_grown = self.forecast.note_growing(observations);
        has_grown || !self.animates_spawns && !self.forecast.may_show_dropped_key(observations)
    }

    /// Takes the next frame. Returns the result of the keys once it is unambiguous, and `None`
    /// until then.
    pub fn handle_frame(
        &mut self,
        observations: &PerCell<CellObservation>,
        capture: CaptureTimeBounds,
        odds: &SpawnOdds,
    ) -> Option<EarlyDetection> {
        let observations = self.downgrade_relanding_tiles(observations);
        let detection = self.forecast.detect(&observations, odds);
        let stable_for = self.detection.update(detection.clone(), capture);
        detection.filter(|detection| detection.is_growing || self.is_stable(detection, stable_for))
    }

    /// Turns `Landing` into `Tinted` for each tile that had already landed. Such a tile has
    /// something growing on it: a merge that another key made. Does nothing on a page that does not
    /// animate new tiles, since its tiles may bounce.
    fn downgrade_relanding_tiles(
        &mut self,
        observations: &PerCell<CellObservation>,
    ) -> PerCell<CellObservation> {
        if !self.animates_spawns || self.forecast.may_show_dropped_key(observations) {
            return observations.clone();
        }
        observations
            .size()
            .map_cells(|cell| match observations[cell] {
                CellObservation::Landing(tile) if self.landed[cell] == Some(tile) => {
                    CellObservation::Tinted(tile)
                }
                CellObservation::Landed(tile) => {
                    self.landed[cell] = Some(tile);
                    CellObservation::Landed(tile)
                }
                other => other,
            })
    }

    /// What the frames so far predict, to be checked against the still picture. `board` is the
    /// result that was detected, if any.
    pub fn prediction(&self, board: Option<Board>) -> UnverifiedEarlyReading {
        UnverifiedEarlyReading {
            board,
            grown_tiles: self.forecast.grown_tiles().clone(),
        }
    }

    /// Whether to accept a detection whose new tile was not seen to grow, after it has been
    /// unchanged for `stable_for`.
    ///
    /// Never in a game whose new tiles grow: a tile already at full size is an older one that some
    /// other key moved there. In other games, a frame torn in mid-paint can show an old tile twice,
    /// but two frames in a row cannot.
    fn is_stable(&self, detection: &EarlyDetection, stable_for: Duration) -> bool {
        let min_stable_time = match detection.transition.basis {
            TransitionEvidence::Recognised if detection.transition.moves.len() == 1 => {
                Duration::ZERO
            }
            _ if self.has_late_frames => return false,
            // Before its last new tile shows, a burst may look like the end of another.
            basis => timing::settle_time(basis.max(TransitionEvidence::Read)),
        };
        !self.animates_spawns && stable_for > min_stable_time
    }
}
