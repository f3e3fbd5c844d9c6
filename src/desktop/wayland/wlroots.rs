//! Sway and its kin, which let a program copy the screen, type, point and follow the focus.

use std::{
    fs::File,
    io::Write,
    os::{fd::AsFd, unix::fs::FileExt},
    time::Duration,
};

use anyhow::{Context, Result, bail};
use rustix::fs::{MemfdFlags, memfd_create};
use wayland_client::{
    Connection, EventQueue, Proxy,
    globals::registry_queue_init,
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
    wlroots_events::{ScreencopyState, WaylandOutput, WlrootsState},
};
use crate::{
    desktop::{
        Clock, DISPLAY_LOST, Desktop, FocusState, InputController, InputState, Key, ScreenCapture,
        WindowId,
        pixels::{self, BufferLayout, PixelFormat},
    },
    vision::{Frame, Point, Rect},
};

/// The bot's keyboard has its own layout, whatever the user's is.
const KEYMAP: &str = "xkb_keymap { xkb_keycodes { include \"evdev\" }; xkb_types { include \"complete\" }; \
                      xkb_compat { include \"complete\" }; xkb_symbols { include \"pc+us\" }; };\0";
const CAPTURE_TIMEOUT: Duration = Duration::from_secs(5);

/// Memory shared with the compositor, of this format, width, height and stride.
struct ShmBuffer {
    shape: (Format, [i32; 3]),
    handle: WlBuffer,
    file: File,
}

pub struct WlrootsDesktop {
    queue: EventQueue<WlrootsState>,
    state: WlrootsState,
    shm: WlShm,
    screencopy: ZwlrScreencopyManagerV1,
    buffer: Option<ShmBuffer>,
    keyboard: ZwpVirtualKeyboardV1,
    /// One for each monitor, so that no scale or layout comes into it.
    pointers: Vec<ZwlrVirtualPointerV1>,
    /// The game's, once it has answered a key.
    window: Option<ZwlrForeignToplevelHandleV1>,
}

fn shared_memory() -> Result<File> {
    Ok(memfd_create("bot2048", MemfdFlags::CLOEXEC)?.into())
}

/// Linux's code for a key of the US layout.
fn key_code(key: Key) -> Option<u32> {
    let rows = [
        (2, "1234567890"),
        (16, "qwertyuiop"),
        (30, "asdfghjkl"),
        (44, "zxcvbnm"),
        (57, " "),
    ];
    match key {
        Key::Arrow(direction) => Some([103, 106, 108, 105][direction as usize]),
        Key::Enter => Some(28),
        Key::Character(letter) => rows
            .iter()
            .find_map(|(first, row)| Some(first + row.find(letter)? as u32)),
    }
}

impl WlrootsDesktop {
    pub fn open() -> Result<Self> {
        let (globals, mut queue) = registry_queue_init(&Connection::connect_to_env()?)?;
        let (events, mut state) = (&queue.handle(), WlrootsState::default());
        let copier = globals.bind(events, 1..=1, ()).context("screencopy")?;
        let keyboards: ZwpVirtualKeyboardManagerV1 = globals
            .bind(events, 1..=1, ())
            .context("virtual keyboard")?;
        let mice: ZwlrVirtualPointerManagerV1 =
            globals.bind(events, 2..=2, ()).context("virtual pointer")?;
        let _: ZwlrForeignToplevelManagerV1 =
            globals.bind(events, 1..=1, ()).context("list of windows")?;
        let seat: WlSeat = globals.bind(events, 1..=1, ())?;
        for global in globals
            .contents()
            .clone_list()
            .iter()
            .filter(|global| global.interface == WlOutput::interface().name)
        {
            let handle = globals
                .registry()
                .bind(global.name, global.version.min(2), events, ());
            state.outputs.push(WaylandOutput {
                handle,
                size: [0; 2],
                scale: 1,
                is_upright: true,
            });
        }
        queue.roundtrip(&mut state)?;
        if state
            .outputs
            .extract_if(.., |output| !output.is_upright)
            .count()
            > 0
        {
            log::warn!("a rotated monitor is not searched; put the game on an upright one");
        }
        let (keyboard, mut keymap) = (
            keyboards.create_virtual_keyboard(&seat, events, ()),
            shared_memory()?,
        );
        keymap.write_all(KEYMAP.as_bytes())?;
        keyboard.keymap(
            KeymapFormat::XkbV1.into(),
            keymap.as_fd(),
            KEYMAP.len() as u32,
        );
        let pointer = |output: &WaylandOutput| {
            mice.create_virtual_pointer_with_output(Some(&seat), Some(&output.handle), events, ())
        };
        let pointers = state.outputs.iter().map(pointer).collect();
        queue.roundtrip(&mut state)?;
        Ok(Self {
            shm: globals.bind(events, 1..=1, ())?,
            queue,
            state,
            screencopy: copier,
            buffer: None,
            keyboard,
            pointers,
            window: None,
        })
    }

