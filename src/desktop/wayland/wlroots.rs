//! The back end for sway and other wlroots compositors, whose protocols let a program capture the
//! screen, send input and follow the focus.

use std::{
    fs::File,
    io::Write,
    os::{fd::AsFd, unix::fs::FileExt},
    time::Duration,
};

use anyhow::{Context, Result, bail};
use rustix::fs::{MemfdFlags, memfd_create};
use wayland_client::{
    Connection, EventQueue, Proxy, QueueHandle,
    globals::{GlobalList, registry_queue_init},
    protocol::{
        wl_buffer::WlBuffer,
        wl_keyboard::{KeyState, KeymapFormat},
        wl_output::WlOutput,
        wl_pointer::ButtonState,
        wl_seat::WlSeat,
        wl_shm::{Format, WlShm},
    },
};
use wayland_protocols_misc::zwp_virtual_keyboard_v1::client::{
    zwp_virtual_keyboard_manager_v1::ZwpVirtualKeyboardManagerV1,
    zwp_virtual_keyboard_v1::ZwpVirtualKeyboardV1,
};
use wayland_protocols_wlr::{
    foreign_toplevel::v1::client::{
        zwlr_foreign_toplevel_handle_v1::ZwlrForeignToplevelHandleV1,
        zwlr_foreign_toplevel_manager_v1::ZwlrForeignToplevelManagerV1,
    },
    screencopy::v1::client::zwlr_screencopy_manager_v1::ZwlrScreencopyManagerV1,
    virtual_pointer::v1::client::{
        zwlr_virtual_pointer_manager_v1::ZwlrVirtualPointerManagerV1,
        zwlr_virtual_pointer_v1::ZwlrVirtualPointerV1,
    },
};

use super::{
    constants::{GAME_WINDOW, LEFT_BUTTON},
    wlroots_events::{BufferShape, ScreencopyState, WaylandOutput, WlrootsState},
};
use crate::{
    desktop::{
        Clock, DISPLAY_LOST, Desktop, FocusState, InputController, InputState, Key, ScreenCapture,
        WindowId,
        pixels::{self, BufferLayout, PixelFormat},
    },
    game::Direction,
    vision::{Frame, Point, Rect},
};

/// The bot's keyboard has its own layout, whatever the user's is.
const KEYMAP: &str = "xkb_keymap { xkb_keycodes { include \"evdev\" }; \
                      xkb_types { include \"complete\" }; xkb_compat { include \"complete\" }; \
                      xkb_symbols { include \"pc+us\" }; };\0";
/// How long each step of a capture may take before the monitor is assumed to be asleep.
const CAPTURE_TIMEOUT: Duration = Duration::from_secs(5);
/// Short, since it can add to the time of every capture.
const CAPTURE_POLL_INTERVAL: Duration = Duration::from_millis(1);

/// Memory shared with the compositor, into which it copies a frame.
struct ShmBuffer {
    shape: BufferShape,
    handle: WlBuffer,
    file: File,
}

/// The [`Desktop`] of a wlroots compositor.
pub struct WlrootsDesktop {
    queue: EventQueue<WlrootsState>,
    state: WlrootsState,
    shm: WlShm,
    screencopy: ZwlrScreencopyManagerV1,
    /// The previous capture's buffer, kept for reuse.
    buffer: Option<ShmBuffer>,
    keyboard: ZwpVirtualKeyboardV1,
    /// One for each monitor, so that positions do not depend on the monitors' scales or layout.
    pointers: Vec<ZwlrVirtualPointerV1>,
    /// `None` until the game has responded to a key.
    game_window: Option<ZwlrForeignToplevelHandleV1>,
}

fn shared_memory() -> Result<File> {
    Ok(memfd_create("bot2048", MemfdFlags::CLOEXEC)?.into())
}

/// Linux's input event code for a key of the US layout. `None` for a character that is not a
/// lower-case letter, a digit or a space.
fn key_code(key: Key) -> Option<u32> {
    /// Runs of keys with consecutive codes, each with the code of its first key.
    const ROWS: [(u32, &str); 5] = [
        (2, "1234567890"),
        (16, "qwertyuiop"),
        (30, "asdfghjkl"),
        (44, "zxcvbnm"),
        (57, " "),
    ];
    match key {
        Key::Arrow(Direction::Up) => Some(103),
        Key::Arrow(Direction::Right) => Some(106),
        Key::Arrow(Direction::Down) => Some(108),
        Key::Arrow(Direction::Left) => Some(105),
        Key::Enter => Some(28),
        Key::Character(letter) => ROWS
            .iter()
            .find_map(|(first, row)| Some(first + row.find(letter)? as u32)),
    }
}

