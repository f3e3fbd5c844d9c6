//! Notices when the config in use is saved, and what has changed in it.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    thread,
    time::Duration,
};

use super::{Config, ConfigError, presets, read_text, reader::RawConfigValues};

/// An editor may empty or remove a file before it writes it. A new text counts once it has stood for this long.
const DEBOUNCE: Duration = Duration::from_millis(50);

/// The config file as it was last seen.
pub struct ConfigWatcher {
    /// What --config names. Without it the usual places are watched, where a file may yet appear.
    explicit_path: Option<PathBuf>,
    last_snapshot: ConfigSnapshot,
    /// Of the last text that was sound.
    values: RawConfigValues,
}

/// A config that has been saved.
pub struct ReloadedConfig {
    /// `None` if there is no file any more, so that the defaults apply.
    pub path: Option<PathBuf>,
    pub config: Config,
    /// Without those of the calibration.
    pub changes: Vec<SettingChange>,
}

/// A dotted key, with its values as TOML; `None` where it was left out.
#[derive(Debug, PartialEq)]
pub struct SettingChange {
    pub key: String,
    pub from: Option<String>,
    pub to: Option<String>,
}

#[derive(PartialEq)]
struct ConfigSnapshot {
    path: Option<PathBuf>,
    /// `None` if it cannot be read, or is a pipe, which could not be read twice.
    text: Option<String>,
}

impl ConfigSnapshot {
    fn take(named: Option<&Path>) -> Self {
        let path = named.map(Path::to_owned).or_else(Config::find_path);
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
    pub fn new(named: Option<PathBuf>) -> Self {
        let seen = ConfigSnapshot::take(named.as_deref());
        let values = seen.parse().map(|(_, values)| values).unwrap_or_default();
        Self {
            explicit_path: named,
            last_snapshot: seen,
            values,
        }
    }

    /// `None` unless the text has changed since this was last asked.
    pub fn poll(&mut self) -> Option<Result<ReloadedConfig, ConfigError>> {
        let snapshot = ConfigSnapshot::take(self.explicit_path.as_deref());
        if snapshot == self.last_snapshot {
            return None;
        }
        thread::sleep(DEBOUNCE);
        if snapshot != ConfigSnapshot::take(self.explicit_path.as_deref()) {
            return None;
        }
        self.last_snapshot = snapshot;
        Some(self.last_snapshot.parse().map(|(config, values)| {
            let changes = diff_values(&self.values, &values);
            self.values = values;
            ReloadedConfig {
                path: self.last_snapshot.path.clone(),
                config,
                changes,
            }
        }))
    }
}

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
    let is_real = |SettingChange { from, to, .. }: &SettingChange| {
        from != to && (number(from).is_none() || number(from) != number(to))
    };
    keys.into_iter().map(change).filter(is_real).collect()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_save_is_told_once_with_what_changed_since_the_last_sound_one() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("config.toml");
        fs::write(&path, "[heuristic]\nempty = 5 # mine\npairs = 65").unwrap();
        let mut watch = ConfigWatcher::new(Some(path.clone()));
        assert!(watch.poll().is_none());

        fs::write(&path, "[heuristic]\nempty = ").unwrap();
        assert!(
            watch
                .poll()
                .unwrap()
                .is_err_and(|error| error.to_string().contains("line 2"))
        );
        assert!(watch.poll().is_none());
        fs::remove_file(&path).unwrap();
        assert!(watch.poll().unwrap().is_err());

        fs::write(
            &path,
            "[heuristic]\nempty = 7.5 # yours\n[play]\ngive_up_s = 9",
        )
        .unwrap();
        let saved = watch.poll().unwrap().unwrap();
        let change = |key: &str, from: Option<&str>, to: &str| SettingChange {
            key: key.to_owned(),
            from: from.map(str::to_owned),
            to: Some(to.to_owned()),
        };
        assert_eq!(
            saved.changes,
            [
                change("heuristic.empty", Some("5"), "7.5"),
                change("play.give_up_s", None, "9")
            ]
        );
        assert_eq!(saved.config.heuristic["empty"], 7.5);
    }
}
