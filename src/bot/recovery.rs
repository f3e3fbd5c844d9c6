//! A picture that fits no expectation in, a remedy out. No I/O.

use super::{Pause, settle::Puzzle, timing};
use crate::{
    game::{Board, Direction, SpawnOdds, Tile},
    track::{
        BeliefReadings, BeliefTransitions, BoardJump, BoardTracker, is_one_move, may_be_mid_animation, may_be_reachable,
    },
    vision::{BoardDetection, BoardReading, DetectionFailure},
};

/// From this tile sum on, two games are not alike by chance.
const DISTINCTIVE_SUM: u32 = 128;
/// The most that the tile sum may have grown unseen, for a board that is distinctive and for one that is not.
const UNSEEN_GROWTH: [u32; 2] = [96, 24];

/// The most by which a burst of keys and a misread new tile can change the tile sum.
const MAX_REREAD_CHANGE: u32 = 16;

/// Up to this tile sum, an undo can lead back to what looks like a new game.
const OPENING_SUM: u32 = 24;

/// A still picture that fits no expectation.
pub struct Trouble<'a> {
    pub puzzle: Puzzle,
    pub views: &'a BeliefReadings,
    pub sight: Visibility,
    /// The tab and the page are those on which keys last reached the game.
    pub is_same_page: bool,
    /// Those sent since the board was last seen.
    pub keys: &'a [Direction],
    /// The board and the keys before those, if their result was seen only in mid-animation.
    pub glimpsed: Option<&'a (Board, Vec<Direction>)>,
    /// The board before the believed one, if that may have been half a move.
    pub last_sure_board: Option<Board>,
    /// The game has ended, and a new one has been asked for.
    pub is_restart_due: bool,
}

/// How much of the board the search of the screen found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Visibility {
    Legible(Board),
    /// The whole grid, but not every tile.
    PartlyLegible,
    Hidden,
    /// A whole board, but not of this game's size.
    OtherSize,
}

impl Visibility {
    /// `view` is of the place where the board was.
    pub fn of(reading: &BoardDetection, view: &BoardReading) -> Self {
        match reading {
            BoardDetection::Board(_, board) if view.board() == Some(*board) => Self::Legible(*board),
            _ if reading.is_game() && reading.detected_grid().is_some_and(|found| found.grid.size() != view.size()) => {
                Self::OtherSize
            }
            BoardDetection::Board(..) | BoardDetection::Failed(DetectionFailure::Unreadable(_)) => Self::PartlyLegible,
            BoardDetection::Failed(_) => Self::Hidden,
        }
    }
}

/// What to do about a picture that fits no expectation.
pub enum Remedy {
    /// It may yet clear up by itself.
    Wait,
    Pause(Pause),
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
pub struct Recovery {
    /// The board has been out of sight, or another has stood in its place.
    has_lost_sight: bool,
    /// The latest board that stood and was not accepted.
    stranger: Option<Board>,
}

impl Recovery {
    pub fn has_lost_sight(&self) -> bool {
        self.has_lost_sight
    }

    pub fn remedy(&mut self, trouble: &Trouble, tracker: &BoardTracker, odds: &SpawnOdds) -> Remedy {
        let view = trouble.views.likeliest();
        let is_new_game = match trouble.sight {
            Visibility::Legible(board) => is_fresh(board, trouble.keys.len()),
            Visibility::PartlyLegible => view.is_new_game_with_picture_tiles(),
            Visibility::Hidden | Visibility::OtherSize => return self.out_of_sight(trouble),
        };
        if trouble.is_restart_due && is_new_game && trouble.is_same_page {
            return Remedy::ChangeGame;
        }
        // A frozen or late frame comes first: it can look like nearly anything.
        let is_half_drawn = may_be_mid_animation(view, tracker.board(), trouble.keys, odds)
            || trouble.glimpsed.is_some_and(|(before, keys)| may_be_mid_animation(view, *before, keys, odds));
        let is_ours = tracker.board().tile_sum() >= DISTINCTIVE_SUM || trouble.is_same_page;
        if let Some(steps) = tracker.infer_moves(trouble.views, trouble.keys, odds).filter(|_| is_ours) {
            let wait = match steps.likeliest().moves.len() {
                // A page that hangs in a burst still owes the other keys.
                moves if moves < trouble.keys.len() => timing::HANG,
                _ if is_half_drawn && !trouble.keys.is_empty() => timing::LONG_HANG,
                _ => std::time::Duration::ZERO,
            };
            return if trouble.puzzle.standing >= wait { Remedy::CatchUp(steps) } else { Remedy::Wait };
        }
        match trouble.sight {
            Visibility::Legible(board) => self.unexplained(board, is_half_drawn, trouble, tracker),
            _ => self.out_of_sight(trouble),
        }
    }

