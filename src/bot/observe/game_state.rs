//! The state of one game, created anew for each. No I/O.

use std::{cmp::Ordering, time::Duration};

use anyhow::{Result, ensure};

use super::{
    end_screen::EndScreen, human_moves::HumanMoveTracker, pace::UnverifiedEarlyReading,
    recovery::MismatchRecovery, settle::WatchExpectation,
};
use crate::{
    bot::{
        event::{EndReason, GameSummary, Turn},
        options::SessionLimits,
        timing::{self, Debounced},
    },
    config::EndScreenKind,
    engine::search::UnseenBoardOdds,
    game::{Board, Direction, SpawnOdds, Tile},
    record::RecordEntry,
    track::{BeliefReadings, BoardTracker, BoardTransition, is_one_move},
    vision::Point,
};

/// Play ends at this many rule violations within [`VIOLATION_WINDOW_MOVES`]. Fewer may be
/// misreadings or the user's doing.
const MAX_RULE_VIOLATIONS: usize = 3;
/// A rule violation is forgotten after this many moves.
const VIOLATION_WINDOW_MOVES: u64 = 60;

/// Where the game is relative to its first 2048.
#[derive(Clone, Copy, Debug, PartialEq)]
enum WinState {
    NotYet,
    /// The tile is there, but was not seen being made, and no key has been answered since.
    Unwitnessed,
    /// The tile was seen being made at this time, and the game has not been seen to continue.
    MadeAt(Duration),
    /// The game has continued, so the win no longer explains an overlay.
    Past,
}

/// Keys whose result has not been seen.
#[derive(Clone, Debug)]
pub struct PendingKeys {
    pub directions: Vec<Direction>,
    /// When the last of them was sent.
    pub sent_at: Duration,
    /// If the first key repeats an earlier try, how long after the result a second move may still
    /// show. Otherwise zero.
    pub repeat_wait: Duration,
    /// What early detection saw, to be checked against the settled board.
    pub prediction: Option<UnverifiedEarlyReading>,
    /// The result that the latest matching frame showed for a key that wins the game. The win
    /// screen may hide it before it settles.
    pub winning_transition: Option<BoardTransition>,
}

/// The tracked board, and the keys that have had no answer yet.
pub struct GameState {
    /// Counted from 1.
    pub number: u32,
    /// The game was under way when the bot first saw it, so its score is only what was gained
    /// since.
    pub joined_midgame: bool,
    pub tracker: BoardTracker,
    pub pending: Option<PendingKeys>,
    /// When a frame last showed the tracker's board.
    pub seen_at: Duration,
    /// If that frame was in mid-animation: the board before, and the keys still being animated.
    pub early_move: Option<(Board, Vec<Direction>)>,
    /// The board before the tracker's, while the tracker's may come from a half-drawn move.
    pub last_confirmed_board: Option<Board>,
    /// The board was hidden and has come back, and no key has been sent since.
    pub has_reappeared: bool,
    pub recovery: MismatchRecovery,
    pub human_moves: HumanMoveTracker,
    /// How many of the user's moves were missed since the last record entry.
    pub missed_moves: u64,
    /// The end screen as it was last seen.
    pub end_screen: Debounced<Option<EndScreen>>,
    /// How often the button that continues after the win has been clicked.
    pub continue_clicks: u32,
    /// Where that button was clicked since the board last changed.
    continue_point: Option<Point>,
    /// The same for the board before. Some games show their win screen again after every move.
    previous_continue_point: Option<Point>,
    /// That has happened in this game, so the point is kept for all later boards.
    has_win_screen_returned: bool,
    /// How many attempts to click it were abandoned because the screen changed.
    pub abandoned_clicks: u32,
    /// The board before the game's last move, and that move, if an end screen hid its new tile.
    hidden_move: Option<(Board, Direction)>,
    /// The game's summary has been reported, and the next game is awaited.
    pub is_finished: bool,
    has_ended_at_win: bool,
    started_at: Duration,
    win: WinState,
    /// The move numbers of the recent rule violations.
    rule_violations: Vec<u64>,
    /// The tracker's count of resyncs at the last record entry.
    recorded_resyncs: u32,
}

