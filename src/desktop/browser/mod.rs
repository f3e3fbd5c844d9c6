//! Shows a page in a browser window of its own.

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
    // Or a banner about the flag before it, and about --no-sandbox, pushes the board down.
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

/// A browser that we started, with a throwaway profile. It closes when this is dropped.
/// Where none is found, the page opens in the user's default browser, and stays.
pub struct DemoWindow(Option<(Child, TempDir)>);

impl DemoWindow {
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
        // Ctrl-C must reach only the bot, which still has a last look to take.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let child = command
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn();
        let child = child.with_context(|| {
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
    command.args(cfg!(windows).then_some("--wait-for-browser"));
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
        .arg(format!("--user-data-dir={}", profile.display()));
    command.args(CHROMIUM_FLAGS);
    command.args(super::is_wayland().then_some("--ozone-platform=wayland"));
    // Chromium does not start as root otherwise.
    command.args(is_owned_by_root(profile).then_some("--no-sandbox"));
}

impl Drop for DemoWindow {
    fn drop(&mut self) {
        if let Some((child, _profile)) = &mut self.0 {
            // Either fails only if the user has closed it already.
            let _ = child.kill();
            let _ = child.wait();
            // Its helper processes write to the profile for a moment longer.
            thread::sleep(Duration::from_millis(200));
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

/// Serves `page` on loopback until the process ends, and gives its address. A file would not
/// do: sandboxed browsers cannot read the temporary folder.
fn serve(page: String) -> Result<String> {
    let server = Server::http("127.0.0.1:0")
        .map_err(|error| anyhow!("cannot serve the demo page on 127.0.0.1: {error}"))?;
    let url = format!("http://{}/", server.server_addr());
    let html: Header = "Content-Type: text/html; charset=utf-8"
        .parse()
        .expect("the header is well formed");
    thread::spawn(move || {
        for request in server.incoming_requests() {
            // A browser that hangs up has no need of the answer.
            let _ = request.respond(Response::from_string(&page).with_header(html.clone()));
        }
    });
    Ok(url)
}
