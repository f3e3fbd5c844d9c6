//! What xcap and enigo leave out on X11: the focus, and a quick capture.

use std::env;

use anyhow::{Context, Result, bail, ensure};
use x11rb::{
    NONE,
    connection::Connection,
    errors::ReplyError,
    protocol::{
        randr::ConnectionExt as _,
        xproto::{ConnectionExt as _, ImageFormat, ImageOrder, InputFocus, Window},
    },
    rust_connection::RustConnection,
};
use xcap::Monitor;

use super::{Focus, WindowId};
use crate::vision::{Frame, Point, Rect};

pub struct Platform {
    connection: RustConnection,
    root: Window,
}

impl Platform {
    pub fn connect() -> Result<Self> {
        let variable = |name| env::var(name).unwrap_or_default();
        // xcap goes by the same two, and would then ask the portal for a screenshot at every frame.
        if variable("XDG_SESSION_TYPE") == "wayland" || variable("WAYLAND_DISPLAY").to_lowercase().contains("wayland") {
            bail!(
                "this is a Wayland session, where the bot cannot see or type; choose the X11 (Xorg) session at login"
            );
        }
        let display = variable("DISPLAY");
        ensure!(!display.is_empty(), "there is no display: DISPLAY is not set; run this in a terminal on your desktop");
        let (connection, screen) = x11rb::connect(None)
            .with_context(|| format!("cannot open the display {display} (set DISPLAY to a running X11 desktop)"))?;
        let root = connection.setup().roots[screen].root;
        Ok(Self { connection, root })
    }

    /// In pixels. xcap gives these divided by the desktop's scale and rounded.
    pub fn bounds(&self, monitor: &Monitor) -> Result<Rect> {
        let output = monitor.id()?;
        let monitors = self.connection.randr_get_monitors(self.root, true)?.reply()?.monitors;
        let found = monitors.iter().find(|info| info.outputs.contains(&output)).context("a monitor was unplugged")?;
        Ok(Rect::new(found.x.into(), found.y.into(), found.width.into(), found.height.into()))
    }

    /// xcap connects anew several times a capture, which makes it ten times slower, and on a scaled
    /// desktop it refuses most regions. `None` leaves an unusual pixel format to it.
    pub fn capture_directly(&self, area: Rect) -> Result<Option<Frame>> {
        let [x, y, width, height] = area.numbers();
        let request = self.connection.get_image(
            ImageFormat::Z_PIXMAP,
            self.root,
            x as i16,
            y as i16,
            width as u16,
            height as u16,
            !0,
        )?;
        let mut image = request.reply()?;
        if !matches!(image.depth, 24 | 32) || self.connection.setup().image_byte_order != ImageOrder::LSB_FIRST {
            return Ok(None);
        }
        for pixel in image.data.as_chunks_mut().0 {
            // From blue, green, red, as one word so that the compiler can do many at once.
            *pixel = (u32::from_be_bytes(*pixel) >> 8 | 0xff00_0000).to_le_bytes();
        }
        Frame::from_raw(width as u32, height as u32, image.data).map(Some).context("the display sent too few pixels")
    }

    pub fn window_at(&self, point: Point) -> Result<Option<WindowId>> {
        let child =
            self.connection.translate_coordinates(self.root, self.root, point.x as i16, point.y as i16)?.reply()?.child;
        Ok((child != NONE).then_some(WindowId(child)))
    }

    pub fn focus(&self, window: WindowId) -> Result<Focus> {
        let mut focused = self.connection.get_input_focus()?.reply()?.focus;
        // With no window manager, keys go to whatever is under the pointer.
        if focused == u32::from(InputFocus::POINTER_ROOT) || focused == self.root {
            focused = self.connection.query_pointer(self.root)?.reply()?.child;
        }
        // The window manager's frame is the top-level window; the focus is somewhere inside it.
        while focused != window.0
            && let Some(parent) = self.parent(focused)?
        {
            focused = parent;
        }
        Ok(match focused == window.0 {
            true => Focus::Held,
            false if self.parent(window.0)?.is_some() => Focus::Elsewhere,
            false => Focus::WindowClosed,
        })
    }

    pub fn window_bounds(&self, window: WindowId) -> Result<Option<Rect>> {
        // A top-level window's place is relative to the root.
        let found = unless_gone(self.connection.get_geometry(window.0)?.reply())?;
        Ok(found.map(|at| Rect::new(at.x.into(), at.y.into(), at.width.into(), at.height.into())))
    }

    /// `None` if the window does not exist.
    fn parent(&self, window: Window) -> Result<Option<Window>> {
        Ok(unless_gone(self.connection.query_tree(window)?.reply())?.map(|tree| tree.parent))
    }
}

/// The server answers a question about a closed window with an error.
fn unless_gone<T>(reply: Result<T, ReplyError>) -> Result<Option<T>> {
    match reply {
        Err(ReplyError::X11Error(_)) => Ok(None),
        reply => Ok(Some(reply?)),
    }
}
