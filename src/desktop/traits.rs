//! The traits that every desktop back end implements, and the types that they use.

use std::{
    fmt,
    sync::LazyLock,
    time::{Duration, Instant},
};

use anyhow::Result;

use super::InputLock;
use crate::{
    game::Direction,
    vision::{Frame, Point, Rect},
};

/// A key that the bot may press.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Arrow(Direction),
    Character(char),
    Enter,
}

/// One of F1 to F12.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FunctionKey(u8);

impl FunctionKey {
    /// Parses a name such as `F8`, in either letter case.
    pub fn from_name(name: &str) -> Option<Self> {
        let number = name.trim().strip_prefix(['F', 'f'])?.parse().ok()?;
        (1..=12).contains(&number).then_some(Self(number))
    }

    /// 0 for F1, up to 11 for F12.
    pub(super) fn index(self) -> u8 {
        self.0 - 1
    }
}

impl fmt::Display for FunctionKey {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "F{}", self.0)
    }
}

/// Returns whether the user is holding one key down, whichever window has the focus. The key still
/// goes to that window.
pub type KeyStatePoller = Box<dyn Fn() -> bool + Send>;

/// A top-level window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WindowId(pub u32);

/// Whether keys would reach a window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FocusState {
    Focused,
    Unfocused,
    /// A menu, a launcher or a lock screen takes every key, whichever window has the focus.
    KeyboardGrabbed,
    WindowClosed,
    /// The desktop does not report which window has the focus.
    Unknown,
}

/// Monitors and their pixels, in desktop coordinates.
pub trait ScreenCapture {
    /// The bounds of each monitor.
    fn monitors(&mut self) -> Result<Vec<Rect>>;

    /// Each monitor's scale factor, only for showing to the user: no coordinate depends on it.
    fn scale_factors(&mut self) -> Vec<f32> {
        Vec::new()
    }

    /// Returns a frame of exactly the size of `area`, which must lie within one monitor. The frame
    /// is black while the display sleeps.
    fn capture(&mut self, area: Rect) -> Result<Frame>;

    /// Captures the whole of one of the [`Self::monitors`]. It may be slower than [`Self::capture`],
    /// so it is not for following moves.
    fn capture_monitor(&mut self, monitor: Rect) -> Result<Frame> {
        self.capture(monitor)
    }

    /// Postpones the display's sleep, on a desktop that [`super::keep_display_awake`] may not
    /// reach. Call it every few seconds.
    fn postpone_sleep(&mut self) -> Result<()> {
        Ok(())
    }
}

/// Queries about the pointer, the windows and the focus. None of them affects the desktop.
pub trait InputState {
    /// `None` if the desktop does not report it.
    fn pointer_position(&mut self) -> Result<Option<Point>>;

    /// The topmost window at `point`, if there is one.
    fn window_at(&mut self, point: Point) -> Result<Option<WindowId>>;

    /// Whether keys would reach `window`.
    fn focus(&mut self, window: WindowId) -> Result<FocusState>;

    /// `None` if the window has been closed, or the desktop does not report its bounds.
    fn window_bounds(&mut self, window: WindowId) -> Result<Option<Rect>>;

    /// A count that grows with each press of a mouse button, the bot's own included. `None` if the
    /// desktop does not report presses.
    fn mouse_press_count(&mut self) -> Result<Option<u32>> {
        Ok(None)
    }

    /// Records the focused window as the game's. Call it when the game has just responded to a key.
    /// It matters on a desktop that reports which window has the focus, but not where windows are.
    fn identify_focused_window(&mut self) {}

    /// Whether the user is holding this letter's key down. `false` if the desktop does not say.
    fn is_letter_down(&mut self, _letter: char) -> Result<bool> {
        Ok(false)
    }
}

/// Sends keyboard and mouse input.
pub trait InputController {
    /// Presses and releases the key.
    fn press(&mut self, key: Key) -> Result<()>;

    fn move_pointer(&mut self, to: Point) -> Result<()>;

    /// Clicks where the pointer is.
    fn click(&mut self) -> Result<()>;

    /// Presses or releases the primary mouse button. A caller that presses it must release it.
    fn set_button_down(&mut self, is_down: bool) -> Result<()>;

    /// The window that has the focus. `None` if [`Self::activate`] could not give the focus back to
    /// it.
    fn active_window(&mut self) -> Result<Option<WindowId>> {
        Ok(None)
    }

    /// Asks the desktop to give a window the focus. Some desktops cannot, and others may refuse.
    fn activate(&mut self, _window: WindowId) -> Result<()> {
        Ok(())
    }
}

/// Whether the pointer has reached `target`, allowing for rounding.
pub fn is_pointer_near(pointer: Point, target: Point) -> bool {
    /// A desktop that counts in scaled units cannot put the pointer on every pixel.
    const TOLERANCE_PX: i32 = 5;
    (pointer.x - target.x).abs() <= TOLERANCE_PX && (pointer.y - target.y).abs() <= TOLERANCE_PX
}

/// A source of time. The default is the real clock; tests use a virtual one.
pub trait Clock {
    /// The time since some fixed moment.
    fn now(&self) -> Duration {
        static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);
        EPOCH.elapsed()
    }

    fn sleep(&mut self, time: Duration) {
        std::thread::sleep(time);
    }
}

/// A desktop that the bot can observe, but not send input to.
pub trait ReadOnlyDesktop: ScreenCapture + InputState + Clock {}

impl<D: ScreenCapture + InputState + Clock + ?Sized> ReadOnlyDesktop for D {}

/// A desktop that the bot can both observe and send input to.
pub trait Desktop: ReadOnlyDesktop + InputController {
    /// The name of the back end, for showing to the user.
    fn description(&self) -> &'static str;

    /// Reserves the keyboard and the mouse for this bot. `None` if another bot has done so.
    fn lock_input(&mut self) -> Result<Option<InputLock>> {
        InputLock::try_lock_file()
    }

    /// Discards the saved permission to share monitors, so that the desktop asks again next time.
    /// Returns whether there was one.
    fn forget_shared_monitors(&mut self) -> bool {
        false
    }
}

/// The error message for a failed request to the display server.
pub const DISPLAY_LOST: &str = "the display no longer answers (if it is still there, start again)";
