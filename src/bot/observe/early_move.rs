//! For the fast and turbo paces: detects a move's result while its new tile is still growing. No
//! I/O.

use std::{ops::Range, time::Duration};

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
    /// How late frames arrive. Late frames also come seldom, so one from mid-animation can stay on
    /// screen for about this long.
    frame_lag: Duration,
    /// The times at which the result can be expected to show first.
    usual_arrival: Range<Duration>,
    /// What the latest frames showed, and since when.
    detection: Debounced<Option<EarlyDetection>>,
    /// The tiles that have been seen at rest since the key took effect.
    landed: PerCell<Option<Tile>>,
    /// The tile that has been in place in each cell, and since when. Frames from before the key
    /// took effect do not count.
    in_place: PerCell<Debounced<Option<Tile>>>,
}

impl EarlyMoveDetector {
    /// A detector for `keys`, which were sent in order on `board`, the last at `sent_at`.
    pub fn new(
        board: Board,
        keys: &[Direction],
        sent_at: Duration,
        odds: &SpawnOdds,
        timing: &LatencyEstimator,
    ) -> Self {
        let usual = timing.usual_response_times();
        Self {
            forecast: MoveForecast::new(board, keys, odds),
            animates_spawns: timing.animates_spawns(),
            frame_lag: timing.frame_lag(),
            usual_arrival: sent_at + usual.start..sent_at + usual.end,
            detection: Debounced::default(),
            landed: board.size().map_cells(|_| None),
            in_place: board.size().map_cells(|_| Debounced::default()),
        }
    }

    /// Records the tiles that grow in a frame, and returns whether its numerals are worth reading.
    /// That is slow, so it is done only once the new tile may have appeared.
    pub fn poll_needs_numerals(&mut self, observations: &PerCell<CellObservation>) -> bool {
        let has_grown = self.forecast.note_growing(observations);
        has_grown || !self.animates_spawns && !self.forecast.may_show_dropped_key(observations)
    }

    /// Takes the next frame. Once the result of the keys is unambiguous, returns it with the time
    /// for which frames have shown it.
    pub fn handle_frame(
        &mut self,
        observations: &PerCell<CellObservation>,
        capture: CaptureTimeBounds,
        odds: &SpawnOdds,
    ) -> Option<(EarlyDetection, Duration)> {
        let observations = self.downgrade_relanding_tiles(observations);
        let detection = self.forecast.detect(&observations, odds);
        let stable_for = self.detection.update(detection.clone(), capture);
        let in_place_for = self.time_in_place(&observations, capture);
        let detection = detection?;
        let spawn_in_place_for = in_place_for[detection.spawn_cell];
        let is_stable = self.is_stable(&detection, stable_for, spawn_in_place_for);
        let is_premature = self.is_premature(capture.began, stable_for);
        let is_certain = detection.is_growing || is_stable && !is_premature;
        is_certain.then_some((detection, stable_for))
    }

