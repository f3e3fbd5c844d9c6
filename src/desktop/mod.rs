//! Every call to the operating system, behind traits that a simulated desktop also implements.
//!
//! All coordinates are the pointer's, across all monitors: pixels on X11 and Windows, points on macOS.

mod browser;
#[cfg(not(target_os = "linux"))]
mod portable;
mod real;
#[cfg(test)]
pub mod simulated;
#[cfg(target_os = "linux")]
mod x11;

use std::time::Duration;

use anyhow::Result;
pub use browser::DemoWindow;
pub use real::RealDesktop;

use crate::{
    game::Direction,
    vision::{Frame, Point, Rect},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Arrow(Direction),
    Character(char),
    Enter,
}

/// A top-level window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WindowId(pub u32);

/// Whether keys would reach a window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Focus {
    Held,
    Elsewhere,
    WindowClosed,
}

pub trait Screen {
    fn monitors(&mut self) -> Result<Vec<Rect>>;

    /// A frame of exactly the size of `area`, which lies within one monitor.
    fn capture(&mut self, area: Rect) -> Result<Frame>;
}

pub trait Input {
    fn press(&mut self, key: Key) -> Result<()>;

    fn pointer(&mut self) -> Result<Point>;

    fn move_pointer(&mut self, to: Point) -> Result<()>;

    /// Clicks where the pointer is.
    fn click(&mut self) -> Result<()>;

    /// The topmost window there.
    fn window_at(&mut self, point: Point) -> Result<Option<WindowId>>;

    fn focus(&mut self, window: WindowId) -> Result<Focus>;

    /// `None` if it has been closed.
    fn window_bounds(&mut self, window: WindowId) -> Result<Option<Rect>>;
}

pub trait Clock {
    /// The time since some fixed moment.
    fn now(&self) -> Duration;

    fn sleep(&mut self, time: Duration);
}

pub trait Desktop: Screen + Input + Clock {}

impl<T: Screen + Input + Clock> Desktop for T {}
