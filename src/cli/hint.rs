use std::{
    io::{self, BufRead, Read},
    path::PathBuf,
};

use anyhow::{Context, Result, anyhow, bail};
use serde::Serialize;

use super::{
    Setup, bad_input,
    options::SearchArgs,
    output::{self, Output},
    read,
    roster::Roster,
};
use crate::{
    endgame::Adviser,
    game::{Board, Direction},
    search::{Analysis, Basis},
    stop::Stop,
    vision::{Reading, Rect},
};

const LINE_LIMIT: u64 = 4096;

/// Show the value of all four moves
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bot2048 hint \"2 2 4 8 / 0 0 2 4 / 0 0 0 2 / 0 0 0 0\"")]
pub struct Args {
    /// 16 tiles, top row first, or 16 hex exponents; `-` reads one board a line from standard input
    #[arg(required_unless_present = "image")]
    board: Vec<String>,
    /// Take the board from this screenshot
    #[arg(long, value_name = "FILE", conflicts_with = "board")]
    image: Option<PathBuf>,
    /// Look only at this part of the screenshot
    #[arg(long, value_name = "X,Y,W,H", requires = "image", allow_hyphen_values = true)]
    region: Option<Rect>,
    #[command(flatten)]
    search: SearchArgs,
}

#[derive(Serialize)]
struct Hint {
    board: Board,
    best: Option<Direction>,
    #[serde(flatten)]
    basis: Basis,
    moves: Moves,
}

#[derive(Serialize)]
struct Moves {
    up: Option<Move>,
    right: Option<Move>,
    down: Option<Move>,
    left: Option<Move>,
}

#[derive(Serialize)]
struct Move {
    after: Board,
    gain: u32,
    value: f32,
}

pub fn run(args: &Args, mut setup: Setup) -> Result<()> {
    args.search.apply(&mut setup.config)?;
    let mut player = Roster::new(&setup.config, &Stop::default())?.player(Adviser::new);
    if args.board == ["-"] {
        return each_input_board(|board| show(board, &player.analyse(board), setup.output, false));
    }
    let board = match &args.image {
        None => args.board.join(" ").parse().map_err(bad_input)?,
        Some(path) => match read::read_file(path, args.region, &setup.config)?.1 {
            Reading::Board(_, board) => board,
            Reading::Refused(refusal) => bail!("{refusal}"),
        },
    };
    show(board, &player.analyse(board), setup.output, true)
}

/// Answers each line before it reads the next, so that a program can converse through a pipe.
fn each_input_board(mut answer: impl FnMut(Board) -> Result<()>) -> Result<()> {
    let (mut input, mut has_begun, mut header) = (io::stdin().lock(), false, None);
    for number in 1u64.. {
        let mut line = Vec::new();
        match input.by_ref().take(LINE_LIMIT).read_until(b'\n', &mut line).context("cannot read standard input")? {
            0 => break,
            length if length as u64 == LINE_LIMIT => {
                return Err(bad_input(anyhow!(
                    "line {number} is longer than {LINE_LIMIT} bytes; give one board a line"
                )));
            }
            _ => {}
        }
        // Boards are ASCII. Dropping the rest of UTF-16 and any byte order mark leaves just that.
        line.retain(|byte| ![0, 0xfe, 0xff].contains(byte));
        let text = String::from_utf8_lossy(&line);
        let text = text.trim_start_matches('\u{feff}').trim();
        // A spreadsheet's `#REF!` in the first cell is a mistake, not a comment.
        let is_comment = text.strip_prefix('#').is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', '#']));
        if is_comment || text.trim_matches([',', ';']).is_empty() {
            continue;
        }
        match text.parse().with_context(|| format!("line {number}")) {
            Ok(board) => (has_begun, header) = (answer(board).map(|()| true)?, None),
            Err(error) if !has_begun && is_header(text) => header = header.or(Some(error)),
            Err(error) => return Err(bad_input(error)),
        }
    }
    // With no board below it, it was no header.
    header.map_or(Ok(()), |error| Err(bad_input(error)))
}

/// A title or the columns' names, as opposed to a board with a mistake: most of its words are no numbers.
fn is_header(line: &str) -> bool {
    let words = line.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let is_name = |word: &&str| word.starts_with(char::is_alphabetic) && word.len() < 14;
    2 * words.clone().filter(is_name).count() >= words.count().max(1)
}

fn show(board: Board, analysis: &Analysis, output: Output, draw_board: bool) -> Result<()> {
    let [up, right, down, left] = Direction::ALL.map(|direction| {
        let slide = board.slide(direction)?;
        Some(Move { after: slide.after, gain: slide.gain, value: analysis.value(direction)? })
    });
    let hint = Hint { board, best: analysis.best(), basis: analysis.basis, moves: Moves { up, right, down, left } };
    output.result(&hint, || {
        let verdict = match hint.best {
            Some(best) => format!("Play {best}: {}", output::values_text(analysis)),
            None => "No move is left.".to_owned(),
        };
        if draw_board { format!("{}\n{verdict}", output::board_text(board, false)) } else { verdict }
    })
}
