//! A picture that fits no expectation in, a remedy out. No I/O.

use super::settle::Mismatch;
use crate::{
    bot::{event::PauseReason, timing},
    game::{Board, Direction, SpawnOdds, Tile},
    track::{
        BeliefReadings, BeliefTransitions, BoardJump, BoardTracker, is_one_move,
        may_be_mid_animation, may_be_reachable,
    },
    vision::{BoardDetection, BoardReading, DetectionFailure},
};

/// From this tile sum on, two games are not alike by chance.
const MIN_DISTINCTIVE_SUM: u32 = 128;
/// The most that the tile sum may have grown unseen, for a board that is distinctive and for one that is not.
const MAX_UNSEEN_GROWTH: [u32; 2] = [96, 24];

/// The most by which a burst of keys and a misread new tile can change the tile sum.
const MAX_REREAD_CHANGE: u32 = 16;

/// Up to this tile sum, an undo can lead back to what looks like a new game.
const MAX_OPENING_SUM: u32 = 24;

/// A still picture that fits no expectation.
pub struct MismatchContext<'a> {
    pub mismatch: Mismatch,
    pub readings: &'a BeliefReadings,
    pub visibility: BoardVisibility,
    /// The tab and the page are those on which keys last reached the game.
    pub is_same_page: bool,
    /// Those sent since the board was last seen.
    pub keys: &'a [Direction],
    /// The board and the keys before those, if their result was seen only in mid-animation.
    pub early_move: Option<&'a (Board, Vec<Direction>)>,
    /// The board before the believed one, if that may have been half a move.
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
    /// `view` is of the place where the board was.
    pub fn of(reading: &BoardDetection, view: &BoardReading) -> Self {
        match reading {
            BoardDetection::Board(_, board) if view.board() == Some(*board) => {
                Self::Legible(*board)
            }
            _ if reading.is_game()
                && reading
                    .detected_grid()
                    .is_some_and(|found| found.grid.size() != view.size()) =>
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

/// What to do about a picture that fits no expectation.
pub enum RecoveryAction {
    /// It may yet clear up by itself.
    Wait,
    Pause(PauseReason),
    /// These moves were made unseen.
    CatchUp(BeliefTransitions),
    /// It is this game, further on or taken back.
    Jump(Board),
    /// It may be half a move, but has stood for so long that it is taken as it reads.
    Reread(Board),
    /// The user has started a new game, or made a move in another.
    ChangeGame,
}

/// What has been seen since the board last made sense.
#[derive(Default)]
pub struct MismatchRecovery {
    /// The board has been out of sight, or another has stood in its place.
    has_lost_sight: bool,
    /// The latest board that stood and was not accepted.
    rejected_board: Option<Board>,
}

impl MismatchRecovery {
    pub fn has_lost_sight(&self) -> bool {
        self.has_lost_sight
    }

    pub fn choose_action(
        &mut self,
        trouble: &MismatchContext,
        tracker: &BoardTracker,
        odds: &SpawnOdds,
    ) -> RecoveryAction {
        let view = trouble.readings.likeliest();
        let is_new_game = match trouble.visibility {
            BoardVisibility::Legible(board) => is_opening_board(board, trouble.keys.len()),
            BoardVisibility::PartlyLegible => view.is_new_game_with_picture_tiles(),
            BoardVisibility::Hidden | BoardVisibility::OtherSize => {
                return self.handle_hidden(trouble);
            }
        };
        if trouble.is_restart_due && is_new_game && trouble.is_same_page {
            return RecoveryAction::ChangeGame;
        }
        // A frozen or late frame comes first: it can look like nearly anything.
        let is_half_drawn = may_be_mid_animation(view, tracker.board(), trouble.keys, odds)
            || trouble
                .early_move
                .is_some_and(|(before, keys)| may_be_mid_animation(view, *before, keys, odds));
        let is_ours = tracker.board().tile_sum() >= MIN_DISTINCTIVE_SUM || trouble.is_same_page;
        if let Some(steps) = tracker
            .infer_moves(trouble.readings, trouble.keys, odds)
            .filter(|_| is_ours)
        {
            let wait = match steps.likeliest().moves.len() {
                // A page that hangs in a burst still owes the other keys.
                moves if moves < trouble.keys.len() => timing::HANG_TIMEOUT,
                _ if is_half_drawn && !trouble.keys.is_empty() => timing::LONG_HANG_TIMEOUT,
                _ => std::time::Duration::ZERO,
            };
            return if trouble.mismatch.stable_for >= wait {
                RecoveryAction::CatchUp(steps)
            } else {
                RecoveryAction::Wait
            };
        }
        match trouble.visibility {
            BoardVisibility::Legible(board) => {
                self.handle_unexplained(board, is_half_drawn, trouble, tracker)
            }
            _ => self.handle_hidden(trouble),
        }
    }

    fn handle_hidden(&mut self, trouble: &MismatchContext) -> RecoveryAction {
        let has_lasted = trouble.mismatch.unexplained_for >= timing::HANG_TIMEOUT;
        // The pointer may hide a tile for a moment.
        self.has_lost_sight |= has_lasted || trouble.visibility != BoardVisibility::PartlyLegible;
        let reason = if trouble.visibility == BoardVisibility::OtherSize {
            PauseReason::OtherSize
        } else {
            PauseReason::Hidden
        };
        if has_lasted {
            RecoveryAction::Pause(reason)
        } else {
            RecoveryAction::Wait
        }
    }

    /// For a legible board that no few moves of this game lead to.
    fn handle_unexplained(
        &mut self,
        board: Board,
        is_half_drawn: bool,
        trouble: &MismatchContext,
        tracker: &BoardTracker,
    ) -> RecoveryAction {
        let believed = tracker.board();
        let jump = tracker.classify_jump(board);
        let is_one_move_on = |seen: Board| {
            Direction::ALL
                .into_iter()
                .any(|direction| is_one_move(seen, direction, board))
        };
        let is_watched = trouble.is_same_page && !self.has_lost_sight;
        let is_distinctive = believed.tile_sum() >= MIN_DISTINCTIVE_SUM;
        let growth = MAX_UNSEEN_GROWTH[usize::from(!is_distinctive)];
        let earlier = [
            Some(believed),
            trouble.early_move.map(|&(before, _)| before),
            trouble.last_confirmed_board,
        ];
        let may_follow = earlier
            .into_iter()
            .flatten()
            .any(|earlier| may_be_reachable(earlier, board, growth));
        let is_ours = (is_distinctive || is_watched) && (jump.is_legal() || may_follow);
        if is_half_drawn
            && jump != BoardJump::Undo
            && !self.rejected_board.is_some_and(is_one_move_on)
        {
            self.rejected_board = Some(board);
            // A board that shows a large tile twice, or not at all, is surely half a move. Nor is a game given up for
            // one that may be.
            let is_plausible = board.tile_sum().abs_diff(believed.tile_sum()) <= MAX_REREAD_CHANGE;
            let may_reread = is_plausible && trouble.is_same_page && !board.is_game_over();
            return match trouble.mismatch.stable_for {
                standing if standing >= timing::LONG_HANG_TIMEOUT && may_reread => {
                    RecoveryAction::Reread(board)
                }
                standing if standing >= timing::HANG_TIMEOUT => {
                    RecoveryAction::Pause(PauseReason::Frozen)
                }
                _ => RecoveryAction::Wait,
            };
        }
        // The overlay of a lost or a won game will not wait.
        let is_won = board.max_tile() == Tile::WINNING && believed.max_tile() < Tile::WINNING;
        let has_stood = trouble.mismatch.stable_for >= timing::UNEXPLAINED_DEBOUNCE
            || board.is_game_over()
            || is_won;
        let is_restart = is_watched && is_opening_board(board, trouble.keys.len());
        let has_user_moved = self.rejected_board.is_some_and(|seen| {
            seen.tile_sum() < board.tile_sum()
                && may_be_reachable(seen, board, MAX_UNSEEN_GROWTH[1])
        });
        if !has_stood {
            // So that the user's move is noticed even if it follows at once.
            self.rejected_board = self
                .rejected_board
                .filter(|_| has_user_moved)
                .or(Some(board));
            return RecoveryAction::Wait;
        }
        if is_restart {
            return if believed.tile_sum() <= MAX_OPENING_SUM {
                RecoveryAction::Jump(board)
            } else {
                RecoveryAction::ChangeGame
            };
        }
        if is_ours {
            return RecoveryAction::Jump(board);
        }
        if has_user_moved {
            // Several power-ups, an undo under one of the bot's keys, or long play by hand leaves much the same sum on the same page.
            let leeway = (believed.tile_sum() / 4).max(MAX_OPENING_SUM);
            let is_alike =
                trouble.is_same_page && board.tile_sum().abs_diff(believed.tile_sum()) <= leeway;
            return if is_alike {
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

/// Whether this is a new game, on which at most `keys` have been played.
fn is_opening_board(board: Board, keys: usize) -> bool {
    let most_tiles = 2 + keys;
    (1..=most_tiles).contains(&board.tiles().count())
        && board.tile_sum() <= most_tiles as u32 * Tile::FOUR.value()
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::track::testing::tracker_seeing;

    const GAME: &str = "256 64 8 2 / . . 4 2 / . . . . / . . . .";
    const NEW_GAME: &str = ". . . . / . 2 . . / . . . . / . . 2 .";
    const OTHER_GAME: &str = "1024 16 . . / 32 . . . / . . . . / . . . 4";

    /// A picture that has stood unexplained. By default it is legible, on the game's page, and follows no key.
    #[derive(Clone, Copy)]
    struct Case {
        believed: &'static str,
        shown: &'static str,
        visibility: Option<BoardVisibility>,
        keys: &'static [Direction],
        is_same_page: bool,
        is_restart_due: bool,
    }

    fn showing(shown: &'static str) -> Case {
        Case {
            believed: GAME,
            shown,
            visibility: None,
            keys: &[],
            is_same_page: true,
            is_restart_due: false,
        }
    }

    impl Case {
        fn action_in(self, recovery: &mut MismatchRecovery, time: Duration) -> RecoveryAction {
            let (tracker, readings) = tracker_seeing(self.believed, self.shown);
            let input = MismatchContext {
                mismatch: Mismatch {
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
            recovery.choose_action(&input, &tracker, &SpawnOdds::with_four_chance(0.1))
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
            let case = Case {
                visibility: Some(visibility),
                ..showing(OTHER_GAME)
            };
            assert!(matches!(
                case.action_after(timing::HANG_TIMEOUT / 2),
                RecoveryAction::Wait
            ));
            assert!(
                matches!(case.action_after(timing::HANG_TIMEOUT), RecoveryAction::Pause(reason) if reason == cause)
            );
        }
    }

    #[test]
    fn a_tile_that_is_hidden_for_a_moment_is_no_loss_of_sight() {
        let case = Case {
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
        let RecoveryAction::CatchUp(steps) = showing(moved_left).action_after(Duration::ZERO)
        else {
            panic!()
        };
        assert_eq!(steps.likeliest().moves, [(Direction::Left, Tile::TWO)]);
    }

    #[test]
    fn a_small_board_on_another_page_may_fit_by_chance_and_is_not_taken() {
        let case = Case {
            believed: NEW_GAME,
            ..showing(". . . . / 2 . . . / . . . 4 / 2 . . .")
        };
        assert!(matches!(
            case.action_after(timing::UNEXPLAINED_DEBOUNCE),
            RecoveryAction::CatchUp(_)
        ));
        let elsewhere = Case {
            is_same_page: false,
            ..case
        };
        assert!(matches!(
            elsewhere.action_after(timing::LONG_HANG_TIMEOUT),
            RecoveryAction::Pause(_)
        ));
    }

    #[test]
    fn half_a_move_is_waited_out_then_called_frozen_and_at_last_read_anew_on_the_same_page_only() {
        let case = Case {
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
        let elsewhere = Case {
            is_same_page: false,
            ..case
        };
        assert!(matches!(
            elsewhere.action_after(timing::LONG_HANG_TIMEOUT),
            RecoveryAction::Pause(PauseReason::Frozen)
        ));
    }

    #[test]
    fn a_new_game_must_stand_unless_the_bot_has_asked_for_it() {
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
            Case {
                is_restart_due: true,
                ..case
            }
            .action_after(Duration::ZERO),
            RecoveryAction::ChangeGame
        ));
    }

    #[test]
    fn a_new_game_on_another_page_or_after_a_loss_of_sight_may_be_someone_elses() {
        let elsewhere = Case {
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
