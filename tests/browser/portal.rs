//! The path for GNOME and KDE: the real xdg-desktop-portal and PipeWire on a private bus, with a
//! stand-in for the desktop's own back end that shares an Xvfb screen and types on it.

use std::{
    collections::HashMap,
    process::Command,
    sync::{Arc, Mutex},
};

use zbus::{
    blocking::{Connection, connection::Builder},
    interface,
    zvariant::{ObjectPath, OwnedValue, Value as Variant},
};

use super::*;

const BACK_END: &str = "org.freedesktop.impl.portal.desktop.standin";
/// The screen of 1200 x 1000 pixels is announced in units of this many.
const SCALE: f64 = 2.0;

type Options = HashMap<String, OwnedValue>;
type Response = (u32, HashMap<&'static str, Variant<'static>>);

#[derive(Clone, Copy)]
enum User {
    Accepts,
    Refuses,
    IsAway,
}

struct RemoteDesktop {
    xdotool: Box<dyn Fn() -> Command + Send + Sync>,
    node: u32,
    user: Arc<Mutex<(User, u32)>>,
}

impl RemoteDesktop {
    fn act(&self, words: [&str; 2]) {
        assert!((self.xdotool)().args(words.iter().flat_map(|word| word.split(' '))).status().unwrap().success());
    }
}

#[interface(name = "org.freedesktop.impl.portal.RemoteDesktop", spawn = false)]
impl RemoteDesktop {
    #[zbus(property)]
    fn available_device_types(&self) -> u32 {
        3
    }

    fn create_session(&self, _request: ObjectPath, _session: ObjectPath, _app: &str, _options: Options) -> Response {
        (0, HashMap::new())
    }

    fn select_devices(&self, _request: ObjectPath, _session: ObjectPath, _app: &str, _options: Options) -> Response {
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
            let (user, dialogs) = &mut *self.user.lock().unwrap();
            *dialogs += 1;
            *user
        };
        let facts = HashMap::from([("size", Variant::from(((1200.0 / SCALE) as i32, (1000.0 / SCALE) as i32)))]);
        match answer {
            User::Accepts => {
                (0, HashMap::from([("devices", 3u32.into()), ("streams", vec![(self.node, facts)].into())]))
            }
            User::Refuses => (1, HashMap::new()),
            User::IsAway => std::future::pending().await,
        }
    }

    fn notify_pointer_motion_absolute(&self, _session: ObjectPath, _options: Options, _stream: u32, x: f64, y: f64) {
        self.act(["mousemove", &format!("{} {}", (x * SCALE) as i32, (y * SCALE) as i32)]);
    }

    fn notify_pointer_button(&self, _session: ObjectPath, _options: Options, button: i32, state: u32) {
        self.act([["mouseup", "mousedown"][state as usize], &(button - 0x10f).to_string()]);
    }

    fn notify_keyboard_keysym(&self, _session: ObjectPath, _options: Options, keysym: i32, state: u32) {
        self.act([["keyup", "keydown"][state as usize], &format!("--delay 0 {keysym:#x}")]);
    }
}

struct ScreenCast;

#[interface(name = "org.freedesktop.impl.portal.ScreenCast")]
impl ScreenCast {
    #[zbus(property)]
    fn available_source_types(&self) -> u32 {
        1
    }

    fn select_sources(&self, _request: ObjectPath, _session: ObjectPath, _app: &str, _options: Options) -> Response {
        (0, HashMap::new())
    }
}

/// Streams the stage's screen through PipeWire, and gives the stream's node.
fn share_screen(stage: &mut Stage) -> u32 {
    stage.launch("pipewire");
    wait_for("PipeWire", || stage.path("pipewire-0").exists());
    stage.launch("wireplumber");
    stage.launch(
        "gst-launch-1.0 ximagesrc show-pointer=false use-damage=false ! video/x-raw,framerate=30/1 ! pipewiresink \
         mode=provide stream-properties=properties,media.class=Video/Source,node.name=monitor",
    );
    let mut node = None;
    wait_for("the stream", || {
        let objects: Vec<Value> = serde_json::from_str(&stage.run("pw-dump")).unwrap_or_default();
        let stream = objects.iter().find(|object| object["info"]["props"]["node.name"] == "monitor");
        node = stream.and_then(|stream| stream["id"].as_u64());
        node.is_some()
    });
    node.unwrap() as u32
}

fn start_portal(stage: &mut Stage, user: Arc<Mutex<(User, u32)>>) -> Connection {
    let address = format!("unix:path={}", stage.path("bus").display());
    stage.set("DBUS_SESSION_BUS_ADDRESS", &address);
    let interfaces = "org.freedesktop.impl.portal.RemoteDesktop;org.freedesktop.impl.portal.ScreenCast;";
    let listing = format!("[portal]\nDBusName={BACK_END}\nInterfaces={interfaces}\nUseIn=standin\n");
    fs::write(stage.path("standin.portal"), listing).unwrap();
    stage.set("XDG_DESKTOP_PORTAL_DIR", stage.path("").to_str().unwrap());
    stage.set("XDG_CURRENT_DESKTOP", "standin");
    stage.launch(&format!("dbus-daemon --session --address={address}"));
    wait_for("the bus", || stage.path("bus").exists());
    let display = stage.get("DISPLAY");
    let xdotool = Box::new(move || {
        let mut command = Command::new("xdotool");
        command.env("DISPLAY", &display);
        command
    });
    let (desktop, path) =
        (RemoteDesktop { xdotool, node: share_screen(stage), user }, "/org/freedesktop/portal/desktop");
    let builder = Builder::address(&*address).unwrap().name(BACK_END).unwrap();
    builder.serve_at(path, desktop).unwrap().serve_at(path, ScreenCast).unwrap().build().unwrap()
}

#[test]
#[ignore = "needs Xvfb, Chromium, PipeWire and xdg-desktop-portal"]
fn the_user_is_asked_once_for_a_whole_game_and_a_refusal_or_no_answer_is_named() {
    let (mut stage, user) = (stage_with(1.0, original(Some(ABOUT_TO_WIN))), Arc::new(Mutex::new((User::Accepts, 0))));
    let _back_end = start_portal(&mut stage, user.clone());
    // As on GNOME, no compositor answers with the wlroots protocols.
    stage.set("WAYLAND_DISPLAY", "absent");
    assert_eq!(play(&stage, "--max-moves 25")[0]["max_tile"], 2048);
    assert_eq!(user.lock().unwrap().1, 1);

    fs::write(stage.path("config.toml"), "play.patience_s = 1").unwrap();
    for (answer, reason) in [(User::Refuses, "sharing was refused"), (User::IsAway, "no answer in 6 s")] {
        user.lock().unwrap().0 = answer;
        let output = stage.bot("play --no-tables").output().unwrap();
        assert!(output.status.code() == Some(1) && said(&output, reason), "{output:?}");
    }
}
