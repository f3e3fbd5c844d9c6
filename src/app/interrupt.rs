//! Turns Ctrl-C into cancellation.

use std::{process, sync::Mutex};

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

/// Runs `work` to its end even if Ctrl-C is pressed meanwhile, so that it leaves no file half
/// written. If the command does not listen for Ctrl-C by now, it cannot later: Ctrl-C then ends the
/// process, with status 0, as soon as no such work is under way.
pub fn defer_interrupt<T>(work: impl FnOnce() -> T) -> T {
    static WORKING: Mutex<()> = Mutex::new(());
    let _working = WORKING.lock();
    // This fails if the command listens already, and then Ctrl-C only cancels.
    let _ = ctrlc::set_handler(|| {
        let _idle = WORKING.lock();
        process::exit(0)
    });
    work()
}
