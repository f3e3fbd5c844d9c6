//! The buttons that the user has shown the bot. They are kept beside the games' palettes, a file for each.

use std::{collections::BTreeMap, fs, path::Path, time::SystemTime};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::{
    config::palettes,
    util::files,
    vision::{Colour, Palette, TextThumbnail},
};

const VERSION: u32 = 1;
const FILE_SUFFIX: &str = ".button.json";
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
    GoOn,
    NewGame,
}

/// A button, the screen that it was on, and the game that showed it. The field names are those of its file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LearnedButton {
    /// The fill of each of the game's tiles, by its value.
    pub colours: BTreeMap<u32, Colour>,
    pub occasion: EndScreenKind,
    pub outcome: ButtonEffect,
    pub label: TextThumbnail,
    /// The label's width over its height.
    pub shape: f32,
    pub ground: Colour,
    pub lines: Vec<NearbyTextLine>,
}

/// A line that came with the button, such as a heading.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NearbyTextLine {
    /// Its left and top from the middle of the label, and its width and height, all in board widths.
    pub place: [f32; 4],
    pub thumbnail: TextThumbnail,
}

impl LearnedButton {
    /// Whether it may be of the game with this palette: most of the tiles that both know have the same colours.
    pub fn matches_palette(&self, palette: &Palette) -> bool {
        let tiles = palette.colours().into_keys();
        let agreements = tiles
            .filter_map(|tile| Some(palette.has_fill(tile, *self.colours.get(&tile.value())?)));
        agreements
            .map(|agrees| if agrees { 1 } else { -1 })
            .sum::<i32>()
            >= 0
    }
}

#[derive(Serialize, Deserialize)]
struct ButtonFile<B> {
    version: u32,
    button: B,
}

/// Those of all games, the oldest first. A damaged file is passed over with a warning.
pub fn load_all() -> Vec<LearnedButton> {
    palettes::folder()
        .map(|folder| load_all_from(&folder))
        .unwrap_or_default()
}

/// Keeps a button for later runs.
pub fn save(button: &LearnedButton) -> Result<()> {
    save_in(&palettes::folder()?, button)
}

fn load_all_from(folder: &Path) -> Vec<LearnedButton> {
    let mut paths: Vec<_> = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|file| file.path())
        .collect();
    paths.retain(|path| path.to_string_lossy().ends_with(FILE_SUFFIX));
    paths.sort();
    let read_or_warn = |path: &Path| {
        load_file(path)
            .inspect_err(|error| {
                log::warn!("passing over {}: {error:#}; delete it", path.display())
            })
            .ok()
    };
    paths.iter().filter_map(|path| read_or_warn(path)).collect()
}

fn load_file(path: &Path) -> Result<LearnedButton> {
    let file: ButtonFile<serde_json::Value> =
        serde_json::from_str(&files::read_text(path, MAX_FILE_MB)?)?;
    ensure!(
        file.version == VERSION,
        "it has version {}, and this bot2048 reads version {VERSION}",
        file.version
    );
    Ok(serde_json::from_value(file.button)?)
}

fn save_in(folder: &Path, button: &LearnedButton) -> Result<()> {
    let name = format!(
        "{}{FILE_SUFFIX}",
        SystemTime::UNIX_EPOCH.elapsed()?.as_micros()
    );
    let path = files::ensure_parent_folder(folder.join(name))?;
    let text = serde_json::to_vec(&ButtonFile {
        version: VERSION,
        button,
    })?;
    files::write_atomically(&path, &text).with_context(|| files::cannot_write_message(&path))
}

#[cfg(test)]
mod tests {
    use super::*;

    const VERSION_1: &str = r#"{"version": 1, "button": {"colours": {"2": [238, 228, 218]}, "occasion": "loss",
        "outcome": "new-game", "label": [0, 255], "shape": 4.5, "ground": [255, 255, 255],
        "lines": [{"place": [-0.25, -0.5, 0.5, 0.125], "thumbnail": [255, 0]}]}}"#;

    #[test]
    fn a_button_comes_back_as_it_was_and_a_damaged_or_newer_file_is_passed_over() {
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
