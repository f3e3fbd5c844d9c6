//! Opens the desktop, and reads the screen for the commands that do not play.

use std::{mem::discriminant, time::Duration};

use anyhow::{Result, ensure};

use super::messages::{Notify, notices};
use crate::{
    bot::SessionNotice,
    config::Config,
    desktop::{self, Desktop, scan_for_board},
    vision::{BoardDetection, DetectionFailure, Palette, Rect},
};

/// The time between two readings that must agree. Less answers sooner, but may mistake a pause in
/// an animation for rest.
const CAPTURE_INTERVAL: Duration = Duration::from_millis(400);
/// After this many readings of a changing board, the user is told what the command waits for.
const CAPTURES_BEFORE_NOTICE: u32 = 4;

/// How many times the config's `patience` a permission dialog may take. A person needs longer to
/// answer one than a board needs to come into sight.
const DIALOG_PATIENCE_FACTOR: u32 = 6;

/// Connects to the desktop, and tells the user what to do if that opens a permission dialog.
pub fn open_desktop(config: &Config, notify: Notify) -> Result<Box<dyn Desktop>> {
    desktop::open(config.play.patience * DIALOG_PATIENCE_FACTOR, || {
        notify(
            "The desktop may now ask for permission. On GNOME, switch on \"Allow Remote \
             Interaction\", pick the game's monitor, and click Share. On KDE, accept."
                .to_owned(),
        );
    })
}

/// Makes the desktop ask again which monitors to share. Call it when no board was found, since the
/// user may once have shared the wrong one.
pub fn reset_monitor_sharing(desktop: &mut dyn Desktop, notify: Notify) {
    if desktop.forget_shared_monitors() {
        notify(
            "The game may be on a monitor that is not shared. Next time, the desktop will ask \
             again."
                .to_owned(),
        );
    }
}

/// Scans the screen until two readings in a row show the same game. After `timeout` it returns the
/// last failed detection, or fails if the board is there but still changing. With no timeout it
/// also waits for a covered board to be uncovered.
pub fn wait_for_stable_reading(
    desktop: &mut dyn Desktop,
    region: Option<Rect>,
    palette: &Palette,
    timeout: Option<Duration>,
    notify: Notify,
) -> Result<BoardDetection> {
    let deadline = timeout.map(|timeout| desktop.now() + timeout);
    let grid_and_tiles = |detection: &BoardDetection| {
        detection
            .detected_grid()
            .map(|detected| (detected.grid.clone(), detected.reading.partial_board()))
    };
    let mut previous = scan_for_board(desktop, region, palette)?;
    let mut reported_failure = None;
    let mut unstable_captures = 0;
    loop {
        desktop.sleep(CAPTURE_INTERVAL);
        let detection = scan_for_board(desktop, region, palette)?;
        let is_late = deadline.is_some_and(|deadline| desktop.now() > deadline);
        let waits_for_uncovering = timeout.is_none()
            && matches!(
                detection,
                BoardDetection::Failed(DetectionFailure::Covered(_))
            );
        match &detection {
            _ if detection.is_game()
                && !waits_for_uncovering
                && grid_and_tiles(&detection) == grid_and_tiles(&previous) =>
            {
                return Ok(detection);
            }
            _ if detection.is_playable() => {
                ensure!(
                    !is_late,
                    "the board never comes to rest; stop playing, and try again"
                );
                unstable_captures += 1;
                if unstable_captures == CAPTURES_BEFORE_NOTICE {
                    notify("Waiting for the board to stand still.".to_owned());
                }
            }
            _ if is_late => return Ok(detection),
            BoardDetection::Failed(failure) if reported_failure != Some(discriminant(failure)) => {
                reported_failure = Some(discriminant(failure));
                notify(notices::format_notice(&SessionNotice::Searching(
                    failure.clone(),
                    timeout,
                )));
            }
            _ => {}
        }
        previous = detection;
    }
}
