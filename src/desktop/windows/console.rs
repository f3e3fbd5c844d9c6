//! Closing the console ends the program as soon as its handler returns, and the ctrlc crate's returns
//! at once. This one holds on, so that the game gets its summary.
#![allow(unsafe_code)]

use std::{sync::OnceLock, thread};

use anyhow::Result;
use windows::{
    Win32::System::Console::{CTRL_CLOSE_EVENT, SetConsoleCtrlHandler},
    core::BOOL,
};

use crate::util::cancel::CancelToken;

static CANCEL_TOKEN: OnceLock<CancelToken> = OnceLock::new();

/// Makes closing the console a request to stop, for which Windows allows five seconds. Call it
/// after setting any other handler, since the last one set is asked first.
pub fn cancel_on_console_close(stop: CancelToken) -> Result<()> {
    CANCEL_TOKEN.get_or_init(|| stop);
    // SAFETY: the handler is a plain function that lives as long as the program, and does not unwind.
    Ok(unsafe { SetConsoleCtrlHandler(Some(handle_console_event), true) }?)
}

/// Runs on a thread of its own, which ends with the program.
extern "system" fn handle_console_event(event: u32) -> BOOL {
    let Some(stop) = CANCEL_TOKEN.get().filter(|_| event == CTRL_CLOSE_EVENT) else {
        return false.into();
    };
    stop.cancel();
    loop {
        thread::park();
    }
}
