//! The user's side of `play`: what it shows, the keys that steer it, and the config that may change under it.

mod grade_printer;
pub mod live_config;
mod solver_thread;
mod summary;

use anyhow::Result;

use super::output::{self, ResultPrinter};
use crate::{
    app::{
        messages::{grades, notices},
        play::{grader_thread::GraderThread, hotkey::HotkeyListener},
    },
    bot::{
        ConfigUpdate, GameSummary, PauseControl, SessionLimits, SessionNotice, SessionObserver,
        Turn,
    },
    config::learned_buttons,
    game::BoardSize,
    record::{RecordEntry, RecordWriter},
    review::MoveGrader,
    tui::{
        goal::{self, MoveRateMeter},
        state::{KeyHelp, TuiState},
        terminal::Tui,
    },
    util::cancel::CancelToken,
};
use grade_printer::GradePrinter;
use live_config::LiveConfig;
use solver_thread::SolverThread;
use summary::FinishedGame;

/// What a run is, as far as the user's side must know.
pub struct LiveUiOptions {
    pub output: ResultPrinter,
    pub limits: SessionLimits,
    pub is_coach: bool,
    /// The coach gives no advice, and speaks only of mistakes.
    pub is_quiet: bool,
    /// Whether the pointer can stop the bot.
    pub stops_at_corner: bool,
    pub remote: PauseControl,
    pub cancel: CancelToken,
}

/// The observer of a run of `play`.
pub struct LiveUi<'a> {
    options: LiveUiOptions,
    live_config: LiveConfig<'a>,
    recorder: Option<RecordWriter>,
    /// Without one, all is told in plain lines.
    tui: Option<Tui>,
    hotkey: Option<HotkeyListener>,
    move_rate: MoveRateMeter,
    grader: GraderThread,
    solver_thread: Option<SolverThread>,
    /// In this game's record, the missed ones included.
    moves_recorded: u64,
    /// In this game.
    moves_missed: u64,
    finished_games: Vec<FinishedGame>,
}

impl<'a> LiveUi<'a> {
    /// Takes over the terminal, if there is one for a view.
    pub fn open(
        run: LiveUiOptions,
        tweaks: LiveConfig<'a>,
        judge: MoveGrader,
        recorder: Option<RecordWriter>,
    ) -> Result<Self> {
        let scene = TuiState {
            games: run.limits.games,
            is_coach: run.is_coach,
            is_quiet: run.is_quiet,
            ..TuiState::default()
        };
        let view = if run.output.is_json {
            None
        } else {
            Tui::open(scene, run.remote.clone(), run.cancel.clone())
        };
        let voice = GradePrinter {
            tui_state: view.as_ref().map(|view| view.state.clone()),
            output: run.output,
            is_quiet: run.is_quiet,
            cancel: run.cancel.clone(),
        };
        let mut live = Self {
            options: run,
            live_config: tweaks,
            recorder,
            tui: view,
            hotkey: None,
            move_rate: MoveRateMeter::default(),
            grader: GraderThread::spawn(judge, move |remark| voice.handle_event(remark))?,
            solver_thread: None,
            moves_recorded: 0,
            moves_missed: 0,
            finished_games: Vec::new(),
        };
        live.apply_settings();
        if live.tui.is_none() {
            output::print_stderr(live.live_config.describe());
            if let Some(line) = live.key_help().hotkey_line(live.options.is_coach, false) {
                output::print_stderr(line);
            }
        }
        Ok(live)
    }

    /// Gives the terminal back, and prints what the view held back, and the totals.
    pub fn close(mut self) -> Result<()> {
        if let Some(view) = self.tui.take() {
            drop(view);
            self.finished_games
                .iter()
                .try_for_each(|outcome| output::print(outcome.format_full()))?;
        }
        if self.finished_games.len() > 1 {
            output::print_stderr(summary::format_totals(&self.finished_games));
        }
        let has_verdicts = self
            .finished_games
            .iter()
            .any(|outcome| outcome.tally.graded_count() > 0);
        if let Some(recorder) = self.recorder.as_ref().filter(|_| has_verdicts) {
            output::print_stderr(format!(
                "For the review, run: bot2048 report --open {}",
                output::shell_quote_path(recorder.path())
            ));
        }
        Ok(())
    }

    fn key_help(&self) -> KeyHelp {
        KeyHelp {
            hotkey: self.hotkey.as_ref().map(HotkeyListener::key),
            stops_at_corner: self.options.stops_at_corner,
        }
    }

    /// Listens for the config's hotkey, and shows what is in force.
    fn apply_settings(&mut self) {
        let wanted = self.live_config.settings().hotkey;
        if wanted != self.key_help().hotkey {
            self.hotkey = wanted.and_then(|key| {
                HotkeyListener::listen(
                    key,
                    self.options.remote.clone(),
                    self.options.cancel.clone(),
                )
            });
        }
        self.update_view(|scene| {
            scene.key_help = self.key_help();
            scene.config = self.live_config.describe();
            scene.speed_label = self.live_config.speed.to_string();
        });
    }

