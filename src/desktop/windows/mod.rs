//! Windows: Win32 tells of windows and the pointer, xcap sees, and enigo types.
//!
//! The lock screen, a UAC prompt and a screen saver each have a desktop of their own, where this
//! program may neither look nor type. Meanwhile the screen shows as black and the keyboard as grabbed.

mod console;
mod win32;

use anyhow::{Context, Result};
pub use console::cancel_on_console_close;

use super::{
    Clock, Desktop, FocusState, FunctionKey, InputController, InputState, Key, KeyStatePoller,
    ScreenCapture, WindowId, input_backend::InputBackend, pixels, xcap_capture::XcapCapturer,
};
use crate::vision::{Frame, Point, Rect};

pub struct WindowsDesktop {
    capturer: XcapCapturer,
    input: InputBackend,
    is_mouse_down: bool,
    mouse_presses: u32,
}

impl WindowsDesktop {
    pub fn open() -> Result<Self> {
        // Or coordinates on a scaled monitor are not its pixels. It fails only if the awareness is set already.
        let _ = enigo::set_dpi_awareness();
        let hands = InputBackend::new()
            .context("cannot send keys (run this in a terminal on your desktop)")?;
        Ok(Self {
            capturer: XcapCapturer::default(),
            input: hands,
            is_mouse_down: false,
            mouse_presses: 0,
        })
    }
}

pub fn key_state_poller(key: FunctionKey) -> KeyStatePoller {
    const F1_VIRTUAL_KEY: u8 = 0x70;
    Box::new(move || win32::is_key_down(F1_VIRTUAL_KEY + key.index()))
}

fn is_locked() -> bool {
    win32::pointer_position().is_none()
}

/// The lock may come down between a look and its act. Then the act is lost, and the next look pauses.
fn ignore_error_if_locked(acted: Result<()>) -> Result<()> {
    if acted.is_err() && is_locked() {
        Ok(())
    } else {
        acted
    }
}

impl Desktop for WindowsDesktop {
    fn description(&self) -> &'static str {
        "Windows"
    }
}

impl Clock for WindowsDesktop {}

impl ScreenCapture for WindowsDesktop {
    /// Monitors may vanish while a locked machine dozes, and come back with it.
    fn monitors(&mut self) -> Result<Vec<Rect>> {
        let known = self.capturer.known_monitors();
        if is_locked() && !known.is_empty() {
            Ok(known)
        } else {
            self.capturer.list_monitors()
        }
    }

    fn scale_factors(&mut self) -> Vec<f32> {
        self.capturer.scales()
    }

    fn capture(&mut self, area: Rect) -> Result<Frame> {
        match self.capturer.capture(area) {
            Err(_) if is_locked() => Ok(pixels::black_frame(area)),
            captured => captured,
        }
    }
}

/// enigo sends the physical button, which Windows then swaps for a left-handed user.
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

    /// A finger holds a button for longer than the bot leaves between two looks.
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
        // A Latin letter's capital is its virtual key.
        Ok(win32::is_key_down(letter.to_ascii_uppercase() as u8))
    }
}
