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

/// Tell which of two configs is stronger, on the same simulated games
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  bot2048 compare default config.toml --evaluator heuristic --depth 3 --games 200"
)]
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

pub fn run(args: &CompareArgs, setup: &CommandContext) -> Result<()> {
    let a = Config::load(&args.a)?;
    let b = Config::load(&args.b)?;
    let stop = cancel_on_interrupt()?;
    let series = args.series.to_series(args.games, &a)?;
    let entrant = |config, path: &Path| {
        players::load_contestant(
            config,
            &config_name(Some(path)),
            &args.search,
            &series,
            &stop,
        )
    };
    let entrants = [entrant(a, &args.a)?, entrant(b, &args.b)?];
    let guides = entrants
        .each_ref()
        .map(|entrant| entrant.players.decision_source(series.size));
    let go_by_weights = guides.map(|guide| guide == DecisionSource::Weights);
    if go_by_weights.contains(&true)
        && guides.iter().any(|guide| {
            matches!(
                guide,
                DecisionSource::RiskNetwork | DecisionSource::Solution
            )
        })
    {
        output::print_stderr(
            "Only one of them plays by weights. To judge a change of weights, add --evaluator heuristic.",
        );
    }
    let bar = progress_bar(series.games);
    let comparison = arena::compare(&entrants, &series, || bar.inc(1))?;
    bar.finish_and_clear();
    setup.output.print_result(&comparison, || {
        format_comparison(
            &comparison,
            [&args.a.to_string_lossy(), &args.b.to_string_lossy()],
            go_by_weights,
        )
    })
}

/// Counts the games of both entrants.
pub fn progress_bar(games_each: u32) -> ProgressBar {
    output::progress_bar(2 * u64::from(games_each), "{pos}/{len} games")
}

/// It is given each entrant's name, and whether it plays by weights where it has no table.
pub fn format_comparison(
    comparison: &PairedComparison,
    names: [&str; 2],
    go_by_weights: [bool; 2],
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
    let verdict = match better {
        Some(ComparisonSide::A) => format!("{a} is stronger."),
        Some(ComparisonSide::B) => format!("{b} is stronger."),
        None => "These games cannot tell which is stronger; play more with --games.".to_owned(),
    };
    format!(
        "{}\n\nOver {pairs} of games, {b} scored {difference} than {a}.\n\
         The 95% interval runs from {low} to {high}.\n{verdict}",
        format_table([&comparison.a, &comparison.b], names, go_by_weights)
    )
}

fn format_point_difference(points: f64) -> String {
    format!(
        "{:.0} points {}",
        points.abs(),
        if points < 0.0 { "fewer" } else { "more" }
    )
}

/// A column for each entrant.
fn format_table(
    sides: [&SeriesStatistics; 2],
    names: [&str; 2],
    go_by_weights: [bool; 2],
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
    let by_weights = [0, 1].map(|at| {
        percent(if go_by_weights[at] {
            1.0 - sides[at].table_share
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
    let [first, second] = names.map(|name| name.chars().count().max(10));
    let line =
        |(label, [a, b]): &(String, [String; 2])| format!("{label:<16}  {a:>first$}  {b:>second$}");
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}
