//! Which config a command uses, how flags override it, and writing a new one.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::{
    config::{Config, ConfigWatcher, presets},
    util::files,
};

/// Applies a command's flags to a config. It fails if they do not suit the config.
pub type ConfigOverrides<'a> = dyn Fn(&mut Config) -> Result<()> + 'a;

/// Where a command's config comes from.
#[derive(Clone)]
pub struct ConfigSource {
    /// A file or the name of a preset. `None` for the built-in defaults.
    pub path: Option<PathBuf>,
    /// Whether --config gave the path.
    is_explicit: bool,
}

impl ConfigSource {
    /// `explicit` is the value of --config. Without it, the usual places are searched.
    pub fn find(explicit: Option<PathBuf>) -> Self {
        Self {
            is_explicit: explicit.is_some(),
            path: explicit.or_else(Config::find_path),
        }
    }

    /// With `may_be_missing`, a file that does not exist yields the defaults instead of an error.
    pub fn load(&self, may_be_missing: bool) -> Result<Config> {
        match &self.path {
            Some(path) if may_be_missing && !path.exists() && presets::lookup(path).is_none() => {
                Ok(Config::default())
            }
            Some(path) => Ok(Config::load(path)?),
            None => Ok(Config::default()),
        }
    }

    /// The file that no output may replace: the config or, if there is none yet, the user's, which
    /// `calibrate` would create. `None` for a preset.
    pub fn protected_file(&self) -> Option<PathBuf> {
        self.path
            .clone()
            .or(Config::user_path().ok())
            .filter(|path| presets::lookup(path).is_none())
    }

    /// Starts to watch the file that --config names, or else the usual places.
    pub fn watch(&self) -> ConfigWatcher {
        ConfigWatcher::new(self.path.clone().filter(|_| self.is_explicit))
    }

    /// What messages call this config.
    pub fn name(&self) -> String {
        config_name(self.path.as_deref())
    }
}

/// What messages call the config at `path`, or the lack of one.
pub fn config_name(path: Option<&Path>) -> String {
    match path {
        None => "the built-in defaults".to_owned(),
        Some(path) if presets::lookup(path).is_some() => format!("the preset {}", path.display()),
        Some(path) => path.display().to_string(),
    }
}

/// Writes a new config file. It fails if the file exists, or would hide a preset of that name.
pub fn write_new(path: &Path, text: &str) -> Result<()> {
    ensure!(
        !path.exists(),
        "{} exists already; edit it, name another file, or give `-` to see the text",
        path.display()
    );
    presets::ensure_not_shadowing(path)?;
    files::write_atomically(path, text.as_bytes())
        .with_context(|| files::cannot_write_message(path))
}
