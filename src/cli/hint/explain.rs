//! The text of `hint --explain`.

use crate::{
    cli::output,
    engine::search::{MoveAnalysis, ValueSource},
    game::{Board, BoardSize, Direction},
    player::{BestMoveExplanation, HeuristicBreakdown, HeuristicExplainer},
};

/// The widths of the table's first column and of each move's, in characters.
const LABEL_WIDTH: usize = 16;
const COLUMN_WIDTH: usize = 13;

/// The board after each move, a table of the weights' shares, and what decides. `uses_weights` says
/// whether the player of `analysis` decides by the weights where it has no table.
pub fn format_explanation(
    explainer: &HeuristicExplainer,
    board: Board,
    analysis: &MoveAnalysis,
    uses_weights: bool,
) -> String {
    let breakdown = |direction| Some((direction, explainer.breakdown(board, direction)?));
    let moves: Vec<(Direction, HeuristicBreakdown)> =
        Direction::ALL.into_iter().filter_map(breakdown).collect();
    let mut parts: Vec<String> = board
        .legal_moves()
        .map(|(direction, slide)| {
            format!("After {direction}:\n{}", output::format_board(slide.after))
        })
        .collect();
    let weights_decide = uses_weights && matches!(analysis.basis, ValueSource::Depth(_));
    parts.push(format_table(&moves, weights_decide.then_some(analysis)));
    parts.push(match analysis.basis {
        basis if basis.is_table() && board.size() == BoardSize::MIN => {
            "The solution of 3x3 decides here, and not the weights. --no-tables switches it off."
                .to_owned()
        }
        ValueSource::Table(name) => {
            format!(
                "The endgame table {name} decides here, and not the weights. --no-tables \
                 switches it off."
            )
        }
        _ if !weights_decide => {
            "The weights do not decide here. They do with --evaluator heuristic and the \
             usual strategy, or once you change one."
                .to_owned()
        }
        _ => match explainer.explain_best_move(board, analysis) {
            Some(explanation) => format_best_move(&explanation),
            None => "There is no other move.".to_owned(),
        },
    });
    parts.join("\n\n")
}

/// A column for each move, and a row for each weight that counts in any. A search by the weights
/// adds two rows.
fn format_table(
    moves: &[(Direction, HeuristicBreakdown)],
    search: Option<&MoveAnalysis>,
) -> String {
    let row = |label: &str, cell: &dyn Fn(Direction, &HeuristicBreakdown) -> String| {
        let cells = moves.iter().map(|(direction, breakdown)| {
            format!(" {:>COLUMN_WIDTH$}", cell(*direction, breakdown))
        });
        format!("{label:<LABEL_WIDTH$}{}", cells.collect::<String>())
    };
    let mut rows = vec![row("Weight", &|direction, _| direction.to_string())];
    let terms = moves.first().map_or(&[][..], |(_, first)| &first.terms[..]);
    for (index, term) in terms.iter().enumerate() {
        if moves
            .iter()
            .any(|(_, breakdown)| breakdown.terms[index].contribution != 0.0)
        {
            rows.push(row(term.name, &|_, breakdown| {
                format_points(breakdown.terms[index].contribution)
            }));
        }
    }
    rows.push(row("Sum", &|_, breakdown| {
        format_points(breakdown.static_value())
    }));
    if let Some(analysis) = search {
        let value = |direction| f64::from(analysis.value(direction).unwrap_or_default());
        rows.push(row("Looking ahead", &|direction, breakdown| {
            format_points(value(direction) - breakdown.static_value())
        }));
        rows.push(row("Value", &|direction, _| {
            format_points(value(direction))
        }));
    }
    rows.join("\n")
}

/// Says which weights put the best move ahead of the second, and what the search adds to that.
fn format_best_move(explanation: &BestMoveExplanation) -> String {
    let BestMoveExplanation {
        best,
        runner_up,
        reasons,
        search_contribution,
    } = explanation;
    let reasons: Vec<String> = reasons
        .iter()
        .map(|term| format!("{} (+{})", term.name, format_points(term.contribution)))
        .collect();
    let by_weights = if reasons.is_empty() {
        format!("No weight favours {best} over {runner_up} at first sight.")
    } else {
        format!(
            "What favours {best} over {runner_up} most: {}.",
            reasons.join(", ")
        )
    };
    match search_contribution.round() {
        1.0.. => format!(
            "{by_weights}\nLooking ahead favours {best} by {}.",
            format_points(*search_contribution)
        ),
        ..=-1.0 => format!(
            "{by_weights}\nLooking ahead takes {} from that lead.",
            format_points(-search_contribution)
        ),
        _ => by_weights,
    }
}

/// Rounds to whole points. Adding 0.0 turns -0.0 into 0.0, so that "-0" is never printed.
fn format_points(value: f64) -> String {
    format!("{:.0}", value.round() + 0.0)
}
