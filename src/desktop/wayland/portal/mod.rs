//! The back end for GNOME and KDE: one session of the RemoteDesktop and ScreenCast portals, which
//! the user is asked to allow once.
//!
//! Start with [`PortalDesktop`]. `session.rs` sets the session up and sends input over D-Bus,
//! `stream.rs` receives frames from PipeWire, `refresh.rs` makes up for a lost one, and `route.rs`
//! converts pointer coordinates.

mod params;
mod refresh;
mod route;
mod session;
mod stream;

use std::time::Duration;

use anyhow::Result;
use route::{PointerMoveSteps, PointerScaleProbe};
use session::PortalSession;
use stream::PipeWireStreams;

use super::constants::{GAME_WINDOW, LEFT_BUTTON};
use crate::{
    desktop::{
        Clock, Desktop, FocusState, InputController, InputState, Key, ScreenCapture, WindowId,
        is_pointer_near, pixels,
    },
    game::Direction,
    vision::{Frame, Point, Rect},
};

/// How long the streams may take to report the pointer's new position.
const POINTER_TIMEOUT: Duration = Duration::from_secs(1);
const POINTER_POLL_INTERVAL: Duration = Duration::from_millis(10);

/// The [`Desktop`] of a Wayland session that has the portals.
pub struct PortalDesktop {
    session: PortalSession,
    streams: PipeWireStreams,
    /// For each monitor, the pixels per unit of an absolute position. `None` until it is probed.
    pixels_per_unit: Vec<Option<f64>>,
}

impl PortalDesktop {
    /// The user has `dialog_timeout` to answer the desktop's dialog.
    pub fn open(dialog_timeout: Duration) -> Result<Self> {
        let (session, remote) = PortalSession::request(dialog_timeout)?;
        let streams = PipeWireStreams::open(
            remote,
            session
                .monitors
                .iter()
                .map(|monitor| monitor.node)
                .collect(),
        )?;
        Ok(Self {
            pixels_per_unit: vec![None; session.monitors.len()],
            session,
            streams,
        })
    }

    /// Plans a move to a pixel of the monitor with this index. It may first move the pointer, to
    /// probe the monitor's scale.
    fn plan_route(&mut self, index: usize, pixel: Point) -> Result<PointerMoveSteps> {
        let shared = self.session.monitors[index];
        let monitor = self.monitors()?[index];
        let scale = shared.scale(monitor.x.len());
        if scale != 1.0 {
            return Ok(PointerMoveSteps::by_waypoint(pixel, scale));
        }
        if self.pixels_per_unit[index].is_none() && self.session.reports_pointer {
            let probe = PointerScaleProbe::on(monitor);
            let before = self.streams.pointers()?[index];
            self.session.move_to(shared, probe.target)?;
            self.pixels_per_unit[index] = self.await_pointer(index, |landed| {
                probe
                    .pixels_per_unit(landed)
                    .filter(|_| Some(landed) != before)
            })?;
        }
        Ok(PointerMoveSteps::direct(
            pixel,
            self.pixels_per_unit[index].unwrap_or(1.0),
        ))
    }

    /// Polls the pointer's position on this monitor until `accept` returns a value for it. `None`
    /// on a timeout, or at once if the desktop does not report the pointer.
    fn await_pointer<T>(
        &mut self,
        index: usize,
        accept: impl Fn(Point) -> Option<T>,
    ) -> Result<Option<T>> {
        let deadline = self.now() + POINTER_TIMEOUT;
        while self.session.reports_pointer && self.now() < deadline {
            if let Some(value) = self.streams.pointers()?[index].and_then(&accept) {
                return Ok(Some(value));
            }
            self.sleep(POINTER_POLL_INTERVAL);
        }
        Ok(None)
    }
}

impl Desktop for PortalDesktop {
    fn description(&self) -> &'static str {
        "Wayland, through the RemoteDesktop and ScreenCast portals"
    }

    fn forget_shared_monitors(&mut self) -> bool {
        session::take_restore_token().is_some()
    }
}

impl Clock for PortalDesktop {}

impl ScreenCapture for PortalDesktop {
    fn monitors(&mut self) -> Result<Vec<Rect>> {
        Ok(pixels::side_by_side(self.streams.sizes()?))
    }

    fn scale_factors(&mut self) -> Vec<f32> {
        let monitors = self
            .session
            .monitors
            .iter()
            .zip(self.streams.sizes().unwrap_or_default());
        monitors
            .map(|(monitor, [width, _])| monitor.scale(width) as f32)
            .collect()
    }

    fn capture(&mut self, area: Rect) -> Result<Frame> {
        let (index, area) = pixels::locate_on_monitor(self.monitors()?, area)?;
        self.streams.crop(index, area)
    }
}

impl InputController for PortalDesktop {
    fn press(&mut self, key: Key) -> Result<()> {
        let keysym = match key {
            Key::Arrow(Direction::Left) => 0xff51,
            Key::Arrow(Direction::Up) => 0xff52,
            Key::Arrow(Direction::Right) => 0xff53,
            Key::Arrow(Direction::Down) => 0xff54,
            Key::Enter => 0xff0d,
            Key::Character(letter) => letter as i32,
        };
        self.session
            .press_and_release("NotifyKeyboardKeysym", keysym)
    }

    fn move_pointer(&mut self, to: Point) -> Result<()> {
        let (index, on_monitor) =
            pixels::locate_on_monitor(self.monitors()?, Rect::new(to.x, to.y, 1, 1))?;
        let pixel = on_monitor.origin();
        let route = self.plan_route(index, pixel)?;
        self.session
            .move_to(self.session.monitors[index], route.absolute)?;
        if let Some(step) = route.relative {
            self.session.move_by(step)?;
        }
        // A timeout is not an error: a caller checks the pointer's position before it clicks.
        self.await_pointer(index, |landed| is_pointer_near(landed, pixel).then_some(()))?;
        Ok(())
    }

    fn click(&mut self) -> Result<()> {
        self.session
            .press_and_release("NotifyPointerButton", LEFT_BUTTON as i32)
    }

    fn set_button_down(&mut self, is_down: bool) -> Result<()> {
        self.session
            .set_down("NotifyPointerButton", LEFT_BUTTON as i32, is_down)
    }
}

impl InputState for PortalDesktop {
    /// `None` also while the pointer is hidden, or on a monitor that is not shared.
    fn pointer_position(&mut self) -> Result<Option<Point>> {
        let on_desktop = |(monitor, pointer): (Rect, Option<Point>)| {
            let pixel = pointer?;
            let point = Point {
                x: monitor.x.start + pixel.x,
                y: monitor.y.start + pixel.y,
            };
            monitor.contains(point).then_some(point)
        };
        Ok(self
            .monitors()?
            .into_iter()
            .zip(self.streams.pointers()?)
            .find_map(on_desktop))
    }

    fn window_at(&mut self, _: Point) -> Result<Option<WindowId>> {
        Ok(Some(GAME_WINDOW))
    }

    fn focus(&mut self, _: WindowId) -> Result<FocusState> {
        Ok(FocusState::Unknown)
    }

    fn window_bounds(&mut self, _: WindowId) -> Result<Option<Rect>> {
        Ok(None)
    }
}
