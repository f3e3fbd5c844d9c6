//! One reading of the screen, for the commands that do not play.

use std::{
    io::{self, IsTerminal},
    mem::discriminant,
    time::Duration,
};

use anyhow::{Result, ensure};

use super::output;
use crate::{
    app::messages::notices,
    bot::SessionNotice,
    desktop::{Desktop, scan_for_board},
    vision::{BoardDetection, DetectionFailure, Palette, Rect},
};

const CAPTURE_INTERVAL: Duration = Duration::from_millis(400);
const CAPTURES_BEFORE_NOTICE: u32 = 4;

/// How long to look for a board: `stated`, or with no end if a person is there to bring it into sight.
pub fn search_timeout(stated: Duration, output: output::ResultPrinter) -> Option<Duration> {
    let is_attended = !output.is_json && io::stdin().is_terminal() && io::stdout().is_terminal();
    (!is_attended).then_some(stated)
}

/// A reading that two looks agree on, or the last one when patience runs out.
pub fn wait_for_stable_reading(
    desktop: &mut dyn Desktop,
    region: Option<Rect>,
    palette: &Palette,
    patience: Option<Duration>,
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
                    output::print_stderr("Waiting for the board to stand still.");
                }
            }
            _ if is_late => return Ok(reading),
            BoardDetection::Failed(refusal) if told != Some(discriminant(refusal)) => {
                told = Some(discriminant(refusal));
                output::print_stderr(notices::format_notice(&SessionNotice::Searching(
                    refusal.clone(),
                    patience,
                )));
            }
            _ => {}
        }
        last = reading;
    }
}
