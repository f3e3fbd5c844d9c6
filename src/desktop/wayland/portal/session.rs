//! The portal session over D-Bus: requesting it, saving the user's permission, and sending input.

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
/// The pointer is left out of the frames, and its position is sent as their metadata.
const CURSOR_MODE_METADATA: u32 = 4;
const PERSIST_UNTIL_REVOKED: u32 = 2;
/// The limit for a D-Bus call itself. It does not cover the wait for a dialog.
const CALL_TIMEOUT: Duration = Duration::from_secs(10);
const ACCEPT_HINT: &str =
    "start again, switch on \"Allow Remote Interaction\", and share the game's monitor";
const NO_PORTAL: &str = "there is no remote desktop portal (on GNOME or KDE, install \
                         xdg-desktop-portal and that desktop's back end; COSMIC 1.5 and some \
                         others have none, so there log in to X11, sway, GNOME or KDE)";

/// The options argument of a portal call.
type PortalOptions<'a> = HashMap<&'a str, Value<'a>>;
/// The named values in a portal's response.
type PortalResults = HashMap<String, OwnedValue>;

/// A session in which the user has shared the keyboard, the pointer and some monitors.
pub struct PortalSession {
    bus: Connection,
    session: OwnedObjectPath,
    pub monitors: Vec<SharedMonitor>,
    /// Whether the streams report the pointer's position.
    pub reports_pointer: bool,
}

/// A monitor that the user has agreed to share.
#[derive(Clone, Copy)]
pub struct SharedMonitor {
    /// The PipeWire node of its stream.
    pub node: u32,
    /// In the desktop's scaled units, if the portal reports it.
    width: Option<i32>,
}

impl SharedMonitor {
    /// Pixels per desktop unit, given that the monitor's frames are `width_px` wide.
    pub fn scale(self, width_px: i32) -> f64 {
        f64::from(width_px) / f64::from(self.width.unwrap_or(width_px))
    }
}

impl PortalSession {
    /// Asks the user, who has `timeout` to answer. Also returns the connection to PipeWire.
    pub fn request(timeout: Duration) -> Result<(Self, OwnedFd)> {
        // A portal's response has no timeout of its own, so another thread waits for it. The
        // session and its dialog end with this process.
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || sender.send(negotiate()));
        receiver.recv_timeout(timeout).map_err(|_| {
            anyhow!(
                "the request to share the screen had no answer in {} s; start again and accept \
                 its dialog",
                timeout.as_secs()
            )
        })?
    }

    /// Presses and releases a key or a button. See [`Self::set_down`].
    pub fn press_and_release(&self, method: &str, code: i32) -> Result<()> {
        self.set_down(method, code, true)?;
        self.set_down(method, code, false)
    }

    /// Presses or releases a key or a button. `method` is the RemoteDesktop method that takes its
    /// `code` and its state.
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

    /// Moves the pointer to an absolute position on the monitor. `route.rs` explains the units.
    pub fn move_to(&self, monitor: SharedMonitor, [x, y]: [f64; 2]) -> Result<()> {
        self.notify(
            "NotifyPointerMotionAbsolute",
            &(&self.session, PortalOptions::new(), monitor.node, x, y),
        )
    }

    /// Moves the pointer by this many desktop units.
    pub fn move_by(&self, [x, y]: [f64; 2]) -> Result<()> {
        self.notify(
            "NotifyPointerMotion",
            &(&self.session, PortalOptions::new(), x, y),
        )
    }

    fn notify(&self, method: &str, body: &(impl Serialize + DynamicType)) -> Result<()> {
        call(&self.bus, REMOTE_DESKTOP, method, body)
            .context("the desktop has ended the sharing (start again to go on)")?;
        Ok(())
    }
}

fn token_path() -> Result<PathBuf> {
    files::cache_folder().map(|folder| folder.join("portal-token"))
}

/// The token of an earlier session, which lets the desktop skip its dialog. The file is removed,
/// since a token works only once, and a damaged one must not be tried for ever.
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

