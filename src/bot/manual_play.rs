//! Follows and records the moves that the user makes: for the coach, and for the autopilot while
//! the user has paused it.

use std::time::Duration;

use anyhow::Result;

use super::{
    event::{SessionNotice, Turn},
    follow::{follower::GameFollower, outcome::WatchOutcome, user::UserChannel},
    observe::{game_state::GameState, settle::WatchExpectation},
    safety::driver::DesktopDriver,
    session::TurnOutcome,
    timing,
};
use crate::{desktop::ReadOnlyDesktop, game::Direction, record::RecordEntry, track::AgreedMove};

/// Watches for a moment, or for as long as the board is in doubt, and records any moves. `None` if
/// the user has not moved.
pub fn follow_user_moves<D: ReadOnlyDesktop + ?Sized>(
    driver: &mut DesktopDriver<D>,
    user: &mut UserChannel,
    follower: &mut GameFollower,
    game: &mut GameState,
    turn: &Turn,
) -> Result<Option<TurnOutcome>> {
    let before = game.board();
    Ok(
        match follower.watch(driver, user, game, expect_any_move(driver.now()))? {
            WatchOutcome::Moved | WatchOutcome::Resynced => {
                let count = (game.tracker.moves - turn.moves) as usize;
                let endpoints = [before, game.board()];
                let mut moves = game.human_moves.hypotheses.take_moves(
                    endpoints,
                    count,
                    follower.estimates().odds(),
                );
                // No move can be recorded while it is unknown which picture is which tile.
                if turn.board.is_none() {
                    moves.fill(None);
                }
                record_moves(driver, user, game, turn, &moves)?;
                Some(TurnOutcome::BoardChanged)
            }
            WatchOutcome::OtherGame(tracker) => Some(TurnOutcome::OtherGame(tracker)),
            WatchOutcome::EndScreen(screen, stable_for)
                if game.ends_at_win(&screen, stable_for) =>
            {
                Some(TurnOutcome::EndedAtWin)
            }
            WatchOutcome::Unchanged
            | WatchOutcome::EndScreen(..)
            | WatchOutcome::PointerInTheWay => None,
        },
    )
}

/// Expects one move in any direction, or else the same board a moment after `now`.
fn expect_any_move(now: Duration) -> WatchExpectation {
    WatchExpectation {
        sent_at: None,
        plan: vec![Direction::ALL.to_vec()],
        unchanged_from: now + timing::CONSENT_INTERVAL,
        unchanged_for: Duration::ZERO,
        moved_for: timing::HUMAN_MOVE_DEBOUNCE,
    }
}

/// Records the moves since `turn` that are confirmed, and reports how many are not (`None`).
fn record_moves<D: ReadOnlyDesktop + ?Sized>(
    driver: &DesktopDriver<D>,
    user: &mut UserChannel,
    game: &mut GameState,
    turn: &Turn,
    moves: &[Option<AgreedMove>],
) -> Result<()> {
    for &confirmed in moves {
        let Some(AgreedMove {
            before,
            direction,
            result,
            score_gain_before,
        }) = confirmed
        else {
            game.missed_moves += 1;
            continue;
        };
        let entry = RecordEntry {
            board: Some(before),
            score: turn.score + u64::from(score_gain_before),
            analysis: (turn.board == Some(before)).then_some(turn.analysis),
            by_hand: true,
            result,
            ..game.record_entry(direction, None, driver.now())
        };
        user.report_move(entry)?;
    }
    let missed = moves.iter().filter(|confirmed| confirmed.is_none()).count();
    if missed > 0 {
        user.notify(SessionNotice::MissedMoves(missed as u64));
    }
    Ok(())
}
