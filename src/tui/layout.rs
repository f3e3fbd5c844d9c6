//! Arranges the panels in one column or two, to suit the terminal's size.

use ratatui::{
    buffer::Buffer,
    layout::{Constraint, Layout, Rect},
    style::Stylize,
    text::Line,
    widgets::{Paragraph, Widget, Wrap},
};

use super::{
    panels::{self, TerminalCellSize},
    state::TuiState,
};
use crate::game::BoardSize;

/// From this many columns and rows on, the board has the other panels beside it.
const MIN_WIDE_LAYOUT_COLUMNS: u16 = 80;
const MIN_WIDE_LAYOUT_ROWS: u16 = 20;
/// From this height on, a narrow view has room for both the large arrow and the board.
const MIN_TALL_LAYOUT_ROWS: u16 = 30;
/// In the wide layout, the panels beside the board need this many columns.
const SIDE_PANEL_COLUMNS: u16 = 42;
/// The space between the board and those panels.
const BOARD_MARGIN_COLUMNS: u16 = 2;
const SMALL_CELL: TerminalCellSize = TerminalCellSize {
    width: 7,
    height: 1,
};
const LARGE_CELL: TerminalCellSize = TerminalCellSize {
    width: 8,
    height: 3,
};

impl Widget for &TuiState {
    fn render(self, area: Rect, buffer: &mut Buffer) {
        let keys: Vec<Line> = self
            .key_help
            .lines(self.is_coach, self.is_paused_by_user)
            .into_iter()
            .map(|line| line.dim().into())
            .collect();
        let [body, footer] =
            Layout::vertical([Constraint::Fill(1), Constraint::Length(keys.len() as u16)])
                .areas(area);
        render_lines(keys, footer, buffer);
        if fits_wide_layout(self, area) {
            render_wide(self, body, buffer);
        } else {
            render_lines(narrow_lines(self, area), body, buffer);
        }
    }
}

/// Whether there is a board to show, and `area` has room for it and the other panels side by side.
fn fits_wide_layout(state: &TuiState, area: Rect) -> bool {
    let max_board_columns = area
        .width
        .saturating_sub(SIDE_PANEL_COLUMNS + BOARD_MARGIN_COLUMNS);
    area.width >= MIN_WIDE_LAYOUT_COLUMNS
        && area.height >= MIN_WIDE_LAYOUT_ROWS
        && !panels::board_lines(state, SMALL_CELL, max_board_columns).is_empty()
}

/// All panels in one column, for a terminal of the size of `area`.
fn narrow_lines(state: &TuiState, area: Rect) -> Vec<Line<'_>> {
    // Where room is short, the arrow is worth more than a copy of a board that the user can see.
    let board = if area.height >= MIN_TALL_LAYOUT_ROWS || !state.is_advising() {
        panels::board_lines(state, SMALL_CELL, area.width)
    } else {
        Vec::new()
    };
    [
        vec![panels::title_line(state)],
        panels::arrow_lines(state),
        board,
        panels::move_lines(state),
        panels::stats_lines(state),
        panels::message_lines(state),
    ]
    .concat()
}

/// Draws the title, the arrow and the board on the left, and the other panels on the right.
fn render_wide(state: &TuiState, body: Rect, buffer: &mut Buffer) {
    let size = state
        .turn
        .and_then(|turn| turn.board)
        .unwrap_or_default()
        .size();
    let wanted_width = size.columns().max(BoardSize::CLASSIC.columns()) * (LARGE_CELL.width + 1);
    let left_width =
        (wanted_width as u16 + BOARD_MARGIN_COLUMNS).min(body.width - SIDE_PANEL_COLUMNS);
    let [left, right] =
        Layout::horizontal([Constraint::Length(left_width), Constraint::Fill(1)]).areas(body);
    let gap = || vec![Line::default()];

    let fits_large_cells = size.rows() * (LARGE_CELL.height + 1) < usize::from(body.height);
    let cell = if fits_large_cells && !state.is_advising() {
        LARGE_CELL
    } else {
        SMALL_CELL
    };
    let board = panels::board_lines(state, cell, left_width - BOARD_MARGIN_COLUMNS);
    let arrow = if state.is_advising() {
        [panels::arrow_lines(state), gap()].concat()
    } else {
        Vec::new()
    };
    render_lines(
        [vec![panels::title_line(state)], gap(), arrow, board].concat(),
        left,
        buffer,
    );

    let side_panels = [
        gap(),
        gap(),
        panels::move_lines(state),
        gap(),
        panels::stats_lines(state),
        gap(),
        panels::message_lines(state),
    ];
    render_lines(side_panels.concat(), right, buffer);
}