/// Whether the desktop has [`CURSOR_MODE_METADATA`]. Requesting a mode that it lacks is an error.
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

/// Makes a call whose response comes as a signal, perhaps after a dialog, and waits for it. `body`
/// builds the call's arguments from the options.
fn request<'a, B: Serialize + DynamicType>(
    bus: &Connection,
    interface: &str,
    method: &'a str,
    mut options: PortalOptions<'a>,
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
    // Subscribe first, since the response can come before the call returns.
    let mut responses = request.receive_signal("Response")?;
    options.insert("handle_token", method.into());
    call(bus, interface, method, &body(options)).context(NO_PORTAL)?;
    let (status, results): (u32, PortalResults) = responses
        .next()
        .context("the portal has gone")?
        .body()
        .deserialize()?;
    ensure!(status == 0, "sharing was refused; {ACCEPT_HINT}");
    Ok(results)
}

/// `None` if the value is missing, or has another type.
fn take_result<T: TryFrom<OwnedValue>>(results: &mut PortalResults, name: &str) -> Option<T> {
    results.remove(name)?.try_into().ok()
}

/// Sets a session up, and blocks until the user has answered the dialog.
fn negotiate() -> Result<(PortalSession, OwnedFd)> {
    let bus = Builder::session()
        .and_then(|bus| bus.method_timeout(CALL_TIMEOUT).build())
        .context(NO_PORTAL)?;
    let session = create_session(&bus)?;
    select_devices(&bus, &session)?;
    let reports_pointer = supports_cursor_metadata(&bus);
    select_sources(&bus, &session, reports_pointer)?;
    let monitors = start_session(&bus, &session)?;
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
            reports_pointer,
        },
        remote.into(),
    ))
}

fn create_session(bus: &Connection) -> Result<OwnedObjectPath> {
    let options = PortalOptions::from([("session_handle_token", "bot2048".into())]);
    let mut results = request(bus, REMOTE_DESKTOP, "CreateSession", options, |options| {
        (options,)
    })?;
    Ok(take_result::<String>(&mut results, "session_handle")
        .context("the portal gave no session")?
        .try_into()?)
}

/// Asks for the keyboard and the pointer, with the saved permission if there is one.
fn select_devices(bus: &Connection, session: &OwnedObjectPath) -> Result<PortalResults> {
    let mut options = PortalOptions::from([
        ("types", DEVICES_KEYBOARD_AND_POINTER.into()),
        ("persist_mode", PERSIST_UNTIL_REVOKED.into()),
    ]);
    if let Some(token) = take_restore_token() {
        options.insert("restore_token", token.into());
    }
    request(bus, REMOTE_DESKTOP, "SelectDevices", options, |options| {
        (session, options)
    })
}

/// Asks for any number of monitors.
fn select_sources(
    bus: &Connection,
    session: &OwnedObjectPath,
    with_cursor_metadata: bool,
) -> Result<PortalResults> {
    let mut options = PortalOptions::from([
        ("types", SOURCE_TYPE_MONITOR.into()),
        ("multiple", true.into()),
    ]);
    if with_cursor_metadata {
        options.insert("cursor_mode", CURSOR_MODE_METADATA.into());
    }
    request(bus, SCREEN_CAST, "SelectSources", options, |options| {
        (session, options)
    })
}

/// Shows the dialog, saves the user's permission, and returns the monitors that were shared.
fn start_session(bus: &Connection, session: &OwnedObjectPath) -> Result<Vec<SharedMonitor>> {
    let mut granted = request(
        bus,
        REMOTE_DESKTOP,
        "Start",
        PortalOptions::new(),
        |options| (session, "", options),
    )?;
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
    Ok(streams
        .into_iter()
        .map(|(node, mut properties)| SharedMonitor {
            node,
            width: take_result::<(i32, i32)>(&mut properties, "size")
                .map(|(width, _)| width)
                .filter(|&width| width > 0),
        })
        .collect())
}
