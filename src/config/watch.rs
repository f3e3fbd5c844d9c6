//! Notices when the config in use is saved, and what has changed in it.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    thread,
    time::Duration,
};

use super::{Config, ConfigError, presets, read_text, reader::RawConfigValues};

/// An editor may empty or remove a file before it writes it, so new text counts only once it has
/// stayed unchanged for this long.
const DEBOUNCE: Duration = Duration::from_millis(50);

/// Detects changes to the config file by polling.
pub struct ConfigWatcher {
    /// The path from `--config`. Without it the usual places are watched, where a file may yet
    /// appear.
    explicit_path: Option<PathBuf>,
    last_snapshot: ConfigFileSnapshot,
    /// The settings of the last text that was valid.
    values: RawConfigValues,
}

/// The config after the user has saved it.
pub struct ReloadedConfig {
    /// `None` if there is no file any more, so that the defaults apply.
    pub path: Option<PathBuf>,
    pub config: Config,
    /// The settings that differ from the last valid config, apart from the calibration.
    pub changes: Vec<SettingChange>,
}

/// A dotted key, with its old and new values as TOML. A value is `None` where the key is unset.
#[derive(Debug, PartialEq)]
pub struct SettingChange {
    pub key: String,
    pub from: Option<String>,
    pub to: Option<String>,
}

/// The config file at one moment.
#[derive(PartialEq)]
struct ConfigFileSnapshot {
    /// `None` if no file is named and none is found.
    path: Option<PathBuf>,
    /// `None` if it cannot be read, or is a pipe, which could not be read twice.
    text: Option<String>,
}

impl ConfigFileSnapshot {
    fn take(explicit_path: Option<&Path>) -> Self {
        let path = explicit_path.map(Path::to_owned).or_else(Config::find_path);
        let readable = path
            .as_deref()
            .filter(|path| path.is_file() || presets::lookup(path).is_some());
        Self {
            text: readable.and_then(|path| read_text(path).ok()),
            path,
        }
    }

    fn parse(&self) -> Result<(Config, RawConfigValues), ConfigError> {
        match (&self.path, &self.text) {
            (None, _) => Config::parse_file(Path::new(""), ""),
            (Some(path), Some(text)) => Config::parse_file(path, text),
            (Some(path), None) => Err(ConfigError::Unreadable(
                path.clone(),
                std::io::Error::other("it is gone or locked"),
            )),
        }
    }
}

impl ConfigWatcher {
    /// Starts from the file as it is now. `explicit_path` is the one that the user named, if any.
    pub fn new(explicit_path: Option<PathBuf>) -> Self {
        let last_snapshot = ConfigFileSnapshot::take(explicit_path.as_deref());
        let values = last_snapshot
            .parse()
            .map(|(_, values)| values)
            .unwrap_or_default();
        Self {
            explicit_path,
            last_snapshot,
            values,
        }
    }

    /// The new config, or why it is invalid. `None` if the text has not changed since the last
    /// call, or is still changing. Blocks for a moment when it sees a change.
    pub fn poll(&mut self) -> Option<Result<ReloadedConfig, ConfigError>> {
        let snapshot = ConfigFileSnapshot::take(self.explicit_path.as_deref());
        if snapshot == self.last_snapshot {
            return None;
        }
        thread::sleep(DEBOUNCE);
        if snapshot != ConfigFileSnapshot::take(self.explicit_path.as_deref()) {
            return None;
        }
        self.last_snapshot = snapshot;
        Some(self.reload())
    }

    /// Parses the last snapshot. If it is valid, later changes are measured against it.
    fn reload(&mut self) -> Result<ReloadedConfig, ConfigError> {
        let (config, values) = self.last_snapshot.parse()?;
        let changes = diff_values(&self.values, &values);
        self.values = values;
        Ok(ReloadedConfig {
            path: self.last_snapshot.path.clone(),
            config,
            changes,
        })
    }
}

/// The settings that differ, sorted by key, without those of the calibration.
fn diff_values(old: &RawConfigValues, new: &RawConfigValues) -> Vec<SettingChange> {
    let keys: BTreeSet<&String> = old
        .keys()
        .chain(new.keys())
        .filter(|key| !key.starts_with("calibration."))
        .collect();
    let change = |key: &String| SettingChange {
        key: key.clone(),
        from: old.get(key).cloned(),
        to: new.get(key).cloned(),
    };
    // 80 and 80.0 are one value.
    let number = |value: &Option<String>| value.as_ref()?.parse::<f64>().ok();
    let is_different = |SettingChange { from, to, .. }: &SettingChange| {
        from != to && (number(from).is_none() || number(from) != number(to))
    };
    keys.into_iter().map(change).filter(is_different).collect()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_save_is_reported_once_with_what_changed_since_the_last_valid_one() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("config.toml");
        fs::write(&path, "[heuristic]\nempty = 5 # mine\nsnake = 0").unwrap();
        let mut watcher = ConfigWatcher::new(Some(path.clone()));
        assert!(watcher.poll().is_none());

        fs::write(&path, "[heuristic]\nempty = ").unwrap();
        assert!(
            watcher
                .poll()
                .unwrap()
                .is_err_and(|error| error.to_string().contains("line 2"))
        );
        assert!(watcher.poll().is_none());
        fs::remove_file(&path).unwrap();
        assert!(watcher.poll().unwrap().is_err());

        fs::write(
            &path,
            "[heuristic]\nempty = 7.5 # yours\n[play]\ngive_up_s = 9",
        )
        .unwrap();
        let reloaded = watcher.poll().unwrap().unwrap();
        let change = |key: &str, from: Option<&str>, to: &str| SettingChange {
            key: key.to_owned(),
            from: from.map(str::to_owned),
            to: Some(to.to_owned()),
        };
        assert_eq!(
            reloaded.changes,
            [
                change("heuristic.empty", Some("5"), "7.5"),
                change("play.give_up_s", None, "9")
            ]
        );
        assert_eq!(reloaded.config.heuristic["empty"], 7.5);
    }
}
