//! The playing role: waits until a move is permitted, and retries it until the board changes.

use std::time::Duration;

use anyhow::{Result, ensure};

use super::{
    join::{self, GameJoiner},
    permit,
    ponder::Ponderer,
    response::{self, MoveResponse},
    restart,
    send::{MoveSender, ProvisionalEntries},
};
use crate::{
    bot::{
        event::{PauseReason, SessionNotice, SessionObserver, Turn},
        follow::{
            end_screens::{EndScreenReader, ask_for_click},
            follower::GameFollower,
            user::UserChannel,
            window,
        },
        manual_play,
        observe::{game_state::GameState, keys::KeyResponseTracker},
        options::SessionOptions,
        safety::{
            consent::PermitDenial,
            driver::{DesktopDriver, OtherBoardFoundSignal},
        },
        session::{self, SessionOutcome, SessionRole, TurnOutcome},
        timing,
    },
    config::{KeySet, PlaySettings},
    desktop::{Desktop, WindowId},
    engine::search::{MoveAnalysis, Strategy},
    game::{Board, Direction},
    track::{BoardTracker, is_one_move},
    util::cancel::CancelToken,
    vision::BoardDetection,
};

/// Plays the games that `options` ask for. Fails only if it could not begin; any later failure is
/// in the outcome.
pub fn play(
    options: &SessionOptions,
    desktop: &mut dyn Desktop,
    strategy: Box<dyn Strategy>,
    observer: &mut dyn SessionObserver,
    cancel: CancelToken,
) -> Result<SessionOutcome> {
    let autopilot = Autopilot {
        ponderer: Ponderer::new(strategy),
        max_moves: options.limits.max_moves,
        is_attended: options.search_timeout.is_none(),
        joiner: GameJoiner::new(options.may_restart_at_start),
        keys: KeyResponseTracker::new(&options.settings),
        unrecorded: ProvisionalEntries::default(),
        user_wasd_direction: None,
        previous_focus: None,
    };
    session::run(options, autopilot, desktop, observer, cancel)
}

/// The role in which the bot makes the moves.
struct Autopilot {
    ponderer: Ponderer,
    max_moves: Option<u64>,
    /// A person is at the terminal, so a board that does not respond is waited for without end.
    is_attended: bool,
    joiner: GameJoiner,
    keys: KeyResponseTracker,
    unrecorded: ProvisionalEntries,
    /// The direction whose letter the user last held down during this turn.
    user_wasd_direction: Option<Direction>,
    /// The window from which the bot has taken the focus for a single step.
    previous_focus: Option<WindowId>,
}

impl<D: Desktop + ?Sized> SessionRole<D> for Autopilot {
    const SENDS_INPUT: bool = true;

    fn prepare_to_join(
        &mut self,
        driver: &mut DesktopDriver<D>,
        user: &mut UserChannel,
        follower: &mut GameFollower,
        detection: &BoardDetection,
    ) -> Result<bool> {
        self.keys.clear_unanswered();
        self.joiner.prepare(driver, user, follower, detection)
    }

    fn analyse(&mut self, board: Board) -> MoveAnalysis {
        self.ponderer.analyse(board)
    }

    fn strategy(&mut self) -> &mut dyn Strategy {
        self.ponderer.strategy()
    }

    fn apply_update(
        &mut self,
        strategy: Box<dyn Strategy>,
        old: &PlaySettings,
        new: &PlaySettings,
    ) {
        self.ponderer.set_strategy(strategy);
        if (new.input, new.keys, new.drops_keys, new.animation)
            != (old.input, old.keys, old.drops_keys, old.animation)
        {
            self.keys.reconfigure(new);
        }
    }

    fn play_turn(
        &mut self,
        driver: &mut DesktopDriver<D>,
        user: &mut UserChannel,
        follower: &mut GameFollower,
        game: &mut GameState,
        turn: &Turn,
    ) -> Result<TurnOutcome> {
        let outcome = self.make_move(driver, user, follower, game, turn);
        if let Err(error) = &outcome
            && error.is::<OtherBoardFoundSignal>()
        {
            self.unrecorded = ProvisionalEntries::default();
        }
        // The keys are recorded even if the move has failed, whose error then comes first.
        let recorded = self.unrecorded.flush(user);
        if outcome.is_ok() {
            recorded?;
        }
        outcome
    }

    fn next_game(
        &mut self,
        driver: &mut DesktopDriver<D>,
        user: &mut UserChannel,
        follower: &mut GameFollower,
        finished: &mut GameState,
    ) -> Result<BoardTracker> {
        self.keys.clear_unanswered();
        let tracker = restart::restart(driver, user, follower, finished)?;
        // The new game's page differs from the last one's. The response to its first key will
        // confirm this capture.
        follower.page_mut().discard_unconfirmed();
        if let Some(window) = window::capture(driver, 0)? {
            follower.page_mut().note_capture(window);
        }
        Ok(tracker)
    }
}

