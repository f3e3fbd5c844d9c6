//! Shows the bundled game in a browser, for `demo` to play.

use std::{path::Path, time::Duration};

use anyhow::{Result, bail};

use super::{messages::Notify, play::run::PreparedPlay};
use crate::{
    config::{Config, PlaySettings},
    desktop::{DemoWindow, scan_for_board},
    game::Board,
    vision::Palette,
};

const PAGE: &str = include_str!("../../assets/demo.html");
/// How long to look for the demo's board. A browser's first start can be slow.
pub const BROWSER_START_TIMEOUT: Duration = Duration::from_secs(45);

/// Opens the bundled game on `start`, or on a new game of its size if that is empty. It fails if the bot cannot play this size, or a game is on screen
/// already.
pub fn open_window(
    prepared: &mut PreparedPlay,
    start: Board,
    browser: Option<&Path>,
    notify: Notify,
) -> Result<DemoWindow> {
    prepared.check_size(start.size())?;
    let detection = scan_for_board(&mut *prepared.desktop, None, &Palette::default())?;
    if detection.is_game()
        && let Some(rect) = detection.rect()
    {
        bail!(
            "a game is on screen already, at {rect}, and the demo must not move its tiles; hide \
             it, or use `bot2048 play`"
        );
    }
    notify("Opening the demo in a browser.".to_owned());
    let values: Vec<String> = start
        .cells()
        .map(|cell| start[cell].value().to_string())
        .collect();
    let settings = format!(
        r#"data-size="{}" data-start="{}""#,
        start.size(),
        values.join(",")
    );
    let page = PAGE.replacen(r#"data-size="4x4""#, &settings, 1);
    DemoWindow::open(page, browser)
}

/// Resets `[game]` to its defaults, since it describes the user's own game and not the bundled one.
pub fn reset_game_settings(config: &mut Config) {
    let defaults = Config::default();
    let play = &config.play;
    config.play = PlaySettings {
        pace: play.pace,
        turbo_risk: play.turbo_risk,
        delay: play.delay,
        patience: play.patience,
        give_up_after: play.give_up_after,
        hotkey: play.hotkey,
        ..defaults.play
    };
    config.spawns = defaults.spawns;
}
