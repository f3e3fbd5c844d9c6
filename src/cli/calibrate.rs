//! `calibrate`: asks where the board is if need be, and reports what was saved.

use std::{io, path::PathBuf};

use anyhow::{Context, Result, anyhow, ensure};

use super::{context::CommandContext, output, read};
use crate::{
    app::{calibrate, paths::CommandFiles, screen},
    config::palettes,
    desktop::Desktop,
    util::error::bad_input,
    vision::{BoardDetection, Point, Rect},
};

/// Save where the board is and how its tiles look, in a config file that you can edit
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bot2048 calibrate --preview seen.png")]
pub struct CalibrateArgs {
    /// Where the board is on the desktop, if it is not found by itself
    #[arg(long, value_name = "X,Y,W,H", allow_hyphen_values = true)]
    region: Option<Rect>,
    /// Show where the board is by pointing at two opposite corners
    #[arg(long, conflicts_with = "region")]
    point: bool,
    /// Draw what was seen into this file
    #[arg(long, value_name = "FILE.png")]
    preview: Option<PathBuf>,
}

impl CalibrateArgs {
    pub fn paths(&self) -> CommandFiles {
        CommandFiles::default().with_outputs("--preview", &self.preview)
    }
}

pub fn run(args: &CalibrateArgs, context: &CommandContext) -> Result<()> {
    let target = calibrate::target_file(&context.config_source).map_err(bad_input)?;
    let mut desktop = screen::open_desktop(&context.config, output::print_stderr)?;
    let region = if args.point {
        Some(prompt_for_region(&mut *desktop)?)
    } else {
        args.region
    };
    let palette = palettes::load_palette(&context.config);
    let detection = calibrate::read_screen(
        &mut *desktop,
        region,
        &palette,
        context.search_timeout(),
        args.preview.as_deref(),
        output::print_stderr,
    )?;
    let Some(calibration) = calibrate::learn(&detection, palette) else {
        return read::print_reading(&detection, context.output);
    };
    calibrate::save(&calibration, &context.config_source, target.as_deref())?;
    if let BoardDetection::Board(..) = detection {
        read::print_reading(&detection, context.output)?;
    } else {
        let json = serde_json::json!({
            "state": detection.state_name(),
            "board": null,
            "rect": calibration.region,
        });
        context.output.print_result(&json, || {
            format!(
                "A new game with picture tiles at {}; `play` will learn them.",
                calibration.region
            )
        })?;
    }
    output::print_stderr(match target {
        Some(path) => format!(
            "Saved to {}. Edit the weights there to change how the bot plays.",
            path.display()
        ),
        None => "Saved for every preset, and for every config that has no calibration of its own."
            .to_owned(),
    });
    Ok(())
}

/// Asks the user to point at two opposite corners of the board.
fn prompt_for_region(desktop: &mut dyn Desktop) -> Result<Rect> {
    let mut pointer = || {
        desktop
            .pointer_position()?
            .context("this desktop does not tell where the pointer is; use --region")
    };
    // Fail before the first prompt if the desktop does not report the pointer.
    pointer()?;
    let mut corner = |name: &str| -> Result<Point> {
        output::print_stderr(format!(
            "Move the pointer to the board's {name} corner, without clicking, and press Enter."
        ));
        let bytes_read = io::stdin().read_line(&mut String::new())?;
        ensure!(
            bytes_read > 0,
            "standard input ended before Enter was pressed; run --point in a terminal, or use \
             --region"
        );
        pointer()
    };
    let a = corner("top left")?;
    let b = corner("bottom right")?;
    Rect::try_from_xywh([
        a.x.min(b.x),
        a.y.min(b.y),
        (a.x - b.x).abs(),
        (a.y - b.y).abs(),
    ])
    .ok_or_else(|| {
        bad_input(anyhow!(
            "the two places are too close for a board ({},{} and {},{}); point at two opposite \
             corners",
            a.x,
            a.y,
            b.x,
            b.y
        ))
    })
}
