//! `read`: prints the board in a screenshot.

use std::path::PathBuf;

use anyhow::{Result, bail};
use serde::Serialize;

use super::{
    context::CommandContext,
    output::{self, ResultPrinter},
};
use crate::{
    app::{paths::CommandFiles, picture},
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

/// The field names are those of `read --json`.
#[derive(Serialize)]
struct ReadingJson {
    state: &'static str,
    board: Option<Board>,
    rect: Option<Rect>,
    confidence: Option<f32>,
    reason: Option<String>,
}

impl ReadArgs {
    pub fn paths(&self) -> CommandFiles {
        CommandFiles::default()
            .with_inputs("the picture", [&self.image])
            .with_outputs("--annotate", &self.annotate)
    }
}

pub fn run(args: &ReadArgs, context: &CommandContext) -> Result<()> {
    let (frame, detection) = picture::read_file(&args.image, args.region, &context.config)?;
    if let Some(path) = &args.annotate {
        picture::save_annotated(frame, &detection, path)?;
    }
    print_reading(&detection, context.output)
}

/// Prints the board. If there is none it fails with the reason, after printing any JSON.
pub fn print_reading(detection: &BoardDetection, output: ResultPrinter) -> Result<()> {
    let mut json = ReadingJson {
        state: detection.state_name(),
        board: None,
        rect: detection.rect(),
        confidence: None,
        reason: None,
    };
    match detection {
        BoardDetection::Board(detected, board) => {
            let confidence = detected.reading.confidence();
            json.board = Some(*board);
            json.confidence = Some(confidence);
            output.print_styled_result(&json, || {
                format!(
                    "{}\nBoard at {}, confidence {:.1}%",
                    output::format_board(*board),
                    detected.grid.outer_bounds(),
                    confidence * 100.0
                )
            })
        }
        BoardDetection::Failed(failure) => {
            if output.is_json {
                json.reason = Some(failure.to_string());
                output.print_result(&json, String::new)?;
            }
            bail!("{failure}")
        }
    }
}
