//! Puts the commentary's remarks on the view, or in plain lines.

use crate::{
    app::{messages::grades, play::grader_thread::GraderEvent},
    bot::Turn,
    cli::output::{self, ResultPrinter},
    review::MoveGrade,
    tui::terminal::{BELL, SharedTuiState},
    util::cancel::CancelToken,
};

/// Where remarks go.
pub struct GradePrinter {
    pub tui_state: Option<SharedTuiState>,
    pub output: ResultPrinter,
    /// Silent until a mistake, which rings the bell.
    pub is_quiet: bool,
    /// Requested once nobody reads the lines any more.
    pub cancel: CancelToken,
}

impl GradePrinter {
    pub fn handle_event(&self, remark: GraderEvent) {
        let least_told = if self.is_quiet {
            MoveGrade::Mistake
        } else {
            MoveGrade::Inaccuracy
        };
        match (remark, &self.tui_state) {
            (GraderEvent::Advice(_, assessment), Some(scene)) => {
                scene.update(|scene| scene.assessment = Some(*assessment))
            }
            (GraderEvent::Advice(turn, assessment), None) => {
                let advised = Turn {
                    best: assessment.best.unwrap_or(turn.best),
                    ..turn
                };
                let figures = format!(
                    "{}; {}",
                    grades::format_moves(&assessment),
                    grades::legend(&assessment)
                );
                self.print(format!("{}  {figures}", format_turn(&advised)));
            }
            (GraderEvent::MoveGraded(verdict), _) if verdict.grade() < least_told => {}
            (GraderEvent::MoveGraded(verdict), Some(scene)) => scene.update(|scene| {
                scene.add_message(grades::format_graded_move(&verdict));
                scene.is_bell_pending |= self.is_quiet;
            }),
            (GraderEvent::MoveGraded(verdict), None) => {
                let bell: String = self.is_quiet.then_some(BELL).into_iter().collect();
                output::print_stderr(format!("{}{bell}", grades::format_graded_move(&verdict)));
            }
        }
    }

    fn print(&self, line: String) {
        if self.output.is_json {
            output::print_stderr(line);
        } else if output::print(line).is_err() {
            self.cancel.cancel();
        }
    }
}

pub fn format_turn(turn: &Turn) -> String {
    let pace = turn.moves as f64 / turn.elapsed.as_secs_f64().max(0.001);
    let board = turn.board.map_or("?".to_owned(), |board| board.to_string());
    format!(
        "move {}: {:<5}  score {}  {pace:.1} moves/s  [{board}]",
        turn.moves + 1,
        turn.best,
        turn.score
    )
}
