//! config.toml: finding, reading and checking it, and saving a calibration in it.

mod calibration;
mod edit;
pub mod learned_buttons;
pub mod palettes;
mod play;
pub mod presets;
mod reader;
mod sections;
mod watch;

use std::{
    io,
    path::{Path, PathBuf},
};

pub use calibration::{Calibration, CalibrationSection, save as save_calibration, save_palette};
pub use edit::{check_rewritable, save_weights};
pub use learned_buttons::{ButtonEffect, EndScreenKind, LearnedButton, NearbyTextLine};
pub use play::{InputMethod, KeySet, Pace, PlaySettings};
use presets::DEFAULTS;
use reader::{ConfigParseError, ConfigReader, RawConfigValues};
pub use watch::{ConfigWatcher, ReloadedConfig, SettingChange};

use crate::{
    engine::{
        eval::{self, HeuristicWeights},
        search::{self, StrategyKind},
    },
    game::SpawnOdds,
    util::files,
};

const VERSION: u32 = 1;
const MAX_FILE_SIZE_MB: u64 = 1;

/// Every setting, checked, with the defaults filled in.
#[derive(Clone, Debug, PartialEq)]
pub struct Config {
    pub search: search::SearchSettings,
    pub heuristic: HeuristicWeights,
    pub spawns: SpawnOdds,
    pub play: PlaySettings,
    pub calibration: Option<CalibrationSection>,
}

/// Why a config cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error("cannot read the config file {0}: {1}; name a TOML file or a preset ({names})", names = presets::names())]
    Unreadable(PathBuf, io::Error),
    #[error("{0}, {1}")]
    Invalid(PathBuf, ConfigParseError),
}

impl Default for Config {
    fn default() -> Self {
        Self::parse("").expect("the built-in defaults are valid")
    }
}

impl Config {
    /// The file in use when none is named: ./config.toml, else the one in the user's config folder.
    pub fn find_path() -> Option<PathBuf> {
        [Some(PathBuf::from("config.toml")), Self::user_path().ok()]
            .into_iter()
            .flatten()
            .find(|path| path.exists())
    }

    pub fn user_path() -> anyhow::Result<PathBuf> {
        let folder = files::config_folder()?;
        Ok(folder.join("config.toml"))
    }

    pub fn load(path: &Path) -> Result<Self, ConfigError> {
        Self::parse_file(path, &read_text(path)?).map(|(config, _)| config)
    }

    /// For the `text` of the file at `path`.
    fn parse_file(path: &Path, text: &str) -> Result<(Self, RawConfigValues), ConfigError> {
        let invalid = |mistake| ConfigError::Invalid(path.to_owned(), mistake);
        let reader = ConfigReader::new(text, DEFAULTS).map_err(invalid)?;
        let mut config = Self::read(&reader).map_err(invalid)?;
        // A model is named from the file's folder, so that the two can move together.
        config.search.model = config
            .search
            .model
            .map(|model| path.parent().unwrap_or(path).join(model));
        Ok((config, reader.values()))
    }

    /// The evaluator to play by. `auto` is the risk network for expectimax with the default weights, and otherwise
    /// the heuristic.
    pub fn evaluator(&self) -> eval::EvaluatorSpec {
        let is_standard = || {
            self.search.strategy == StrategyKind::Expectimax
                && self.heuristic == Self::default().heuristic
        };
        match self.search.evaluator {
            eval::EvaluatorChoice::Named(listing) => listing,
            eval::EvaluatorChoice::Auto if is_standard() => eval::RISK,
            eval::EvaluatorChoice::Auto => eval::HEURISTIC,
        }
    }

    fn parse(text: &str) -> Result<Self, ConfigParseError> {
        Self::read(&ConfigReader::new(text, DEFAULTS)?)
    }

    fn read(reader: &ConfigReader) -> Result<Self, ConfigParseError> {
        let version = reader.get("version");
        if version.integer(1..=u32::MAX)? > VERSION {
            return Err(version.error(format!(
                "this bot2048 reads version {VERSION}, so install a newer one"
            )));
        }
        let config = Self {
            search: sections::read_search(reader)?,
            heuristic: sections::read_heuristic(reader)?,
            spawns: sections::read_spawns(reader)?,
            play: sections::read_play(reader)?,
            calibration: calibration::read(reader)?,
        };
        reader.reject_unknown_keys()?;
        Ok(config)
    }
}

fn read_text(path: &Path) -> Result<String, ConfigError> {
    if let Some(text) = presets::lookup(path) {
        return Ok(text.to_owned());
    }
    files::read_text(path, MAX_FILE_SIZE_MB)
        .map_err(|error| ConfigError::Unreadable(path.to_owned(), error))
}

#[cfg(test)]
mod tests;
