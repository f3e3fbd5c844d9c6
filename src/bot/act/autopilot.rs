//! The bot as a player: one move from the choice of its key to its answer.

use std::time::Duration;

use anyhow::{Result, ensure};

use super::{
    drag,
    join::{self, GameJoiner},
    restart,
};
use crate::{
    bot::{
        event::{PauseReason, SessionNotice, SessionObserver, Turn},
        follow::follower::{GameFollower, WatchOutcome},
        manual_play,
        observe::{
            game_state::GameState, keys::KeyResponseTracker, page::PageState,
            settle::WatchExpectation,
        },
        options::{SessionLimits, SessionOptions},
        safety::{
            consent::{self, BoardFreshness, DragPermit, KeyEvidence, KeyPermit, PermitDenial},
            driver::OtherBoardFound,
        },
        session::{self, SessionOutcome, SessionRole, TurnOutcome},
        timing,
    },
    config::{EndScreenKind, KeySet, Pace, PlaySettings},
    desktop::{Desktop, FocusState, WindowId},
    engine::search::{BoardDistribution, MoveAnalysis, Strategy},
    game::{Board, Direction},
    player::{BurstPolicy, MoveBurst},
    record::RecordEntry,
    track::{BoardTracker, is_one_move},
    util::cancel::CancelToken,
    vision::BoardDetection,
};

/// A repeated key is harmless if playing it twice would add less than this to the chance of losing.
const MAX_REPEAT_RISK: f64 = 0.01;
/// A picture of the page may take up one part in this many of the time.
const PAGE_CAPTURE_TIME_DIVISOR: u32 = 12;

/// Plays the games of `job`. It fails only if it could not begin; the ending has any later failure.
pub fn play(
    job: &SessionOptions,
    desktop: &mut dyn Desktop,
    strategy: Box<dyn Strategy>,
    observer: &mut dyn SessionObserver,
    stop: CancelToken,
) -> Result<SessionOutcome> {
    let autopilot = Autopilot {
        strategy,
        limits: job.limits,
        is_attended: job.search_timeout.is_none(),
        joiner: GameJoiner::new(job.may_restart_at_start),
        keys: KeyResponseTracker::new(&job.settings),
        unrecorded: Vec::new(),
        pondered: Vec::new(),
        page_capture_time: Duration::ZERO,
        user_wasd_direction: None,
        previous_focus: None,
    };
    session::run(job, autopilot, desktop, observer, stop)
}

struct Autopilot {
    strategy: Box<dyn Strategy>,
    limits: SessionLimits,
    /// A person is at the terminal, so a board that does not answer is waited for without end.
    is_attended: bool,
    joiner: GameJoiner,
    keys: KeyResponseTracker,
    /// Keys that went to a board that has made no move. They are not recorded if it proves to be no game.
    unrecorded: Vec<RecordEntry>,
    /// The boards that were thought about during the animation.
    pondered: Vec<(Board, MoveAnalysis)>,
    /// How long the last picture of the page took.
    page_capture_time: Duration,
    /// The direction whose letter the user last held down during this turn.
    user_wasd_direction: Option<Direction>,
    /// The window whose focus the bot has borrowed for one move.
    previous_focus: Option<WindowId>,
}

impl<D: Desktop + ?Sized> SessionRole<D> for Autopilot {
    const SENDS_INPUT: bool = true;

    fn prepare_to_join(
        &mut self,
        follower: &mut GameFollower<D>,
        reading: &BoardDetection,
    ) -> Result<bool> {
        self.keys.clear_unanswered();
        self.joiner.prepare(follower, reading)
    }

    fn analyse(&mut self, board: Board) -> MoveAnalysis {
        let ready = self
            .pondered
            .drain(..)
            .find(|&(pondered, _)| pondered == board);
        ready.map_or_else(|| self.strategy.analyse(board), |(_, analysis)| analysis)
    }

    fn strategy(&mut self) -> &mut dyn Strategy {
        &mut *self.strategy
    }

