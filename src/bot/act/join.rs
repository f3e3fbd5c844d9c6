//! Gets into a game, gives it the focus, and continues after its win. Each function blocks until it
//! is done.

use std::time::Duration;

use anyhow::Result;

use super::click::{ClickAttemptOutcome, click, has_board_changed};
use crate::{
    bot::{
        event::{PauseReason, SessionNotice},
        follow::{end_screens::ask_for_click, follower::GameFollower, user::UserChannel, window},
        observe::{end_screen::EndScreen, game_state::GameState, overlay::OverlaySigns},
        safety::{
            consent::{self, MAX_ABANDONED_CLICKS, MAX_CLICKS, RestartClickSource},
            driver::DesktopDriver,
        },
        timing::{self, Debounced},
    },
    config::EndScreenKind,
    desktop::{Desktop, FocusState},
    vision::{BoardDetection, BoardReading},
};

/// The clicks that may restart a game that is over from the start, in order of preference.
const STARTUP_RESTART_CLICKS: [RestartClickSource; 3] = [
    RestartClickSource::ScreenButton,
    RestartClickSource::ConfiguredPoint,
    RestartClickSource::PageButton,
];

/// Prepares the first game of a run for play.
pub struct GameJoiner {
    /// Whether a game that is over may be restarted.
    may_restart: bool,
    /// Whether an end screen that was there from the start has been clicked. It gets only one
    /// click: if it stays, it may be only a picture of a game.
    has_clicked: bool,
}

impl GameJoiner {
    pub fn new(may_restart: bool) -> Self {
        Self {
            may_restart,
            has_clicked: false,
        }
    }

    /// Gives the detected game the focus, or clicks away its end screen. Returns whether its board
    /// is playable and has no button on it.
    pub fn prepare<D: Desktop + ?Sized>(
        &mut self,
        driver: &mut DesktopDriver<D>,
        user: &mut UserChannel,
        follower: &mut GameFollower,
        detection: &BoardDetection,
    ) -> Result<bool> {
        let Some(found) = detection.detected_grid() else {
            return Ok(false);
        };
        let shot = driver.capture_board()?;
        if detection.is_playable() && !OverlaySigns::detect(&shot.frame, &shot.grid).has_buttons {
            take_focus(driver)?;
            return Ok(true);
        }
        if !self.has_clicked {
            self.clear_end_screen(driver, user, follower, &found.reading)?;
        }
        Ok(false)
    }

    /// Clicks the button that continues or restarts, if an end screen reads the same twice.
    /// `reading` is of the board under it.
    fn clear_end_screen<D: Desktop + ?Sized>(
        &mut self,
        driver: &mut DesktopDriver<D>,
        user: &mut UserChannel,
        follower: &mut GameFollower,
        reading: &BoardReading,
    ) -> Result<()> {
        let is_wanted =
            |screen: &EndScreen| screen.kind() == EndScreenKind::Win || self.may_restart;
        let Some(first) = follower
            .end_screens()
            .read_at_startup(driver, reading)?
            .filter(is_wanted)
        else {
            return Ok(());
        };
        take_focus(driver)?;
        driver.wait(timing::OVERLAY_FADE)?;
        let Some(screen) = follower
            .end_screens()
            .read_at_startup(driver, reading)?
            .filter(|screen| *screen == first)
        else {
            return Ok(());
        };
        let board = driver.board_bounds()?;
        let target = match screen.kind() {
            EndScreenKind::Win => {
                consent::continue_target(&screen, timing::OVERLAY_FADE, user.settings(), board)
                    .ok()
                    .flatten()
            }
            EndScreenKind::Loss | EndScreenKind::Limit => {
                STARTUP_RESTART_CLICKS.into_iter().find_map(|kind| {
                    consent::restart_target(
                        kind,
                        &screen,
                        timing::OVERLAY_FADE,
                        user.settings(),
                        board,
                    )
                })
            }
        };
        let Some(target) = target else { return Ok(()) };
        self.has_clicked = click(driver, user, follower.page_mut(), target, screen.window())?
            == ClickAttemptOutcome::Sent;
        if self.has_clicked && screen.kind() == EndScreenKind::Win {
            user.notify(SessionNotice::ContinuingAfterWin);
        }
        driver.wait(timing::OVERLAY_FADE)
    }
}

/// Chooses the board's window and asks for its focus, unless that has been done. It makes no click,
/// since the board may be only a picture.
fn take_focus<D: Desktop + ?Sized>(driver: &mut DesktopDriver<D>) -> Result<()> {
    if driver.has_window() {
        return Ok(());
    }
    driver.choose_window()?;
    driver.request_focus()
}

/// Hands the focus from the user's terminal back to a game that has just been seen. Where the
/// desktop cannot do that, it clicks the board, if that has made a move and consent allows. Returns
/// whether the game has gained the focus.
pub fn refocus_game<D: Desktop + ?Sized>(
    driver: &mut DesktopDriver<D>,
    user: &mut UserChannel,
    follower: &mut GameFollower,
) -> Result<bool> {
    if driver.focus()? == Some(FocusState::Focused) || !follower.frames().is_board_clear() {
        return Ok(false);
    }
    driver.request_focus()?;
    let mut has_focus = driver.focus()? == Some(FocusState::Focused);
    if !has_focus
        && follower.has_seen_move()
        && let Some(window) = window::capture(driver, 0)?
    {
        let shot = driver.capture_board()?;
        let target = consent::focus_target(driver.board_bounds()?);
        has_focus = !has_board_changed(follower.frames(), &shot.frame)
            && click(driver, user, follower.page_mut(), target, &window)?
                == ClickAttemptOutcome::Sent;
    }
    driver.wait(timing::CONSENT_INTERVAL)?;
    Ok(has_focus)
}

/// Clicks through the game's win screen, which has looked the same for `stable_for`, if consent
/// allows. Returns whether it did.
pub fn continue_after_win<D: Desktop + ?Sized>(
    driver: &mut DesktopDriver<D>,
    user: &mut UserChannel,
    follower: &mut GameFollower,
    game: &mut GameState,
    screen: &EndScreen,
    stable_for: Duration,
) -> Result<bool> {
    let board = driver.board_bounds()?;
    let is_ignored =
        game.continue_clicks >= MAX_CLICKS || game.abandoned_clicks >= MAX_ABANDONED_CLICKS;
    match consent::continue_target(screen, stable_for, user.settings(), board) {
        Ok(Some(_)) if is_ignored => {
            user.pause(PauseReason::ContinueButtonIgnored, driver.now())?
        }
        Ok(Some(target)) => {
            match click(driver, user, follower.page_mut(), target, screen.window())? {
                ClickAttemptOutcome::Blocked => {}
                ClickAttemptOutcome::Abandoned => {
                    game.abandoned_clicks += 1;
                    game.end_screen = Debounced::default();
                }
                ClickAttemptOutcome::Sent => {
                    let is_repeat = game.note_continue_click(target.point());
                    follower.forget_user_click();
                    if !is_repeat {
                        user.notify(SessionNotice::ContinuingAfterWin);
                    }
                    driver
                        .wait(timing::OVERLAY_FADE + follower.estimates().latency().frame_lag())?;
                    return Ok(true);
                }
            }
        }
        Ok(None) => ask_for_click(driver, user, game, follower.estimates().odds())?,
        Err(denial) => user.report_denial(denial, driver.now())?,
    }
    driver.wait(timing::CONSENT_INTERVAL)?;
    Ok(false)
}
