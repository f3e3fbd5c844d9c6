//! One move: pressing its key, and what to do if the game does not answer.

use std::time::Duration;

use anyhow::{Result, ensure};

use super::{
    Bot, Turn,
    watch::{Expect, Outcome},
};
use crate::{game::Board, search::Unseen, track::Tracker};

/// A look older than this is taken again before a key goes out.
const FRESH: Duration = Duration::from_millis(60);
const MAX_UNANSWERED: u32 = 5;
/// A key is repeated soon only if playing it twice would add less than this to the chance of losing.
const HARMLESS: f64 = 0.01;

impl Bot<'_> {
    /// Presses the turn's key until the game answers, unless the board changes first.
    pub(super) fn make_move(&mut self, tracker: &mut Tracker, turn: &Turn) -> Result<Outcome> {
        let ready = (self.pressed_at + self.habits.spacing()).saturating_sub(self.seat.now());
        self.seat.wait(self.settings.delay.max(ready))?;
        loop {
            self.seat.await_focus(self.observer)?;
            self.seat.note_toolbar()?;
            if self.seat.now() > self.looked_at + FRESH {
                match self.watch(tracker, Expect::NoChange)? {
                    Outcome::Unchanged => {}
                    other => return Ok(other),
                }
            }
            if !self.seat.press(self.habits.keys().key(turn.best))? {
                continue;
            }
            let spacing = self.seat.now() - std::mem::replace(&mut self.pressed_at, self.seat.now());
            self.record(tracker, turn.best, Some(turn))?;
            if let Some(outcome) = self.follow_key(tracker, turn)? {
                return Ok(outcome);
            }
            if let Some(outcome) = self.after_silence(tracker, turn, spacing)? {
                return Ok(outcome);
            }
        }
    }

    /// Follows the key just sent, and any that turbo adds. `None` if nothing came of them.
    fn follow_key(&mut self, tracker: &mut Tracker, turn: &Turn) -> Result<Option<Outcome>> {
        let (moves_before, mut unseen) = (tracker.moves, Unseen::after(tracker.board(), turn.best));
        let keys = self.press_on(tracker, turn, &mut unseen)?;
        let sent_at = self.seat.now();
        self.keys.clone_from(&keys);
        self.has_hurried = self.catch_up(tracker, &keys, &unseen)?;
        let outcome = match self.has_hurried {
            true => Outcome::Moved(turn.best, None),
            false => self.watch(tracker, Expect::Keys(&keys, sent_at))?,
        };
        let rest = match outcome {
            Outcome::Unchanged => return Ok(None),
            Outcome::Moved(_, rest) => rest,
            Outcome::Resynced | Outcome::Finished => None,
        };
        self.seat.toolbar.key_answered();
        let is_whole = tracker.moves >= moves_before + keys.len() as u64;
        let notices = [self.habits.key_answered(rest), self.habits.burst_answered(keys.len(), is_whole)];
        notices.iter().flatten().for_each(|notice| self.observer.notice(notice));
        if !is_whole && keys.len() > 1 {
            // The rest of the burst may have gone to the address bar.
            self.await_page(tracker)?;
        }
        Ok(Some(outcome))
    }

    /// Finds out why a key changed nothing. `None` means to press it again.
    fn after_silence(&mut self, tracker: &mut Tracker, turn: &Turn, spacing: Duration) -> Result<Option<Outcome>> {
        let is_at_win = self.is_at_win(tracker, &[]);
        if is_at_win && self.await_way_on()? || self.seat.await_focus(self.observer)? || self.await_page(tracker)? {
            return Ok(None);
        }
        if tracker.moves > 0 && !is_at_win && self.settings.drops_keys != Some(true) && self.seat.is_focus_secret()? {
            return self.await_move(tracker, turn).map(Some);
        }
        self.habits.key_unanswered(spacing);
        if is_at_win && tracker.moves > 0 && self.habits.unanswered >= 2 {
            return Ok(Some(self.finished_at_win()));
        }
        ensure!(
            self.habits.unanswered < MAX_UNANSWERED,
            "the game does not respond to keys ({MAX_UNANSWERED} in a row); check that they move its tiles when you \
             press them, and that it is not a picture of a game"
        );
        // A frozen browser looks like a dropped key, but when it thaws it plays every key that it was sent.
        let unseen = Unseen::after(tracker.board(), turn.best);
        if tracker.moves > 0
            && !is_at_win
            && (self.habits.unanswered > 1 || unseen.is_hurt_by(turn.best, self.strategy, self.habits.odds(), HARMLESS))
        {
            let outcome = self.watch(tracker, Expect::LateKey(&[turn.best], self.settings.patience / 2))?;
            if !matches!(outcome, Outcome::Unchanged) {
                self.habits.unanswered = 0;
                return Ok(Some(outcome));
            }
        }
        Ok(None)
    }

    /// Where the focus is secret, a key with no answer may have gone to any window. Only a move
    /// on the board shows that the next one will not.
    fn await_move(&mut self, tracker: &mut Tracker, turn: &Turn) -> Result<Outcome> {
        self.observer.notice(
            "Paused: a key had no answer, and this desktop does not tell which window has the focus. Make a move in \
             the game to go on, or press Ctrl-C to stop. If the game drops keys, set `drops_keys = true` under [game].",
        );
        loop {
            match self.watch(tracker, Expect::LateKey(&[turn.best], self.settings.patience / 2))? {
                Outcome::Unchanged => {}
                outcome => return Ok(outcome),
            }
        }
    }

    /// Waits while the toolbar shows that keys would go to the address bar or another tab, and
    /// says whether it had to. A move on the board shows that they reach the game after all.
    pub(super) fn await_page(&mut self, tracker: &Tracker) -> Result<bool> {
        let Some(mut most) = self.seat.toolbar_change()? else { return Ok(false) };
        self.observer.notice(
            "Paused: the address bar or another tab seems to have the focus. Click the game, or make a move in it, \
             to go on; press Ctrl-C to stop.",
        );
        let mut last = Some(tracker.board());
        // What was typed into the address bar stays there, so the toolbar need not come back whole.
        while let Some(change) = self.seat.toolbar_change()?.filter(|&change| change > most / 2.0) {
            most = most.max(change);
            let seen = self.look(tracker)?.likeliest().board();
            let is_played = |(before, seen): (Board, Board)| (1..=16).contains(&seen.sum().wrapping_sub(before.sum()));
            if last.zip(seen).is_some_and(is_played) {
                break;
            }
            last = seen.or(last);
            self.seat.wait(FRESH * 3)?;
            self.seat.await_focus(self.observer)?;
        }
        self.seat.toolbar = Default::default();
        self.observer.notice("The game has the focus again.");
        Ok(true)
    }
}
