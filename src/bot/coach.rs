//! Follows the user's own game, move by move. It has no controller, so it cannot press or click.

use anyhow::Result;

use super::{
    Job, Observer, Pause, Settings, Turn, by_hand,
    follower::{Follower, Sequel},
    game::GameState,
    session::{self, Ending, Progress, Role},
    timing,
};
use crate::{
    desktop::ReadOnlyDesktop,
    game::Board,
    search::{MoveAnalysis, Strategy},
    stop::CancelToken,
    track::BoardTracker,
    vision::BoardDetection,
};

/// Coaches the games of `job`. It fails only if it could not begin; the ending has any later failure.
pub fn coach(
    job: &Job,
    desktop: &mut dyn ReadOnlyDesktop,
    strategy: Box<dyn Strategy>,
    observer: &mut dyn Observer,
    stop: CancelToken,
) -> Result<Ending> {
    session::run(job, Coach { strategy }, desktop, observer, stop)
}

struct Coach {
    strategy: Box<dyn Strategy>,
}

impl<D: ReadOnlyDesktop + ?Sized> Role<D> for Coach {
    const HOLDS_INPUT: bool = false;

    fn enter(&mut self, _: &mut Follower<D>, _: &BoardDetection) -> Result<bool> {
        Ok(true)
    }

    fn analyse(&mut self, board: Board) -> MoveAnalysis {
        self.strategy.analyse(board)
    }

    fn strategy(&mut self) -> &mut dyn Strategy {
        &mut *self.strategy
    }

    fn revise(&mut self, strategy: Box<dyn Strategy>, _: &Settings, _: &Settings) {
        self.strategy = strategy;
    }

    fn take_turn(&mut self, follower: &mut Follower<D>, game: &mut GameState, turn: &Turn) -> Result<Progress> {
        // The user's move vouches for this page as an answered key would.
        let is_page_due =
            !game.chase.is_brisk(follower.now()) || follower.now() >= follower.page.noted_at() + timing::BRISK;
        if is_page_due && let Some(picture) = follower.page_picture(turn.score)? {
            follower.page.start_from(picture);
        }
        while !follower.has_revision() {
            let progress = by_hand::follow(follower, game, turn)?;
            follower.status.resume();
            if let Some(progress) = progress {
                return Ok(progress);
            }
        }
        Ok(Progress::Revised)
    }

    fn next_game(&mut self, follower: &mut Follower<D>, finished: &mut GameState) -> Result<BoardTracker> {
        loop {
            follower.pause(Pause::NewGameWanted)?;
            let expectation = finished.expect_board_from(follower.now() + timing::CONSENT_INTERVAL);
            if let Sequel::OtherGame(tracker) = follower.watch(finished, expectation)? {
                return Ok(*tracker);
            }
        }
    }
}
