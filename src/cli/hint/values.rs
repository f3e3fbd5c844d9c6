//! The search's own values of the four moves, in words.

use crate::{
    engine::search::{MoveAnalysis, ValueSource},
    game::Direction,
};

/// All four values on one line.
pub fn format_values(analysis: &MoveAnalysis) -> String {
    let values = Direction::ALL
        .map(|direction| format!("{direction} {}", format_value(analysis, direction)))
        .join(", ");
    match values_legend(analysis.basis) {
        Some(meaning) => format!("{values} ({meaning})"),
        None => values,
    }
}

fn format_value(analysis: &MoveAnalysis, direction: Direction) -> String {
    let top = analysis
        .values
        .into_iter()
        .flatten()
        .fold(f32::MIN, f32::max);
    let decimals = match top.abs() {
        100.0.. => 0,
        0.1.. | 0.0 => 2,
        _ => 6,
    };
    match (analysis.value(direction), analysis.basis) {
        (None, _) => "illegal".to_owned(),
        (Some(chance), ValueSource::Table(_)) => format!("{:.2}%", chance * 100.0),
        (Some(value), ValueSource::Risk(_)) => format!("{:.4}%", value.abs() * 100.0),
        (Some(value), ValueSource::Depth(_) | ValueSource::Points(_)) if value == top => {
            format!("{value:.decimals$} (best)")
        }
        (Some(value), ValueSource::Depth(_) | ValueSource::Points(_)) => {
            format!("{value:.decimals$} ({:.decimals$})", value - top)
        }
    }
}

/// `None` where they are an evaluator's own points.
fn values_legend(basis: ValueSource) -> Option<String> {
    match basis {
        ValueSource::Depth(_) => None,
        ValueSource::Points(_) => Some("points still to come with perfect play".to_owned()),
        ValueSource::Risk(_) => Some("risk of losing soon".to_owned()),
        ValueSource::Table(name) => Some(format!("chance of success, by the table {name}")),
    }
}
