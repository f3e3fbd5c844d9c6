//! A window that forces itself on an X11 desktop, as a screen blanker or a lock screen does.

use x11rb::{
    COPY_FROM_PARENT, CURRENT_TIME,
    connection::Connection,
    protocol::{
        Event,
        xproto::{ConnectionExt, CreateWindowAux, EventMask, GrabMode, GrabStatus, WindowClass},
    },
    rust_connection::RustConnection,
};

pub struct Intruder(RustConnection);

impl Intruder {
    /// Covers the whole screen in black, and leaves the focus where it is.
    pub fn blanker(display: &str) -> Self {
        Self::open(display, 4000).0
    }

    /// Takes every key, in a small window that hides nothing of the game.
    pub fn keyboard_grabber(display: &str) -> Self {
        let (intruder, window) = Self::open(display, 4);
        let grab = intruder
            .0
            .grab_keyboard(
                false,
                window,
                CURRENT_TIME,
                GrabMode::ASYNC,
                GrabMode::ASYNC,
            )
            .unwrap();
        assert_eq!(grab.reply().unwrap().status, GrabStatus::SUCCESS);
        intruder
    }

    fn open(display: &str, size: u16) -> (Self, u32) {
        let (connection, screen) = x11rb::connect(Some(display)).unwrap();
        let root = connection.setup().roots[screen].root;
        let window = connection.generate_id().unwrap();
        let events = EventMask::KEY_PRESS | EventMask::BUTTON_PRESS;
        let traits = CreateWindowAux::new()
            .override_redirect(1)
            .background_pixel(0)
            .event_mask(events);
        let class = WindowClass::INPUT_OUTPUT;
        connection
            .create_window(
                0,
                window,
                root,
                0,
                0,
                size,
                size,
                0,
                class,
                COPY_FROM_PARENT,
                &traits,
            )
            .unwrap();
        connection.map_window(window).unwrap().check().unwrap();
        (Self(connection), window)
    }

    /// Goes away, and gives how many keys and clicks it got.
    pub fn leave(self) -> usize {
        let events = std::iter::from_fn(|| self.0.poll_for_event().unwrap());
        events
            .filter(|event| matches!(event, Event::KeyPress(_) | Event::ButtonPress(_)))
            .count()
    }
}
