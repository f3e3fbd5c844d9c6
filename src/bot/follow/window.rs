//! The window round the board: capturing it for the page monitor, and checking its focus.

use anyhow::Result;

use super::user::UserChannel;
use crate::{
    bot::{
        event::PauseReason,
        observe::{
            game_state::GameState,
            page::{PageMonitor, WindowCapture},
        },
        safety::{consent, driver::DesktopDriver},
    },
    desktop::ReadOnlyDesktop,
};

/// Captures the window of a game that has this score. `None` if it is off the monitors.
pub fn capture<D: ReadOnlyDesktop + ?Sized>(
    driver: &mut DesktopDriver<D>,
    score: u64,
) -> Result<Option<WindowCapture>> {
    let board = driver.board_bounds()?.outer;
    Ok(driver
        .capture_window()?
        .map(|(frame, area, capture)| WindowCapture {
            frame,
            origin: area.origin(),
            board: board.shifted(-area.origin()),
            score,
            at: capture.began,
        }))
}

/// Like [`capture`], but a window looks different without the focus. So while it lacks the focus,
/// this returns `None` and discards the unconfirmed captures of `page`.
pub fn capture_if_focused<D: ReadOnlyDesktop + ?Sized>(
    driver: &mut DesktopDriver<D>,
    page: &mut PageMonitor,
    game: &GameState,
) -> Result<Option<WindowCapture>> {
    if focus_pause_reason(driver)?.is_some() {
        page.discard_unconfirmed();
        return Ok(None);
    }
    let window = capture(driver, game.tracker.score())?;
    page.note_stall(driver.stall_ended_at());
    Ok(window)
}

/// Why keys would not reach the window now. `None` if they may, or if no window has been chosen.
pub(super) fn focus_pause_reason<D: ReadOnlyDesktop + ?Sized>(
    driver: &mut DesktopDriver<D>,
) -> Result<Option<PauseReason>> {
    Ok(driver.focus()?.and_then(consent::focus_pause_reason))
}

/// Reports a pause for `reason`, or for the lack of the focus, which the user must mend first.
pub fn pause_checking_focus<D: ReadOnlyDesktop + ?Sized>(
    driver: &mut DesktopDriver<D>,
    user: &mut UserChannel,
    reason: PauseReason,
) -> Result<()> {
    let reason = focus_pause_reason(driver)?.unwrap_or(reason);
    user.pause(reason, driver.now())
}
