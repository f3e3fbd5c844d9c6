//! Starts a new game in place of the one that this run has just finished. Straight, blocking code.

use std::time::Duration;

use anyhow::Result;

use super::click::{AttemptOutcome, click, has_board_changed};
use crate::{
    bot::{
        event::PauseReason,
        follow::follower::{GameFollower, WatchOutcome},
        observe::{end_screen::EndScreen, game_state::GameState, page::PageState},
        safety::consent::{
            self, BoardFreshness, ClickTarget, MAX_ABANDONED_CLICKS, RestartClickKind,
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
    follower: &mut GameFollower<D>,
    finished: &mut GameState,
) -> Result<BoardTracker> {
    let has_screen_coming = finished.board().is_game_over() || finished.is_at_win();
    let screen_due_at = follower.now()
        + if has_screen_coming {
            timing::OVERLAY_DELAY
        } else {
            Duration::ZERO
        };
    // The last move's points may still float up from the score.
    let page_at_rest_from = follower.now() + timing::OVERLAY_FADE;
    let mut restarter = Restarter::default();
    loop {
        let sequel = follower.watch(finished, finished.expect_board_from(Duration::ZERO))?;
        if follower.now() >= page_at_rest_from
            && let Some(picture) = follower.capture_window_if_focused(finished)?
        {
            follower.page.update_watch(&picture);
        }
        match sequel {
            WatchOutcome::OtherGame(tracker) => return Ok(*tracker),
            WatchOutcome::Moved | WatchOutcome::Resynced => restarter.is_left_to_user = true,
            WatchOutcome::PointerInTheWay => follower.driver.park_pointer()?,
            WatchOutcome::EndScreen(screen, standing)
                if screen.is_recognised() || follower.now() >= screen_due_at =>
            {
                restarter.step(follower, finished, &screen, standing)?;
            }
            WatchOutcome::EndScreen(..) => {}
            // The board is in sight, but the window lacks the focus or its tabs have changed.
            WatchOutcome::Unchanged => {
                follower.pause_checking_focus(PauseReason::AwaitingNewGame)?
            }
        }
        follower.driver.wait(timing::CONSENT_INTERVAL)?;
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
    fn was_intercepted<D: Desktop + ?Sized>(
        &self,
        follower: &GameFollower<D>,
        screen: &EndScreen,
    ) -> bool {
        let Some(last) = self.actions.last() else {
            return false;
        };
        let has_paused = follower
            .reporter
            .reason()
            .is_some_and(|reason| !matches!(reason, PauseReason::UnknownRestartButton { .. }));
        let has_page_changed = matches!(
            follower.page.state(follower.now()),
            PageState::Changed | PageState::ToolbarChanged
        );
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
        follower: &mut GameFollower<D>,
        finished: &GameState,
        screen: &EndScreen,
        standing: Duration,
    ) -> Result<()> {
        if self.was_intercepted(follower, screen) {
            self.actions.clear();
        }
        if self.is_left_to_user
            || self.actions.len() >= MAX_ACTIONS
            || self.abandoned_attempts >= MAX_ABANDONED_CLICKS
        {
            return follower.ask_for_click(finished);
        }
        if let Some(last) = self.actions.last() {
            let waited = follower.now() - last.at;
            let is_reply = waited.saturating_sub(standing) <= timing::REACTION_TIMEOUT;
            if let Some(target) =
                consent::confirmation_target(screen, standing, &last.screen).filter(|_| is_reply)
            {
                return self.click(follower, target, screen);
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
        let board = follower.driver.board_bounds()?;
        for method in RESTART_METHODS {
            match method {
                RestartMethod::Click(way) => {
                    let target =
                        consent::restart_target(way, screen, standing, &follower.settings, board);
                    if let Some(target) = target.filter(|&target| !self.has_clicked(target)) {
                        return self.click(follower, target, screen);
                    }
                }
                RestartMethod::Key if is_settling && screen.is_recognised() => return Ok(()),
                RestartMethod::Key => {
                    if let Some(key) = self.untried_key(follower, screen) {
                        return self.press(follower, key, screen);
                    }
                }
            }
        }
        match screen.is_obstructed() {
            _ if is_settling => Ok(()),
            true => follower.pause(PauseReason::Hidden),
            false => follower.ask_for_click(finished),
        }
    }

    /// A user who has said where to click gets no key. Nor does a page that shows something new, which could take it.
    fn untried_key<D: Desktop + ?Sized>(
        &self,
        follower: &GameFollower<D>,
        screen: &EndScreen,
    ) -> Option<Key> {
        let is_tried = self.actions.iter().any(|act| act.target.is_none());
        let is_unwanted = follower.settings.restart_at.is_some()
            || follower.page.state(follower.now()) == PageState::Changed;
        consent::suitable_restart_key(screen, follower.is_board_clear(), &follower.settings)
            .filter(|_| !is_tried && !is_unwanted)
    }

    fn click<D: Desktop + ?Sized>(
        &mut self,
        follower: &mut GameFollower<D>,
        target: ClickTarget,
        screen: &EndScreen,
    ) -> Result<()> {
        let attempt = click(follower, target, screen.window())?;
        // The user's click may have brought up a question that the bot has learned to answer.
        if attempt == AttemptOutcome::Sent && !screen.is_learned() {
            follower.learner.forget_click();
        }
        self.record_attempt(follower, attempt, Some(target), screen);
        Ok(())
    }

    fn press<D: Desktop + ?Sized>(
        &mut self,
        follower: &mut GameFollower<D>,
        key: Key,
        screen: &EndScreen,
    ) -> Result<()> {
        let attempt = press_restart_key(follower, key)?;
        if attempt == AttemptOutcome::Sent {
            follower.learner.forget_click();
        }
        self.record_attempt(follower, attempt, None, screen);
        Ok(())
    }

    fn record_attempt<D: Desktop + ?Sized>(
        &mut self,
        follower: &mut GameFollower<D>,
        attempt: AttemptOutcome,
        target: Option<ClickTarget>,
        screen: &EndScreen,
    ) {
        self.abandoned_attempts += u32::from(attempt == AttemptOutcome::Abandoned);
        if attempt == AttemptOutcome::Sent {
            self.actions.push(RestartAction {
                target,
                screen: screen.clone(),
                at: follower.now(),
            });
            follower.reporter.resume();
        }
    }
}

fn press_restart_key<D: Desktop + ?Sized>(
    follower: &mut GameFollower<D>,
    key: Key,
) -> Result<AttemptOutcome> {
    let shot = follower.driver.capture_board()?;
    if follower
        .frames
        .latest()
        .is_none_or(|judged| has_board_changed(&judged.frame, &shot.frame))
    {
        return Ok(AttemptOutcome::Abandoned);
    }
    let board = BoardFreshness::Seen(follower.now() - shot.capture.ended);
    let page = follower.page.state(follower.now());
    let focus = follower.driver.focus()?.unwrap_or(FocusState::Unfocused);
    match consent::permit_restart_key(key, follower.pause_control.is_paused(), focus, board, page) {
        Ok(permit) => follower.driver.press(permit).map(|()| AttemptOutcome::Sent),
        Err(denial) => follower
            .report_denial(denial)
            .map(|()| AttemptOutcome::Blocked),
    }
}