    fn apply_update(
        &mut self,
        strategy: Box<dyn Strategy>,
        old: &PlaySettings,
        new: &PlaySettings,
    ) {
        self.strategy = strategy;
        self.pondered.clear();
        if (new.input, new.keys, new.drops_keys, new.animation)
            != (old.input, old.keys, old.drops_keys, old.animation)
        {
            self.keys.reconfigure(new);
        }
    }

    fn take_turn(
        &mut self,
        follower: &mut GameFollower<D>,
        game: &mut GameState,
        turn: &Turn,
    ) -> Result<TurnOutcome> {
        let progress = self.make_move(follower, game, turn);
        if progress
            .as_ref()
            .is_err_and(|error| error.is::<OtherBoardFound>())
        {
            self.unrecorded.clear();
        }
        let recorded = self.record_keys(follower);
        progress.and_then(|progress| recorded.map(|()| progress))
    }

    fn next_game(
        &mut self,
        follower: &mut GameFollower<D>,
        finished: &mut GameState,
    ) -> Result<BoardTracker> {
        self.keys.clear_unanswered();
        let tracker = restart::restart(follower, finished)?;
        // The new game's page differs from the last one's, and the answer to its first key will vouch for it.
        follower.page.discard_unconfirmed();
        if let Some(picture) = follower.capture_window(0)? {
            follower.page.note_capture(picture);
        }
        Ok(tracker)
    }
}

impl Autopilot {
    fn make_move<D: Desktop + ?Sized>(
        &mut self,
        follower: &mut GameFollower<D>,
        game: &mut GameState,
        turn: &Turn,
    ) -> Result<TurnOutcome> {
        let spacing = self.keys.ready_at().saturating_sub(follower.now());
        follower.wait_unless_paused(follower.settings.delay.max(spacing))?;
        loop {
            if follower.poll_update() {
                return Ok(TurnOutcome::ConfigUpdated);
            }
            if follower.pause_control.is_paused() {
                match self.follow_while_paused(follower, game, turn)? {
                    Some(progress) => return Ok(progress),
                    None => continue,
                }
            }
            let page = self.poll_page_state(follower, game)?;
            if let Some(progress) = self.refresh_board(follower, game)? {
                return Ok(progress);
            }
            if follower.pause_control.take_focus_request() {
                self.take_focus(follower)?;
                continue;
            }
            self.handle_user_click(follower);
            let board = BoardFreshness::Seen(follower.now() - game.seen_at);
            let evidence = self.key_evidence(follower, game, board, page)?;
            let answer = match self.keys.wants_drag() {
                true => {
                    drag::request_permit(follower, turn.best, evidence, game.early_move.is_none())?
                        .map(MovePermit::Drag)
                }
                false => consent::permit_move_key(self.keys.key(turn.best), evidence)
                    .map(MovePermit::Key),
            };
            match answer {
                Ok(permit) => {
                    if let Some(progress) = self.send_move(follower, game, turn, permit)? {
                        return Ok(progress);
                    }
                }
                // A win screen that is not known has taken the key.
                Err(PermitDenial::Pause(
                    PauseReason::PageChanged | PauseReason::KeysUnanswered,
                )) if game.has_just_won() => {
                    follower.ask_for_click(game)?;
                    self.idle(follower, PermitDenial::NotYet)?;
                }
                Err(denial) => self.idle(follower, denial)?,
            }
        }
    }

    fn record_keys<D: ?Sized>(&mut self, follower: &mut GameFollower<D>) -> Result<()> {
        self.unrecorded
            .drain(..)
            .try_for_each(|entry| follower.reporter.observer.on_move(entry))
    }

    /// When the user last pressed a mouse button on the board.
    fn last_click_on_board<D: Desktop + ?Sized>(follower: &GameFollower<D>) -> Option<Duration> {
        let click = follower.driver.mouse()?.last_click()?;
        follower
            .driver
            .board_rect()?
            .contains(click.position)
            .then_some(click.time)
    }

