//! Every call to the operating system, behind traits that a simulated desktop also implements.
//!
//! All coordinates are the desktop's, across all monitors: points on macOS, and pixels elsewhere.
//! Wayland has no such space, so there the monitors are laid side by side.

mod browser;
mod native;
mod pixels;
#[cfg(not(target_os = "linux"))]
mod portable;
#[cfg(test)]
pub mod simulated;
mod survey;
#[cfg(target_os = "linux")]
mod wayland;
#[cfg(target_os = "linux")]
mod x11;

use std::{
    sync::LazyLock,
    time::{Duration, Instant},
};

use anyhow::Result;
pub use browser::DemoWindow;
pub use survey::survey;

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
    /// The desktop tells no program where the focus is.
    Secret,
}

pub trait Screen {
    fn monitors(&mut self) -> Result<Vec<Rect>>;

    /// How much each monitor magnifies, for the user's information: no coordinate depends on it.
    fn scales(&mut self) -> Vec<f32> {
        Vec::new()
    }

    /// A frame of exactly the size of `area`, which lies within one monitor.
    fn capture(&mut self, area: Rect) -> Result<Frame>;
}

pub trait Input {
    fn press(&mut self, key: Key) -> Result<()>;

    /// `None` where the desktop does not tell.
    fn pointer(&mut self) -> Result<Option<Point>>;

    fn move_pointer(&mut self, to: Point) -> Result<()>;

    /// Clicks where the pointer is.
    fn click(&mut self) -> Result<()>;

    /// The topmost window there.
    fn window_at(&mut self, point: Point) -> Result<Option<WindowId>>;

    fn focus(&mut self, window: WindowId) -> Result<Focus>;

    /// `None` if it has been closed, or the desktop does not tell.
    fn window_bounds(&mut self, window: WindowId) -> Result<Option<Rect>>;
}

pub trait Clock {
    /// The time since some fixed moment.
    fn now(&self) -> Duration {
        static FIRST_ASKED: LazyLock<Instant> = LazyLock::new(Instant::now);
        FIRST_ASKED.elapsed()
    }

    fn sleep(&mut self, time: Duration) {
        std::thread::sleep(time);
    }
}

pub trait Desktop: Screen + Input + Clock {
    /// The kind of desktop, and how the bot sees it and types on it.
    fn description(&self) -> &'static str;
}

const DISPLAY_LOST: &str = "the display no longer answers (if it is still there, start again)";

/// Whether this is a Wayland session. X11 may answer there too, but shows only some windows.
pub fn is_wayland() -> bool {
    let variable = |name| std::env::var_os(name).unwrap_or_default();
    cfg!(target_os = "linux") && (variable("XDG_SESSION_TYPE") == "wayland" || !variable("WAYLAND_DISPLAY").is_empty())
}

/// Connects to the user's desktop. A desktop that asks the user first has `patience` to get the answer.
#[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
pub fn open(patience: Duration) -> Result<Box<dyn Desktop>> {
    #[cfg(target_os = "linux")]
    if is_wayland() {
        return wayland::open(patience);
    }
    Ok(Box::new(native::NativeDesktop::open()?))
}
