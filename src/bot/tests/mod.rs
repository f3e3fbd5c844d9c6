//! Tests of the whole play loop on the simulated desktop, checked against the simulated game's own
//! state.
//!
//! This file has the shared helpers. Start at `run`, and at `games` for the simplest tests.

mod coaching;
mod drags;
mod end_screens;
mod faults;
mod games;
mod interference;
mod races;
mod slow_captures;
mod soak;
mod start;
mod steering;

use std::time::Duration;

use anyhow::Result;

use super::{session::SessionOutcome, *};
use crate::{
    config::{Calibration, Config, InputMethod, KeySet, LearnedButton, Pace, PlaySettings},
    desktop::simulated::{GameQuirks, Interference, SimulatedDesktop, SimulatedFault},
    engine::search::test_player,
    game::{Board, Direction, Tile},
    record::RecordEntry,
    track::FailureSnapshot,
    util::cancel::CancelToken,
};

const PACES: [Pace; 3] = [Pace::Careful, Pace::Fast, Pace::Turbo];
const ABOUT_TO_WIN: &str = "1024 512 256 128 / 2 4 8 128 / . . . . / . . . .";
const ABOUT_TO_LOSE: &str = "8 16 32 64 / 128 256 512 1024 / 8 16 32 64 / 128 256 512 .";
const SECOND: Duration = Duration::from_secs(1);

/// Keeps everything that a session reports, and how it ended.
#[derive(Default)]
pub struct SessionTestLog {
    entries: Vec<RecordEntry>,
    notices: Vec<SessionNotice>,
    summaries: Vec<GameSummary>,
    error: Option<String>,
    calibration: Option<Calibration>,
    pub failure_snapshot: Option<FailureSnapshot>,
}

impl SessionObserver for SessionTestLog {
    fn on_turn(&mut self, _: &Turn) -> Result<()> {
        Ok(())
    }

    fn on_move(&mut self, entry: RecordEntry) -> Result<()> {
        log::debug!("{} on {:?}", entry.direction, entry.board);
        self.entries.push(entry);
        Ok(())
    }

    fn on_notice(&mut self, notice: SessionNotice) {
        log::debug!("{notice:?}");
        self.notices.push(notice);
    }

    fn on_game_end(&mut self, summary: &GameSummary) -> Result<()> {
        self.summaries.push(summary.clone());
        Ok(())
    }
}

impl SessionTestLog {
    fn last_summary(&self) -> &GameSummary {
        self.summaries.last().expect("a summary")
    }

    fn end_reasons(&self) -> Vec<EndReason> {
        self.summaries.iter().map(|summary| summary.end).collect()
    }

    fn pauses(&self) -> Vec<PauseReason> {
        let pause = |notice: &SessionNotice| {
            if let SessionNotice::Paused(pause) = notice {
                Some(*pause)
            } else {
                None
            }
        };
        self.notices.iter().filter_map(pause).collect()
    }

    fn has_notice(&self, test: impl Fn(&SessionNotice) -> bool) -> bool {
        self.notices.iter().any(test)
    }

    fn learned_buttons(&self) -> Vec<LearnedButton> {
        let learned = |notice: &SessionNotice| {
            if let SessionNotice::ButtonLearned(button) = notice {
                Some((**button).clone())
            } else {
                None
            }
        };
        self.notices.iter().filter_map(learned).collect()
    }

    #[track_caller]
    fn assert_failed(&self, reason: &str) {
        assert!(
            self.error
                .as_ref()
                .is_some_and(|error| error.contains(reason)),
            "{:?}",
            self.error
        );
    }

    /// The recorded boards that the game never had, or not in the recorded order.
    fn misread_boards(&self, desktop: &SimulatedDesktop) -> Vec<Board> {
        let mut truth = desktop.tab.board_history.as_slice();
        let mut misread = Vec::new();
        for board in self.entries.iter().filter_map(|entry| entry.board) {
            match truth.iter().position(|&past| past == board) {
                Some(found) => truth = &truth[found..],
                None => misread.push(board),
            }
        }
        misread
    }

    /// Asserts that the last game ended for the reason `end`, on the simulated game's board.
    #[track_caller]
    fn assert_ended(&self, end: EndReason, desktop: &SimulatedDesktop) {
        assert_eq!(self.error, None, "{:?}", self.notices);
        assert_eq!(
            (self.last_summary().end, self.last_summary().board),
            (end, Some(desktop.tab.game.board)),
            "{:?}",
            self.notices
        );
    }

