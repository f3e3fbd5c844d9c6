//! Keeps searching the screen for the game until some board has made a move. Before that, the
//! joined board may be only a picture of a game, or one printed in a terminal.

use std::time::Duration;

use anyhow::Result;

use super::user::UserChannel;
use crate::{
    bot::{
        observe::game_state::GameState,
        safety::driver::{DesktopDriver, OtherBoardFoundSignal},
        timing,
    },
    desktop::ReadOnlyDesktop,
    game::{Board, Cell, Direction},
    track::is_one_move,
    vision::Rect,
};

/// The search for a board other than those that have been joined and have made no move.
#[derive(Default)]
pub struct OtherBoardSearch {
    has_seen_move: bool,
    /// The boards that were joined before any move was seen, the latest last.
    tried: Vec<Board>,
    /// Where the latest of them was joined.
    joined_rect: Option<Rect>,
    next_search_at: Duration,
}

impl OtherBoardSearch {
    /// Whether any board has made a move in this run, which ends the search.
    pub fn has_seen_move(&self) -> bool {
        self.has_seen_move
    }

    /// A game is about to be followed from `board`, which lies at `rect`.
    pub fn note_joined(&mut self, board: Board, rect: Option<Rect>) {
        if !self.has_seen_move && rect.is_some() {
            self.tried.push(board);
            self.joined_rect = rect;
        }
    }

    /// The board has moved, so it is a game. The first time, this also confirms its window.
    pub fn note_move<D: ReadOnlyDesktop + ?Sized>(&mut self, driver: &mut DesktopDriver<D>) {
        if !self.has_seen_move {
            self.has_seen_move = true;
            driver.confirm_window();
        }
    }

    /// Searches the screen now and then while the joined board is in doubt: the bot is waiting for
    /// it, or it is only text. Fails with [`OtherBoardFoundSignal`] on a board that has not been
    /// tried.
    pub fn poll<D: ReadOnlyDesktop + ?Sized>(
        &mut self,
        driver: &mut DesktopDriver<D>,
        user: &UserChannel,
        game: &GameState,
    ) -> Result<()> {
        let is_in_doubt =
            user.pause_reason().is_some() || game.pending.is_none() && driver.is_board_text();
        if self.has_seen_move
            || !is_in_doubt
            || game.is_finished
            || user.wants_pause()
            || driver.now() < self.next_search_at
        {
            return Ok(());
        }
        let (Some(rect), Some(&joined)) = (self.joined_rect, self.tried.last()) else {
            return Ok(());
        };
        let found = driver.find_other_board(rect)?;
        self.next_search_at = driver.now() + timing::BOARD_SEARCH_INTERVAL;
        let Some((other_rect, board)) = found else {
            return Ok(());
        };
        if self.tried.contains(&board) || may_follow(joined, board) {
            Ok(())
        } else {
            Err(OtherBoardFoundSignal(other_rect).into())
        }
    }
}

/// Whether `found` may be the `joined` board, which has responded to its key and scrolled. If the
/// page hangs, it shows only half of that move, but most tiles of a full board are where they were.
fn may_follow(joined: Board, found: Board) -> bool {
    if found.size() != joined.size() {
        return false;
    }
    let has_stayed = |&cell: &Cell| !joined[cell].is_empty() && found[cell] == joined[cell];
    let is_one_move_on = |direction| is_one_move(joined, direction, found);
    2 * joined.cells().filter(has_stayed).count() > joined.size().cell_count()
        || Direction::ALL.into_iter().any(is_one_move_on)
}
