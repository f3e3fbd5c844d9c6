//! Follows and judges a move that the user makes: for the coach, and for a player that the user has paused.

use std::time::Duration;

use anyhow::Result;

use super::{
    Notice, Turn,
    follower::{Follower, Sequel},
    game::GameState,
    session::{self, Progress},
    settle::Expectation,
    timing,
};
use crate::{desktop::ReadOnlyDesktop, game::Direction, report::Entry, search::Analysis};

/// A move is a blunder if it costs as much as this chance of losing at once.
const BLUNDER_RISK: f32 = 0.02;

/// Watches for a moment, or for as long as the board is in doubt. `None` if the user has not moved.
pub fn follow<D: ReadOnlyDesktop + ?Sized>(
    follower: &mut Follower<D>,
    game: &mut GameState,
    turn: &Turn,
) -> Result<Option<Progress>> {
    Ok(match follower.watch(game, any_move(&turn.analysis, follower.now()))? {
        Sequel::Moved(played) => {
            judge(follower, game, turn, played)?;
            Some(Progress::BoardChanged)
        }
        Sequel::Resynced => Some(Progress::BoardChanged),
        Sequel::OtherGame(tracker) => Some(Progress::OtherGame(tracker)),
        Sequel::Overlay(overlay, standing) if session::ends_at_win(game, &overlay, standing) => {
            Some(Progress::EndedAtWin)
        }
        Sequel::Unchanged | Sequel::Overlay(..) | Sequel::PointerInTheWay => None,
    })
}

/// Best first: where two moves could have given the same picture, the user gets the benefit of the doubt.
fn any_move(analysis: &Analysis, now: Duration) -> Expectation {
    let value = |direction: Direction| analysis.value(direction).unwrap_or(f32::MIN);
    let mut directions = Direction::ALL.to_vec();
    directions.sort_by(|&a, &b| value(b).total_cmp(&value(a)));
    Expectation {
        sent_at: None,
        plan: vec![directions],
        unchanged_from: now + timing::CONSENT_INTERVAL,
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
    let entry = Entry { by_hand: true, ..game.entry(played, Some(turn), follower.now()) };
    follower.status.observer.key(entry)?;
    if turn.board.is_some() && turn.analysis.risk(played) > Some(BLUNDER_RISK) {
        follower.notice(Notice::Blunder { number: turn.moves + 1, played, best: turn.best, analysis: turn.analysis });
    }
    Ok(())
}