    /// Says what a board of this size is played by, and has it solved if that is due.
    fn apply_board_size(&mut self, size: BoardSize) -> Result<()> {
        if size != self.live_config.size {
            self.live_config.size = size;
            self.apply_settings();
            if self.tui.is_none() {
                output::print_stderr(format!(
                    "The board is {size}. {}",
                    self.live_config.describe()
                ));
            }
        }
        if let Some(solver) = self
            .live_config
            .pending_solver()
            .filter(|_| self.solver_thread.is_none())
        {
            self.solver_thread = Some(SolverThread::spawn(
                solver.clone(),
                self.tui.as_ref().map(|view| view.state.clone()),
            )?);
        }
        Ok(())
    }

    fn update_view(&self, change: impl FnOnce(&mut TuiState)) {
        if let Some(view) = &self.tui {
            view.state.update(change);
        }
    }

    fn record(&mut self, entries: &[RecordEntry]) -> Result<()> {
        if let Some(recorder) = &mut self.recorder
            && let Some(kept) = recorder.append(entries)?
        {
            self.show_message(output::backup_message(&kept));
        }
        Ok(())
    }

    fn show_message(&self, line: String) {
        match &self.tui {
            Some(view) => view.state.update(|scene| scene.add_message(line)),
            None => output::print_stderr(line),
        }
    }
}

impl SessionObserver for LiveUi<'_> {
    fn on_turn(&mut self, turn: &Turn) -> Result<()> {
        turn.board
            .map_or(Ok(()), |board| self.apply_board_size(board.size()))?;
        if (self.options.is_coach || self.tui.is_some()) && !self.options.is_quiet {
            self.grader.request_advice(*turn);
        }
        match (
            &self.tui,
            self.options.is_coach,
            self.options.output.is_json,
        ) {
            (None, false, false) => output::print(grade_printer::format_turn(turn))?,
            (None, false, true) => log::debug!("{}", grade_printer::format_turn(turn)),
            _ => {}
        }
        self.move_rate.record(turn);
        let speed = self.move_rate.moves_per_second();
        self.update_view(|scene| {
            scene.turn = Some(*turn);
            scene.moves_per_second = speed;
            scene.goal = goal::format_goal(self.options.limits, turn, speed);
            scene.search_message = None;
        });
        Ok(())
    }

    fn on_move(&mut self, entry: RecordEntry) -> Result<()> {
        self.moves_recorded += entry.missed + 1;
        if let Some(board) = entry.board.filter(|_| entry.by_hand) {
            self.grader
                .request_grade(self.moves_recorded, board, entry.direction);
        }
        self.record(&[entry])
    }

    fn on_notice(&mut self, notice: SessionNotice) {
        match &notice {
            SessionNotice::ButtonLearned(button) => {
                if let Err(error) = learned_buttons::save(button) {
                    return self.show_message(format!(
                        "That button is known for this run only: {error:#}"
                    ));
                }
            }
            SessionNotice::MissedMoves(count) => self.moves_missed += count,
            SessionNotice::SpawnsLearned(odds) => self.grader.assume_odds(odds.clone()),
            _ => {}
        }
        let text = notices::format_notice(&notice);
        let Some(view) = &self.tui else {
            return output::print_stderr(text);
        };
        match notice {
            SessionNotice::Searching(..) => {
                view.state.update(|scene| scene.search_message = Some(text))
            }
            SessionNotice::Paused(pause) => view.state.update(|scene| scene.pause = Some(pause)),
            SessionNotice::Resumed => {
                self.move_rate.reset();
                view.state.update(|scene| scene.pause = None);
            }
            _ => view.state.update(|scene| scene.add_message(text)),
        }
    }

    fn on_game_end(&mut self, summary: &GameSummary) -> Result<()> {
        let mut tally = self.grader.end_game();
        tally.missed = std::mem::take(&mut self.moves_missed);
        self.moves_recorded = 0;
        let outcome = FinishedGame {
            summary: summary.clone(),
            tally,
        };
        self.finished_games.push(outcome.clone());
        match &self.tui {
            Some(view) => view
                .state
                .update(|scene| scene.add_message(outcome.format_line())),
            None => self
                .options
                .output
                .print_result(&outcome.to_json(), || outcome.format_full())?,
        }
        if self.options.output.is_json && outcome.has_user_moves() {
            output::print_stderr(grades::format_tally(&outcome.tally));
        }
        // A game with no key still leaves a record, of its header alone.
        if summary.board.is_some() {
            self.record(&[])
        } else {
            Ok(())
        }
    }

    fn poll_update(&mut self) -> Option<ConfigUpdate> {
        let mut is_revised = false;
        for change in self.tui.iter().flat_map(Tui::poll_speed_changes) {
            self.live_config.speed = self.live_config.speed.changed(change);
            is_revised = true;
        }
        if let Some(reload) = self.live_config.poll_reload() {
            is_revised |= reload.is_applied;
            self.show_message(reload.message);
        }
        is_revised.then(|| {
            self.apply_settings();
            let revision = self.live_config.to_update();
            self.grader.assume_odds(revision.odds.clone());
            revision
        })
    }
}
