//! Turns Ctrl-C into cancellation.

use anyhow::{Context, Result};

use crate::util::cancel::CancelToken;

/// Returns a token that Ctrl-C cancels, so that the command can still print its summary.
pub fn cancel_on_interrupt() -> Result<CancelToken> {
    let cancel = CancelToken::default();
    listen_for_interrupt(cancel.clone())?;
    Ok(cancel)
}

/// Makes Ctrl-C, or closing the terminal, cancel the token. A process can do this only once.
pub fn listen_for_interrupt(cancel: CancelToken) -> Result<()> {
    let on_ctrl_c = cancel.clone();
    ctrlc::set_handler(move || on_ctrl_c.cancel()).context("cannot listen for Ctrl-C")?;
    #[cfg(windows)]
    crate::desktop::cancel_on_console_close(cancel)
        .context("cannot listen for the console's closing")?;
    Ok(())
}
