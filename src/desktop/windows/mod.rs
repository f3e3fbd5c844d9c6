//! Windows: Win32 tells of windows and the pointer, xcap sees, and enigo types.
//!
//! The lock screen, a UAC prompt and a screen saver each have a desktop of their own, where this
//! program may neither look nor type. Meanwhile the screen shows as black and the keyboard as grabbed.

mod console;
mod win32;

use anyhow::{Context, Result};
pub use console::stop_on_close;

use super::{
    Clock, Controller, Desktop, Focus, FunctionKey, InputState, Key, KeySensor, Screen, WindowId, camera::Camera,
    hands::Hands, pixels,
};
use crate::vision::{Frame, Point, Rect};

pub struct Windows {
    camera: Camera,
    hands: Hands,
    is_mouse_down: bool,
    mouse_presses: u32,
}

impl Windows {
    pub fn open() -> Result<Self> {
        // Or coordinates on a scaled monitor are not its pixels. It fails only if the awareness is set already.
        let _ = enigo::set_dpi_awareness();
        let hands = Hands::new().context("cannot send keys (run this in a terminal on your desktop)")?;
        Ok(Self { camera: Camera::default(), hands, is_mouse_down: false, mouse_presses: 0 })
    }
}

pub fn key_sensor(key: FunctionKey) -> KeySensor {
    const F1_VIRTUAL_KEY: u8 = 0x70;
    Box::new(move || win32::is_key_held(F1_VIRTUAL_KEY + key.index()))
}

fn is_locked() -> bool {
    win32::pointer().is_none()
}

/// The lock may come down between a look and its act. Then the act is lost, and the next look pauses.
fn unless_locked(acted: Result<()>) -> Result<()> {
    if acted.is_err() && is_locked() { Ok(()) } else { acted }
}

impl Desktop for Windows {
    fn description(&self) -> &'static str {
        "Windows"
    }
}

impl Clock for Windows {}

impl Screen for Windows {
    /// Monitors may vanish while a locked machine dozes, and come back with it.
    fn monitors(&mut self) -> Result<Vec<Rect>> {
        let known = self.camera.known_monitors();
        if is_locked() && !known.is_empty() { Ok(known) } else { self.camera.list_monitors() }
    }

    fn scales(&mut self) -> Vec<f32> {
        self.camera.scales()
    }

    fn capture(&mut self, area: Rect) -> Result<Frame> {
        match self.camera.capture(area) {
            Err(_) if is_locked() => Ok(pixels::black(area)),
            captured => captured,
        }
    }
}

/// enigo sends the physical button, which Windows then swaps for a left-handed user.
fn main_button() -> enigo::Button {
    if win32::are_buttons_swapped() { enigo::Button::Right } else { enigo::Button::Left }
}

impl Controller for Windows {
    fn press(&mut self, key: Key) -> Result<()> {
        unless_locked(self.hands.press(key))
    }

    fn move_pointer(&mut self, to: Point) -> Result<()> {
        unless_locked(win32::move_pointer(to).context("cannot move the pointer (run the browser as an ordinary user)"))
    }

    fn click(&mut self) -> Result<()> {
        unless_locked(self.hands.click(main_button()))
    }

    fn hold_button(&mut self, is_down: bool) -> Result<()> {
        unless_locked(self.hands.hold(main_button(), is_down))
    }

    fn active_window(&mut self) -> Result<Option<WindowId>> {
        Ok(win32::foreground())
    }

    fn activate(&mut self, window: WindowId) -> Result<()> {
        win32::ask_for_foreground(window);
        Ok(())
    }
}

impl InputState for Windows {
    fn pointer(&mut self) -> Result<Option<Point>> {
        Ok(win32::pointer())
    }

    fn window_at(&mut self, point: Point) -> Result<Option<WindowId>> {
        Ok(win32::window_at(point))
    }

    fn focus(&mut self, window: WindowId) -> Result<Focus> {
        Ok(if !win32::exists(window) {
            Focus::WindowClosed
        } else if is_locked() || win32::is_menu_open() {
            Focus::Grabbed
        } else if win32::foreground() == Some(window) && win32::is_shown(window) {
            Focus::Held
        } else {
            Focus::Elsewhere
        })
    }

    fn window_bounds(&mut self, window: WindowId) -> Result<Option<Rect>> {
        Ok(win32::client_area(window))
    }

    /// A finger holds a button for longer than the bot leaves between two looks.
    fn mouse_presses(&mut self) -> Result<Option<u32>> {
        const LEFT_AND_RIGHT_BUTTONS: [u8; 2] = [1, 2];
        let is_down = LEFT_AND_RIGHT_BUTTONS.into_iter().any(win32::is_key_held);
        if is_down && !self.is_mouse_down {
            self.mouse_presses = self.mouse_presses.wrapping_add(1);
        }
        self.is_mouse_down = is_down;
        Ok(Some(self.mouse_presses))
    }

    fn is_letter_held(&mut self, letter: char) -> Result<bool> {
        // A Latin letter's capital is its virtual key.
        Ok(win32::is_key_held(letter.to_ascii_uppercase() as u8))
    }
}
