//! Lets the bot finish when its console is closed.
//!
//! Windows ends the program as soon as the close handler returns, and the ctrlc crate's handler
//! returns at once. This one blocks, so that the game's summary is still written.
#![allow(unsafe_code)]

use std::{sync::OnceLock, thread};

use anyhow::Result;
use windows::{
    Win32::System::Console::{CTRL_CLOSE_EVENT, SetConsoleCtrlHandler},
    core::BOOL,
};

use crate::util::cancel::CancelToken;

static CANCEL_TOKEN: OnceLock<CancelToken> = OnceLock::new();

/// Cancels the token when the console is closed. Windows then allows five seconds to finish. Call
/// this after setting any other handler, since the last one set is called first.
pub fn cancel_on_console_close(cancel: CancelToken) -> Result<()> {
    CANCEL_TOKEN.get_or_init(|| cancel);
    // SAFETY: the handler is a plain function, which is valid for ever and does not unwind.
    Ok(unsafe { SetConsoleCtrlHandler(Some(handle_console_event), true) }?)
}

/// Never returns from a close event, and leaves other events to the next handler. Windows runs it
/// on a thread of its own, which ends with the program.
extern "system" fn handle_console_event(event: u32) -> BOOL {
    let Some(cancel) = CANCEL_TOKEN.get().filter(|_| event == CTRL_CLOSE_EVENT) else {
        return false.into();
    };
    cancel.cancel();
    loop {
        thread::park();
    }
}
