//! `tune`: searches for better weights, validates them, and prints the result.

use std::{path::PathBuf, time::Duration};

use anyhow::{Result, ensure};

use super::{
    compare,
    context::CommandContext,
    flags::{
        parsers::{GAMES_RANGE, MINUTES_RANGE, range_parser},
        search::SearchArgs,
        series::SeriesArgs,
    },
    output, players,
};
use crate::{
    app::{
        interrupt::cancel_on_interrupt,
        messages::{format::backup_message, players::describe_config},
        paths::{CommandFiles, OutputKind},
        tune,
    },
    config::{self, Config},
    lab::{
        GenerationReport, TuningBudget, TuningCheckpointFile, TuningRun,
        arena::{ComparisonBasis, Contestant},
    },
    util::{error::bad_input, files},
};

/// Search for better weights for your config, by simulated games
#[derive(clap::Args)]
#[command(
    after_help = "Unless --depth or --move-time is given, it searches to depth 2 where it judges by \
                  risk, as `compare` does, and otherwise to depth 3.\n\n\
                  Example:\n  bot2048 tune --minutes 8 --out tuned.toml"
)]
pub struct TuneArgs {
    /// How long to search for better weights; confirming them takes a little longer
    #[arg(
        long,
        value_name = "M",
        default_value_t = 8.0,
        value_parser = range_parser(MINUTES_RANGE)
    )]
    minutes: f64,
    /// Search for this many generations instead, so that the same seed gives the same weights on
    /// any machine
    #[arg(
        long,
        value_name = "N",
        conflicts_with = "minutes",
        value_parser = range_parser(1..=1_000_000u32)
    )]
    generations: Option<u32>,
    /// Where to write your config with the new weights
    #[arg(long, value_name = "FILE", default_value = "tuned.toml")]
    out: PathBuf,
    /// Go on with an earlier run that had the same --out
    #[arg(long)]
    resume: bool,
    /// How many games try each set of weights. Ten times as many confirm the best [default: 2
    /// where it judges by risk, and otherwise 16]
    #[arg(long, value_name = "N", value_parser = range_parser(GAMES_RANGE))]
    games: Option<u32>,
    #[command(flatten)]
    series: SeriesArgs,
    #[command(flatten)]
    search: SearchArgs,
}

impl TuneArgs {
    pub fn paths(&self, config: &Config) -> CommandFiles {
        let checkpoint = TuningCheckpointFile::for_output(&self.out);
        self.search
            .paths(config)
            .with_outputs_of_kind(OutputKind::Config, "--out", [&self.out])
            .with_outputs("--out", [checkpoint.path()])
    }
}

pub fn run(args: &TuneArgs, context: CommandContext) -> Result<()> {
    let checkpoint = TuningCheckpointFile::for_output(&args.out);
    let resumed = tune::check_files(&args.out, &checkpoint, args.resume).map_err(bad_input)?;
    let cancel = cancel_on_interrupt()?;
    let mut config = context.config.clone();
    args.search.apply(&mut config)?;
    let mut series = args.series.to_series(0, &config)?;
    let (effort, games) =
        tune::default_effort_and_games(ComparisonBasis::quickest_for([&config; 2], &series));
    series.games = args.games.unwrap_or(games);
    if !args.search.effort.is_given() {
        config.search.effort = effort;
    }
    let is_other_player = (config.search.strategy, config.search.evaluator)
        != (
            context.config.search.strategy,
            context.config.search.evaluator,
        );
    let baseline = Contestant {
        players: players::load(&config, &cancel)?,
        config,
    };
    baseline.players.check_size(series.size)?;
    output::print_stderr(describe_config(
        &context.config_source.name(),
        baseline.players.decision_source(series.size),
    ));
    let mut tuning = TuningRun::new(baseline, series, resumed)?;

    let budget = match args.generations {
        Some(count) => TuningBudget::Generations(count),
        None => TuningBudget::Time(Duration::from_secs_f64(args.minutes * 60.0)),
    };
    tuning.search(budget, &checkpoint, print_generation)?;
    let progress = tuning.progress();
    ensure!(
        progress.generation > 0 || cancel.is_cancelled(),
        "not one generation fitted into {} minutes; raise --minutes or lower --games",
        args.minutes
    );

    output::print_stderr("Confirming the result on fresh seeds.");
    let bar = compare::progress_bar(tuning.validation_games());
    let comparison = tuning.validate(|| bar.inc(1))?;
    bar.finish_and_clear();
    let is_written = tune::is_worth_saving(&comparison, &cancel);
    if is_written {
        // Since the earlier run, the user may have edited its result or put another file there.
        if let Some(backup) = files::back_up(&args.out)? {
            output::print_stderr(backup_message(&backup));
        }
        config::save_weights(
            context.config_source.path.as_deref(),
            &args.out,
            tuning.weights(),
        )?;
    }
    let json = serde_json::json!({
        "generations": progress.generation,
        "weights": progress.weights,
        "comparison": comparison,
        "written": is_written,
    });
    context.output.print_result(&json, || {
        let outcome = if is_written && is_other_player {
            format!(
                "Wrote {}. These figures hold only with the same --strategy and --evaluator.",
                args.out.display()
            )
        } else if is_written {
            format!("Wrote {}.", args.out.display())
        } else {
            "No config was written. Go on with --resume.".to_owned()
        };
        if cancel.is_cancelled() {
            outcome
        } else {
            format!(
                "{}\n{outcome}",
                compare::format_comparison(&comparison, ["original", "tuned"])
            )
        }
    })
}

fn print_generation(report: GenerationReport) {
    let time_left = match report.time_left {
        Some(time) => format!(", {} s left", time.as_secs()),
        None => String::new(),
    };
    let fitness = match report.basis {
        ComparisonBasis::Scores => format!("mean score {:.0}", report.mean_fitness),
        ComparisonBasis::Risk => format!(
            "the weights' first choice costs {:.5} in risk (less is better)",
            report.mean_fitness.abs()
        ),
    };
    output::print_stderr(format!(
        "Generation {}: {fitness}, step {:.2}{time_left}",
        report.progress.generation, report.progress.step
    ));
}
