//! Keeps the rating of the user's moves from run to run, in the data folder.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::{
    review::{PlayerLevel, PlayerRating},
    util::{files, versioned_json},
};

/// The version of the file's format. A file of a later version is refused.
const VERSION: u32 = 1;
/// A larger file is no level file, and is refused before it fills the memory.
const MAX_FILE_MB: u64 = 1;
/// The level of a person of whose moves too few are known: 2048.
const ASSUMED_LEVEL: PlayerLevel = PlayerLevel::ALL[2];

/// The contents of the file.
#[derive(Serialize, Deserialize)]
struct LevelFile {
    version: u32,
    #[serde(flatten)]
    rating: PlayerRating,
}

/// The user's level, as far as it is known.
pub fn load_or_assume() -> PlayerLevel {
    load().unwrap_or(ASSUMED_LEVEL)
}

/// The level that the user's earlier moves suggest. `None` if too few are known, or the file cannot
/// be read, which is reported as a warning.
pub fn load() -> Option<PlayerLevel> {
    let rating = read().inspect_err(|error| log::warn!("{error:#}"));
    rating.ok()?.level()
}

/// Adds the rating of some new moves by the user, and returns the level that all now suggest. A
/// file that cannot be read is left as it is.
pub fn update(later: PlayerRating) -> Result<Option<PlayerLevel>> {
    let earlier = read()?;
    let rating = earlier.updated(later);
    if rating != earlier {
        let path = files::ensure_parent_folder(path()?)?;
        let text = serde_json::to_string(&LevelFile {
            version: VERSION,
            rating,
        })?;
        files::write_atomically(&path, text.as_bytes())
            .with_context(|| format!("cannot save your level in {}", path.display()))?;
    }
    Ok(rating.level())
}

fn path() -> Result<PathBuf> {
    Ok(files::data_folder()?.join("level.json"))
}

/// The saved rating, which is empty if there is no file.
fn read() -> Result<PlayerRating> {
    let Some(path) = path().ok().filter(|path| path.exists()) else {
        return Ok(PlayerRating::default());
    };
    let parse = || -> Result<PlayerRating> {
        let text = files::read_text(&path, MAX_FILE_MB)?;
        Ok(versioned_json::parse::<LevelFile>(&text, VERSION)?.rating)
    };
    parse().with_context(|| {
        format!(
            "cannot read your level from {} (delete it to start afresh)",
            path.display()
        )
    })
}