    /// After the user's click on the board, or on a button of its win screen, it is worth trying a key again.
    fn handle_user_click<D: Desktop + ?Sized>(&mut self, follower: &GameFollower<D>) {
        let last_click = follower.driver.mouse().and_then(|mouse| mouse.last_click());
        let on_button = last_click
            .filter(|_| follower.learner.awaits_effect(follower.now()))
            .map(|click| click.time);
        let Some(clicked_at) = on_button.or(Self::last_click_on_board(follower)) else {
            return;
        };
        let is_in_shell = follower.driver.is_board_text() && self.keys.has_responded();
        if clicked_at > self.keys.pressed_at()
            && follower.now() >= clicked_at + timing::MAX_SWIPE_DURATION
            && !is_in_shell
        {
            self.keys.clear_unanswered();
        }
    }

    /// Leaves the game to the user for a moment, and follows any move. `None` if there was none.
    fn follow_while_paused<D: Desktop + ?Sized>(
        &mut self,
        follower: &mut GameFollower<D>,
        game: &mut GameState,
        turn: &Turn,
    ) -> Result<Option<TurnOutcome>> {
        if let Some(window) = self.previous_focus.take() {
            follower.driver.restore_focus(window)?;
        }
        self.record_keys(follower)?;
        follower.pause(PauseReason::ByUser)?;
        // The rest of the bot's own move would pass for one of the user's.
        if game.early_move.is_some() {
            follower.driver.wait(timing::DEFAULT_ANIMATION)?;
        }
        // The user may do anything to the page meanwhile.
        follower.page.discard_unconfirmed();
        let progress = manual_play::follow_user_moves(follower, game, turn)?;
        if progress.is_some() {
            self.keys.clear_unanswered();
        }
        Ok(progress)
    }

    /// For an order to play that came from the terminal.
    fn take_focus<D: Desktop + ?Sized>(&mut self, follower: &mut GameFollower<D>) -> Result<()> {
        let terminal = follower.driver.active_window()?;
        if join::refocus_game(follower)? {
            self.keys.clear_unanswered();
            self.previous_focus = terminal.filter(|_| follower.pause_control.is_single_step());
        }
        Ok(())
    }

    /// What the page says about where the next key would go. That matters only after one with no answer.
    fn poll_page_state<D: Desktop + ?Sized>(
        &self,
        follower: &mut GameFollower<D>,
        game: &GameState,
    ) -> Result<PageState> {
        if self.keys.unanswered().is_none() || !self.keys.has_responded() {
            return Ok(PageState::Unknown);
        }
        let Some(picture) = follower.capture_window_if_focused(game)? else {
            return Ok(PageState::Unknown);
        };
        follower.page.update_watch(&picture);
        Ok(match follower.page.state(follower.now()) {
            PageState::Unchanged if !follower.is_board_clear() => PageState::Changed,
            // The tab that hid the game took the key, and it is still in the toolbar.
            PageState::ToolbarChanged if game.has_reappeared && follower.is_board_clear() => {
                PageState::Unchanged
            }
            state => state,
        })
    }

    /// Makes sure that the board has just been seen as it was. If it has changed instead, the turn is over.
    fn refresh_board<D: Desktop + ?Sized>(
        &mut self,
        follower: &mut GameFollower<D>,
        game: &mut GameState,
    ) -> Result<Option<TurnOutcome>> {
        let before = game.board();
        let is_fresh = follower.now() <= game.seen_at + timing::MAX_BOARD_AGE / 2;
        if is_fresh && !game.is_at_win() && self.keys.unanswered().is_none() {
            return Ok(None);
        }
        let progress = match self.watch(follower, game, |game| {
            game.expect_board_from(game.win_overlay_due_at())
        })? {
            MoveResponse::Unchanged => return Ok(None),
            MoveResponse::Moved => TurnOutcome::BoardChanged,
            MoveResponse::Other(progress) => progress,
        };
        // A late answer or a move by the user: either way, keys reach the game.
        self.keys.clear_unanswered();
        if self
            .user_wasd_direction
            .take()
            .is_some_and(|direction| is_one_move(before, direction, game.board()))
        {
            self.keys.switch_to_wasd();
            follower.notify(SessionNotice::TakesWasd);
        }
        if Self::last_click_on_board(follower)
            .is_some_and(|time| follower.now() <= time + timing::SWIPE_ATTRIBUTION_WINDOW)
        {
            self.keys.note_swipe();
        }
        Ok(Some(progress))
    }

