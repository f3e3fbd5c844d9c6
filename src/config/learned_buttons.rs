//! The end-screen buttons that the bot has learned from the user's clicks. Each is kept in a JSON
//! file of its own, beside the games' palettes.

use std::{collections::BTreeMap, path::Path, time::SystemTime};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::{
    config::palettes,
    util::{files, versioned_json},
    vision::{Colour, Palette, TextThumbnail},
};

/// The only version of a button file that this build reads.
const VERSION: u32 = 1;
const FILE_SUFFIX: &str = ".button.json";
/// A larger file is no button file, and is refused before it fills the memory.
const MAX_FILE_MB: u64 = 1;

/// Why the game may be showing a screen of its own.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EndScreenKind {
    Win,
    Loss,
    /// The game has reached one of the user's limits, and a new one is wanted.
    Limit,
}

/// What a button does.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ButtonEffect {
    /// Continues the same game, as after a win.
    GoOn,
    /// Starts a new game.
    NewGame,
}

/// A button, the screen that it was on, and the game that showed it. The field names are the keys
/// of its file, so renaming one changes the format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LearnedButton {
    /// The fill of each of the game's tiles, by its value.
    pub colours: BTreeMap<u32, Colour>,
    /// The kind of screen that it was on.
    pub occasion: EndScreenKind,
    /// What the user's click on it did.
    pub outcome: ButtonEffect,
    pub label: TextThumbnail,
    /// The label's width over its height.
    pub shape: f32,
    /// The background colour around the button.
    pub ground: Colour,
    /// The other text on that screen.
    pub lines: Vec<NearbyTextLine>,
}

/// A line of text that appeared with the button, such as a heading.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NearbyTextLine {
    /// Its left and top, measured from the middle of the label, and its width and height, all in
    /// board widths.
    pub place: [f32; 4],
    pub thumbnail: TextThumbnail,
}

impl LearnedButton {
    /// Whether it may belong to the game with this palette: at least half of the tiles that both
    /// know have the same colour.
    pub fn matches_palette(&self, palette: &Palette) -> bool {
        let votes = palette.latest().filter_map(|(tile, _)| {
            let agrees = palette.has_fill(tile, *self.colours.get(&tile.value())?);
            Some(if agrees { 1 } else { -1 })
        });
        votes.sum::<i32>() >= 0
    }
}

/// The contents of a file.
#[derive(Serialize, Deserialize)]
struct ButtonFile {
    version: u32,
    button: LearnedButton,
}

/// The learned buttons of all games, the oldest first. A damaged file is skipped with a warning.
pub fn load_all() -> Vec<LearnedButton> {
    palettes::folder()
        .map(|folder| load_all_from(&folder))
        .unwrap_or_default()
}

/// Saves a button in a new file, for later runs.
pub fn save(button: &LearnedButton) -> Result<()> {
    save_in(&palettes::folder()?, button)
}

fn load_all_from(folder: &Path) -> Vec<LearnedButton> {
    let mut paths: Vec<_> = files::list_folder(folder)
        .filter(|path| path.to_string_lossy().ends_with(FILE_SUFFIX))
        .collect();
    // A file is named after the time at which it was saved.
    paths.sort();
    let mut buttons = Vec::new();
    for path in paths {
        match load_file(&path) {
            Ok(button) => buttons.push(button),
            Err(error) => log::warn!("passing over {}: {error:#}; delete it", path.display()),
        }
    }
    buttons
}

fn load_file(path: &Path) -> Result<LearnedButton> {
    let text = files::read_text(path, MAX_FILE_MB)?;
    Ok(versioned_json::parse::<ButtonFile>(&text, VERSION)?.button)
}

fn save_in(folder: &Path, button: &LearnedButton) -> Result<()> {
    let name = format!(
        "{}{FILE_SUFFIX}",
        SystemTime::UNIX_EPOCH.elapsed()?.as_micros()
    );
    let path = files::ensure_parent_folder(folder.join(name))?;
    let text = serde_json::to_vec(&ButtonFile {
        version: VERSION,
        button: button.clone(),
    })?;
    files::write_atomically(&path, &text).with_context(|| files::cannot_write_message(&path))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    const VERSION_1: &str = r#"{"version": 1, "button": {"colours": {"2": [238, 228, 218]},
        "occasion": "loss", "outcome": "new-game", "label": [0, 255], "shape": 4.5,
        "ground": [255, 255, 255],
        "lines": [{"place": [-0.25, -0.5, 0.5, 0.125], "thumbnail": [255, 0]}]}}"#;

    #[test]
    fn a_button_round_trips_and_a_damaged_or_newer_file_is_skipped() {
        let folder = tempfile::tempdir().unwrap();
        let newer = VERSION_1.replace("\"version\": 1", "\"version\": 2");
        for (name, text) in [("1", VERSION_1), ("2", &VERSION_1[..40]), ("3", &newer)] {
            fs::write(folder.path().join(format!("{name}{FILE_SUFFIX}")), text).unwrap();
        }
        let [button] = load_all_from(folder.path()).try_into().unwrap();
        save_in(folder.path(), &button).unwrap();
        assert_eq!(load_all_from(folder.path()), [button.clone(), button]);
    }
}
