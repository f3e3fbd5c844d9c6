//! macOS: Quartz lists the windows, xcap sees, and enigo types.

mod quartz;

use std::mem::ManuallyDrop;

use anyhow::{Context, Result, ensure};

use super::{
    Clock, Controller, Desktop, Focus, FunctionKey, InputState, Key, KeySensor, Screen, WindowId, camera::Camera,
    hands::Hands, mac_keys,
};
use crate::vision::{Frame, Point, Rect};

pub struct MacOs {
    camera: Camera,
    /// Dropping enigo sleeps 20 ms for each key sent. It holds no key down, so nothing is left undone.
    hands: ManuallyDrop<Hands>,
}

impl MacOs {
    pub fn open() -> Result<Self> {
        // Without this permission a capture succeeds, and shows only the wallpaper.
        ensure!(
            quartz::may_capture(),
            "cannot see the screen; switch your terminal on under System Settings > Privacy & Security > Screen \
             Recording, and under Accessibility for the keys, and restart it"
        );
        let hands = Hands::new().context(
            "cannot send keys (switch your terminal on under System Settings > Privacy & Security > Accessibility, \
             and restart it)",
        )?;
        Ok(Self { camera: Camera::default(), hands: ManuallyDrop::new(hands) })
    }
}

pub fn key_sensor(key: FunctionKey) -> KeySensor {
    /// Of F1 to F12.
    const KEY_CODES: [u16; 12] = [122, 120, 99, 118, 96, 97, 98, 100, 101, 109, 103, 111];
    Box::new(move || quartz::is_key_held(KEY_CODES[usize::from(key.index())]))
}

impl Desktop for MacOs {
    fn description(&self) -> &'static str {
        "macOS"
    }
}

impl Clock for MacOs {}

impl Screen for MacOs {
    fn monitors(&mut self) -> Result<Vec<Rect>> {
        self.camera.list_monitors()
    }

    fn scales(&mut self) -> Vec<f32> {
        self.camera.scales()
    }

    fn capture(&mut self, area: Rect) -> Result<Frame> {
        objc2::rc::autoreleasepool(|_| self.camera.capture(area))
    }
}

impl Controller for MacOs {
    fn press(&mut self, key: Key) -> Result<()> {
        // enigo would send the A key for a letter that the user's layout lacks.
        if let Key::Character(letter) = key
            && let Some(code) = mac_keys::code(letter)
        {
            return quartz::press(code, letter);
        }
        self.hands.press(key)
    }

    fn move_pointer(&mut self, to: Point) -> Result<()> {
        self.hands.move_pointer(to)
    }

    fn click(&mut self) -> Result<()> {
        self.hands.click(enigo::Button::Left)
    }

    fn hold_button(&mut self, is_down: bool) -> Result<()> {
        self.hands.hold(enigo::Button::Left, is_down)
    }

    /// macOS activates an application, and that picks its foremost window.
    fn activate(&mut self, window: WindowId) -> Result<()> {
        if let Some(listed) = quartz::windows_on_screen()?.find(window) {
            quartz::activate(listed.process);
        }
        Ok(())
    }
}

impl InputState for MacOs {
    fn pointer(&mut self) -> Result<Option<Point>> {
        self.hands.pointer().map(Some)
    }

    fn window_at(&mut self, point: Point) -> Result<Option<WindowId>> {
        Ok(quartz::windows_on_screen()?.window_at(point))
    }

    fn focus(&mut self, window: WindowId) -> Result<Focus> {
        let list = quartz::windows_on_screen()?;
        Ok(list.focus(window, quartz::active_process(), || quartz::exists(window)))
    }

    fn mouse_presses(&mut self) -> Result<Option<u32>> {
        Ok(Some(quartz::mouse_presses()))
    }

    fn window_bounds(&mut self, window: WindowId) -> Result<Option<Rect>> {
        Ok(quartz::windows_on_screen()?.bounds(window))
    }
}
