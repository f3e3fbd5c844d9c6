//! The portals' session over D-Bus: asking for it, remembering the answer, and sending input through it.

use std::{
    collections::HashMap, fs, os::fd::OwnedFd, path::PathBuf, sync::mpsc, thread, time::Duration,
};

use anyhow::{Context, Result, anyhow, ensure};
use serde::Serialize;
use zbus::{
    blocking::{Connection, Proxy, connection::Builder},
    zvariant::{self, DynamicType, OwnedObjectPath, OwnedValue, Value},
};

use crate::util::files;

const SERVICE: &str = "org.freedesktop.portal.Desktop";
const PATH: &str = "/org/freedesktop/portal/desktop";
const REMOTE_DESKTOP: &str = "org.freedesktop.portal.RemoteDesktop";
const SCREEN_CAST: &str = "org.freedesktop.portal.ScreenCast";
const DEVICES_KEYBOARD_AND_POINTER: u32 = 3;
const SOURCE_TYPE_MONITOR: u32 = 1;
/// The pointer is left out of the pictures, and its place is sent beside them.
const CURSOR_MODE_METADATA: u32 = 4;
const PERSIST_UNTIL_REVOKED: u32 = 2;
const CALL_TIMEOUT: Duration = Duration::from_secs(10);
const ACCEPT_HINT: &str =
    "start again, switch on \"Allow Remote Interaction\", and share the game's monitor";
const NO_PORTAL: &str = "there is no remote desktop portal (install xdg-desktop-portal with its GNOME or KDE back end, or log in with X11)";

type PortalOptions<'a> = HashMap<&'a str, Value<'a>>;
type PortalResults = HashMap<String, OwnedValue>;

/// What the user has granted.
pub struct PortalSession {
    bus: Connection,
    session: OwnedObjectPath,
    pub monitors: Vec<SharedMonitor>,
    /// Whether the streams say where the pointer is.
    pub reports_pointer: bool,
}

/// A monitor that the user has agreed to share.
#[derive(Clone, Copy)]
pub struct SharedMonitor {
    /// Its stream in PipeWire.
    pub node: u32,
    /// In the desktop's scaled units, if that is told.
    width: Option<i32>,
}

impl SharedMonitor {
    /// Pixels to each of the desktop's units, given that its pictures are `pixels` wide.
    pub fn scale(self, pixels: i32) -> f64 {
        f64::from(pixels) / f64::from(self.width.unwrap_or(pixels))
    }
}

impl PortalSession {
    /// Asks the user, who has `patience` to answer. Also gives the connection to PipeWire.
    pub fn request(patience: Duration) -> Result<(Self, OwnedFd)> {
        // A portal's answer has no timeout of its own. The session and its dialog end with this process.
        let (sender, answer) = mpsc::channel();
        thread::spawn(move || sender.send(negotiate()));
        let seconds = patience.as_secs();
        answer.recv_timeout(patience).map_err(|_| {
            anyhow!("the request to share the screen had no answer in {seconds} s; start again and accept its dialog")
        })?
    }

    /// `method` takes the code of a key or a button, and its state.
    pub fn press_and_release(&self, method: &str, code: i32) -> Result<()> {
        self.set_down(method, code, true)?;
        self.set_down(method, code, false)
    }

    pub fn set_down(&self, method: &str, code: i32, is_down: bool) -> Result<()> {
        self.notify(
            method,
            &(
                &self.session,
                PortalOptions::new(),
                code,
                u32::from(is_down),
            ),
        )
    }

    pub fn move_to(&self, monitor: SharedMonitor, [x, y]: [f64; 2]) -> Result<()> {
        self.notify(
            "NotifyPointerMotionAbsolute",
            &(&self.session, PortalOptions::new(), monitor.node, x, y),
        )
    }

    pub fn move_by(&self, [x, y]: [f64; 2]) -> Result<()> {
        self.notify(
            "NotifyPointerMotion",
            &(&self.session, PortalOptions::new(), x, y),
        )
    }

    fn notify(&self, method: &str, body: &(impl Serialize + DynamicType)) -> Result<()> {
        let sent = call(&self.bus, REMOTE_DESKTOP, method, body);
        sent.map(drop)
            .context("the desktop has ended the sharing (start again to go on)")
    }
}

fn token_path() -> Result<PathBuf> {
    files::cache_folder().map(|folder| folder.join("portal-token"))
}

/// The token of an earlier grant, with which a desktop that remembers it does not ask again. It
/// is removed: a token serves once, and a damaged one must not be tried for ever.
pub fn take_restore_token() -> Option<String> {
    let path = token_path().ok()?;
    let token = fs::read_to_string(&path).ok();
    let _ = fs::remove_file(path);
    token
}

