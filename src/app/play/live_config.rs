//! What `play` goes by: the config as it was last saved, the flags that beat it, and the tempo that the keys set.

use anyhow::Result;

use super::speed::PlaySpeed;
use crate::{
    app::{
        config_file::{ConfigOverrides, ConfigSource, config_name},
        messages::players::describe_config,
    },
    bot::ConfigUpdate,
    config::{Config, ConfigWatcher, PlaySettings, ReloadedConfig, SettingChange},
    game::{BoardSize, Tile},
    player::{DecisionSource, PlayerFactory},
    util::cancel::CancelToken,
};

/// Longer values, such as a grid, are not quoted.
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
    /// Of the game on screen, as far as that is known.
    pub size: BoardSize,
    /// It beats the config's, until a saved config states another.
    pub speed: PlaySpeed,
}

/// What came of a saved config.
pub struct ReloadOutcome {
    pub message: String,
    pub is_applied: bool,
}

impl<'a> LiveConfig<'a> {
    /// Fails if the flags do not suit the config, or its players cannot be loaded.
    pub fn new(
        mut config: Config,
        source: &ConfigSource,
        flags: Box<ConfigOverrides<'a>>,
        until: Option<Tile>,
        stop: &CancelToken,
    ) -> Result<Self> {
        let watch = source.watch();
        flags(&mut config)?;
        let players = PlayerFactory::load(&config, stop)?.with_target_tile(until);
        Ok(Self {
            watcher: watch,
            apply_flags: flags,
            config_name: source.name(),
            speed: PlaySpeed::from_settings(&config.play),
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

    pub fn describe(&self) -> String {
        describe_config(&self.config_name, self.players.decision_source(self.size))
    }

    pub fn settings(&self) -> PlaySettings {
        PlaySettings {
            pace: self.speed.pace,
            delay: self.speed.delay,
            ..self.config.play.clone()
        }
    }

    /// All that is in force, with a new player.
    pub fn to_update(&self) -> ConfigUpdate {
        ConfigUpdate {
            settings: self.settings(),
            odds: self.config.spawns.clone(),
            strategy: self.players.player(),
        }
    }

    /// Takes up the config if it has been saved. A broken one changes nothing.
    pub fn poll_reload(&mut self) -> Option<ReloadOutcome> {
        let reloaded = self
            .watcher
            .poll()?
            .map_err(anyhow::Error::from)
            .and_then(|saved| self.apply_saved(saved));
        Some(reloaded.unwrap_or_else(|error| ReloadOutcome {
            message: format!("Playing on with the last good config: {error:#}."),
            is_applied: false,
        }))
    }

    fn apply_saved(
        &mut self,
        ReloadedConfig {
            path,
            mut config,
            changes,
        }: ReloadedConfig,
    ) -> Result<ReloadOutcome> {
        (self.apply_flags)(&mut config)?;
        config.calibration = self.config.calibration.clone();
        let name = config_name(path.as_deref());
        let is_same = config == self.config;
        let outcome = match is_same {
            true if changes.is_empty() => "nothing in it changes this game".to_owned(),
            true => format!(
                "{}, but that changes nothing here, as where a flag beats it",
                format_changes(&changes)
            ),
            false => format_changes(&changes),
        };
        let mut line = format!("Read {name}: {outcome}.");
        if !is_same {
            let players = PlayerFactory::load(&config, self.players.cancel_token())?
                .with_target_tile(self.until);
            players.check_size(self.size)?;
            match [&self.players, &players]
                .map(|players| players.decision_source(self.size) == DecisionSource::Weights)
            {
                [false, true] => line += " The weights decide from now on.",
                [true, false] => line += " The weights no longer decide.",
                _ => {}
            }
            if PlaySpeed::from_settings(&config.play) != PlaySpeed::from_settings(&self.config.play)
            {
                self.speed = PlaySpeed::from_settings(&config.play);
            }
            self.players = players;
            self.config = config;
        }
        let is_renamed = name != self.config_name;
        self.config_name = name;
        Ok(ReloadOutcome {
            message: line,
            is_applied: !is_same || is_renamed,
        })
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