impl Autopilot {
    /// Tries to make the turn's move until the turn is over, for that or any other reason.
    fn make_move<D: Desktop + ?Sized>(
        &mut self,
        driver: &mut DesktopDriver<D>,
        user: &mut UserChannel,
        follower: &mut GameFollower,
        game: &mut GameState,
        turn: &Turn,
    ) -> Result<TurnOutcome> {
        let spacing = self.keys.ready_at().saturating_sub(driver.now());
        let delay = user.settings().delay.max(spacing);
        wait_unless_steered(driver, user, delay)?;
        loop {
            if user.poll_update() {
                return Ok(TurnOutcome::ConfigUpdated);
            }
            if user.wants_pause() {
                match self.follow_while_paused(driver, user, follower, game, turn)? {
                    Some(outcome) => return Ok(outcome),
                    None => continue,
                }
            }
            // Capturing the window is slow, so it comes first. The board's frame must be the
            // newest.
            let page = permit::poll_page_state(driver, follower, game, &self.keys)?;
            if let Some(outcome) = self.refresh_board(driver, user, follower, game)? {
                return Ok(outcome);
            }
            if user.pause_control().take_focus_request() {
                self.take_focus(driver, user, follower)?;
                continue;
            }
            self.handle_user_click(driver, follower.end_screens());
            match permit::request_move(
                driver,
                user,
                follower.frames(),
                game,
                &self.keys,
                turn.best,
                page,
            )? {
                Ok(permit) => {
                    let sender = MoveSender::new(
                        driver,
                        user,
                        follower,
                        game,
                        &mut self.keys,
                        &mut self.ponderer,
                        &mut self.unrecorded,
                    );
                    if let Some(outcome) = sender.send_and_follow(turn, permit, self.max_moves)? {
                        return Ok(outcome);
                    }
                }
                // An unrecognised win screen has taken the key.
                Err(PermitDenial::Pause(
                    PauseReason::PageChanged | PauseReason::KeysUnanswered,
                )) if game.has_just_won() => {
                    ask_for_click(driver, user, game, follower.estimates().odds())?;
                    self.idle(driver)?;
                }
                Err(denial) => {
                    self.report_denial(user, denial, driver.now())?;
                    self.idle(driver)?;
                }
            }
        }
    }

    /// Leaves the game to the user for a moment, and follows any move. `None` if there was none.
    fn follow_while_paused<D: Desktop + ?Sized>(
        &mut self,
        driver: &mut DesktopDriver<D>,
        user: &mut UserChannel,
        follower: &mut GameFollower,
        game: &mut GameState,
        turn: &Turn,
    ) -> Result<Option<TurnOutcome>> {
        if let Some(window) = self.previous_focus.take() {
            driver.restore_focus(window)?;
        }
        self.unrecorded.flush(user)?;
        user.pause(PauseReason::ByUser, driver.now())?;
        // The rest of the bot's own move would pass for one of the user's.
        if game.early_move.is_some() {
            driver.wait(timing::DEFAULT_ANIMATION)?;
        }
        // The user may do anything to the page meanwhile.
        follower.page_mut().discard_unconfirmed();
        let outcome = manual_play::follow_user_moves(driver, user, follower, game, turn)?;
        if outcome.is_some() {
            self.keys.clear_unanswered();
        }
        Ok(outcome)
    }

    /// Makes sure that the board has just been seen unchanged, and then returns `None`. If it has
    /// changed instead, returns how that ends the turn.
    fn refresh_board<D: Desktop + ?Sized>(
        &mut self,
        driver: &mut DesktopDriver<D>,
        user: &mut UserChannel,
        follower: &mut GameFollower,
        game: &mut GameState,
    ) -> Result<Option<TurnOutcome>> {
        // The other half of the allowed age is left for gathering the rest of the evidence.
        let is_fresh = driver.now() <= game.seen_at + timing::MAX_BOARD_AGE / 2;
        // A board that was accepted only after further captures is older than `seen_at` says.
        let is_held_up = driver.time_since_board_capture() > timing::MIN_STALL;
        if is_fresh && !is_held_up && !game.is_at_win() && self.keys.unanswered().is_none() {
            return Ok(None);
        }
        let before = game.board();
        let outcome = match response::watch(driver, user, follower, game, &mut self.keys, |game| {
            game.expect_move_or_unchanged_after(game.win_overlay_due_at())
        })? {
            MoveResponse::Unchanged => {
                // The search for an end screen may have taken too long for that frame to serve.
                if driver.now() > game.seen_at + timing::MAX_BOARD_AGE {
                    follower.confirm_unchanged(driver, game)?;
                }
                return Ok(None);
            }
            MoveResponse::Moved => TurnOutcome::BoardChanged,
            MoveResponse::Other(outcome) => outcome,
        };
        // A late response or a move by the user: either way, keys reach the game.
        self.keys.clear_unanswered();
        if let Some(direction) = self.user_wasd_direction.take()
            && is_one_move(before, direction, game.board())
        {
            self.keys.switch_to_wasd();
            user.notify(SessionNotice::TakesWasd);
        }
        if let Some(clicked_at) = last_click_on_board(driver)
            && driver.now() <= clicked_at + timing::SWIPE_ATTRIBUTION_WINDOW
        {
            self.keys.note_swipe();
        }
        Ok(Some(outcome))
    }

