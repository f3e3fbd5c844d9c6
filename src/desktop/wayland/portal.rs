//! GNOME and KDE: one session of the RemoteDesktop and ScreenCast portals, for which the user is asked once.

use std::{collections::HashMap, fs, os::fd::OwnedFd, sync::mpsc, thread, time::Duration};

use anyhow::{Context, Result, anyhow, ensure};
use serde::Serialize;
use zbus::{
    blocking::{Connection, Proxy, connection::Builder},
    zvariant::{self, DynamicType, OwnedObjectPath, OwnedValue, Value},
};

use super::{
    constants::{CLICKED_WINDOW, LEFT_BUTTON},
    stream::Streams,
};
use crate::{
    desktop::{Clock, Controller, Desktop, Focus, InputState, Key, Screen, WindowId, pixels},
    files,
    vision::{Frame, Point, Rect},
};

const SERVICE: &str = "org.freedesktop.portal.Desktop";
const PATH: &str = "/org/freedesktop/portal/desktop";
const REMOTE_DESKTOP: &str = "org.freedesktop.portal.RemoteDesktop";
const SCREEN_CAST: &str = "org.freedesktop.portal.ScreenCast";
const KEYBOARD_AND_POINTER: u32 = 3;
const MONITORS: u32 = 1;
const UNTIL_REVOKED: u32 = 2;
const CALL_TIMEOUT: Duration = Duration::from_secs(10);
const NO_PORTAL: &str =
    "there is no remote desktop portal (install xdg-desktop-portal with its GNOME or KDE back end, or log in with X11)";

type Options<'a> = HashMap<&'a str, Value<'a>>;
type Results = HashMap<String, OwnedValue>;

/// What the user has granted.
struct Grant {
    bus: Connection,
    session: OwnedObjectPath,
    /// Each monitor's PipeWire node, and its size in the desktop's scaled units if that is told.
    monitors: Vec<(u32, Option<[i32; 2]>)>,
}

pub struct Portal {
    grant: Grant,
    streams: Streams,
}

fn call(
    bus: &Connection,
    interface: &str,
    method: &str,
    body: &(impl Serialize + DynamicType),
) -> zbus::Result<zbus::Message> {
    bus.call_method(Some(SERVICE), PATH, Some(interface), method, body)
}

/// A call that is answered by a signal, perhaps after a dialog. `body` completes its arguments from the options.
fn request<'a, B: Serialize + DynamicType>(
    bus: &Connection,
    (interface, method): (&str, &'a str),
    options: impl IntoIterator<Item = (&'a str, Value<'a>)>,
    body: impl FnOnce(Options<'a>) -> B,
) -> Result<Results> {
    let sender = bus.unique_name().context("the session bus gave no name")?.trim_start_matches(':').replace('.', "_");
    let request =
        Proxy::new(bus, SERVICE, format!("{PATH}/request/{sender}/{method}"), "org.freedesktop.portal.Request")?;
    // Listening first, since the answer can come before the call returns.
    let mut responses = request.receive_signal("Response")?;
    let options = options.into_iter().chain([("handle_token", method.into())]).collect();
    call(bus, interface, method, &body(options)).context(NO_PORTAL)?;
    let (status, results): (u32, Results) = responses.next().context("the portal has gone")?.body().deserialize()?;
    ensure!(status == 0, "sharing was refused; start again, allow remote interaction, and share the game's monitor");
    Ok(results)
}

fn take<T: TryFrom<OwnedValue>>(results: &mut Results, name: &str) -> Option<T> {
    results.remove(name)?.try_into().ok()
}

fn negotiate() -> Result<(Grant, OwnedFd)> {
    let bus = Builder::session().and_then(|bus| bus.method_timeout(CALL_TIMEOUT).build()).context(NO_PORTAL)?;
    let options = [("session_handle_token", "bot2048".into())];
    let mut created = request(&bus, (REMOTE_DESKTOP, "CreateSession"), options, |options| (options,))?;
    let session: OwnedObjectPath =
        take::<String>(&mut created, "session_handle").context("the portal gave no session")?.try_into()?;

    // With the token of an earlier grant, a desktop that remembers it does not ask again.
    let token_path = files::cache_folder().map(|folder| folder.join("portal-token"));
    let token = token_path.as_ref().and_then(|path| fs::read_to_string(path).ok());
    let options = [("types", KEYBOARD_AND_POINTER.into()), ("persist_mode", UNTIL_REVOKED.into())];
    let options = options.into_iter().chain(token.map(|token| ("restore_token", token.into())));
    // A token serves once, and a damaged one must not be tried for ever.
    token_path.iter().for_each(|path| _ = fs::remove_file(path));
    request(&bus, (REMOTE_DESKTOP, "SelectDevices"), options, |options| (&session, options))?;
    let options = [("types", MONITORS.into()), ("multiple", true.into())];
    request(&bus, (SCREEN_CAST, "SelectSources"), options, |options| (&session, options))?;
    let mut granted = request(&bus, (REMOTE_DESKTOP, "Start"), [], |options| (&session, "", options))?;

    let has_devices = take::<u32>(&mut granted, "devices")
        .is_some_and(|devices| devices & KEYBOARD_AND_POINTER == KEYBOARD_AND_POINTER);
    let streams: Vec<(u32, Results)> = take(&mut granted, "streams").unwrap_or_default();
    ensure!(
        has_devices && !streams.is_empty(),
        "too little was shared; start again, allow remote interaction, and pick the game's monitor"
    );
    if let Some((path, token)) = token_path.zip(take::<String>(&mut granted, "restore_token"))
        && let Err(error) =
            files::with_folder_made(path).and_then(|path| Ok(files::write_atomically(&path, token.as_bytes())?))
    {
        log::warn!("the desktop will ask again next time: {error:#}");
    }
    let monitor = |(node, mut facts)| (node, take::<(i32, i32)>(&mut facts, "size").map(Into::into));
    let remote: zvariant::OwnedFd =
        call(&bus, SCREEN_CAST, "OpenPipeWireRemote", &(&session, Options::new()))?.body().deserialize()?;
    Ok((Grant { bus, session, monitors: streams.into_iter().map(monitor).collect() }, remote.into()))
}

impl Portal {
    pub fn open(patience: Duration) -> Result<Self> {
        // A portal's answer has no timeout of its own. The session and its dialog end with this process.
        let (sender, answer) = mpsc::channel();
        thread::spawn(move || sender.send(negotiate()));
        let unanswered = |_| {
            anyhow!(
                "the request to share the screen had no answer in {} s; start again and accept its dialog",
                patience.as_secs()
            )
        };
        let (grant, remote) = answer.recv_timeout(patience).map_err(unanswered)??;
        let streams = Streams::open(remote, grant.monitors.iter().map(|&(node, _)| node).collect())?;
        Ok(Self { grant, streams })
    }

    fn notify(&self, method: &str, body: &(impl Serialize + DynamicType)) -> Result<()> {
        let sent = call(&self.grant.bus, REMOTE_DESKTOP, method, body);
        sent.map(drop).context("the desktop has ended the sharing (start again to go on)")
    }

    fn down_and_up(&self, method: &str, code: i32) -> Result<()> {
        [1u32, 0].iter().try_for_each(|state| self.notify(method, &(&self.grant.session, Options::new(), code, state)))
    }
}

impl Desktop for Portal {
    fn description(&self) -> &'static str {
        "Wayland, through the RemoteDesktop and ScreenCast portals"
    }
}

