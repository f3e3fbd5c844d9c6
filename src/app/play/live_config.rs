//! The settings in force during `play`: the config as it was last saved, the flags that override
//! it, and the speed that the keys have set.

use anyhow::Result;

use super::speed::PaceAndDelay;
use crate::{
    app::{
        config_file::{ConfigOverrides, ConfigSource, config_name},
        messages::players::describe_config,
    },
    bot::ConfigUpdate,
    config::{Config, ConfigWatcher, PlaySettings, ReloadedConfig, SettingChange},
    game::{BoardSize, Tile},
    player::PlayerFactory,
    util::cancel::CancelToken,
};

/// A changed value of more bytes than this, such as a grid, is not quoted in the message.
const MAX_QUOTED_LEN: usize = 30;

/// The config in force, and its players.
pub struct LiveConfig<'a> {
    watcher: ConfigWatcher,
    apply_flags: Box<ConfigOverrides<'a>>,
    config_name: String,
    /// With the flags applied.
    config: Config,
    players: PlayerFactory,
    /// The tile at which the games end.
    until: Option<Tile>,
    /// The size of the game on screen; the classic one until a board has been seen.
    pub size: BoardSize,
    /// Overrides the config's pace and delay, until a saved config changes those.
    pub speed: PaceAndDelay,
}

/// The result of reloading a config that was saved.
pub struct ReloadOutcome {
    pub message: String,
    /// Whether the settings in force, or the name of their config, have changed.
    pub is_applied: bool,
    /// Whether the config is broken, which stays true until it is saved again.
    pub is_error: bool,
}

impl<'a> LiveConfig<'a> {
    /// Fails if the flags do not suit the config, or its players cannot be loaded.
    pub fn new(
        mut config: Config,
        source: &ConfigSource,
        apply_flags: Box<ConfigOverrides<'a>>,
        until: Option<Tile>,
        cancel: &CancelToken,
    ) -> Result<Self> {
        let watcher = source.watch();
        apply_flags(&mut config)?;
        let players = PlayerFactory::load(&config, cancel)?.with_target_tile(until);
        Ok(Self {
            watcher,
            apply_flags,
            config_name: source.name(),
            speed: PaceAndDelay::from_settings(&config.play),
            config,
            players,
            until,
            size: BoardSize::CLASSIC,
        })
    }

    /// The config in force, with the flags applied.
    pub fn config(&self) -> &Config {
        &self.config
    }

    pub fn players(&self) -> &PlayerFactory {
        &self.players
    }

    /// One line that names the config, and the evaluator for the current size.
    pub fn describe(&self) -> String {
        describe_config(&self.config_name, self.players.decision_source(self.size))
    }

    /// Everything that the loop is to play by, with a new player.
    pub fn to_update(&self) -> ConfigUpdate {
        ConfigUpdate {
            settings: PlaySettings {
                pace: self.speed.pace,
                delay: self.speed.delay,
                ..self.config.play.clone()
            },
            odds: self.config.spawns.clone(),
            strategy: self.players.player(),
        }
    }

    /// Applies the config if it has been saved since the last call; `None` if it has not. A broken
    /// config changes nothing.
    pub fn poll_reload(&mut self) -> Option<ReloadOutcome> {
        let reloaded = self
            .watcher
            .poll()?
            .map_err(anyhow::Error::from)
            .and_then(|saved| self.apply_saved(saved));
        Some(reloaded.unwrap_or_else(|error| ReloadOutcome {
            message: format!("Playing on with the last good config: {error:#}."),
            is_applied: false,
            is_error: true,
        }))
    }

    fn apply_saved(&mut self, saved: ReloadedConfig) -> Result<ReloadOutcome> {
        let mut config = saved.config;
        (self.apply_flags)(&mut config)?;
        config.calibration = self.config.calibration.clone();
        let name = config_name(saved.path.as_deref());
        let is_changed = config != self.config;
        let changes = format_changes(&saved.changes);
        let message = if is_changed {
            let evaluator_note = self.replace_config(config)?;
            format!("Read {name}: {changes}.{evaluator_note}")
        } else if saved.changes.is_empty() {
            format!("Read {name}: nothing in it changes this game.")
        } else {
            format!(
                "Read {name}: {changes}, but that changes nothing here, as where a flag beats it."
            )
        };
        let is_applied = is_changed || name != self.config_name;
        self.config_name = name;
        Ok(ReloadOutcome {
            message,
            is_applied,
            is_error: false,
        })
    }

    /// Puts `config` in force, unless its players cannot be loaded or cannot play this size.
    /// Returns a sentence for the user if the weights start or cease to decide, and otherwise "".
    fn replace_config(&mut self, config: Config) -> Result<&'static str> {
        let players =
            PlayerFactory::load(&config, self.players.cancel_token())?.with_target_tile(self.until);
        players.check_size(self.size)?;
        let uses_weights =
            |players: &PlayerFactory| players.decision_source(self.size).uses_weights();
        let evaluator_note = match (uses_weights(&self.players), uses_weights(&players)) {
            (false, true) => " The weights decide from now on.",
            (true, false) => " The weights no longer decide.",
            _ => "",
        };
        if PaceAndDelay::from_settings(&config.play)
            != PaceAndDelay::from_settings(&self.config.play)
        {
            self.speed = PaceAndDelay::from_settings(&config.play);
        }
        self.players = players;
        self.config = config;
        Ok(evaluator_note)
    }
}

fn format_changes(changes: &[SettingChange]) -> String {
    let describe = |SettingChange { key, from, to }: &SettingChange| {
        let key = key.rsplit('.').next().unwrap_or(key);
        let [from, to] = [from, to].map(|value| value.as_deref().unwrap_or("nothing"));
        if from.len().max(to.len()) > MAX_QUOTED_LEN {
            format!("a new {key}")
        } else {
            format!("{key} from {from} to {to}")
        }
    };
    match changes {
        [] => "the same values".to_owned(),
        _ => changes.iter().map(describe).collect::<Vec<_>>().join(", "),
    }
}