    /// Watches the board, and deals with the game's win screen and with the pointer on the way.
    fn watch<D: Desktop + ?Sized>(
        &mut self,
        follower: &mut GameFollower<D>,
        game: &mut GameState,
        expect: impl Fn(&GameState) -> WatchExpectation,
    ) -> Result<MoveResponse> {
        loop {
            match follower.watch(game, expect(game))? {
                WatchOutcome::Unchanged => return Ok(MoveResponse::Unchanged),
                WatchOutcome::Moved => return Ok(MoveResponse::Moved),
                WatchOutcome::Resynced => {
                    return Ok(MoveResponse::Other(TurnOutcome::BoardChanged));
                }
                WatchOutcome::OtherGame(tracker) => {
                    return Ok(MoveResponse::Other(TurnOutcome::OtherGame(tracker)));
                }
                WatchOutcome::PointerInTheWay => follower.driver.park_pointer()?,
                WatchOutcome::EndScreen(screen, standing)
                    if game.ends_at_win(&screen, standing) =>
                {
                    return Ok(MoveResponse::Other(TurnOutcome::EndedAtWin));
                }
                WatchOutcome::EndScreen(screen, standing)
                    if screen.kind() == EndScreenKind::Loss =>
                {
                    // Only a screen that shows the loss would have ended the game.
                    if standing >= timing::HANG_TIMEOUT {
                        follower.ask_for_click(game)?;
                    }
                    follower.driver.wait(timing::CONSENT_INTERVAL)?;
                }
                WatchOutcome::EndScreen(screen, standing) => {
                    // A click on the game gives its page the keys.
                    if join::continue_after_win(follower, game, &screen, standing)? {
                        self.keys.clear_unanswered();
                    }
                }
            }
        }
    }

    fn key_evidence<D: Desktop + ?Sized>(
        &self,
        follower: &mut GameFollower<D>,
        game: &GameState,
        board: BoardFreshness,
        page: PageState,
    ) -> Result<KeyEvidence> {
        let is_said_to_drop_keys = follower.settings.drops_keys == Some(true);
        // A terminal game that has quit leaves its board on the screen, and its keys to the shell.
        let may_drop_keys = is_said_to_drop_keys || !follower.driver.is_board_text();
        Ok(KeyEvidence {
            now: follower.now(),
            focus: follower.driver.focus()?.unwrap_or(FocusState::Unfocused),
            is_paused: follower.pause_control.is_paused(),
            board,
            unanswered: self.keys.unanswered(),
            has_responded: self.keys.has_responded(),
            may_drop_keys: may_drop_keys && game.last_confirmed_board.is_none(),
            is_configured_to_drop_keys: is_said_to_drop_keys,
            page,
        })
    }

    /// Waits a little for the evidence that a key lacks. While the arrows have only failed, it
    /// notes which of W, A, S and D the user holds down.
    fn idle<D: Desktop + ?Sized>(
        &mut self,
        follower: &mut GameFollower<D>,
        denial: PermitDenial,
    ) -> Result<()> {
        follower.report_denial(denial)?;
        let is_deaf = !self.is_attended
            && denial == PermitDenial::Pause(PauseReason::NeverAnswered)
            && follower.reporter.paused_for(follower.now())
                >= follower.settings.patience * timing::UNRESPONSIVE_PATIENCE_FACTOR;
        ensure!(
            !is_deaf,
            "the game does not respond to keys; check that they move its tiles when you press them, and that it is \
             not a picture of a game. If it takes W, A, S and D, set `keys = \"wasd\"` under [game]"
        );
        if !self.keys.may_need_wasd() || self.keys.unanswered().is_none() {
            return follower.driver.wait(timing::CONSENT_INTERVAL);
        }
        let end = follower.now() + timing::CONSENT_INTERVAL;
        while follower.now() < end {
            for direction in Direction::ALL {
                if follower.driver.is_letter_down(KeySet::letter(direction))? {
                    self.user_wasd_direction = Some(direction);
                }
            }
            follower.driver.wait(timing::FAST_FRAME_INTERVAL)?;
        }
        Ok(())
    }

