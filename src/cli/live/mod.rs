//! Shows a run of `play`: in the full-screen view of `tui` if there is a terminal for it, and
//! otherwise in plain lines or JSON.
//!
//! Only that choice and the wording are made here; `app::play` records, grades and reloads. Start
//! at [`LiveView`]. `printer` is the part of it that the grader's and the solver's threads write
//! to, and `summary` words the finished games.

mod printer;
mod summary;

use std::{path::Path, time::Instant};

use anyhow::Result;

use super::output::{self, ResultPrinter};
use crate::{
    app::{
        messages::{format::shell_quote_path, grades, notices},
        play::{
            grader_thread::GraderEvent,
            live_config::{LiveConfig, ReloadOutcome},
            solver_thread::SolverEvent,
            speed::SpeedChange,
            view::{PlayPresenter, ShowSettingsReason, ViewOptions},
        },
    },
    bot::{GameSummary, SessionNotice, Turn},
    desktop::FunctionKey,
    review::GradeTally,
    tui::{
        goal::{self, MoveRateMeter},
        key_help::GlobalControls,
        state::TuiState,
        terminal::Tui,
    },
};
use printer::{LivePrinter, format_turn};
use summary::FinishedGame;

/// The terminal's view of one run of `play`.
pub struct LiveView {
    options: ViewOptions,
    printer: LivePrinter,
    /// `None` where plain lines are printed instead.
    tui: Option<Tui>,
    move_rate: MoveRateMeter,
    finished_games: Vec<FinishedGame>,
}

impl LiveView {
    /// Takes over the terminal, unless there is none or the output is JSON.
    pub fn open(options: ViewOptions, output: ResultPrinter, is_quiet: bool) -> Self {
        let state = TuiState {
            games: options.limits.games,
            is_coach: options.is_coach,
            is_quiet,
            ..TuiState::default()
        };
        let tui = if output.is_json {
            None
        } else {
            Tui::open(state, options.pause_control.clone(), options.cancel.clone())
        };
        Self {
            printer: LivePrinter {
                tui_state: tui.as_ref().map(|tui| tui.state.clone()),
                output,
                is_quiet,
                cancel: options.cancel.clone(),
            },
            options,
            tui,
            move_rate: MoveRateMeter::default(),
            finished_games: Vec::new(),
        }
    }
}

impl PlayPresenter for LiveView {
    fn wants_advice(&self) -> bool {
        (self.options.is_coach || self.tui.is_some()) && !self.printer.is_quiet
    }

    fn grader_listener(&self) -> Box<dyn FnMut(GraderEvent) + Send> {
        let printer = self.printer.clone();
        Box::new(move |event| printer.show_grader_event(event))
    }

    fn solver_listener(&self) -> Box<dyn FnMut(SolverEvent) + Send> {
        let printer = self.printer.clone();
        Box::new(move |event| printer.show_solver_event(event))
    }

    fn poll_speed_changes(&self) -> Vec<SpeedChange> {
        self.tui.iter().flat_map(Tui::poll_speed_changes).collect()
    }

    fn show_settings(
        &self,
        config: &LiveConfig,
        hotkey: Option<FunctionKey>,
        event: ShowSettingsReason,
    ) {
        let key_help = GlobalControls {
            hotkey,
            stops_at_corner: self.options.stops_at_corner,
        };
        match (&self.tui, event) {
            (Some(tui), _) => tui.state.update(|state| {
                state.key_help = key_help;
                state.config = config.describe();
                state.speed_label = config.speed.to_string();
            }),
            (None, ShowSettingsReason::RunStarted) => {
                output::print_stderr(config.describe());
                if let Some(line) = key_help.hotkey_line(self.options.is_coach, false) {
                    output::print_stderr(line);
                }
            }
            (None, ShowSettingsReason::BoardSizeChanged) => output::print_stderr(format!(
                "The board is {}. {}",
                config.size,
                config.describe()
            )),
            // Without the full-screen view only a reload can do this, and it has its own message.
            (None, ShowSettingsReason::ChangedByUser) => {}
        }
    }

    fn show_turn(&mut self, turn: &Turn) -> Result<()> {
        match &self.tui {
            Some(tui) => {
                self.move_rate.record(turn);
                let moves_per_second = self.move_rate.moves_per_second();
                tui.state.update(|state| {
                    state.set_turn(*turn, Instant::now());
                    state.moves_per_second = moves_per_second;
                    state.goal = goal::format_goal(self.options.limits, turn, moves_per_second);
                    state.search_message = None;
                });
            }
            // A coach's turn is printed with the grader's advice.
            None if self.options.is_coach => {}
            None if self.printer.output.is_json => log::debug!("{}", format_turn(turn)),
            None => output::print(format_turn(turn))?,
        }
        Ok(())
    }

    fn show_notice(&mut self, notice: SessionNotice) {
        let text = notices::format_notice(&notice);
        let Some(tui) = &self.tui else {
            return output::print_stderr(text);
        };
        tui.state.update(|state| match notice {
            SessionNotice::Searching(..) => state.search_message = Some(text),
            SessionNotice::Paused(reason) => state.pause = Some(reason),
            SessionNotice::Resumed => {
                self.move_rate.reset();
                state.pause = None;
            }
            _ => state.add_message(text),
        });
    }

    fn show_message(&self, message: String) {
        self.printer.show_message(message);
    }

    fn show_reload(&self, reload: ReloadOutcome) {
        let Some(tui) = &self.tui else {
            return output::print_stderr(reload.message);
        };
        tui.state.update(|state| {
            if reload.is_error {
                state.config_error = Some(reload.message);
            } else {
                state.config_error = None;
                state.add_message(reload.message);
            }
        });
    }

    fn show_game_end(&mut self, summary: &GameSummary, tally: GradeTally) -> Result<()> {
        let game = FinishedGame {
            summary: summary.clone(),
            tally,
        };
        self.finished_games.push(game.clone());
        if self.tui.is_some() {
            self.show_message(game.format_line());
        } else {
            self.printer
                .output
                .print_styled_result(&game.to_json(), || game.format_full())?;
        }
        if self.printer.output.is_json && game.has_user_moves() {
            output::print_stderr(grades::format_tally(&game.tally));
        }
        Ok(())
    }

    /// Restores the terminal, and prints the games that only the full-screen view showed, and the
    /// totals.
    fn close(self, record: Option<&Path>) -> Result<()> {
        if let Some(tui) = self.tui {
            drop(tui);
            for game in &self.finished_games {
                output::print_styled(game.format_full())?;
            }
        }
        if self.finished_games.len() > 1 {
            output::print_stderr(summary::format_totals(&self.finished_games));
        }
        if let Some(path) = record
            && self
                .finished_games
                .iter()
                .any(|game| game.tally.graded_count() > 0)
        {
            output::print_stderr(format!(
                "For the review, run: bot2048 report --open {}",
                shell_quote_path(path)
            ));
        }
        Ok(())
    }
}
