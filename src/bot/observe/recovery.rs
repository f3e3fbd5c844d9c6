//! Chooses what to do when the board fits no expectation. No I/O.
//!
//! The explanations are tried in this order: a restart that the bot asked for, a frozen frame,
//! unseen moves, the user's restart, an undo or a power-up, and last another game.

use std::time::Duration;

use super::settle::MismatchDurations;
use crate::{
    bot::{event::PauseReason, timing},
    game::{Board, Direction, SpawnOdds, Tile},
    track::{
        BeliefReadings, BeliefTransitions, BoardJump, BoardTracker, is_one_move,
        may_be_mid_animation, may_be_reachable,
    },
    vision::{BoardDetection, BoardReading, DetectionFailure},
};

/// From this tile sum on, a board is distinctive: another game will not resemble it by chance.
const MIN_DISTINCTIVE_SUM: u32 = 128;
/// How much the tile sum of a distinctive board may grow unseen for it to count as the same game.
const MAX_UNSEEN_GROWTH: u32 = 96;
/// The same for other boards. It is lower because many games could follow from a small board.
const MAX_UNSEEN_GROWTH_INDISTINCT: u32 = 24;
/// The most by which a burst of keys and a misread new tile can change the tile sum.
const MAX_REREAD_CHANGE: u32 = 16;
/// Up to this tile sum, an undo can lead back to what looks like a new game.
const MAX_OPENING_SUM: u32 = 24;
/// A board on the same page counts as the same game if its tile sum differs by at most the tracked
/// sum divided by this. Several power-ups, an undo during one of the bot's keys, or long play by
/// hand leave much the same sum, and a new game does not.
const SUM_TOLERANCE_DIVISOR: u32 = 4;

/// A stable frame that fits no expectation, and what led up to it.
pub struct MismatchContext<'a> {
    pub mismatch: MismatchDurations,
    pub readings: &'a BeliefReadings,
    pub visibility: BoardVisibility,
    /// The tab and the page are those on which keys last reached the game.
    pub is_same_page: bool,
    /// The keys sent since the board was last seen.
    pub keys: &'a [Direction],
    /// The board and the keys before those, if their result was seen only in mid-animation.
    pub early_move: Option<&'a (Board, Vec<Direction>)>,
    /// The board before the tracked one, if the tracked one may come from a half-drawn move.
    pub last_confirmed_board: Option<Board>,
    /// The game has ended, and a new one has been asked for.
    pub is_restart_due: bool,
}

/// How much of the board the search of the screen found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BoardVisibility {
    Legible(Board),
    /// The whole grid, but not every tile.
    PartlyLegible,
    Hidden,
    /// A whole board, but not of this game's size.
    OtherSize,
}

impl BoardVisibility {
    /// `detection` is the result of searching the screen. `reading` is of the board's last known
    /// position.
    pub fn of(detection: &BoardDetection, reading: &BoardReading) -> Self {
        match detection {
            BoardDetection::Board(_, board) if reading.board() == Some(*board) => {
                Self::Legible(*board)
            }
            _ if detection.is_game()
                && detection
                    .detected_grid()
                    .is_some_and(|found| found.grid.size() != reading.size()) =>
            {
                Self::OtherSize
            }
            BoardDetection::Board(..) | BoardDetection::Failed(DetectionFailure::Unreadable(_)) => {
                Self::PartlyLegible
            }
            BoardDetection::Failed(_) => Self::Hidden,
        }
    }
}

/// What to do about a frame that fits no expectation.
pub enum RecoveryAction {
    /// Keep watching, since the mismatch may clear up by itself.
    Wait,
    Pause(PauseReason),
    /// Apply these moves, which were made unseen.
    CatchUp(BeliefTransitions),
    /// The same, though the frame may be a half-drawn move that has been stable for very long.
    CatchUpUnconfirmed(BeliefTransitions),
    /// Resync to this board: it is the same game, further on or taken back.
    Jump(Board),
    /// Resync to this board, which may be a half-drawn move but has been stable for very long.
    Reread(Board),
    /// The user has started a new game, or made a move in another.
    ChangeGame,
}