impl Clock for Portal {}

impl Screen for Portal {
    fn monitors(&mut self) -> Result<Vec<Rect>> {
        Ok(pixels::side_by_side(self.streams.sizes()?))
    }

    fn scales(&mut self) -> Vec<f32> {
        let monitors = self.streams.sizes().unwrap_or_default().into_iter().zip(&self.grant.monitors);
        monitors
            .map(|([width, _], (_, logical))| logical.map_or(1.0, |[units, _]| width as f32 / units as f32))
            .collect()
    }

    fn capture(&mut self, area: Rect) -> Result<Frame> {
        let (index, area) = pixels::on_monitor(self.monitors()?, area)?;
        self.streams.cut(index, area)
    }
}

impl Controller for Portal {
    fn press(&mut self, key: Key) -> Result<()> {
        let keysym = match key {
            Key::Arrow(direction) => [0xff52, 0xff53, 0xff54, 0xff51][direction as usize],
            Key::Enter => 0xff0d,
            Key::Character(letter) => letter as i32,
        };
        self.down_and_up("NotifyKeyboardKeysym", keysym)
    }

    fn move_pointer(&mut self, to: Point) -> Result<()> {
        let monitors = self.monitors()?;
        let (index, pixel) = pixels::on_monitor(monitors.clone(), Rect::new(to.x, to.y, 1, 1))?;
        let (monitor, (node, logical)) = (monitors[index], self.grant.monitors[index]);
        let [x, y] = pixels::to_logical(pixel.origin(), monitor, logical.unwrap_or([monitor.x.len(), monitor.y.len()]));
        self.notify("NotifyPointerMotionAbsolute", &(&self.grant.session, Options::new(), node, x, y))
    }

    fn click(&mut self) -> Result<()> {
        self.down_and_up("NotifyPointerButton", LEFT_BUTTON as i32)
    }
}

impl InputState for Portal {
    fn pointer(&mut self) -> Result<Option<Point>> {
        Ok(None)
    }

    fn window_at(&mut self, _: Point) -> Result<Option<WindowId>> {
        Ok(Some(CLICKED_WINDOW))
    }

    fn focus(&mut self, _: WindowId) -> Result<Focus> {
        Ok(Focus::Secret)
    }

    fn window_bounds(&mut self, _: WindowId) -> Result<Option<Rect>> {
        Ok(None)
    }
}