    /// For how long each cell has had the same tile in place, since the key took effect.
    fn time_in_place(
        &mut self,
        observations: &PerCell<CellObservation>,
        capture: CaptureTimeBounds,
    ) -> PerCell<Duration> {
        let has_key_shown = !self.forecast.may_show_dropped_key(observations);
        observations.size().map_cells(|cell| {
            let tile = observations[cell].tile_in_place().filter(|_| has_key_shown);
            self.in_place[cell].update(tile, capture)
        })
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

    /// Whether a result that has shown for `shown_for` came sooner than any recent one, while the
    /// usual time has yet to pass. Its "new" tile may be that of a move which the bot has missed,
    /// with the true one still to come.
    fn is_premature(&self, now: Duration, shown_for: Duration) -> bool {
        now.saturating_sub(shown_for) < self.usual_arrival.start && now < self.usual_arrival.end
    }

    /// Whether to accept a detection whose new tile was not seen to grow. The detection has been
    /// the same for `stable_for`, and that tile has been in place for `spawn_in_place_for`.
    ///
    /// Never in a game whose new tiles grow: a tile already at full size is an older one that some
    /// other key moved there. In other games, a frame torn in mid-paint can show an old tile twice,
    /// but two frames in a row cannot.
    fn is_stable(
        &self,
        detection: &EarlyDetection,
        stable_for: Duration,
        spawn_in_place_for: Duration,
    ) -> bool {
        if self.animates_spawns || stable_for.is_zero() {
            return false;
        }
        let min_time = timing::settle_time(TransitionEvidence::Read);
        let is_burst = detection.transition.moves.len() > 1;
        match detection.transition.basis {
            TransitionEvidence::Recognised if !is_burst => true,
            // Before its last new tile shows, a burst may look like the end of another.
            _ if is_burst => self.frame_lag.is_zero() && stable_for > min_time,
            // An old tile would have slid on while the others did.
            _ => spawn_in_place_for > min_time && stable_for >= self.frame_lag,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vision::CellObservation::*;

    /// When a move left from `2 . . 2` is accepted, in a game whose new tiles do not
    /// grow. Each frame is the top row and the time at which it appears.
    fn accepted_at(frames: &[([CellObservation; 4], u64)], lag_ms: u64) -> Option<u64> {
        let board: Board = "2 . . 2 / . . . . / . . . .".parse().unwrap();
        let odds = SpawnOdds::with_four_chance(0.1);
        let mut latency = LatencyEstimator::new(None);
        let slow = timing::DEFAULT_ANIMATION + Duration::from_millis(lag_ms);
        for time in [Duration::from_millis(150), slow, slow] {
            latency.note_response(time);
        }
        while latency.animates_spawns() {
            latency.note_early_miss();
        }
        let mut detector =
            EarlyMoveDetector::new(board, &[Direction::Left], Duration::ZERO, &odds, &latency);
        (0..400).step_by(10).find(|&now| {
            let (top, _) = frames.iter().rfind(|&&(_, from)| from <= now).unwrap();
            let observations = board.size().map_cells(|cell| match cell.row() {
                0 => top[cell.column()],
                _ => EMPTY,
            });
            let began = Duration::from_millis(now);
            let capture = CaptureTimeBounds {
                began,
                ended: began,
            };
            detector
                .handle_frame(&observations, capture, &odds)
                .is_some()
        })
    }

    const EMPTY: CellObservation = Landed(Tile::EMPTY);
    const TWO: CellObservation = Landed(Tile::TWO);
    const BEFORE: [CellObservation; 4] = [TWO, EMPTY, EMPTY, TWO];
    const RESULT: [CellObservation; 4] = [Landed(Tile::FOUR), EMPTY, EMPTY, TWO];

    #[test]
    fn a_new_tile_where_an_equal_one_stood_is_timed_from_when_the_key_shows() {
        let sliding = [TWO, Unclear, EMPTY, Landing(Tile::TWO)];
        let frames = [(BEFORE, 0), (sliding, 100), (RESULT, 170)];
        assert_eq!(accepted_at(&frames, 0), Some(180));
        assert_eq!(accepted_at(&[(BEFORE, 0), (RESULT, 170)], 0), Some(240));
    }

    #[test]
    fn late_frames_delay_that_by_their_lag_and_no_more() {
        assert_eq!(accepted_at(&[(BEFORE, 0), (RESULT, 170)], 100), Some(270));
    }

    #[test]
    fn a_result_that_comes_sooner_than_ever_waits_for_the_usual_time() {
        let usual = timing::DEFAULT_ANIMATION.as_millis() as u64;
        assert_eq!(accepted_at(&[(BEFORE, 0), (RESULT, 100)], 0), Some(usual));
        let true_spawn = [Landed(Tile::FOUR), TWO, EMPTY, TWO];
        let frames = [(BEFORE, 0), (RESULT, 100), (true_spawn, 220)];
        assert_eq!(accepted_at(&frames, 0), None);
    }

    #[test]
    fn an_old_tile_that_is_late_to_slide_is_not_taken_for_the_new_one() {
        let merged = [Landed(Tile::FOUR), EMPTY, EMPTY, EMPTY];
        let frames = [(BEFORE, 0), (RESULT, 100), (merged, 150)];
        assert_eq!(accepted_at(&frames, 0), None);
    }
}
