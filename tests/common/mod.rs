use std::{path::Path, process::Command};

use serde_json::Value;

/// The binary, run in `folder` with none of the user's own settings or files, and on Linux with no display.
pub fn bot(folder: &Path, args: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_bot2048"));
    command
        .args(args.split_whitespace())
        .current_dir(folder)
        .env("HOME", folder);
    // Linux is left to find its usual folders, which lie under HOME.
    match cfg!(target_os = "linux") {
        true => command.env_remove("BOT2048_HOME"),
        false => command.env("BOT2048_HOME", folder),
    };
    for name in [
        "DISPLAY",
        "WAYLAND_DISPLAY",
        "XDG_SESSION_TYPE",
        "XDG_CONFIG_HOME",
        "XDG_CACHE_HOME",
        "XDG_DATA_HOME",
        "XDG_RUNTIME_DIR",
        "DBUS_SESSION_BUS_ADDRESS",
        "RUST_LOG",
        "CLICOLOR_FORCE",
    ] {
        command.env_remove(name);
    }
    command
}

pub fn json_lines(bytes: &[u8]) -> Vec<Value> {
    str::from_utf8(bytes)
        .unwrap()
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}