    /// Presses the turn's key and any that turbo adds, and follows them. `None` if nothing came of them.
    fn send_move<D: Desktop + ?Sized>(
        &mut self,
        follower: &mut GameFollower<D>,
        game: &mut GameState,
        turn: &Turn,
        permit: MovePermit,
    ) -> Result<Option<TurnOutcome>> {
        let before = game.board();
        let bears_bursts = follower.limiter.pace() == Pace::Turbo
            && !follower.limiter.needs_verification()
            && !follower.driver.is_board_text();
        let may_burst = bears_bursts
            && self.keys.accepts_bursts()
            && follower.page.is_undisturbed()
            && !game.is_at_win();
        let is_repeat = game.pending.is_some();
        follower.driver.check_cancelled()?;
        match permit {
            MovePermit::Key(permit) => follower.driver.press(permit)?,
            MovePermit::Drag(permit) => follower.driver.drag(permit)?,
        }
        let now = follower.now();
        follower.pause_control.note_key();
        self.keys.note_press(now);
        follower.page.note_key();
        game.note_key(turn.best, now, self.keys.drops_keys());
        follower.reporter.resume();
        self.unrecorded
            .push(game.record_entry(turn.best, Some(turn), now));
        if follower.has_seen_move() {
            self.record_keys(follower)?;
        }

        let mut burst = MoveBurst::new(before, turn.best);
        if may_burst {
            self.send_blind_moves(follower, game, &mut burst)?;
        }
        let sent_at = follower.now();
        let keys = game.pending_directions().len();
        let hurries = !is_repeat && self.can_detect_early(follower, game, burst.distribution());
        self.ponder_until_first_capture(follower, game, burst.distribution(), hurries)?;
        let timeout = sent_at + follower.timing.response_timeout();
        let watched = if hurries && follower.detect_early_move(game)? {
            MoveResponse::Moved
        } else {
            let expect = |game: &GameState| WatchExpectation {
                unchanged_for: timing::MISMATCH_DEBOUNCE,
                ..game.expect_board_from(timeout)
            };
            self.watch(follower, game, expect)?
        };
        let is_whole = game.tracker.moves >= turn.moves + keys as u64;
        if keys > 1 {
            self.keys
                .note_burst(is_whole)
                .into_iter()
                .for_each(|notice| follower.notify(notice));
        }
        Ok(match watched {
            MoveResponse::Unchanged => {
                let is_hurt = BoardDistribution::after_move(before, turn.best).is_risky_to_repeat(
                    turn.best,
                    &mut *self.strategy,
                    follower.spawns.odds(),
                    MAX_REPEAT_RISK,
                );
                self.keys.note_unanswered(keys == 1 && !is_hurt);
                follower.page.discard_unconfirmed();
                None
            }
            MoveResponse::Moved => {
                // A game's last move may be taken from a frame that is long past.
                if !self.keys.has_responded()
                    && !game.board().is_game_over()
                    && let Some(picture) = follower.capture_window_if_focused(game)?
                {
                    follower.page.note_first_response(picture);
                }
                self.keys
                    .note_response()
                    .into_iter()
                    .for_each(|notice| follower.notify(notice));
                follower.page.note_response();
                Some(TurnOutcome::BoardChanged)
            }
            MoveResponse::Other(progress) => {
                self.keys.clear_unanswered();
                // The rest of a burst may have gone anywhere.
                if keys > 1 && !is_whole && matches!(progress, TurnOutcome::BoardChanged) {
                    self.keys.note_unanswered(true);
                }
                Some(progress)
            }
        })
    }

