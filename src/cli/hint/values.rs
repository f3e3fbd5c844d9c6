//! The search's own values of the four moves, in words.

use crate::{
    engine::search::{MoveAnalysis, SOLUTION_FOR_A_TILE, ValueSource},
    game::Direction,
};

/// If the best value is at least this large, the values are shown with no decimals.
const MIN_WHOLE_NUMBER_VALUE: f32 = 100.0;
/// If the best value is smaller than this, two decimals would hide the differences, so six are
/// shown.
const MIN_TWO_DECIMALS_VALUE: f32 = 0.1;

/// Says that the user's settings or a table chose `best`, and by what values.
pub fn format_choice(analysis: &MoveAnalysis, best: Direction) -> String {
    let values = format_values(&analysis.by_weights().unwrap_or(*analysis));
    match analysis
        .by_weights()
        .and_then(|weights| weights.best_move())
    {
        Some(first) if first != best => {
            format!(
                "Your settings chose {best}, since the network vetoes {first}. The weights' values: {values}."
            )
        }
        None if analysis.basis.is_table() => format!("A table chose {best}: {values}."),
        _ => format!("Your settings chose {best} by their own values: {values}."),
    }
}

/// A risk of losing soon, which is often tiny.
pub fn format_risk(risk: f32) -> String {
    format!("{:.4}%", risk.abs() * 100.0)
}

/// All four values on one line.
pub fn format_values(analysis: &MoveAnalysis) -> String {
    let values = Direction::ALL
        .map(|direction| format!("{direction} {}", format_value(analysis, direction)))
        .join(", ");
    match values_legend(analysis.basis) {
        Some(legend) => format!("{values} ({legend})"),
        None => values,
    }
}

fn format_value(analysis: &MoveAnalysis, direction: Direction) -> String {
    let best_value = analysis
        .values
        .into_iter()
        .flatten()
        .fold(f32::MIN, f32::max);
    let decimals = match best_value.abs() {
        MIN_WHOLE_NUMBER_VALUE.. => 0,
        MIN_TWO_DECIMALS_VALUE.. | 0.0 => 2,
        _ => 6,
    };
    match (analysis.value(direction), analysis.basis) {
        (None, _) => "illegal".to_owned(),
        (Some(chance), ValueSource::Table(_)) => format!("{:.2}%", chance * 100.0),
        (Some(value), ValueSource::Risk(_)) => format_risk(value),
        (Some(value), ValueSource::Depth(_) | ValueSource::Points(_)) if value == best_value => {
            format!("{value:.decimals$} (best)")
        }
        (Some(value), ValueSource::Depth(_) | ValueSource::Points(_)) => {
            format!("{value:.decimals$} ({:.decimals$})", value - best_value)
        }
    }
}

/// What the values mean. `None` if they are an evaluator's own points.
fn values_legend(source: ValueSource) -> Option<String> {
    match source {
        ValueSource::Depth(_) => None,
        ValueSource::Points(_) => Some("points still to come with perfect play".to_owned()),
        ValueSource::Risk(_) => Some("risk of losing soon".to_owned()),
        ValueSource::Table(SOLUTION_FOR_A_TILE) => Some("chance of making the tile".to_owned()),
        ValueSource::Table(name) => Some(format!("chance of not losing soon, by the table {name}")),
    }
}
