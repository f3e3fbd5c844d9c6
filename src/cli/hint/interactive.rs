//! The dialogue of `hint --interactive`.

use std::io;

use anyhow::{Context, Result};

use crate::{
    app::{
        hint::Hint,
        messages::grades,
        play_along::{PlayAlongGame, PlayAlongStep},
        saved_level,
    },
    cli::output,
    game::{Board, TileNotation},
    util::{files, lines::split_lines},
};

const BOARD_PROMPT: &str =
    "Type the board, top row first, such as: 2 . . . / . . . . / . . 2 . / . . . .";
const HELP: &str = "After each move, type it and the cell of the new tile, such as `left b3`, or \
     `left b3 4` for a 4.\n\
     l, r, u and d will do, and `b3` alone means that you took the advice.\n\
     `undo` takes a move back, a whole board starts from there, and `quit` ends.";

/// Plays along until the game or the input ends. `advise` prints the advice for a board, and
/// returns it. A line that makes no sense is answered, and changes nothing.
pub fn run(
    first: Option<Board>,
    notation: TileNotation,
    mut advise: impl FnMut(Board) -> Result<Hint>,
) -> Result<()> {
    let mut lines = split_lines(files::text_reader(io::stdin()));
    let mut game = PlayAlongGame::default();
    if let Some(board) = first {
        game.hint = Some(advise(board)?);
    }
    output::print_stderr(if first.is_some() { HELP } else { BOARD_PROMPT });
    while !game.is_over()
        && let Some(line) = lines
            .next()
            .transpose()
            .context("cannot read standard input")?
    {
        if line.trim().is_empty() {
            continue;
        }
        match game.handle_line(&line, notation) {
            Ok(PlayAlongStep::Quit) => break,
            Ok(PlayAlongStep::Advise { board, error }) => {
                if let Some(graded) = error {
                    output::print_stderr(grades::format_graded_move(&graded));
                }
                let previous_hint = game.hint.replace(advise(board)?);
                if previous_hint.is_none() {
                    output::print_stderr(HELP);
                }
            }
            Err(error) => output::print_stderr(format!("Not taken: {error}.")),
        }
    }
    let tally = game.tally();
    output::print_stderr(grades::format_tally(&tally));
    if let Err(error) = saved_level::update(tally.rating) {
        log::warn!("{error:#}");
    }
    Ok(())
}

/// The board with a letter over each column and a number beside each row.
pub fn labelled_board(board: Board) -> String {
    let letters = ('a'..)
        .take(board.size().columns())
        .map(|letter| format!("{letter:^8}"))
        .collect::<Vec<_>>()
        .join(" ");
    let rows: String = (1..)
        .zip(output::format_board(board).lines())
        .map(|(number, row)| format!("\n{number} {row}"))
        .collect();
    format!("  {letters}{rows}")
}
