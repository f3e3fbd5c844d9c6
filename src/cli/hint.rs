use std::{collections::BTreeMap, io, path::PathBuf};

use anyhow::{Result, bail};
use serde::Serialize;

use super::{
    Setup, bad_input, explain, open_desktop,
    options::SearchArgs,
    output::{self, Output},
    players, read, screen,
};
use crate::{
    game::{BatchError, BatchReader, Board, Direction},
    palettes,
    player::Explainer,
    search::{Analysis, Basis},
    stop::Stop,
    vision::{Reading, Rect},
};

/// Show the value of all four moves
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  bot2048 hint \"2 2 4 8 / 0 0 2 4 / 0 0 0 2 / 0 0 0 0\"\n  bot2048 hint --explain")]
pub struct Args {
    /// 16 tiles, top row first, or 16 hex exponents; `-` reads one board a line from standard input
    /// [default: the board on screen]
    board: Vec<String>,
    /// Take the board from this screenshot
    #[arg(long, value_name = "FILE", conflicts_with = "board")]
    image: Option<PathBuf>,
    /// Look only at this part of the screen or the screenshot
    #[arg(long, value_name = "X,Y,W,H", conflicts_with = "board", allow_hyphen_values = true)]
    region: Option<Rect>,
    /// Also show the board after each move, each weight's share of its value, and which weights decide
    #[arg(long)]
    explain: bool,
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
    #[serde(flatten)]
    explained: Option<Explained>,
}

/// What the weights make of the board after a move.
#[derive(Serialize)]
struct Explained {
    static_value: f64,
    terms: BTreeMap<&'static str, f64>,
}

/// Answers for any number of boards.
struct Presenter {
    output: Output,
    /// Present with --explain.
    explainer: Option<Explainer>,
    goes_by_weights: bool,
}

pub fn run(args: &Args, mut setup: Setup) -> Result<()> {
    args.search.apply(&mut setup.config)?;
    let players = players::load(&setup.config, &Stop::default())?;
    let mut player = players.player();
    let presenter = Presenter {
        output: setup.output,
        explainer: args.explain.then(|| Explainer::new(&setup.config)),
        goes_by_weights: players.goes_by_weights(),
    };
    if args.board == ["-"] {
        let mut input = BatchReader::new(io::stdin().lock());
        while let Some(board) = input.next_board().map_err(input_failure)? {
            presenter.show(board, &player.analyse(board), false)?;
        }
        return Ok(());
    }
    let board = if args.board.is_empty() {
        seen_board(args, &setup)?
    } else {
        args.board.join(" ").parse().map_err(bad_input)?
    };
    presenter.show(board, &player.analyse(board), true)?;
    if setup.output.is_json { Ok(()) } else { output::print(players::in_use(&setup.config_name(), &players)) }
}

/// The board in the screenshot, or else on the screen.
fn seen_board(args: &Args, setup: &Setup) -> Result<Board> {
    let config = &setup.config;
    let reading = match &args.image {
        Some(path) => read::read_file(path, args.region, config)?.1,
        None => {
            let patience = screen::patience(config.play.patience, setup.output);
            screen::settled_reading(&mut *open_desktop(config)?, args.region, &palettes::palette(config), patience)?
        }
    };
    match reading {
        Reading::Board(_, board) => Ok(board),
        Reading::Refused(refusal) => bail!("{refusal}"),
    }
}

fn input_failure(error: BatchError) -> anyhow::Error {
    match error {
        BatchError::Unreadable(cause) => anyhow::Error::new(cause).context("cannot read standard input"),
        mistake => bad_input(mistake),
    }
}

impl Presenter {
    fn show(&self, board: Board, analysis: &Analysis, draws_board: bool) -> Result<()> {
        let [up, right, down, left] = Direction::ALL.map(|direction| {
            let slide = board.slide(direction)?;
            let value = analysis.value(direction)?;
            Some(Move { after: slide.after, gain: slide.gain, value, explained: self.explained(board, direction) })
        });
        let hint = Hint { board, best: analysis.best(), basis: analysis.basis, moves: Moves { up, right, down, left } };
        self.output.result(&hint, || {
            let picture = if draws_board { output::board_text(board) + "\n" } else { String::new() };
            let Some(best) = hint.best else { return format!("{picture}No move is left.") };
            let explanation = self.explainer.as_ref().map_or(String::new(), |explainer| {
                format!("\n{}\n\n", explain::text(explainer, board, analysis, self.goes_by_weights))
            });
            format!("{picture}{explanation}Play {best}: {}", output::values_text(analysis))
        })
    }

    fn explained(&self, board: Board, direction: Direction) -> Option<Explained> {
        let breakdown = self.explainer.as_ref()?.breakdown(board, direction)?;
        let terms = breakdown.terms.iter().map(|term| (term.name, term.share)).collect();
        Some(Explained { static_value: breakdown.static_value(), terms })
    }
}
