//! `train digits`, for maintainers.

use anyhow::Result;

use super::recogniser::FontTrainingArgs;
use crate::{
    cli::{context::CommandContext, flags::parsers::range_parser},
    vision::training,
};

/// The digit recogniser that is built into the binary, from font files
#[derive(clap::Args)]
pub struct TrainDigitsArgs {
    #[command(flatten)]
    pub files: FontTrainingArgs,
    /// How many tiles to draw
    #[arg(
        long,
        value_name = "N",
        default_value_t = 400_000,
        value_parser = range_parser(100..=2_000_000u32)
    )]
    tiles: u32,
    /// The same seed draws the same tiles
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
}

pub fn run(
    TrainDigitsArgs { files, tiles, seed }: &TrainDigitsArgs,
    context: &CommandContext,
) -> Result<()> {
    files.train(
        context,
        &format!("{tiles} tiles"),
        training::EPOCHS,
        |families, progress| training::train(families, *tiles, *seed, progress),
    )
}