/// Fails for a format that the bot cannot read.
fn pixel_format(format: Format) -> Result<PixelFormat> {
    match format {
        Format::Xrgb8888 | Format::Argb8888 => Ok(PixelFormat::Bgrx),
        Format::Xbgr8888 | Format::Abgr8888 => Ok(PixelFormat::Rgbx),
        Format::Xrgb2101010 | Format::Argb2101010 => Ok(PixelFormat::Bgr10),
        Format::Xbgr2101010 | Format::Abgr2101010 => Ok(PixelFormat::Rgb10),
        _ => bail!("the monitor's pixel format is {format:?}; set it to 8 or 10 bits a channel"),
    }
}

/// Binds every monitor. Their sizes, scales and rotations arrive with the next round trip.
fn bind_outputs(globals: &GlobalList, events: &QueueHandle<WlrootsState>) -> Vec<WaylandOutput> {
    globals
        .contents()
        .clone_list()
        .iter()
        .filter(|global| global.interface == WlOutput::interface().name)
        .map(|global| WaylandOutput {
            handle: globals
                .registry()
                .bind(global.name, global.version.min(2), events, ()),
            size: [0; 2],
            scale: 1,
            is_upright: true,
        })
        .collect()
}

impl WlrootsDesktop {
    /// Fails if the compositor lacks any of the protocols.
    pub fn open() -> Result<Self> {
        let (globals, mut queue) = registry_queue_init(&Connection::connect_to_env()?)?;
        let events = &queue.handle();
        let screencopy = globals.bind(events, 1..=1, ()).context("screencopy")?;
        let keyboard_manager: ZwpVirtualKeyboardManagerV1 = globals
            .bind(events, 1..=1, ())
            .context("virtual keyboard")?;
        let pointer_manager: ZwlrVirtualPointerManagerV1 =
            globals.bind(events, 2..=2, ()).context("virtual pointer")?;
        let _: ZwlrForeignToplevelManagerV1 =
            globals.bind(events, 1..=1, ()).context("list of windows")?;
        let seat: WlSeat = globals.bind(events, 1..=1, ())?;

        let mut state = WlrootsState {
            outputs: bind_outputs(&globals, events),
            ..WlrootsState::default()
        };
        queue.roundtrip(&mut state)?;
        if state.outputs.iter().any(|output| !output.is_upright) {
            log::warn!("a rotated monitor is not searched; put the game on an upright one");
            state.outputs.retain(|output| output.is_upright);
        }

        let keyboard = keyboard_manager.create_virtual_keyboard(&seat, events, ());
        let mut keymap = shared_memory()?;
        keymap.write_all(KEYMAP.as_bytes())?;
        keyboard.keymap(
            KeymapFormat::XkbV1.into(),
            keymap.as_fd(),
            KEYMAP.len() as u32,
        );
        let create_pointer = |output: &WaylandOutput| {
            pointer_manager.create_virtual_pointer_with_output(
                Some(&seat),
                Some(&output.handle),
                events,
                (),
            )
        };
        let pointers = state.outputs.iter().map(create_pointer).collect();
        queue.roundtrip(&mut state)?;
        Ok(Self {
            shm: globals.bind(events, 1..=1, ())?,
            queue,
            state,
            screencopy,
            buffer: None,
            keyboard,
            pointers,
            game_window: None,
        })
    }

    /// Sends the queued requests, and handles the compositor's events.
    fn roundtrip(&mut self) -> Result<()> {
        self.queue
            .roundtrip(&mut self.state)
            .context(DISPLAY_LOST)?;
        Ok(())
    }

    /// Handles events until `poll` returns a value. `None` if the capture fails or times out, as it
    /// does for a monitor that sleeps.
    fn await_capture<T>(
        &mut self,
        poll: impl Fn(&ScreencopyState) -> Option<T>,
    ) -> Result<Option<T>> {
        let deadline = self.now() + CAPTURE_TIMEOUT;
        loop {
            self.roundtrip()?;
            if self.state.capture.has_succeeded == Some(false) || self.now() >= deadline {
                return Ok(None);
            }
            if let Some(value) = poll(&self.state.capture) {
                return Ok(Some(value));
            }
            self.sleep(CAPTURE_POLL_INTERVAL);
        }
    }

    /// Takes the kept buffer if it has this shape, and otherwise replaces it with a new one.
    fn take_buffer(&mut self, shape: BufferShape) -> Result<ShmBuffer> {
        match self.buffer.take() {
            Some(buffer) if buffer.shape == shape => return Ok(buffer),
            Some(outdated) => outdated.handle.destroy(),
            None => {}
        }
        let BufferShape {
            format,
            width,
            height,
            stride,
        } = shape;
        let events = self.queue.handle();
        let file = shared_memory()?;
        file.set_len((height * stride) as u64)?;
        let pool = self
            .shm
            .create_pool(file.as_fd(), height * stride, &events, ());
        let handle = pool.create_buffer(0, width, height, stride, format, &events, ());
        pool.destroy();
        Ok(ShmBuffer {
            shape,
            handle,
            file,
        })
    }

