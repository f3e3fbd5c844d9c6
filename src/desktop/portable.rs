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

    pub fn bounds(&self, monitor: &Monitor) -> Result<Rect> {
        Ok(Rect::new(monitor.x()?, monitor.y()?, monitor.width()? as i32, monitor.height()? as i32))
    }

    /// xcap does all the capturing here.
    pub fn capture_directly(&self, _area: Rect) -> Result<Option<Frame>> {
        Ok(None)
    }

    pub fn window_at(&self, point: Point) -> Result<Option<WindowId>> {
        let holds_point =
            |window: &Window| -> Result<bool> { Ok(!window.is_minimized()? && bounds(window)?.contains(point)) };
        // The list runs from the top down. A window may close while it is read.
        let topmost = Window::all()?.into_iter().find(|window| holds_point(window).unwrap_or(false));
        Ok(topmost.map(|window| window.id()).transpose()?.map(WindowId))
    }

    pub fn focus(&self, window: WindowId) -> Result<Focus> {
        Ok(match find(window)? {
            Some(found) if found.is_focused()? => Focus::Held,
            Some(_) => Focus::Elsewhere,
            None => Focus::WindowClosed,
        })
    }

    pub fn window_bounds(&self, window: WindowId) -> Result<Option<Rect>> {
        find(window)?.as_ref().map(bounds).transpose()
    }
}

fn find(window: WindowId) -> Result<Option<Window>> {
    Ok(Window::all()?.into_iter().find(|other| other.id().is_ok_and(|id| id == window.0)))
}

fn bounds(window: &Window) -> Result<Rect> {
    Ok(Rect::new(window.x()?, window.y()?, window.width()? as i32, window.height()? as i32))
}