    fn out_of_sight(&mut self, trouble: &Trouble) -> Remedy {
        let has_lasted = trouble.puzzle.lasting >= timing::HANG;
        // The pointer may hide a tile for a moment.
        self.has_lost_sight |= has_lasted || trouble.sight != Visibility::PartlyLegible;
        let reason = if trouble.sight == Visibility::OtherSize { Pause::OtherSize } else { Pause::Hidden };
        if has_lasted { Remedy::Pause(reason) } else { Remedy::Wait }
    }

    /// For a legible board that no few moves of this game lead to.
    fn unexplained(&mut self, board: Board, is_half_drawn: bool, trouble: &Trouble, tracker: &BoardTracker) -> Remedy {
        let believed = tracker.board();
        let jump = tracker.classify_jump(board);
        let is_one_move_on =
            |seen: Board| Direction::ALL.into_iter().any(|direction| is_one_move(seen, direction, board));
        let is_watched = trouble.is_same_page && !self.has_lost_sight;
        let is_distinctive = believed.tile_sum() >= DISTINCTIVE_SUM;
        let growth = UNSEEN_GROWTH[usize::from(!is_distinctive)];
        let earlier = [Some(believed), trouble.glimpsed.map(|&(before, _)| before), trouble.last_sure_board];
        let may_follow = earlier.into_iter().flatten().any(|earlier| may_be_reachable(earlier, board, growth));
        let is_ours = (is_distinctive || is_watched) && (jump.is_legal() || may_follow);
        if is_half_drawn && jump != BoardJump::Undo && !self.stranger.is_some_and(is_one_move_on) {
            self.stranger = Some(board);
            // A board that shows a large tile twice, or not at all, is surely half a move. Nor is a game given up for
            // one that may be.
            let is_plausible = board.tile_sum().abs_diff(believed.tile_sum()) <= MAX_REREAD_CHANGE;
            let may_reread = is_plausible && trouble.is_same_page && !board.is_game_over();
            return match trouble.puzzle.standing {
                standing if standing >= timing::LONG_HANG && may_reread => Remedy::Reread(board),
                standing if standing >= timing::HANG => Remedy::Pause(Pause::Frozen),
                _ => Remedy::Wait,
            };
        }
        // The overlay of a lost or a won game will not wait.
        let is_won = board.max_tile() == Tile::WINNING && believed.max_tile() < Tile::WINNING;
        let has_stood = trouble.puzzle.standing >= timing::UNEXPLAINED || board.is_game_over() || is_won;
        let is_restart = is_watched && is_fresh(board, trouble.keys.len());
        let has_user_moved = self
            .stranger
            .is_some_and(|seen| seen.tile_sum() < board.tile_sum() && may_be_reachable(seen, board, UNSEEN_GROWTH[1]));
        if !has_stood {
            // So that the user's move is noticed even if it follows at once.
            self.stranger = self.stranger.filter(|_| has_user_moved).or(Some(board));
            return Remedy::Wait;
        }
        if is_restart {
            return if believed.tile_sum() <= OPENING_SUM { Remedy::Jump(board) } else { Remedy::ChangeGame };
        }
        if is_ours {
            return Remedy::Jump(board);
        }
        if has_user_moved {
            // Several power-ups, an undo under one of the bot's keys, or long play by hand leaves much the same sum on the same page.
            let leeway = (believed.tile_sum() / 4).max(OPENING_SUM);
            let is_alike = trouble.is_same_page && board.tile_sum().abs_diff(believed.tile_sum()) <= leeway;
            return if is_alike { Remedy::Jump(board) } else { Remedy::ChangeGame };
        }
        self.has_lost_sight = true;
        self.stranger = Some(board);
        Remedy::Pause(Pause::OtherGame)
    }
}

/// Whether this is a new game, on which at most `keys` have been played.
fn is_fresh(board: Board, keys: usize) -> bool {
    let most_tiles = 2 + keys;
    (1..=most_tiles).contains(&board.tiles().count()) && board.tile_sum() <= most_tiles as u32 * Tile::FOUR.value()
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
        visibility: Option<Visibility>,
        keys: &'static [Direction],
        is_same_page: bool,
        is_restart_due: bool,
    }

    fn showing(shown: &'static str) -> Case {
        Case { believed: GAME, shown, visibility: None, keys: &[], is_same_page: true, is_restart_due: false }
    }

    impl Case {
        fn action_in(self, recovery: &mut Recovery, time: Duration) -> Remedy {
            let (tracker, readings) = tracker_seeing(self.believed, self.shown);
            let input = Trouble {
                puzzle: Puzzle { standing: time, lasting: time },
                views: &readings,
                sight: self.visibility.unwrap_or(Visibility::Legible(self.shown.parse().unwrap())),
                is_same_page: self.is_same_page,
                keys: self.keys,
                glimpsed: None,
                last_sure_board: None,
                is_restart_due: self.is_restart_due,
            };
            recovery.remedy(&input, &tracker, &SpawnOdds::with_four_chance(0.1))
        }

