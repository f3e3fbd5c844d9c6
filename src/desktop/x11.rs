//! What xcap and enigo leave out on X11: the focus, and a quick capture.

use std::env;

use anyhow::{Context, Result, ensure};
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

use super::{Focus, WindowId, pixels::Channels};
use crate::vision::{Frame, Point, Rect};

pub struct Platform {
    connection: RustConnection,
    root: Window,
}

impl Platform {
    pub const DESCRIPTION: &str = "X11";
    pub const CANNOT_TYPE: &str = "cannot send keys (use an X server that has the XTEST extension)";

    pub fn connect() -> Result<Self> {
        let display = env::var("DISPLAY").unwrap_or_default();
        ensure!(!display.is_empty(), "there is no display: DISPLAY is not set; run this in a terminal on your desktop");
        let (connection, screen) = x11rb::connect(None)
            .with_context(|| format!("cannot open the display {display} (set DISPLAY to a running X11 desktop)"))?;
        let root = connection.setup().roots[screen].root;
        Ok(Self { connection, root })
    }

    /// In pixels. xcap gives these divided by the desktop's scale and rounded.
    pub fn monitors(&self) -> Result<Vec<Rect>> {
        let monitors = self.connection.randr_get_monitors(self.root, true)?.reply()?.monitors;
        Ok(monitors.iter().map(|at| Rect::new(at.x.into(), at.y.into(), at.width.into(), at.height.into())).collect())
    }

    /// enigo does that well here.
    pub fn move_pointer_directly(&self, _to: Point) -> Result<bool> {
        Ok(false)
    }

    /// xcap connects anew several times a capture, which is slow, and on a scaled desktop it
    /// refuses most regions. `None` leaves an unusual pixel format to it.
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
        match (image.depth, self.connection.setup().image_byte_order) {
            (24 | 32, ImageOrder::LSB_FIRST) => Channels::Bgrx.to_rgba(&mut image.data),
            (30, ImageOrder::LSB_FIRST) => Channels::Bgr10.to_rgba(&mut image.data),
            _ => return Ok(None),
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