    /// Takes the focus from the terminal in which the user gave the order to play.
    fn take_focus<D: Desktop + ?Sized>(
        &mut self,
        driver: &mut DesktopDriver<D>,
        user: &mut UserChannel,
        follower: &mut GameFollower,
    ) -> Result<()> {
        let terminal = driver.active_window()?;
        if join::refocus_game(driver, user, follower)? {
            self.keys.clear_unanswered();
            self.previous_focus = terminal.filter(|_| user.pause_control().is_single_step());
        }
        Ok(())
    }

    /// Allows another key after the user has clicked the board, or a button of its win screen.
    fn handle_user_click<D: Desktop + ?Sized>(
        &mut self,
        driver: &DesktopDriver<D>,
        end_screens: &EndScreenReader,
    ) {
        let clicked_at = match driver.mouse().and_then(|mouse| mouse.last_click()) {
            Some(click) if end_screens.awaits_click_effect(driver.now()) => Some(click.time),
            _ => last_click_on_board(driver),
        };
        let may_be_in_shell = driver.is_board_text() && self.keys.has_responded();
        if let Some(clicked_at) = clicked_at
            && clicked_at > self.keys.pressed_at()
            && driver.now() >= clicked_at + timing::MAX_SWIPE_DURATION
            && !may_be_in_shell
        {
            self.keys.clear_unanswered();
        }
    }

    /// Reports `denial`. In an unattended run, fails if the game has ignored its keys for too long.
    fn report_denial(
        &self,
        user: &mut UserChannel,
        denial: PermitDenial,
        now: Duration,
    ) -> Result<()> {
        user.report_denial(denial, now)?;
        let is_unresponsive = !self.is_attended
            && denial == PermitDenial::Pause(PauseReason::NeverAnswered)
            && user.paused_for(now)
                >= user.settings().patience * timing::UNRESPONSIVE_PATIENCE_FACTOR;
        ensure!(
            !is_unresponsive,
            "the game does not respond to keys; check that they move its tiles when you press \
             them, and that it is not a picture of a game. If it takes W, A, S and D, set `keys = \
             \"wasd\"` under [game]"
        );
        Ok(())
    }

    /// Waits a little before the next request for a permit. While no arrow key has had a response,
    /// it notes which of W, A, S and D the user holds down.
    fn idle<D: Desktop + ?Sized>(&mut self, driver: &mut DesktopDriver<D>) -> Result<()> {
        if !self.keys.may_need_wasd() || self.keys.unanswered().is_none() {
            return driver.wait(timing::CONSENT_INTERVAL);
        }
        let end = driver.now() + timing::CONSENT_INTERVAL;
        while driver.now() < end {
            for direction in Direction::ALL {
                if driver.is_letter_down(KeySet::letter(direction))? {
                    self.user_wasd_direction = Some(direction);
                }
            }
            driver.wait(timing::FAST_FRAME_INTERVAL)?;
        }
        Ok(())
    }
}

/// Sleeps for `duration`, or until the user pauses the bot or changes its settings. Fails if they
/// ask it to stop.
fn wait_unless_steered<D: Desktop + ?Sized>(
    driver: &mut DesktopDriver<D>,
    user: &mut UserChannel,
    duration: Duration,
) -> Result<()> {
    let end = driver.now() + duration;
    driver.check_cancelled()?;
    while driver.now() < end && !user.wants_pause() && !user.poll_update() {
        driver.wait(
            end.saturating_sub(driver.now())
                .min(timing::CANCEL_POLL_INTERVAL),
        )?;
    }
    Ok(())
}

/// The time of the user's last click, if that was on the board.
fn last_click_on_board<D: Desktop + ?Sized>(driver: &DesktopDriver<D>) -> Option<Duration> {
    let click = driver.mouse()?.last_click()?;
    driver
        .board_rect()?
        .contains(click.position)
        .then_some(click.time)
}
