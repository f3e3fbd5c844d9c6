//! The X11 back end. xcap captures whole monitors, and input goes through enigo. Other captures and
//! window queries go straight to the server (`connection.rs`). Start with [`X11Desktop`].

mod connection;

use anyhow::{Context, Result};
use connection::X11Connection;

use super::{
    Clock, DISPLAY_LOST, Desktop, FocusState, FunctionKey, InputController, InputLock, InputState,
    Key, KeyStatePoller, ScreenCapture, WindowId, input_backend::InputBackend, pixels,
};
use crate::vision::{Frame, Point, Rect};

/// The [`Desktop`] of an X11 session.
pub struct X11Desktop {
    connection: X11Connection,
    input: InputBackend,
    /// The latest result of [`ScreenCapture::monitors`].
    monitors: Vec<Rect>,
    /// The presses counted so far. `None` if the server does not report them.
    mouse_presses: Option<u32>,
}

impl X11Desktop {
    pub fn open() -> Result<Self> {
        let connection = X11Connection::connect()?;
        let input = InputBackend::new()
            .context("cannot send keys (use an X server that has the XTEST extension)")?;
        let mouse_presses = connection.subscribe_to_mouse_presses().is_ok().then_some(0);
        Ok(Self {
            connection,
            input,
            monitors: Vec::new(),
            mouse_presses,
        })
    }
}

/// The poller has a connection of its own, so that another thread can use it.
pub fn key_state_poller(key: FunctionKey) -> Result<KeyStatePoller> {
    const F1_KEYSYM: u32 = 0xffbe;
    let connection = X11Connection::connect()?;
    Ok(Box::new(move || {
        connection
            .is_key_down(F1_KEYSYM + u32::from(key.index()))
            .unwrap_or(false)
    }))
}

impl Desktop for X11Desktop {
    fn description(&self) -> &'static str {
        "X11"
    }

    fn lock_input(&mut self) -> Result<Option<InputLock>> {
        let is_ours = self
            .connection
            .claim_selection(b"_BOT2048_PLAYER")
            .context(DISPLAY_LOST)?;
        Ok(is_ours.then_some(InputLock::KEPT_BY_DESKTOP))
    }
}

impl Clock for X11Desktop {}

impl ScreenCapture for X11Desktop {
    fn monitors(&mut self) -> Result<Vec<Rect>> {
        self.monitors = pixels::dedup_mirrored(self.connection.monitors().context(DISPLAY_LOST)?);
        Ok(self.monitors.clone())
    }

    fn scale_factors(&mut self) -> Vec<f32> {
        vec![self.connection.scale_factor().unwrap_or(1.0); self.monitors.len()]
    }

    fn capture(&mut self, area: Rect) -> Result<Frame> {
        pixels::locate_on_monitor(self.monitors.iter().copied(), area)?;
        self.connection.capture(area)
    }

    #[cfg(feature = "xcap")]
    fn capture_monitor(&mut self, monitor: Rect) -> Result<Frame> {
        let output = self.connection.output_for_xcap(monitor);
        match output.context(DISPLAY_LOST)? {
            Some(output) => super::xcap_capture::capture_output(output, monitor),
            None => self.capture(monitor),
        }
    }

    fn postpone_sleep(&mut self) -> Result<()> {
        self.connection.suspend_screen_saver()
    }
}

impl InputController for X11Desktop {
    fn press(&mut self, key: Key) -> Result<()> {
        self.input.press(key)
    }

    fn move_pointer(&mut self, to: Point) -> Result<()> {
        self.input.move_pointer(to)
    }

    fn click(&mut self) -> Result<()> {
        self.input.click(enigo::Button::Left)
    }

    fn set_button_down(&mut self, is_down: bool) -> Result<()> {
        self.input.set_button_down(enigo::Button::Left, is_down)
    }

    fn active_window(&mut self) -> Result<Option<WindowId>> {
        self.connection.active_window().context(DISPLAY_LOST)
    }

    fn activate(&mut self, window: WindowId) -> Result<()> {
        self.connection.activate(window).context(DISPLAY_LOST)
    }
}

impl InputState for X11Desktop {
    fn pointer_position(&mut self) -> Result<Option<Point>> {
        self.input.pointer_position().map(Some)
    }

    fn window_at(&mut self, point: Point) -> Result<Option<WindowId>> {
        self.connection.window_at(point).context(DISPLAY_LOST)
    }

    fn focus(&mut self, window: WindowId) -> Result<FocusState> {
        self.connection.focus(window).context(DISPLAY_LOST)
    }

    fn window_bounds(&mut self, window: WindowId) -> Result<Option<Rect>> {
        self.connection.window_bounds(window).context(DISPLAY_LOST)
    }

    fn mouse_press_count(&mut self) -> Result<Option<u32>> {
        let new_presses = self.connection.take_mouse_presses().context(DISPLAY_LOST)?;
        self.mouse_presses = self
            .mouse_presses
            .map(|presses| presses.wrapping_add(new_presses));
        Ok(self.mouse_presses)
    }

    fn is_letter_down(&mut self, letter: char) -> Result<bool> {
        // A lower-case Latin letter's code point is its keysym.
        self.connection
            .is_key_down(letter.into())
            .context(DISPLAY_LOST)
    }
}
