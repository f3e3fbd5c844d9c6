//! Checks that a game can be played at the configured pace, and slows down if not. No I/O.

use crate::{
    bot::event::SessionNotice,
    config::Pace,
    game::{Board, PerCell, Tile},
};

/// This many moves in a row must read the same in mid-animation and once settled before early
/// readings are trusted. A game that draws its new tile in the wrong cell does so on nearly every
/// move.
const VERIFICATION_MOVES: u32 = 4;
/// One failure may be caused by the user. A second within this many moves is blamed on the game.
const FAILURE_WINDOW_MOVES: u32 = 200;

/// What the frames in mid-animation showed of a move that has not settled yet.
#[derive(Clone, Debug)]
pub struct UnverifiedEarlyReading {
    /// The move's result; `None` if those frames left it open.
    pub board: Option<Board>,
    /// The tiles that were seen to grow.
    pub grown_tiles: PerCell<Option<Tile>>,
}

impl UnverifiedEarlyReading {
    fn agrees_with(&self, settled: Board) -> bool {
        let has_stayed = |cell| self.grown_tiles[cell].is_none_or(|tile| tile == settled[cell]);
        self.board.is_none_or(|board| board == settled) && settled.cells().all(has_stayed)
    }
}

/// The fastest pace that works for this game, up to the configured one.
pub struct PaceFallback {
    pace: Pace,
    /// How many predictions in a row were right.
    confirmed: u32,
    /// `None` unless there was a failure within [`FAILURE_WINDOW_MOVES`].
    moves_since_failure: Option<u32>,
}

impl PaceFallback {
    pub fn new(pace: Pace) -> Self {
        Self {
            pace,
            confirmed: 0,
            moves_since_failure: None,
        }
    }

    pub fn pace(&self) -> Pace {
        self.pace
    }

    /// Whether a reading in mid-animation must still be checked against the settled board.
    pub fn needs_verification(&self) -> bool {
        self.confirmed < VERIFICATION_MOVES
    }

    pub fn note_move(&mut self) {
        self.moves_since_failure = self
            .moves_since_failure
            .map(|moves| moves + 1)
            .filter(|&moves| moves < FAILURE_WINDOW_MOVES);
    }

    /// Compares a prediction with the settled board. Returns a notice if that lowered the pace.
    pub fn check(
        &mut self,
        prediction: &UnverifiedEarlyReading,
        settled: Board,
    ) -> Option<SessionNotice> {
        if !prediction.agrees_with(settled) {
            return self.note_failure(Pace::Careful);
        }
        self.confirmed += 1;
        None
    }

    /// Records that keys sent before the board had settled led to a board that the rules do not
    /// explain. Returns a notice if that lowered the pace.
    pub fn note_mismatch(&mut self, was_burst: bool) -> Option<SessionNotice> {
        self.note_failure(if was_burst { Pace::Fast } else { Pace::Careful })
    }

    /// Restarts the verification, and on a second recent failure lowers the pace to `safe_pace`.
    fn note_failure(&mut self, safe_pace: Pace) -> Option<SessionNotice> {
        self.confirmed = 0;
        let is_second = self.moves_since_failure.is_some();
        self.moves_since_failure = Some(0);
        if !is_second || self.pace <= safe_pace {
            return None;
        }
        self.pace = safe_pace;
        self.moves_since_failure = None;
        Some(SessionNotice::SlowedDown(safe_pace))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::Cell;

    #[test]
    fn a_tile_that_grows_in_the_wrong_cell_restarts_verification_and_then_lowers_the_pace() {
        let settled: Board = "8 . . . / . . 2 . / . . . . / . . . .".parse().unwrap();
        let grown_in = |at| UnverifiedEarlyReading {
            board: None,
            grown_tiles: settled
                .size()
                .map_cells(|cell| (cell == at).then_some(Tile::TWO)),
        };
        let mut pace_fallback = PaceFallback::new(Pace::Turbo);
        for _ in 0..VERIFICATION_MOVES {
            assert!(
                pace_fallback
                    .check(&grown_in(Cell::new(1, 2)), settled)
                    .is_none()
            );
        }
        assert!(!pace_fallback.needs_verification());
        assert!(
            pace_fallback
                .check(&grown_in(Cell::new(0, 0)), settled)
                .is_none()
                && pace_fallback.needs_verification()
        );
        assert!(
            pace_fallback
                .check(&grown_in(Cell::new(0, 0)), settled)
                .is_some()
        );
        assert_eq!(pace_fallback.pace(), Pace::Careful);
    }

    #[test]
    fn only_two_failures_close_together_slow_it_down_and_bursts_go_first() {
        let mut pace_fallback = PaceFallback::new(Pace::Turbo);
        pace_fallback.note_mismatch(true);
        for _ in 0..FAILURE_WINDOW_MOVES {
            pace_fallback.note_move();
        }
        let paces = [true, true, false, false].map(|was_burst| {
            pace_fallback.note_mismatch(was_burst);
            pace_fallback.pace()
        });
        assert_eq!(paces, [Pace::Turbo, Pace::Fast, Pace::Fast, Pace::Careful]);
    }
}
