//! Requests to the X server, over one connection. That includes the captures of a part of a monitor:
//! xcap connects anew many times for each, and on a scaled desktop it refuses most regions.

use std::env;

use anyhow::{Context, Result, bail, ensure};
use x11rb::{
    COPY_FROM_PARENT, CURRENT_TIME, NONE,
    connection::Connection,
    errors::ReplyError,
    protocol::{
        Event,
        randr::{ConnectionExt as _, MonitorInfo},
        screensaver::ConnectionExt as _,
        xinput::{self, ConnectionExt as _, XIEventMask},
        xproto::{
            Atom, AtomEnum, ClientMessageEvent, ConnectionExt as _, EventMask, GetImageReply,
            GrabMode, GrabStatus, ImageFormat, ImageOrder, InputFocus, Window, WindowClass,
        },
    },
    rust_connection::RustConnection,
};

use crate::{
    desktop::{
        DISPLAY_LOST, FocusState, WindowId,
        pixels::{self, PixelFormat},
    },
    vision::{Frame, Point, Rect},
};

/// The root window's property that names the focused window, and the request to change it.
const ACTIVE_WINDOW: &[u8] = b"_NET_ACTIVE_WINDOW";

/// A connection to the X server, with the requests that the bot makes.
pub struct X11Connection {
    connection: RustConnection,
    root: Window,
    /// A window that is never shown; see [`Self::is_keyboard_grabbed`].
    hidden_window: Window,
}

impl X11Connection {
    pub fn connect() -> Result<Self> {
        let display = env::var("DISPLAY").unwrap_or_default();
        ensure!(
            !display.is_empty(),
            "there is no display: DISPLAY is not set; run this in a terminal on your desktop"
        );
        let (connection, screen) = x11rb::connect(None).with_context(|| {
            format!("cannot open the display {display} (set DISPLAY to a running X11 desktop)")
        })?;
        let root = connection.setup().roots[screen].root;
        let hidden_window = connection.generate_id()?;
        connection.create_window(
            0,
            hidden_window,
            root,
            0,
            0,
            1,
            1,
            0,
            WindowClass::INPUT_ONLY,
            COPY_FROM_PARENT,
            &Default::default(),
        )?;
        Ok(Self {
            connection,
            root,
            hidden_window,
        })
    }

    /// The bounds of each active monitor, in pixels.
    pub fn monitors(&self) -> Result<Vec<Rect>> {
        Ok(self.monitor_infos()?.iter().map(monitor_bounds).collect())
    }

    fn monitor_infos(&self) -> Result<Vec<MonitorInfo>> {
        let request = self.connection.randr_get_monitors(self.root, true)?;
        Ok(request.reply()?.monitors)
    }

    /// The RandR output by which xcap knows the monitor at `bounds`. `None` if xcap cannot capture
    /// that monitor: it has no output of its own, as when one screen is split in two, or its pixels
    /// do not have the usual 24 bits.
    #[cfg(feature = "xcap")]
    pub fn output_for_xcap(&self, bounds: Rect) -> Result<Option<u32>> {
        let mut screens = self.connection.setup().roots.iter();
        if !screens.any(|screen| screen.root == self.root && screen.root_depth == 24) {
            return Ok(None);
        }
        let monitors = self.monitor_infos()?;
        let is_own_output = |output: &u32| {
            let mut owners = monitors.iter().filter(|info| info.outputs.contains(output));
            owners.all(|info| monitor_bounds(info) == bounds)
        };
        let mut outputs = monitors.iter().flat_map(|info| &info.outputs).copied();
        Ok(outputs.find(is_own_output))
    }

    /// The scale factor that the `Xft.dpi` resource sets. `None` if it is not set.
    pub fn scale_factor(&self) -> Option<f32> {
        const BASE_DPI: f32 = 96.0;
        let resources = self
            .connection
            .get_property(
                false,
                self.root,
                AtomEnum::RESOURCE_MANAGER,
                AtomEnum::STRING,
                0,
                u32::MAX / 4,
            )
            .ok()?
            .reply()
            .ok()?;
        let resources = String::from_utf8_lossy(&resources.value);
        let dpi: f32 = resources
            .lines()
            .find_map(|line| line.strip_prefix("Xft.dpi:"))?
            .trim()
            .parse()
            .ok()?;
        Some(dpi / BASE_DPI)
    }

