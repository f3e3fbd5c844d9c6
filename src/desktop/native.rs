//! X11, Windows and macOS: xcap sees the desktop and enigo types on it.

use anyhow::{Context, Result};
use enigo::{Enigo, Keyboard, Mouse};
use xcap::Monitor;

#[cfg(not(target_os = "linux"))]
use super::portable::Platform;
#[cfg(target_os = "linux")]
use super::x11::Platform;
use super::{Clock, Controller, DISPLAY_LOST, Desktop, Focus, InputState, Key, Screen, WindowId, pixels};
use crate::{
    game::Direction,
    vision::{Frame, Point, Rect},
};

/// On macOS, dropping enigo sleeps 20 ms for each key sent. It holds no key down, so nothing is left undone.
#[cfg(target_os = "macos")]
type Hands = std::mem::ManuallyDrop<Enigo>;
#[cfg(not(target_os = "macos"))]
type Hands = Box<Enigo>;

pub struct NativeDesktop {
    platform: Platform,
    enigo: Hands,
    monitors: Vec<Rect>,
}

impl NativeDesktop {
    pub fn open() -> Result<Self> {
        let platform = Platform::connect()?;
        let settings = enigo::Settings { linux_delay: 0, ..Default::default() };
        let enigo = Enigo::new(&settings).context(Platform::CANNOT_TYPE)?;
        Ok(Self { platform, enigo: Hands::new(enigo), monitors: Vec::new() })
    }
}

impl Desktop for NativeDesktop {
    fn description(&self) -> &'static str {
        Platform::DESCRIPTION
    }
}

impl Clock for NativeDesktop {}

impl Screen for NativeDesktop {
    fn monitors(&mut self) -> Result<Vec<Rect>> {
        self.monitors.clear();
        for monitor in self.platform.monitors().context(DISPLAY_LOST)? {
            // A mirrored monitor would show the one board twice.
            if !self.monitors.contains(&monitor) {
                self.monitors.push(monitor);
            }
        }
        Ok(self.monitors.clone())
    }

    fn scales(&mut self) -> Vec<f32> {
        Monitor::all().and_then(|monitors| monitors.iter().map(Monitor::scale_factor).collect()).unwrap_or_default()
    }

    fn capture(&mut self, area: Rect) -> Result<Frame> {
        let [x, y, width, height] =
            pixels::on_monitor(self.monitors.clone(), area)?.1.numbers().map(|number| number as u32);
        if let Some(frame) = self.platform.capture_directly(area).context(DISPLAY_LOST)? {
            return Ok(frame);
        }
        let monitor = Monitor::from_point(area.centre().x, area.centre().y);
        let frame = monitor.and_then(|monitor| monitor.capture_region(x, y, width, height));
        Ok(pixels::to_points(frame.with_context(|| format!("cannot capture {area}"))?, area))
    }
}

impl Controller for NativeDesktop {
    fn press(&mut self, key: Key) -> Result<()> {
        let key = match key {
            Key::Arrow(Direction::Up) => enigo::Key::UpArrow,
            Key::Arrow(Direction::Right) => enigo::Key::RightArrow,
            Key::Arrow(Direction::Down) => enigo::Key::DownArrow,
            Key::Arrow(Direction::Left) => enigo::Key::LeftArrow,
            Key::Character(' ') => enigo::Key::Space,
            Key::Character(c) => enigo::Key::Unicode(c),
            Key::Enter => enigo::Key::Return,
        };
        // Always down and up together, so that no exit can leave a key held.
        self.enigo.key(key, enigo::Direction::Click).context(DISPLAY_LOST)
    }

    fn move_pointer(&mut self, to: Point) -> Result<()> {
        if self.platform.move_pointer_directly(to)? {
            return Ok(());
        }
        self.enigo.move_mouse(to.x, to.y, enigo::Coordinate::Abs).context(DISPLAY_LOST)
    }

    fn click(&mut self) -> Result<()> {
        self.enigo.button(enigo::Button::Left, enigo::Direction::Click).context(DISPLAY_LOST)
    }
}

impl InputState for NativeDesktop {
    fn pointer(&mut self) -> Result<Option<Point>> {
        self.enigo.location().map(|(x, y)| Some(Point { x, y })).context(DISPLAY_LOST)
    }

    fn window_at(&mut self, point: Point) -> Result<Option<WindowId>> {
        self.platform.window_at(point).context(DISPLAY_LOST)
    }

    fn focus(&mut self, window: WindowId) -> Result<Focus> {
        self.platform.focus(window).context(DISPLAY_LOST)
    }

    fn window_bounds(&mut self, window: WindowId) -> Result<Option<Rect>> {
        self.platform.window_bounds(window).context(DISPLAY_LOST)
    }

    #[cfg(target_os = "linux")]
    fn is_letter_held(&mut self, letter: char) -> Result<bool> {
        self.platform.is_letter_held(letter).context(DISPLAY_LOST)
    }
}
