use std::{path::PathBuf, time::Duration};

use anyhow::{Result, ensure};

use super::{
    compare,
    context::{CommandContext, cancel_on_interrupt},
    flags::{
        parsers::{GAMES_RANGE, MINUTES_RANGE, range_parser},
        search::SearchArgs,
        series::SeriesArgs,
    },
    output, players,
};
use crate::{
    app::paths::CommandPaths,
    config::{self, Config},
    engine::{eval, search::SearchEffort},
    lab::{
        GenerationReport, TuningBudget, TuningCheckpointFile, TuningProgress, TuningRun,
        arena::{ComparisonSide, Contestant},
    },
    util::{cancel::CancelToken, error::bad_input},
};

/// Deep enough to play as the real search does, and fixed, so that equal seeds are a fair test.
const DEFAULT_DEPTH: u8 = 3;

/// Search for better weights for your config, by simulated games
#[derive(clap::Args)]
#[command(
    after_help = "It searches to depth 3 unless --depth or --move-time is given.\n\nExample:\n  bot2048 tune --minutes 8 --out tuned.toml"
)]
pub struct TuneArgs {
    /// How long to search for better weights; confirming them takes a little longer
    #[arg(long, value_name = "M", default_value_t = 8.0, value_parser = range_parser(MINUTES_RANGE))]
    minutes: f64,
    /// Search for this many generations instead, so that the same seed gives the same weights on any machine
    #[arg(long, value_name = "N", conflicts_with = "minutes", value_parser = range_parser(1..=1_000_000u32))]
    generations: Option<u32>,
    /// Where to write your config with the new weights
    #[arg(long, value_name = "FILE", default_value = "tuned.toml")]
    out: PathBuf,
    /// Go on with an earlier run that had the same --out
    #[arg(long)]
    resume: bool,
    /// How many games try each set of weights. Ten times as many confirm the best
    #[arg(long, value_name = "N", default_value_t = 16, value_parser = range_parser(GAMES_RANGE))]
    games: u32,
    #[command(flatten)]
    series: SeriesArgs,
    #[command(flatten)]
    search: SearchArgs,
}

impl TuneArgs {
    pub fn paths(&self, config: &Config) -> CommandPaths {
        self.search.paths(config).with_outputs(
            "--out",
            [
                &self.out,
                TuningCheckpointFile::for_output(&self.out).path(),
            ],
        )
    }
}

pub fn run(args: &TuneArgs, setup: CommandContext) -> Result<()> {
    let checkpoint = TuningCheckpointFile::for_output(&args.out);
    let resumed = check_files(args, &checkpoint).map_err(bad_input)?;
    let stop = cancel_on_interrupt()?;
    let original = load_baseline(setup.config.clone(), &args.search, &stop)?;
    let games = args.series.to_series(args.games, &original.config)?;
    original.players.check_size(games.size)?;
    output::print_stderr(players::describe_config(
        &setup.config_name(),
        original.players.decision_source(games.size),
    ));
    let mut tuning = TuningRun::new(original, games, resumed)?;

    let budget = match args.generations {
        Some(count) => TuningBudget::Generations(count),
        None => TuningBudget::Time(Duration::from_secs_f64(args.minutes * 60.0)),
    };
    tuning.search(budget, &checkpoint, print_generation)?;
    let progress = tuning.progress();
    ensure!(
        progress.generation > 0 || stop.is_cancelled(),
        "not one generation fitted into {} minutes; raise --minutes or lower --games",
        args.minutes
    );

    output::print_stderr("Confirming the result on fresh seeds.");
    let bar = compare::progress_bar(tuning.validation_games());
    let comparison = tuning.validate(|| bar.inc(1))?;
    bar.finish_and_clear();
    let is_written =
        !stop.is_cancelled() && comparison.difference.better == Some(ComparisonSide::B);
    if is_written {
        config::save_weights(setup.config_path.as_deref(), &args.out, tuning.weights())?;
    }
    let json = serde_json::json!({
        "generations": progress.generation,
        "weights": progress.weights,
        "comparison": comparison,
        "written": is_written,
    });
    setup.output.print_result(&json, || {
        let outcome = if is_written {
            format!("Wrote {}.", args.out.display())
        } else {
            "No config was written. Go on with --resume.".to_owned()
        };
        if stop.is_cancelled() {
            outcome
        } else {
            format!(
                "{}\n{outcome}",
                compare::format_comparison(&comparison, ["original", "tuned"], [true; 2])
            )
        }
    })
}

/// The player to be improved. Here `auto` means the heuristic, even with the default weights.
fn load_baseline(
    mut config: Config,
    search: &SearchArgs,
    stop: &CancelToken,
) -> Result<Contestant> {
    config.search.effort = SearchEffort::Depth(DEFAULT_DEPTH);
    search.apply(&mut config)?;
    if config.search.evaluator == eval::EvaluatorChoice::Auto {
        config.search.evaluator = eval::EvaluatorChoice::Named(eval::HEURISTIC);
    }
    Ok(Contestant {
        players: players::load(&config, stop)?,
        config,
    })
}

fn print_generation(
    GenerationReport {
        progress,
        mean_score,
        time_left,
    }: GenerationReport,
) {
    let TuningProgress {
        generation, step, ..
    } = progress;
    let left = time_left
        .map(|time| format!(", {} s left", time.as_secs()))
        .unwrap_or_default();
    output::print_stderr(format!(
        "Generation {generation}: mean score {mean_score:.0}, step {step:.2}{left}"
    ));
}

/// Makes sure that nothing of the user's will be overwritten, and gives the progress to resume from.
fn check_files(
    args: &TuneArgs,
    checkpoint: &TuningCheckpointFile,
) -> Result<Option<TuningProgress>> {
    let out = args.out.display();
    config::presets::ensure_not_shadowing(&args.out)?;
    config::check_rewritable(&args.out)?;
    if args.resume {
        return checkpoint.load().map(Some);
    }
    ensure!(
        !checkpoint.path().exists(),
        "{} holds an earlier run; add --resume to go on, or remove it to start afresh",
        checkpoint.path().display()
    );
    ensure!(
        !args.out.exists(),
        "{out} exists already; give --out another name"
    );
    Ok(None)
}
