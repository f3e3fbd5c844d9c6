//! The key that controls the bot from any window: a tap pauses or resumes, and a long press stops.
//!
//! The key is polled and not grabbed. On X11 a grab would swallow the bot's own keys while the
//! user's is down.

use std::{
    sync::mpsc::{self, RecvTimeoutError, Sender},
    thread,
    time::{Duration, Instant},
};

use crate::{
    bot::PauseControl,
    desktop::{self, FunctionKey},
    util::cancel::CancelToken,
};

/// Shorter than the briefest tap, even a program's, so that none is missed.
const POLL_INTERVAL: Duration = Duration::from_millis(4);
/// Holding the key this long stops the bot. A shorter time could take a slow tap for a stop.
const LONG_PRESS: Duration = Duration::from_secs(1);

/// Watches the hotkey on a thread of its own, until it is dropped.
pub struct HotkeyListener {
    key: FunctionKey,
    _shutdown_on_drop: Sender<()>,
}

impl HotkeyListener {
    /// `None` if the desktop does not report the key, or the thread cannot be started.
    pub fn listen(
        key: FunctionKey,
        pause_control: PauseControl,
        cancel: CancelToken,
    ) -> Option<Self> {
        let is_down = desktop::key_state_poller(key)?;
        let (_shutdown_on_drop, shutdown) = mpsc::channel();
        let mut handler = HotkeyHandler {
            pause_control,
            cancel,
            press: None,
        };
        let listen = move || {
            while shutdown.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                handler.handle_key_state(is_down(), Instant::now());
            }
        };
        thread::Builder::new().spawn(listen).ok()?;
        Some(Self {
            key,
            _shutdown_on_drop,
        })
    }

    pub fn key(&self) -> FunctionKey {
        self.key
    }
}

/// Turns the key's presses and releases into pausing, resuming and cancelling.
struct HotkeyHandler {
    pause_control: PauseControl,
    cancel: CancelToken,
    press: Option<HeldHotkey>,
}

/// A press that has not been released yet.
#[derive(Clone, Copy)]
struct HeldHotkey {
    started_at: Instant,
    was_paused: bool,
}

impl HotkeyHandler {
    /// A press pauses at once. Only its release resumes, so that the bot makes no move during a
    /// long press.
    fn handle_key_state(&mut self, is_down: bool, now: Instant) {
        match (self.press, is_down) {
            (None, true) => {
                self.press = Some(HeldHotkey {
                    started_at: now,
                    was_paused: self.pause_control.is_paused(),
                });
                self.pause_control.pause();
            }
            (Some(press), true) if now - press.started_at >= LONG_PRESS => self.cancel.cancel(),
            (Some(press), false) => {
                self.press = None;
                if press.was_paused && !self.cancel.is_cancelled() {
                    self.pause_control.resume();
                }
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tap_pauses_another_resumes_and_a_long_press_stops() {
        let mut handler = HotkeyHandler {
            pause_control: PauseControl::default(),
            cancel: CancelToken::default(),
            press: None,
        };
        let started_at = Instant::now();
        for (ms, is_down, is_paused, is_cancelled) in [
            (0, false, false, false),
            (10, true, true, false),
            (90, false, true, false),
            (5000, true, true, false),
            (5900, true, true, false),
            (5910, false, false, false),
            (7000, true, true, false),
            (8000, true, true, true),
        ] {
            handler.handle_key_state(is_down, started_at + Duration::from_millis(ms));
            assert_eq!(
                [
                    handler.pause_control.is_paused(),
                    handler.cancel.is_cancelled()
                ],
                [is_paused, is_cancelled],
                "at {ms} ms"
            );
        }
    }
}