    /// Like `assert_ended`, and also checks the score and the number of moves.
    #[track_caller]
    fn assert_exact(&self, end: EndReason, desktop: &SimulatedDesktop) {
        self.assert_ended(end, desktop);
        assert_eq!(
            (self.last_summary().score, self.last_summary().moves),
            (desktop.tab.game.score, desktop.tab.game.moves)
        );
    }
}

fn desktop(seed: u64, start: &str) -> SimulatedDesktop {
    SimulatedDesktop::new(seed, Config::default().spawns, start.parse().ok())
}

/// Options for one game. The bot gives up after a pause of 100 s, so that a test with no user ends.
fn options(max_moves: u64) -> SessionOptions {
    let config = Config::default();
    SessionOptions {
        limits: SessionLimits {
            games: 1,
            max_moves: Some(max_moves),
            until: None,
            until_score: None,
        },
        may_restart_at_start: false,
        search_timeout: Some(config.play.patience),
        settings: PlaySettings {
            give_up_after: Some(100 * SECOND),
            ..config.play
        },
        odds: config.spawns,
        calibration: None,
        learned_buttons: Vec::new(),
        region: None,
        pause_control: PauseControl::default(),
    }
}

fn options_at_pace(pace: Pace, max_moves: u64) -> SessionOptions {
    let mut options = options(max_moves);
    options.settings.pace = pace;
    options
}

fn two_games(mut options: SessionOptions) -> SessionOptions {
    options.limits.games = 2;
    options
}

/// Like `run_allowing_misreads`, and also asserts that no recorded board is wrong.
#[track_caller]
fn run(desktop: &mut SimulatedDesktop, options: SessionOptions) -> SessionTestLog {
    let log = run_allowing_misreads(desktop, options);
    assert_eq!(
        log.misread_boards(desktop),
        [],
        "the game never had these boards; {:?}",
        log.notices
    );
    log
}

/// Plays a session. Asserts that the bot broke no safety rule, and restarted only games whose
/// summary it had reported.
#[track_caller]
fn run_allowing_misreads(
    desktop: &mut SimulatedDesktop,
    options: SessionOptions,
) -> SessionTestLog {
    let mut strategy = test_player(3);
    strategy.set_spawn_odds(&options.odds);
    let first_board = desktop.tab.game.board;
    let log = record_run(|log| play(&options, desktop, strategy, log, CancelToken::default()));
    assert_eq!(desktop.violations, [], "{:?}", log.notices);
    let is_finished = |board: &Board| {
        // An end screen may hide the last new tile.
        let ended_there = |summary: &GameSummary| {
            summary
                .board
                .map_or(summary.end == EndReason::GameOver, |last| last == *board)
                && summary.end != EndReason::Replaced
        };
        log.summaries.iter().any(ended_there)
            || options.may_restart_at_start && *board == first_board
    };
    assert!(
        desktop.discarded_boards.iter().all(is_finished),
        "it erased one of {:?}",
        desktop.discarded_boards
    );
    log
}

fn record_run(run: impl FnOnce(&mut SessionTestLog) -> Result<SessionOutcome>) -> SessionTestLog {
    let _ = env_logger::builder().is_test(true).try_init();
    let mut log = SessionTestLog::default();
    let SessionOutcome {
        result,
        failure_snapshot,
        calibration,
        ..
    } = run(&mut log).unwrap();
    SessionTestLog {
        error: result.err().map(|error| format!("{error:#}")),
        calibration,
        failure_snapshot,
        ..log
    }
}

/// Plays 30 moves of an advanced game, with `fault` injected at move 12.
#[track_caller]
pub fn with_fault(fault: SimulatedFault, pace: Pace) -> (SessionTestLog, SimulatedDesktop) {
    let mut desktop = desktop(4, "8192 4096 64 2 / 16 4 . . / . . . . / . . . .");
    desktop.faults.push_back((12, fault));
    (run(&mut desktop, options_at_pace(pace, 30)), desktop)
}

#[track_caller]
fn with_quirks(
    quirks: GameQuirks,
    start: &str,
    options: SessionOptions,
) -> (SessionTestLog, SimulatedDesktop) {
    let mut desktop = desktop(5, start);
    desktop.tab.quirks = quirks;
    (run(&mut desktop, options), desktop)
}
