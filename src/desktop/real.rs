//! The user's desktop: xcap sees it and enigo types on it.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use enigo::{Enigo, Keyboard, Mouse};
use image::imageops::{self, FilterType};
use xcap::Monitor;

#[cfg(not(target_os = "linux"))]
use super::portable::Platform;
#[cfg(target_os = "linux")]
use super::x11::Platform;
use super::{Clock, Focus, Input, Key, Screen, WindowId};
use crate::{
    game::Direction,
    vision::{Frame, Point, Rect},
};

const DISPLAY_LOST: &str = "the display no longer answers (if it is still there, start again)";

pub struct RealDesktop {
    platform: Platform,
    enigo: Enigo,
    monitors: Vec<(Monitor, Rect)>,
    opened: Instant,
}

impl RealDesktop {
    pub fn open() -> Result<Self> {
        let platform = Platform::connect()?;
        let settings = enigo::Settings { linux_delay: 0, ..Default::default() };
        let enigo = Enigo::new(&settings).context("cannot send keys (allow this program to control the keyboard)")?;
        Ok(Self { platform, enigo, monitors: Vec::new(), opened: Instant::now() })
    }
}

impl Screen for RealDesktop {
    fn monitors(&mut self) -> Result<Vec<Rect>> {
        self.monitors.clear();
        for monitor in Monitor::all().context(DISPLAY_LOST)? {
            let bounds = self.platform.bounds(&monitor).context(DISPLAY_LOST)?;
            // A mirrored monitor would show the one board twice.
            if self.monitors.iter().all(|(_, other)| *other != bounds) {
                self.monitors.push((monitor, bounds));
            }
        }
        Ok(self.monitors.iter().map(|&(_, bounds)| bounds).collect())
    }

    fn capture(&mut self, area: Rect) -> Result<Frame> {
        let holder = self.monitors.iter().find(|(_, bounds)| bounds.overlap(area) == Some(area));
        let (monitor, bounds) =
            holder.with_context(|| format!("{area} is not on one monitor; move the game onto one"))?;
        let [x, y, width, height] = area.shifted(-bounds.origin()).numbers().map(|number| number as u32);
        let frame = match self.platform.capture_directly(area).context(DISPLAY_LOST)? {
            Some(frame) => frame,
            None => monitor.capture_region(x, y, width, height).with_context(|| format!("cannot capture {area}"))?,
        };
        // A Retina display gives more pixels than points.
        Ok(if frame.dimensions() == (width, height) {
            frame
        } else {
            imageops::resize(&frame, width, height, FilterType::Triangle)
        })
    }
}

impl Input for RealDesktop {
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

    fn pointer(&mut self) -> Result<Point> {
        self.enigo.location().map(|(x, y)| Point { x, y }).context(DISPLAY_LOST)
    }

    fn move_pointer(&mut self, to: Point) -> Result<()> {
        self.enigo.move_mouse(to.x, to.y, enigo::Coordinate::Abs).context(DISPLAY_LOST)
    }

    fn click(&mut self) -> Result<()> {
        self.enigo.button(enigo::Button::Left, enigo::Direction::Click).context(DISPLAY_LOST)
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
}

impl Clock for RealDesktop {
    fn now(&self) -> Duration {
        self.opened.elapsed()
    }

    fn sleep(&mut self, time: Duration) {
        std::thread::sleep(time);
    }
}