    fn timestamp_ms(&self) -> u32 {
        self.now().as_millis() as u32
    }
}

impl Desktop for WlrootsDesktop {
    fn description(&self) -> &'static str {
        "Wayland, through the wlroots protocols"
    }
}

impl Clock for WlrootsDesktop {}

impl ScreenCapture for WlrootsDesktop {
    fn monitors(&mut self) -> Result<Vec<Rect>> {
        Ok(pixels::side_by_side(
            self.state.outputs.iter().map(|output| output.size),
        ))
    }

    /// A fractional scale is reported rounded up.
    fn scale_factors(&mut self) -> Vec<f32> {
        self.state
            .outputs
            .iter()
            .map(|output| output.scale as f32)
            .collect()
    }

    /// The whole monitor is copied: at a fractional scale, a region would be rounded.
    fn capture(&mut self, area: Rect) -> Result<Frame> {
        let (index, area) = pixels::locate_on_monitor(self.monitors()?, area)?;
        self.state.capture = ScreencopyState::default();
        let frame = self.screencopy.capture_output(
            0,
            &self.state.outputs[index].handle,
            &self.queue.handle(),
            (),
        );
        let Some(shape) = self.await_capture(|capture| capture.buffer_shape)? else {
            frame.destroy();
            return Ok(pixels::black_frame(area));
        };
        let format = pixel_format(shape.format)?;
        let buffer = self.take_buffer(shape)?;
        frame.copy(&buffer.handle);
        let copied = self.await_capture(|capture| capture.has_succeeded)?;
        frame.destroy();
        let layout = BufferLayout {
            size: [shape.width, shape.height],
            stride: shape.stride as usize,
            format,
            is_bottom_up: self.state.capture.is_bottom_up,
        };
        let file = &self.buffer.insert(buffer).file;
        if copied.is_none() {
            return Ok(pixels::black_frame(area));
        }
        layout.crop(area, |offset, row| {
            file.read_exact_at(row, offset as u64).ok()
        })
    }

    /// Releases a key that is not down. The compositor counts that as activity, and passes it to no
    /// window. A pointer motion, even of zero length, could move the focus to another monitor.
    fn postpone_sleep(&mut self) -> Result<()> {
        const KEY_RESERVED: u32 = 0;
        self.keyboard
            .key(self.timestamp_ms(), KEY_RESERVED, KeyState::Released.into());
        self.roundtrip()
    }
}

impl InputController for WlrootsDesktop {
    fn press(&mut self, key: Key) -> Result<()> {
        let code = key_code(key)
            .with_context(|| format!("there is no key for {key:?}; use a letter or a digit"))?;
        for state in [KeyState::Pressed, KeyState::Released] {
            self.keyboard.key(self.timestamp_ms(), code, state.into());
        }
        self.roundtrip()
    }

    fn move_pointer(&mut self, to: Point) -> Result<()> {
        let (index, pixel) =
            pixels::locate_on_monitor(self.monitors()?, Rect::new(to.x, to.y, 1, 1))?;
        let [width, height] = self.state.outputs[index].size.map(|size| size as u32);
        self.pointers[index].motion_absolute(
            self.timestamp_ms(),
            pixel.x.start as u32,
            pixel.y.start as u32,
            width,
            height,
        );
        self.pointers[index].frame();
        self.roundtrip()
    }

    fn click(&mut self) -> Result<()> {
        self.set_button_down(true)?;
        self.set_button_down(false)
    }

    fn set_button_down(&mut self, is_down: bool) -> Result<()> {
        // Any of the pointers will do, since they all drive the same cursor.
        let pointer = self
            .pointers
            .first()
            .context("there is no monitor to click on")?;
        pointer.button(
            self.timestamp_ms(),
            LEFT_BUTTON,
            if is_down {
                ButtonState::Pressed
            } else {
                ButtonState::Released
            },
        );
        pointer.frame();
        self.roundtrip()
    }
}

impl InputState for WlrootsDesktop {
    fn pointer_position(&mut self) -> Result<Option<Point>> {
        Ok(None)
    }

    fn window_at(&mut self, _: Point) -> Result<Option<WindowId>> {
        Ok(Some(GAME_WINDOW))
    }

    fn focus(&mut self, _: WindowId) -> Result<FocusState> {
        self.roundtrip()?;
        Ok(match &self.game_window {
            None => FocusState::Unknown,
            Some(window) if !window.is_alive() => FocusState::WindowClosed,
            Some(_) if self.game_window == self.state.focused => FocusState::Focused,
            Some(_) => FocusState::Unfocused,
        })
    }

    fn identify_focused_window(&mut self) {
        self.game_window.clone_from(&self.state.focused);
    }

    fn window_bounds(&mut self, _: WindowId) -> Result<Option<Rect>> {
        Ok(None)
    }
}
