//! The parts of the live view, each as lines of styled text.
//!
//! Text has the terminal's own colours, since no other is legible on both light and dark ones.

use ratatui::{
    style::{Color, Style, Stylize},
    text::{Line, Span},
};

use super::{arrow, state::TuiState};
use crate::{
    app::messages::{format::tile_colours, grades, notices, players::describe_chooser},
    bot::{PauseReason, SessionNotice, Turn},
    engine::search::{MoveAnalysis, ValueSource},
    game::{Direction, Tile},
};

/// The width of the solver's progress bar, in columns.
const PROGRESS_WIDTH: usize = 20;

/// The size of one cell of the board, in terminal columns and rows.
#[derive(Clone, Copy)]
pub struct TerminalCellSize {
    /// Where room is short the cell gets narrower, down to the width of the largest tile's number.
    pub width: usize,
    pub height: usize,
}

/// The large arrow while advice is given. Until the advice is ready, as many blank lines, so that
/// nothing else jumps.
pub fn arrow_lines(state: &TuiState) -> Vec<Line<'_>> {
    if !state.is_advising() {
        return Vec::new();
    }
    match state.chosen_move() {
        Some(direction) => arrow::lines(direction),
        None => vec![Line::default(); arrow::HEIGHT.into()],
    }
}

/// The game, and the move that is made or advised.
pub fn title_line(state: &TuiState) -> Line<'_> {
    let Some(turn) = &state.turn else {
        return "bot2048".bold().into();
    };
    let game = if turn.game <= state.games {
        format!("Game {} of {}", turn.game, state.games)
    } else {
        format!("Game {}", turn.game)
    };
    let verb = if state.is_user_playing() {
        "Best"
    } else {
        "Playing"
    };
    let mut line = Line::from(game.bold());
    if let Some(direction) = state.chosen_move() {
        line.push_span(format!("   {verb}: "));
        line.push_span(format!(" {} ", with_arrow(direction)).bold().reversed());
    }
    line
}

/// The board. Empty if it does not fit into `max_columns`, or there is no turn yet.
pub fn board_lines(
    state: &TuiState,
    TerminalCellSize { width, height }: TerminalCellSize,
    max_columns: u16,
) -> Vec<Line<'_>> {
    let Some(turn) = &state.turn else {
        return Vec::new();
    };
    let Some(board) = turn.board else {
        return vec!["Learning which picture is which tile.".into()];
    };
    let fitting_width = ((usize::from(max_columns) + 1) / board.size().columns()).saturating_sub(1);
    let number_width = board.max_tile().to_string().len();
    if fitting_width < number_width {
        return Vec::new();
    }
    let width = fitting_width.min(width.max(number_width));
    let cell = |tile: Tile, has_number: bool| {
        let [background, foreground] = tile_colours(tile).map(Color::Indexed);
        let text = if has_number {
            tile.to_string()
        } else {
            String::new()
        };
        // Padded with no-break spaces, since wrapping would drop a line of plain ones.
        let text = format!("{text:\u{a0}^width$}");
        [
            Span::raw(" "),
            Span::styled(text, Style::new().bg(background).fg(foreground).bold()),
        ]
    };
    let mut lines = Vec::new();
    for row in board.rows() {
        lines.extend((0..height).map(|line_index| {
            row.iter()
                .flat_map(|&tile| cell(tile, line_index == height / 2))
                .skip(1)
                .collect::<Line>()
        }));
        if height > 1 {
            lines.push(Line::default());
        }
    }
    lines
}

