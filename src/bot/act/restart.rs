//! Starts a new game in place of the one that this run has just finished. Straight, blocking code.

use std::time::Duration;

use anyhow::Result;

use super::click::{AttemptOutcome, click, has_board_changed};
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
            consent::{self, BoardFreshness, ClickTarget, MAX_ABANDONED_CLICKS, RestartClickKind},
            driver::DesktopDriver,
        },
        timing,
    },
    desktop::{Desktop, FocusState, Key},
    track::BoardTracker,
};

/// In the order in which they are tried.
const RESTART_METHODS: [RestartMethod; 4] = [
    RestartMethod::Click(RestartClickKind::ConfiguredPoint),
    RestartMethod::Click(RestartClickKind::ScreenButton),
    RestartMethod::Key,
    RestartMethod::Click(RestartClickKind::PageButton),
];
/// Each method, a message to close, and a question to answer.
const MAX_ACTIONS: usize = RESTART_METHODS.len() + 2;

/// Gives the new game, once the bot or the user has started it.
pub fn restart<D: Desktop + ?Sized>(
    driver: &mut DesktopDriver<D>,
    user: &mut UserChannel,
    follower: &mut GameFollower,
    finished: &mut GameState,
) -> Result<BoardTracker> {
    let has_screen_coming = finished.board().is_game_over() || finished.is_at_win();
    let screen_due_at = driver.now()
        + if has_screen_coming {
            timing::OVERLAY_DELAY
        } else {
            Duration::ZERO
        };
    // The last move's points may still float up from the score.
    let page_at_rest_from = driver.now() + timing::OVERLAY_FADE;
    let mut restarter = Restarter::default();
    loop {
        let sequel = follower.watch(
            driver,
            user,
            finished,
            finished.expect_board_from(Duration::ZERO),
        )?;
        if driver.now() >= page_at_rest_from
            && let Some(picture) =
                window::capture_if_focused(driver, follower.page_mut(), finished)?
        {
            follower.page_mut().update_watch(&picture);
        }
        match sequel {
            WatchOutcome::OtherGame(tracker) => return Ok(*tracker),
            WatchOutcome::Moved | WatchOutcome::Resynced => restarter.is_left_to_user = true,
            WatchOutcome::PointerInTheWay => driver.park_pointer()?,
            WatchOutcome::EndScreen(screen, standing)
                if screen.is_recognised() || driver.now() >= screen_due_at =>
            {
                restarter.step(driver, user, follower, finished, &screen, standing)?;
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
    Click(RestartClickKind),
    /// `restart_key`.
    Key,
}

/// A key or a click that has gone out.
struct RestartAction {
    /// `None` for the restart key.
    target: Option<ClickTarget>,
    /// What the window showed just before.
    screen: EndScreen,
    at: Duration,
}

/// Tries the key once, and each button once.
#[derive(Default)]
struct Restarter {
    actions: Vec<RestartAction>,
    abandoned_attempts: u32,
    /// The user has played on, so the game is no longer the one that was finished.
    is_left_to_user: bool,
}

impl Restarter {
    /// Whether something has come between since the last act, and may have taken what was sent.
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
            .filter_map(|act| act.target)
            .any(|earlier| earlier.is_on_same_button(target))
    }

    /// Does the next thing that suits `screen`, which has looked the same for `standing`, or else asks the user.
    fn step<D: Desktop + ?Sized>(
        &mut self,
        driver: &mut DesktopDriver<D>,
        user: &mut UserChannel,
        follower: &mut GameFollower,
        finished: &GameState,
        screen: &EndScreen,
        standing: Duration,
    ) -> Result<()> {
        if self.was_intercepted(user, follower.page().state(driver.now()), screen) {
            self.actions.clear();
        }
        if self.is_left_to_user
            || self.actions.len() >= MAX_ACTIONS
            || self.abandoned_attempts >= MAX_ABANDONED_CLICKS
        {
            return ask_for_click(driver, user, finished, follower.profile().odds());
        }
        if let Some(last) = self.actions.last() {
            let waited = driver.now() - last.at;
            let is_reply = waited.saturating_sub(standing) <= timing::REACTION_TIMEOUT;
            if let Some(target) =
                consent::confirmation_target(screen, standing, &last.screen).filter(|_| is_reply)
            {
                return self.click(driver, user, follower, target, screen);
            }
            if waited < timing::REACTION_TIMEOUT {
                return Ok(());
            }
        }
        // With the user's word, a screen that is not known needs longer.
        let is_settling = standing
            < if screen.is_recognised() {
                timing::OVERLAY_FADE
            } else {
                timing::OVERLAY_DELAY
            };
        let board = driver.board_bounds()?;
        for method in RESTART_METHODS {
            match method {
                RestartMethod::Click(way) => {
                    let target =
                        consent::restart_target(way, screen, standing, user.settings(), board);
                    if let Some(target) = target.filter(|&target| !self.has_clicked(target)) {
                        return self.click(driver, user, follower, target, screen);
                    }
                }
                RestartMethod::Key if is_settling && screen.is_recognised() => return Ok(()),
                RestartMethod::Key => {
                    if let Some(key) = self.untried_key(driver, user, follower, screen) {
                        return self.press(driver, user, follower, key, screen);
                    }
                }
            }
        }
        match screen.is_obstructed() {
            _ if is_settling => Ok(()),
            true => user.pause(PauseReason::Hidden, driver.now()),
            false => ask_for_click(driver, user, finished, follower.profile().odds()),
        }
    }

    /// A user who has said where to click gets no key. Nor does a page that shows something new, which could take it.
    fn untried_key<D: Desktop + ?Sized>(
        &self,
        driver: &DesktopDriver<D>,
        user: &UserChannel,
        follower: &GameFollower,
        screen: &EndScreen,
    ) -> Option<Key> {
        let is_tried = self.actions.iter().any(|act| act.target.is_none());
        let is_unwanted = user.settings().restart_at.is_some()
            || follower.page().state(driver.now()) == PageState::Changed;
        consent::suitable_restart_key(screen, follower.frames().is_board_clear(), user.settings())
            .filter(|_| !is_tried && !is_unwanted)
    }

    fn click<D: Desktop + ?Sized>(
        &mut self,
        driver: &mut DesktopDriver<D>,
        user: &mut UserChannel,
        follower: &mut GameFollower,
        target: ClickTarget,
        screen: &EndScreen,
    ) -> Result<()> {
        let attempt = click(driver, user, follower.page_mut(), target, screen.window())?;
        // The user's click may have brought up a question that the bot has learned to answer.
        if attempt == AttemptOutcome::Sent && !screen.is_learned() {
            follower.forget_user_click();
        }
        self.record_attempt(user, driver.now(), attempt, Some(target), screen);
        Ok(())
    }

    fn press<D: Desktop + ?Sized>(
        &mut self,
        driver: &mut DesktopDriver<D>,
        user: &mut UserChannel,
        follower: &mut GameFollower,
        key: Key,
        screen: &EndScreen,
    ) -> Result<()> {
        let attempt = press_restart_key(driver, user, follower.frames(), follower.page(), key)?;
        if attempt == AttemptOutcome::Sent {
            follower.forget_user_click();
        }
        self.record_attempt(user, driver.now(), attempt, None, screen);
        Ok(())
    }

    fn record_attempt(
        &mut self,
        user: &mut UserChannel,
        now: Duration,
        attempt: AttemptOutcome,
        target: Option<ClickTarget>,
        screen: &EndScreen,
    ) {
        self.abandoned_attempts += u32::from(attempt == AttemptOutcome::Abandoned);
        if attempt == AttemptOutcome::Sent {
            self.actions.push(RestartAction {
                target,
                screen: screen.clone(),
                at: now,
            });
            user.resume();
        }
    }
}

fn press_restart_key<D: Desktop + ?Sized>(
    driver: &mut DesktopDriver<D>,
    user: &mut UserChannel,
    frames: &FrameReader,
    page: &PageMonitor,
    key: Key,
) -> Result<AttemptOutcome> {
    let shot = driver.capture_board()?;
    if has_board_changed(frames, &shot.frame) {
        return Ok(AttemptOutcome::Abandoned);
    }
    let board = BoardFreshness::Seen(driver.now() - shot.capture.ended);
    let page = page.state(driver.now());
    let focus = driver.focus()?.unwrap_or(FocusState::Unfocused);
    match consent::permit_restart_key(key, user.wants_pause(), focus, board, page) {
        Ok(permit) => driver.press(permit).map(|()| AttemptOutcome::Sent),
        Err(denial) => user
            .report_denial(denial, driver.now())
            .map(|()| AttemptOutcome::Blocked),
    }
}
