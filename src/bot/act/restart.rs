//! Starts a new game in place of the one that this run has just finished. It blocks until then.

use std::time::Duration;

use anyhow::Result;

use super::click::{ClickAttemptOutcome, click, has_board_changed};
use crate::{
    bot::{
        event::PauseReason,
        follow::{
            end_screens::ask_for_click, follower::GameFollower, frames::FrameReader,
            outcome::WatchOutcome, user::UserChannel, window,
        },
        observe::{
            end_screen::EndScreen,
            game_state::GameState,
            page::{PageMonitor, PageState},
        },
        safety::{
            consent::{
                self, BoardFreshness, ClickTarget, MAX_ABANDONED_CLICKS, RestartClickSource,
            },
            driver::DesktopDriver,
        },
        timing,
    },
    desktop::{Desktop, FocusState, Key},
    track::BoardTracker,
};

/// The ways to restart, in the order in which they are tried.
const RESTART_METHODS: [RestartMethod; 4] = [
    RestartMethod::Click(RestartClickSource::ConfiguredPoint),
    RestartMethod::Click(RestartClickSource::ScreenButton),
    RestartMethod::Key,
    RestartMethod::Click(RestartClickSource::PageButton),
];
/// The most keys and clicks before the user is asked: one for each method, one to close a message,
/// and one to confirm.
const MAX_ACTIONS: usize = RESTART_METHODS.len() + 2;

/// Returns the tracker of the new game, once the bot or the user has started it.
pub fn restart<D: Desktop + ?Sized>(
    driver: &mut DesktopDriver<D>,
    user: &mut UserChannel,
    follower: &mut GameFollower,
    finished: &mut GameState,
) -> Result<BoardTracker> {
    let screen_due_at = if finished.board().is_game_over() || finished.is_at_win() {
        driver.now() + timing::OVERLAY_DELAY
    } else {
        driver.now()
    };
    // The last move's points may still float up from the score.
    let page_settles_at = driver.now() + timing::OVERLAY_FADE;
    let mut restarter = Restarter::default();
    loop {
        let outcome = follower.watch(
            driver,
            user,
            finished,
            finished.expect_move_or_unchanged_after(Duration::ZERO),
        )?;
        if driver.now() >= page_settles_at
            && let Some(window) = window::capture_if_focused(driver, follower.page_mut(), finished)?
        {
            follower.page_mut().update_watch(&window);
        }
        match outcome {
            WatchOutcome::OtherGame(tracker) => return Ok(*tracker),
            WatchOutcome::Moved | WatchOutcome::Resynced => restarter.is_left_to_user = true,
            WatchOutcome::PointerInTheWay => driver.park_pointer()?,
            WatchOutcome::EndScreen(screen, stable_for)
                if screen.is_recognised() || driver.now() >= screen_due_at =>
            {
                restarter.step(driver, user, follower, finished, &screen, stable_for)?;
            }
            WatchOutcome::EndScreen(..) => {}
            // The board is in sight, but the window lacks the focus or its tabs have changed.
            WatchOutcome::Unchanged => {
                window::pause_checking_focus(driver, user, PauseReason::AwaitingNewGame)?
            }
        }
        driver.wait(timing::CONSENT_INTERVAL)?;
    }
}

/// A way to start a new game.
#[derive(Clone, Copy, PartialEq)]
enum RestartMethod {
    Click(RestartClickSource),
    /// The configured `restart_key`.
    Key,
}

/// What to do next about an end screen.
enum NextRestartStep {
    Click(ClickTarget),
    Press(Key),
    /// The screen may still be changing, or the last action may yet take effect.
    Wait,
    /// Something covers the screen, which the user must remove.
    ReportHidden,
    /// The bot has nothing left to try.
    AskUser,
}

/// A key or a click that has been sent.
struct RestartAction {
    /// `None` for the restart key.
    target: Option<ClickTarget>,
    /// What the window showed just before.
    screen: EndScreen,
    at: Duration,
}

/// The attempts at one restart. The key and each button are tried once.
#[derive(Default)]
struct Restarter {
    actions: Vec<RestartAction>,
    /// Attempts that a change of the screen cut short.
    abandoned_attempts: u32,
    /// The user has played on, so the game is no longer the one that was finished.
    is_left_to_user: bool,
}

impl Restarter {
    /// Whether something else may have taken the last key or click, so that all are worth trying
    /// again.
    fn was_intercepted(&self, user: &UserChannel, page: PageState, screen: &EndScreen) -> bool {
        let Some(last) = self.actions.last() else {
            return false;
        };
        let has_paused = user
            .pause_reason()
            .is_some_and(|reason| !matches!(reason, PauseReason::UnknownRestartButton { .. }));
        let has_page_changed = matches!(page, PageState::Changed | PageState::ToolbarChanged);
        has_paused || last.target.is_none() && has_page_changed && *screen == last.screen
    }

    fn has_clicked(&self, target: ClickTarget) -> bool {
        self.actions
            .iter()
            .filter_map(|action| action.target)
            .any(|earlier| earlier.is_on_same_button(target))
    }

