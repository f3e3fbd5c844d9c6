//! What xcap and enigo leave out on X11: the focus, and a quick capture.

use std::env;

use anyhow::{Context, Result, ensure};
use x11rb::{
    COPY_FROM_PARENT, CURRENT_TIME, NONE,
    connection::Connection,
    errors::ReplyError,
    protocol::{
        randr::ConnectionExt as _,
        xproto::{ConnectionExt as _, GrabMode, GrabStatus, ImageFormat, ImageOrder, InputFocus, Window, WindowClass},
    },
    rust_connection::RustConnection,
};

use super::{Focus, WindowId, pixels::Channels};
use crate::vision::{Frame, Point, Rect};

pub struct Platform {
    connection: RustConnection,
    root: Window,
    /// A window that is never shown; see [`Self::is_keyboard_grabbed`].
    probe: Window,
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
        let probe = connection.generate_id()?;
        let class = WindowClass::INPUT_ONLY;
        connection.create_window(0, probe, root, 0, 0, 1, 1, 0, class, COPY_FROM_PARENT, &Default::default())?;
        Ok(Self { connection, root, probe })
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
            true if self.is_keyboard_grabbed()? => Focus::Grabbed,
            true => Focus::Held,
            false if self.parent(window.0)?.is_some() => Focus::Elsewhere,
            false => Focus::WindowClosed,
        })
    }

    /// A grab for a window that is not shown always fails, and so disturbs nobody. The server's
    /// reason tells whether another program holds one.
    fn is_keyboard_grabbed(&self) -> Result<bool> {
        let attempt =
            self.connection.grab_keyboard(false, self.probe, CURRENT_TIME, GrabMode::ASYNC, GrabMode::ASYNC)?;
        Ok(attempt.reply()?.status == GrabStatus::ALREADY_GRABBED)
    }

    /// `letter` is a small Latin one, whose code is its keysym.
    pub fn is_letter_held(&self, letter: char) -> Result<bool> {
        let bits = self.connection.query_keymap()?.reply()?.keys;
        let is_held = |code: &u8| bits[usize::from(code / 8)] >> (code % 8) & 1 == 1;
        for code in (0..=u8::MAX).filter(is_held) {
            if self.connection.get_keyboard_mapping(code, 1)?.reply()?.keysyms.contains(&letter.into()) {
                return Ok(true);
            }
        }
        Ok(false)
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
