//! `train chances`: checks or fits the model behind the stated chances.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::{
    cli::{context::CommandContext, flags::parsers::range_parser, output},
    lab::training::{
        chances::{self, ChanceCalibration, POSITIONS_PER_GAME, PlayoutSampler, ReliabilityBin},
        fallible::{FITTED_KINDS, HELD_OUT_KINDS},
    },
    review::{PlayerLevel, chance::GoalChanceModel},
    util::{error::bad_input, files},
};

/// A model is a short list of numbers, so a larger file cannot be one.
const MAX_MODEL_FILE_MB: u64 = 1;

/// Check the chances that `hint` and the coach state against real games, or fit them anew
#[derive(clap::Args)]
pub struct TrainChancesArgs {
    /// How many positions to play out
    #[arg(
        long,
        value_name = "N",
        default_value_t = 30_000,
        value_parser = range_parser(POSITIONS_PER_GAME..=10_000_000)
    )]
    positions: u32,
    /// How often to play each out. With many, each chance is also checked by itself
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = range_parser(1..=100_000u32))]
    playouts: u32,
    /// Whose chances: 512, 1024, 2048, 4096, 8192 or bot
    #[arg(long, value_name = "TILE", default_value_t = PlayerLevel::BOT)]
    level: PlayerLevel,
    /// The same seed plays the same games. The built-in chances were fitted on 0
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
    /// Check the numbers in this file, and not the built-in ones
    #[arg(long, value_name = "FILE", conflicts_with = "out")]
    model: Option<PathBuf>,
    /// Fit the chances to these games, and write the numbers here. The build takes them from
    /// assets/chances
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
}

pub fn run(args: &TrainChancesArgs, context: &CommandContext) -> Result<()> {
    let out = args
        .out
        .as_deref()
        .map(files::create_output)
        .transpose()
        .map_err(bad_input)?;
    let given_model = args
        .model
        .as_deref()
        .map(read_model)
        .transpose()
        .map_err(bad_input)?;
    let sampler = PlayoutSampler::new(args.level)?;
    let kinds = if out.is_some() {
        &FITTED_KINDS[..]
    } else {
        &HELD_OUT_KINDS
    };
    let games = args.positions.div_ceil(POSITIONS_PER_GAME);
    let bar = output::progress_bar(games.into(), "{pos} of {len} games");
    let samples = sampler.sample(kinds, games, args.playouts, args.seed, || bar.inc(1));
    bar.finish_and_clear();
    let model = if out.is_some() {
        chances::fit(&sampler, &samples)?
    } else {
        given_model.unwrap_or(GoalChanceModel::built_in(args.level))
    };
    if let Some(out) = out {
        let text = serde_json::to_string_pretty(&model)? + "\n";
        out.commit(text.as_bytes())
            .context("cannot write the fitted numbers")?;
    }
    let calibration = chances::check(&sampler, model, &samples, args.playouts);
    context.output.print_result(&calibration, || {
        format_calibration(&calibration, args.playouts)
    })
}

fn format_calibration(calibration: &ChanceCalibration, playouts: u32) -> String {
    let curve = format_reliability_curve(&calibration.tenths);
    if playouts == 1 {
        return curve;
    }
    format!(
        "{curve}\n{:.1}% of the chances are within 5 points of their outcome's 95% interval. \
         The furthest is {:.1} points off.",
        100.0 * calibration.near_share,
        100.0 * calibration.max_error
    )
}

fn read_model(path: &Path) -> Result<GoalChanceModel> {
    let read = || {
        Ok::<_, anyhow::Error>(serde_json::from_str(&files::read_text(
            path,
            MAX_MODEL_FILE_MB,
        )?)?)
    };
    read().with_context(|| {
        format!(
            "cannot read {} (give a file that `train chances --out` wrote)",
            path.display()
        )
    })
}

/// A row for each tenth of the range of chances that holds any positions.
fn format_reliability_curve(curve: &[ReliabilityBin; 10]) -> String {
    let row = |(index, bin): (usize, &ReliabilityBin)| {
        let range = format!("{} to {}%", 10 * index, 10 * index + 10);
        format!(
            "\n{range:<12}{:>10}{:>8.1}%{:>11.1}%",
            bin.positions,
            100.0 * bin.stated,
            100.0 * bin.outcome
        )
    };
    let rows: String = curve
        .iter()
        .enumerate()
        .filter(|(_, bin)| bin.positions > 0)
        .map(row)
        .collect();
    format!(
        "{:<12}{:>10}{:>9}{:>12}{rows}",
        "Chance", "Positions", "Stated", "Came true"
    )
}
