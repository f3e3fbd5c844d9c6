//! Getting into a game, and going on after its win. Straight, blocking code.

use std::time::Duration;

use anyhow::Result;

use super::click::{AttemptOutcome, click, has_board_changed};
use crate::{
    bot::{
        event::{PauseReason, SessionNotice},
        follow::{end_screens::ask_for_click, follower::GameFollower, user::UserChannel, window},
        observe::{end_screen::EndScreen, game_state::GameState, overlay::BoardOverlay},
        safety::{
            consent::{self, MAX_ABANDONED_CLICKS, MAX_CLICKS, RestartClickKind},
            driver::DesktopDriver,
        },
        timing,
    },
    config::EndScreenKind,
    desktop::{Desktop, FocusState},
    vision::{BoardDetection, BoardReading},
};

/// The way into the first game.
pub struct GameJoiner {
    /// Whether a game that is over may be restarted.
    may_restart: bool,
    /// An end screen that is there from the start gets one click. If it stays, it may be only a picture.
    has_clicked: bool,
}

impl GameJoiner {
    pub fn new(may_restart: bool) -> Self {
        Self {
            may_restart,
            has_clicked: false,
        }
    }

    /// Gives the game of `reading` the focus, and clears its own end screen away. Says whether its board is bare.
    pub fn prepare<D: Desktop + ?Sized>(
        &mut self,
        driver: &mut DesktopDriver<D>,
        user: &mut UserChannel,
        follower: &mut GameFollower,
        reading: &BoardDetection,
    ) -> Result<bool> {
        let Some(finding) = reading.detected_grid() else {
            return Ok(false);
        };
        let shot = driver.capture_board()?;
        if reading.is_playable() && !BoardOverlay::detect(&shot.frame, &shot.grid).has_buttons {
            take_focus(driver)?;
            return Ok(true);
        }
        if !self.has_clicked {
            self.clear_end_screen(driver, user, follower, &finding.reading)?;
        }
        Ok(false)
    }

    /// `view` is of the board under it.
    fn clear_end_screen<D: Desktop + ?Sized>(
        &mut self,
        driver: &mut DesktopDriver<D>,
        user: &mut UserChannel,
        follower: &mut GameFollower,
        view: &BoardReading,
    ) -> Result<()> {
        let is_wanted =
            |screen: &EndScreen| screen.kind() == EndScreenKind::Win || self.may_restart;
        let Some(first) = follower
            .end_screens()
            .read_at_startup(driver, view)?
            .filter(is_wanted)
        else {
            return Ok(());
        };
        take_focus(driver)?;
        driver.wait(timing::OVERLAY_FADE)?;
        let Some(screen) = follower
            .end_screens()
            .read_at_startup(driver, view)?
            .filter(|screen| *screen == first)
        else {
            return Ok(());
        };
        let (settings, board) = (user.settings(), driver.board_bounds()?);
        let restart =
            |way| consent::restart_target(way, &screen, timing::OVERLAY_FADE, settings, board);
        let target = match screen.kind() {
            EndScreenKind::Win => {
                consent::continue_target(&screen, timing::OVERLAY_FADE, settings, board)
                    .ok()
                    .flatten()
            }
            EndScreenKind::Loss | EndScreenKind::Limit => [
                RestartClickKind::ScreenButton,
                RestartClickKind::ConfiguredPoint,
                RestartClickKind::PageButton,
            ]
            .into_iter()
            .find_map(restart),
        };
        let Some(target) = target else { return Ok(()) };
        self.has_clicked = click(driver, user, follower.page_mut(), target, screen.window())?
            == AttemptOutcome::Sent;
        if self.has_clicked && screen.kind() == EndScreenKind::Win {
            user.notify(SessionNotice::ContinuingAfterWin);
        }
        driver.wait(timing::OVERLAY_FADE)
    }
}

/// Asks once for the focus for the board's window. It makes no click, since the board may be only a picture.
fn take_focus<D: Desktop + ?Sized>(driver: &mut DesktopDriver<D>) -> Result<()> {
    if driver.has_window() {
        return Ok(());
    }
    driver.choose_window()?;
    driver.request_focus()
}

/// Hands the focus from the user's terminal back to a game that has just been seen. Where the desktop cannot do that,
/// it clicks the board, if that has answered keys and consent allows. Says whether the game has the focus anew.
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
        && let Some(picture) = window::capture(driver, 0)?
    {
        let shot = driver.capture_board()?;
        let target = consent::focus_target(driver.board_bounds()?);
        let is_as_seen = !has_board_changed(follower.frames(), &shot.frame);
        has_focus = is_as_seen
            && click(driver, user, follower.page_mut(), target, &picture)? == AttemptOutcome::Sent;
    }
    driver.wait(timing::CONSENT_INTERVAL)?;
    Ok(has_focus)
}

/// Clicks through the game's win screen if consent allows, and says whether it did.
pub fn continue_after_win<D: Desktop + ?Sized>(
    driver: &mut DesktopDriver<D>,
    user: &mut UserChannel,
    follower: &mut GameFollower,
    game: &mut GameState,
    screen: &EndScreen,
    standing: Duration,
) -> Result<bool> {
    let board = driver.board_bounds()?;
    let is_ignored =
        game.continue_clicks >= MAX_CLICKS || game.abandoned_clicks >= MAX_ABANDONED_CLICKS;
    let attempt = match consent::continue_target(screen, standing, user.settings(), board) {
        Ok(Some(_)) if is_ignored => user
            .pause(PauseReason::ContinueButtonIgnored, driver.now())
            .map(|()| AttemptOutcome::Blocked)?,
        Ok(Some(target)) => click(driver, user, follower.page_mut(), target, screen.window())?,
        Ok(None) => ask_for_click(driver, user, game, follower.profile().odds())
            .map(|()| AttemptOutcome::Blocked)?,
        Err(denial) => user
            .report_denial(denial, driver.now())
            .map(|()| AttemptOutcome::Blocked)?,
    };
    match attempt {
        AttemptOutcome::Blocked => {}
        AttemptOutcome::Abandoned => {
            game.abandoned_clicks += 1;
            game.end_screen = Default::default();
        }
        AttemptOutcome::Sent => {
            game.continue_clicks += 1;
            game.end_screen = Default::default();
            follower.forget_user_click();
            user.notify(SessionNotice::ContinuingAfterWin);
            driver.wait(timing::OVERLAY_FADE + follower.profile().latency().frame_lag())?;
            return Ok(true);
        }
    }
    driver.wait(timing::CONSENT_INTERVAL).map(|()| false)
}
