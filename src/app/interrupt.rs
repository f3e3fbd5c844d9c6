//! Turns Ctrl-C into cancellation.

use anyhow::{Context, Result};

use crate::util::cancel::CancelToken;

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
    crate::desktop::cancel_on_console_close(stop)
        .context("cannot listen for the console's closing")?;
    Ok(())
}
