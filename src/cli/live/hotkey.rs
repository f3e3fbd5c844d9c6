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
    stop::CancelToken,
};

/// Shorter than the briefest tap, even a program's.
const BETWEEN_LOOKS: Duration = Duration::from_millis(4);
const LONG_PRESS: Duration = Duration::from_secs(1);

/// Listens until it is dropped.
pub struct Hotkey {
    key: FunctionKey,
    _lifeline: Sender<()>,
}

impl Hotkey {
    /// `None` where the desktop does not allow it.
    pub fn listen(key: FunctionKey, remote: PauseControl, stop: CancelToken) -> Option<Self> {
        let is_down = desktop::key_state_poller(key)?;
        let (_lifeline, dropped) = mpsc::channel();
        let mut gestures = Gestures { remote, stop, press: None };
        let listen = move || {
            while dropped.recv_timeout(BETWEEN_LOOKS) == Err(RecvTimeoutError::Timeout) {
                gestures.note(is_down(), Instant::now());
            }
        };
        thread::Builder::new().spawn(listen).ok().map(|_| Self { key, _lifeline })
    }

    pub fn key(&self) -> FunctionKey {
        self.key
    }
}

/// Turns the key's ups and downs into orders.
struct Gestures {
    remote: PauseControl,
    stop: CancelToken,
    press: Option<Press>,
}

#[derive(Clone, Copy)]
struct Press {
    began: Instant,
    found_bot_held: bool,
}

impl Gestures {
    /// A press pauses at once. Only its end hands back, so that the bot makes no move while it is being stopped.
    fn note(&mut self, is_down: bool, now: Instant) {
        match (self.press, is_down) {
            (None, true) => {
                self.press = Some(Press { began: now, found_bot_held: self.remote.is_paused() });
                self.remote.pause();
            }
            (Some(press), true) if now - press.began >= LONG_PRESS => self.stop.cancel(),
            (Some(press), false) => {
                self.press = None;
                if press.found_bot_held && !self.stop.is_cancelled() {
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
        let mut gestures = Gestures { remote: PauseControl::default(), stop: CancelToken::default(), press: None };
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
            gestures.note(is_down, began + Duration::from_millis(ms));
            assert_eq!(
                [gestures.remote.is_paused(), gestures.stop.is_cancelled()],
                [is_held, is_stopped],
                "at {ms} ms"
            );
        }
    }
}
