//! The text of `hint --explain`.

use super::values::format_risk;
use crate::{
    app::hint::Hint,
    cli::output,
    engine::{
        eval::risk::formation::is_endgame,
        search::{MoveAnalysis, MoveChooser, ValueSource, WeightsRole},
    },
    game::{Bitboard, Board, BoardSize, Direction},
    player::{BestMoveExplanation, HeuristicBreakdown, HeuristicExplainer},
    review::PlayerLevel,
};

/// The widths of the table's first column and of each move's, in characters.
const LABEL_WIDTH: usize = 16;
const COLUMN_WIDTH: usize = 13;
/// One risk is said to exceed another by a percentage only within these limits. A smaller one would
/// round to nothing, and a larger one comes of a move with next to no risk.
const MIN_STATED_PERCENT: f32 = 0.1;
const MAX_STATED_PERCENT: f32 = 1000.0;

/// The board after each move, a table of the weights' shares, and why the move is advised.
pub fn format_explanation(explainer: &HeuristicExplainer, hint: &Hint) -> String {
    let board = hint.assessment.board;
    let analysis = hint.player_analysis.unwrap_or(hint.analysis);
    let breakdown = |direction| Some((direction, explainer.breakdown(board, direction)?));
    let moves: Vec<(Direction, HeuristicBreakdown)> =
        Direction::ALL.into_iter().filter_map(breakdown).collect();
    let mut parts: Vec<String> = board
        .legal_moves()
        .map(|(direction, slide)| {
            format!("After {direction}:\n{}", output::format_board(slide.after))
        })
        .collect();
    parts.push(format_table(&moves, &analysis));
    let advised = hint
        .best
        .filter(|_| hint.analysis.chooser() == Some(MoveChooser::Network));
    parts.extend(advised.and_then(|advised| match hint.assessment.level {
        level if level == PlayerLevel::BOT || hint.is_by_settings => {
            format_safest_move(&hint.analysis, advised)
        }
        level => Some(format!(
            "The advice is {advised}, which has the highest chance at level {level}."
        )),
    }));
    parts.push(match (analysis.best_move(), analysis.by_weights()) {
        (Some(own), Some(_)) if hint.best != Some(own) => {
            format!("The bot itself would play {own}, which the weights like best of the moves that the network allows.")
        }
        _ => format_players_choice(explainer, board, &analysis),
    });
    parts.join("\n\n")
}

/// Compares the risk of `safest` with that of the next safest move. `None` if there is no other.
fn format_safest_move(analysis: &MoveAnalysis, safest: Direction) -> Option<String> {
    let next = analysis
        .ranking()
        .into_iter()
        .find(|&other| other != safest)?;
    let risk = analysis.network_risk(safest)?;
    let comparison = match (analysis.network_risk(next)? / risk - 1.0) * 100.0 {
        percent @ MIN_STATED_PERCENT..MAX_STATED_PERCENT => format!("{percent:.1}% higher"),
        MAX_STATED_PERCENT.. => "far higher".to_owned(),
        _ => "about the same".to_owned(),
    };
    Some(format!(
        "The advice is {safest}, the safest move. Its risk of losing soon is {}, and that of {next} is {comparison}.",
        format_risk(risk)
    ))
}

/// Says what decides the move of the config's player, whose `analysis` this is.
fn format_players_choice(
    explainer: &HeuristicExplainer,
    board: Board,
    analysis: &MoveAnalysis,
) -> String {
    let (Some(best), Some(allowed)) = (analysis.best_move(), analysis.by_weights_after_veto())
    else {
        return format_other_chooser(board, analysis.basis);
    };
    let first_choice = analysis
        .by_weights()
        .and_then(|weights| weights.best_move());
    let mut lines = vec![match first_choice {
        Some(first) if first != best => {
            format!(
                "The bot plays {best}. The weights prefer {first}, but the network vetoes it as too risky."
            )
        }
        _ => format!("The bot plays {best}, the weights' first choice."),
    }];
    // The first choice is compared with the weights' second, even if that is vetoed.
    let ranking = analysis
        .by_weights()
        .filter(|_| first_choice == Some(best))
        .unwrap_or(allowed);
    lines.extend(
        explainer
            .explain_best_move(board, &ranking)
            .as_ref()
            .map(format_best_move),
    );
    lines.join("\n")
}

/// Says what decides in place of the weights.
fn format_other_chooser(board: Board, basis: ValueSource) -> String {
    match basis {
        _ if basis.is_table() && board.size() == BoardSize::MIN => {
            "The solution of 3x3 decides here, and not the weights. --no-tables switches it off."
                .to_owned()
        }
        ValueSource::Table(name) => format!(
            "The endgame table {name} decides here, and not the weights. --no-tables switches it off."
        ),
        ValueSource::Risk(_) if is_endgame(Bitboard::pack(board)) => {
            "The network decides here, and not the weights. By default it plays the endgame alone, \
             from five tiles of 256 or more on; --no-tables switches that off."
                .to_owned()
        }
        _ => "The weights do not decide with these settings. They do with --strategy expectimax \
              --evaluator auto."
            .to_owned(),
    }
}

/// A column for each move, and a row for each weight that counts in any. A search by the weights
/// adds two rows, and one by the network adds the risk and any veto.
fn format_table(moves: &[(Direction, HeuristicBreakdown)], analysis: &MoveAnalysis) -> String {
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
    if let Some(weights) = analysis.by_weights() {
        let value = |direction| f64::from(weights.value(direction).unwrap_or_default());
        rows.push(row("Looking ahead", &|direction, breakdown| {
            format_points(value(direction) - breakdown.static_value())
        }));
        rows.push(row("Value", &|direction, _| {
            format_points(value(direction))
        }));
    }
    if let ValueSource::Risk(_) = analysis.basis {
        rows.push(row("Risk", &|direction, _| {
            format_risk(analysis.network_risk(direction).unwrap_or_default())
        }));
    }
    if let WeightsRole::Vetoable(_) = analysis.weights {
        rows.push(row("Network", &|direction, _| {
            if analysis.is_vetoed(direction) {
                "vetoes"
            } else {
                "allows"
            }
            .to_owned()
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
