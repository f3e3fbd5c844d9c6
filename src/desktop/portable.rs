//! Windows and macOS, where xcap lists the windows.

use anyhow::Result;
use xcap::{Monitor, Window};

use super::{Focus, WindowId};
use crate::vision::{Frame, Point, Rect};

pub struct Platform;

impl Platform {
    pub fn connect() -> Result<Self> {
        // It fails only if the awareness is set already.
        #[cfg(target_os = "windows")]
        let _ = enigo::set_dpi_awareness();
        Ok(Self)
    }

    pub fn bounds(&mut self, monitor: &Monitor) -> Result<Rect> {
        Ok(Rect::new(monitor.x()?, monitor.y()?, monitor.width()? as i32, monitor.height()? as i32))
    }

    /// xcap handles scaled desktops itself here.
    pub fn capture_scaled(&mut self, _area: Rect, _monitor: &Monitor) -> Result<Option<Frame>> {
        Ok(None)
    }

    pub fn window_at(&self, point: Point) -> Result<Option<WindowId>> {
        let holds_point = |window: &Window| -> Result<bool> {
            let bounds = Rect::new(window.x()?, window.y()?, window.width()? as i32, window.height()? as i32);
            Ok(!window.is_minimized()? && bounds.contains(point))
        };
        // The list runs from the top down. A window may close while it is read.
        let topmost = Window::all()?.into_iter().find(|window| holds_point(window).unwrap_or(false));
        Ok(topmost.map(|window| window.id()).transpose()?.map(WindowId))
    }

    pub fn focus(&self, window: WindowId) -> Result<Focus> {
        Ok(match Window::all()?.iter().find(|other| other.id().is_ok_and(|id| id == window.0)) {
            Some(found) if found.is_focused()? => Focus::Held,
            Some(_) => Focus::Elsewhere,
            None => Focus::WindowClosed,
        })
    }
}
