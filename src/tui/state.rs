//! What the live view shows, and how that is laid out. No I/O.

use std::collections::VecDeque;

use ratatui::{
    buffer::Buffer,
    layout::{Constraint, Layout, Rect},
    style::{Color, Style, Stylize},
    text::{Line, Span},
    widgets::{Paragraph, Widget, Wrap},
};

use super::arrow;
use crate::{
    app::messages::{format::tile_colours, grades, notices},
    bot::{PauseReason, SessionNotice, Turn},
    desktop::FunctionKey,
    engine::search::ValueSource,
    game::{BoardSize, Direction, Tile},
    review::PositionAssessment,
};

const MAX_MESSAGES: usize = 4;
/// From this size on the board is large, and has the rest beside it.
const MIN_WIDE_LAYOUT_SIZE: (u16, u16) = (80, 20);
/// From this height on, a narrow view has room for both the large arrow and the board.
const MIN_TALL_LAYOUT_ROWS: u16 = 30;
/// A cell's greatest width and its height. The width gives way, down to that of the largest tile, where room is short.
const SMALL_CELL: (usize, usize) = (7, 1);
const LARGE_CELL: (usize, usize) = (8, 3);
/// Beside a wide view's board, the rest needs this many columns.
const SIDE_PANEL_COLUMNS: u16 = 42;
const PROGRESS_WIDTH: usize = 20;

/// All that one frame of the live view is drawn from.
#[derive(Clone, Default)]
pub struct TuiState {
    /// How many the run is to play.
    pub games: u32,
    pub is_coach: bool,
    pub is_paused_by_user: bool,
    /// No advice shows.
    pub is_quiet: bool,
    pub is_bell_pending: bool,
    pub turn: Option<Turn>,
    /// It may still be of an earlier turn.
    pub assessment: Option<PositionAssessment>,
    pub speed_label: String,
    /// In moves a second.
    pub moves_per_second: Option<f64>,
    pub goal: String,
    pub config: String,
    /// Why no game has been joined yet.
    pub search_message: Option<String>,
    pub pause: Option<PauseReason>,
    /// How far the solution of 3x3 is, while it is worked out.
    pub solve_progress: Option<f32>,
    pub key_help: KeyHelp,
    /// The latest first.
    pub messages: VecDeque<String>,
}

/// What steers the bot while the browser has the focus.
#[derive(Clone, Copy, Default)]
pub struct KeyHelp {
    pub hotkey: Option<FunctionKey>,
    pub stops_at_corner: bool,
}

impl KeyHelp {
    /// What the hotkey does, if there is one.
    pub fn hotkey_line(self, is_coach: bool, is_held: bool) -> Option<String> {
        let key = self.hotkey?;
        Some(if is_coach {
            format!("Anywhere: hold {key} to stop")
        } else {
            format!(
                "Anywhere: {key} {}, hold {key} stop",
                pause_toggle_label(is_held)
            )
        })
    }

    /// Each fits 40 columns.
    fn lines(self, is_coach: bool, is_held: bool) -> Vec<String> {
        let mut lines = match is_coach {
            true => vec!["Here: q stop".to_owned()],
            false => vec![
                format!(
                    "Here: Space {}, n one move, q stop,",
                    pause_toggle_label(is_held)
                ),
                "      + faster, - slower".to_owned(),
            ],
        };
        match self.hotkey_line(is_coach, is_held) {
            Some(line) => lines.push(line),
            None if self.stops_at_corner => {
                lines.push("Or stop by the pointer in a corner".to_owned())
            }
            None => lines.push("Click this terminal to use these keys".to_owned()),
        }
        lines
    }
}

fn pause_toggle_label(is_held: bool) -> &'static str {
    if is_held { "go on" } else { "pause" }
}

impl TuiState {
    pub fn add_message(&mut self, line: String) {
        self.messages.push_front(line);
        self.messages.truncate(MAX_MESSAGES);
    }

    fn current_assessment(&self) -> Option<&PositionAssessment> {
        self.assessment.as_ref().filter(|assessment| {
            self.turn
                .is_some_and(|turn| turn.board == Some(assessment.board))
        })
    }

    fn is_advising(&self) -> bool {
        (self.is_coach || self.is_paused_by_user) && !self.is_quiet
    }

    /// The move that is advised, or else the one that the bot makes.
    fn chosen_move(&self) -> Option<Direction> {
        if self.is_coach || self.is_paused_by_user {
            self.current_assessment()?.best
        } else {
            Some(self.turn?.best)
        }
    }

