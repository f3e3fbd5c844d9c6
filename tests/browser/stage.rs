//! A real desktop for one test, and Chromium on a page that tells the test, and only the test,
//! its true boards.

use std::{
    collections::BTreeMap,
    fs,
    io::{BufRead, BufReader},
    os::unix::{
        fs::{MetadataExt, chown},
        process::CommandExt,
    },
    path::PathBuf,
    process::{Child, Command, Stdio},
    sync::{
        Arc, Mutex,
        mpsc::{self, RecvTimeoutError, Sender},
    },
    thread,
    time::{Duration, Instant},
};

use serde_json::Value;
use tempfile::TempDir;
use tiny_http::{Response, Server};

use crate::{common, pages::Page};

const NOBODY: u32 = 65534;
/// Several times what the longest test takes on a slow machine.
const LIFETIME: Duration = Duration::from_secs(360);

/// Each state that a page has had.
pub type States = Arc<Mutex<Vec<Value>>>;

pub struct Stage {
    /// Each with its program's name.
    processes: Vec<(String, Child)>,
    /// What leads a program to this desktop.
    variables: BTreeMap<&'static str, String>,
    states: States,
    home: TempDir,
    /// Takes the id of each process.
    watchdog: Sender<u32>,
}

pub fn wait_for(what: &str, mut is_done: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !is_done() {
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        thread::sleep(Duration::from_millis(50));
    }
}

pub fn signal(name: &str, target: String) {
    // The shell's own `kill`: a bare system has no other.
    Command::new("bash")
        .args(["-c", &format!("kill -{name} -- {target}")])
        .stderr(Stdio::null())
        .status()
        .unwrap();
}

/// The bot may wait for a user for ever. With its desktop killed it ends, and the test fails with what it said.
fn start_watchdog() -> Sender<u32> {
    let (watchdog, ids) = mpsc::channel();
    let deadline = Instant::now() + LIFETIME;
    thread::spawn(move || {
        let mut groups = Vec::new();
        loop {
            match ids.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
                Ok(id) => groups.push(id),
                Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) => break,
            }
        }
        eprintln!("The test has run for {LIFETIME:?}, so its desktop is killed.");
        groups
            .into_iter()
            .for_each(|id| signal("KILL", format!("-{id}")));
    });
    watchdog
}

impl Stage {
    /// With no desktop yet.
    pub fn empty() -> Self {
        let home = TempDir::new().unwrap();
        let variables = ["HOME", "XDG_RUNTIME_DIR"]
            .map(|name| (name, home.path().display().to_string()))
            .into();
        Self {
            processes: Vec::new(),
            variables,
            states: Arc::default(),
            home,
            watchdog: start_watchdog(),
        }
    }

    /// Xvfb with a window manager, 1200 x 1000 at a scale of 1.
    pub fn x11(scale: f32) -> Self {
        let mut stage = Self::empty();
        let mut xvfb = stage.command(&format!(
            "Xvfb -displayfd 1 -noreset -screen 0 {}x{}x24",
            1200.0 * scale,
            1000.0 * scale
        ));
        xvfb.stdout(Stdio::piped());
        let number = BufReader::new(stage.start(xvfb).stdout.take().unwrap())
            .lines()
            .next()
            .unwrap()
            .unwrap();
        stage.set("DISPLAY", &format!(":{number}"));
        stage.run(&format!(
            "xprop -root -f RESOURCE_MANAGER 8s -set RESOURCE_MANAGER Xft.dpi:\t{}\n",
            96.0 * scale
        ));
        stage.launch("openbox");
        wait_for("the window manager", || {
            stage
                .run("xprop -root _NET_SUPPORTING_WM_CHECK")
                .contains("window id")
        });
        stage
    }

    /// Headless sway with no X server, and these lines in its config.
    pub fn sway(config: &str) -> Self {
        let mut stage = Self::empty();
        fs::write(
            stage.path("sway.conf"),
            format!("xwayland disable\nswaybg_command -\n{config}\n"),
        )
        .unwrap();
        stage.set("SWAYSOCK", stage.path("sway.sock").to_str().unwrap());
        let mut sway = stage.command("sway --config sway.conf");
        sway.envs([
            ("WLR_BACKENDS", "headless"),
            ("WLR_RENDERER", "pixman"),
            ("WLR_LIBINPUT_NO_DEVICES", "1"),
        ]);
        // It refuses to run as root.
        if stage.is_root() {
            chown(stage.home.path(), Some(NOBODY), Some(NOBODY)).unwrap();
            sway.uid(NOBODY).gid(NOBODY);
        }
        stage.start(sway);
        wait_for("sway", || {
            stage.path("wayland-1").exists()
                && stage.run("swaymsg -t get_outputs").contains("HEADLESS")
        });
        stage.set("WAYLAND_DISPLAY", "wayland-1");
        stage
    }

