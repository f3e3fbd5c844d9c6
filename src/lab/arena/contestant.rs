//! Plays a series of games by one config.

use std::{num::NonZeroUsize, time::Duration};

use anyhow::Result;
use cpu_time::ProcessTime;

use super::{GameSeries, SeriesStatistics, SimulatedGameResult, SimulatedMove};
use crate::{
    config::Config,
    engine::{eval::HeuristicWeights, search::SearchEffort},
    player::{BurstPolicy, PlayerFactory},
};

/// A config with the players that were loaded for it.
#[derive(Clone)]
pub struct Contestant {
    pub config: Config,
    pub players: PlayerFactory,
}

/// The games that a contestant finished.
#[derive(Default)]
pub struct SeriesResults {
    /// In the order of the series.
    pub games: Vec<SimulatedGameResult>,
    /// The CPU time of the whole process during the series, unfinished games included.
    pub cpu_time: Duration,
}

impl SeriesResults {
    pub fn statistics(&self) -> SeriesStatistics {
        SeriesStatistics::of(&self.games, self.cpu_time)
    }
}

impl Contestant {
    /// The same contestant, but playing by these weights. Its `config` keeps the old ones.
    pub fn with_weights(&self, weights: &HeuristicWeights) -> Self {
        Self {
            config: self.config.clone(),
            players: self.players.with_weights(weights),
        }
    }

    pub fn set_effort(&mut self, effort: SearchEffort) {
        self.config.search.effort = effort;
        self.players = self.players.with_effort(effort);
    }

    /// Plays `series` as [`GameSeries::play`] does, but with this config's odds, home, pace and
    /// threads. It fails if `finished` does, or if its threads cannot be started.
    pub fn play(
        &self,
        series: &GameSeries,
        finished: impl FnMut(u32, Vec<SimulatedMove>) -> Result<()>,
    ) -> Result<SeriesResults> {
        let config = &self.config;
        // Playing games in parallel scales better than searching one move in parallel.
        let threads = config.search.thread_count();
        let workers = threads.min(series.games as usize).max(1);
        let players = self
            .players
            .with_threads(NonZeroUsize::new(threads / workers));
        let series = GameSeries {
            odds: config.spawns.clone(),
            home: config.heuristic.home(series.size),
            burst_policy: BurstPolicy::for_settings(&config.play),
            ..series.clone()
        };
        let started = ProcessTime::now();
        let games = series.play(
            &|| players.player(),
            workers,
            players.cancel_token(),
            finished,
        )?;
        Ok(SeriesResults {
            games,
            cpu_time: started.elapsed(),
        })
    }
}
