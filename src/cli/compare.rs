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
    engine::search::SearchEffort,
    lab::arena::{
        self, ComparisonBasis, ComparisonSide, Contestant, MIN_RELEVANT_CHANGE, PairedComparison,
        QUICK_DEPTH, ScoreChangeEstimate, ScoreDifference, SeriesStatistics,
    },
};

/// How many games each plays without --games, if they are judged by their scores.
const DEFAULT_GAMES: u32 = 50;
/// The same if they are judged by the risk that they add, which settles far sooner.
const QUICK_GAMES: u32 = 20;
/// Room for the figures under a short name, in characters.
const MIN_COLUMN_WIDTH: usize = 10;

/// Tell which of two configs is stronger, on the same simulated games
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
                  bot2048 compare default config.toml\n  \
                  bot2048 compare default config.toml --games 1000 --depth 2")]
pub struct CompareArgs {
    /// A config file, the name of a preset, or `default`
    #[arg(value_name = "A.toml")]
    a: PathBuf,
    /// The one to compare it with
    #[arg(value_name = "B.toml")]
    b: PathBuf,
    /// Let each play this many games, and judge by their scores. Without it, a change of weights
    /// is judged by the risk that the moves add, which takes under a minute
    #[arg(long, value_name = "N", value_parser = range_parser(GAMES_RANGE))]
    games: Option<u32>,
    #[command(flatten)]
    series: SeriesArgs,
    #[command(flatten)]
    search: SearchArgs,
}

pub fn run(args: &CompareArgs, context: &CommandContext) -> Result<()> {
    let a = Config::load(&args.a)?;
    let b = Config::load(&args.b)?;
    let cancel = cancel_on_interrupt()?;
    let mut series = args
        .series
        .to_series(args.games.unwrap_or(DEFAULT_GAMES), &a)?;
    let load = |config, path: &Path| {
        players::load_contestant(
            config,
            &config_name(Some(path)),
            &args.search,
            &series,
            &cancel,
        )
    };
    let mut contestants = [load(a, &args.a)?, load(b, &args.b)?];
    let basis = match args.games {
        Some(_) => ComparisonBasis::Scores,
        None => ComparisonBasis::quickest_for(
            contestants.each_ref().map(|contestant| &contestant.config),
            &series,
        ),
    };
    let is_timed = |contestant: &Contestant| {
        matches!(contestant.config.search.effort, SearchEffort::MeanTime(_))
    };
    let is_slow_by_default = contestants.iter().any(is_timed) && !args.search.effort.is_given();
    if basis == ComparisonBasis::Risk {
        series.games = QUICK_GAMES;
        if is_slow_by_default {
            output::print_stderr(format!(
                "Both search to depth {QUICK_DEPTH}, which is quick."
            ));
            for contestant in &mut contestants {
                contestant.set_effort(SearchEffort::Depth(QUICK_DEPTH));
            }
        }
    } else if is_slow_by_default {
        output::print_stderr(format!(
            "These games can take many minutes. --depth {QUICK_DEPTH} is far quicker."
        ));
    }
    let bar = progress_bar(series.games);
    let comparison = arena::compare(&contestants, &series, basis, || bar.inc(1))?;
    bar.finish_and_clear();
    context.output.print_result(&comparison, || {
        format_comparison(
            &comparison,
            [&args.a.to_string_lossy(), &args.b.to_string_lossy()],
        )
    })
}

/// A bar that counts the games of both contestants.
pub fn progress_bar(games_each: u32) -> ProgressBar {
    output::progress_bar(2 * u64::from(games_each), "{pos}/{len} games")
}

/// A table of both contestants, and a conclusion.
pub fn format_comparison(comparison: &PairedComparison, names: [&str; 2]) -> String {
    let [a, b] = names;
    let finding = match comparison.estimate {
        Some(estimate) => format_estimate(estimate, names),
        None => format_score_difference(comparison.difference, names),
    };
    let conclusion = match comparison.difference.better {
        Some(ComparisonSide::A) => format!("{a} is stronger."),
        Some(ComparisonSide::B) => format!("{b} is stronger."),
        None if comparison
            .estimate
            .is_some_and(|estimate| estimate.is_negligible()) =>
        {
            format!(
                "They are equally strong, to within {:.0}%.",
                MIN_RELEVANT_CHANGE * 100.0
            )
        }
        None => {
            "These games cannot tell which is stronger; play more, as with --games 1000 --depth 2."
                .to_owned()
        }
    };
    format!(
        "{}\n\n{finding}\n{conclusion}",
        format_table(comparison, names)
    )
}

fn format_estimate(estimate: ScoreChangeEstimate, [a, b]: [&str; 2]) -> String {
    let [low, high] = estimate.ci95;
    let [change, low, high] = [estimate.change, low, high].map(|share| {
        let word = if share < 0.0 { "less" } else { "more" };
        format!("{:.1}% {word}", share.abs() * 100.0)
    });
    format!(
        "By the risk that its moves add, {b} should score {change} than {a}.\n\
         The 95% interval runs from {low} to {high}."
    )
}

fn format_score_difference(difference: ScoreDifference, [a, b]: [&str; 2]) -> String {
    let pairs = pluralise(difference.pairs as u64, "pair", "pairs");
    let [low, high] = difference.ci95;
    let [mean, low, high] = [difference.difference, low, high].map(format_point_difference);
    format!(
        "Over {pairs} of games, {b} scored {mean} than {a}.\n\
         The 95% interval runs from {low} to {high}."
    )
}

fn format_point_difference(points: f64) -> String {
    format!(
        "{:.0} points {}",
        points.abs(),
        if points < 0.0 { "fewer" } else { "more" }
    )
}

/// A column for each contestant. A comparison by risk leaves out the scores, since its few games
/// would mislead.
fn format_table(comparison: &PairedComparison, names: [&str; 2]) -> String {
    let sides = [&comparison.a, &comparison.b];
    let percent = |share: f64| format!("{:.1}%", share * 100.0);
    let mut rows = vec![
        (String::new(), names.map(str::to_owned)),
        ("Games".to_owned(), sides.map(|side| side.games.to_string())),
    ];
    if comparison.basis == ComparisonBasis::Scores {
        rows.push((
            "Mean score".to_owned(),
            sides.map(|side| format!("{:.0}", side.mean_score)),
        ));
        for tile in SeriesStatistics::tiles_to_report(&sides) {
            rows.push((
                format!("Made {tile}"),
                sides.map(|side| percent(side.reach_rate(tile))),
            ));
        }
    }
    let styles = sides.map(|side| side.style);
    let style_rows = [
        (
            "Moves by weights",
            styles.map(|style| percent(style.weights_share)),
        ),
        (
            "Moves vetoed",
            styles.map(|style| percent(style.veto_share)),
        ),
        (
            "Top tile at home",
            styles.map(|style| percent(style.home_share)),
        ),
        (
            "Empty cells",
            styles.map(|style| format!("{:.2}", style.empty_cells)),
        ),
    ];
    rows.extend(style_rows.map(|(label, cells)| (label.to_owned(), cells)));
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