/// What has been seen since the board last matched the tracker.
#[derive(Default)]
pub struct MismatchRecovery {
    /// The board has been hidden, or another has been shown in its place.
    has_lost_sight: bool,
    /// The latest legible board that was not accepted.
    rejected_board: Option<Board>,
}

impl MismatchRecovery {
    /// Whether the board has been hidden or replaced since it last matched the tracker.
    pub fn has_lost_sight(&self) -> bool {
        self.has_lost_sight
    }

    /// Chooses the action for one report of a mismatch. Call it again for each further report,
    /// since the action depends on how long the mismatch lasts and on the boards seen meanwhile.
    pub fn choose_action(
        &mut self,
        context: &MismatchContext,
        tracker: &BoardTracker,
        odds: &SpawnOdds,
    ) -> RecoveryAction {
        let reading = context.readings.likeliest();
        let is_new_game = match context.visibility {
            BoardVisibility::Legible(board) => is_opening_board(board, context.keys.len()),
            BoardVisibility::PartlyLegible => reading.is_new_game_with_picture_tiles(),
            BoardVisibility::Hidden | BoardVisibility::OtherSize => {
                return self.handle_hidden(context);
            }
        };
        if context.is_restart_due && is_new_game && context.is_same_page {
            return RecoveryAction::ChangeGame;
        }
        // Check for a frozen or late frame first, because it can look like nearly anything.
        let is_mid_animation = may_be_mid_animation(reading, tracker.board(), context.keys, odds)
            || context
                .early_move
                .is_some_and(|(before, keys)| may_be_mid_animation(reading, *before, keys, odds));
        let may_be_same_game =
            tracker.board().tile_sum() >= MIN_DISTINCTIVE_SUM || context.is_same_page;
        if may_be_same_game
            && let Some(transitions) = tracker.infer_moves(context.readings, context.keys, odds)
        {
            // A page that hangs during a burst will still play the remaining keys.
            let has_keys_left = transitions.likeliest().moves.len() < context.keys.len();
            let may_be_half_drawn = is_mid_animation && !context.keys.is_empty() && !has_keys_left;
            let wait = if has_keys_left {
                timing::HANG_TIMEOUT
            } else if may_be_half_drawn {
                timing::LONG_HANG_TIMEOUT
            } else {
                Duration::ZERO
            };
            return if context.mismatch.stable_for < wait {
                RecoveryAction::Wait
            } else if may_be_half_drawn {
                RecoveryAction::CatchUpUnconfirmed(transitions)
            } else {
                RecoveryAction::CatchUp(transitions)
            };
        }
        match context.visibility {
            BoardVisibility::Legible(board) => {
                self.handle_unexplained(board, is_mid_animation, context, tracker)
            }
            _ => self.handle_hidden(context),
        }
    }

    fn handle_hidden(&mut self, context: &MismatchContext) -> RecoveryAction {
        let has_lasted = context.mismatch.unexplained_for >= timing::HANG_TIMEOUT;
        // The pointer may hide a tile for a moment.
        self.has_lost_sight |= has_lasted || context.visibility != BoardVisibility::PartlyLegible;
        if !has_lasted {
            RecoveryAction::Wait
        } else if context.visibility == BoardVisibility::OtherSize {
            RecoveryAction::Pause(PauseReason::OtherSize)
        } else {
            RecoveryAction::Pause(PauseReason::Hidden)
        }
    }