impl GameState {
    /// Starts from the board of `tracker`, which has just been seen.
    pub fn new(number: u32, tracker: BoardTracker, now: Duration) -> Self {
        let win = match tracker.board().max_tile().cmp(&Tile::WINNING) {
            Ordering::Less => WinState::NotYet,
            Ordering::Equal => WinState::Unwitnessed,
            Ordering::Greater => WinState::Past,
        };
        Self {
            number,
            joined_midgame: tracker.board().tile_sum() > 2 * Tile::FOUR.value(),
            tracker,
            pending: None,
            seen_at: now,
            early_move: None,
            has_reappeared: false,
            last_confirmed_board: None,
            recovery: MismatchRecovery::default(),
            human_moves: HumanMoveTracker::default(),
            missed_moves: 0,
            end_screen: Debounced::default(),
            continue_clicks: 0,
            continue_point: None,
            previous_continue_point: None,
            has_win_screen_returned: false,
            abandoned_clicks: 0,
            hidden_move: None,
            is_finished: false,
            has_ended_at_win: false,
            started_at: now,
            win,
            rule_violations: Vec::new(),
            recorded_resyncs: 0,
        }
    }

    pub fn board(&self) -> Board {
        self.tracker.board()
    }

    pub fn elapsed(&self, now: Duration) -> Duration {
        now - self.started_at
    }

    pub fn pending_directions(&self) -> &[Direction] {
        self.pending
            .as_ref()
            .map_or(&[], |pending| &pending.directions)
    }

    /// Records that a turn's key was sent, perhaps as a repeat. Unless the game `drops_keys`, an
    /// earlier try may only have been slow.
    pub fn note_key(&mut self, direction: Direction, now: Duration, drops_keys: bool) {
        self.has_reappeared = false;
        let repeat_wait = match &self.pending {
            None => Duration::ZERO,
            // A page that only hung plays both at once, and half of that can look like one move.
            Some(_) if drops_keys => timing::DEFAULT_ANIMATION,
            Some(earlier) => now - earlier.sent_at,
        };
        self.pending = Some(PendingKeys {
            directions: vec![direction],
            sent_at: now,
            repeat_wait,
            prediction: None,
            winning_transition: None,
        });
    }

    /// Records a further key of a burst, sent without reading the board.
    pub fn note_blind_key(&mut self, direction: Direction, now: Duration) {
        if let Some(pending) = &mut self.pending {
            pending.directions.push(direction);
            pending.sent_at = now;
        }
    }

    /// Records that a frame shows the tracker's board.
    pub fn note_unchanged(&mut self, now: Duration) {
        self.seen_at = now;
        self.early_move = None;
        self.has_reappeared |= self.recovery.has_lost_sight();
        self.recovery = MismatchRecovery::default();
    }

    /// Records that the tracker has accepted a new board from a frame.
    pub fn note_change(&mut self, now: Duration) {
        self.note_unchanged(now);
        self.pending = None;
        self.last_confirmed_board = None;
        self.hidden_move = None;
        let kept_point = self
            .previous_continue_point
            .filter(|_| self.has_win_screen_returned);
        self.previous_continue_point = self.continue_point.take().or(kept_point);
        self.win = match self.win {
            _ if self.board().max_tile() < Tile::WINNING => WinState::NotYet,
            // The overlay hid the winning move until it was clicked away.
            WinState::NotYet if self.continue_clicks > 0 => WinState::Unwitnessed,
            WinState::NotYet => WinState::MadeAt(now),
            // Some games accept a few more keys before their overlay appears.
            WinState::MadeAt(at)
                if now < at + timing::OVERLAY_DELAY && self.continue_clicks == 0 =>
            {
                WinState::MadeAt(at)
            }
            WinState::Unwitnessed | WinState::MadeAt(_) | WinState::Past => WinState::Past,
        };
        if matches!(self.win, WinState::NotYet | WinState::Past) {
            self.continue_clicks = 0;
            self.abandoned_clicks = 0;
        }
    }

    /// Records a click at `point` that continues after the win. Returns whether the screen had
    /// been clicked before.
    pub fn note_continue_click(&mut self, point: Point) -> bool {
        self.continue_clicks += 1;
        self.end_screen = Debounced::default();
        self.has_win_screen_returned |= self.previous_continue_point.is_some();
        let earlier = self.continue_point.replace(point);
        earlier.is_some() || self.has_win_screen_returned
    }

    /// Records that the user's click at `point` has continued after the win, before the latest
    /// move.
    pub fn note_user_continued(&mut self, point: Point) {
        self.previous_continue_point = Some(point);
    }

    /// Whether `screen` may be the game's own. Once the game has continued after its win, the only
    /// win screen that can be is the one that was just clicked away, with the same button.
    pub fn may_show(&self, screen: &EndScreen) -> bool {
        let is_same_button = |point| {
            screen
                .continue_button()
                .is_some_and(|button| button.contains(point))
        };
        screen.kind() != EndScreenKind::Win
            || self.win != WinState::Past
            || self.previous_continue_point.is_some_and(is_same_button)
    }

    /// Whether the win may still bring up an overlay.
    pub fn is_at_win(&self) -> bool {
        matches!(self.win, WinState::Unwitnessed | WinState::MadeAt(_))
    }