    /// Does the next thing that suits `screen`, which has looked the same for `stable_for`.
    fn step<D: Desktop + ?Sized>(
        &mut self,
        driver: &mut DesktopDriver<D>,
        user: &mut UserChannel,
        follower: &mut GameFollower,
        finished: &GameState,
        screen: &EndScreen,
        stable_for: Duration,
    ) -> Result<()> {
        if self.was_intercepted(user, follower.page().state(driver.now()), screen) {
            self.actions.clear();
        }
        let (outcome, target) = match self
            .choose_step(driver, user, follower, screen, stable_for)?
        {
            NextRestartStep::Click(target) => (
                click(driver, user, follower.page_mut(), target, screen.window())?,
                Some(target),
            ),
            NextRestartStep::Press(key) => (
                press_restart_key(driver, user, follower.frames(), follower.page(), key)?,
                None,
            ),
            NextRestartStep::Wait => return Ok(()),
            NextRestartStep::ReportHidden => return user.pause(PauseReason::Hidden, driver.now()),
            NextRestartStep::AskUser => {
                return ask_for_click(driver, user, finished, follower.estimates().odds());
            }
        };
        match outcome {
            ClickAttemptOutcome::Blocked => {}
            ClickAttemptOutcome::Abandoned => self.abandoned_attempts += 1,
            ClickAttemptOutcome::Sent => {
                // The user's click still counts if it may have brought up a question that the bot
                // has learned to answer.
                if target.is_none() || !screen.is_learned() {
                    follower.forget_user_click();
                }
                self.actions.push(RestartAction {
                    target,
                    screen: screen.clone(),
                    at: driver.now(),
                });
                user.report_resumed();
            }
        }
        Ok(())
    }

    /// Confirms the last action if `screen` asks for that, and otherwise picks the first untried
    /// method that suits it.
    fn choose_step<D: Desktop + ?Sized>(
        &self,
        driver: &DesktopDriver<D>,
        user: &UserChannel,
        follower: &GameFollower,
        screen: &EndScreen,
        stable_for: Duration,
    ) -> Result<NextRestartStep> {
        if self.is_left_to_user
            || self.actions.len() >= MAX_ACTIONS
            || self.abandoned_attempts >= MAX_ABANDONED_CLICKS
        {
            return Ok(NextRestartStep::AskUser);
        }
        if let Some(last) = self.actions.last() {
            let waited = driver.now() - last.at;
            let is_reply = waited.saturating_sub(stable_for) <= timing::REACTION_TIMEOUT;
            if is_reply
                && let Some(target) = consent::confirmation_target(screen, stable_for, &last.screen)
            {
                return Ok(NextRestartStep::Click(target));
            }
            if waited < timing::REACTION_TIMEOUT {
                return Ok(NextRestartStep::Wait);
            }
        }
        let is_settling = !consent::may_click_on(screen, stable_for);
        let board = driver.board_bounds()?;
        for method in RESTART_METHODS {
            match method {
                RestartMethod::Click(kind) => {
                    if let Some(target) =
                        consent::restart_target(kind, screen, stable_for, user.settings(), board)
                        && !self.has_clicked(target)
                    {
                        return Ok(NextRestartStep::Click(target));
                    }
                }
                RestartMethod::Key if is_settling && screen.is_recognised() => {
                    return Ok(NextRestartStep::Wait);
                }
                RestartMethod::Key => {
                    if let Some(key) = self.untried_key(driver, user, follower, screen) {
                        return Ok(NextRestartStep::Press(key));
                    }
                }
            }
        }
        Ok(if is_settling {
            NextRestartStep::Wait
        } else if screen.is_obstructed() {
            NextRestartStep::ReportHidden
        } else {
            NextRestartStep::AskUser
        })
    }

    /// The restart key, if it suits `screen` and has not been tried. `None` also if the config says
    /// where to click, or the page shows something new that could take the key.
    fn untried_key<D: Desktop + ?Sized>(
        &self,
        driver: &DesktopDriver<D>,
        user: &UserChannel,
        follower: &GameFollower,
        screen: &EndScreen,
    ) -> Option<Key> {
        let is_tried = self.actions.iter().any(|action| action.target.is_none());
        let is_unwanted = user.settings().restart_at.is_some()
            || follower.page().state(driver.now()) == PageState::Changed;
        consent::suitable_restart_key(screen, follower.frames().is_board_clear(), user.settings())
            .filter(|_| !is_tried && !is_unwanted)
    }
}

/// Presses `key` if the board still looks as it did in the latest frame, and consent allows.
fn press_restart_key<D: Desktop + ?Sized>(
    driver: &mut DesktopDriver<D>,
    user: &mut UserChannel,
    frames: &FrameReader,
    page: &PageMonitor,
    key: Key,
) -> Result<ClickAttemptOutcome> {
    let shot = driver.capture_board()?;
    if has_board_changed(frames, &shot.frame) {
        return Ok(ClickAttemptOutcome::Abandoned);
    }
    let board = BoardFreshness::Seen(driver.now() - shot.capture.ended);
    let page = page.state(driver.now());
    let focus = driver.focus()?.unwrap_or(FocusState::Unfocused);
    match consent::permit_restart_key(key, user.wants_pause(), focus, board, page) {
        Ok(permit) => {
            driver.press(permit)?;
            Ok(ClickAttemptOutcome::Sent)
        }
        Err(denial) => {
            user.report_denial(denial, driver.now())?;
            Ok(ClickAttemptOutcome::Blocked)
        }
    }
}
