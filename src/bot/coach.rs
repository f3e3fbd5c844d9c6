//! Follows the user's own game and judges each move. It has no controller, so it cannot press or click.

use std::time::Duration;

use anyhow::Result;

use super::{
    Job, Notice, Observer, Pause, Turn,
    follower::{Follower, Sequel},
    game::GameState,
    session::{self, Ending, Progress, Role},
    settle::Expectation,
    timing,
};
use crate::{
    desktop::ReadOnlyDesktop,
    game::{Board, Direction},
    search::{Analysis, Strategy},
    stop::Stop,
    track::Tracker,
    vision::Reading,
};

/// A move is a blunder if it costs as much as this chance of losing at once.
const BLUNDER_RISK: f32 = 0.02;

/// Coaches the games of `job`. It fails only if it could not begin; the ending has any later failure.
pub fn coach(
    job: &Job,
    desktop: &mut dyn ReadOnlyDesktop,
    strategy: &mut dyn Strategy,
    observer: &mut dyn Observer,
    stop: Stop,
) -> Result<Ending> {
    session::run(job, Coach { strategy }, desktop, observer, stop)
}

struct Coach<'a> {
    strategy: &'a mut dyn Strategy,
}

impl<D: ReadOnlyDesktop + ?Sized> Role<D> for Coach<'_> {
    fn enter(&mut self, _: &mut Follower<D>, _: &Reading) -> Result<bool> {
        Ok(true)
    }

    fn analyse(&mut self, board: Board) -> Analysis {
        self.strategy.analyse(board)
    }

    fn strategy(&mut self) -> &mut dyn Strategy {
        self.strategy
    }

    fn take_turn(&mut self, follower: &mut Follower<D>, game: &mut GameState, turn: &Turn) -> Result<Progress> {
        // The user's move vouches for this page as an answered key would.
        if let Some(picture) = follower.page_picture(turn.score)? {
            follower.page.start_from(picture);
        }
        let progress = loop {
            match follower.watch(game, any_move(&turn.analysis, follower.now()))? {
                Sequel::Moved(played) => {
                    judge(follower, game, turn, played)?;
                    break Progress::BoardChanged;
                }
                Sequel::Resynced => break Progress::BoardChanged,
                Sequel::OtherGame(tracker) => break Progress::OtherGame(tracker),
                Sequel::Overlay(overlay, standing) if session::ends_at_win(game, &overlay, standing) => {
                    break Progress::EndedAtWin;
                }
                Sequel::Unchanged | Sequel::Overlay(..) | Sequel::PointerInTheWay => follower.status.resume(),
            }
        };
        follower.status.resume();
        Ok(progress)
    }

    fn next_game(&mut self, follower: &mut Follower<D>, finished: &mut GameState) -> Result<Tracker> {
        loop {
            follower.pause(Pause::NewGameWanted)?;
            let expectation = finished.expect_board_from(follower.now() + timing::CONSENT_INTERVAL);
            if let Sequel::OtherGame(tracker) = follower.watch(finished, expectation)? {
                return Ok(*tracker);
            }
        }
    }
}

/// Best first: where two moves could have given the same picture, the user gets the benefit of the doubt.
fn any_move(analysis: &Analysis, now: Duration) -> Expectation {
    let value = |direction: Direction| analysis.value(direction).unwrap_or(f32::MIN);
    let mut directions = Direction::ALL.to_vec();
    directions.sort_by(|&a, &b| value(b).total_cmp(&value(a)));
    Expectation {
        sent_at: None,
        plan: vec![directions],
        unchanged_from: now + timing::UNEXPLAINED,
        unchanged_for: Duration::ZERO,
        moved_for: Duration::ZERO,
    }
}

fn judge<D: ReadOnlyDesktop + ?Sized>(
    follower: &mut Follower<D>,
    game: &mut GameState,
    turn: &Turn,
    played: Direction,
) -> Result<()> {
    let entry = game.entry(played, Some(turn), follower.now());
    follower.status.observer.key(entry)?;
    if turn.board.is_some() && turn.analysis.risk(played) > Some(BLUNDER_RISK) {
        follower.notice(Notice::Blunder { number: turn.moves + 1, played, best: turn.best, analysis: turn.analysis });
    }
    Ok(())
}
