//! What the subcommands need before they start.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::output::{self, ResultPrinter};
use crate::{
    config::{Config, presets},
    desktop::{self, Desktop},
    util::cancel::CancelToken,
};

/// What every subcommand starts from.
pub struct CommandContext {
    pub config: Config,
    /// The file that `config` came from, or that --config names.
    pub config_path: Option<PathBuf>,
    pub is_config_explicit: bool,
    pub output: ResultPrinter,
}

impl CommandContext {
    pub fn config_name(&self) -> String {
        config_name(self.config_path.as_deref())
    }
}

/// What to call the config at `path`, or the lack of one.
pub fn config_name(path: Option<&Path>) -> String {
    match path {
        None => "the built-in defaults".to_owned(),
        Some(path) if presets::lookup(path).is_some() => format!("the preset {}", path.display()),
        Some(path) => path.display().to_string(),
    }
}

/// Makes Ctrl-C a request to stop, so that the command can still give its summary.
pub fn cancel_on_interrupt() -> Result<CancelToken> {
    let stop = CancelToken::default();
    listen_for_interrupt(stop.clone()).map(|()| stop)
}

/// Makes Ctrl-C, or closing the terminal, request `stop`.
pub fn listen_for_interrupt(stop: CancelToken) -> Result<()> {
    let on_ctrl_c = stop.clone();
    ctrlc::set_handler(move || on_ctrl_c.cancel()).context("cannot listen for Ctrl-C")?;
    #[cfg(windows)]
    desktop::cancel_on_console_close(stop).context("cannot listen for the console's closing")?;
    Ok(())
}

pub fn open_desktop(config: &Config) -> Result<Box<dyn Desktop>> {
    // A person needs longer to answer a dialog than a board needs to come into sight.
    desktop::open(config.play.patience * 6, || {
        output::print_stderr(
            "The desktop may now ask for permission. On GNOME, switch on \"Allow Remote Interaction\", pick the \
             game's monitor, and click Share. On KDE, accept.",
        );
    })
}

/// For when no board was found: the user may once have shared the wrong monitor.
pub fn reset_monitor_sharing(desktop: &mut dyn Desktop) {
    if desktop.forget_shared_monitors() {
        output::print_stderr(
            "The game may be on a monitor that is not shared. Next time, the desktop will ask again.",
        );
    }
}