    /// Whether `board` has the game's first 2048.
    pub fn would_win(&self, board: Board) -> bool {
        self.win == WinState::NotYet && board.max_tile() == Tile::WINNING
    }

    /// The time until which a win overlay may still appear and swallow a key; zero if none is
    /// expected.
    pub fn win_overlay_due_at(&self) -> Duration {
        match self.win {
            WinState::MadeAt(at) if self.continue_clicks == 0 => at + timing::OVERLAY_DELAY,
            _ => Duration::ZERO,
        }
    }

    /// Whether the game's first 2048 was seen being made, and the game has not been seen to
    /// continue since.
    pub fn has_just_won(&self) -> bool {
        matches!(self.win, WinState::MadeAt(_))
    }

    /// Whether `screen`, unchanged for `stable_for`, is a win screen that ends the game although
    /// moves are left. Never so for a game joined with its 2048, which may have continued long ago.
    pub fn ends_at_win(&self, screen: &EndScreen, stable_for: Duration) -> bool {
        let is_first_screen = self.win != WinState::Unwitnessed && self.continue_clicks == 0;
        screen.kind() == EndScreenKind::Win
            && screen.offers_only_new_game()
            && is_first_screen
            && stable_for >= timing::CONTINUE_BUTTON_TIMEOUT
    }

    /// Whether the game was joined at its win or its loss, and has made no move since.
    pub fn was_joined_at_end(&self) -> bool {
        self.tracker.moves == 0
            && (self.win == WinState::Unwitnessed || self.board().is_game_over())
    }

    /// The kind of end screen that the game could be showing, and the board under it, without any
    /// new tile that has not been seen. `None` if it has no reason to show one.
    pub fn expected_end_screen(&self, odds: &SpawnOdds) -> Option<(EndScreenKind, Board)> {
        let board = self.board();
        if board.is_game_over() {
            return Some((EndScreenKind::Loss, board));
        }
        // A 2048 that was there from the start, or whose screen has been clicked, explains less
        // than a key that may have lost the game.
        let awaits_win_screen = self.has_just_won() && self.continue_clicks == 0;
        match self.end_screen_of_pending_key(odds) {
            Some(expected) if !awaits_win_screen && !self.is_finished => Some(expected),
            _ if self.is_at_win() => Some((EndScreenKind::Win, board)),
            _ if self.is_finished => Some((EndScreenKind::Limit, board)),
            _ => {
                let may_return =
                    self.win == WinState::Past && self.previous_continue_point.is_some();
                let slide = self
                    .pending_directions()
                    .first()
                    .and_then(|&key| board.slide(key));
                let after = slide.map_or(board, |slide| slide.after);
                may_return.then_some((EndScreenKind::Win, after))
            }
        }
    }

    /// The same, if the one pending key wins the game or may lose it.
    fn end_screen_of_pending_key(&self, odds: &SpawnOdds) -> Option<(EndScreenKind, Board)> {
        let &[key] = self.pending_directions() else {
            return None;
        };
        let after = self.board().slide(key)?.after;
        if self.would_win(after) {
            return Some((EndScreenKind::Win, after));
        }
        let may_lose = UnseenBoardOdds::after_move(self.board(), key)
            .boards(odds)
            .iter()
            .any(|(next, _)| next.is_game_over());
        may_lose.then_some((EndScreenKind::Loss, after))
    }

    /// Keeps what a frame shows of the one pending key, if that makes the game's first 2048.
    pub fn note_winning_frame(&mut self, readings: &BeliefReadings, odds: &SpawnOdds) {
        let &[key] = self.pending_directions() else {
            return;
        };
        if self
            .board()
            .slide(key)
            .is_some_and(|slide| self.would_win(slide.after))
            && let Some(transitions) = self.tracker.match_plan(readings, &[&[key]], odds)
            && let Some(pending) = &mut self.pending
        {
            pending.winning_transition = Some(transitions.likeliest().clone());
        }
    }

    /// Applies the one pending key, although an end screen hides its result. `readings` may show
    /// part of that. Returns `false`, changing nothing, if there is no such key or no result fits.
    pub fn apply_hidden_move(
        &mut self,
        readings: Option<&BeliefReadings>,
        kind: EndScreenKind,
        odds: &SpawnOdds,
        now: Duration,
    ) -> bool {
        let &[key] = self.pending_directions() else {
            return false;
        };
        let before = self.board();
        let winning_transition = self
            .pending
            .as_ref()
            .and_then(|pending| pending.winning_transition.clone());
        let result = match winning_transition {
            Some(transition) => Some((transition, true)),
            None => self.tracker.infer_hidden_transition(
                readings,
                key,
                kind == EndScreenKind::Loss,
                odds,
            ),
        };
        let Some((transition, is_certain)) = result else {
            return false;
        };
        // What follows from a half-drawn frame is no more certain than that frame.
        let is_certain = is_certain && self.last_confirmed_board.is_none();
        self.tracker.advance_without_learning(&transition, odds);
        self.note_change(now);
        self.hidden_move = (!is_certain).then_some((before, key));
        true
    }