    /// The action for a legible board that no short sequence of moves explains.
    fn handle_unexplained(
        &mut self,
        board: Board,
        is_mid_animation: bool,
        context: &MismatchContext,
        tracker: &BoardTracker,
    ) -> RecoveryAction {
        let believed = tracker.board();
        let jump = tracker.classify_jump(board);
        let is_one_move_on = |rejected: Board| {
            Direction::ALL
                .into_iter()
                .any(|direction| is_one_move(rejected, direction, board))
        };

        if is_mid_animation
            && jump != BoardJump::Undo
            && !self.rejected_board.is_some_and(is_one_move_on)
        {
            self.rejected_board = Some(board);
            return mid_animation_action(board, believed, context);
        }
        // A lost or won board is accepted at once, because its overlay will soon hide it.
        let is_won = board.max_tile() == Tile::WINNING && believed.max_tile() < Tile::WINNING;
        let is_stable = context.mismatch.stable_for >= timing::UNEXPLAINED_DEBOUNCE
            || board.is_game_over()
            || is_won;
        let has_user_moved = self.rejected_board.is_some_and(|rejected| {
            rejected.tile_sum() < board.tile_sum()
                && may_be_reachable(rejected, board, MAX_UNSEEN_GROWTH_INDISTINCT)
        });
        if !is_stable {
            // Remember the board, so that a move by the user is noticed even if it follows at once.
            if !has_user_moved {
                self.rejected_board = Some(board);
            }
            return RecoveryAction::Wait;
        }
        let has_stayed_in_view = context.is_same_page && !self.has_lost_sight;
        if has_stayed_in_view && is_opening_board(board, context.keys.len()) {
            return if believed.tile_sum() <= MAX_OPENING_SUM {
                RecoveryAction::Jump(board)
            } else {
                RecoveryAction::ChangeGame
            };
        }
        let may_be_same_game = believed.tile_sum() >= MIN_DISTINCTIVE_SUM || has_stayed_in_view;
        if may_be_same_game && (jump.is_legal() || may_follow_unseen(board, believed, context)) {
            return RecoveryAction::Jump(board);
        }
        if has_user_moved {
            let tolerance = (believed.tile_sum() / SUM_TOLERANCE_DIVISOR).max(MAX_OPENING_SUM);
            let is_similar =
                context.is_same_page && board.tile_sum().abs_diff(believed.tile_sum()) <= tolerance;
            return if is_similar {
                RecoveryAction::Jump(board)
            } else {
                RecoveryAction::ChangeGame
            };
        }
        self.has_lost_sight = true;
        self.rejected_board = Some(board);
        RecoveryAction::Pause(PauseReason::OtherGame)
    }
}

/// The action for a legible `board` that may be a frozen frame from the middle of a move.
fn mid_animation_action(
    board: Board,
    believed: Board,
    context: &MismatchContext,
) -> RecoveryAction {
    // A board that shows a large tile twice, or not at all, is certainly half drawn. A board with
    // no moves is not accepted either, since that would end the game on a doubtful frame.
    let is_plausible = board.tile_sum().abs_diff(believed.tile_sum()) <= MAX_REREAD_CHANGE;
    let may_reread = is_plausible && context.is_same_page && !board.is_game_over();
    if may_reread && context.mismatch.stable_for >= timing::LONG_HANG_TIMEOUT {
        RecoveryAction::Reread(board)
    } else if context.mismatch.stable_for >= timing::HANG_TIMEOUT {
        RecoveryAction::Pause(PauseReason::Frozen)
    } else {
        RecoveryAction::Wait
    }
}

/// Whether unseen moves may have led to `board` from `believed`, or from the board before it if
/// `believed` is itself in doubt.
fn may_follow_unseen(board: Board, believed: Board, context: &MismatchContext) -> bool {
    let max_growth = if believed.tile_sum() >= MIN_DISTINCTIVE_SUM {
        MAX_UNSEEN_GROWTH
    } else {
        MAX_UNSEEN_GROWTH_INDISTINCT
    };
    let starts = [
        Some(believed),
        context.early_move.map(|&(before, _)| before),
        context.last_confirmed_board,
    ];
    starts
        .into_iter()
        .flatten()
        .any(|start| may_be_reachable(start, board, max_growth))
}

