//! The steps of `calibrate`, in order: choose the file, read the screen, learn the tiles, save.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::Result;

use super::{config_file::ConfigSource, messages::Notify, picture, screen};
use crate::{
    config::{self, Calibration, Config, palettes, presets},
    desktop::Desktop,
    util::files,
    vision::{BoardDetection, Palette, Rect},
};

/// The config file to write the calibration into; `None` for a preset, which has no file. Fails if
/// the file could not be rewritten.
pub fn target_file(source: &ConfigSource) -> Result<Option<PathBuf>> {
    let path = match &source.path {
        Some(path) if presets::lookup(path).is_some() => return Ok(None),
        Some(path) => path.clone(),
        None => return Config::user_path().map(Some),
    };
    presets::ensure_not_shadowing(&path)?;
    config::check_rewritable(&path)?;
    Ok(Some(path))
}

/// Waits for a stable board, as [`screen::wait_for_stable_reading`] does. If `preview` names a
/// file, what was seen is drawn into it, whether or not that is a board.
pub fn read_screen(
    desktop: &mut dyn Desktop,
    region: Option<Rect>,
    palette: &Palette,
    timeout: Option<Duration>,
    preview: Option<&Path>,
    notify: Notify,
) -> Result<BoardDetection> {
    let detection = screen::wait_for_stable_reading(desktop, region, palette, timeout, notify)?;
    if detection.detected_grid().is_none() {
        screen::reset_monitor_sharing(desktop, notify);
    }
    if let Some(path) = preview {
        let monitors = desktop.monitors()?;
        let board_monitor = detection.rect().and_then(|rect| {
            monitors
                .iter()
                .find(|monitor| monitor.contains(rect.centre()))
        });
        let monitor = *board_monitor.unwrap_or(&monitors[0]);
        picture::save_annotated(
            desktop.capture_monitor(monitor)?,
            &detection.clone().shifted(-monitor.origin()),
            path,
        )?;
    }
    Ok(detection)
}

/// Adds the tiles on screen to `palette`, whose earlier tiles are kept only if this is the same
/// game. `None` if `detection` shows no game that can be played.
pub fn learn(detection: &BoardDetection, mut palette: Palette) -> Option<Calibration> {
    let detected = detection
        .detected_grid()
        .filter(|_| detection.is_playable())?;
    if !palette.is_consistent_with(&detected.reading) {
        palette = Palette::default();
    }
    palette.learn_reading(&detected.reading);
    Some(Calibration {
        region: detected.grid.outer_bounds(),
        palette,
    })
}

/// Saves the calibration in the user's data folder, and in the file that [`target_file`] chose.
pub fn save(calibration: &Calibration, source: &ConfigSource, target: Option<&Path>) -> Result<()> {
    palettes::save(calibration)?;
    if let Some(path) = target {
        // With no config yet, the user's config folder may be missing too.
        if source.path.is_none() {
            files::ensure_parent_folder(path.to_owned())?;
        }
        config::save_calibration(path, calibration)?;
    }
    Ok(())
}
