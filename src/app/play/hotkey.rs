//! The key that steers the bot from any window: a tap pauses or hands back, and holding it down stops.
//!
//! The key is watched and not grabbed. On X11 a grab would swallow the bot's own keys while the user's is down.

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

/// Shorter than the briefest tap, even a program's.
const POLL_INTERVAL: Duration = Duration::from_millis(4);
const LONG_PRESS: Duration = Duration::from_secs(1);

/// Listens until it is dropped.
pub struct HotkeyListener {
    key: FunctionKey,
    _shutdown_on_drop: Sender<()>,
}

impl HotkeyListener {
    /// `None` where the desktop does not allow it.
    pub fn listen(key: FunctionKey, remote: PauseControl, stop: CancelToken) -> Option<Self> {
        let is_down = desktop::key_state_poller(key)?;
        let (_lifeline, dropped) = mpsc::channel();
        let mut gestures = HotkeyHandler {
            remote,
            cancel: stop,
            press: None,
        };
        let listen = move || {
            while dropped.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                gestures.handle_key_state(is_down(), Instant::now());
            }
        };
        thread::Builder::new().spawn(listen).ok().map(|_| Self {
            key,
            _shutdown_on_drop: _lifeline,
        })
    }

    pub fn key(&self) -> FunctionKey {
        self.key
    }
}

/// Turns the key's ups and downs into orders.
struct HotkeyHandler {
    remote: PauseControl,
    cancel: CancelToken,
    press: Option<HotkeyPress>,
}

#[derive(Clone, Copy)]
struct HotkeyPress {
    started_at: Instant,
    was_paused: bool,
}

impl HotkeyHandler {
    /// A press pauses at once. Only its end hands back, so that the bot makes no move while it is being stopped.
    fn handle_key_state(&mut self, is_down: bool, now: Instant) {
        match (self.press, is_down) {
            (None, true) => {
                self.press = Some(HotkeyPress {
                    started_at: now,
                    was_paused: self.remote.is_paused(),
                });
                self.remote.pause();
            }
            (Some(press), true) if now - press.started_at >= LONG_PRESS => self.cancel.cancel(),
            (Some(press), false) => {
                self.press = None;
                if press.was_paused && !self.cancel.is_cancelled() {
                    self.remote.resume();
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
    fn a_tap_pauses_another_hands_back_and_a_long_press_stops() {
        let mut gestures = HotkeyHandler {
            remote: PauseControl::default(),
            cancel: CancelToken::default(),
            press: None,
        };
        let began = Instant::now();
        for (ms, is_down, is_held, is_stopped) in [
            (0, false, false, false),
            (10, true, true, false),
            (90, false, true, false),
            (5000, true, true, false),
            (5900, true, true, false),
            (5910, false, false, false),
            (7000, true, true, false),
            (8000, true, true, true),
        ] {
            gestures.handle_key_state(is_down, began + Duration::from_millis(ms));
            assert_eq!(
                [gestures.remote.is_paused(), gestures.cancel.is_cancelled()],
                [is_held, is_stopped],
                "at {ms} ms"
            );
        }
    }
}