        fn action_after(self, time: Duration) -> Remedy {
            self.action_in(&mut Recovery::default(), time)
        }
    }

    #[test]
    fn a_board_out_of_sight_is_waited_for_and_then_named_as_the_cause_of_a_pause() {
        for (visibility, cause) in [(Visibility::Hidden, Pause::Hidden), (Visibility::OtherSize, Pause::OtherSize)] {
            let case = Case { visibility: Some(visibility), ..showing(OTHER_GAME) };
            assert!(matches!(case.action_after(timing::HANG / 2), Remedy::Wait));
            assert!(matches!(case.action_after(timing::HANG), Remedy::Pause(reason) if reason == cause));
        }
    }

    #[test]
    fn a_tile_that_is_hidden_for_a_moment_is_no_loss_of_sight() {
        let case = Case { visibility: Some(Visibility::PartlyLegible), ..showing(OTHER_GAME) };
        let mut recovery = Recovery::default();
        case.action_in(&mut recovery, timing::HANG / 2);
        assert!(!recovery.has_lost_sight());
        case.action_in(&mut recovery, timing::HANG);
        assert!(recovery.has_lost_sight());
    }

    #[test]
    fn an_unseen_move_is_caught_up_with_at_once() {
        let moved_left = "256 64 8 2 / 4 2 . . / . . . . / . 2 . .";
        let Remedy::CatchUp(steps) = showing(moved_left).action_after(Duration::ZERO) else { panic!() };
        assert_eq!(steps.likeliest().moves, [(Direction::Left, Tile::TWO)]);
    }

    #[test]
    fn a_small_board_on_another_page_may_fit_by_chance_and_is_not_taken() {
        let case = Case { believed: NEW_GAME, ..showing(". . . . / 2 . . . / . . . 4 / 2 . . .") };
        assert!(matches!(case.action_after(timing::UNEXPLAINED), Remedy::CatchUp(_)));
        let elsewhere = Case { is_same_page: false, ..case };
        assert!(matches!(elsewhere.action_after(timing::UNEXPLAINED), Remedy::Pause(Pause::OtherGame)));
    }

    #[test]
    fn half_a_move_is_waited_out_then_called_frozen_and_at_last_read_anew_on_the_same_page_only() {
        let case = Case { keys: &[Direction::Left], ..showing("256 64 8 2 / 4 . . 2 / . . . . / . . . .") };
        assert!(matches!(case.action_after(timing::HANG / 2), Remedy::Wait));
        assert!(matches!(case.action_after(timing::HANG), Remedy::Pause(Pause::Frozen)));
        assert!(matches!(case.action_after(timing::LONG_HANG), Remedy::Reread(_)));
        let elsewhere = Case { is_same_page: false, ..case };
        assert!(matches!(elsewhere.action_after(timing::LONG_HANG), Remedy::Pause(Pause::Frozen)));
    }

    #[test]
    fn a_new_game_must_stand_unless_the_bot_has_asked_for_it() {
        let case = showing(NEW_GAME);
        assert!(matches!(case.action_after(Duration::ZERO), Remedy::Wait));
        assert!(matches!(case.action_after(timing::UNEXPLAINED), Remedy::ChangeGame));
        assert!(matches!(Case { is_restart_due: true, ..case }.action_after(Duration::ZERO), Remedy::ChangeGame));
    }

    #[test]
    fn a_new_game_on_another_page_or_after_a_loss_of_sight_may_be_someone_elses() {
        let elsewhere = Case { is_same_page: false, is_restart_due: true, ..showing(NEW_GAME) };
        assert!(matches!(elsewhere.action_after(timing::UNEXPLAINED), Remedy::Pause(Pause::OtherGame)));
        let mut recovery = Recovery { has_lost_sight: true, ..Recovery::default() };
        let action = showing(NEW_GAME).action_in(&mut recovery, timing::UNEXPLAINED);
        assert!(matches!(action, Remedy::Pause(Pause::OtherGame)));
    }

    #[test]
    fn another_game_is_taken_up_only_once_the_user_has_moved_in_it() {
        let mut recovery = Recovery::default();
        for _ in 0..2 {
            let action = showing(OTHER_GAME).action_in(&mut recovery, timing::LONG_HANG);
            assert!(matches!(action, Remedy::Pause(Pause::OtherGame)));
        }
        let moved_left = showing("1024 16 . . / 32 . . . / . . 2 . / 4 . . .");
        assert!(matches!(moved_left.action_in(&mut recovery, timing::UNEXPLAINED), Remedy::ChangeGame));
    }
}
