mod explain;
mod interactive;
mod values;

use std::{collections::BTreeMap, io, path::PathBuf};

use anyhow::{Result, bail};
use serde::Serialize;

use super::{
    context::CommandContext,
    flags::search::SearchArgs,
    output::{self, ResultPrinter},
    players,
};
use crate::{
    app::{
        hint::{Adviser, Hint},
        messages::{grades, players::describe_config},
        picture, screen,
    },
    config::palettes,
    engine::search::{MoveAnalysis, ValueSource},
    game::{Board, BoardListError, BoardListReader, Direction, Tile, TileNotation},
    player::DecisionSource,
    review::{MoveAssessment, MoveGrade, PositionAssessment},
    util::{cancel::CancelToken, error::bad_input, files},
    vision::{BoardDetection, Rect},
};
use values::format_values;

/// Advise a move, with the chance and the grade of all four
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  bot2048 hint \"2 2 4 8 / 0 0 2 4 / 0 0 0 2 / 0 0 0 0\"\n  bot2048 hint --explain\n  bot2048 hint --interactive"
)]
pub struct HintArgs {
    /// The tiles, top row first, with 0 for an empty cell and / between the rows; or a pasted grid. `-` reads boards from standard input
    /// [default: the board on screen]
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
    /// Also show the board after each move, each weight's share of its value, and which weights decide
    #[arg(long)]
    explain: bool,
    /// Play along with a game on another device: after the first board, type only each move and its new tile
    #[arg(long)]
    interactive: bool,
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

#[derive(Serialize)]
struct HintJson {
    board: Board,
    best: Option<Direction>,
    goal: Option<Tile>,
    /// Whether the chances or the grades come from a table.
    exact: bool,
    #[serde(flatten)]
    basis: ValueSource,
    moves: HintMovesJson,
}

#[derive(Serialize)]
struct HintMovesJson {
    up: Option<HintMoveJson>,
    right: Option<HintMoveJson>,
    down: Option<HintMoveJson>,
    left: Option<HintMoveJson>,
}

#[derive(Serialize)]
struct HintMoveJson {
    after: Board,
    gain: u32,
    value: f32,
    chance: Option<f32>,
    grade: MoveGrade,
    #[serde(flatten)]
    explained: Option<EvalBreakdownJson>,
}

/// What the weights make of the board after a move.
#[derive(Serialize)]
struct EvalBreakdownJson {
    static_value: f64,
    terms: BTreeMap<&'static str, f64>,
}

/// Prints the advice for any number of boards.
struct HintPrinter {
    output: ResultPrinter,
    adviser: Adviser,
}

pub fn run(args: &HintArgs, mut setup: CommandContext) -> Result<()> {
    args.search.apply(&mut setup.config)?;
    let players = players::load(&setup.config, &CancelToken::default())?;
    let mut presenter = HintPrinter {
        output: setup.output,
        adviser: Adviser::new(&setup.config, players, args.explain)?,
    };
    if args.interactive {
        let is_typed_later = args.image.is_none()
            && args.region.is_none()
            && (args.board.is_empty() || args.board == ["-"]);
        let first = (!is_typed_later)
            .then(|| input_board(args, &setup))
            .transpose()?;
        let advise = |board| presenter.show(board, Some(interactive::labelled_board(board)));
        return interactive::run(first, args.notation(), advise);
    }
    if args.board == ["-"] {
        let mut input = BoardListReader::new(files::text_reader(io::stdin()), args.notation());
        let note_header = |line, text| {
            output::print_stderr(format!(
                "Line {line} is no board, and is skipped as a heading: {text}"
            ))
        };
        while let Some(board) = input
            .next_board(note_header)
            .map_err(classify_batch_error)?
        {
            presenter.show(board, None)?;
        }
        return Ok(());
    }
    let board = input_board(args, &setup)?;
    presenter.show(board, Some(output::format_board(board)))?;
    if setup.output.is_json {
        Ok(())
    } else {
        output::print(describe_config(
            &setup.config_source.name(),
            presenter.adviser.players.decision_source(board.size()),
        ))
    }
}

fn input_board(args: &HintArgs, setup: &CommandContext) -> Result<Board> {
    if args.board.is_empty() {
        recognise_board(args, setup)
    } else {
        Board::parse(&args.board.join(" "), args.notation()).map_err(bad_input)
    }
}

/// The board in the screenshot, or else on the screen.
fn recognise_board(args: &HintArgs, setup: &CommandContext) -> Result<Board> {
    let config = &setup.config;
    let reading = match &args.image {
        Some(path) => picture::read_file(path, args.region, config)?.1,
        None => screen::wait_for_stable_reading(
            &mut *screen::open_desktop(config, output::print_stderr)?,
            args.region,
            &palettes::load_palette(config),
            setup.search_timeout(),
            output::print_stderr,
        )?,
    };
    match reading {
        BoardDetection::Board(_, board) => Ok(board),
        BoardDetection::Failed(refusal) => bail!("{refusal}"),
    }
}

fn classify_batch_error(error: BoardListError) -> anyhow::Error {
    match error {
        BoardListError::Unreadable(cause) => {
            anyhow::Error::new(cause).context("cannot read standard input")
        }
        mistake => bad_input(mistake),
    }
}

impl HintPrinter {
    /// Prints the advice, and returns it. With no `picture` of the board, the text is one line.
    fn show(&mut self, board: Board, picture: Option<String>) -> Result<Hint> {
        players::prepare_for_size(&self.adviser.players, board.size())?;
        players::prepare_for_size(&self.adviser.grader_players, board.size())?;
        let hint @ Hint {
            assessment,
            analysis,
            best,
        } = self.adviser.advise(board);
        let [up, right, down, left] = Direction::ALL.map(|direction| {
            let slide = board.slide(direction)?;
            let value = analysis.value(direction)?;
            let MoveAssessment { chance, grade, .. } = assessment.for_move(direction)?;
            let explained = self.eval_breakdown(board, direction);
            Some(HintMoveJson {
                after: slide.after,
                gain: slide.gain,
                value,
                chance,
                grade,
                explained,
            })
        });
        let moves = HintMovesJson {
            up,
            right,
            down,
            left,
        };
        let json = HintJson {
            board,
            best,
            goal: assessment.goal,
            exact: assessment.is_exact,
            basis: analysis.basis,
            moves,
        };
        self.output.print_result(&json, || {
            self.format_hint(picture, &assessment, &analysis, best)
        })?;
        Ok(hint)
    }

