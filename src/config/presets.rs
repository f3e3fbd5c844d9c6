//! The classic recipes, built in and usable wherever a config file is.

use std::path::Path;

pub const PRESETS: [(&str, &str); 4] = [
    ("bottom-heavy", include_str!("../../assets/presets/bottom-heavy.toml")),
    ("corner", include_str!("../../assets/presets/corner.toml")),
    ("five-moves", include_str!("../../assets/presets/five-moves.toml")),
    ("fewest-tiles", include_str!("../../assets/presets/fewest-tiles.toml")),
];

/// The text of the preset that `path` names. A file of that name comes first.
pub fn named(path: &Path) -> Option<&'static str> {
    let (_, text) = PRESETS.iter().find(|(name, _)| path.as_os_str().eq_ignore_ascii_case(name))?;
    (!path.is_file()).then_some(text)
}

pub fn names() -> String {
    PRESETS.map(|(name, _)| name).join(", ")
}
