//! `train letters`, for maintainers.

use anyhow::Result;

use super::recogniser::FontTrainingArgs;
use crate::{
    cli::{context::CommandContext, flags::parsers::range_parser},
    vision::letter_training,
};

/// The built-in letter recogniser that reads buttons, from font files
#[derive(clap::Args)]
pub struct TrainLettersArgs {
    #[command(flatten)]
    pub files: FontTrainingArgs,
    /// How many buttons to draw
    #[arg(
        long,
        value_name = "N",
        default_value_t = 180_000,
        value_parser = range_parser(100..=2_000_000u32)
    )]
    buttons: u32,
    /// The same seed draws the same buttons
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
}

pub fn run(
    TrainLettersArgs {
        files,
        buttons,
        seed,
    }: &TrainLettersArgs,
    context: &CommandContext,
) -> Result<()> {
    files.train(
        context,
        &format!("{buttons} buttons"),
        letter_training::EPOCHS,
        |families, progress| letter_training::train(families, *buttons, *seed, progress),
    )
}
