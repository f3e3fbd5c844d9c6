//! No platform tells which tab or field of a window has the focus, but a browser shows it in its toolbar.

use std::time::Duration;

use crate::vision::{Frame, Rect, changed_share};

/// As a share of the board's size, which follows the desktop's scale, and at least in pixels.
const HEIGHT: (f32, i32) = (0.24, 110);
/// More than a clock or a score changes, and less than a focused address bar.
const CHANGED: f32 = 0.02;
const REFRESH: Duration = Duration::from_millis(500);

/// How the top of the game's window looked when keys last reached the game.
#[derive(Default)]
pub struct Toolbar {
    known: Option<Frame>,
    /// Taken just before a key that is not answered yet.
    on_trial: Option<Frame>,
    next_at: Duration,
}

impl Toolbar {
    /// The top of `window`, as far as it lies above `board`.
    pub fn area(window: Rect, board: Rect) -> Option<Rect> {
        let mut y = window.y;
        y.end = (y.start + HEIGHT.1.max((board.y.len() as f32 * HEIGHT.0) as i32)).min(board.y.start);
        window.overlap(Rect { x: window.x, y })
    }

    pub fn is_due(&self, now: Duration) -> bool {
        now >= self.next_at
    }

    pub fn before_key(&mut self, picture: Option<Frame>, now: Duration) {
        (self.on_trial, self.next_at) = (picture, now + REFRESH);
    }

    pub fn key_answered(&mut self) {
        self.known = self.on_trial.take().or(self.known.take());
    }

    /// How much of `picture` differs from the known toolbar, if that is more than chance.
    pub fn change(&self, picture: &Frame) -> Option<f32> {
        changed_share(self.known.as_ref()?, picture).filter(|&share| share > CHANGED)
    }
}