/// Whether `board` could be a new game after at most `keys` moves.
fn is_opening_board(board: Board, keys: usize) -> bool {
    let max_tiles = 2 + keys;
    (1..=max_tiles).contains(&board.tiles().count())
        && board.tile_sum() <= max_tiles as u32 * Tile::FOUR.value()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::track::testing::tracker_seeing;

    const GAME: &str = "256 64 8 2 / . . 4 2 / . . . . / . . . .";
    const NEW_GAME: &str = ". . . . / . 2 . . / . . . . / . . 2 .";
    const OTHER_GAME: &str = "1024 16 . . / 32 . . . / . . . . / . . . 4";

    /// A frame that fits no expectation. By default it is legible, on the game's page, and follows
    /// no key.
    #[derive(Clone, Copy)]
    struct RecoveryTestCase {
        believed: &'static str,
        shown: &'static str,
        visibility: Option<BoardVisibility>,
        keys: &'static [Direction],
        is_same_page: bool,
        is_restart_due: bool,
    }

    fn showing(shown: &'static str) -> RecoveryTestCase {
        RecoveryTestCase {
            believed: GAME,
            shown,
            visibility: None,
            keys: &[],
            is_same_page: true,
            is_restart_due: false,
        }
    }

    impl RecoveryTestCase {
        fn action_in(self, recovery: &mut MismatchRecovery, time: Duration) -> RecoveryAction {
            let (tracker, readings) = tracker_seeing(self.believed, self.shown);
            let context = MismatchContext {
                mismatch: MismatchDurations {
                    stable_for: time,
                    unexplained_for: time,
                },
                readings: &readings,
                visibility: self
                    .visibility
                    .unwrap_or(BoardVisibility::Legible(self.shown.parse().unwrap())),
                is_same_page: self.is_same_page,
                keys: self.keys,
                early_move: None,
                last_confirmed_board: None,
                is_restart_due: self.is_restart_due,
            };
            recovery.choose_action(&context, &tracker, &SpawnOdds::with_four_chance(0.1))
        }

        fn action_after(self, time: Duration) -> RecoveryAction {
            self.action_in(&mut MismatchRecovery::default(), time)
        }
    }

    #[test]
    fn a_board_out_of_sight_is_waited_for_and_then_named_as_the_cause_of_a_pause() {
        for (visibility, cause) in [
            (BoardVisibility::Hidden, PauseReason::Hidden),
            (BoardVisibility::OtherSize, PauseReason::OtherSize),
        ] {
            let case = RecoveryTestCase {
                visibility: Some(visibility),
                ..showing(OTHER_GAME)
            };
            assert!(matches!(
                case.action_after(timing::HANG_TIMEOUT / 2),
                RecoveryAction::Wait
            ));
            let action = case.action_after(timing::HANG_TIMEOUT);
            assert!(matches!(action, RecoveryAction::Pause(reason) if reason == cause));
        }
    }

    #[test]
    fn a_tile_that_is_hidden_for_a_moment_is_no_loss_of_sight() {
        let case = RecoveryTestCase {
            visibility: Some(BoardVisibility::PartlyLegible),
            ..showing(OTHER_GAME)
        };
        let mut recovery = MismatchRecovery::default();
        case.action_in(&mut recovery, timing::HANG_TIMEOUT / 2);
        assert!(!recovery.has_lost_sight());
        case.action_in(&mut recovery, timing::HANG_TIMEOUT);
        assert!(recovery.has_lost_sight());
    }

    #[test]
    fn an_unseen_move_is_caught_up_with_at_once() {
        let moved_left = "256 64 8 2 / 4 2 . . / . . . . / . 2 . .";
        let RecoveryAction::CatchUp(transitions) = showing(moved_left).action_after(Duration::ZERO)
        else {
            panic!()
        };
        assert_eq!(
            transitions.likeliest().moves,
            [(Direction::Left, Tile::TWO)]
        );
    }

    #[test]
    fn a_frozen_frame_that_two_moves_would_also_give_stays_in_doubt() {
        let case = RecoveryTestCase {
            believed: "8192 4096 64 2 / 16 8 4 . / 8 2 . 2 / 4 2 . .",
            keys: &[Direction::Left],
            ..showing("8192 4096 64 2 / 16 8 4 . / 8 4 2 2 / 4 2 . .")
        };
        assert!(matches!(
            case.action_after(timing::LONG_HANG_TIMEOUT),
            RecoveryAction::CatchUpUnconfirmed(_)
        ));
    }

    #[test]
    fn a_small_board_on_another_page_may_fit_by_chance_and_is_not_taken() {
        let case = RecoveryTestCase {
            believed: NEW_GAME,
            ..showing(". . . . / 2 . . . / . . . 4 / 2 . . .")
        };
        assert!(matches!(
            case.action_after(timing::UNEXPLAINED_DEBOUNCE),
            RecoveryAction::CatchUp(_)
        ));
        let elsewhere = RecoveryTestCase {
            is_same_page: false,
            ..case
        };
        assert!(matches!(
            elsewhere.action_after(timing::LONG_HANG_TIMEOUT),
            RecoveryAction::Pause(_)
        ));
    }

    #[test]
    fn a_half_drawn_move_is_waited_for_then_called_frozen_then_reread_on_the_same_page_only() {
        let case = RecoveryTestCase {
            keys: &[Direction::Left],
            ..showing("256 64 8 2 / 4 . . 2 / . . . . / . . . .")
        };
        assert!(matches!(
            case.action_after(timing::HANG_TIMEOUT / 2),
            RecoveryAction::Wait
        ));
        assert!(matches!(
            case.action_after(timing::HANG_TIMEOUT),
            RecoveryAction::Pause(PauseReason::Frozen)
        ));
        assert!(matches!(
            case.action_after(timing::LONG_HANG_TIMEOUT),
            RecoveryAction::Reread(_)
        ));
        let elsewhere = RecoveryTestCase {
            is_same_page: false,
            ..case
        };
        assert!(matches!(
            elsewhere.action_after(timing::LONG_HANG_TIMEOUT),
            RecoveryAction::Pause(PauseReason::Frozen)
        ));
    }

    #[test]
    fn a_new_game_must_be_stable_unless_the_bot_has_asked_for_it() {
        let case = showing(NEW_GAME);
        assert!(matches!(
            case.action_after(Duration::ZERO),
            RecoveryAction::Wait
        ));
        assert!(matches!(
            case.action_after(timing::UNEXPLAINED_DEBOUNCE),
            RecoveryAction::ChangeGame
        ));
        assert!(matches!(
            RecoveryTestCase {
                is_restart_due: true,
                ..case
            }
            .action_after(Duration::ZERO),
            RecoveryAction::ChangeGame
        ));
    }

    #[test]
    fn a_new_game_on_another_page_or_after_a_loss_of_sight_may_be_someone_elses() {
        let elsewhere = RecoveryTestCase {
            is_same_page: false,
            is_restart_due: true,
            ..showing(NEW_GAME)
        };
        assert!(matches!(
            elsewhere.action_after(timing::UNEXPLAINED_DEBOUNCE),
            RecoveryAction::Pause(PauseReason::OtherGame)
        ));
        let mut recovery = MismatchRecovery {
            has_lost_sight: true,
            ..MismatchRecovery::default()
        };
        let action = showing(NEW_GAME).action_in(&mut recovery, timing::UNEXPLAINED_DEBOUNCE);
        assert!(matches!(
            action,
            RecoveryAction::Pause(PauseReason::OtherGame)
        ));
    }

    #[test]
    fn another_game_is_taken_up_only_once_the_user_has_moved_in_it() {
        let mut recovery = MismatchRecovery::default();
        for _ in 0..2 {
            let action = showing(OTHER_GAME).action_in(&mut recovery, timing::LONG_HANG_TIMEOUT);
            assert!(matches!(
                action,
                RecoveryAction::Pause(PauseReason::OtherGame)
            ));
        }
        let moved_left = showing("1024 16 . . / 32 . . . / . . 2 . / 4 . . .");
        assert!(matches!(
            moved_left.action_in(&mut recovery, timing::UNEXPLAINED_DEBOUNCE),
            RecoveryAction::ChangeGame
        ));
    }
}
