//! The coaching role: follows the user's own game, move by move. Its desktop has no
//! `InputController`, so it cannot press or click.

use anyhow::Result;

use super::{
    event::{PauseReason, SessionObserver, Turn},
    follow::{follower::GameFollower, outcome::WatchOutcome, user::UserChannel, window},
    manual_play,
    observe::game_state::GameState,
    options::SessionOptions,
    safety::driver::DesktopDriver,
    session::{self, SessionOutcome, SessionRole, TurnOutcome},
    timing,
};
use crate::{
    config::PlaySettings,
    desktop::ReadOnlyDesktop,
    engine::search::{MoveAnalysis, Strategy},
    game::Board,
    track::BoardTracker,
    util::cancel::CancelToken,
    vision::BoardDetection,
};

/// Coaches the games that `options` ask for. Fails only if it could not begin; any later failure is
/// in the outcome.
pub fn coach(
    options: &SessionOptions,
    desktop: &mut dyn ReadOnlyDesktop,
    strategy: Box<dyn Strategy>,
    observer: &mut dyn SessionObserver,
    cancel: CancelToken,
) -> Result<SessionOutcome> {
    session::run(options, Coach { strategy }, desktop, observer, cancel)
}

/// The role in which the user makes the moves, and the bot only analyses them.
struct Coach {
    strategy: Box<dyn Strategy>,
}

impl<D: ReadOnlyDesktop + ?Sized> SessionRole<D> for Coach {
    const SENDS_INPUT: bool = false;

    fn prepare_to_join(
        &mut self,
        _: &mut DesktopDriver<D>,
        _: &mut UserChannel,
        _: &mut GameFollower,
        _: &BoardDetection,
    ) -> Result<bool> {
        Ok(true)
    }

    fn analyse(&mut self, board: Board) -> MoveAnalysis {
        self.strategy.analyse(board)
    }

    fn strategy(&mut self) -> &mut dyn Strategy {
        &mut *self.strategy
    }

    fn apply_update(&mut self, strategy: Box<dyn Strategy>, _: &PlaySettings, _: &PlaySettings) {
        self.strategy = strategy;
    }

    fn play_turn(
        &mut self,
        driver: &mut DesktopDriver<D>,
        user: &mut UserChannel,
        follower: &mut GameFollower,
        game: &mut GameState,
        turn: &Turn,
    ) -> Result<TurnOutcome> {
        // The user's move confirms that this is the game's page, as a response to a key would.
        let is_page_due = !game.human_moves.is_recently_active(driver.now())
            || driver.now() >= follower.page().last_capture_at() + timing::USER_ACTIVE_WINDOW;
        if is_page_due && let Some(window) = window::capture(driver, turn.score)? {
            follower.page_mut().reset_to(window);
        }
        while !user.poll_update() {
            let outcome = manual_play::follow_user_moves(driver, user, follower, game, turn)?;
            user.report_resumed();
            if let Some(outcome) = outcome {
                return Ok(outcome);
            }
        }
        Ok(TurnOutcome::ConfigUpdated)
    }

    fn next_game(
        &mut self,
        driver: &mut DesktopDriver<D>,
        user: &mut UserChannel,
        follower: &mut GameFollower,
        finished: &mut GameState,
    ) -> Result<BoardTracker> {
        loop {
            user.pause(PauseReason::AwaitingNewGame, driver.now())?;
            let expectation =
                finished.expect_move_or_unchanged_after(driver.now() + timing::CONSENT_INTERVAL);
            if let WatchOutcome::OtherGame(tracker) =
                follower.watch(driver, user, finished, expectation)?
            {
                return Ok(*tracker);
            }
        }
    }
}
