//! The built-in configs, usable by name wherever a config file is.

use std::{ffi::OsStr, path::Path};

use anyhow::{Result, ensure};

/// The only source of the default values. The checkout's config.toml is a copy for the user to
/// edit.
pub const DEFAULTS: &str = include_str!("../../assets/defaults.toml");

/// Well-known ways to play, each as a name and the text of its config.
pub const PRESETS: [(&str, &str); 5] = [
    (
        "bottom-heavy",
        include_str!("../../assets/presets/bottom-heavy.toml"),
    ),
    ("corner", include_str!("../../assets/presets/corner.toml")),
    (
        "five-moves",
        include_str!("../../assets/presets/five-moves.toml"),
    ),
    (
        "fewest-tiles",
        include_str!("../../assets/presets/fewest-tiles.toml"),
    ),
    ("snake", include_str!("../../assets/presets/snake.toml")),
];

/// Each name with its text, the defaults first.
pub fn all() -> impl Iterator<Item = (&'static str, &'static str)> {
    [("default", DEFAULTS)].into_iter().chain(PRESETS)
}

/// The text of the built-in config that `path` names, in any letter case. `None` if there is no
/// such config, or if a file of that name exists.
pub fn lookup(path: &Path) -> Option<&'static str> {
    let (_, text) = all().find(|(name, _)| path.as_os_str().eq_ignore_ascii_case(name))?;
    (!path.is_file()).then_some(text)
}

/// Whether a built-in config has this name, in any letter case.
pub fn is_name(file_name: &OsStr) -> bool {
    all().any(|(name, _)| file_name.eq_ignore_ascii_case(name))
}

/// All the names, separated by commas, for a message.
pub fn names() -> String {
    all().map(|(name, _)| name).collect::<Vec<_>>().join(", ")
}

/// Fails if a new file at `path` would hide a built-in config from commands that are run in its
/// folder.
pub fn ensure_not_shadowing(path: &Path) -> Result<()> {
    let is_preset_name = path.file_name().is_some_and(is_name);
    let shown = path.display();
    ensure!(
        !is_preset_name || path.is_file(),
        "a file named {shown} would hide the preset of that name; name it {shown}.toml"
    );
    Ok(())
}
