use std::path::PathBuf;

use anyhow::{Result, bail};
use serde::Serialize;

use super::{
    context::CommandContext,
    output::{self, ResultPrinter},
};
use crate::{
    app::{paths::CommandPaths, picture},
    game::Board,
    vision::{BoardDetection, Rect},
};

/// Read the board in a screenshot
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bot2048 read screenshot.png --annotate seen.png")]
pub struct ReadArgs {
    /// A PNG, JPEG, WebP, GIF or BMP file; `-` reads it from standard input
    image: PathBuf,
    /// Look only here, such as to pick one of two boards
    #[arg(long, value_name = "X,Y,W,H", allow_hyphen_values = true)]
    region: Option<Rect>,
    /// Draw what was seen into this file
    #[arg(long, value_name = "FILE.png")]
    annotate: Option<PathBuf>,
}

#[derive(Serialize)]
struct ReadingJson {
    state: &'static str,
    board: Option<Board>,
    rect: Option<Rect>,
    confidence: Option<f32>,
    reason: Option<String>,
}

impl ReadArgs {
    pub fn paths(&self) -> CommandPaths {
        CommandPaths::default()
            .with_inputs("the picture", [&self.image])
            .with_outputs("--annotate", &self.annotate)
    }
}

pub fn run(args: &ReadArgs, setup: &CommandContext) -> Result<()> {
    let (frame, reading) = picture::read_file(&args.image, args.region, &setup.config)?;
    if let Some(path) = &args.annotate {
        picture::save_annotated(frame, &reading, path)?;
    }
    print_reading(&reading, setup.output)
}

/// Prints a reading; a refusal is an error too.
pub fn print_reading(reading: &BoardDetection, output: ResultPrinter) -> Result<()> {
    let answer = ReadingJson {
        state: reading.state_name(),
        board: None,
        rect: reading.rect(),
        confidence: None,
        reason: None,
    };
    match reading {
        BoardDetection::Board(finding, board) => {
            let confidence = finding.reading.confidence();
            output.print_result(
                &ReadingJson {
                    board: Some(*board),
                    confidence: Some(confidence),
                    ..answer
                },
                || {
                    let picture = output::format_board(*board);
                    format!(
                        "{picture}\nBoard at {}, confidence {:.1}%",
                        finding.grid.outer_bounds(),
                        confidence * 100.0
                    )
                },
            )
        }
        BoardDetection::Failed(refusal) => {
            if output.is_json {
                output.print_result(
                    &ReadingJson {
                        reason: Some(refusal.to_string()),
                        ..answer
                    },
                    String::new,
                )?;
            }
            bail!("{refusal}")
        }
    }
}
