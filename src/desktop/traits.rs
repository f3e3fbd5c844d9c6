//! What the bot needs of any desktop.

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
    /// By its name, in any letter case.
    pub fn from_name(name: &str) -> Option<Self> {
        let number = name.trim().strip_prefix(['F', 'f'])?.parse().ok()?;
        (1..=12).contains(&number).then_some(Self(number))
    }

    /// From 0.
    pub(super) fn index(self) -> u8 {
        self.0 - 1
    }
}

impl fmt::Display for FunctionKey {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "F{}", self.0)
    }
}

/// Tells whether the user holds one key down, whichever window has the focus. The key still goes to that window.
pub type KeyStatePoller = Box<dyn Fn() -> bool + Send>;

/// A top-level window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WindowId(pub u32);

/// Whether keys would reach a window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FocusState {
    Focused,
    Unfocused,
    /// A menu or a lock screen takes every key, whichever window has the focus.
    #[cfg_attr(target_os = "macos", allow(dead_code))]
    KeyboardGrabbed,
    WindowClosed,
    /// The desktop tells no program where the focus is.
    Unknown,
}

/// Monitors and their pixels, in desktop coordinates.
pub trait ScreenCapture {
    fn monitors(&mut self) -> Result<Vec<Rect>>;

    /// How much each monitor magnifies, for the user's information: no coordinate depends on it.
    fn scale_factors(&mut self) -> Vec<f32> {
        Vec::new()
    }

    /// A frame of exactly the size of `area`, which lies within one monitor.
    /// A display that sleeps shows as black.
    fn capture(&mut self, area: Rect) -> Result<Frame>;

    /// Puts off the display's sleep, on a desktop that [`super::keep_display_awake`] may not reach. Call it every few
    /// seconds.
    fn postpone_sleep(&mut self) -> Result<()> {
        Ok(())
    }
}

/// Where keys and clicks would go. Asking changes nothing.
pub trait InputState {
    /// `None` where the desktop does not tell.
    fn pointer_position(&mut self) -> Result<Option<Point>>;

    /// The topmost window there.
    fn window_at(&mut self, point: Point) -> Result<Option<WindowId>>;

    fn focus(&mut self, window: WindowId) -> Result<FocusState>;

    /// `None` if it has been closed, or the desktop does not tell.
    fn window_bounds(&mut self, window: WindowId) -> Result<Option<Rect>>;

    /// A count that grows with each press of a mouse button, the bot's own included. `None` where the desktop does not
    /// tell.
    fn mouse_press_count(&mut self) -> Result<Option<u32>> {
        Ok(None)
    }

    /// The game has just answered a key, so the window with the focus is its window. That matters on a desktop that
    /// tells which window has the focus, but not where any window is.
    fn identify_focused_window(&mut self) {}

    /// Whether the user holds the key of this letter down. `false` where the desktop does not tell.
    fn is_letter_down(&mut self, _letter: char) -> Result<bool> {
        Ok(false)
    }
}

/// The user's keyboard and mouse.
pub trait InputController {
    /// Presses the key and lets go of it.
    fn press(&mut self, key: Key) -> Result<()>;

    fn move_pointer(&mut self, to: Point) -> Result<()>;

    /// Clicks where the pointer is.
    fn click(&mut self) -> Result<()>;

    /// Puts the button that clicks down, or lets it go. Whoever puts it down must let it go.
    fn set_button_down(&mut self, is_down: bool) -> Result<()>;

    /// The window that has the focus. `None` where [`Self::activate`] could not give the focus back to it.
    fn active_window(&mut self) -> Result<Option<WindowId>> {
        Ok(None)
    }

    /// Asks the desktop to give a window the focus. Some desktops cannot, and others may refuse.
    fn activate(&mut self, _window: WindowId) -> Result<()> {
        Ok(())
    }
}

/// Whether the pointer is as near to `place` as a desktop that counts in scaled units can put it.
pub fn is_pointer_near(pointer: Point, place: Point) -> bool {
    const TOLERANCE_PX: i32 = 5;
    (pointer.x - place.x).abs() <= TOLERANCE_PX && (pointer.y - place.y).abs() <= TOLERANCE_PX
}

/// The time, which tests can run faster.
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

/// A desktop that can be watched but not touched.
pub trait ReadOnlyDesktop: ScreenCapture + InputState + Clock {}

impl<D: ScreenCapture + InputState + Clock + ?Sized> ReadOnlyDesktop for D {}

/// A desktop that the bot can both watch and act on.
pub trait Desktop: ReadOnlyDesktop + InputController {
    /// The kind of desktop, and how the bot sees it and types on it.
    fn description(&self) -> &'static str;

    /// Reserves the keyboard and the mouse for this bot. `None` if another bot has done so.
    fn lock_input(&mut self) -> Result<Option<InputLock>> {
        InputLock::try_lock_file()
    }

    /// Makes a desktop that remembers which monitors the user shared ask again next time. Says whether it did remember.
    fn forget_shared_monitors(&mut self) -> bool {
        false
    }
}

pub const DISPLAY_LOST: &str = "the display no longer answers (if it is still there, start again)";