    /// The advice, or as many blank lines, so that nothing else jumps.
    fn arrow_lines(&self) -> Vec<Line<'_>> {
        let blank = || vec![Line::default(); arrow::HEIGHT.into()];
        if self.is_advising() {
            self.chosen_move().map_or_else(blank, arrow::lines)
        } else {
            Vec::new()
        }
    }

    /// The game, and the move that is made or advised.
    fn title_line(&self) -> Line<'_> {
        let Some(turn) = &self.turn else {
            return "bot2048".bold().into();
        };
        let game = if turn.game <= self.games {
            format!("Game {} of {}", turn.game, self.games)
        } else {
            format!("Game {}", turn.game)
        };
        let verb = if self.is_coach || self.is_paused_by_user {
            "Best"
        } else {
            "Playing"
        };
        let chosen = |direction| {
            [
                format!("   {verb}: ").into(),
                format!(" {} ", with_arrow(direction)).bold().reversed(),
            ]
        };
        [game.bold()]
            .into_iter()
            .chain(self.chosen_move().into_iter().flat_map(chosen))
            .collect()
    }

    /// It is left out if it does not fit into `room` columns.
    fn board_lines(&self, (width, height): (usize, usize), room: u16) -> Vec<Line<'_>> {
        let Some(turn) = &self.turn else {
            return Vec::new();
        };
        let Some(board) = turn.board else {
            return vec!["Learning which picture is which tile.".into()];
        };
        let fitting_width = ((usize::from(room) + 1) / board.size().columns()).saturating_sub(1);
        let numeral_width = board.max_tile().to_string().len();
        if fitting_width < numeral_width {
            return Vec::new();
        }
        let width = fitting_width.min(width.max(numeral_width));
        let cell = |tile: Tile, has_numeral: bool| {
            let [fill, ink] = tile_colours(tile).map(Color::Indexed);
            let text = if has_numeral {
                tile.to_string()
            } else {
                String::new()
            };
            // The wrapping would drop a line of plain spaces.
            let text = format!("{text:\u{a0}^width$}");
            [
                Span::raw(" "),
                Span::styled(text, Style::new().bg(fill).fg(ink).bold()),
            ]
        };
        let mut lines = Vec::new();
        for row in board.rows() {
            lines.extend((0..height).map(|at| {
                row.iter()
                    .flat_map(|&tile| cell(tile, at == height / 2))
                    .skip(1)
                    .collect::<Line>()
            }));
            lines.extend((height > 1).then(Line::default));
        }
        lines
    }

    /// Each move's chance and grade, and its value where the weights or a model choose the bot's moves.
    fn move_lines(&self) -> Vec<Line<'_>> {
        let Some(Turn { analysis, .. }) = self.turn.as_ref().filter(|_| !self.is_quiet) else {
            return Vec::new();
        };
        let line = |direction: Direction| {
            let mut text = format!("{:<7}", with_arrow(direction));
            if let Some(prospect) = self
                .current_assessment()
                .and_then(|assessment| assessment.for_move(direction))
            {
                let chance = prospect.chance.map_or(String::new(), |chance| {
                    format!(" {:>6}", grades::format_percent(chance))
                });
                text += &format!("{chance} {:<10}", prospect.grade);
            }
            match (analysis.value(direction), analysis.basis) {
                (None, _) => text += " illegal",
                (Some(value), ValueSource::Depth(_) | ValueSource::Points(_)) => {
                    text += &format!(" {value:.0}")
                }
                _ => {}
            }
            if Some(direction) == self.chosen_move() {
                Line::from(text).bold().green()
            } else {
                text.into()
            }
        };
        let meaning = self
            .assessment
            .as_ref()
            .map(|assessment| format!("({})", grades::legend(assessment)).dim());
        Direction::ALL
            .map(line)
            .into_iter()
            .chain(meaning.map(Into::into))
            .collect()
    }

    fn stats_lines(&self) -> Vec<Line<'_>> {
        let Some(turn) = &self.turn else {
            return Vec::new();
        };
        let points = if turn.joined_midgame {
            "Points gained"
        } else {
            "Score"
        };
        let speed = self
            .moves_per_second
            .map_or(String::new(), |speed| format!(", {speed:.1} moves/s"));
        let tempo = if self.is_coach {
            "yours"
        } else {
            &self.speed_label
        };
        vec![
            format!("{points}: {}, move {}", turn.score, turn.moves + 1).into(),
            format!("Pace: {tempo}{speed}").into(),
            format!("Goal: {}", self.goal).into(),
        ]
    }

    /// What the bot plays by, what it is waiting for, and what has happened lately.
    fn message_lines(&self) -> Vec<Line<'_>> {
        let pause = if self.is_paused_by_user && !self.is_coach {
            Some(PauseReason::ByUser)
        } else {
            self.pause
        };
        let waiting = match (pause, &self.search_message, &self.turn) {
            (Some(pause), ..) => Some(notices::format_notice(&SessionNotice::Paused(pause))),
            (None, Some(why), _) => Some(why.clone()),
            (None, None, None) => Some("Looking for the board.".to_owned()),
            (None, None, Some(_)) => None,
        };
        let waiting = waiting.map(|text| Line::from(text).yellow().bold());
        let mut news = self.messages.iter().map(|text| Line::from(text.as_str()));
        let latest = news.next().map(Stylize::cyan);
        let solving = self.solve_progress.map(|share| {
            let bar = "#".repeat((share * PROGRESS_WIDTH as f32) as usize);
            Line::from(format!("Solving 3x3 [{bar:.<PROGRESS_WIDTH$}]"))
        });
        let standing = [self.config.as_str().into()]
            .into_iter()
            .chain(solving)
            .chain(waiting);
        standing
            .chain(latest)
            .chain(news.map(Stylize::dim))
            .collect()
    }
}

