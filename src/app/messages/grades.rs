//! Chances, grades and accuracies in a player's words.

use std::ops::Range;

use super::format::pluralise;
use crate::{
    game::Direction,
    review::{GradeTally, GradedMove, MoveAssessment, MoveGrade, PositionAssessment},
};

/// How many of the costliest moves the summary of a game lists.
const WORST_MOVES_SHOWN: usize = 3;
/// From this percentage on, a second decimal is shown, since one would hide the differences.
const MIN_TWO_DECIMALS_PERCENT: f32 = 99.0;
/// The most that a chance below 1 reads as, so that it is not rounded up to 100%.
const MAX_UNCERTAIN_PERCENT: f32 = 99.99;
/// The ratios of two risks that are stated as a number. A smaller one could round to 1, and a
/// larger one comes of a best move with next to no risk.
const STATED_RISK_RATIOS: Range<f32> = 2.0..1000.0;

/// A chance from 0 to 1 as a percentage. One that is not certain never reads as 100%.
pub fn format_percent(chance: f32) -> String {
    match chance * 100.0 {
        100.0.. => "100%".to_owned(),
        percent @ MIN_TWO_DECIMALS_PERCENT.. => {
            format!("{:.2}%", percent.min(MAX_UNCERTAIN_PERCENT))
        }
        percent => format!("{percent:.1}%"),
    }
}

/// The chance and the grade of all four moves, on one line.
pub fn format_moves(assessment: &PositionAssessment) -> String {
    let move_text = |direction| match assessment.for_move(direction) {
        Some(MoveAssessment {
            chance: Some(chance),
            grade,
            ..
        }) => {
            format!("{direction} {} ({grade})", format_percent(chance))
        }
        Some(MoveAssessment { grade, .. }) => format!("{direction} {grade}"),
        None => format!("{direction} illegal"),
    };
    Direction::ALL.map(move_text).join(", ")
}

/// What the chances are of and whose play they assume, or else what the grades go by.
pub fn legend(assessment: &PositionAssessment) -> String {
    match (assessment.goal, assessment.is_exact) {
        (Some(goal), true) => format!("chance of making {goal} with perfect play"),
        (Some(goal), false) => {
            format!("chance of making {goal} if the bot plays on without looking ahead")
        }
        (None, true) => "graded by the score that perfect play would reach".to_owned(),
        (None, false) => "graded by the default weights, which give no chances".to_owned(),
    }
}

/// Says how the move that was played compares with the best one.
pub fn format_graded_move(graded: &GradedMove) -> String {
    let GradedMove {
        number,
        goal,
        played: (played, played_move),
        best: (best, best_move),
        ..
    } = graded;
    let title = ["Best", "Good", "Inaccuracy", "Mistake", "Blunder"][played_move.grade as usize];
    let (Some(goal), Some(chance), Some(best_chance)) =
        (goal, played_move.chance, best_move.chance)
    else {
        return format!("{title} at move {number}: {best} was better than {played}.");
    };
    let comparison = match (1.0 - chance) / (1.0 - best_chance) {
        times if STATED_RISK_RATIOS.contains(&times) => format!("{times:.0} times as risky as"),
        _ => "riskier than".to_owned(),
    };
    let [chance, best_chance] = [chance, best_chance].map(format_percent);
    format!(
        "{title} at move {number}: {played} is {comparison} {best} (chance of {goal}: {chance} \
         against {best_chance})."
    )
}

/// The accuracy, the counts by grade, and how many moves were missed.
pub fn format_tally_line(tally: &GradeTally) -> String {
    let count_text = |grade: MoveGrade| {
        let many = ["best", "good", "inaccuracies", "mistakes", "blunders"][grade as usize];
        pluralise(tally.counts[grade as usize], &grade.to_string(), many)
    };
    let accuracy_text = match tally.accuracy() {
        Some(accuracy) => format!(
            "Accuracy {accuracy:.1}%: {}.",
            MoveGrade::ALL.map(count_text).join(", ")
        ),
        None => "There was no choice of move to judge.".to_owned(),
    };
    match tally.missed {
        0 => accuracy_text,
        missed => format!(
            "{accuracy_text} {} unjudged.",
            pluralise(
                missed,
                "move was missed, and went",
                "moves were missed, and went"
            )
        ),
    }
}

/// [`format_tally_line`], and the costliest moves below it.
pub fn format_tally(tally: &GradeTally) -> String {
    let costliest: String = tally
        .worst_moves(WORST_MOVES_SHOWN)
        .iter()
        .map(|graded| format!("\n  {}", format_graded_move(graded)))
        .collect();
    let heading = if costliest.is_empty() {
        ""
    } else {
        "\nThe costliest:"
    };
    format!("{}{heading}{costliest}", format_tally_line(tally))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_certain_chance_reads_as_certain() {
        assert_eq!(
            [1.0, 0.999_999, 0.9912, 0.5, 0.0].map(format_percent),
            ["100%", "99.99%", "99.12%", "50.0%", "0.0%"]
        );
    }
}
