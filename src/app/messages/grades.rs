//! Chances, grades and accuracies in a player's words.

use super::format::pluralise;
use crate::{
    game::Direction,
    review::{GradeTally, GradedMove, MoveAssessment, MoveGrade, PlayerLevel, PositionAssessment},
};

/// How many of the costliest moves the summary of a game lists.
const WORST_MOVES_SHOWN: usize = 3;
/// From this percentage on, a second decimal is shown, since one would hide the differences.
const MIN_TWO_DECIMALS_PERCENT: f32 = 99.0;
/// The most that a chance below 1 reads as, so that it is not rounded up to 100%.
const MAX_UNCERTAIN_PERCENT: f32 = 99.99;
/// A smaller percentage would be rounded to 0.
const MIN_STATED_PERCENT: f32 = 0.1;

/// A chance from 0 to 1 as a percentage. One that is not certain never reads as 100% or 0%.
pub fn format_percent(chance: f32) -> String {
    match chance * 100.0 {
        100.0.. => "100%".to_owned(),
        percent @ MIN_TWO_DECIMALS_PERCENT.. => {
            format!("{:.2}%", percent.min(MAX_UNCERTAIN_PERCENT))
        }
        0.0 => "0%".to_owned(),
        ..MIN_STATED_PERCENT => format!("<{MIN_STATED_PERCENT}%"),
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
        (Some(goal), false) if assessment.level == PlayerLevel::BOT => {
            format!("chance of making {goal} if the bot plays on")
        }
        (Some(goal), false) => {
            format!(
                "chance of making {goal} for a simulated player of level {}",
                assessment.level
            )
        }
        (None, true) => "graded by the score that perfect play would reach".to_owned(),
        (None, false) => "graded by the default weights, which give no chances".to_owned(),
    }
}

/// Says how the move that was played compares with the best one, and why.
pub fn format_graded_move(graded: &GradedMove) -> String {
    let GradedMove {
        number,
        goal,
        played: (played, played_move),
        best: (best, best_move),
        ..
    } = graded;
    let title = ["Best", "Good", "Inaccuracy", "Mistake", "Blunder"][played_move.grade as usize];
    let comparison = match (goal, played_move.chance, best_move.chance) {
        (Some(goal), Some(chance), Some(best_chance)) => {
            let [chance, best_chance] = [chance, best_chance].map(format_percent);
            format!("{played} gives a chance of {chance} for {goal}, and {best} {best_chance}")
        }
        _ => format!("{best} was better than {played}"),
    };
    let reason = graded
        .reason()
        .map_or(String::new(), |reason| format!(" {reason}"));
    format!("{title} at move {number}: {comparison}.{reason}")
}

/// A line for each move that has a reason to be worse than the best.
pub fn format_reasons(assessment: &PositionAssessment) -> impl Iterator<Item = String> {
    Direction::ALL.into_iter().filter_map(|direction| {
        let located = assessment.for_move(direction)?.reason?;
        Some(format!("Why not {direction}? {}", located.reason))
    })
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

/// Says what a fallible level means. `None` if the moves were judged for the bot.
pub fn format_tally_level(tally: &GradeTally) -> Option<String> {
    let tile = tally.level?.tile()?;
    Some(format!(
        "Judged at level {tile}: for a simulated player who makes {tile} in every other game."
    ))
}

/// [`format_tally_line`], and below it the level and the costliest moves.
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
    let level = format_tally_level(tally).map_or(String::new(), |line| format!("\n{line}"));
    format!("{}{level}{heading}{costliest}", format_tally_line(tally))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_certain_chance_reads_as_certain() {
        assert_eq!(
            [1.0, 0.999_999, 0.9912, 0.5, 0.0004, 0.0].map(format_percent),
            ["100%", "99.99%", "99.12%", "50.0%", "<0.1%", "0%"]
        );
    }
}
