//! Until a board has made a move, it may be only a picture or a print of one. So the search for the game goes on.

use std::time::Duration;

use anyhow::Result;

use crate::{
    bot::{
        safety::driver::{DesktopDriver, OtherBoardFound},
        timing,
    },
    desktop::ReadOnlyDesktop,
    game::{Board, Direction},
    track::is_one_move,
    vision::Rect,
};

/// The boards that have been joined in this run and have made no move.
#[derive(Default)]
pub struct OtherBoardSearch {
    tried: Vec<Board>,
    /// Where the latest of them was joined.
    joined_rect: Option<Rect>,
    next_search_at: Duration,
}

impl OtherBoardSearch {
    pub fn note_joined(&mut self, board: Board, place: Rect) {
        self.tried.push(board);
        self.joined_rect = Some(place);
    }

    /// Now and then searches the screen. Fails with [`OtherBoardFound`] if it shows a board that has not been tried.
    pub fn poll<D: ReadOnlyDesktop + ?Sized>(
        &mut self,
        driver: &mut DesktopDriver<D>,
    ) -> Result<()> {
        let (Some(place), Some(&joined)) = (self.joined_rect, self.tried.last()) else {
            return Ok(());
        };
        if driver.now() < self.next_search_at {
            return Ok(());
        }
        let found = driver.find_other_board(place)?;
        self.next_search_at = driver.now() + timing::BOARD_SEARCH_INTERVAL;
        let Some((other_place, board)) = found else {
            return Ok(());
        };
        // The joined board may have answered its key and scrolled.
        let is_answer = board.size() == joined.size()
            && Direction::ALL
                .into_iter()
                .any(|direction| is_one_move(joined, direction, board));
        if self.tried.contains(&board) || is_answer {
            Ok(())
        } else {
            Err(OtherBoardFound(other_place).into())
        }
    }
}
