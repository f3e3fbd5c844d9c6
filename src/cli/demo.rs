use std::{path::PathBuf, time::Duration};

use anyhow::{Result, bail};

use super::{Paths, Setup, output, play};
use crate::{
    bot::PlaySettings,
    config::Config,
    desktop::{DemoWindow, scan_for_board},
    game::BoardSize,
    vision::Palette,
};

const PAGE: &str = include_str!("../../assets/demo.html");
/// A browser's first start can be slow.
const BROWSER_PATIENCE: Duration = Duration::from_secs(45);

/// Open the bundled game in a browser and play it
#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = "Example:\n  bot2048 demo --max-moves 100")]
pub struct Args {
    /// The Chrome, Chromium, Edge or Firefox to show it in [default: the first that is found]
    #[arg(long, value_name = "PROGRAM")]
    browser: Option<PathBuf>,
    /// The board's columns and rows, each from 3 to 8
    #[arg(long, value_name = "5x5", default_value_t = BoardSize::CLASSIC)]
    size: BoardSize,
    #[command(flatten)]
    play: play::Args,
}

impl Args {
    pub fn paths(&self, config: &Config) -> Paths {
        self.play.paths(config).reads("the browser", &self.browser)
    }
}

pub fn run(args: &Args, setup: &Setup) -> Result<()> {
    let mut prepared = play::Prepared::new(&args.play, setup, without_users_game)?;
    prepared.check_size(args.size)?;
    let reading = scan_for_board(&mut *prepared.desktop, None, &Palette::default())?;
    if let Some(rect) = reading.rect().filter(|_| reading.is_game()) {
        bail!(
            "a game is on screen already, at {rect}, and the demo must not move its tiles; hide it, or use `bot2048 play`"
        );
    }
    output::note("Opening the demo in a browser.");
    let page = PAGE.replacen(r#"data-size="4x4""#, &format!(r#"data-size="{}""#, args.size), 1);
    let _window = DemoWindow::open(page, args.browser.as_deref())?;
    prepared.play(None, Some(BROWSER_PATIENCE))
}

/// `[game]` describes the user's own game, and not this one.
fn without_users_game(config: &mut Config) {
    let defaults = Config::default();
    let PlaySettings { pace, turbo_risk, delay, patience, give_up_after, hotkey, .. } = config.play;
    config.play = PlaySettings { pace, turbo_risk, delay, patience, give_up_after, hotkey, ..defaults.play };
    config.spawns = defaults.spawns;
}
