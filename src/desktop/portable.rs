//! Windows and macOS, where xcap lists the windows.

use anyhow::Result;
use xcap::{Monitor, Window};

use super::{Focus, WindowId};
use crate::vision::{Frame, Point, Rect};

pub struct Platform;

impl Platform {
    pub const DESCRIPTION: &str = if cfg!(target_os = "macos") { "macOS" } else { "Windows" };
    pub const CANNOT_TYPE: &str = match cfg!(target_os = "macos") {
        true => {
            "cannot send keys (switch your terminal on under System Settings > Privacy & Security > Accessibility, and restart it)"
        }
        false => "cannot send keys (run this in a terminal on your desktop)",
    };

    pub fn connect() -> Result<Self> {
        // Or coordinates on a scaled monitor are not its pixels. It fails only if the awareness is set already.
        #[cfg(target_os = "windows")]
        let _ = enigo::set_dpi_awareness();
        // Without this permission a capture succeeds, and shows only the wallpaper.
        #[cfg(target_os = "macos")]
        anyhow::ensure!(
            objc2_core_graphics::CGPreflightScreenCaptureAccess()
                || objc2_core_graphics::CGRequestScreenCaptureAccess(),
            "cannot see the screen; switch your terminal on under System Settings > Privacy & Security > Screen \
             Recording, and under Accessibility for the keys, and restart it"
        );
        Ok(Self)
    }

    pub fn monitors(&self) -> Result<Vec<Rect>> {
        let bounds = |at: &Monitor| Ok(Rect::new(at.x()?, at.y()?, at.width()? as i32, at.height()? as i32));
        Monitor::all()?.iter().map(bounds).collect()
    }

    /// enigo scales its moves to the main monitor, and so misses on any other.
    #[cfg(target_os = "windows")]
    pub fn move_pointer_directly(&self, to: Point) -> Result<bool> {
        // SAFETY: it takes two plain numbers, and touches no memory of ours.
        #[allow(unsafe_code)]
        unsafe { windows::Win32::UI::WindowsAndMessaging::SetCursorPos(to.x, to.y) }?;
        Ok(true)
    }

    #[cfg(not(target_os = "windows"))]
    pub fn move_pointer_directly(&self, _to: Point) -> Result<bool> {
        Ok(false)
    }

    /// xcap does all the capturing here.
    pub fn capture_directly(&self, _area: Rect) -> Result<Option<Frame>> {
        Ok(None)
    }

    pub fn window_at(&self, point: Point) -> Result<Option<WindowId>> {
        let holds_point =
            |window: &Window| -> Result<bool> { Ok(!window.is_minimized()? && bounds(window)?.contains(point)) };
        // The list runs from the top down. A window may close while it is read.
        let topmost = ordinary_windows()?.find(|window| holds_point(window).unwrap_or(false));
        Ok(topmost.map(|window| window.id()).transpose()?.map(WindowId))
    }

    pub fn focus(&self, window: WindowId) -> Result<Focus> {
        Ok(match find(window)? {
            Some(found) if found.is_focused()? && is_foremost(&found)? => Focus::Held,
            Some(_) => Focus::Elsewhere,
            None => Focus::WindowClosed,
        })
    }

    pub fn window_bounds(&self, window: WindowId) -> Result<Option<Rect>> {
        find(window)?.as_ref().map(bounds).transpose()
    }
}

/// Without the clear sheets that macOS keeps above all windows.
fn ordinary_windows() -> Result<impl Iterator<Item = Window>> {
    let is_sheet = |window: &Window| {
        window.app_name().is_ok_and(|name| ["Dock", "Window Server", "Notification Center"].contains(&&*name))
    };
    Ok(Window::all()?.into_iter().filter(move |window| !cfg!(target_os = "macos") || !is_sheet(window)))
}

/// macOS tells only which application has the focus. Its keys go to the foremost of its windows.
fn is_foremost(window: &Window) -> Result<bool> {
    if !cfg!(target_os = "macos") {
        return Ok(true);
    }
    // A tooltip or a link's address is a window too, but takes no keys.
    let is_rival =
        |other: &Window| other.pid().ok() == window.pid().ok() && other.height().is_ok_and(|height| height > 100);
    Ok(Window::all()?.iter().find(|other| is_rival(other)).is_some_and(|first| first.id().ok() == window.id().ok()))
}

fn find(window: WindowId) -> Result<Option<Window>> {
    Ok(Window::all()?.into_iter().find(|other| other.id().is_ok_and(|id| id == window.0)))
}

fn bounds(window: &Window) -> Result<Rect> {
    Ok(Rect::new(window.x()?, window.y()?, window.width()? as i32, window.height()? as i32))
}
