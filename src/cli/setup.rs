//! What the subcommands need before they start.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::output::Output;
use crate::{
    config::Config,
    desktop::{self, Desktop},
    stop::Stop,
};

/// What every subcommand starts from.
pub struct Setup {
    pub config: Config,
    /// The file that `config` came from, or that --config names.
    pub config_path: Option<PathBuf>,
    pub output: Output,
}

/// Makes Ctrl-C a request to stop, so that the command can still give its summary.
pub fn stop_on_interrupt() -> Result<Stop> {
    let stop = Stop::default();
    listen_for_interrupt(stop.clone()).map(|()| stop)
}

pub fn listen_for_interrupt(stop: Stop) -> Result<()> {
    ctrlc::set_handler(move || stop.request()).context("cannot listen for Ctrl-C")
}

pub fn open_desktop(config: &Config) -> Result<Box<dyn Desktop>> {
    // A person needs longer to answer a dialog than a board needs to come into sight.
    desktop::open(config.play.patience * 6)
}
