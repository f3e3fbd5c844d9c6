//! The fast and turbo paces: tells a move's result while its new tile still grows. No I/O.

use std::time::Duration;

use super::pace::EarlyPrediction;
use crate::{
    bot::timing::{self, CaptureInterval, Debounced, LatencyEstimator},
    game::{Board, Direction, PerCell, SpawnOdds, Tile},
    track::{EarlyDetection, MatchBasis, MoveForecast},
    vision::CellObservation,
};

/// One watch of a move in mid-animation.
pub struct EarlyMoveDetector {
    forecast: MoveForecast,
    /// Whether each new tile is seen to grow, in this game and on this desktop.
    animates_spawns: bool,
    /// Late frames also come seldom, so one of them can stand for long.
    has_late_frames: bool,
    detection: Debounced<Option<EarlyDetection>>,
    /// The tiles that have been seen at rest since the key showed.
    landed: PerCell<Option<Tile>>,
}

impl EarlyMoveDetector {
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

    /// Notes the tiles that grow in a frame, and says whether its numerals are worth the time that they take to read:
    /// only once the new tile may have shown.
    pub fn poll_needs_numerals(&mut self, glimpses: &PerCell<CellObservation>) -> bool {
        let has_grown = self.forecast.note_growing(glimpses);
        has_grown || !self.animates_spawns && !self.forecast.may_show_dropped_key(glimpses)
    }

    /// Takes the next frame, and gives the keys' result once it leaves no doubt.
    pub fn handle_frame(
        &mut self,
        glimpses: &PerCell<CellObservation>,
        capture: CaptureInterval,
        odds: &SpawnOdds,
    ) -> Option<EarlyDetection> {
        let glimpses = self.downgrade_relanding_tiles(glimpses);
        let sighting = self.forecast.detect(&glimpses, odds);
        let standing = self.detection.update(sighting.clone(), capture);
        sighting.filter(|sighting| sighting.is_growing || self.is_stable(sighting, standing))
    }

    /// A tile that had landed and is now only legible has something growing on it: a merge that another key made. That
    /// does not hold on a page that hides its growth, where tiles may bounce.
    fn downgrade_relanding_tiles(
        &mut self,
        glimpses: &PerCell<CellObservation>,
    ) -> PerCell<CellObservation> {
        if !self.animates_spawns || self.forecast.may_show_dropped_key(glimpses) {
            return glimpses.clone();
        }
        glimpses.size().map_cells(|cell| match glimpses[cell] {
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

    /// What the frames so far say, with the `board` that they were taken for, if any.
    pub fn prediction(&self, board: Option<Board>) -> EarlyPrediction {
        EarlyPrediction {
            board,
            grown_tiles: self.forecast.grown_tiles().clone(),
        }
    }

    /// Where new tiles grow, one that is already whole is older: some other key has moved it there.
    /// Elsewhere, a frame torn in mid-paint can show an old tile twice, but not two frames in a row.
    fn is_stable(&self, sighting: &EarlyDetection, standing: Duration) -> bool {
        let least = match sighting.transition.basis {
            MatchBasis::Recognised if sighting.transition.moves.len() == 1 => Duration::ZERO,
            _ if self.has_late_frames => return false,
            // Before its last new tile shows, a burst may look like the end of another.
            proof => timing::settle_time(proof.max(MatchBasis::Read)),
        };
        !self.animates_spawns && standing > least
    }
}
