//! `compare`: plays two configs on the same simulated games, and prints the difference.

use std::path::{Path, PathBuf};

use anyhow::Result;
use indicatif::ProgressBar;

use super::{
    context::CommandContext,
    flags::{
        parsers::{GAMES_RANGE, range_parser},
        search::SearchArgs,
        series::SeriesArgs,
    },
    output, players,
};
use crate::{
    app::{config_file::config_name, interrupt::cancel_on_interrupt, messages::format::pluralise},
    config::Config,
    lab::arena::{self, ComparisonSide, PairedComparison, ScoreDifference, SeriesStatistics},
    player::DecisionSource,
};

/// Room for the figures under a short name, in characters.
const MIN_COLUMN_WIDTH: usize = 10;

/// Tell which of two configs is stronger, on the same simulated games
#[derive(clap::Args)]
#[command(after_help = "Example:\n  \
                  bot2048 compare default config.toml --evaluator heuristic --depth 3 --games 200")]
pub struct CompareArgs {
    /// A config file, the name of a preset, or `default`
    #[arg(value_name = "A.toml")]
    a: PathBuf,
    /// The one to compare it with
    #[arg(value_name = "B.toml")]
    b: PathBuf,
    /// How many games each plays
    #[arg(long, value_name = "N", default_value_t = 50, value_parser = range_parser(GAMES_RANGE))]
    games: u32,
    #[command(flatten)]
    series: SeriesArgs,
    #[command(flatten)]
    search: SearchArgs,
}

pub fn run(args: &CompareArgs, context: &CommandContext) -> Result<()> {
    let a = Config::load(&args.a)?;
    let b = Config::load(&args.b)?;
    let cancel = cancel_on_interrupt()?;
    let series = args.series.to_series(args.games, &a)?;
    let load = |config, path: &Path| {
        players::load_contestant(
            config,
            &config_name(Some(path)),
            &args.search,
            &series,
            &cancel,
        )
    };
    let contestants = [load(a, &args.a)?, load(b, &args.b)?];
    let sources = contestants
        .each_ref()
        .map(|contestant| contestant.players.decision_source(series.size));
    let uses_weights = sources.map(|source| source == DecisionSource::Weights);
    if uses_weights.contains(&true)
        && sources.iter().any(|source| {
            matches!(
                source,
                DecisionSource::RiskNetwork | DecisionSource::Solution
            )
        })
    {
        output::print_stderr(
            "Only one of them plays by weights. To judge a change of weights, add --evaluator \
             heuristic.",
        );
    }
    let bar = progress_bar(series.games);
    let comparison = arena::compare(&contestants, &series, || bar.inc(1))?;
    bar.finish_and_clear();
    context.output.print_result(&comparison, || {
        format_comparison(
            &comparison,
            [&args.a.to_string_lossy(), &args.b.to_string_lossy()],
            uses_weights,
        )
    })
}

/// A bar that counts the games of both contestants.
pub fn progress_bar(games_each: u32) -> ProgressBar {
    output::progress_bar(2 * u64::from(games_each), "{pos}/{len} games")
}

/// A table of both contestants, and a conclusion. `uses_weights` says for each whether the weights
/// decide those of its moves that no table does.
pub fn format_comparison(
    comparison: &PairedComparison,
    names: [&str; 2],
    uses_weights: [bool; 2],
) -> String {
    let [a, b] = names;
    let ScoreDifference {
        pairs,
        difference,
        ci95: [low, high],
        better,
    } = comparison.difference;
    let [difference, low, high] = [difference, low, high].map(format_point_difference);
    let pairs = pluralise(pairs as u64, "pair", "pairs");
    let conclusion = match better {
        Some(ComparisonSide::A) => format!("{a} is stronger."),
        Some(ComparisonSide::B) => format!("{b} is stronger."),
        None => "These games cannot tell which is stronger; play more with --games.".to_owned(),
    };
    format!(
        "{}\n\nOver {pairs} of games, {b} scored {difference} than {a}.\n\
         The 95% interval runs from {low} to {high}.\n{conclusion}",
        format_table([&comparison.a, &comparison.b], names, uses_weights)
    )
}

fn format_point_difference(points: f64) -> String {
    format!(
        "{:.0} points {}",
        points.abs(),
        if points < 0.0 { "fewer" } else { "more" }
    )
}

/// A column for each contestant.
fn format_table(
    sides: [&SeriesStatistics; 2],
    names: [&str; 2],
    uses_weights: [bool; 2],
) -> String {
    let percent = |share: f64| format!("{:.1}%", share * 100.0);
    let mut rows = vec![
        (String::new(), names.map(str::to_owned)),
        ("Games".to_owned(), sides.map(|side| side.games.to_string())),
        (
            "Mean score".to_owned(),
            sides.map(|side| format!("{:.0}", side.mean_score)),
        ),
    ];
    for tile in SeriesStatistics::tiles_to_report(&sides) {
        rows.push((
            format!("Made {tile}"),
            sides.map(|side| percent(side.reach_rate(tile))),
        ));
    }
    let by_weights = [0, 1].map(|side| {
        percent(if uses_weights[side] {
            1.0 - sides[side].table_share
        } else {
            0.0
        })
    });
    rows.push(("Moves by weights".to_owned(), by_weights));
    rows.push((
        "CPU a move".to_owned(),
        sides.map(|side| format!("{:.3} ms", side.cpu_ms_per_move)),
    ));
    if sides.iter().any(|side| side.moves_per_look > 1.0) {
        rows.push((
            "Moves per look".to_owned(),
            sides.map(|side| format!("{:.2}", side.moves_per_look)),
        ));
    }
    let [a_width, b_width] = names.map(|name| name.chars().count().max(MIN_COLUMN_WIDTH));
    let line = |(label, [a, b]): &(String, [String; 2])| {
        format!("{label:<16}  {a:>a_width$}  {b:>b_width$}")
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}
