//! The parts of the live view, each as lines of styled text.

use ratatui::{
    style::{Color, Style, Stylize},
    text::{Line, Span},
};

use super::{arrow, state::TuiState};
use crate::{
    app::messages::{format::tile_colours, grades, notices},
    bot::{PauseReason, SessionNotice, Turn},
    engine::search::ValueSource,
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

/// Each move's chance and grade, and its value where the weights or a model choose the bot's moves.
pub fn move_lines(state: &TuiState) -> Vec<Line<'_>> {
    let Some(Turn { analysis, .. }) = state.turn.as_ref().filter(|_| !state.is_quiet) else {
        return Vec::new();
    };
    let line = |direction: Direction| {
        let mut text = format!("{:<7}", with_arrow(direction));
        if let Some(assessed) = state
            .current_assessment()
            .and_then(|assessment| assessment.for_move(direction))
        {
            let chance = assessed.chance.map_or(String::new(), |chance| {
                format!(" {:>6}", grades::format_percent(chance))
            });
            text += &format!("{chance} {:<10}", assessed.grade);
        }
        match (analysis.value(direction), analysis.basis) {
            (None, _) => text += " illegal",
            (Some(value), ValueSource::Depth(_) | ValueSource::Points(_)) => {
                text += &format!(" {value:.0}")
            }
            _ => {}
        }
        if Some(direction) == state.chosen_move() {
            Line::from(text).bold().green()
        } else {
            text.into()
        }
    };
    let legend = state
        .assessment
        .as_ref()
        .map(|assessment| format!("({})", grades::legend(assessment)).dim());
    Direction::ALL
        .map(line)
        .into_iter()
        .chain(legend.map(Into::into))
        .collect()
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
    if let Some(share) = state.solve_progress {
        let bar = "#".repeat((share * PROGRESS_WIDTH as f32) as usize);
        lines.push(format!("Solving 3x3 [{bar:.<PROGRESS_WIDTH$}]").into());
    }
    lines.extend(waiting.map(|text| Line::from(text).yellow().bold()));
    for (age, text) in state.messages.iter().enumerate() {
        let line = Line::from(text.as_str());
        lines.push(if age == 0 { line.cyan() } else { line.dim() });
    }
    lines
}

fn with_arrow(direction: Direction) -> String {
    format!("{} {direction}", ['↑', '→', '↓', '←'][direction as usize])
}
