//! Sends messages to the full-screen view if there is one, and otherwise prints them as lines.

use crate::{
    app::{
        messages::grades,
        play::{grader_thread::GraderEvent, solver_thread::SolverEvent},
        solving,
    },
    bot::Turn,
    cli::output::{self, ResultPrinter},
    review::{GradedMove, MoveGrade, PositionAssessment},
    tui::terminal::{BELL, SharedTuiState},
    util::cancel::CancelToken,
};

/// Keeps the rate of moves finite at the very start of a game.
const MIN_ELAPSED_SECONDS: f64 = 0.001;

/// The part of the view that other threads may write to. Its clones share one screen.
#[derive(Clone)]
pub struct LivePrinter {
    /// `None` where plain lines are printed instead.
    pub tui_state: Option<SharedTuiState>,
    pub output: ResultPrinter,
    /// Whether the coach gives no advice, and speaks only of mistakes, which ring the bell.
    pub is_quiet: bool,
    /// Cancelled once standard output can no longer be written.
    pub cancel: CancelToken,
}

impl LivePrinter {
    pub fn show_message(&self, message: String) {
        match &self.tui_state {
            Some(shared) => shared.update(|state| state.add_message(message)),
            None => output::print_stderr(message),
        }
    }

    pub fn show_grader_event(&self, event: GraderEvent) {
        match event {
            GraderEvent::Advice(turn, assessment) => self.show_advice(turn, &assessment),
            GraderEvent::MoveGraded(graded) => self.show_graded_move(&graded),
        }
    }

    /// The full-screen view has a progress bar. Plain lines tell only of the start and the end.
    pub fn show_solver_event(&self, event: SolverEvent) {
        match (event, &self.tui_state) {
            (SolverEvent::Started, None) => {
                output::print_stderr(format!("{} Until then the bot searches.", solving::NOTICE))
            }
            (SolverEvent::Progress(share), Some(shared)) => {
                shared.update(|state| state.solve_progress = Some(share))
            }
            (SolverEvent::Finished(message), Some(shared)) => shared.update(|state| {
                state.solve_progress = None;
                state.add_message(message);
            }),
            (SolverEvent::Finished(message), None) => output::print_stderr(message),
            (SolverEvent::Started, Some(_)) | (SolverEvent::Progress(_), None) => {}
        }
    }

    fn show_advice(&self, turn: Turn, assessment: &PositionAssessment) {
        if let Some(shared) = &self.tui_state {
            return shared.update(|state| state.assessment = Some(*assessment));
        }
        let best = assessment.best.unwrap_or(turn.best);
        let line = format!(
            "{}  {}; {}",
            format_turn(&Turn { best, ..turn }),
            grades::format_moves(assessment),
            grades::legend(assessment)
        );
        if self.output.is_json {
            output::print_stderr(line);
        } else if output::print(line).is_err() {
            self.cancel.cancel();
        }
    }

    fn show_graded_move(&self, graded: &GradedMove) {
        let min_grade = if self.is_quiet {
            MoveGrade::Mistake
        } else {
            MoveGrade::Inaccuracy
        };
        if graded.grade() < min_grade {
            return;
        }
        let message = grades::format_graded_move(graded);
        match &self.tui_state {
            Some(shared) => shared.update(|state| {
                state.add_message(message);
                state.is_bell_pending |= self.is_quiet;
            }),
            None if self.is_quiet => output::print_styled_stderr(format!("{message}{BELL}")),
            None => output::print_stderr(message),
        }
    }
}

/// The plain line for one turn. Its rate is the mean over the game so far.
pub fn format_turn(turn: &Turn) -> String {
    let moves_per_second = turn.moves as f64 / turn.elapsed.as_secs_f64().max(MIN_ELAPSED_SECONDS);
    let board = turn.board.map_or("?".to_owned(), |board| board.to_string());
    format!(
        "move {}: {:<5}  score {}  {moves_per_second:.1} moves/s  [{board}]",
        turn.moves + 1,
        turn.best,
        turn.score
    )
}
