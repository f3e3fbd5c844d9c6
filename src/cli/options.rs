//! Flags that several commands share.

use std::{fmt::Display, num::NonZeroUsize, ops::RangeInclusive, str::FromStr, sync::Arc, time::Duration};

use clap::ValueEnum;

use super::tables;
use crate::{
    config::Config,
    endgame::{Adviser, Store},
    eval::Heuristic,
    game::SpawnOdds,
    search::{Effort, Expectimax, Settings, Strategy, WithTables},
    stop::Stop,
};

pub const GAMES: RangeInclusive<u32> = 1..=1_000_000;

/// A parser for a number within `range`. It refuses NaN too.
pub fn within<T>(range: RangeInclusive<T>) -> impl Fn(&str) -> Result<T, String> + Clone
where
    T: FromStr + PartialOrd + Display + Clone,
{
    move |text| {
        let number = text.trim().parse().ok().filter(|number| range.contains(number));
        number.ok_or_else(|| format!("use a number from {} to {}", range.start(), range.end()))
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum StrategyName {
    Expectimax,
}

#[derive(Clone, Copy, ValueEnum)]
enum EvaluatorName {
    Heuristic,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Search")]
pub struct SearchArgs {
    /// How to search
    #[arg(long, default_value = "expectimax", ignore_case = true)]
    strategy: StrategyName,
    /// How to value a board
    #[arg(long, default_value = "heuristic", ignore_case = true)]
    evaluator: EvaluatorName,
    /// Look exactly N own moves ahead, which is reproducible
    #[arg(long, value_name = "N", value_parser = within(Settings::DEPTHS), conflicts_with = "move_time")]
    depth: Option<u8>,
    /// Mean time to think about a move; fractions are allowed
    #[arg(long, value_name = "MS", value_parser = within(Settings::MOVE_TIMES_MS), allow_negative_numbers = true)]
    move_time: Option<f64>,
    /// Threads to use; 0 for all cores
    #[arg(long, value_name = "N", value_parser = within(Settings::THREADS))]
    threads: Option<usize>,
    /// Use no endgame tables, and so leave the weights in sole charge
    #[arg(long)]
    no_tables: bool,
    /// The chance that a new tile is a 4 and not a 2
    #[arg(long, value_name = "P", value_parser = within(0.0..=1.0f64), allow_negative_numbers = true)]
    four_chance: Option<f64>,
}

impl SearchArgs {
    /// Flags beat the file.
    pub fn apply(&self, config: &mut Config) {
        if let Some(depth) = self.depth {
            config.search.effort = Effort::Depth(depth);
        }
        if let Some(ms) = self.move_time {
            config.search.effort = Effort::MeanTime(Duration::from_secs_f64(ms / 1e3));
        }
        if let Some(threads) = self.threads {
            config.search.threads = NonZeroUsize::new(threads);
        }
        if let Some(chance) = self.four_chance {
            config.spawns = SpawnOdds::with_four_chance(chance);
            config.play.learn_spawns = false;
        }
    }

    /// The endgame tables for this config, built or not, unless they are switched off.
    pub fn tables(&self, config: &Config) -> Option<Arc<Store>> {
        if self.no_tables { None } else { tables::store(&config.spawns) }
    }

    /// A maker of players, which share one evaluator and the tables.
    pub fn players(
        &self,
        config: &Config,
        tables: Option<Adviser>,
        stop: &Stop,
    ) -> impl Fn() -> Box<dyn Strategy> + Sync + use<> {
        let evaluator = match self.evaluator {
            EvaluatorName::Heuristic => Arc::new(Heuristic::new(&config.heuristic)),
        };
        let (strategy, odds, settings, stop) =
            (self.strategy, config.spawns.clone(), config.search.clone(), stop.clone());
        move || {
            let search = match strategy {
                StrategyName::Expectimax => Expectimax::new(evaluator.clone(), &odds, &settings, stop.clone()),
            };
            match tables.clone() {
                Some(adviser) => Box::new(WithTables::new(search, adviser)),
                None => Box::new(search),
            }
        }
    }
}
