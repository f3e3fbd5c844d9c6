use std::{num::NonZeroUsize, sync::Arc, time::Duration};

use anyhow::Result;
use cpu_time::ProcessTime;

use super::{Decision, Outcome, Series};
use crate::{
    bot::Pace,
    cli::options::SearchArgs,
    config::Config,
    endgame::Adviser,
    eval::{Heuristic, Loaded, Weights},
    player::Roster,
    stop::Stop,
};

/// A config with all that it needs to play.
#[derive(Clone)]
pub struct Entrant {
    pub config: Config,
    pub roster: Roster,
}

impl Entrant {
    /// Applies the flags, and builds the tables if they are lacking.
    pub fn new(mut config: Config, search: &SearchArgs, stop: &Stop) -> Result<Self> {
        search.apply(&mut config)?;
        let roster = Roster::new(&config, stop)?;
        roster.tables.iter().for_each(|store| crate::cli::tables::build_first(store, stop));
        Ok(Self { config, roster })
    }

    pub fn with_weights(&self, weights: &Weights) -> Self {
        let mut entrant = self.clone();
        entrant.roster.parts.evaluator = Loaded::Heuristic(Arc::new(Heuristic::new(weights)));
        entrant
    }

    /// Plays the series with this config's odds and pace. Gives the CPU time too.
    pub fn play(
        &self,
        series: &Series,
        finished: impl FnMut(u32, Vec<Decision>) -> Result<()>,
    ) -> Result<(Vec<Outcome>, Duration)> {
        // Whole games side by side scale better than threads within a move.
        let (config, mut roster) = (&self.config, self.roster.clone());
        let threads = config.search.thread_count();
        let workers = threads.min(series.games as usize).max(1);
        roster.parts.settings.threads = NonZeroUsize::new(threads / workers);
        let new_player = || roster.player(Adviser::new);
        let turbo_risk = (config.play.pace == Pace::Turbo).then_some(config.play.turbo_risk);
        let series = Series { odds: config.spawns.clone(), turbo_risk, ..series.clone() };
        let began = ProcessTime::now();
        let games = series.play(&new_player, workers, &roster.parts.stop, finished)?;
        Ok((games, began.elapsed()))
    }
}