    /// Sends what is waiting, and takes in the answers.
    fn roundtrip(&mut self) -> Result<()> {
        self.queue
            .roundtrip(&mut self.state)
            .map(drop)
            .context(DISPLAY_LOST)
    }

    /// `None` if the compositor gives no picture, as for a monitor that sleeps.
    fn await_capture<T>(
        &mut self,
        answer: impl Fn(&ScreencopyState) -> Option<T>,
    ) -> Result<Option<T>> {
        let deadline = self.now() + CAPTURE_TIMEOUT;
        loop {
            self.roundtrip()?;
            if self.state.capture.has_succeeded == Some(false) || self.now() >= deadline {
                return Ok(None);
            }
            if let Some(answer) = answer(&self.state.capture) {
                return Ok(Some(answer));
            }
            self.sleep(Duration::from_millis(1));
        }
    }

    fn buffer_for(
        &mut self,
        shape @ (format, [width, height, stride]): (Format, [i32; 3]),
    ) -> Result<ShmBuffer> {
        match self.buffer.take() {
            Some(buffer) if buffer.shape == shape => return Ok(buffer),
            old => old.iter().for_each(|old| old.handle.destroy()),
        }
        let (file, events) = (shared_memory()?, self.queue.handle());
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

    /// A fractional scale is told rounded up.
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
        let Some(shape @ (format, [width, height, stride])) =
            self.await_capture(|capture| capture.buffer_shape)?
        else {
            frame.destroy();
            return Ok(pixels::black_frame(area));
        };
        let channels = match format {
            Format::Xrgb8888 | Format::Argb8888 => PixelFormat::Bgrx,
            Format::Xbgr8888 | Format::Abgr8888 => PixelFormat::Rgbx,
            Format::Xrgb2101010 | Format::Argb2101010 => PixelFormat::Bgr10,
            Format::Xbgr2101010 | Format::Abgr2101010 => PixelFormat::Rgb10,
            _ => {
                bail!("the monitor's pixel format is {format:?}; set it to 8 or 10 bits a channel")
            }
        };
        let buffer = self.buffer_for(shape)?;
        frame.copy(&buffer.handle);
        let copied = self.await_capture(|capture| capture.has_succeeded)?;
        frame.destroy();
        let is_bottom_up = self.state.capture.is_bottom_up;
        let raster = BufferLayout {
            size: [width, height],
            stride: stride as usize,
            format: channels,
            is_bottom_up,
        };
        let file = &self.buffer.insert(buffer).file;
        if copied.is_none() {
            return Ok(pixels::black_frame(area));
        }
        raster.crop(area, |offset, row| {
            file.read_exact_at(row, offset as u64).ok()
        })
    }

    /// The compositor takes the release of a key that is not down for activity, and passes it to no
    /// window. A motion of the pointer, even of no length, could move the focus to another monitor.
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
        // They all drive the one cursor.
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
        Ok(match &self.window {
            None => FocusState::Unknown,
            Some(window) if !window.is_alive() => FocusState::WindowClosed,
            Some(_) if self.window == self.state.focused => FocusState::Focused,
            Some(_) => FocusState::Unfocused,
        })
    }

    fn identify_focused_window(&mut self) {
        self.window.clone_from(&self.state.focused);
    }

    fn window_bounds(&mut self, _: WindowId) -> Result<Option<Rect>> {
        Ok(None)
    }
}
