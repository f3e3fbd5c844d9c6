//! One game's state, made anew for each game. No I/O.

use std::time::Duration;

use anyhow::{Result, ensure};

use super::{
    end_screen::EndScreen, human_moves::HumanMoveTracker, pace::EarlyPrediction,
    recovery::MismatchRecovery, settle::WatchExpectation,
};
use crate::{
    bot::{
        event::{EndReason, GameSummary, Turn},
        options::SessionLimits,
        timing::{self, Debounced},
    },
    config::EndScreenKind,
    engine::search::BoardDistribution,
    game::{Board, Direction, SpawnOdds, Tile},
    record::RecordEntry,
    track::{BeliefReadings, BoardTracker, BoardTransition, is_one_move},
};

/// This many broken rules within as many moves as the next constant end the play.
const MAX_RULE_VIOLATIONS: usize = 3;
const VIOLATION_WINDOW_MOVES: u64 = 60;

/// How far the game is with its first 2048.
#[derive(Clone, Copy, Debug, PartialEq)]
enum WinState {
    NotYet,
    /// The game was joined with that tile, and has answered no key yet.
    Unknown,
    /// It was made in sight at this time, and no key has been answered since.
    MadeAt(Duration),
    /// The game has gone on. No overlay is explained by it any more.
    Past,
}

/// Keys whose result has not been seen.
#[derive(Clone, Debug)]
pub struct PendingKeys {
    pub directions: Vec<Direction>,
    /// When the last of them went out.
    pub sent_at: Duration,
    /// How long before that the first was sent once already, if that try may yet show.
    pub repeated_after: Duration,
    /// To be checked against the still picture.
    pub prediction: Option<EarlyPrediction>,
    /// The latest frame's result for a key that wins the game. The win screen may hide it before it is at rest.
    pub winning_step: Option<BoardTransition>,
}

/// The tracked board, and the keys that have had no answer yet.
pub struct GameState {
    /// Counted from 1.
    pub number: u32,
    /// It was under way when the bot first saw it, so its score is only what was gained since.
    pub joined_midgame: bool,
    pub tracker: BoardTracker,
    pub pending: Option<PendingKeys>,
    /// When a frame last showed the tracker's board.
    pub seen_at: Duration,
    /// If that frame was in mid-animation: the board before, and the keys that were still being drawn.
    pub early_move: Option<(Board, Vec<Direction>)>,
    /// The board before the tracker's, while that one may be half a move.
    pub last_confirmed_board: Option<Board>,
    /// The board has been out of sight and has come back, and no key has gone out since.
    pub has_reappeared: bool,
    pub recovery: MismatchRecovery,
    pub human_moves: HumanMoveTracker,
    /// Moves by the user that were missed since the record's last line.
    pub missed_moves: u64,
    /// As it was last seen.
    pub end_screen: Debounced<Option<EndScreen>>,
    /// Clicks on the button that goes on after the win, and tries that a change of the screen cut short.
    pub continue_clicks: u32,
    pub abandoned_clicks: u32,
    /// The board before the game's last move, and that move, if an end screen has hidden its new tile.
    hidden_move: Option<(Board, Direction)>,
    /// The game has had its summary, and the next is awaited.
    pub is_finished: bool,
    has_ended_at_win: bool,
    started_at: Duration,
    win: WinState,
    /// The moves at which the game lately broke the rules.
    rule_violations: Vec<u64>,
    recorded_resyncs: u32,
}