    /// Records that the user started a new game from a screen that the bot did not recognise, which
    /// shows that the screen ended this game.
    pub fn end_by_user_restart(&mut self, kind: EndScreenKind, odds: &SpawnOdds, now: Duration) {
        self.apply_hidden_move(None, kind, odds, now);
        self.has_ended_at_win = kind == EndScreenKind::Win;
    }

    /// Whether the game has ended by itself, as opposed to reaching one of the user's limits.
    pub fn is_over(&self) -> bool {
        self.has_ended_at_win || self.board().is_game_over()
    }

    /// If `board` is the result of the move that an end screen hid, corrects the tracker to it and
    /// returns `true`.
    pub fn reveal_hidden_move(&mut self, board: Board) -> bool {
        let is_result = self
            .hidden_move
            .take_if(|&mut (before, key)| is_one_move(before, key, board))
            .is_some();
        if is_result {
            self.tracker.correct_last_transition(board);
        }
        is_result
    }

    /// Expects the pending keys' result, or from `time` on the unchanged board.
    pub fn expect_move_or_unchanged_after(&self, time: Duration) -> WatchExpectation {
        WatchExpectation {
            plan: self
                .pending_directions()
                .iter()
                .map(|&direction| vec![direction])
                .collect(),
            unchanged_from: time,
            unchanged_for: Duration::ZERO,
            // If the first try was only slow, the repeat will show this much later.
            moved_for: self.pending.as_ref().map_or(Duration::ZERO, |pending| {
                pending.repeat_wait.min(timing::HANG_TIMEOUT)
            }),
            sent_at: self.pending.as_ref().map(|pending| pending.sent_at),
        }
    }

    /// Records that `direction` from `before` gave the tracker's board, which the rules do not
    /// allow. Fails if that keeps happening.
    pub fn note_rule_violation(&mut self, before: Board, direction: Direction) -> Result<()> {
        let moves = self.tracker.moves;
        self.rule_violations
            .retain(|&at| moves < at + VIOLATION_WINDOW_MOVES);
        self.rule_violations.push(moves);
        ensure!(
            self.rule_violations.len() < MAX_RULE_VIOLATIONS,
            "this game breaks the rules of 2048: {direction} from [{before}] gave [{}], which is \
             not that move and one new tile; play one with the classic rules",
            self.board()
        );
        Ok(())
    }

    /// Why play stops at this board; `None` if it goes on.
    pub fn end_reason(&self, limits: SessionLimits) -> Option<EndReason> {
        if limits
            .until
            .is_some_and(|tile| self.board().max_tile() >= tile)
        {
            Some(EndReason::Until)
        } else if limits
            .until_score
            .is_some_and(|score| self.tracker.score() >= score)
        {
            Some(EndReason::UntilScore)
        } else if self.board().is_game_over() {
            Some(EndReason::GameOver)
        } else if limits
            .max_moves
            .is_some_and(|moves| self.tracker.moves >= moves)
        {
            Some(EndReason::MaxMoves)
        } else {
            None
        }
    }

    /// The record entry for a key. `turn` is `None` for one pressed without reading the board.
    /// Resyncs and missed moves are reported in one entry only.
    pub fn record_entry(
        &mut self,
        direction: Direction,
        turn: Option<&Turn>,
        now: Duration,
    ) -> RecordEntry {
        let resync = self.recorded_resyncs != self.tracker.resyncs;
        self.recorded_resyncs = self.tracker.resyncs;
        RecordEntry {
            game: self.number,
            direction,
            board: turn.and_then(|turn| turn.board),
            score: turn.map_or(self.tracker.score(), |turn| turn.score),
            analysis: turn.map(|turn| turn.analysis),
            chooser: turn.and_then(|turn| turn.analysis.chooser()),
            ms: Some(self.elapsed(now).as_millis() as u64),
            resync,
            by_hand: false,
            missed: std::mem::take(&mut self.missed_moves),
            result: None,
        }
    }

    pub fn summary(&self, end: EndReason, now: Duration) -> GameSummary {
        GameSummary {
            end,
            moves: self.tracker.moves,
            score: self.tracker.score(),
            max_tile: self.board().max_tile(),
            board: self
                .tracker
                .certain_board()
                .filter(|_| self.hidden_move.is_none()),
            seconds: self.elapsed(now).as_millis() as f64 / 1e3,
            resyncs: self.tracker.resyncs,
            is_joined: self.joined_midgame,
        }
    }
}
