//! The Windows back end. Window and pointer queries go through Win32 (`win32.rs`), captures through
//! xcap, and input through enigo. Start with [`WindowsDesktop`].
//!
//! The lock screen, a UAC prompt and a screen saver each have a desktop of their own, which this
//! program may neither capture nor send input to. Meanwhile frames are black, and the keyboard is
//! reported as grabbed.

mod console;
mod win32;

use anyhow::{Context, Result};
pub use console::cancel_on_console_close;

use super::{
    Clock, Desktop, FocusState, FunctionKey, InputController, InputState, Key, KeyStatePoller,
    ScreenCapture, WindowId, input_backend::InputBackend, pixels, xcap_capture::XcapCapturer,
};
use crate::vision::{Frame, Point, Rect};

/// The [`Desktop`] of a Windows session.
pub struct WindowsDesktop {
    capturer: XcapCapturer,
    input: InputBackend,
    /// Whether a mouse button was down at the previous poll.
    is_mouse_down: bool,
    mouse_presses: u32,
}

impl WindowsDesktop {
    pub fn open() -> Result<Self> {
        // Without this, coordinates on a scaled monitor are not its pixels. It fails only if the
        // DPI awareness is already set.
        let _ = enigo::set_dpi_awareness();
        let input = InputBackend::new()
            .context("cannot send keys (run this in a terminal on your desktop)")?;
        Ok(Self {
            capturer: XcapCapturer::default(),
            input,
            is_mouse_down: false,
            mouse_presses: 0,
        })
    }
}

pub fn key_state_poller(key: FunctionKey) -> KeyStatePoller {
    const F1_VIRTUAL_KEY: u8 = 0x70;
    Box::new(move || win32::is_key_down(F1_VIRTUAL_KEY + key.index()))
}

/// Whether another desktop, such as the lock screen's, has the input.
fn is_locked() -> bool {
    win32::pointer_position().is_none()
}

/// The screen may lock between a capture and the input that follows it. That input is lost, and the
/// bot pauses at its next capture.
fn ignore_error_if_locked(result: Result<()>) -> Result<()> {
    if result.is_err() && is_locked() {
        Ok(())
    } else {
        result
    }
}

impl Desktop for WindowsDesktop {
    fn description(&self) -> &'static str {
        "Windows"
    }
}

impl Clock for WindowsDesktop {}

impl ScreenCapture for WindowsDesktop {
    /// Monitors may vanish while a locked machine sleeps, so the previous list is kept meanwhile.
    fn monitors(&mut self) -> Result<Vec<Rect>> {
        let known = self.capturer.known_monitors();
        if is_locked() && !known.is_empty() {
            Ok(known)
        } else {
            self.capturer.list_monitors()
        }
    }

    fn scale_factors(&mut self) -> Vec<f32> {
        self.capturer.scale_factors()
    }

    fn capture(&mut self, area: Rect) -> Result<Frame> {
        match self.capturer.capture(area) {
            Err(_) if is_locked() => Ok(pixels::black_frame(area)),
            captured => captured,
        }
    }
}

/// The physical button that acts as the primary one. enigo sends physical buttons, which Windows
/// then swaps for a left-handed user.
fn primary_button() -> enigo::Button {
    if win32::are_buttons_swapped() {
        enigo::Button::Right
    } else {
        enigo::Button::Left
    }
}

impl InputController for WindowsDesktop {
    fn press(&mut self, key: Key) -> Result<()> {
        ignore_error_if_locked(self.input.press(key))
    }

    fn move_pointer(&mut self, to: Point) -> Result<()> {
        ignore_error_if_locked(
            win32::move_pointer(to)
                .context("cannot move the pointer (run the browser as an ordinary user)"),
        )
    }

    fn click(&mut self) -> Result<()> {
        ignore_error_if_locked(self.input.click(primary_button()))
    }

    fn set_button_down(&mut self, is_down: bool) -> Result<()> {
        ignore_error_if_locked(self.input.set_button_down(primary_button(), is_down))
    }

    fn active_window(&mut self) -> Result<Option<WindowId>> {
        Ok(win32::foreground())
    }

    fn activate(&mut self, window: WindowId) -> Result<()> {
        win32::request_foreground(window);
        Ok(())
    }
}

impl InputState for WindowsDesktop {
    fn pointer_position(&mut self) -> Result<Option<Point>> {
        Ok(win32::pointer_position())
    }

    fn window_at(&mut self, point: Point) -> Result<Option<WindowId>> {
        Ok(win32::window_at(point))
    }

    fn focus(&mut self, window: WindowId) -> Result<FocusState> {
        Ok(if !win32::exists(window) {
            FocusState::WindowClosed
        } else if is_locked() || win32::is_menu_open() {
            FocusState::KeyboardGrabbed
        } else if win32::foreground() == Some(window) && win32::is_visible(window) {
            FocusState::Focused
        } else {
            FocusState::Unfocused
        })
    }

    fn window_bounds(&mut self, window: WindowId) -> Result<Option<Rect>> {
        Ok(win32::client_area(window))
    }

    /// Polls the buttons. That is enough, since a click lasts longer than the gap between polls.
    fn mouse_press_count(&mut self) -> Result<Option<u32>> {
        const LEFT_AND_RIGHT_BUTTONS: [u8; 2] = [1, 2];
        let is_down = LEFT_AND_RIGHT_BUTTONS.into_iter().any(win32::is_key_down);
        if is_down && !self.is_mouse_down {
            self.mouse_presses = self.mouse_presses.wrapping_add(1);
        }
        self.is_mouse_down = is_down;
        Ok(Some(self.mouse_presses))
    }

    fn is_letter_down(&mut self, letter: char) -> Result<bool> {
        // A Latin letter's virtual key code is the ASCII code of its capital.
        Ok(win32::is_key_down(letter.to_ascii_uppercase() as u8))
    }
}
