//! The stand-in for a desktop's portal back end. It moves the pointer by the rules in mutter's
//! meta-stream-monitor.c, or by those in xdg-desktop-portal-kde's waylandintegration.cpp.

use std::{
    collections::HashMap,
    fs,
    process::Command,
    sync::{Arc, Mutex, MutexGuard},
};

use zbus::{
    blocking::{Connection, connection::Builder},
    interface,
    zvariant::{ObjectPath, OwnedValue, Value as Variant},
};

use super::cast::{self, Cast};
use crate::stage::Stage;

const BACK_END: &str = "org.freedesktop.impl.portal.desktop.standin";
/// The screen is announced in units of this many pixels.
const SCALE: f64 = 2.0;

type Options = HashMap<String, OwnedValue>;
type Response = (u32, HashMap<&'static str, Variant<'static>>);

#[derive(Clone, Copy, PartialEq)]
pub enum Compositor {
    /// It takes an absolute place in pixels.
    Mutter,
    /// It takes one in scaled units.
    KWin,
    /// So does Plasma 5's, but it tells the monitor's size in pixels.
    OldKWin,
    /// Like no real one, it lengthens relative moves.
    Accelerating,
}

impl Compositor {
    fn is_kwin(self) -> bool {
        matches!(self, Self::KWin | Self::OldKWin)
    }
}

/// What the user does with the dialog.
#[derive(Clone, Copy, Default)]
pub enum Answer {
    #[default]
    Accepts,
    Refuses,
    IsAway,
}

#[derive(Default)]
pub struct Log {
    /// For the next dialog.
    pub answer: Answer,
    pub dialogs: u32,
    pub button_events: u32,
}

pub struct StandIn {
    pub cast: Arc<Cast>,
    log: Arc<Mutex<Log>>,
    _bus: Connection,
}

impl StandIn {
    /// From now on, the stage's programs take its X11 screen for a Wayland desktop.
    pub fn start(stage: &mut Stage, compositor: Compositor) -> Self {
        let interfaces =
            "org.freedesktop.impl.portal.RemoteDesktop;org.freedesktop.impl.portal.ScreenCast;";
        let listing =
            format!("[portal]\nDBusName={BACK_END}\nInterfaces={interfaces}\nUseIn=standin\n");
        fs::write(stage.path("standin.portal"), listing).unwrap();
        stage.set("XDG_DESKTOP_PORTAL_DIR", stage.path("").to_str().unwrap());
        stage.set("XDG_CURRENT_DESKTOP", "standin");
        let address = stage.start_bus_and_pipewire();
        // As on GNOME, no compositor answers with the wlroots protocols.
        stage.set("WAYLAND_DISPLAY", "absent");

        let display = stage.get("DISPLAY");
        let cast = Cast::start(
            display.clone(),
            stage.path("pipewire-0"),
            compositor.is_kwin(),
        );
        let log = Arc::<Mutex<Log>>::default();
        let desktop = RemoteDesktop {
            display,
            compositor,
            node: cast.node(),
            log: log.clone(),
        };
        let path = "/org/freedesktop/portal/desktop";
        let builder = Builder::address(&*address).unwrap().name(BACK_END).unwrap();
        let _bus = builder
            .serve_at(path, desktop)
            .unwrap()
            .serve_at(path, ScreenCast)
            .unwrap()
            .build()
            .unwrap();
        Self { cast, log, _bus }
    }

    pub fn log(&self) -> MutexGuard<'_, Log> {
        self.log.lock().unwrap()
    }
}

struct RemoteDesktop {
    display: String,
    compositor: Compositor,
    node: u32,
    log: Arc<Mutex<Log>>,
}

impl RemoteDesktop {
    fn xdotool(&self, words: &str) {
        assert!(
            Command::new("xdotool")
                .env("DISPLAY", &self.display)
                .args(words.split(' '))
                .status()
                .unwrap()
                .success()
        );
    }
}

#[interface(name = "org.freedesktop.impl.portal.RemoteDesktop", spawn = false)]
impl RemoteDesktop {
    #[zbus(property)]
    fn available_device_types(&self) -> u32 {
        3
    }

    fn create_session(
        &self,
        _request: ObjectPath,
        _session: ObjectPath,
        _app: &str,
        _options: Options,
    ) -> Response {
        (0, HashMap::new())
    }

    fn select_devices(
        &self,
        _request: ObjectPath,
        _session: ObjectPath,
        _app: &str,
        _options: Options,
    ) -> Response {
        (0, HashMap::new())
    }

    /// This is where a desktop shows its dialog.
    async fn start(
        &self,
        _request: ObjectPath<'_>,
        _session: ObjectPath<'_>,
        _app: &str,
        _parent: &str,
        _options: Options,
    ) -> Response {
        let answer = {
            let mut log = self.log.lock().unwrap();
            log.dialogs += 1;
            log.answer
        };
        let unit = if self.compositor == Compositor::OldKWin {
            1.0
        } else {
            SCALE
        };
        let [width, height] =
            [cast::SIZE.width, cast::SIZE.height].map(|pixels| (f64::from(pixels) / unit) as i32);
        let streams = vec![(
            self.node,
            HashMap::from([("size", Variant::from((width, height)))]),
        )];
        let granted = [
            ("devices", 3u32.into()),
            ("streams", streams.into()),
            ("restore_token", "token".into()),
        ];
        match answer {
            Answer::Accepts => (0, granted.into()),
            Answer::Refuses => (1, HashMap::new()),
            Answer::IsAway => std::future::pending().await,
        }
    }

    fn notify_pointer_motion_absolute(
        &self,
        _session: ObjectPath,
        _options: Options,
        _stream: u32,
        x: f64,
        y: f64,
    ) {
        let scale = if self.compositor.is_kwin() {
            SCALE
        } else {
            1.0
        };
        self.xdotool(&format!(
            "mousemove {} {}",
            (x * scale) as i32,
            (y * scale) as i32
        ));
    }

    fn notify_pointer_motion(&self, _session: ObjectPath, _options: Options, x: f64, y: f64) {
        let scale = if self.compositor == Compositor::Accelerating {
            1.1 * SCALE
        } else {
            SCALE
        };
        self.xdotool(&format!(
            "mousemove_relative -- {} {}",
            (x * scale) as i32,
            (y * scale) as i32
        ));
    }

    fn notify_pointer_button(
        &self,
        _session: ObjectPath,
        _options: Options,
        button: i32,
        state: u32,
    ) {
        self.log.lock().unwrap().button_events += 1;
        self.xdotool(&format!(
            "{} {}",
            ["mouseup", "mousedown"][state as usize],
            button - 0x10f
        ));
    }

    fn notify_keyboard_keysym(
        &self,
        _session: ObjectPath,
        _options: Options,
        keysym: i32,
        state: u32,
    ) {
        self.xdotool(&format!(
            "{} --delay 0 {keysym:#x}",
            ["keyup", "keydown"][state as usize]
        ));
    }
}

struct ScreenCast;

#[interface(name = "org.freedesktop.impl.portal.ScreenCast")]
impl ScreenCast {
    #[zbus(property)]
    fn available_source_types(&self) -> u32 {
        1
    }

    /// Hidden, drawn into the picture, or as metadata.
    #[zbus(property)]
    fn available_cursor_modes(&self) -> u32 {
        7
    }

    /// The first with cursor modes.
    #[zbus(property, name = "version")]
    fn version(&self) -> u32 {
        2
    }

    fn select_sources(
        &self,
        _request: ObjectPath,
        _session: ObjectPath,
        _app: &str,
        _options: Options,
    ) -> Response {
        (0, HashMap::new())
    }
}
