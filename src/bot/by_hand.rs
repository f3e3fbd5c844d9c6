//! Follows and records the moves that the user makes: for the coach, and for a player that the user has paused.

use std::time::Duration;

use anyhow::Result;

use super::{
    Notice, Turn,
    follower::{Follower, Sequel},
    game::GameState,
    session::Progress,
    settle::Expectation,
    timing,
};
use crate::{desktop::ReadOnlyDesktop, game::Direction, report::RecordEntry, track::ConfirmedMove};

/// Watches for a moment, or for as long as the board is in doubt. `None` if the user has not moved.
pub fn follow<D: ReadOnlyDesktop + ?Sized>(
    follower: &mut Follower<D>,
    game: &mut GameState,
    turn: &Turn,
) -> Result<Option<Progress>> {
    let before = game.board();
    Ok(match follower.watch(game, any_move(follower.now()))? {
        Sequel::Moved | Sequel::Resynced => {
            let count = (game.tracker.moves - turn.moves) as usize;
            let ends = [before, game.board()];
            let mut moves = game.chase.trail.take_moves(ends, count, follower.spawns.odds());
            if turn.board.is_none() {
                moves.fill(None);
            }
            record(follower, game, turn, &moves)?;
            Some(Progress::BoardChanged)
        }
        Sequel::OtherGame(tracker) => Some(Progress::OtherGame(tracker)),
        Sequel::EndScreen(screen, standing) if game.ends_at_win(&screen, standing) => Some(Progress::EndedAtWin),
        Sequel::Unchanged | Sequel::EndScreen(..) | Sequel::PointerInTheWay => None,
    })
}

fn any_move(now: Duration) -> Expectation {
    Expectation {
        sent_at: None,
        plan: vec![Direction::ALL.to_vec()],
        unchanged_from: now + timing::CONSENT_INTERVAL,
        unchanged_for: Duration::ZERO,
        moved_for: timing::BY_HAND_STANDING,
    }
}

/// Records the moves since `turn` that are beyond doubt, and tells how many are not.
fn record<D: ReadOnlyDesktop + ?Sized>(
    follower: &mut Follower<D>,
    game: &mut GameState,
    turn: &Turn,
    moves: &[Option<ConfirmedMove>],
) -> Result<()> {
    for &seen in moves {
        let Some(ConfirmedMove { before, direction, result, score_gain_before: gained_before }) = seen else {
            game.missed += 1;
            continue;
        };
        let entry = RecordEntry {
            board: Some(before),
            score: turn.score + u64::from(gained_before),
            analysis: (turn.board == Some(before)).then_some(turn.analysis),
            by_hand: true,
            result,
            ..game.entry(direction, None, follower.now())
        };
        follower.status.observer.key(entry)?;
    }
    let missed = moves.iter().filter(|seen| seen.is_none()).count();
    if missed > 0 {
        follower.notice(Notice::Missed(missed as u64));
    }
    Ok(())
}
