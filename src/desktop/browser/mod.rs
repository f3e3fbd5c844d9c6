//! Shows the demo's page in a browser window of its own. Start with [`DemoWindow::open`].
//! `installed.rs` finds the browser.

mod installed;

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    thread,
    time::Duration,
};

use anyhow::{Context, Result, anyhow};
use tempfile::TempDir;
use tiny_http::{Header, Response, Server};

const CHROMIUM_FLAGS: [&str; 10] = [
    "--window-size=700,760",
    "--no-first-run",
    "--no-default-browser-check",
    "--password-store=basic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1",
    // Hides the banner about the previous flag and --no-sandbox, which would push the board down.
    "--test-type",
];

/// Keeps a new Firefox profile from greeting the user on top of the page.
const FIREFOX_PREFERENCES: &str = r#"
user_pref("browser.aboutwelcome.enabled", false);
user_pref("browser.preonboarding.enabled", false);
user_pref("browser.shell.checkDefaultBrowser", false);
user_pref("browser.startup.homepage_override.mstone", "ignore");
user_pref("datareporting.policy.dataSubmissionEnabled", false);
user_pref("termsofuse.bypassNotification", true);
"#;

/// How long the browser's helper processes get to stop writing to the profile, before it is
/// deleted. With less, the folder may be left behind; more delays the program's exit.
const HELPER_EXIT_DELAY: Duration = Duration::from_millis(200);

/// A browser that we started, with a throwaway profile. It closes when this is dropped.
/// If none is found, the page opens in the user's default browser, and stays open.
pub struct DemoWindow(Option<(Child, TempDir)>);

impl DemoWindow {
    /// Shows the HTML `page` in `browser` or, if that is `None`, in one that is installed.
    pub fn open(page: String, browser: Option<&Path>) -> Result<Self> {
        let url = serve(page)?;
        let Some(program) = browser.map(PathBuf::from).or_else(installed::find) else {
            open::that_detached(&url).context(
                "found no browser (install Chrome, Edge or Firefox, or name one with --browser)",
            )?;
            return Ok(Self(None));
        };
        let folder = installed::profile_parent_folder(&program);
        let profile = fs::create_dir_all(&folder)
            .and_then(|()| TempDir::with_prefix_in("bot2048-browser", &folder))
            .with_context(|| {
                format!(
                    "cannot make a folder for the browser in {}",
                    folder.display()
                )
            })?;
        let mut command = Command::new(&program);
        if installed::file_name_contains(&program, "firefox") {
            prepare_firefox(&mut command, profile.path(), &url)?;
        } else {
            prepare_chromium(&mut command, profile.path(), &url);
        }
        // Ctrl-C must reach only the bot, which still has a last frame to capture.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let child = command
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .with_context(|| {
                format!(
                    "cannot start {} (name Chromium or Firefox with --browser)",
                    program.display()
                )
            })?;
        Ok(Self(Some((child, profile))))
    }
}

fn prepare_firefox(command: &mut Command, profile: &Path, url: &str) -> Result<()> {
    fs::write(profile.join("user.js"), FIREFOX_PREFERENCES)?;
    // On Windows the program only launches the browser, which would otherwise outlive it.
    if cfg!(windows) {
        command.arg("--wait-for-browser");
    }
    command
        .args([
            "--no-remote",
            "--width",
            "760",
            "--height",
            "900",
            "--profile",
        ])
        .arg(profile)
        .arg(url);
    Ok(())
}

fn prepare_chromium(command: &mut Command, profile: &Path, url: &str) {
    command
        .arg(format!("--app={url}"))
        .arg(format!("--user-data-dir={}", profile.display()))
        .args(CHROMIUM_FLAGS);
    if super::is_wayland() {
        command.arg("--ozone-platform=wayland");
    }
    // Chromium does not start as root otherwise.
    if is_owned_by_root(profile) {
        command.arg("--no-sandbox");
    }
}

impl Drop for DemoWindow {
    fn drop(&mut self) {
        if let Some((child, _profile)) = &mut self.0 {
            // Either fails only if the user has closed it already.
            let _ = child.kill();
            let _ = child.wait();
            thread::sleep(HELPER_EXIT_DELAY);
        }
    }
}

#[cfg(unix)]
fn is_owned_by_root(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|metadata| std::os::unix::fs::MetadataExt::uid(&metadata) == 0)
}

#[cfg(not(unix))]
fn is_owned_by_root(_path: &Path) -> bool {
    false
}

/// Serves `page` on loopback until the process ends, and returns its URL. A file would not work:
/// sandboxed browsers cannot read the temporary folder.
fn serve(page: String) -> Result<String> {
    let server = Server::http("127.0.0.1:0")
        .map_err(|error| anyhow!("cannot serve the demo page on 127.0.0.1: {error}"))?;
    let url = format!("http://{}/", server.server_addr());
    let content_type: Header = "Content-Type: text/html; charset=utf-8"
        .parse()
        .expect("the header is well formed");
    thread::spawn(move || {
        for request in server.incoming_requests() {
            // This fails only if the browser has disconnected.
            let _ = request.respond(Response::from_string(&page).with_header(content_type.clone()));
        }
    });
    Ok(url)
}
