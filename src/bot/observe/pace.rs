//! Checks that a game suits the pace that the user asked for, and slows down if it does not. No I/O.

use crate::{
    bot::event::SessionNotice,
    config::Pace,
    game::{Board, PerCell, Tile},
};

/// So many moves in a row must be read the same in mid-animation and at rest before the first reading is trusted.
/// A game that draws its new tile in the wrong cell shows that on nearly every move.
const VERIFICATION_MOVES: u32 = 4;
/// One failure may be the user's doing. A second within this many moves is the game's.
const FAILURE_WINDOW_MOVES: u32 = 200;

/// What the frames in mid-animation said of a move whose still picture is yet to come.
#[derive(Clone, Debug)]
pub struct EarlyPrediction {
    /// `None` if they did not tell.
    pub board: Option<Board>,
    /// The tiles that were seen to grow.
    pub grown_tiles: PerCell<Option<Tile>>,
}

impl EarlyPrediction {
    fn agrees_with(&self, still: Board) -> bool {
        let has_stayed = |cell| self.grown_tiles[cell].is_none_or(|tile| tile == still[cell]);
        self.board.is_none_or(|board| board == still) && still.cells().all(has_stayed)
    }
}

/// The quickest pace that this game has been found to bear.
pub struct PaceLimiter {
    pace: Pace,
    /// Predictions in a row that held.
    confirmed: u32,
    /// `None` unless there was a failure of late.
    moves_since_failure: Option<u32>,
}

impl PaceLimiter {
    pub fn new(wanted: Pace) -> Self {
        Self {
            pace: wanted,
            confirmed: 0,
            moves_since_failure: None,
        }
    }

    pub fn pace(&self) -> Pace {
        self.pace
    }

    /// Whether a reading in mid-animation must still be checked against the still picture.
    pub fn needs_verification(&self) -> bool {
        self.confirmed < VERIFICATION_MOVES
    }

    pub fn note_move(&mut self) {
        self.moves_since_failure = self
            .moves_since_failure
            .map(|moves| moves + 1)
            .filter(|&moves| moves < FAILURE_WINDOW_MOVES);
    }

    /// Compares a prediction with the board that came to rest. Gives a notice if the pace is now slower.
    pub fn check(&mut self, prediction: &EarlyPrediction, still: Board) -> Option<SessionNotice> {
        if !prediction.agrees_with(still) {
            return self.note_failure(Pace::Careful);
        }
        self.confirmed += 1;
        None
    }

    /// Keys that were sent before the board was still led to one that the rules do not explain. Gives a notice if the
    /// pace is now slower.
    pub fn note_mismatch(&mut self, was_burst: bool) -> Option<SessionNotice> {
        self.note_failure(if was_burst { Pace::Fast } else { Pace::Careful })
    }

    fn note_failure(&mut self, safe_pace: Pace) -> Option<SessionNotice> {
        self.confirmed = 0;
        let is_second = self.moves_since_failure.replace(0).is_some();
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
    fn a_tile_that_grows_in_the_wrong_cell_prolongs_the_trial_and_then_ends_the_hurry() {
        let still: Board = "8 . . . / . . 2 . / . . . . / . . . .".parse().unwrap();
        let grown_in = |at| EarlyPrediction {
            board: None,
            grown_tiles: still
                .size()
                .map_cells(|cell| (cell == at).then_some(Tile::TWO)),
        };
        let mut limiter = PaceLimiter::new(Pace::Turbo);
        (0..VERIFICATION_MOVES)
            .for_each(|_| assert!(limiter.check(&grown_in(Cell::new(1, 2)), still).is_none()));
        assert!(!limiter.needs_verification());
        assert!(
            limiter.check(&grown_in(Cell::new(0, 0)), still).is_none()
                && limiter.needs_verification()
        );
        assert!(limiter.check(&grown_in(Cell::new(0, 0)), still).is_some());
        assert_eq!(limiter.pace(), Pace::Careful);
    }

    #[test]
    fn only_two_failures_close_together_slow_it_down_and_bursts_go_first() {
        let mut limiter = PaceLimiter::new(Pace::Turbo);
        limiter.note_mismatch(true);
        (0..FAILURE_WINDOW_MOVES).for_each(|_| limiter.note_move());
        let paces = [true, true, false, false].map(|was_burst| {
            limiter.note_mismatch(was_burst);
            limiter.pace()
        });
        assert_eq!(paces, [Pace::Turbo, Pace::Fast, Pace::Fast, Pace::Careful]);
    }
}