    /// Gives the address of the bus. The services that it starts get the variables set so far.
    #[cfg(feature = "portal")]
    pub fn start_bus_and_pipewire(&mut self) -> String {
        let address = format!("unix:path={}", self.path("bus").display());
        // The machine's own system bus stays out of reach, and GNOME Shell does not start without one.
        self.set("DBUS_SYSTEM_BUS_ADDRESS", &address);
        self.set("DBUS_SESSION_BUS_ADDRESS", &address);
        self.launch(&format!("dbus-daemon --session --address={address}"));
        wait_for("the bus", || self.path("bus").exists());
        self.launch("pipewire");
        wait_for("PipeWire", || self.path("pipewire-0").exists());
        self.launch("wireplumber");
        address
    }

    fn is_root(&self) -> bool {
        fs::metadata("/proc/self").unwrap().uid() == 0
    }

    pub fn set(&mut self, variable: &'static str, value: &str) {
        self.variables.insert(variable, value.to_owned());
    }

    pub fn get(&self, variable: &str) -> String {
        self.variables[variable].clone()
    }

    /// A program and its arguments, split at spaces. It can reach no desktop or bus but this stage's.
    pub fn command(&self, line: &str) -> Command {
        let mut words = line.split(' ');
        let mut command = Command::new(words.next().unwrap());
        command
            .args(words)
            .current_dir(self.home.path())
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap());
        command
            .envs(&self.variables)
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        command
    }

    /// Gives what it printed.
    pub fn run(&self, line: &str) -> String {
        let output = self.command(line).stdout(Stdio::piped()).output();
        String::from_utf8(
            output
                .expect("scripts/test installs what the tests run")
                .stdout,
        )
        .unwrap()
    }

    /// Starts a process that ends with the stage.
    pub fn start(&mut self, mut command: Command) -> &mut Child {
        let process = command
            .process_group(0)
            .spawn()
            .expect("scripts/test installs what the tests run");
        let _ = self.watchdog.send(process.id());
        self.processes
            .push((command.get_program().display().to_string(), process));
        &mut self.processes.last_mut().unwrap().1
    }

    pub fn launch(&mut self, line: &str) {
        self.start(self.command(line));
    }

    pub fn end(&self, program: &str) {
        let (_, process) = self
            .processes
            .iter()
            .find(|(name, _)| name == program)
            .unwrap();
        signal("TERM", format!("-{}", process.id()));
    }

    pub fn bot(&self, args: &str) -> Command {
        let mut command = common::bot(self.home.path(), args);
        command
            .envs(&self.variables)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    /// Opens the page in a window with no toolbar.
    pub fn open(&mut self, page: Page) {
        self.open_with("--app=", "page.html", page, self.states.clone());
    }

    pub fn open_in_tab(&mut self, page: Page) {
        self.open_with("", "page.html", page, self.states.clone());
    }

    /// Opens another page in a new tab of the same window, and gives the states that this one has.
    pub fn open_second_tab(&mut self, page: Page) -> States {
        let states = States::default();
        self.open_with("", "second.html", page, states.clone());
        states
    }

    fn open_with(&mut self, flag: &str, name: &str, page: Page, states: States) {
        let server = Server::http("127.0.0.1:0").unwrap();
        fs::write(self.path(name), with_spy(&page, &server)).unwrap();
        let told = states.clone();
        thread::spawn(move || {
            for mut request in server.incoming_requests() {
                // A browser that is closing may break off.
                told.lock()
                    .unwrap()
                    .extend(serde_json::from_reader(request.as_reader()).ok());
                let _ = request.respond(Response::empty(204));
            }
        });
        let mut chromium = self.command(
            "chromium --user-data-dir=profile --window-size=900,950 --window-position=0,0 --no-first-run --disable-gpu \
             --test-type --disable-background-networking --disable-component-update --disable-sync --disable-quic \
             --password-store=basic",
        );
        chromium.arg("--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1");
        chromium.arg(format!("{flag}file://{}", self.path(name).display()));
        chromium.args(
            self.variables
                .contains_key("WAYLAND_DISPLAY")
                .then_some("--ozone-platform=wayland"),
        );
        chromium.args(self.is_root().then_some("--no-sandbox"));
        self.start(chromium);
        wait_for("the page", || !states.lock().unwrap().is_empty());
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    /// Each state that the page has had.
    pub fn states(&self) -> Vec<Value> {
        self.states.lock().unwrap().clone()
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        for (_, process) in self.processes.iter_mut().rev() {
            // After a failure, a program that is still in use may take long to obey a TERM.
            let name = if thread::panicking() { "KILL" } else { "TERM" };
            signal(name, format!("-{}", process.id()));
            process.wait().unwrap();
        }
    }
}

/// The page with a script that posts each new state to `server`, in order.
fn with_spy(page: &Page, server: &Server) -> String {
    let Page {
        folder,
        file,
        setup,
        truth,
    } = page;
    let html = fs::read_to_string(folder.join(file)).unwrap();
    let html = html.replacen(
        "<title>",
        &format!("<base href='file://{}/'><title>", folder.display()),
        1,
    );
    format!(
        "{html}<script>{setup}; let last, sent = Promise.resolve();
         function spy() {{
           const body = JSON.stringify({truth});
           if (body !== last) sent = sent.then(() => fetch('http://{}/', {{ method: 'POST', mode: 'no-cors', body }}));
           last = body;
         }}
         addEventListener('keydown', spy); setInterval(spy, 50);</script>",
        server.server_addr()
    )
}
