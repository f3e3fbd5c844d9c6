//! The macOS back end. Window queries go through Quartz (`quartz.rs`), captures through xcap, and
//! most input through enigo. Start with [`MacOsDesktop`]. The logic that needs no OS call is in
//! `mac_windows.rs` and `mac_keys.rs`, one folder up, so that every system tests it.

mod quartz;

use std::{mem::ManuallyDrop, time::Duration};

use anyhow::{Context, Result, ensure};

use super::{
    Clock, Desktop, FocusState, FunctionKey, InputController, InputState, Key, KeyStatePoller,
    ScreenCapture, WindowId, input_backend::InputBackend, mac_keys, xcap_capture::XcapCapturer,
};
use crate::vision::{Frame, Point, Rect};

/// Captures begin at least this far apart: one refresh at 60 Hz. Each makes the window server
/// compose the area anew, which slows the browser too. With a longer interval, new tiles would not
/// be seen growing.
const MIN_CAPTURE_INTERVAL: Duration = Duration::from_millis(16);

/// The [`Desktop`] of a macOS session.
pub struct MacOsDesktop {
    capturer: XcapCapturer,
    /// The earliest time for the next capture.
    next_capture_at: Duration,
    /// Never dropped, since enigo's `drop` sleeps 20 ms for each key sent. It holds no key down, so
    /// it has nothing to release.
    input: ManuallyDrop<InputBackend>,
}

impl MacOsDesktop {
    pub fn open() -> Result<Self> {
        // Without this permission a capture succeeds, and shows only the wallpaper.
        ensure!(
            quartz::request_capture_access(),
            "cannot see the screen; switch your terminal on under System Settings > Privacy & \
             Security > Screen Recording, and under Accessibility for the keys, and restart it"
        );
        let input = InputBackend::new().context(
            "cannot send keys (switch your terminal on under System Settings > Privacy & \
             Security > Accessibility, and restart it)",
        )?;
        Ok(Self {
            capturer: XcapCapturer::default(),
            next_capture_at: Duration::ZERO,
            input: ManuallyDrop::new(input),
        })
    }
}

pub fn key_state_poller(key: FunctionKey) -> KeyStatePoller {
    /// The virtual key codes of F1 to F12.
    const KEY_CODES: [u16; 12] = [122, 120, 99, 118, 96, 97, 98, 100, 101, 109, 103, 111];
    Box::new(move || quartz::is_key_down(KEY_CODES[usize::from(key.index())]))
}

impl Desktop for MacOsDesktop {
    fn description(&self) -> &'static str {
        "macOS"
    }
}

impl Clock for MacOsDesktop {}

impl ScreenCapture for MacOsDesktop {
    fn monitors(&mut self) -> Result<Vec<Rect>> {
        self.capturer.list_monitors()
    }

    fn scale_factors(&mut self) -> Vec<f32> {
        self.capturer.scale_factors()
    }

    fn capture(&mut self, area: Rect) -> Result<Frame> {
        self.sleep(self.next_capture_at.saturating_sub(self.now()));
        self.next_capture_at = self.now() + MIN_CAPTURE_INTERVAL;
        objc2::rc::autoreleasepool(|_| self.capturer.capture(area))
    }
}

impl InputController for MacOsDesktop {
    fn press(&mut self, key: Key) -> Result<()> {
        // enigo would send the A key for a letter that the user's layout lacks.
        if let Key::Character(letter) = key
            && let Some(code) = mac_keys::key_code(letter)
        {
            return quartz::press(code, letter);
        }
        self.input.press(key)
    }

    fn move_pointer(&mut self, to: Point) -> Result<()> {
        self.input.move_pointer(to)
    }

    fn click(&mut self) -> Result<()> {
        self.input.click(enigo::Button::Left)
    }

    fn set_button_down(&mut self, is_down: bool) -> Result<()> {
        self.input.set_button_down(enigo::Button::Left, is_down)
    }

    /// macOS activates an application, and that picks its foremost window.
    fn activate(&mut self, window: WindowId) -> Result<()> {
        if let Some(info) = quartz::windows_on_screen()?.find(window) {
            quartz::activate(info.pid);
        }
        Ok(())
    }
}

impl InputState for MacOsDesktop {
    fn pointer_position(&mut self) -> Result<Option<Point>> {
        self.input.pointer_position().map(Some)
    }

    fn window_at(&mut self, point: Point) -> Result<Option<WindowId>> {
        Ok(quartz::windows_on_screen()?.window_at(point))
    }

    fn focus(&mut self, window: WindowId) -> Result<FocusState> {
        let list = quartz::windows_on_screen()?;
        let focus = list.focus(window, quartz::active_pid(), || quartz::exists(window));
        if focus == FocusState::Focused && list.is_keyboard_taken(window, quartz::keyboard_pid()) {
            return Ok(FocusState::KeyboardGrabbed);
        }
        Ok(focus)
    }

    fn mouse_press_count(&mut self) -> Result<Option<u32>> {
        Ok(Some(quartz::mouse_press_count()))
    }

    fn window_bounds(&mut self, window: WindowId) -> Result<Option<Rect>> {
        Ok(quartz::windows_on_screen()?.bounds(window))
    }
}
