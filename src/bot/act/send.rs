//! Sends a permitted move and any keys that turbo adds, and follows them to the game's response.

use std::time::Duration;

use anyhow::Result;

use super::{
    permit::{self, MovePermit},
    ponder::Ponderer,
    response::{self, MoveResponse},
};
use crate::{
    bot::{
        event::Turn,
        follow::{follower::GameFollower, user::UserChannel, window},
        observe::{game_state::GameState, keys::KeyResponseTracker, settle::WatchExpectation},
        safety::driver::DesktopDriver,
        session::TurnOutcome,
        timing,
    },
    config::Pace,
    desktop::Desktop,
    engine::search::UnseenBoardOdds,
    game::{Board, Direction},
    player::{BurstPolicy, MoveBurst},
    record::RecordEntry,
};

/// A repeated key is harmless if playing it twice would add less than this to the chance of losing.
/// A higher value risks games on a frozen page; a lower one waits longer after dropped keys.
const MAX_REPEAT_RISK: f64 = 0.01;

/// Keys that went to a board that has made no move yet. They are not recorded if it proves to be no
/// game.
#[derive(Default)]
pub struct ProvisionalEntries(Vec<RecordEntry>);

impl ProvisionalEntries {
    /// Reports the keys, oldest first, and forgets them.
    pub fn flush(&mut self, user: &mut UserChannel) -> Result<()> {
        self.0
            .drain(..)
            .try_for_each(|entry| user.report_move(entry))
    }
}

/// Borrows what it takes to send one move, and to follow it until the board shows its result.
pub struct MoveSender<'a, 'd, 'u, D: ?Sized> {
    driver: &'a mut DesktopDriver<'d, D>,
    user: &'a mut UserChannel<'u>,
    follower: &'a mut GameFollower,
    game: &'a mut GameState,
    keys: &'a mut KeyResponseTracker,
    ponderer: &'a mut Ponderer,
    unrecorded: &'a mut ProvisionalEntries,
}

impl<'a, 'd, 'u, D: Desktop + ?Sized> MoveSender<'a, 'd, 'u, D> {
    pub fn new(
        driver: &'a mut DesktopDriver<'d, D>,
        user: &'a mut UserChannel<'u>,
        follower: &'a mut GameFollower,
        game: &'a mut GameState,
        keys: &'a mut KeyResponseTracker,
        ponderer: &'a mut Ponderer,
        unrecorded: &'a mut ProvisionalEntries,
    ) -> Self {
        Self {
            driver,
            user,
            follower,
            game,
            keys,
            ponderer,
            unrecorded,
        }
    }

    /// Makes the turn's move and follows it. A burst never takes the game beyond `max_moves`.
    /// `None` if the board stayed as it was.
    pub fn send_and_follow(
        mut self,
        turn: &Turn,
        permit: MovePermit,
        max_moves: Option<u64>,
    ) -> Result<Option<TurnOutcome>> {
        let before = self.game.board();
        let may_burst = self.may_burst();
        let is_repeat = self.game.pending.is_some();
        self.send_first_move(turn, permit)?;
        let mut burst = MoveBurst::new(before, turn.best);
        if may_burst {
            self.send_blind_moves(&mut burst, max_moves)?;
        }
        let key_count = self.game.pending_directions().len();
        let response = self.await_response(burst.distribution(), is_repeat)?;

        let were_all_played = self.game.tracker.moves >= turn.moves + key_count as u64;
        if key_count > 1
            && let Some(notice) = self.keys.note_burst(were_all_played)
        {
            self.user.notify(notice);
        }
        Ok(match response {
            MoveResponse::Unchanged => {
                let is_risky = self.assess_repeat_risk(before, turn.best);
                self.keys.note_unanswered(key_count == 1 && !is_risky);
                self.follower.page_mut().discard_unconfirmed();
                None
            }
            MoveResponse::Moved => {
                self.note_response()?;
                Some(TurnOutcome::BoardChanged)
            }
            MoveResponse::Other(outcome) => {
                self.keys.clear_unanswered();
                // The rest of a burst may have gone anywhere.
                if key_count > 1 && !were_all_played && matches!(outcome, TurnOutcome::BoardChanged)
                {
                    // The next key is a new move, so it cannot play an old one twice.
                    let is_repeat_harmless = true;
                    self.keys.note_unanswered(is_repeat_harmless);
                }
                Some(outcome)
            }
        })
    }

    /// Whether more keys may follow the next one before its result is seen.
    fn may_burst(&self) -> bool {
        self.follower.estimates().pace() == Pace::Turbo
            && !self.follower.estimates().needs_verification()
            && !self.driver.is_board_text()
            && self.keys.accepts_bursts()
            && self.follower.page().is_undisturbed()
            && !self.game.is_at_win()
    }

