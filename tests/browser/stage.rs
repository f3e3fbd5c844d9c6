//! A real desktop for one test: Xvfb, a window manager, and Chromium on a page that tells
//! the test, and only the test, its true boards.

use std::{
    fs,
    io::{BufRead, BufReader},
    os::unix::{fs::MetadataExt, process::CommandExt},
    path::PathBuf,
    process::{Child, Command, Stdio},
    sync::{Arc, Mutex, MutexGuard},
    thread,
    time::{Duration, Instant},
};

use serde_json::Value;
use tempfile::TempDir;
use tiny_http::{Response, Server};

use crate::common;

/// A game's files, and JavaScript that reaches into it.
pub struct Page {
    pub folder: PathBuf,
    pub file: &'static str,
    /// Runs once, after the game's own scripts.
    pub setup: String,
    /// An expression that gives `[rows, score]`.
    pub truth: &'static str,
}

pub struct Stage {
    processes: Vec<Child>,
    display: String,
    states: Arc<Mutex<Vec<Value>>>,
    pub home: TempDir,
    /// Two browsers at once would starve each other on a small machine.
    _turn: MutexGuard<'static, ()>,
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
    Command::new("bash").args(["-c", &format!("kill -{name} -- {target}")]).status().unwrap();
}

impl Stage {
    pub fn new(scale: u32) -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let turn = TURN.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        let mut xvfb = Command::new("Xvfb");
        xvfb.args(["-displayfd", "1", "-noreset", "-screen", "0", &format!("{}x{}x24", 1200 * scale, 1000 * scale)]);
        let mut xvfb = xvfb
            .process_group(0)
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .expect("Xvfb; scripts/test installs it");
        let display = format!(":{}", BufReader::new(xvfb.stdout.take().unwrap()).lines().next().unwrap().unwrap());
        let mut stage =
            Self { processes: vec![xvfb], display, states: Arc::default(), home: TempDir::new().unwrap(), _turn: turn };
        let dpi = format!("Xft.dpi:\t{}\n", 96 * scale);
        stage
            .command("xprop")
            .args(["-root", "-f", "RESOURCE_MANAGER", "8s", "-set", "RESOURCE_MANAGER", &dpi])
            .status()
            .unwrap();
        stage.start(stage.command("openbox"));
        wait_for("the window manager", || {
            let output = stage
                .command("xprop")
                .args(["-root", "_NET_SUPPORTING_WM_CHECK"])
                .stdout(Stdio::piped())
                .output()
                .unwrap();
            String::from_utf8_lossy(&output.stdout).contains("window id")
        });
        stage
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .env("DISPLAY", &self.display)
            .env("HOME", self.home.path())
            .env_remove("WAYLAND_DISPLAY")
            .env_remove("XDG_SESSION_TYPE");
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        command
    }

    /// Starts a process that ends with the stage.
    pub fn start(&mut self, mut command: Command) {
        self.processes.push(command.process_group(0).spawn().expect("scripts/test installs what the tests run"));
    }

    pub fn bot(&self, args: &str) -> Command {
        let mut command = common::bot(self.home.path(), args);
        command.env("DISPLAY", &self.display).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn open(&mut self, page: Page) {
        let server = Server::http("127.0.0.1:0").unwrap();
        fs::write(self.path("page.html"), with_spy(&page, &server)).unwrap();
        let url = format!("file://{}", self.path("page.html").display());
        let states = self.states.clone();
        thread::spawn(move || {
            for mut request in server.incoming_requests() {
                states.lock().unwrap().push(serde_json::from_reader(request.as_reader()).unwrap());
                request.respond(Response::empty(204)).unwrap();
            }
        });
        let mut chromium = self.command("chromium");
        chromium.arg(format!("--app={url}")).arg(format!("--user-data-dir={}", self.path("profile").display()));
        chromium.args([
            "--window-size=900,950",
            "--window-position=0,0",
            "--no-first-run",
            "--disable-gpu",
            "--test-type",
        ]);
        chromium.args([
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--disable-quic",
        ]);
        chromium.args(["--password-store=basic", "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1"]);
        chromium.args((fs::metadata(self.home.path()).unwrap().uid() == 0).then_some("--no-sandbox"));
        self.start(chromium);
        wait_for("the page", || !self.states().is_empty());
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    /// Each `[rows, score]` that the game has had.
    pub fn states(&self) -> Vec<Value> {
        self.states.lock().unwrap().clone()
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        for process in self.processes.iter_mut().rev() {
            signal("TERM", format!("-{}", process.id()));
            process.wait().unwrap();
        }
    }
}

/// The page with a script that posts each new state to `server`, in order.
fn with_spy(page: &Page, server: &Server) -> String {
    let Page { folder, file, setup, truth } = page;
    let html = fs::read_to_string(folder.join(file)).unwrap();
    let html = html.replacen("<title>", &format!("<base href='file://{}/'><title>", folder.display()), 1);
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