    fn format_hint(
        &self,
        picture: Option<String>,
        assessment: &PositionAssessment,
        analysis: &MoveAnalysis,
        best: Option<Direction>,
    ) -> String {
        let is_one_line = picture.is_none();
        let mut lines: Vec<String> = picture.into_iter().collect();
        let Some(best) = best else {
            lines.push("No move is left.".to_owned());
            return lines.join("\n");
        };
        if let Some(explainer) = &self.adviser.explainer {
            let goes_by_weights = matches!(
                self.adviser
                    .players
                    .decision_source(assessment.board.size()),
                DecisionSource::Weights | DecisionSource::Solution
            );
            lines.push(format!(
                "\n{}\n",
                explain::format_explanation(explainer, assessment.board, analysis, goes_by_weights)
            ));
        }
        let advice = format!("Play {best}: {}", grades::format_moves(assessment));
        if is_one_line {
            lines.push(format!("{advice}; {}", grades::legend(assessment)));
            return lines.join("\n");
        }
        lines.push(advice);
        let subject = if assessment.goal.is_some() {
            "Each figure is the"
        } else {
            "The moves are"
        };
        lines.push(format!("{subject} {}.", grades::legend(assessment)));
        if !self.adviser.plays_like_grader {
            lines.push(format!(
                "Your settings chose {best} by their own values: {}.",
                format_values(analysis)
            ));
        } else if assessment.goal.is_none() {
            lines.push(format!("Values: {}.", format_values(analysis)));
        }
        lines.join("\n")
    }

    fn eval_breakdown(&self, board: Board, direction: Direction) -> Option<EvalBreakdownJson> {
        let breakdown = self
            .adviser
            .explainer
            .as_ref()?
            .breakdown(board, direction)?;
        let terms = breakdown
            .terms
            .iter()
            .map(|term| (term.name, term.contribution))
            .collect();
        Some(EvalBreakdownJson {
            static_value: breakdown.static_value(),
            terms,
        })
    }
}