    /// Presses the turn's key or makes its drag, and records that.
    fn send_first_move(&mut self, turn: &Turn, permit: MovePermit) -> Result<()> {
        self.driver.check_cancelled()?;
        match permit {
            MovePermit::Key(permit) => self.driver.press(permit)?,
            MovePermit::Drag(permit) => self.driver.drag(permit)?,
        }
        let now = self.driver.now();
        self.user.pause_control().note_key();
        self.keys.note_press(now);
        self.follower.page_mut().note_key();
        self.game.note_key(turn.best, now, self.keys.drops_keys());
        self.user.report_resumed();
        self.unrecorded
            .0
            .push(self.game.record_entry(turn.best, Some(turn), now));
        if self.follower.has_seen_move() {
            self.unrecorded.flush(self.user)?;
        }
        Ok(())
    }

    /// Extends `burst` with the keys that are safe on every board that it may have led to.
    fn send_blind_moves(&mut self, burst: &mut MoveBurst, max_moves: Option<u64>) -> Result<()> {
        let Some(policy) = BurstPolicy::for_settings(self.user.settings()) else {
            return Ok(());
        };
        loop {
            let moves = self.game.tracker.moves + self.game.pending_directions().len() as u64;
            if max_moves.is_some_and(|max_moves| moves >= max_moves)
                || !self.can_detect_early(burst.distribution())
            {
                return Ok(());
            }
            let Some(direction) = burst.extend(
                policy,
                self.ponderer.strategy(),
                self.follower.estimates().odds(),
            ) else {
                return Ok(());
            };
            // A request to stop only ends the burst: the keys before it must still be followed,
            // for the summary.
            if self.driver.poll_cancelled()? {
                return Ok(());
            }
            let Ok(permit) =
                permit::request_blind_key(self.driver, self.user, self.game, self.keys, direction)?
            else {
                return Ok(());
            };
            self.driver.press(permit)?;
            let now = self.driver.now();
            self.game.note_blind_key(direction, now);
            self.user
                .report_move(self.game.record_entry(direction, None, now))?;
        }
    }

    /// Whether each of `results` can be read before it is still. A tile that has never been seen
    /// must be learned from a still frame.
    fn can_detect_early(&self, results: &UnseenBoardOdds) -> bool {
        self.follower.estimates().pace() != Pace::Careful
            && self.keys.is_warmed_up()
            && self.game.tracker.certain_board().is_some()
            && !results.may_contain(|tile| !self.game.tracker.palette().knows(tile))
    }

    /// Ponders, and then watches for one of `results`. `is_repeat` is whether the key was sent
    /// before with no response.
    fn await_response(
        &mut self,
        results: &UnseenBoardOdds,
        is_repeat: bool,
    ) -> Result<MoveResponse> {
        let sent_at = self.driver.now();
        let detects_early = !is_repeat && self.can_detect_early(results);
        // A burst must know of a new text field before it starts, since all its keys would go
        // there.
        let min_page_interval = if BurstPolicy::for_settings(self.user.settings()).is_some()
            || !self.keys.is_warmed_up()
        {
            Duration::ZERO
        } else {
            timing::PAGE_CAPTURE_INTERVAL
        };
        self.ponderer.use_time_until_first_frame(
            self.driver,
            self.follower,
            self.game,
            results,
            detects_early,
            min_page_interval,
        )?;
        let deadline = sent_at + self.follower.estimates().latency().response_timeout();
        if detects_early
            && self
                .follower
                .detect_early_move(self.driver, self.user, self.game)?
        {
            return Ok(MoveResponse::Moved);
        }
        response::watch(
            self.driver,
            self.user,
            self.follower,
            self.game,
            self.keys,
            |game| WatchExpectation {
                unchanged_for: timing::MISMATCH_DEBOUNCE,
                ..game.expect_move_or_unchanged_after(deadline)
            },
        )
    }

    /// Searches for whether it could do harm if `direction` were played twice from `before`.
    fn assess_repeat_risk(&mut self, before: Board, direction: Direction) -> bool {
        UnseenBoardOdds::after_move(before, direction).is_risky_to_repeat(
            direction,
            self.ponderer.strategy(),
            self.follower.estimates().odds(),
            MAX_REPEAT_RISK,
        )
    }

    /// The game has made the expected move, which shows that keys reach it.
    fn note_response(&mut self) -> Result<()> {
        // A game's last move may be taken from a frame that is long past.
        if !self.keys.has_responded()
            && !self.game.board().is_game_over()
            && let Some(window) =
                window::capture_if_focused(self.driver, self.follower.page_mut(), self.game)?
        {
            self.follower.page_mut().note_first_response(window);
        }
        if let Some(notice) = self.keys.note_response() {
            self.user.notify(notice);
        }
        self.follower.page_mut().note_response();
        Ok(())
    }
}
