//! `demo`: `play` on the bundled game.

use std::path::PathBuf;

use anyhow::{Result, anyhow};

use super::{context::CommandContext, output, play::PlayArgs};
use crate::{
    app::{demo, paths::CommandFiles},
    config::Config,
    game::{Board, BoardSize},
    util::error::bad_input,
};

/// Open the bundled game in a browser and play it
#[derive(clap::Args)]
#[group(skip)]
#[command(
    after_help = "Examples:\n  bot2048 demo --max-moves 100\n  bot2048 demo --coach --start \"512 256 128 64 / 4 8 16 32 / 2 4 2 0 / 0 0 0 0\""
)]
pub struct DemoArgs {
    /// The Chrome, Chromium, Edge or Firefox to show it in [default: the first that is found]
    #[arg(long, value_name = "PROGRAM")]
    browser: Option<PathBuf>,
    /// The board's columns and rows, each from 3 to 8
    #[arg(long, value_name = "5x5", default_value_t = BoardSize::CLASSIC)]
    size: BoardSize,
    /// Play on from this board, typed as for `hint`. It gives the size too
    #[arg(
        long,
        value_name = "BOARD",
        allow_hyphen_values = true,
        conflicts_with = "size"
    )]
    start: Option<Board>,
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
    let start = args.start.unwrap_or(Board::empty(args.size));
    if !start.is_empty() && start.is_game_over() {
        return Err(bad_input(anyhow!(
            "no move is left on {start}; give --start a board with one"
        )));
    }
    let mut prepared =
        args.play
            .prepare(context, demo::reset_game_settings, args.start.is_some())?;
    let _window = demo::open_window(
        &mut prepared,
        start,
        args.browser.as_deref(),
        output::print_stderr,
    )?;
    prepared.run(
        None,
        Some(demo::BROWSER_START_TIMEOUT),
        args.play.view_opener(context.output),
    )
}
