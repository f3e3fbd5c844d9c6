//! What play has shown of the game: its latency, the pace that it tolerates, and its spawn odds.

use std::time::Duration;

use crate::{
    bot::{
        event::SessionNotice,
        observe::{
            game_state::PendingKeys, pace::PaceFallback, settle::SettledMove,
            spawns::SpawnOddsEstimator,
        },
        timing::LatencyEstimator,
    },
    config::{Pace, PlaySettings},
    game::{SpawnOdds, Tile},
};

/// Estimates that start from the settings and last for the whole run. A `note_` method that
/// returns a notice has changed the pace or the odds.
pub struct RunEstimates {
    latency: LatencyEstimator,
    pace_fallback: PaceFallback,
    spawns: SpawnOddsEstimator,
}

impl RunEstimates {
    pub(super) fn new(settings: &PlaySettings, odds: SpawnOdds) -> Self {
        Self {
            latency: LatencyEstimator::new(settings.animation),
            pace_fallback: PaceFallback::new(settings.pace),
            spawns: SpawnOddsEstimator::new(odds, settings.learn_spawns),
        }
    }

    /// Restarts each estimate whose setting has changed, and keeps the others.
    pub(super) fn reconfigure(&mut self, old: &PlaySettings, new: &PlaySettings, odds: SpawnOdds) {
        if new.animation != old.animation {
            self.latency = LatencyEstimator::new(new.animation);
        }
        if new.pace != old.pace {
            self.pace_fallback = PaceFallback::new(new.pace);
        }
        self.spawns.reconfigure(odds, new.learn_spawns);
    }

    pub fn latency(&self) -> &LatencyEstimator {
        &self.latency
    }

    /// The configured pace, or a slower one if that kept failing.
    pub fn pace(&self) -> Pace {
        self.pace_fallback.pace()
    }

    /// Whether an early detection must still be checked against the still frame.
    pub fn needs_verification(&self) -> bool {
        self.pace_fallback.needs_verification()
    }

    pub fn odds(&self) -> &SpawnOdds {
        self.spawns.odds()
    }

    /// All the tiles that can be new.
    pub(super) fn spawn_tiles(&self) -> Vec<Tile> {
        self.odds().iter().map(|(tile, _)| tile).collect()
    }

    /// A move was detected in mid-animation, `delay` after its key. Frames had shown its result
    /// for `shown_for` by then.
    pub(super) fn note_early_detection(
        &mut self,
        delay: Duration,
        shown_for: Duration,
        was_growing: bool,
    ) {
        // The wait for certainty grows with the lag, so it must not count as lag.
        self.latency.note_response(delay.saturating_sub(shown_for));
        self.latency.note_early_detection(delay, was_growing);
    }

    /// No frame in mid-animation identified a move.
    pub(super) fn note_early_miss(&mut self) {
        self.latency.note_early_miss();
    }

    /// Times the response to `keys`, and checks any early prediction against the settled board.
    pub(super) fn note_settled(
        &mut self,
        keys: &PendingKeys,
        settled: &SettledMove,
    ) -> Option<SessionNotice> {
        self.latency
            .note_response(settled.shown_at.saturating_sub(keys.sent_at));
        if let Some(settled_at) = settled.settled_at {
            self.latency
                .note_settled(settled_at.saturating_sub(keys.sent_at));
        }
        self.pace_fallback
            .check(keys.prediction.as_ref()?, settled.steps.likeliest().board)
    }

    /// Counts a move, and its new tile if that is certain.
    pub(super) fn note_move(&mut self, spawn: Option<Tile>) -> Option<SessionNotice> {
        self.pace_fallback.note_move();
        let has_changed = self.spawns.observe(spawn?);
        has_changed.then(|| SessionNotice::SpawnsLearned(self.odds().clone()))
    }

    /// Keys that were sent before the board was still led to one that the rules do not explain.
    pub(super) fn note_mismatch(&mut self, was_burst: bool) -> Option<SessionNotice> {
        self.pace_fallback.note_mismatch(was_burst)
    }
}
