//! What every subcommand starts from.

use std::{
    io::{self, IsTerminal},
    time::Duration,
};

use super::output::ResultPrinter;
use crate::{app::config_file::ConfigSource, config::Config};

/// The loaded config, and the general flags.
pub struct CommandContext {
    pub config: Config,
    pub config_source: ConfigSource,
    pub output: ResultPrinter,
}

impl CommandContext {
    /// How long to look for a board on screen. `None`, for no limit, if a person is at the
    /// terminal to bring the board into sight.
    pub fn search_timeout(&self) -> Option<Duration> {
        let is_attended =
            !self.output.is_json && io::stdin().is_terminal() && io::stdout().is_terminal();
        (!is_attended).then_some(self.config.play.patience)
    }
}
