//! The flags that say how to search for a move.

use std::{num::NonZeroUsize, path::PathBuf, time::Duration};

use anyhow::{Result, anyhow};

use super::parsers::{choice_parser, range_parser};
use crate::{
    app::paths::CommandFiles,
    config::Config,
    engine::{
        eval,
        search::{SearchEffort, SearchSettings, StrategyKind},
    },
    game::SpawnOdds,
    nn::model::ModelKind,
    util::error::bad_input,
};

#[derive(clap::Args)]
#[command(next_help_heading = "Search")]
pub struct SearchArgs {
    /// How to choose a move [default: expectimax, unless config.toml sets `strategy`]
    #[arg(long, ignore_case = true, value_parser = choice_parser::<StrategyKind>())]
    strategy: Option<StrategyKind>,
    /// What judges how good a board is [default: auto, which lets your weights choose and the risk
    /// network veto, unless config.toml sets `evaluator`]
    #[arg(long, ignore_case = true, value_parser = choice_parser::<eval::EvaluatorChoice>())]
    evaluator: Option<eval::EvaluatorChoice>,
    /// The model for neat, mlp, ntuple or risk [default: where `train` saves it; for risk, the
    /// built-in one]
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    #[command(flatten)]
    pub effort: EffortArgs,
}

/// The flags that every way to search takes, the coach's too.
#[derive(clap::Args)]
#[command(next_help_heading = "Search")]
pub struct EffortArgs {
    /// Always look N moves ahead, so that the same board gets the same answer. Up to 12, or 255 for
    /// rollout
    #[arg(
        long,
        value_name = "N",
        value_parser = range_parser(1..=u8::MAX),
        conflicts_with = "move_time"
    )]
    depth: Option<u8>,
    /// Think this many milliseconds about a move, on average, such as 0.5
    #[arg(
        long,
        value_name = "MS",
        value_parser = range_parser(SearchSettings::MOVE_TIME_RANGE_MS),
        allow_negative_numbers = true
    )]
    move_time: Option<f64>,
    /// How many processor cores to use at most; 0 for all
    #[arg(long, value_name = "N", value_parser = range_parser(SearchSettings::THREAD_RANGE))]
    threads: Option<usize>,
    /// Play the endgame like the rest of the game, with no tables, and 3x3 with no solution
    #[arg(long)]
    no_tables: bool,
    /// The chance that a new tile is a 4 and not a 2, such as 0.1
    #[arg(
        long,
        value_name = "P",
        value_parser = range_parser(0.0..=1.0f64),
        allow_negative_numbers = true
    )]
    four_chance: Option<f64>,
}

impl SearchArgs {
    /// Overrides the config with the flags that were given. A depth beyond what its strategy allows
    /// is bad input.
    pub fn apply(&self, config: &mut Config) -> Result<()> {
        let search = &mut config.search;
        search.strategy = self.strategy.unwrap_or(search.strategy);
        search.evaluator = self.evaluator.unwrap_or(search.evaluator);
        search.model = self.model.clone().or(search.model.take());
        self.effort.apply(config)
    }

    /// Every model that a command with these flags may play by, even after a change of its config.
    pub fn paths(&self, config: &Config) -> CommandFiles {
        let named = self.model.iter().chain(&config.search.model);
        let trained = ModelKind::ALL
            .into_iter()
            .filter_map(|kind| kind.default_path().ok());
        CommandFiles::default()
            .with_inputs("the model", named)
            .with_inputs("a trained model", trained)
    }
}

impl EffortArgs {
    /// Whether a flag gives the depth or the move time.
    pub fn is_given(&self) -> bool {
        self.depth.is_some() || self.move_time.is_some()
    }

    /// Overrides the config with the flags that were given. A depth beyond what its strategy allows
    /// is bad input.
    pub fn apply(&self, config: &mut Config) -> Result<()> {
        config.search.tables &= !self.no_tables;
        if let Some(depth) = self.depth {
            config.search.effort = SearchEffort::Depth(depth);
        }
        if let Some(ms) = self.move_time {
            config.search.effort = SearchEffort::MeanTime(Duration::from_secs_f64(ms / 1e3));
        }
        if let Some(threads) = self.threads {
            config.search.threads = NonZeroUsize::new(threads);
        }
        if let Some(chance) = self.four_chance {
            config.spawns = SpawnOdds::with_four_chance(chance);
            config.play.learn_spawns = false;
        }
        let strategy = config.search.strategy;
        match config.search.effort {
            SearchEffort::Depth(depth) if depth > strategy.max_depth() => Err(bad_input(anyhow!(
                "a depth of {depth} is too deep for {strategy}; use --depth from 1 to {}",
                strategy.max_depth()
            ))),
            _ => Ok(()),
        }
    }
}
