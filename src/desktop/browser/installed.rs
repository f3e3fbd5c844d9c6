//! Finds an installed browser, and a folder that it can use for its profile.

use std::{
    env,
    path::{Path, PathBuf},
};

/// Looked up on the PATH, in order of preference.
const BROWSER_COMMANDS: [&str; 7] = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "microsoft-edge",
    "brave-browser",
    "firefox",
    "firefox-esr",
];
/// Relative to a folder of programs, in order of preference.
const WINDOWS_BROWSER_PATHS: [&str; 3] = [
    "Microsoft/Edge/Application/msedge.exe",
    "Google/Chrome/Application/chrome.exe",
    "Mozilla Firefox/firefox.exe",
];
/// Relative to an Applications folder, in order of preference.
const MACOS_BROWSER_PATHS: [&str; 4] = [
    "Google Chrome.app/Contents/MacOS/Google Chrome",
    "Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
    "Chromium.app/Contents/MacOS/Chromium",
    "Firefox.app/Contents/MacOS/firefox",
];
/// The browsers that may be installed as snaps.
const SNAPS: [&str; 3] = ["firefox", "chromium", "brave"];

/// Finds a Chromium or a Firefox on the PATH, or else where this system's installers put one.
pub fn find() -> Option<PathBuf> {
    BROWSER_COMMANDS
        .iter()
        .find_map(|name| which::which(name).ok())
        .or_else(find_in_install_folders)
}

fn find_in_install_folders() -> Option<PathBuf> {
    if cfg!(windows) {
        let folders = ["ProgramFiles(x86)", "ProgramFiles", "LocalAppData"]
            .map(|name| env::var_os(name).map(Into::into));
        first_existing(&folders, &WINDOWS_BROWSER_PATHS)
    } else {
        let folders = [
            Some("/Applications".into()),
            env::home_dir().map(|home| home.join("Applications")),
        ];
        first_existing(&folders, &MACOS_BROWSER_PATHS)
    }
}

/// The path of the first of `programs` that exists in any of `folders`.
fn first_existing(folders: &[Option<PathBuf>], programs: &[&str]) -> Option<PathBuf> {
    programs
        .iter()
        .flat_map(|program| {
            folders
                .iter()
                .flatten()
                .map(move |folder| folder.join(program))
        })
        .find(|path| path.is_file())
}

/// Whether the program's file name, in lower case, contains `word`.
pub fn file_name_contains(program: &Path, word: &str) -> bool {
    program
        .file_name()
        .is_some_and(|name| name.to_string_lossy().to_lowercase().contains(word))
}

/// A folder that the browser can access, in which to make its profile. It may not exist yet.
pub fn profile_parent_folder(program: &Path) -> PathBuf {
    env::home_dir()
        .and_then(|home| snap_folder(program, Path::new("/snap/bin"), &home))
        .unwrap_or_else(env::temp_dir)
}

/// The data folder of the snap that has the program's name. `None` if there is no such snap.
///
/// A snap has a temporary folder of its own, and cannot see ours. Ubuntu starts one through a
/// script in /usr/bin, so the program's path does not show whether it is a snap. A browser that is
/// not one can use the snap's folder just as well.
fn snap_folder(program: &Path, snap_commands: &Path, home: &Path) -> Option<PathBuf> {
    let snap = SNAPS
        .iter()
        .find(|snap| file_name_contains(program, snap) && snap_commands.join(snap).exists())?;
    Some(home.join("snap").join(snap).join("common"))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use tempfile::TempDir;

    use super::*;

    fn install(program: &Path) {
        fs::create_dir_all(program.parent().unwrap()).unwrap();
        fs::write(program, "").unwrap();
    }

    #[test]
    fn a_browser_is_found_in_any_of_the_folders_and_firefox_comes_last() {
        let root = TempDir::new().unwrap();
        let [system, user] =
            ["Applications", "Users/me/Applications"].map(|folder| root.path().join(folder));
        let found = || {
            first_existing(
                &[Some(system.clone()), None, Some(user.clone())],
                &MACOS_BROWSER_PATHS,
            )
        };
        assert_eq!(found(), None);
        for program in [
            system.join("Firefox.app/Contents/MacOS/firefox"),
            user.join("Google Chrome.app/Contents/MacOS/Google Chrome"),
        ] {
            install(&program);
            assert_eq!(found(), Some(program));
        }
    }

    #[test]
    fn only_a_browser_that_is_installed_as_a_snap_gets_the_snaps_folder() {
        let commands = TempDir::new().unwrap();
        install(&commands.path().join("chromium"));
        let folder =
            |program| snap_folder(Path::new(program), commands.path(), Path::new("/home/me"));
        assert_eq!(
            folder("/usr/bin/chromium-browser"),
            Some("/home/me/snap/chromium/common".into())
        );
        assert_eq!(folder("/usr/bin/firefox"), None);
        assert_eq!(folder("/opt/chromium/google-chrome"), None);
    }
}
