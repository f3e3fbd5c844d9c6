//! `train`: makes a trainer of `lab::training` from the flags, and runs it.
//!
//! Start at [`run`]. `session` has the flags and the output that the models to play by share.
//! `chances`, `levels`, `digits` and `letters` are subcommands with flags of their own, and `recogniser` is
//! what the last two share.

mod chances;
#[cfg(feature = "internals")]
mod digits;
#[cfg(feature = "internals")]
mod letters;
#[cfg(feature = "internals")]
mod levels;
#[cfg(feature = "internals")]
mod recogniser;
mod session;

use std::num::NonZeroUsize;

use anyhow::Result;

use super::{context::CommandContext, flags::parsers::range_parser};
use crate::{
    app::paths::CommandFiles,
    engine::{
        endgame::TableStore,
        eval::{HeuristicEvaluator, NtuplePatterns},
    },
    lab::training::{MlpTrainer, NeatTrainer, NtupleHyperparams, NtupleTrainer, RiskTrainer},
    nn::model::ModelKind,
};
use session::TrainingSessionArgs;

/// The default --rate with temporal coherence, which lowers each weight's rate by itself.
const COHERENCE_RATE: f32 = 1.0;
/// The default --rate with --no-coherence, where nothing else damps the corrections.
const PLAIN_RATE: f32 = 0.1;

/// Train a neural network or another model to play by
#[derive(clap::Args)]
#[command(after_help = "Example:\n  \
                  bot2048 train ntuple --minutes 10\n  \
                  bot2048 bench --evaluator ntuple --strategy greedy")]
pub struct TrainArgs {
    #[command(subcommand)]
    model: TrainCommand,
}

#[derive(clap::Subcommand)]
enum TrainCommand {
    /// A small dense network that learns the heuristic's values
    Mlp {
        #[command(flatten)]
        session: TrainingSessionArgs,
        /// Go on by temporal-difference self-play: at once with --resume, else after a third of the
        /// time
        #[arg(long)]
        self_play: bool,
    },
    /// A network that maps a board to a move, evolved by NEAT
    Neat(TrainingSessionArgs),
    /// An n-tuple network, by temporal-difference learning
    Ntuple(TrainNtupleArgs),
    /// The network that judges the risk of losing, by self-play. One is built in
    Risk(TrainingSessionArgs),
    Chances(chances::TrainChancesArgs),
    #[cfg(feature = "internals")]
    Digits(digits::TrainDigitsArgs),
    #[cfg(feature = "internals")]
    Letters(letters::TrainLettersArgs),
    #[cfg(feature = "internals")]
    Levels(levels::TrainLevelsArgs),
}

#[derive(clap::Args)]
struct TrainNtupleArgs {
    #[command(flatten)]
    session: TrainingSessionArgs,
    /// Sets of cells, each cell a hex digit in reading order [default: 012345,456789,012456,45689a]
    #[arg(long, value_name = "LIST")]
    patterns: Option<NtuplePatterns>,
    /// How far back a correction reaches; 0 for plain TD
    #[arg(long, value_name = "L", default_value_t = 0.5, value_parser = range_parser(0.0..=1.0f32))]
    lambda: f32,
    /// Give all weights the same rate, instead of temporal coherence
    #[arg(long)]
    no_coherence: bool,
    /// The share of an error that is corrected at most [default: 1, or 0.1 with --no-coherence]
    #[arg(long, value_name = "R", value_parser = range_parser(0.0..=1.0f32))]
    rate: Option<f32>,
    /// What a new network takes every board to be worth
    #[arg(
        long,
        value_name = "POINTS",
        default_value_t = 0.0,
        value_parser = range_parser(0.0..=1e7f32)
    )]
    optimism: f32,
    /// How often to play a game again, each time from halfway to its end
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = range_parser(0..=100u32))]
    restarts: u32,
}

impl TrainArgs {
    pub fn paths(&self) -> CommandFiles {
        match &self.model {
            TrainCommand::Mlp { session, .. } => session.paths(ModelKind::Mlp),
            TrainCommand::Neat(session) => session.paths(ModelKind::Neat),
            TrainCommand::Ntuple(args) => args.session.paths(ModelKind::Ntuple),
            TrainCommand::Risk(session) => session.paths(ModelKind::Risk),
            TrainCommand::Chances(args) => CommandFiles::default().with_outputs("--out", &args.out),
            #[cfg(feature = "internals")]
            TrainCommand::Digits(args) => args.files.paths(),
            #[cfg(feature = "internals")]
            TrainCommand::Letters(args) => args.files.paths(),
            #[cfg(feature = "internals")]
            TrainCommand::Levels(args) => {
                CommandFiles::default().with_outputs("--out", [&args.out])
            }
        }
    }
}

pub fn run(args: &TrainArgs, context: &CommandContext) -> Result<()> {
    let odds = context.config.spawns.clone();
    let threads = |session: &TrainingSessionArgs| {
        let mut search = context.config.search.clone();
        search.threads = session.threads.map_or(search.threads, NonZeroUsize::new);
        search.thread_count()
    };
    match &args.model {
        TrainCommand::Chances(args) => chances::run(args, context),
        #[cfg(feature = "internals")]
        TrainCommand::Digits(args) => digits::run(args, context),
        #[cfg(feature = "internals")]
        TrainCommand::Letters(args) => letters::run(args, context),
        #[cfg(feature = "internals")]
        TrainCommand::Levels(args) => levels::run(args, context),
        TrainCommand::Mlp { session, self_play } => {
            session.run(ModelKind::Mlp, context.output, |resumed| {
                MlpTrainer::new(
                    HeuristicEvaluator::new(&context.config.heuristic),
                    odds,
                    *self_play,
                    session.seed,
                    resumed,
                )
            })
        }
        TrainCommand::Neat(session) => session.run(ModelKind::Neat, context.output, |resumed| {
            NeatTrainer::new(odds, threads(session), session.seed, resumed)
        }),
        TrainCommand::Risk(session) => {
            let tables = TableStore::tables_in_cache(&odds);
            session.run(ModelKind::Risk, context.output, |resumed| {
                RiskTrainer::new(odds, tables, threads(session), session.seed, resumed)
            })
        }
        TrainCommand::Ntuple(args @ TrainNtupleArgs { session, .. }) => {
            let hyperparams = NtupleHyperparams {
                patterns: args.patterns.clone(),
                learning_rate: args.rate.unwrap_or(if args.no_coherence {
                    PLAIN_RATE
                } else {
                    COHERENCE_RATE
                }),
                lambda: args.lambda,
                temporal_coherence: !args.no_coherence,
                initial_value: args.optimism,
                restarts: args.restarts,
                threads: threads(session),
            };
            session.run(ModelKind::Ntuple, context.output, |resumed| {
                NtupleTrainer::new(hyperparams, odds, session.seed, resumed)
            })
        }
    }
}
