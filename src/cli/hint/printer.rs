//! Prints the advice for one board, as text or JSON.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;

use super::{
    explain,
    values::{format_choice, format_values},
};
use crate::{
    app::{
        hint::{Hint, HintProvider},
        messages::grades,
    },
    cli::{output::ResultPrinter, players},
    engine::search::{MoveChooser, ValueSource},
    game::{Board, Direction, Tile},
    review::{MoveAssessment, MoveGrade, PlayerLevel},
};

/// The field names, here and below, are those of `hint --json`.
#[derive(Serialize)]
struct HintJson {
    board: Board,
    best: Option<Direction>,
    goal: Option<Tile>,
    level: PlayerLevel,
    /// Whether the chances or the grades come from the solution of 3x3.
    exact: bool,
    #[serde(flatten)]
    basis: ValueSource,
    by: Option<MoveChooser>,
    moves: HintMovesJson,
}

/// `None` for an illegal move.
#[derive(Serialize)]
struct HintMovesJson {
    up: Option<HintMoveJson>,
    right: Option<HintMoveJson>,
    down: Option<HintMoveJson>,
    left: Option<HintMoveJson>,
}

/// One legal move.
#[derive(Serialize)]
struct HintMoveJson {
    after: Board,
    gain: u32,
    value: f32,
    chance: Option<f32>,
    grade: MoveGrade,
    reason: Option<String>,
    #[serde(flatten)]
    explained: Option<EvalBreakdownJson>,
}

/// What the weights make of the board after a move.
#[derive(Serialize)]
struct EvalBreakdownJson {
    static_value: f64,
    terms: BTreeMap<&'static str, f64>,
}

/// Prints the advice for any number of boards.
pub struct HintPrinter {
    pub output: ResultPrinter,
    pub hints: HintProvider,
}

impl HintPrinter {
    /// Prints the advice, and returns it. With no `picture` of the board, the text is one line.
    pub fn show(&mut self, board: Board, picture: Option<String>) -> Result<Hint> {
        players::prepare_for_size(&self.hints.players, board.size())?;
        players::prepare_for_size(&self.hints.grader_players, board.size())?;
        let hint = self.hints.advise(board);
        self.output
            .print_styled_result(&self.hint_json(&hint), || self.format_hint(picture, &hint))?;
        Ok(hint)
    }

    fn hint_json(&self, hint: &Hint) -> HintJson {
        let [up, right, down, left] =
            Direction::ALL.map(|direction| self.move_json(hint, direction));
        HintJson {
            board: hint.assessment.board,
            best: hint.best,
            goal: hint.assessment.goal,
            level: hint.assessment.level,
            exact: hint.assessment.is_exact,
            basis: hint.analysis.basis,
            by: hint.analysis.chooser(),
            moves: HintMovesJson {
                up,
                right,
                down,
                left,
            },
        }
    }

    /// `None` for an illegal move.
    fn move_json(&self, hint: &Hint, direction: Direction) -> Option<HintMoveJson> {
        let slide = hint.assessment.board.slide(direction)?;
        let MoveAssessment {
            chance,
            grade,
            reason,
            ..
        } = hint.assessment.for_move(direction)?;
        Some(HintMoveJson {
            after: slide.after,
            gain: slide.gain,
            value: hint.analysis.value(direction)?,
            chance,
            grade,
            reason: reason.map(|located| located.reason.to_string()),
            explained: self.eval_breakdown(hint.assessment.board, direction),
        })
    }

    fn format_hint(&self, picture: Option<String>, hint: &Hint) -> String {
        let Hint {
            assessment,
            analysis,
            best,
            ..
        } = hint;
        let is_one_line = picture.is_none();
        let mut lines: Vec<String> = picture.into_iter().collect();
        let Some(best) = best else {
            lines.push("No move is left.".to_owned());
            return lines.join("\n");
        };
        if let Some(explainer) = &self.hints.explainer {
            lines.push(format!(
                "\n{}\n",
                explain::format_explanation(explainer, hint)
            ));
        }
        let advice = format!("Play {best}: {}", grades::format_moves(assessment));
        if is_one_line {
            let is_graded_best = assessment
                .for_move(*best)
                .is_some_and(|advised| advised.grade == MoveGrade::Best);
            let origin = if is_graded_best {
                String::new()
            } else {
                format!("; your settings chose {best}")
            };
            lines.push(format!("{advice}; {}{origin}", grades::legend(assessment)));
            return lines.join("\n");
        }
        lines.push(advice);
        lines.extend(grades::format_reasons(assessment));
        let subject = if assessment.goal.is_some() {
            "Each figure is the"
        } else {
            "The moves are"
        };
        lines.push(format!("{subject} {}.", grades::legend(assessment)));
        if hint.is_by_settings {
            lines.push(format_choice(analysis, *best));
        } else if assessment.goal.is_none() {
            lines.push(format!("Values: {}.", format_values(analysis)));
        }
        lines.join("\n")
    }

    /// `None` without --explain.
    fn eval_breakdown(&self, board: Board, direction: Direction) -> Option<EvalBreakdownJson> {
        let breakdown = self.hints.explainer.as_ref()?.breakdown(board, direction)?;
        let terms = breakdown
            .terms
            .iter()
            .map(|term| (term.name, term.contribution))
            .collect();
        Some(EvalBreakdownJson {
            static_value: breakdown.static_value(),
            terms,
        })
    }
}
