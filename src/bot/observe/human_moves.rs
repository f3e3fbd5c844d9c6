//! Keeps up with a person who plays too quickly for the board to come to rest. No I/O.

use std::time::Duration;

use crate::{
    bot::timing::{self, CaptureInterval, Debounced},
    game::{Board, PerCell, SpawnOdds},
    track::{BoardJump, BoardTracker, BoardTransition, MoveHypotheses, may_be_reachable},
    vision::CellObservation,
};

/// The most that the sum of the tiles grows while the trail of a game is lost.
const MAX_UNSEEN_GROWTH: u32 = 200;

/// What the frames so far leave in no doubt.
pub enum HumanMoveOutcome {
    Moves(BoardTransition),
    /// The game has been taken back to this board, or has come to it while the trail was lost.
    Jump(Board),
    /// The user is playing another game, which has come to this board.
    OtherGame(Board),
}

/// The user's moves since the board last stood still, as far as the frames tell them.
#[derive(Default)]
pub struct HumanMoveTracker {
    pub hypotheses: MoveHypotheses,
    /// The latest frame, the tracker's board then, and whether the two made sense together.
    latest: Option<(PerCell<CellObservation>, Board, bool)>,
    last_explained_at: Duration,
    last_changed_at: Duration,
    /// The board of the latest frame, if that is an earlier one of this game.
    undo_candidate: Debounced<Option<Board>>,
}

impl HumanMoveTracker {
    /// Whether the user has moved so lately that the next frames must come quickly.
    pub fn is_recently_active(&self, now: Duration) -> bool {
        now < self.last_changed_at + timing::USER_ACTIVE_WINDOW
    }

    /// Takes the next frame.
    pub fn handle_frame(
        &mut self,
        clues: PerCell<CellObservation>,
        capture: CaptureInterval,
        tracker: &BoardTracker,
        odds: &SpawnOdds,
    ) -> Option<HumanMoveOutcome> {
        let root = tracker.board();
        let is_understood = match &self.latest {
            Some((latest, board, was_understood)) if *latest == clues && *board == root => {
                *was_understood
            }
            _ => {
                self.last_changed_at = capture.ended;
                let unseen_time = capture.ended.saturating_sub(self.last_explained_at);
                let most_moves =
                    1 + unseen_time.div_duration_f32(timing::TIME_PER_UNSEEN_MOVE) as usize;
                self.hypotheses.handle_frame(root, &clues, most_moves, odds)
            }
        };
        self.latest = Some((clues.clone(), root, is_understood));
        let shown = CellObservation::landed_board(&clues).filter(|_| !is_understood);
        let undone =
            shown.filter(|&board| board == root || tracker.classify_jump(board) == BoardJump::Undo);
        if self.undo_candidate.update(undone, capture) >= timing::UNDO_DEBOUNCE {
            match undone {
                // The move that was taken back had not been confirmed yet.
                Some(board) if board == root => {
                    *self = Self {
                        last_explained_at: capture.ended,
                        ..Self::default()
                    }
                }
                Some(board) => return Some(HumanMoveOutcome::Jump(board)),
                None => {}
            }
        }
        if is_understood {
            self.last_explained_at = capture.ended;
            return self
                .hypotheses
                .confirmed_transition()
                .map(HumanMoveOutcome::Moves);
        }
        if capture.ended < self.last_explained_at + timing::TRACKING_LOST_TIMEOUT {
            return None;
        }
        let board = self.hypotheses.reacquire(&clues, odds)?;
        Some(if may_be_reachable(root, board, MAX_UNSEEN_GROWTH) {
            HumanMoveOutcome::Jump(board)
        } else {
            HumanMoveOutcome::OtherGame(board)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        track::MatchBasis,
        vision::{
            CellClassifier, Palette, Rect,
            synthetic::{SyntheticTheme, test_font},
        },
    };

    #[test]
    fn an_earlier_board_that_stands_for_a_moment_is_an_undo() {
        let [first, second] =
            ["0340000000000000", "3400000000000001"].map(|hex| hex.parse::<Board>().unwrap());
        let (theme, place) = (
            SyntheticTheme::classic(test_font()),
            Rect::new(0, 0, 300, 300),
        );
        let mut frame = theme.blank_page(300, 300);
        theme.draw(&mut frame, place, first);
        let view =
            CellClassifier::default().read_board(&frame, &theme.grid(place), &Palette::default());
        let odds = SpawnOdds::with_four_chance(0.1);
        let mut tracker = BoardTracker::join(&view, &Palette::default(), &odds).unwrap();
        tracker.advance_without_learning(
            &BoardTransition {
                board: second,
                score_gain: 0,
                moves: Vec::new(),
                basis: MatchBasis::Read,
            },
            &odds,
        );

        let mut chase = HumanMoveTracker::default();
        let is_caught = |&millis: &u64| {
            let at = Duration::from_millis(millis);
            let catch = chase.handle_frame(
                first
                    .size()
                    .map_cells(|cell| CellObservation::Landed(first[cell])),
                CaptureInterval {
                    began: at,
                    ended: at,
                },
                &tracker,
                &odds,
            );
            matches!(catch, Some(HumanMoveOutcome::Jump(board)) if board == first)
        };
        assert_eq!((0..1000).step_by(10).find(is_caught), Some(150));
    }
}
