//! The fast and turbo paces: tells a move's result while its new tile still grows. No I/O.

use std::time::Duration;

use super::{
    pace::Prediction,
    timing::{self, Capture, Held, Timing},
};
use crate::{
    game::{Board, Direction, PerCell, SpawnOdds, Tile},
    track::{EarlyDetection, MatchBasis, MoveForecast},
    vision::CellObservation,
};

/// One watch of a move in mid-animation.
pub struct Hurry {
    forecast: MoveForecast,
    /// Whether each new tile is seen to grow, in this game and on this desktop.
    grows_tiles: bool,
    /// Late frames also come seldom, so one of them can stand for long.
    has_late_frames: bool,
    sighting: Held<Option<EarlyDetection>>,
    /// The tiles that have been seen at rest since the key showed.
    landed: PerCell<Option<Tile>>,
}

impl Hurry {
    pub fn new(board: Board, keys: &[Direction], odds: &SpawnOdds, timing: &Timing) -> Self {
        Self {
            forecast: MoveForecast::new(board, keys, odds),
            grows_tiles: timing.grows_tiles(),
            has_late_frames: !timing.lateness().is_zero(),
            sighting: Held::default(),
            landed: board.size().map_cells(|_| None),
        }
    }

    /// Notes the tiles that grow in a frame, and says whether its numerals are worth the time that they take to read:
    /// only once the new tile may have shown.
    pub fn wants_numerals(&mut self, glimpses: &PerCell<CellObservation>) -> bool {
        let has_grown = self.forecast.note_growing(glimpses);
        has_grown || !self.grows_tiles && !self.forecast.may_show_dropped_key(glimpses)
    }

    /// Takes the next frame, and gives the keys' result once it leaves no doubt.
    pub fn judge(
        &mut self,
        glimpses: &PerCell<CellObservation>,
        capture: Capture,
        odds: &SpawnOdds,
    ) -> Option<EarlyDetection> {
        let glimpses = self.without_relapses(glimpses);
        let sighting = self.forecast.detect(&glimpses, odds);
        let standing = self.sighting.standing(sighting.clone(), capture);
        sighting.filter(|sighting| sighting.is_growing || self.is_steady(sighting, standing))
    }

    /// A tile that had landed and is now only legible has something growing on it: a merge that another key made. That
    /// does not hold on a page that hides its growth, where tiles may bounce.
    fn without_relapses(&mut self, glimpses: &PerCell<CellObservation>) -> PerCell<CellObservation> {
        if !self.grows_tiles || self.forecast.may_show_dropped_key(glimpses) {
            return glimpses.clone();
        }
        glimpses.size().map_cells(|cell| match glimpses[cell] {
            CellObservation::Landing(tile) if self.landed[cell] == Some(tile) => CellObservation::Tinted(tile),
            CellObservation::Landed(tile) => {
                self.landed[cell] = Some(tile);
                CellObservation::Landed(tile)
            }
            other => other,
        })
    }

    /// What the frames so far say, with the `board` that they were taken for, if any.
    pub fn prediction(&self, board: Option<Board>) -> Prediction {
        Prediction { board, grown: self.forecast.grown_tiles().clone() }
    }

    /// Where new tiles grow, one that is already whole is older: some other key has moved it there.
    /// Elsewhere, a frame torn in mid-paint can show an old tile twice, but not two frames in a row.
    fn is_steady(&self, sighting: &EarlyDetection, standing: Duration) -> bool {
        let least = match sighting.transition.basis {
            MatchBasis::Recognised if sighting.transition.moves.len() == 1 => Duration::ZERO,
            _ if self.has_late_frames => return false,
            // Before its last new tile shows, a burst may look like the end of another.
            proof => timing::stillness(proof.max(MatchBasis::Read)),
        };
        !self.grows_tiles && standing > least
    }
}
