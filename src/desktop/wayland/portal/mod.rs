//! GNOME and KDE: one session of the RemoteDesktop and ScreenCast portals, for which the user is asked once.

mod grant;
mod route;
mod stream;
mod wishes;

use std::time::Duration;

use anyhow::Result;
use grant::Grant;
use route::{Probe, Route};
use stream::Streams;

use super::constants::{GAME_WINDOW, LEFT_BUTTON};
use crate::{
    desktop::{Clock, Controller, Desktop, Focus, InputState, Key, Screen, WindowId, is_at, pixels},
    game::Direction,
    vision::{Frame, Point, Rect},
};

/// How long the pointer's new place may take to come back with the pictures.
const POINTER_LATENESS: Duration = Duration::from_secs(1);
const POINTER_INTERVAL: Duration = Duration::from_millis(10);

pub struct Portal {
    grant: Grant,
    streams: Streams,
    /// By monitor, the pixels to a unit of an absolute place, once a probe has found them.
    units: Vec<Option<f64>>,
}

impl Portal {
    /// The user has `patience` to answer the desktop's dialog.
    pub fn open(patience: Duration) -> Result<Self> {
        let (grant, remote) = Grant::request(patience)?;
        let streams = Streams::open(remote, grant.monitors.iter().map(|monitor| monitor.node).collect())?;
        Ok(Self { units: vec![None; grant.monitors.len()], grant, streams })
    }

    /// The way to a pixel of the monitor with this index.
    fn route(&mut self, index: usize, pixel: Point) -> Result<Route> {
        let (shared, monitor) = (self.grant.monitors[index], self.monitors()?[index]);
        let scale = shared.scale(monitor.x.len());
        if scale != 1.0 {
            return Ok(Route::by_waypoint(pixel, scale));
        }
        if self.units[index].is_none() && self.grant.tells_pointer {
            let probe = Probe::on(monitor);
            let before = self.streams.pointers()?[index];
            self.grant.move_to(shared, probe.jump)?;
            let unit = |landed| probe.unit(landed).filter(|_| Some(landed) != before);
            self.units[index] = self.await_pointer(index, unit)?;
        }
        Ok(Route::direct(pixel, self.units[index].unwrap_or(1.0)))
    }

    /// Waits a moment for the pointer to be on a pixel of this monitor that `judge` takes.
    fn await_pointer<T>(&mut self, index: usize, judge: impl Fn(Point) -> Option<T>) -> Result<Option<T>> {
        let deadline = self.now() + POINTER_LATENESS;
        while self.grant.tells_pointer && self.now() < deadline {
            if let Some(verdict) = self.streams.pointers()?[index].and_then(&judge) {
                return Ok(Some(verdict));
            }
            self.sleep(POINTER_INTERVAL);
        }
        Ok(None)
    }
}

impl Desktop for Portal {
    fn description(&self) -> &'static str {
        "Wayland, through the RemoteDesktop and ScreenCast portals"
    }

    fn forget_shared_monitors(&mut self) -> bool {
        grant::take_token().is_some()
    }
}

impl Clock for Portal {}

impl Screen for Portal {
    fn monitors(&mut self) -> Result<Vec<Rect>> {
        Ok(pixels::side_by_side(self.streams.sizes()?))
    }

    fn scales(&mut self) -> Vec<f32> {
        let monitors = self.grant.monitors.iter().zip(self.streams.sizes().unwrap_or_default());
        monitors.map(|(monitor, [width, _])| monitor.scale(width) as f32).collect()
    }

    fn capture(&mut self, area: Rect) -> Result<Frame> {
        let (index, area) = pixels::on_monitor(self.monitors()?, area)?;
        self.streams.cut(index, area)
    }
}

impl Controller for Portal {
    fn press(&mut self, key: Key) -> Result<()> {
        let keysym = match key {
            Key::Arrow(Direction::Left) => 0xff51,
            Key::Arrow(Direction::Up) => 0xff52,
            Key::Arrow(Direction::Right) => 0xff53,
            Key::Arrow(Direction::Down) => 0xff54,
            Key::Enter => 0xff0d,
            Key::Character(letter) => letter as i32,
        };
        self.grant.press_and_release("NotifyKeyboardKeysym", keysym)
    }

    fn move_pointer(&mut self, to: Point) -> Result<()> {
        let (index, place) = pixels::on_monitor(self.monitors()?, Rect::new(to.x, to.y, 1, 1))?;
        let pixel = place.origin();
        let route = self.route(index, pixel)?;
        self.grant.move_to(self.grant.monitors[index], route.jump)?;
        if let Some(step) = route.step {
            self.grant.move_by(step)?;
        }
        // Whoever means to click checks where it has come to.
        self.await_pointer(index, |landed| is_at(landed, pixel).then_some(())).map(drop)
    }

    fn click(&mut self) -> Result<()> {
        self.grant.press_and_release("NotifyPointerButton", LEFT_BUTTON as i32)
    }

    fn hold_button(&mut self, is_down: bool) -> Result<()> {
        self.grant.hold("NotifyPointerButton", LEFT_BUTTON as i32, is_down)
    }
}

impl InputState for Portal {
    /// `None` also while it is hidden, or on a monitor that is not shared.
    fn pointer(&mut self) -> Result<Option<Point>> {
        let on_desktop = |(monitor, pointer): (Rect, Option<Point>)| {
            let pixel = pointer?;
            let point = Point { x: monitor.x.start + pixel.x, y: monitor.y.start + pixel.y };
            monitor.contains(point).then_some(point)
        };
        Ok(self.monitors()?.into_iter().zip(self.streams.pointers()?).find_map(on_desktop))
    }

    fn window_at(&mut self, _: Point) -> Result<Option<WindowId>> {
        Ok(Some(GAME_WINDOW))
    }

    fn focus(&mut self, _: WindowId) -> Result<Focus> {
        Ok(Focus::Secret)
    }

    fn window_bounds(&mut self, _: WindowId) -> Result<Option<Rect>> {
        Ok(None)
    }
}
