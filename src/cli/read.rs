use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use serde::Serialize;

use super::{
    context::CommandContext,
    output::{self, ResultPrinter},
};
use crate::{
    app::paths::CommandPaths,
    config::{Config, palettes},
    game::Board,
    util::{error::bad_input, files},
    vision::{self, BoardDetection, Frame, Rect},
};

/// Above an 8K desktop saved without compression.
const MAX_FILE_MB: u64 = 300;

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
    let (frame, reading) = read_file(&args.image, args.region, &setup.config)?;
    if let Some(path) = &args.annotate {
        save_annotated(frame, &reading, path)?;
    }
    print_reading(&reading, setup.output)
}

pub fn read_file(
    path: &Path,
    region: Option<Rect>,
    config: &Config,
) -> Result<(Frame, BoardDetection)> {
    let load = || {
        let source: Box<dyn Read> = if path == "-" {
            Box::new(io::stdin())
        } else {
            Box::new(File::open(path)?)
        };
        vision::decode_image(&files::read_limited(source, MAX_FILE_MB)?)
    };
    let frame = load()
        .with_context(|| format!("cannot read the picture {}", path.display()))
        .map_err(bad_input)?;
    let palette = palettes::load_palette(config);
    let reading = match region {
        Some(region) if region.intersection(Rect::of_frame(&frame)).is_none() => {
            let (width, height) = frame.dimensions();
            return Err(bad_input(anyhow::anyhow!(
                "--region {region} lies outside the picture; keep within its {width}x{height} pixels"
            )));
        }
        Some(region) => vision::detect_board_in_region(&frame, region, &palette),
        None => vision::detect_board(&frame, &palette),
    };
    let reading = vision::reject_if_moving(&frame, reading);
    Ok((frame, reading))
}

pub fn save_annotated(mut frame: Frame, reading: &BoardDetection, path: &Path) -> Result<()> {
    vision::annotate(&mut frame, reading);
    files::write_atomically(path, &vision::encode_png(frame)?)
        .with_context(|| files::cannot_write_message(path))
        .map_err(bad_input)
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
