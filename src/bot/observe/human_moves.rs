//! Keeps up with a person who plays too quickly for the board to come to rest. No I/O.

use std::time::Duration;

use crate::{
    bot::timing::{self, CaptureTimeBounds, Debounced},
    game::{Board, PerCell, SpawnOdds},
    track::{BoardJump, BoardTracker, BoardTransition, MoveHypotheses, may_be_reachable},
    vision::CellObservation,
};

/// How much the tile sum may grow while tracking is lost. A board that has grown by more is taken
/// for another game.
const MAX_UNSEEN_GROWTH: u32 = 200;

/// What the frames so far have established.
pub enum HumanMoveOutcome {
    /// The user has made these moves.
    Moves(BoardTransition),
    /// The game was undone to this board, or reached it while tracking was lost.
    Jump(Board),
    /// The user is playing another game, which has come to this board.
    OtherGame(Board),
}

/// A frame that has been compared with the hypotheses. An equal one need not be searched again.
struct LastComparedFrame {
    observations: PerCell<CellObservation>,
    /// The tracker's board at the time.
    root: Board,
    is_explained: bool,
}

/// Follows the user's moves since the board was last at rest, as far as the frames show them.
#[derive(Default)]
pub struct HumanMoveTracker {
    pub hypotheses: MoveHypotheses,
    latest: Option<LastComparedFrame>,
    last_explained_at: Duration,
    last_changed_at: Duration,
    /// The board of the latest frame, if that is an earlier one of this game.
    undo_candidate: Debounced<Option<Board>>,
}

impl HumanMoveTracker {
    /// Whether the user has moved so recently that the next frames must come quickly.
    pub fn is_recently_active(&self, now: Duration) -> bool {
        now < self.last_changed_at + timing::USER_ACTIVE_WINDOW
    }

    /// Takes the next frame. `None` means that nothing new is established yet.
    pub fn handle_frame(
        &mut self,
        observations: PerCell<CellObservation>,
        capture: CaptureTimeBounds,
        tracker: &BoardTracker,
        odds: &SpawnOdds,
    ) -> Option<HumanMoveOutcome> {
        let root = tracker.board();
        let is_explained = self.update_hypotheses(&observations, root, capture.ended, odds);
        let undone = CellObservation::landed_board(&observations).filter(|&board| {
            !is_explained && (board == root || tracker.classify_jump(board) == BoardJump::Undo)
        });
        if self.undo_candidate.update(undone, capture) >= timing::UNDO_DEBOUNCE
            && let Some(board) = undone
        {
            if board != root {
                return Some(HumanMoveOutcome::Jump(board));
            }
            // The move that was undone had not been confirmed yet.
            *self = Self {
                last_explained_at: capture.ended,
                ..Self::default()
            };
        }
        if is_explained {
            self.last_explained_at = capture.ended;
            return self
                .hypotheses
                .confirmed_transition()
                .map(HumanMoveOutcome::Moves);
        }
        if capture.ended < self.last_explained_at + timing::TRACKING_LOST_TIMEOUT {
            return None;
        }
        let board = self.hypotheses.reacquire(&observations, odds)?;
        Some(if may_be_reachable(root, board, MAX_UNSEEN_GROWTH) {
            HumanMoveOutcome::Jump(board)
        } else {
            HumanMoveOutcome::OtherGame(board)
        })
    }

    /// Passes a frame to the hypotheses, unless it repeats the latest one. Returns whether they
    /// explain it.
    fn update_hypotheses(
        &mut self,
        observations: &PerCell<CellObservation>,
        root: Board,
        now: Duration,
        odds: &SpawnOdds,
    ) -> bool {
        if let Some(latest) = &self.latest
            && latest.observations == *observations
            && latest.root == root
        {
            return latest.is_explained;
        }
        self.last_changed_at = now;
        let unexplained_for = now.saturating_sub(self.last_explained_at);
        let max_moves = 1 + unexplained_for.div_duration_f32(timing::TIME_PER_UNSEEN_MOVE) as usize;
        let is_explained = self
            .hypotheses
            .handle_frame(root, observations, max_moves, odds);
        self.latest = Some(LastComparedFrame {
            observations: observations.clone(),
            root,
            is_explained,
        });
        is_explained
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        track::TransitionEvidence,
        vision::{
            CellClassifier, Palette, Rect,
            synthetic::{SyntheticTheme, test_font},
        },
    };

    #[test]
    fn an_earlier_board_that_stays_for_a_moment_is_an_undo() {
        let [first, second] =
            ["0340000000000000", "3400000000000001"].map(|hex| hex.parse::<Board>().unwrap());
        let theme = SyntheticTheme::classic(test_font());
        let place = Rect::new(0, 0, 300, 300);
        let mut frame = theme.blank_page(300, 300);
        theme.draw(&mut frame, place, first);
        let reading =
            CellClassifier::default().read_board(&frame, &theme.grid(place), &Palette::default());
        let odds = SpawnOdds::with_four_chance(0.1);
        let mut tracker = BoardTracker::join(&reading, &Palette::default(), &odds).unwrap();
        tracker.advance_without_learning(
            &BoardTransition {
                board: second,
                score_gain: 0,
                moves: Vec::new(),
                basis: TransitionEvidence::Read,
            },
            &odds,
        );

        let mut human_moves = HumanMoveTracker::default();
        let is_undo_detected = |&millis: &u64| {
            let at = Duration::from_millis(millis);
            let outcome = human_moves.handle_frame(
                first
                    .size()
                    .map_cells(|cell| CellObservation::Landed(first[cell])),
                CaptureTimeBounds {
                    began: at,
                    ended: at,
                },
                &tracker,
                &odds,
            );
            matches!(outcome, Some(HumanMoveOutcome::Jump(board)) if board == first)
        };
        assert_eq!((0..1000).step_by(10).find(is_undo_detected), Some(150));
    }
}
