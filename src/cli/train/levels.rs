//! `train levels`, for maintainers.

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::{
    cli::{context::CommandContext, flags::parsers::range_parser, output},
    lab::training::{fallible::FalliblePlayers, levels::LevelTrainer},
    util::{error::bad_input, files},
};

/// The level network that is built into the binary, from games of simulated players
#[derive(clap::Args)]
pub struct TrainLevelsArgs {
    /// Where to write the model
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
    /// How many rounds to train, each of 131,072 moves
    #[arg(long, value_name = "N", default_value_t = 1200, value_parser = range_parser(1..=1_000_000u32))]
    rounds: u32,
    /// The same seed plays the same games
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
}

pub fn run(args: &TrainLevelsArgs, context: &CommandContext) -> Result<()> {
    let file = files::create_output(&args.out).map_err(bad_input)?;
    let mut trainer = LevelTrainer::new(FalliblePlayers::with_defaults(), args.seed);
    let bar = output::progress_bar(args.rounds.into(), "{pos} of {len} rounds");
    let mut loss = 0.0;
    for round in bar.wrap_iter(0..args.rounds) {
        loss = trainer.train_round(round as f32 / args.rounds as f32);
    }
    bar.finish_and_clear();
    file.commit(&trainer.network.to_bytes())
        .with_context(|| files::cannot_write_message(&args.out))?;
    context
        .output
        .print_result(&serde_json::json!({ "loss": loss }), || {
            format!("Wrote {}.", args.out.display())
        })
}
