//! `demo`: `play` on the bundled game.

use std::path::PathBuf;

use anyhow::Result;

use super::{context::CommandContext, output, play::PlayArgs};
use crate::{
    app::{demo, paths::CommandFiles},
    config::Config,
    game::BoardSize,
};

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
    pub fn paths(&self, config: &Config) -> CommandFiles {
        self.play
            .paths(config)
            .with_inputs("the browser", &self.browser)
    }
}

pub fn run(args: &DemoArgs, context: &CommandContext) -> Result<()> {
    let mut prepared = args.play.prepare(context, demo::reset_game_settings)?;
    let _window = demo::open_window(
        &mut prepared,
        args.size,
        args.browser.as_deref(),
        output::print_stderr,
    )?;
    prepared.run(
        None,
        Some(demo::BROWSER_START_TIMEOUT),
        args.play.view_opener(context.output),
    )
}