fn save_restore_token(token: &str) -> Result<()> {
    let path = files::ensure_parent_folder(token_path()?)?;
    Ok(files::write_atomically(&path, token.as_bytes())?)
}

/// Asking for a way to show the pointer that the desktop lacks would be an error.
fn supports_cursor_metadata(bus: &Connection) -> bool {
    let modes = Proxy::new(bus, SERVICE, PATH, SCREEN_CAST)
        .and_then(|cast| cast.get_property("AvailableCursorModes"));
    modes.is_ok_and(|modes: u32| modes & CURSOR_MODE_METADATA != 0)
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
    body: impl FnOnce(PortalOptions<'a>) -> B,
) -> Result<PortalResults> {
    let sender = bus
        .unique_name()
        .context("the session bus gave no name")?
        .trim_start_matches(':')
        .replace('.', "_");
    let request = Proxy::new(
        bus,
        SERVICE,
        format!("{PATH}/request/{sender}/{method}"),
        "org.freedesktop.portal.Request",
    )?;
    // Listening first, since the answer can come before the call returns.
    let mut responses = request.receive_signal("Response")?;
    let options = options
        .into_iter()
        .chain([("handle_token", method.into())])
        .collect();
    call(bus, interface, method, &body(options)).context(NO_PORTAL)?;
    let (status, results): (u32, PortalResults) = responses
        .next()
        .context("the portal has gone")?
        .body()
        .deserialize()?;
    ensure!(status == 0, "sharing was refused; {ACCEPT_HINT}");
    Ok(results)
}

fn take_result<T: TryFrom<OwnedValue>>(results: &mut PortalResults, name: &str) -> Option<T> {
    results.remove(name)?.try_into().ok()
}

fn negotiate() -> Result<(PortalSession, OwnedFd)> {
    let bus = Builder::session()
        .and_then(|bus| bus.method_timeout(CALL_TIMEOUT).build())
        .context(NO_PORTAL)?;
    let options = [("session_handle_token", "bot2048".into())];
    let mut created = request(
        &bus,
        (REMOTE_DESKTOP, "CreateSession"),
        options,
        |options| (options,),
    )?;
    let session: OwnedObjectPath = take_result::<String>(&mut created, "session_handle")
        .context("the portal gave no session")?
        .try_into()?;

    let options = [
        ("types", DEVICES_KEYBOARD_AND_POINTER.into()),
        ("persist_mode", PERSIST_UNTIL_REVOKED.into()),
    ];
    let options = options
        .into_iter()
        .chain(take_restore_token().map(|token| ("restore_token", token.into())));
    request(
        &bus,
        (REMOTE_DESKTOP, "SelectDevices"),
        options,
        |options| (&session, options),
    )?;
    let tells_pointer = supports_cursor_metadata(&bus);
    let options = [
        ("types", SOURCE_TYPE_MONITOR.into()),
        ("multiple", true.into()),
    ];
    let options = options
        .into_iter()
        .chain(tells_pointer.then(|| ("cursor_mode", CURSOR_MODE_METADATA.into())));
    request(&bus, (SCREEN_CAST, "SelectSources"), options, |options| {
        (&session, options)
    })?;
    let mut granted = request(&bus, (REMOTE_DESKTOP, "Start"), [], |options| {
        (&session, "", options)
    })?;

    let has_devices = take_result::<u32>(&mut granted, "devices").is_some_and(|devices| {
        devices & DEVICES_KEYBOARD_AND_POINTER == DEVICES_KEYBOARD_AND_POINTER
    });
    let streams: Vec<(u32, PortalResults)> =
        take_result(&mut granted, "streams").unwrap_or_default();
    ensure!(
        has_devices && !streams.is_empty(),
        "too little was shared; {ACCEPT_HINT}"
    );
    if let Some(token) = take_result::<String>(&mut granted, "restore_token")
        && let Err(error) = save_restore_token(&token)
    {
        log::warn!("the desktop will ask again next time: {error:#}");
    }
    let monitor = |(node, mut facts)| {
        let size: Option<(i32, i32)> = take_result(&mut facts, "size");
        SharedMonitor {
            node,
            width: size.map(|(width, _)| width).filter(|&width| width > 0),
        }
    };
    let monitors = streams.into_iter().map(monitor).collect();
    let remote: zvariant::OwnedFd = call(
        &bus,
        SCREEN_CAST,
        "OpenPipeWireRemote",
        &(&session, PortalOptions::new()),
    )?
    .body()
    .deserialize()?;
    Ok((
        PortalSession {
            bus,
            session,
            monitors,
            reports_pointer: tells_pointer,
        },
        remote.into(),
    ))
}