/// Long lines wrap between words, so no number is cut.
fn render_lines(lines: Vec<Line>, area: Rect, buffer: &mut Buffer) {
    Paragraph::new(lines)
        .wrap(Wrap { trim: false })
        .render(area, buffer);
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, Instant};

    use super::*;
    use crate::{
        bot::{PauseReason, Turn},
        config::Config,
        desktop::FunctionKey,
        engine::{
            eval::HeuristicWeights,
            search::{SearchEffort, test_player},
        },
        player::PlayerFactory,
        review::{MoveGrader, PlayerLevel, grader_config},
        tui::key_help::GlobalControls,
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
        let grader_players =
            PlayerFactory::load(&grader_config(&Config::default()), &CancelToken::default())
                .unwrap();
        TuiState {
            games: 3,
            turn: Some(turn),
            assessment: Some(MoveGrader::new(&grader_players, PlayerLevel::BOT).assess(board)),
            speed_label: "careful + 4000 ms".to_owned(),
            moves_per_second: Some(12.5),
            goal: "3999999 points, in about 12 min".to_owned(),
            config: "Config: config.toml.".to_owned(),
            pause: Some(PauseReason::FocusElsewhere),
            key_help: GlobalControls {
                hotkey: FunctionKey::from_name("F12"),
                stops_at_corner: true,
            },
            ..TuiState::default()
        }
    }

    #[test]
    fn a_message_goes_once_the_game_has_moved_on_and_there_was_time_to_read_it() {
        let is_shown_after = |boards: &[&str], seconds| {
            let mut state = crowded_state();
            state.add_message("Oops".to_owned());
            for board in boards {
                let turn = Turn {
                    board: board.parse().ok(),
                    ..state.turn.unwrap()
                };
                state.set_turn(turn, Instant::now() + Duration::from_secs(seconds));
            }
            words_shown(&state, 120, 40).contains(&"Oops".to_owned())
        };
        let boards = ["1100000000000000", "2100000000000000", "2200000000000000"];
        assert!(is_shown_after(&boards, 0) && is_shown_after(&boards[..2], 60));
        assert!(is_shown_after(&[boards[0]; 5], 60));
        assert!(!is_shown_after(&boards, 60));
    }

    fn words_shown(state: &TuiState, width: u16, height: u16) -> Vec<String> {
        let mut buffer = Buffer::empty(Rect::new(0, 0, width, height));
        state.render(buffer.area, &mut buffer);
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
        let state = crowded_state();
        let expected = "131072 65536 16384 8192 gained: 3932100 119000 4000 12.5 3999999 focus \
                        config.toml F12 Chance 0% best 262144 Weights 1st Chosen";
        for width in 40..=130 {
            let words = words_shown(&state, width, 24);
            for word in expected.split(' ') {
                assert!(
                    words.iter().any(|shown| shown == word),
                    "{word} at {width} columns: {words:?}"
                );
            }
        }
    }

    #[test]
    fn the_view_says_what_chose_the_move_and_which_moves_were_vetoed() {
        let shown = |config: &Config, board: &str| {
            let board = board.parse().unwrap();
            let players = PlayerFactory::load(config, &CancelToken::default()).unwrap();
            let analysis = players
                .with_effort(SearchEffort::Depth(2))
                .player()
                .analyse(board);
            let mut state = crowded_state();
            state.turn = state.turn.map(|turn| Turn {
                board: Some(board),
                analysis,
                best: analysis.best_move().unwrap(),
                ..turn
            });
            words_shown(&state, 100, 24).join(" ")
        };
        let mut config = Config::default();
        let only_right_is_safe = "512 256 128 64 / 4 8 16 32 / 2 4 2 0 / 0 0 0 0";
        let text = shown(&config, only_right_is_safe);
        assert!(
            text.contains("Chosen by the weights") && text.contains("2nd vetoed"),
            "{text}"
        );
        let text = shown(&config, "EDA8CB9765311200");
        assert!(
            text.contains("Chosen by a table") && !text.contains("1st"),
            "{text}"
        );

        let bottom_row = [[0.0; 4], [0.0; 4], [0.0; 4], [1.0; 4]];
        config.heuristic = HeuristicWeights::new(bottom_row, None);
        config.heuristic["position"] = 1.0;
        let text = shown(&config, only_right_is_safe);
        assert!(
            text.contains("Chosen by the network's veto") && text.contains("1st vetoed"),
            "{text}"
        );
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
        let state = TuiState {
            turn: crowded_state().turn.map(|turn| Turn { board, ..turn }),
            ..crowded_state()
        };
        let shown = |width| {
            words_shown(&state, width, 30)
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
            let state = TuiState {
                key_help: GlobalControls {
                    hotkey: None,
                    stops_at_corner,
                },
                ..crowded_state()
            };
            words_shown(&state, 40, 24).contains(&word.to_owned())
        };
        assert!(says(true, "corner") && says(false, "terminal") && !says(false, "corner"));
    }
}