fn with_arrow(direction: Direction) -> String {
    format!("{} {direction}", ['↑', '→', '↓', '←'][direction as usize])
}

/// Lines break between words, so no number is cut.
fn render_lines(lines: Vec<Line>, area: Rect, buffer: &mut Buffer) {
    Paragraph::new(lines)
        .wrap(Wrap { trim: false })
        .render(area, buffer);
}

impl Widget for &TuiState {
    fn render(self, area: Rect, buffer: &mut Buffer) {
        let keys: Vec<Line> = self
            .key_help
            .lines(self.is_coach, self.is_paused_by_user)
            .into_iter()
            .map(|line| line.dim().into())
            .collect();
        let [body, foot] =
            Layout::vertical([Constraint::Fill(1), Constraint::Length(keys.len() as u16)])
                .areas(area);
        render_lines(keys, foot, buffer);
        let is_wide = area.width >= MIN_WIDE_LAYOUT_SIZE.0 && area.height >= MIN_WIDE_LAYOUT_SIZE.1;
        if !is_wide
            || self
                .board_lines(SMALL_CELL, area.width - SIDE_PANEL_COLUMNS - 2)
                .is_empty()
        {
            // Where room is short, an arrow is worth more than a copy of the board that the user has in sight.
            let has_room = area.height >= MIN_TALL_LAYOUT_ROWS || !self.is_advising();
            let board = if has_room {
                self.board_lines(SMALL_CELL, area.width)
            } else {
                Vec::new()
            };
            let parts = [
                vec![self.title_line()],
                self.arrow_lines(),
                board,
                self.move_lines(),
                self.stats_lines(),
                self.message_lines(),
            ];
            return render_lines(parts.concat(), body, buffer);
        }
        let size = self
            .turn
            .and_then(|turn| turn.board)
            .unwrap_or_default()
            .size();
        let wanted_width =
            size.columns().max(BoardSize::CLASSIC.columns()) * (LARGE_CELL.0 + 1) + 2;
        let board_width = (wanted_width as u16).min(area.width - SIDE_PANEL_COLUMNS);
        let [left, right] =
            Layout::horizontal([Constraint::Length(board_width), Constraint::Fill(1)]).areas(body);
        let gap = || vec![Line::default()];
        let has_height = size.rows() * (LARGE_CELL.1 + 1) < usize::from(body.height);
        let board = self.board_lines(
            if self.is_advising() || !has_height {
                SMALL_CELL
            } else {
                LARGE_CELL
            },
            board_width - 2,
        );
        let arrow = if self.is_advising() {
            [self.arrow_lines(), gap()].concat()
        } else {
            Vec::new()
        };
        render_lines(
            [vec![self.title_line()], gap(), arrow, board].concat(),
            left,
            buffer,
        );
        render_lines(
            [
                gap(),
                gap(),
                self.move_lines(),
                gap(),
                self.stats_lines(),
                gap(),
                self.message_lines(),
            ]
            .concat(),
            right,
            buffer,
        );
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::{
        config::Config,
        engine::search::test_player,
        player::PlayerFactory,
        review::{MoveGrader, grader_config},
        util::cancel::CancelToken,
    };

    fn crowded_state() -> TuiState {
        let board = "131072 65536 32768 16384 / 1024 2048 4096 8192 / 512 . 2 4 / 2 . . ."
            .parse()
            .unwrap();
        let analysis = test_player(1).analyse(board);
        let turn = Turn {
            game: 2,
            joined_midgame: true,
            board: Some(board),
            score: 3_932_100,
            moves: 118_999,
            elapsed: Duration::ZERO,
            analysis,
            best: analysis.best_move().unwrap(),
        };
        let judges =
            PlayerFactory::load(&grader_config(&Config::default()), &CancelToken::default())
                .unwrap();
        TuiState {
            games: 3,
            turn: Some(turn),
            assessment: Some(MoveGrader::new(&judges).assess(board)),
            speed_label: "careful + 4000 ms".to_owned(),
            moves_per_second: Some(12.5),
            goal: "3999999 points, in about 12 min".to_owned(),
            config: "Config: config.toml.".to_owned(),
            pause: Some(PauseReason::FocusElsewhere),
            key_help: KeyHelp {
                hotkey: FunctionKey::from_name("F12"),
                stops_at_corner: true,
            },
            ..TuiState::default()
        }
    }

    fn words_shown(scene: &TuiState, width: u16, height: u16) -> Vec<String> {
        let mut buffer = Buffer::empty(Rect::new(0, 0, width, height));
        scene.render(buffer.area, &mut buffer);
        let row = |y| {
            (0..width)
                .map(|x| buffer[(x, y)].symbol())
                .collect::<String>()
        };
        let text = (0..height).map(row).collect::<Vec<_>>().join("\n");
        text.split_whitespace()
            .map(|word| word.trim_end_matches([',', '.']).to_owned())
            .collect()
    }

    #[test]
    fn from_forty_columns_on_all_shows_and_no_number_is_cut() {
        let scene = crowded_state();
        let turn = scene.turn.unwrap();
        let values = format!(
            "{:.0} 0.0% best 262144",
            turn.analysis.value(turn.best).unwrap()
        );
        let expected = format!(
            "131072 65536 16384 8192 gained: 3932100 119000 4000 12.5 3999999 focus config.toml F12 {values}"
        );
        for width in 40..=130 {
            let words = words_shown(&scene, width, 24);
            for word in expected.split(' ') {
                assert!(
                    words.iter().any(|shown| shown == word),
                    "{word} at {width} columns: {words:?}"
                );
            }
        }
    }

    #[test]
    fn the_coach_shows_a_large_arrow_unless_it_is_quiet() {
        for width in [40, 100] {
            let words = |is_quiet| {
                words_shown(
                    &TuiState {
                        is_coach: true,
                        is_quiet,
                        ..crowded_state()
                    },
                    width,
                    24,
                )
                .join(" ")
            };
            assert!(words(false).contains("██████████████") && words(false).contains("best"));
            let quiet = TuiState {
                is_coach: true,
                is_quiet: true,
                assessment: None,
                ..crowded_state()
            };
            assert!(
                !words(true).contains('█')
                    && !words_shown(&quiet, width, 24)
                        .join(" ")
                        .to_lowercase()
                        .contains("best")
            );
        }
    }

    #[test]
    fn a_larger_board_shows_whole_or_not_at_all() {
        let board = format!("65536 4096 . . . . . 512{}", " / . . . . . . . 2".repeat(7))
            .parse()
            .ok();
        let scene = TuiState {
            turn: crowded_state().turn.map(|turn| Turn { board, ..turn }),
            ..crowded_state()
        };
        let shown = |width| {
            words_shown(&scene, width, 30)
                .iter()
                .filter(|word| ["65536", "512"].contains(&word.as_str()))
                .count()
        };
        assert_eq!([40, 47, 79, 80, 130].map(shown), [0, 2, 2, 2, 2]);
    }

    #[test]
    fn a_tiny_terminal_shows_what_it_can() {
        assert!(words_shown(&crowded_state(), 0, 0).is_empty());
        assert!(words_shown(&crowded_state(), 12, 8).contains(&"Game".to_owned()));
    }

    #[test]
    fn with_no_hotkey_it_says_what_does_work() {
        let says = |stops_at_corner, word: &str| {
            let scene = TuiState {
                key_help: KeyHelp {
                    hotkey: None,
                    stops_at_corner,
                },
                ..crowded_state()
            };
            words_shown(&scene, 40, 24).contains(&word.to_owned())
        };
        assert!(says(true, "corner") && says(false, "terminal") && !says(false, "corner"));
    }
}