/// A table of each move's chance and grade. While the bot plays, it also has the weights' ranking,
/// or another evaluator's values, and says what has chosen the move.
pub fn move_lines(state: &TuiState) -> Vec<Line<'_>> {
    let Some(Turn { analysis, .. }) = state.turn.as_ref().filter(|_| !state.is_quiet) else {
        return Vec::new();
    };
    let players_column = players_column(analysis).filter(|_| !state.is_user_playing());
    let line = |direction: Direction| {
        let assessed = state
            .current_assessment()
            .and_then(|assessment| assessment.for_move(direction));
        let chance = assessed
            .and_then(|assessed| assessed.chance)
            .map(grades::format_percent);
        let grade = match (analysis.value(direction), assessed) {
            (None, _) => "illegal".to_owned(),
            (Some(_), assessed) => assessed
                .map(|assessed| assessed.grade.to_string())
                .unwrap_or_default(),
        };
        let by_player = players_column
            .as_ref()
            .map_or("", |(_, cells)| &cells[direction as usize]);
        let text = move_row([
            &with_arrow(direction),
            &chance.unwrap_or_default(),
            &grade,
            by_player,
        ]);
        if Some(direction) == state.chosen_move() {
            Line::from(text.bold().reversed())
        } else {
            text.into()
        }
    };
    let label = players_column.as_ref().map_or("", |(label, _)| label);
    let mut lines = vec![Line::from(
        move_row(["Move", "Chance", "Grade", label]).underlined(),
    )];
    lines.extend(Direction::ALL.map(line));
    if let Some(chooser) = analysis.chooser().filter(|_| !state.is_user_playing()) {
        lines.push(format!("Chosen by {}", describe_chooser(chooser)).into());
    }
    if let Some(assessment) = &state.assessment {
        lines.push(format!("({})", grades::legend(assessment)).into());
    }
    lines
}

fn move_row([direction, chance, grade, by_player]: [&str; 4]) -> String {
    format!("{direction:<7} {chance:>6} {grade:<10} {by_player}")
        .trim_end()
        .to_owned()
}

/// The label and the four cells of what the bot's own player makes of the moves. `None` if the
/// chances already tell.
fn players_column(analysis: &MoveAnalysis) -> Option<(&'static str, [String; 4])> {
    const PLACES: [&str; 4] = ["1st", "2nd", "3rd", "4th"];
    if let Some(weights) = analysis.by_weights() {
        let mut cells: [String; 4] = Default::default();
        for (direction, place) in weights.ranking().into_iter().zip(PLACES) {
            let veto = if analysis.is_vetoed(direction) {
                ", vetoed"
            } else {
                ""
            };
            cells[direction as usize] = format!("{place}{veto}");
        }
        return Some(("Weights", cells));
    }
    let cell = |value: Option<f32>| value.map(|value| format!("{value:.0}")).unwrap_or_default();
    matches!(
        analysis.basis,
        ValueSource::Depth(_) | ValueSource::Points(_)
    )
    .then(|| ("Value", analysis.values.map(cell)))
}

/// The score, the pace and the goal.
pub fn stats_lines(state: &TuiState) -> Vec<Line<'_>> {
    let Some(turn) = &state.turn else {
        return Vec::new();
    };
    let points = if turn.joined_midgame {
        "Points gained"
    } else {
        "Score"
    };
    let speed = state
        .moves_per_second
        .map_or(String::new(), |speed| format!(", {speed:.1} moves/s"));
    let pace = if state.is_coach {
        "yours"
    } else {
        &state.speed_label
    };
    vec![
        format!("{points}: {}, move {}", turn.score, turn.moves + 1).into(),
        format!("Pace: {pace}{speed}").into(),
        format!("Goal: {}", state.goal).into(),
    ]
}

/// What the bot plays by, what it is waiting for, and what has happened lately.
pub fn message_lines(state: &TuiState) -> Vec<Line<'_>> {
    let pause = if state.is_paused_by_user && !state.is_coach {
        Some(PauseReason::ByUser)
    } else {
        state.pause
    };
    let waiting = match (pause, &state.search_message, &state.turn) {
        (Some(pause), ..) => Some(notices::format_notice(&SessionNotice::Paused(pause))),
        (None, Some(message), _) => Some(message.clone()),
        (None, None, None) => Some("Looking for the board.".to_owned()),
        (None, None, Some(_)) => None,
    };
    let mut lines = vec![Line::from(state.config.as_str())];
    lines.extend(
        state
            .config_error
            .as_deref()
            .map(|text| Line::from(text).bold()),
    );
    if let Some(share) = state.solve_progress {
        let bar = "#".repeat((share * PROGRESS_WIDTH as f32) as usize);
        lines.push(format!("Solving 3x3 [{bar:.<PROGRESS_WIDTH$}]").into());
    }
    lines.extend(waiting.map(|text| Line::from(text).bold().reversed()));
    for (age, message) in state.messages.iter().enumerate() {
        let line = Line::from(message.text.as_str());
        lines.push(if age == 0 { line.bold() } else { line });
    }
    lines
}

fn with_arrow(direction: Direction) -> String {
    format!("{} {direction}", ['↑', '→', '↓', '←'][direction as usize])
}