    pub fn capture(&self, area: Rect) -> Result<Frame> {
        let mut image = self.get_image(area).context(DISPLAY_LOST)?;
        match (image.depth, self.connection.setup().image_byte_order) {
            (24 | 32, ImageOrder::LSB_FIRST) => PixelFormat::Bgrx.to_rgba(&mut image.data),
            (30, ImageOrder::LSB_FIRST) => PixelFormat::Bgr10.to_rgba(&mut image.data),
            (16, ImageOrder::LSB_FIRST) => {
                image.data = pixels::rgb565_to_rgba(&image.data, area.x.len() as usize)
            }
            (depth, _) => bail!(
                "cannot read this display's pixels of {depth} bits; set its colour depth to 24"
            ),
        }
        Frame::from_raw(area.x.len() as u32, area.y.len() as u32, image.data)
            .context("the display sent too few pixels")
    }

    fn get_image(&self, area: Rect) -> Result<GetImageReply> {
        const ALL_PLANES: u32 = !0;
        let [x, y, width, height] = area.to_xywh();
        Ok(self
            .connection
            .get_image(
                ImageFormat::Z_PIXMAP,
                self.root,
                x as i16,
                y as i16,
                width as u16,
                height as u16,
                ALL_PLANES,
            )?
            .reply()?)
    }

    /// Stops the server's own screen saver and power saving for as long as this connection lasts.
    pub fn suspend_screen_saver(&self) -> Result<()> {
        Ok(self.connection.screensaver_suspend(1)?.check()?)
    }

    /// The top-level window at `point`. `None` if only the root window is there.
    pub fn window_at(&self, point: Point) -> Result<Option<WindowId>> {
        let child = self
            .connection
            .translate_coordinates(self.root, self.root, point.x as i16, point.y as i16)?
            .reply()?
            .child;
        Ok((child != NONE).then_some(WindowId(child)))
    }

    /// Whether keys would reach this top-level window.
    pub fn focus(&self, window: WindowId) -> Result<FocusState> {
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
        Ok(if focused == window.0 {
            if self.is_keyboard_grabbed()? {
                FocusState::KeyboardGrabbed
            } else {
                FocusState::Focused
            }
        } else if self.parent(window.0)?.is_some() {
            FocusState::Unfocused
        } else {
            FocusState::WindowClosed
        })
    }

    /// Whether another program has grabbed the keyboard. A grab for an unmapped window always
    /// fails, and so has no effect, but the reason for the failure gives the answer.
    fn is_keyboard_grabbed(&self) -> Result<bool> {
        let attempt = self.connection.grab_keyboard(
            false,
            self.hidden_window,
            CURRENT_TIME,
            GrabMode::ASYNC,
            GrabMode::ASYNC,
        )?;
        Ok(attempt.reply()?.status == GrabStatus::ALREADY_GRABBED)
    }

    /// The client window that the window manager reports as active, not its frame.
    pub fn active_window(&self) -> Result<Option<WindowId>> {
        let name = self.atom(ACTIVE_WINDOW)?;
        let property = self
            .connection
            .get_property(false, self.root, name, AtomEnum::WINDOW, 0, 1)?
            .reply()?;
        Ok(property
            .value32()
            .into_iter()
            .flatten()
            .find(|&window| window != NONE)
            .map(WindowId))
    }

    /// Asks the window manager to focus `window`, which may be a client window or its frame.
    pub fn activate(&self, window: WindowId) -> Result<()> {
        let Some(client) = self.find_client_window(window.0)? else {
            return Ok(());
        };
        // Window managers obey a request that says that it comes straight from the user.
        const FROM_USER: u32 = 2;
        let request = ClientMessageEvent::new(
            32,
            client,
            self.atom(ACTIVE_WINDOW)?,
            [FROM_USER, CURRENT_TIME, 0, 0, 0],
        );
        let to_manager = EventMask::SUBSTRUCTURE_REDIRECT | EventMask::SUBSTRUCTURE_NOTIFY;
        Ok(self
            .connection
            .send_event(false, self.root, to_manager, request)?
            .check()?)
    }