impl GameState {
    /// For a board that has just been seen.
    pub fn new(number: u32, tracker: BoardTracker, now: Duration) -> Self {
        let win = match tracker.board().max_tile().cmp(&Tile::WINNING) {
            std::cmp::Ordering::Less => WinState::NotYet,
            std::cmp::Ordering::Equal => WinState::Unknown,
            std::cmp::Ordering::Greater => WinState::Past,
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

    /// The key of a turn has gone out, perhaps not for the first time. Unless the game `loses_keys`,
    /// an earlier try may only have been slow.
    pub fn note_key(&mut self, direction: Direction, now: Duration, loses_keys: bool) {
        self.has_reappeared = false;
        let earlier = self.pending.as_ref().filter(|_| !loses_keys);
        let repeated_after = earlier.map_or(Duration::ZERO, |pending| now - pending.sent_at);
        self.pending = Some(PendingKeys {
            directions: vec![direction],
            sent_at: now,
            repeated_after,
            prediction: None,
            winning_step: None,
        });
    }

    /// Another has followed it without a look.
    pub fn note_blind_key(&mut self, direction: Direction, now: Duration) {
        if let Some(pending) = &mut self.pending {
            pending.directions.push(direction);
            pending.sent_at = now;
        }
    }

    /// A frame shows the board as it was.
    pub fn note_unchanged(&mut self, now: Duration) {
        self.seen_at = now;
        self.early_move = None;
        self.has_reappeared |= self.recovery.has_lost_sight();
        self.recovery = MismatchRecovery::default();
    }

    /// The tracker has taken a new board from a frame.
    pub fn note_change(&mut self, now: Duration) {
        self.note_unchanged(now);
        self.pending = None;
        self.last_confirmed_board = None;
        self.hidden_move = None;
        self.win = match self.win {
            _ if self.board().max_tile() < Tile::WINNING => WinState::NotYet,
            // The overlay hid the winning move until it was clicked away.
            WinState::NotYet if self.continue_clicks > 0 => WinState::Unknown,
            WinState::NotYet => WinState::MadeAt(now),
            // Some games take a few more keys before their overlay comes.
            WinState::MadeAt(at)
                if now < at + timing::OVERLAY_DELAY && self.continue_clicks == 0 =>
            {
                WinState::MadeAt(at)
            }
            WinState::Unknown | WinState::MadeAt(_) | WinState::Past => WinState::Past,
        };
        if matches!(self.win, WinState::NotYet | WinState::Past) {
            self.continue_clicks = 0;
            self.abandoned_clicks = 0;
        }
    }

    /// Whether the win may yet bring an overlay.
    pub fn is_at_win(&self) -> bool {
        matches!(self.win, WinState::Unknown | WinState::MadeAt(_))
    }

    /// Whether `board` has the game's first 2048.
    pub fn would_win(&self, board: Board) -> bool {
        self.win == WinState::NotYet && board.max_tile() == Tile::WINNING
    }

    /// Until then, an overlay may be on its way, and a key would be lost.
    pub fn win_overlay_due_at(&self) -> Duration {
        match self.win {
            WinState::MadeAt(at) if self.continue_clicks == 0 => at + timing::OVERLAY_DELAY,
            _ => Duration::ZERO,
        }
    }

    /// Whether the game's first 2048 was made in sight, and the game has not been seen to go on since.
    pub fn has_just_won(&self) -> bool {
        matches!(self.win, WinState::MadeAt(_))
    }

    /// Whether a screen that has looked the same for `standing` is the end of a game with moves left. One that was
    /// joined with its 2048 may have been going for long.
    pub fn ends_at_win(&self, screen: &EndScreen, standing: Duration) -> bool {
        let is_first_screen = self.win != WinState::Unknown && self.continue_clicks == 0;
        screen.kind() == EndScreenKind::Win
            && screen.offers_only_new_game()
            && is_first_screen
            && standing >= timing::CONTINUE_BUTTON_TIMEOUT
    }

    /// Whether the game was joined at its win or its loss, and has made no move since.
    pub fn was_joined_at_end(&self) -> bool {
        self.tracker.moves == 0 && (self.win == WinState::Unknown || self.board().is_game_over())
    }

    /// Why the game could be showing an end screen, and the board that would go with it, less any new tile that has
    /// not been seen.
    pub fn expected_end_screen(&self, odds: &SpawnOdds) -> Option<(EndScreenKind, Board)> {
        let board = self.board();
        if board.is_game_over() {
            return Some((EndScreenKind::Loss, board));
        }
        if self.is_at_win() {
            return Some((EndScreenKind::Win, board));
        }
        if self.is_finished {
            return Some((EndScreenKind::Limit, board));
        }
        let &[key] = self.pending_directions() else {
            return None;
        };
        let after = board.slide(key)?.after;
        if self.would_win(after) {
            return Some((EndScreenKind::Win, after));
        }
        let may_lose = BoardDistribution::after_move(board, key)
            .boards(odds)
            .iter()
            .any(|(next, _)| next.is_game_over());
        may_lose.then_some((EndScreenKind::Loss, after))
    }

    /// Keeps what a frame shows of the one pending key, if that makes the game's first 2048.
    pub fn note_winning_frame(&mut self, views: &BeliefReadings, odds: &SpawnOdds) {
        let &[key] = self.pending_directions() else {
            return;
        };
        if self
            .board()
            .slide(key)
            .is_some_and(|slide| self.would_win(slide.after))
            && let Some(steps) = self.tracker.match_plan(views, &[&[key]], odds)
            && let Some(pending) = &mut self.pending
        {
            pending.winning_step = Some(steps.likeliest().clone());
        }
    }

    /// Takes the pending key for played, though an end screen hides its result, of which `views` may show
    /// a part. Says whether some way for it to have gone suits them.
    pub fn apply_hidden_move(
        &mut self,
        views: Option<&BeliefReadings>,
        occasion: EndScreenKind,
        odds: &SpawnOdds,
        now: Duration,
    ) -> bool {
        let &[key] = self.pending_directions() else {
            return false;
        };
        let before = self.board();
        let seen = self
            .pending
            .as_ref()
            .and_then(|pending| pending.winning_step.clone())
            .map(|step| (step, true));
        let inferred = || {
            self.tracker
                .infer_hidden_transition(views, key, occasion == EndScreenKind::Loss, odds)
        };
        let Some((step, is_certain)) = seen.or_else(inferred) else {
            return false;
        };
        self.tracker.advance_without_learning(&step, odds);
        self.note_change(now);
        self.hidden_move = (!is_certain).then_some((before, key));
        true
    }

    /// The user has started a new game from a screen that the bot did not know. So that screen was this game's end.
    pub fn end_by_user_restart(
        &mut self,
        occasion: EndScreenKind,
        odds: &SpawnOdds,
        now: Duration,
    ) {
        self.apply_hidden_move(None, occasion, odds, now);
        self.has_ended_at_win = occasion == EndScreenKind::Win;
    }

    /// Whether the game has come to its own end.
    pub fn is_over(&self) -> bool {
        self.has_ended_at_win || self.board().is_game_over()
    }

    /// If `board` is the result of the move that an end screen hid, takes it, and says so.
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

    /// Expects the pending keys' result, or else the board as it was, from `time` on.
    pub fn expect_board_from(&self, time: Duration) -> WatchExpectation {
        WatchExpectation {
            plan: self
                .pending_directions()
                .iter()
                .map(|&direction| vec![direction])
                .collect(),
            unchanged_from: time,
            unchanged_for: Duration::ZERO,
            // If the first try was only slow, the second will show as long after it as it was sent.
            moved_for: self.pending.as_ref().map_or(Duration::ZERO, |keys| {
                keys.repeated_after.min(timing::HANG_TIMEOUT)
            }),
            sent_at: self.pending.as_ref().map(|keys| keys.sent_at),
        }
    }

    /// `direction` from `before` gave the tracker's board, which the rules do not allow. Fails if that keeps happening.
    pub fn note_rule_violation(&mut self, before: Board, direction: Direction) -> Result<()> {
        let moves = self.tracker.moves;
        self.rule_violations
            .retain(|&at| moves < at + VIOLATION_WINDOW_MOVES);
        self.rule_violations.push(moves);
        ensure!(
            self.rule_violations.len() < MAX_RULE_VIOLATIONS,
            "this game breaks the rules of 2048: {direction} from [{before}] gave [{}], which is not that move and one \
             new tile; play one with the classic rules",
            self.board()
        );
        Ok(())
    }

    /// Why play stops at this board, if it does.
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
        } else {
            limits
                .max_moves
                .is_some_and(|moves| self.tracker.moves >= moves)
                .then_some(EndReason::MaxMoves)
        }
    }

    /// The record's line for a key; one without a `turn` was pressed without a look.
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
