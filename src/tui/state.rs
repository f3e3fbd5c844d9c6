//! What the live view shows.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use super::key_help::GlobalControls;
use crate::{
    bot::{PauseReason, Turn},
    game::Direction,
    review::PositionAssessment,
};

/// How many of the latest messages are kept on screen.
const MAX_MESSAGES: usize = 4;
/// A message is stale once the board has changed this often since it came,
const STALE_AFTER_BOARDS: u32 = 3;
/// and there has been this long to read it.
const READING_TIME: Duration = Duration::from_secs(8);

/// A line that tells of something that has happened.
#[derive(Clone)]
pub struct TuiMessage {
    pub text: String,
    added_at: Instant,
    /// How often the board has changed since.
    later_boards: u32,
}

/// All that one frame of the live view is drawn from.
#[derive(Clone, Default)]
pub struct TuiState {
    /// How many games the run is to play.
    pub games: u32,
    pub is_coach: bool,
    pub is_paused_by_user: bool,
    /// Whether the coach withholds its advice.
    pub is_quiet: bool,
    /// Whether the next draw rings the bell.
    pub is_bell_pending: bool,
    pub turn: Option<Turn>,
    /// The grader's latest result, which may still be for an earlier turn.
    pub assessment: Option<PositionAssessment>,
    /// The pace and the delay, in words.
    pub speed_label: String,
    pub moves_per_second: Option<f64>,
    /// The goal and the time to it, in words.
    pub goal: String,
    /// The line that names the config in use.
    pub config: String,
    /// Why the config that was saved last is not in use.
    pub config_error: Option<String>,
    /// Why no game has been joined yet.
    pub search_message: Option<String>,
    /// Why the loop is waiting, if it is.
    pub pause: Option<PauseReason>,
    /// While 3x3 is being solved, the share of the work that is done.
    pub solve_progress: Option<f32>,
    pub key_help: GlobalControls,
    /// The latest comes first.
    pub messages: VecDeque<TuiMessage>,
}

impl TuiState {
    pub fn add_message(&mut self, text: String) {
        self.messages.push_front(TuiMessage {
            text,
            added_at: Instant::now(),
            later_boards: 0,
        });
        self.messages.truncate(MAX_MESSAGES);
    }

    /// Shows a new turn, and drops the messages that are stale by now.
    pub fn set_turn(&mut self, turn: Turn, now: Instant) {
        let is_new_board = self.turn.is_some_and(|last| last.board != turn.board);
        self.turn = Some(turn);
        self.messages.retain_mut(|message| {
            message.later_boards += u32::from(is_new_board);
            message.later_boards < STALE_AFTER_BOARDS || now - message.added_at < READING_TIME
        });
    }

    /// The assessment, if it is for the current board.
    pub(super) fn current_assessment(&self) -> Option<&PositionAssessment> {
        self.assessment.as_ref().filter(|assessment| {
            self.turn
                .is_some_and(|turn| turn.board == Some(assessment.board))
        })
    }

    /// Whether the user makes the moves, and not the bot.
    pub(super) fn is_user_playing(&self) -> bool {
        self.is_coach || self.is_paused_by_user
    }

    /// Whether the large arrow is shown.
    pub(super) fn is_advising(&self) -> bool {
        self.is_user_playing() && !self.is_quiet
    }

    /// The move that is advised, or else the one that the bot makes.
    pub(super) fn chosen_move(&self) -> Option<Direction> {
        if self.is_user_playing() {
            self.current_assessment()?.best
        } else {
            Some(self.turn?.best)
        }
    }
}
