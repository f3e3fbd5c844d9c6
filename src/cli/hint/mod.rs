//! `hint`: gets boards from the arguments, a screenshot, the screen or standard input, and prints
//! the advice of `app::hint` for each.
//!
//! Start at [`run`]. `printer` prints one piece of advice, with the help of `explain` and `values`.
//! `interactive` is the dialogue of --interactive.

mod explain;
mod interactive;
mod printer;
mod values;

use std::{io, path::PathBuf};

use anyhow::{Result, bail};

use super::{
    context::CommandContext,
    flags::{level::LevelArgs, search::SearchArgs},
    output, players,
};
use crate::{
    app::{
        hint::{HintOptions, HintProvider},
        messages::players::describe_config,
        picture, screen,
    },
    config::palettes,
    game::{Board, BoardListError, BoardListReader, TileNotation},
    player::DecisionSource,
    util::{cancel::CancelToken, error::bad_input, files, lines::LineReceiver},
    vision::{BoardDetection, Rect},
};
use printer::HintPrinter;

/// Advise a move, with the chance and the grade of all four
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
                  bot2048 hint \"2 2 4 8 / 0 0 2 4 / 0 0 0 2 / 0 0 0 0\"\n  \
                  bot2048 hint --explain\n  \
                  bot2048 hint --interactive")]
pub struct HintArgs {
    /// The tiles, top row first, with 0 for an empty cell and / between the rows; or a pasted grid.
    /// `-` reads boards from standard input [default: the board on screen]
    board: Vec<String>,
    /// The board's numbers are exponents: 1 for a 2, 2 for a 4, 3 for an 8
    #[arg(long)]
    exponents: bool,
    /// Take the board from this screenshot
    #[arg(long, value_name = "FILE", conflicts_with = "board")]
    image: Option<PathBuf>,
    /// Look only at this part of the screen or the screenshot
    #[arg(
        long,
        value_name = "X,Y,W,H",
        conflicts_with = "board",
        allow_hyphen_values = true
    )]
    region: Option<Rect>,
    /// Also show the board after each move, each weight's share of its value, and which weights
    /// decide
    #[arg(long)]
    explain: bool,
    /// Play along with a game on another device: after the first board, type only each move and its
    /// new tile
    #[arg(long)]
    interactive: bool,
    #[command(flatten)]
    level: LevelArgs,
    #[command(flatten)]
    search: SearchArgs,
}

impl HintArgs {
    fn notation(&self) -> TileNotation {
        if self.exponents {
            TileNotation::Exponents
        } else {
            TileNotation::Values
        }
    }
}

pub fn run(args: &HintArgs, mut context: CommandContext) -> Result<()> {
    args.search.apply(&mut context.config)?;
    let players = players::load(&context.config, &CancelToken::default())?;
    let options = HintOptions {
        level: args.level.level,
        has_effort_flag: args.search.effort.is_given(),
        explains: args.explain,
    };
    let mut printer = HintPrinter {
        output: context.output,
        hints: HintProvider::new(&context.config, players, options)?,
    };
    if args.interactive {
        return advise_interactively(args, &context, &mut printer);
    }
    if args.board == ["-"] {
        return advise_on_standard_input(args.notation(), &mut printer);
    }
    let board = input_board(args, &context)?;
    let hint = printer.show(board, Some(output::format_board(board)))?;
    if !context.output.is_json {
        let source = match printer.hints.players.decision_source(board.size()) {
            // The solution holds only the boards that a game can come to.
            DecisionSource::Solution if !hint.analysis.basis.is_table() => DecisionSource::Weights,
            source => source,
        };
        output::print(describe_config(&context.config_source.name(), source))?;
    }
    Ok(())
}

/// Plays along. Unless the arguments give a first board, the user is asked to type one.
fn advise_interactively(
    args: &HintArgs,
    context: &CommandContext,
    printer: &mut HintPrinter,
) -> Result<()> {
    let is_typed_later = args.image.is_none()
        && args.region.is_none()
        && (args.board.is_empty() || args.board == ["-"]);
    let first = if is_typed_later {
        None
    } else {
        Some(input_board(args, context)?)
    };
    interactive::run(first, args.notation(), |board| {
        printer.show(board, Some(interactive::labelled_board(board)))
    })
}

/// Prints the advice for each board on standard input, without a picture of it.
fn advise_on_standard_input(notation: TileNotation, printer: &mut HintPrinter) -> Result<()> {
    let lines = LineReceiver::spawn(files::text_reader(io::stdin()))?;
    let mut reader = BoardListReader::new(lines, notation);
    let warn_of_header = |line, text| {
        output::print_stderr(format!(
            "Line {line} is no board, and is skipped as a heading: {text}"
        ))
    };
    while let Some(board) = reader
        .next_board(warn_of_header)
        .map_err(classify_batch_error)?
    {
        printer.show(board, None)?;
    }
    Ok(())
}

/// The board in the arguments, or else the one that [`recognise_board`] finds.
fn input_board(args: &HintArgs, context: &CommandContext) -> Result<Board> {
    if args.board.is_empty() {
        recognise_board(args, context)
    } else {
        Board::parse(&args.board.join(" "), args.notation()).map_err(bad_input)
    }
}

/// The board in the screenshot, or else on the screen.
fn recognise_board(args: &HintArgs, context: &CommandContext) -> Result<Board> {
    let config = &context.config;
    let detection = match &args.image {
        Some(path) => picture::read_file(path, args.region, config)?.1,
        None => screen::wait_for_stable_reading(
            &mut *screen::open_desktop(config, output::print_stderr)?,
            args.region,
            &palettes::load_palette(config),
            context.search_timeout(),
            output::print_stderr,
        )?,
    };
    match detection {
        BoardDetection::Board(_, board) => Ok(board),
        BoardDetection::Failed(failure) => bail!("{failure}"),
    }
}

/// A malformed board is bad input, but a failure to read is not.
fn classify_batch_error(error: BoardListError) -> anyhow::Error {
    match error {
        BoardListError::Unreadable(cause) => {
            anyhow::Error::new(cause).context("cannot read standard input")
        }
        error => bad_input(error),
    }
}
