//! The fast and turbo paces: think during the animation, and read the new tile while it grows.

use std::time::Duration;

use anyhow::Result;

use super::{
    Bot, Interrupted, Pace, Turn,
    watch::{Held, stillness},
};
use crate::{
    game::{Direction, Tile},
    search::{Analysis, Unseen},
    track::{Forecast, Proof, Step, Tracker},
};

/// A quarter of a screen refresh.
const FRAME_INTERVAL: Duration = Duration::from_millis(4);

impl Bot<'_> {
    /// Whether what the keys so far may have made can be read before it is still. A tile never
    /// seen before must be learned from a still picture.
    fn can_hurry(&self, tracker: &Tracker, unseen: &Unseen) -> bool {
        self.settings.pace != Pace::Careful
            && tracker.certain_board().is_some()
            && !unseen.may_have(|tile| !tracker.belief().palette.knows(tile))
    }

    /// In turbo, follows the turn's key with those that need no look. Gives all the keys.
    pub(super) fn press_on(&mut self, tracker: &Tracker, turn: &Turn, unseen: &mut Unseen) -> Result<Vec<Direction>> {
        let mut keys = vec![turn.best];
        let largest = tracker.board().max_tile();
        while self.settings.pace == Pace::Turbo
            && self.settings.delay.is_zero()
            && self.habits.takes_bursts()
            && self.can_hurry(tracker, unseen)
            && self.limits.max_moves.is_none_or(|moves| tracker.moves + (keys.len() as u64) < moves)
            // A new largest tile may be the goal, or the win that deafens the game.
            && !unseen.may_have(|tile| tile > largest)
            && !self.is_at_win(tracker, &[])
            && let Some(next) = unseen.play_on(self.strategy, self.habits.odds(), self.settings.turbo_risk)
            && self.press_unless_stopped(next)?
        {
            keys.push(next);
            self.record(tracker, next, None)?;
        }
        Ok(keys)
    }

    /// A request to stop only ends the burst: the keys before it must still be followed, for the summary.
    fn press_unless_stopped(&mut self, direction: Direction) -> Result<bool> {
        match self.seat.press(self.habits.keys().key(direction)) {
            Err(error) if error.is::<Interrupted>() => Ok(false),
            result => result,
        }
    }

    /// Follows the keys, the last of them just sent, to the first frame that leaves no doubt.
    /// Says whether one came; if not, the still picture must tell.
    pub(super) fn catch_up(&mut self, tracker: &mut Tracker, keys: &[Direction], unseen: &Unseen) -> Result<bool> {
        if !self.can_hurry(tracker, unseen) {
            return Ok(false);
        }
        let began = self.seat.now();
        let forecast = Forecast::new(tracker.board(), keys, self.habits.odds());
        let first_look = began + self.habits.lead();
        // After a burst there are too many boards for thinking ahead to pay.
        if keys.len() == 1 {
            self.ponder(unseen, first_look);
        }
        self.seat.nap(first_look.saturating_sub(self.seat.now()));
        let spawns: Vec<Tile> = self.habits.odds().iter().map(|(tile, _)| tile).collect();
        let mut held = Held(None);
        while let before = self.seat.now()
            && before < began + self.habits.patience_with_glimpses()
        {
            let (frame, grid) = self.seat.look()?;
            self.looked_at = self.seat.now();
            let glimpses = self.eyes.glimpse(&frame, &grid, &tracker.belief().palette, &spawns);
            self.film.add(frame, grid, self.looked_at);
            let found = forecast.confirm(&glimpses, self.habits.odds());
            // Where new tiles grow, one that is already whole is older: some other key has moved it there.
            // Elsewhere, a frame torn in mid-paint can show an old tile twice, but not two frames in a row.
            let standing = before.checked_sub(held.since(found.clone(), self.looked_at));
            let is_steady = |step: &Step| {
                let least = if step.proof == Proof::Recognised { Duration::ZERO } else { stillness(step.proof) };
                !self.habits.grows_tiles && standing.is_some_and(|standing| standing > least)
            };
            if let Some((step, is_growing)) = found.as_ref().filter(|(step, is_growing)| *is_growing || is_steady(step))
            {
                self.habits.grows_tiles = *is_growing;
                log::trace!("{:4} ms: caught {}", (before - began).as_millis(), step.board);
                tracker.hurry_on(step, self.habits.odds());
                self.habits.glimpsed(Some(before - began));
                self.note_spawn(tracker, step);
                return Ok(true);
            }
            self.seat.nap((before + FRAME_INTERVAL).saturating_sub(self.seat.now()).max(FRAME_INTERVAL / 2));
        }
        self.habits.glimpsed(None);
        Ok(false)
    }

    /// Thinks about the boards that may come, the likeliest first, until it is time to look.
    fn ponder(&mut self, unseen: &Unseen, until: Duration) {
        self.pondered.clear();
        for (board, _) in unseen.boards(self.habits.odds()) {
            if self.seat.now() >= until {
                break;
            }
            self.pondered.push((board, self.strategy.analyse(board)));
        }
    }

    pub(super) fn think(&mut self, tracker: &Tracker) -> Analysis {
        let ready = self.pondered.drain(..).find(|&(board, _)| board == tracker.board());
        ready.map_or_else(|| self.strategy.analyse(tracker.board()), |(_, analysis)| analysis)
    }
}
