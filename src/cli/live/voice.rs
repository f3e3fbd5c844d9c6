//! Puts the commentary's remarks on the view, or in plain lines.

use super::{
    commentary::Remark,
    terminal::{BELL, SharedScene},
};
use crate::{
    bot::Turn,
    cli::{
        grades,
        output::{self, Output},
    },
    review::MoveGrade,
    stop::CancelToken,
};

/// Where remarks go.
pub struct Voice {
    pub scene: Option<SharedScene>,
    pub output: Output,
    /// Silent until a mistake, which rings the bell.
    pub is_quiet: bool,
    /// Requested once nobody reads the lines any more.
    pub stop: CancelToken,
}

impl Voice {
    pub fn say(&self, remark: Remark) {
        let least_told = if self.is_quiet { MoveGrade::Mistake } else { MoveGrade::Inaccuracy };
        match (remark, &self.scene) {
            (Remark::Advice(_, assessment), Some(scene)) => scene.change(|scene| scene.assessment = Some(*assessment)),
            (Remark::Advice(turn, assessment), None) => {
                let advised = Turn { best: assessment.best.unwrap_or(turn.best), ..turn };
                let figures = format!("{}; {}", grades::moves_text(&assessment), grades::meaning(&assessment));
                self.print(format!("{}  {figures}", turn_line(&advised)));
            }
            (Remark::Verdict(verdict), _) if verdict.grade() < least_told => {}
            (Remark::Verdict(verdict), Some(scene)) => scene.change(|scene| {
                scene.add_news(grades::verdict_text(&verdict));
                scene.is_bell_due |= self.is_quiet;
            }),
            (Remark::Verdict(verdict), None) => {
                let bell: String = self.is_quiet.then_some(BELL).into_iter().collect();
                output::note(format!("{}{bell}", grades::verdict_text(&verdict)));
            }
        }
    }

    fn print(&self, line: String) {
        if self.output.is_json {
            output::note(line);
        } else if output::print(line).is_err() {
            self.stop.cancel();
        }
    }
}

pub fn turn_line(turn: &Turn) -> String {
    let pace = turn.moves as f64 / turn.elapsed.as_secs_f64().max(0.001);
    let board = turn.board.map_or("?".to_owned(), |board| board.to_string());
    format!("move {}: {:<5}  score {}  {pace:.1} moves/s  [{board}]", turn.moves + 1, turn.best, turn.score)
}
