//! Tracks the user's mouse movements and clicks. No I/O.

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
    /// Records a sample. `pointer` and `presses` are `None` where the desktop does not report them.
    pub fn add_sample(&mut self, pointer: Option<Point>, presses: Option<u32>, now: Duration) {
        if pointer != self.pointer {
            self.moved_at = now;
        }
        if self.presses.is_some() && presses != self.presses {
            self.last_click = pointer.map(|position| UserClick {
                position,
                time: now,
            });
        }
        self.pointer = pointer;
        self.presses = presses;
    }

    /// Updates the count without recording a click, for presses that the bot made itself.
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

    /// Whether the desktop reports button presses at all.
    pub fn reports_clicks(&self) -> bool {
        self.presses.is_some()
    }

    pub fn last_click(&self) -> Option<UserClick> {
        self.last_click
    }
}
