//! Getting into a game, and going on after its win. Straight, blocking code.

use std::time::Duration;

use anyhow::Result;

use super::click::{AttemptOutcome, click, has_board_changed};
use crate::{
    bot::{
        event::{PauseReason, SessionNotice},
        follow::follower::GameFollower,
        observe::{end_screen::EndScreen, game_state::GameState, overlay::BoardOverlay},
        safety::consent::{self, MAX_ABANDONED_CLICKS, MAX_CLICKS, RestartClickKind},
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
        follower: &mut GameFollower<D>,
        reading: &BoardDetection,
    ) -> Result<bool> {
        let Some(finding) = reading.detected_grid() else {
            return Ok(false);
        };
        let shot = follower.driver.capture_board()?;
        if reading.is_playable() && !BoardOverlay::detect(&shot.frame, &shot.grid).has_buttons {
            take_focus(follower)?;
            return Ok(true);
        }
        if !self.has_clicked {
            self.clear_end_screen(follower, &finding.reading)?;
        }
        Ok(false)
    }

    /// `view` is of the board under it.
    fn clear_end_screen<D: Desktop + ?Sized>(
        &mut self,
        follower: &mut GameFollower<D>,
        view: &BoardReading,
    ) -> Result<()> {
        let is_wanted =
            |screen: &EndScreen| screen.kind() == EndScreenKind::Win || self.may_restart;
        let Some(first) = follower.read_startup_end_screen(view)?.filter(is_wanted) else {
            return Ok(());
        };
        take_focus(follower)?;
        follower.driver.wait(timing::OVERLAY_FADE)?;
        let Some(screen) = follower
            .read_startup_end_screen(view)?
            .filter(|screen| *screen == first)
        else {
            return Ok(());
        };
        let (settings, board) = (&follower.settings, follower.driver.board_bounds()?);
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
        self.has_clicked = click(follower, target, screen.window())? == AttemptOutcome::Sent;
        if self.has_clicked && screen.kind() == EndScreenKind::Win {
            follower.notify(SessionNotice::ContinuingAfterWin);
        }
        follower.driver.wait(timing::OVERLAY_FADE)
    }
}

/// Asks once for the focus for the board's window. It makes no click, since the board may be only a picture.
fn take_focus<D: Desktop + ?Sized>(follower: &mut GameFollower<D>) -> Result<()> {
    if follower.driver.has_window() {
        return Ok(());
    }
    follower.driver.choose_window()?;
    follower.driver.request_focus()
}

/// Hands the focus from the user's terminal back to a game that has just been seen. Where the desktop cannot do that,
/// it clicks the board, if that has answered keys and consent allows. Says whether the game has the focus anew.
pub fn refocus_game<D: Desktop + ?Sized>(follower: &mut GameFollower<D>) -> Result<bool> {
    if follower.driver.focus()? == Some(FocusState::Focused) || !follower.is_board_clear() {
        return Ok(false);
    }
    follower.driver.request_focus()?;
    let mut has_focus = follower.driver.focus()? == Some(FocusState::Focused);
    if !has_focus
        && follower.has_seen_move()
        && let Some(picture) = follower.capture_window(0)?
    {
        let shot = follower.driver.capture_board()?;
        let target = consent::focus_target(follower.driver.board_bounds()?);
        let is_as_seen = follower
            .frames
            .latest()
            .is_some_and(|still| !has_board_changed(&still.frame, &shot.frame));
        has_focus = is_as_seen && click(follower, target, &picture)? == AttemptOutcome::Sent;
    }
    follower.driver.wait(timing::CONSENT_INTERVAL)?;
    Ok(has_focus)
}

/// Clicks through the game's win screen if consent allows, and says whether it did.
pub fn continue_after_win<D: Desktop + ?Sized>(
    follower: &mut GameFollower<D>,
    game: &mut GameState,
    screen: &EndScreen,
    standing: Duration,
) -> Result<bool> {
    let board = follower.driver.board_bounds()?;
    let is_ignored =
        game.continue_clicks >= MAX_CLICKS || game.abandoned_clicks >= MAX_ABANDONED_CLICKS;
    let attempt = match consent::continue_target(screen, standing, &follower.settings, board) {
        Ok(Some(_)) if is_ignored => follower
            .pause(PauseReason::ContinueButtonIgnored)
            .map(|()| AttemptOutcome::Blocked)?,
        Ok(Some(target)) => click(follower, target, screen.window())?,
        Ok(None) => follower
            .ask_for_click(game)
            .map(|()| AttemptOutcome::Blocked)?,
        Err(denial) => follower
            .report_denial(denial)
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
            follower.learner.forget_click();
            follower.notify(SessionNotice::ContinuingAfterWin);
            follower
                .driver
                .wait(timing::OVERLAY_FADE + follower.timing.frame_lag())?;
            return Ok(true);
        }
    }
    follower
        .driver
        .wait(timing::CONSENT_INTERVAL)
        .map(|()| false)
}
