use std::{io, path::PathBuf};

use anyhow::{Context, Result, anyhow, ensure};

use super::{
    context::{CommandContext, open_desktop, reset_monitor_sharing},
    output, read, screen,
};
use crate::{
    app::paths::CommandPaths,
    config::{self, Calibration, Config, palettes, presets},
    desktop::Desktop,
    util::{error::bad_input, files},
    vision::{BoardDetection, Palette, Point, Rect},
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
    pub fn paths(&self) -> CommandPaths {
        CommandPaths::default().with_outputs("--preview", &self.preview)
    }
}

pub fn run(args: &CalibrateArgs, setup: &CommandContext) -> Result<()> {
    let config_file = config_file(setup).map_err(bad_input)?;
    let mut desktop = open_desktop(&setup.config)?;
    let region = if args.point {
        Some(prompt_for_region(&mut *desktop)?)
    } else {
        args.region
    };
    let mut palette = palettes::load_palette(&setup.config);
    let patience = screen::search_timeout(setup.config.play.patience, setup.output);
    let reading = screen::wait_for_stable_reading(&mut *desktop, region, &palette, patience)?;
    if reading.detected_grid().is_none() {
        reset_monitor_sharing(&mut *desktop);
    }
    if let Some(path) = &args.preview {
        let monitors = desktop.monitors()?;
        let holder = reading.rect().and_then(|rect| {
            monitors
                .iter()
                .find(|monitor| monitor.contains(rect.centre()))
        });
        let monitor = *holder.unwrap_or(&monitors[0]);
        read::save_annotated(
            desktop.capture(monitor)?,
            &reading.clone().shifted(-monitor.origin()),
            path,
        )?;
    }
    let Some(finding) = reading.detected_grid().filter(|_| reading.is_playable()) else {
        return read::print_reading(&reading, setup.output);
    };

    // Tiles that earlier games showed are kept, if this is the same game.
    if !palette.is_consistent_with(&finding.reading) {
        palette = Palette::default();
    }
    palette.learn_reading(&finding.reading);
    let region = finding.grid.outer_bounds();
    let calibration = Calibration { region, palette };
    palettes::save(&calibration)?;
    if let Some(path) = &config_file {
        let path = if setup.config_path.is_some() {
            path.clone()
        } else {
            files::ensure_parent_folder(path.clone())?
        };
        config::save_calibration(&path, &calibration)?;
    }
    if let BoardDetection::Board(..) = reading {
        read::print_reading(&reading, setup.output)?;
    } else {
        let json =
            serde_json::json!({ "state": reading.state_name(), "board": null, "rect": region });
        setup.output.print_result(&json, || {
            format!("A new game with picture tiles at {region}; `play` will learn them.")
        })?;
    }
    output::print_stderr(match config_file {
        Some(path) => format!(
            "Saved to {}. Edit the weights there to change how the bot plays.",
            path.display()
        ),
        None => "Saved for every preset, and for every config that has no calibration of its own."
            .to_owned(),
    });
    Ok(())
}

/// The config to write into. A preset has no file.
fn config_file(setup: &CommandContext) -> Result<Option<PathBuf>> {
    let path = match &setup.config_path {
        Some(path) if presets::lookup(path).is_some() => return Ok(None),
        Some(path) => path.clone(),
        None => return Config::user_path().map(Some),
    };
    presets::ensure_not_shadowing(&path)?;
    config::check_rewritable(&path)?;
    Ok(Some(path))
}

fn prompt_for_region(desktop: &mut dyn Desktop) -> Result<Rect> {
    let mut pointer = || {
        desktop
            .pointer_position()?
            .context("this desktop does not tell where the pointer is; use --region")
    };
    pointer()?;
    let mut corner = |name: &str| -> Result<Point> {
        output::print_stderr(format!(
            "Move the pointer to the board's {name} corner, without clicking, and press Enter."
        ));
        let read = io::stdin().read_line(&mut String::new())?;
        ensure!(
            read > 0,
            "standard input ended before Enter was pressed; run --point in a terminal, or use --region"
        );
        pointer()
    };
    let (a, b) = (corner("top left")?, corner("bottom right")?);
    Rect::checked([a.x.min(b.x), a.y.min(b.y), (a.x - b.x).abs(), (a.y - b.y).abs()]).ok_or_else(|| {
        bad_input(anyhow!(
            "the two places are too close for a board ({},{} and {},{}); point at two opposite corners",
            a.x,
            a.y,
            b.x,
            b.y
        ))
    })
}