    /// Whether what the keys so far may have made can be read before it is still. A tile never
    /// seen before must be learned from a still picture.
    fn can_detect_early<D: ?Sized>(
        &self,
        follower: &GameFollower<D>,
        game: &GameState,
        unseen: &BoardDistribution,
    ) -> bool {
        follower.limiter.pace() != Pace::Careful
            && self.keys.is_warmed_up()
            && game.tracker.certain_board().is_some()
            && !unseen.may_contain(|tile| !game.tracker.palette().knows(tile))
    }

    /// In turbo, follows the turn's key with those that need no look.
    fn send_blind_moves<D: Desktop + ?Sized>(
        &mut self,
        follower: &mut GameFollower<D>,
        game: &mut GameState,
        burst: &mut MoveBurst,
    ) -> Result<()> {
        let Some(policy) = BurstPolicy::for_settings(&follower.settings) else {
            return Ok(());
        };
        loop {
            let moves = game.tracker.moves + game.pending_directions().len() as u64;
            if self.limits.max_moves.is_some_and(|most| moves >= most)
                || !self.can_detect_early(follower, game, burst.distribution())
            {
                return Ok(());
            }
            let Some(next) = burst.extend(policy, &mut *self.strategy, follower.spawns.odds())
            else {
                return Ok(());
            };
            // A request to stop only ends the burst: the keys before it must still be followed, for the summary.
            if follower.driver.poll_cancelled()? {
                return Ok(());
            }
            let evidence = self.key_evidence(
                follower,
                game,
                BoardFreshness::Predicted,
                PageState::Unknown,
            )?;
            let Ok(permit) = consent::permit_move_key(self.keys.key(next), evidence) else {
                return Ok(());
            };
            follower.driver.press(permit)?;
            let now = follower.now();
            game.note_blind_key(next, now);
            follower
                .reporter
                .observer
                .on_move(game.record_entry(next, None, now))?;
        }
    }

    /// Uses the time in which a key has nothing to show yet: thinks ahead, and now and then takes
    /// a picture of the page.
    fn ponder_until_first_capture<D: Desktop + ?Sized>(
        &mut self,
        follower: &mut GameFollower<D>,
        game: &GameState,
        unseen: &BoardDistribution,
        hurries: bool,
    ) -> Result<()> {
        let lead = if hurries {
            follower.timing.early_detection_delay()
        } else {
            follower.timing.first_capture_delay()
        };
        let first_look = follower.now() + lead;
        // A burst must know of a new field before it starts, since all its keys would go there.
        let needs_every_page =
            BurstPolicy::for_settings(&follower.settings).is_some() || !self.keys.is_warmed_up();
        let least_interval = if needs_every_page {
            Duration::ZERO
        } else {
            timing::PAGE_CAPTURE_INTERVAL
        };
        let is_page_due = first_look
            >= follower.page.last_capture_at()
                + least_interval.max(self.page_capture_time * PAGE_CAPTURE_TIME_DIVISOR);
        let free_until = if is_page_due {
            first_look.saturating_sub(self.page_capture_time)
        } else {
            first_look
        };
        self.pondered.clear();
        // After a burst there are too many boards for thinking ahead to pay.
        if hurries && game.pending_directions().len() == 1 {
            for (board, _) in unseen.boards(follower.spawns.odds()) {
                if follower.now() >= free_until {
                    break;
                }
                self.pondered.push((board, self.strategy.analyse(board)));
            }
        }
        follower.driver.sleep_until(free_until);
        if is_page_due {
            let began = follower.now();
            if let Some(picture) = follower.capture_window_if_focused(game)? {
                follower.page.note_capture(picture);
            }
            self.page_capture_time = follower.now() - began;
        }
        follower.driver.sleep_until(first_look);
        Ok(())
    }
}

/// Leave to make one move.
enum MovePermit {
    Key(KeyPermit),
    Drag(DragPermit),
}

/// How a watch ended, once win screens have been dealt with.
enum MoveResponse {
    Unchanged,
    /// The pending keys did what was expected.
    Moved,
    Other(TurnOutcome),
}
