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

const CAPTURE_INTERVAL: Duration = Duration::from_millis(400);
const CAPTURES_BEFORE_NOTICE: u32 = 4;

pub fn open_desktop(config: &Config, notify: Notify) -> Result<Box<dyn Desktop>> {
    // A person needs longer to answer a dialog than a board needs to come into sight.
    desktop::open(config.play.patience * 6, || {
        notify(
            "The desktop may now ask for permission. On GNOME, switch on \"Allow Remote Interaction\", pick the \
             game's monitor, and click Share. On KDE, accept.".to_owned(),
        );
    })
}

/// For when no board was found: the user may once have shared the wrong monitor.
pub fn reset_monitor_sharing(desktop: &mut dyn Desktop, notify: Notify) {
    if desktop.forget_shared_monitors() {
        notify(
            "The game may be on a monitor that is not shared. Next time, the desktop will ask again.".to_owned(),
        );
    }
}

/// A reading that two looks agree on, or the last one when patience runs out.
pub fn wait_for_stable_reading(
    desktop: &mut dyn Desktop,
    region: Option<Rect>,
    palette: &Palette,
    patience: Option<Duration>,
    notify: Notify,
) -> Result<BoardDetection> {
    let deadline = patience.map(|patience| desktop.now() + patience);
    let gist = |reading: &BoardDetection| {
        reading
            .detected_grid()
            .map(|finding| (finding.grid.clone(), finding.reading.partial_board()))
    };
    let mut last = scan_for_board(desktop, region, palette)?;
    let mut told = None;
    let mut restless_looks = 0;
    loop {
        desktop.sleep(CAPTURE_INTERVAL);
        let reading = scan_for_board(desktop, region, palette)?;
        let is_late = deadline.is_some_and(|deadline| desktop.now() > deadline);
        let can_be_mended = patience.is_none()
            && matches!(
                reading,
                BoardDetection::Failed(DetectionFailure::Covered(_))
            );
        match &reading {
            _ if reading.is_game() && !can_be_mended && gist(&reading) == gist(&last) => {
                return Ok(reading);
            }
            _ if reading.is_playable() => {
                ensure!(
                    !is_late,
                    "the board never comes to rest; stop playing, and try again"
                );
                restless_looks += 1;
                if restless_looks == CAPTURES_BEFORE_NOTICE {
                    notify("Waiting for the board to stand still.".to_owned());
                }
            }
            _ if is_late => return Ok(reading),
            BoardDetection::Failed(refusal) if told != Some(discriminant(refusal)) => {
                told = Some(discriminant(refusal));
                notify(notices::format_notice(&SessionNotice::Searching(
                    refusal.clone(),
                    patience,
                )));
            }
            _ => {}
        }
        last = reading;
    }
}
