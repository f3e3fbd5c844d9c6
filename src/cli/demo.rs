use std::{path::PathBuf, time::Duration};

use anyhow::{Result, bail};

use super::{
    context::CommandContext,
    output,
    play::{PlayArgs, PreparedPlay},
};
use crate::{
    app::paths::CommandPaths,
    config::{Config, PlaySettings},
    desktop::{DemoWindow, scan_for_board},
    game::BoardSize,
    vision::Palette,
};

const PAGE: &str = include_str!("../../assets/demo.html");
/// A browser's first start can be slow.
const BROWSER_START_TIMEOUT: Duration = Duration::from_secs(45);

/// Open the bundled game in a browser and play it
#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = "Example:\n  bot2048 demo --max-moves 100")]
pub struct DemoArgs {
    /// The Chrome, Chromium, Edge or Firefox to show it in [default: the first that is found]
    #[arg(long, value_name = "PROGRAM")]
    browser: Option<PathBuf>,
    /// The board's columns and rows, each from 3 to 8
    #[arg(long, value_name = "5x5", default_value_t = BoardSize::CLASSIC)]
    size: BoardSize,
    #[command(flatten)]
    play: PlayArgs,
}

impl DemoArgs {
    pub fn paths(&self, config: &Config) -> CommandPaths {
        self.play
            .paths(config)
            .with_inputs("the browser", &self.browser)
    }
}

pub fn run(args: &DemoArgs, setup: &CommandContext) -> Result<()> {
    let mut prepared = PreparedPlay::new(&args.play, setup, reset_game_settings)?;
    prepared.check_size(args.size)?;
    let reading = scan_for_board(&mut *prepared.desktop, None, &Palette::default())?;
    if let Some(rect) = reading.rect().filter(|_| reading.is_game()) {
        bail!(
            "a game is on screen already, at {rect}, and the demo must not move its tiles; hide it, or use `bot2048 play`"
        );
    }
    output::print_stderr("Opening the demo in a browser.");
    let page = PAGE.replacen(
        r#"data-size="4x4""#,
        &format!(r#"data-size="{}""#, args.size),
        1,
    );
    let _window = DemoWindow::open(page, args.browser.as_deref())?;
    prepared.play(None, Some(BROWSER_START_TIMEOUT))
}

/// `[game]` describes the user's own game, and not this one.
fn reset_game_settings(config: &mut Config) {
    let defaults = Config::default();
    let PlaySettings {
        pace,
        turbo_risk,
        delay,
        patience,
        give_up_after,
        hotkey,
        ..
    } = config.play;
    config.play = PlaySettings {
        pace,
        turbo_risk,
        delay,
        patience,
        give_up_after,
        hotkey,
        ..defaults.play
    };
    config.spawns = defaults.spawns;
}
