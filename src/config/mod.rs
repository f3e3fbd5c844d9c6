//! The user's settings, and what the bot has learned of each game. Start at [`Config::load`].
//!
//! `reader` lays config.toml over the defaults in [`presets`], and `sections` and `calibration`
//! turn its keys into settings. `edit` changes values in the file, and `watch` notices when the
//! user saves it. [`palettes`] and [`learned_buttons`] keep files of their own in the data folder.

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

/// The name of the config that is used when none is named.
pub const FILE_NAME: &str = "config.toml";
/// The newest `version` of config.toml that this build reads.
const VERSION: u32 = 1;
/// A larger file is no config, and is refused before it fills the memory.
const MAX_FILE_SIZE_MB: u64 = 1;

/// Every setting, checked, with the defaults filled in.
#[derive(Clone, Debug, PartialEq)]
pub struct Config {
    pub search: search::SearchSettings,
    pub heuristic: HeuristicWeights,
    pub spawns: SpawnOdds,
    pub play: PlaySettings,
    /// `None` if the file has no `[calibration]` section.
    pub calibration: Option<CalibrationSection>,
}

/// Why a config cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error(
        "cannot read the config file {0}: {1}; name a TOML file or a preset ({names})",
        names = presets::names()
    )]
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
    /// The file to use when none is named: ./config.toml, or else the one in the user's config
    /// folder. `None` if neither exists.
    pub fn find_path() -> Option<PathBuf> {
        [Some(PathBuf::from(FILE_NAME)), Self::user_path().ok()]
            .into_iter()
            .flatten()
            .find(|path| path.exists())
    }

    /// The path of config.toml in the user's config folder. The file need not exist.
    pub fn user_path() -> anyhow::Result<PathBuf> {
        Ok(files::config_folder()?.join(FILE_NAME))
    }

    /// Reads and checks the file at `path`, or else the preset of that name.
    pub fn load(path: &Path) -> Result<Self, ConfigError> {
        Self::parse_file(path, &read_text(path)?).map(|(config, _)| config)
    }

    /// Parses the `text` of the file at `path`. Also returns each setting as it is written.
    fn parse_file(path: &Path, text: &str) -> Result<(Self, RawConfigValues), ConfigError> {
        let invalid = |error| ConfigError::Invalid(path.to_owned(), error);
        let reader = ConfigReader::new(text, DEFAULTS).map_err(invalid)?;
        let mut config = Self::read(&reader).map_err(invalid)?;
        // A model's path is relative to the file's folder, so that the two can move together.
        config.search.model = config
            .search
            .model
            .map(|model| path.parent().unwrap_or(path).join(model));
        Ok((config, reader.values()))
    }

    /// Whether the weights choose the moves on 4x4, and the risk network vetoes.
    pub fn has_veto(&self) -> bool {
        self.search.evaluator == eval::EvaluatorChoice::Auto
            && self.search.strategy == StrategyKind::Expectimax
    }

    /// Whether expectimax on the built-in risk network values the moves on 4x4, alone or as a veto.
    pub fn searches_by_built_in_network(&self) -> bool {
        let is_alone = self.search.strategy == StrategyKind::Expectimax
            && self.search.evaluator == eval::EvaluatorChoice::Named(eval::RISK)
            && self.search.model.is_none();
        is_alone || self.has_veto()
    }

    /// The evaluator of the main search. With [a veto](Self::has_veto), that is the risk network.
    pub fn evaluator(&self) -> eval::EvaluatorSpec {
        match self.search.evaluator {
            eval::EvaluatorChoice::Named(spec) => spec,
            eval::EvaluatorChoice::Auto if self.has_veto() => eval::RISK,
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

/// The text of the file at `path`, or else of the preset of that name.
fn read_text(path: &Path) -> Result<String, ConfigError> {
    if let Some(text) = presets::lookup(path) {
        return Ok(text.to_owned());
    }
    files::read_text(path, MAX_FILE_SIZE_MB)
        .map_err(|error| ConfigError::Unreadable(path.to_owned(), error))
}

#[cfg(test)]
mod tests;
