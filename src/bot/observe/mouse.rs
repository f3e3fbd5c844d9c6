//! What the user has done with the mouse. No I/O.

use std::time::Duration;

use crate::vision::Point;

/// A press of a mouse button by the user.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UserClick {
    pub position: Point,
    pub time: Duration,
}

/// The latest samples of the pointer and of the desktop's count of button presses.
#[derive(Default)]
pub struct MouseTracker {
    pointer: Option<Point>,
    moved_at: Duration,
    presses: Option<u32>,
    last_click: Option<UserClick>,
}

impl MouseTracker {
    /// Takes a sample. Either part is `None` where the desktop does not tell it.
    pub fn add_sample(&mut self, pointer: Option<Point>, presses: Option<u32>, now: Duration) {
        if pointer != self.pointer {
            self.moved_at = now;
        }
        if self.presses.is_some() && presses != self.presses {
            self.last_click = pointer.map(|place| UserClick {
                position: place,
                time: now,
            });
        }
        self.pointer = pointer;
        self.presses = presses;
    }

    /// The presses since the last sample were the bot's own.
    pub fn skip_presses(&mut self, presses: Option<u32>) {
        self.presses = presses;
    }

    pub fn pointer(&self) -> Option<Point> {
        self.pointer
    }

    /// How long the pointer has been where it is.
    pub fn still_for(&self, now: Duration) -> Duration {
        now - self.moved_at
    }

    /// Whether the desktop tells of presses at all.
    pub fn reports_clicks(&self) -> bool {
        self.presses.is_some()
    }

    pub fn last_click(&self) -> Option<UserClick> {
        self.last_click
    }
}
