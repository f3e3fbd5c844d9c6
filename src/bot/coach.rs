//! Follows the user's own game, move by move. It has no controller, so it cannot press or click.

use anyhow::Result;

use super::{
    event::{PauseReason, SessionObserver, Turn},
    follow::follower::{GameFollower, WatchOutcome},
    manual_play,
    observe::game_state::GameState,
    options::SessionOptions,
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

/// Coaches the games of `job`. It fails only if it could not begin; the ending has any later failure.
pub fn coach(
    job: &SessionOptions,
    desktop: &mut dyn ReadOnlyDesktop,
    strategy: Box<dyn Strategy>,
    observer: &mut dyn SessionObserver,
    stop: CancelToken,
) -> Result<SessionOutcome> {
    session::run(job, Coach { strategy }, desktop, observer, stop)
}

struct Coach {
    strategy: Box<dyn Strategy>,
}

impl<D: ReadOnlyDesktop + ?Sized> SessionRole<D> for Coach {
    const SENDS_INPUT: bool = false;

    fn prepare_to_join(&mut self, _: &mut GameFollower<D>, _: &BoardDetection) -> Result<bool> {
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

    fn take_turn(
        &mut self,
        follower: &mut GameFollower<D>,
        game: &mut GameState,
        turn: &Turn,
    ) -> Result<TurnOutcome> {
        // The user's move vouches for this page as an answered key would.
        let is_page_due = !game.human_moves.is_recently_active(follower.now())
            || follower.now() >= follower.page.last_capture_at() + timing::USER_ACTIVE_WINDOW;
        if is_page_due && let Some(picture) = follower.capture_window(turn.score)? {
            follower.page.reset_to(picture);
        }
        while !follower.poll_update() {
            let progress = manual_play::follow_user_moves(follower, game, turn)?;
            follower.reporter.resume();
            if let Some(progress) = progress {
                return Ok(progress);
            }
        }
        Ok(TurnOutcome::ConfigUpdated)
    }

    fn next_game(
        &mut self,
        follower: &mut GameFollower<D>,
        finished: &mut GameState,
    ) -> Result<BoardTracker> {
        loop {
            follower.pause(PauseReason::AwaitingNewGame)?;
            let expectation = finished.expect_board_from(follower.now() + timing::CONSENT_INTERVAL);
            if let WatchOutcome::OtherGame(tracker) = follower.watch(finished, expectation)? {
                return Ok(*tracker);
            }
        }
    }
}
