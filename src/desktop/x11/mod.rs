//! X11: the server tells what is on screen and where the focus is, and enigo types.

mod server;

use anyhow::{Context, Result};
use server::Server;

use super::{
    Clock, Controller, DISPLAY_LOST, Desktop, Focus, FunctionKey, InputLock, InputState, Key, KeySensor, Screen,
    WindowId, hands::Hands, pixels,
};
use crate::vision::{Frame, Point, Rect};

pub struct X11 {
    server: Server,
    hands: Hands,
    /// As they were last listed.
    monitors: Vec<Rect>,
    /// `None` if the server does not tell of them.
    mouse_presses: Option<u32>,
}

impl X11 {
    pub fn open() -> Result<Self> {
        let server = Server::connect()?;
        let hands = Hands::new().context("cannot send keys (use an X server that has the XTEST extension)")?;
        let mouse_presses = server.listen_to_mouse().ok().map(|()| 0);
        Ok(Self { server, hands, monitors: Vec::new(), mouse_presses })
    }
}

/// It has a connection of its own, so that it can serve another thread.
pub fn key_sensor(key: FunctionKey) -> Result<KeySensor> {
    const F1_KEYSYM: u32 = 0xffbe;
    let server = Server::connect()?;
    Ok(Box::new(move || server.is_key_held(F1_KEYSYM + u32::from(key.index())).unwrap_or(false)))
}

impl Desktop for X11 {
    fn description(&self) -> &'static str {
        "X11"
    }

    fn lock_input(&mut self) -> Result<Option<InputLock>> {
        let is_ours = self.server.claim_selection(b"_BOT2048_PLAYER").context(DISPLAY_LOST)?;
        Ok(is_ours.then_some(InputLock::KEPT_BY_DESKTOP))
    }
}

impl Clock for X11 {}

impl Screen for X11 {
    fn monitors(&mut self) -> Result<Vec<Rect>> {
        self.monitors = pixels::without_mirrors(self.server.monitors().context(DISPLAY_LOST)?);
        Ok(self.monitors.clone())
    }

    fn scales(&mut self) -> Vec<f32> {
        vec![self.server.scale().unwrap_or(1.0); self.monitors.len()]
    }

    fn capture(&mut self, area: Rect) -> Result<Frame> {
        pixels::on_monitor(self.monitors.iter().copied(), area)?;
        self.server.capture(area)
    }

    fn postpone_sleep(&mut self) -> Result<()> {
        self.server.suspend_screen_saver()
    }
}

impl Controller for X11 {
    fn press(&mut self, key: Key) -> Result<()> {
        self.hands.press(key)
    }

    fn move_pointer(&mut self, to: Point) -> Result<()> {
        self.hands.move_pointer(to)
    }

    fn click(&mut self) -> Result<()> {
        self.hands.click(enigo::Button::Left)
    }

    fn hold_button(&mut self, is_down: bool) -> Result<()> {
        self.hands.hold(enigo::Button::Left, is_down)
    }

    fn active_window(&mut self) -> Result<Option<WindowId>> {
        self.server.active_window().context(DISPLAY_LOST)
    }

    fn activate(&mut self, window: WindowId) -> Result<()> {
        self.server.activate(window).context(DISPLAY_LOST)
    }
}

impl InputState for X11 {
    fn pointer(&mut self) -> Result<Option<Point>> {
        self.hands.pointer().map(Some)
    }

    fn window_at(&mut self, point: Point) -> Result<Option<WindowId>> {
        self.server.window_at(point).context(DISPLAY_LOST)
    }

    fn focus(&mut self, window: WindowId) -> Result<Focus> {
        self.server.focus(window).context(DISPLAY_LOST)
    }

    fn window_bounds(&mut self, window: WindowId) -> Result<Option<Rect>> {
        self.server.window_bounds(window).context(DISPLAY_LOST)
    }

    fn mouse_presses(&mut self) -> Result<Option<u32>> {
        let new_presses = self.server.take_mouse_presses().context(DISPLAY_LOST)?;
        self.mouse_presses = self.mouse_presses.map(|presses| presses.wrapping_add(new_presses));
        Ok(self.mouse_presses)
    }

    fn is_letter_held(&mut self, letter: char) -> Result<bool> {
        // A small Latin letter's code is its keysym.
        self.server.is_key_held(letter.into()).context(DISPLAY_LOST)
    }
}
