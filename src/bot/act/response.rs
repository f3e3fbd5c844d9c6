//! Watches the board for the player, which can click through a win screen and move the pointer.

use anyhow::Result;

use super::join;
use crate::{
    bot::{
        follow::{
            end_screens::ask_for_click, follower::GameFollower, outcome::WatchOutcome,
            user::UserChannel,
        },
        observe::{game_state::GameState, keys::KeyResponseTracker, settle::WatchExpectation},
        safety::driver::DesktopDriver,
        session::TurnOutcome,
        timing,
    },
    config::EndScreenKind,
    desktop::Desktop,
};

/// How a watch ended, once end screens and the pointer have been dealt with.
pub enum MoveResponse {
    Unchanged,
    /// The pending keys did what was expected.
    Moved,
    /// Something else has ended the turn.
    Other(TurnOutcome),
}

/// Watches the board, and starts again with a new `expectation` after each end screen or pointer
/// that it has dealt with.
pub fn watch<D: Desktop + ?Sized>(
    driver: &mut DesktopDriver<D>,
    user: &mut UserChannel,
    follower: &mut GameFollower,
    game: &mut GameState,
    keys: &mut KeyResponseTracker,
    expectation: impl Fn(&GameState) -> WatchExpectation,
) -> Result<MoveResponse> {
    loop {
        match follower.watch(driver, user, game, expectation(game))? {
            WatchOutcome::Unchanged => return Ok(MoveResponse::Unchanged),
            WatchOutcome::Moved => return Ok(MoveResponse::Moved),
            WatchOutcome::Resynced => return Ok(MoveResponse::Other(TurnOutcome::BoardChanged)),
            WatchOutcome::OtherGame(tracker) => {
                return Ok(MoveResponse::Other(TurnOutcome::OtherGame(tracker)));
            }
            WatchOutcome::PointerInTheWay => driver.park_pointer()?,
            WatchOutcome::EndScreen(screen, stable_for)
                if game.ends_at_win(&screen, stable_for) =>
            {
                return Ok(MoveResponse::Other(TurnOutcome::EndedAtWin));
            }
            WatchOutcome::EndScreen(screen, stable_for) if screen.kind() == EndScreenKind::Loss => {
                // This screen does not confirm the loss, or it would have ended the game.
                if stable_for >= timing::HANG_TIMEOUT {
                    ask_for_click(driver, user, game, follower.estimates().odds())?;
                }
                driver.wait(timing::CONSENT_INTERVAL)?;
            }
            WatchOutcome::EndScreen(screen, stable_for) => {
                // A click on the game gives its page the keyboard focus.
                if join::continue_after_win(driver, user, follower, game, &screen, stable_for)? {
                    keys.clear_unanswered();
                }
            }
        }
    }
}