    /// The client window inside a window manager's frame: the first that has `WM_STATE` set.
    fn find_client_window(&self, frame: Window) -> Result<Option<Window>> {
        let wm_state = self.atom(b"WM_STATE")?;
        let mut pending = vec![frame];
        while let Some(window) = pending.pop() {
            let state = none_if_window_gone(
                self.connection
                    .get_property(false, window, wm_state, AtomEnum::ANY, 0, 0)?
                    .reply(),
            )?;
            if state.is_some_and(|state| state.type_ != NONE) {
                return Ok(Some(window));
            }
            let tree = none_if_window_gone(self.connection.query_tree(window)?.reply())?;
            pending.extend(tree.into_iter().flat_map(|tree| tree.children));
        }
        Ok(None)
    }

    /// Subscribes to the presses of mouse buttons in every window.
    pub fn subscribe_to_mouse_presses(&self) -> Result<()> {
        // Before version 2.1, a press during another program's grab is not reported.
        self.connection.xinput_xi_query_version(2, 2)?.reply()?;
        let presses = xinput::EventMask {
            deviceid: xinput::Device::ALL_MASTER.into(),
            mask: vec![XIEventMask::RAW_BUTTON_PRESS],
        };
        Ok(self
            .connection
            .xinput_xi_select_events(self.root, &[presses])?
            .check()?)
    }

    /// The number of presses since the previous call.
    pub fn take_mouse_presses(&self) -> Result<u32> {
        /// The higher numbers are turns of the wheel.
        const BUTTONS: std::ops::RangeInclusive<u32> = 1..=3;
        let mut presses = 0;
        while let Some(event) = self.connection.poll_for_event()? {
            if let Event::XinputRawButtonPress(press) = event
                && BUTTONS.contains(&press.detail)
            {
                presses += 1;
            }
        }
        Ok(presses)
    }

    fn atom(&self, name: &[u8]) -> Result<Atom> {
        Ok(self.connection.intern_atom(false, name)?.reply()?.atom)
    }

    /// Takes ownership of a selection until this connection ends. Returns `false` if it already has
    /// an owner.
    pub fn claim_selection(&self, name: &[u8]) -> Result<bool> {
        let selection = self.atom(name)?;
        // The grab makes the test and the claim atomic.
        self.connection.grab_server()?;
        let is_free = self
            .connection
            .get_selection_owner(selection)?
            .reply()?
            .owner
            == NONE;
        if is_free {
            self.connection
                .set_selection_owner(self.hidden_window, selection, CURRENT_TIME)?;
        }
        self.connection.ungrab_server()?.check()?;
        Ok(is_free)
    }

    /// Whether a key that has this keysym is down.
    pub fn is_key_down(&self, keysym: u32) -> Result<bool> {
        let bits = self.connection.query_keymap()?.reply()?.keys;
        let is_down = |code: &u8| bits[usize::from(code / 8)] >> (code % 8) & 1 == 1;
        for code in (0..=u8::MAX).filter(is_down) {
            if self
                .connection
                .get_keyboard_mapping(code, 1)?
                .reply()?
                .keysyms
                .contains(&keysym)
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// `None` if the window has been closed.
    pub fn window_bounds(&self, window: WindowId) -> Result<Option<Rect>> {
        // A top-level window's position is relative to the root.
        let geometry = none_if_window_gone(self.connection.get_geometry(window.0)?.reply())?;
        Ok(geometry
            .map(|at| Rect::new(at.x.into(), at.y.into(), at.width.into(), at.height.into())))
    }

    /// `None` if the window does not exist.
    fn parent(&self, window: Window) -> Result<Option<Window>> {
        Ok(
            none_if_window_gone(self.connection.query_tree(window)?.reply())?
                .map(|tree| tree.parent),
        )
    }
}

fn monitor_bounds(info: &MonitorInfo) -> Rect {
    Rect::new(
        info.x.into(),
        info.y.into(),
        info.width.into(),
        info.height.into(),
    )
}

/// Maps a protocol error to `None`, since that is how the server answers about a closed window.
fn none_if_window_gone<T>(reply: Result<T, ReplyError>) -> Result<Option<T>> {
    match reply {
        Err(ReplyError::X11Error(_)) => Ok(None),
        reply => Ok(Some(reply?)),
    }
}
