use std::{io, path::PathBuf};

use anyhow::{Result, bail};
use serde::Serialize;

use super::{
    Setup, bad_input,
    options::SearchArgs,
    output::{self, Output},
    players, read,
};
use crate::{
    game::{BatchError, BatchReader, Board, Direction},
    search::{Analysis, Basis},
    stop::Stop,
    vision::{Reading, Rect},
};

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
    let players = players::load(&setup.config, &Stop::default())?;
    let mut player = players.player();
    if args.board == ["-"] {
        let mut input = BatchReader::new(io::stdin().lock());
        while let Some(board) = input.next_board().map_err(input_failure)? {
            show(board, &player.analyse(board), setup.output, false)?;
        }
        return Ok(());
    }
    let board = match &args.image {
        None => args.board.join(" ").parse().map_err(bad_input)?,
        Some(path) => match read::read_file(path, args.region, &setup.config)?.1 {
            Reading::Board(_, board) => board,
            Reading::Refused(refusal) => bail!("{refusal}"),
        },
    };
    show(board, &player.analyse(board), setup.output, true)?;
    match players::evaluator_line(&players) {
        Some(line) if !setup.output.is_json => output::print(line),
        _ => Ok(()),
    }
}

fn input_failure(error: BatchError) -> anyhow::Error {
    match error {
        BatchError::Unreadable(cause) => anyhow::Error::new(cause).context("cannot read standard input"),
        mistake => bad_input(mistake),
    }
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
