use std::path::PathBuf;

use anyhow::Result;
use indicatif::ProgressBar;

use super::{
    Setup,
    options::{GAMES, SearchArgs, within},
    output, players,
    series::SeriesArgs,
    stop_on_interrupt,
};
use crate::{
    arena::{self, Comparison, Difference, Side, Statistics},
    config::Config,
};

/// Play two configurations on the same seeds and tell which is stronger
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bot2048 compare config.toml tuned.toml --depth 3 --games 200")]
pub struct Args {
    /// A config file, or the name of a preset
    #[arg(value_name = "A.toml")]
    a: PathBuf,
    /// Likewise
    #[arg(value_name = "B.toml")]
    b: PathBuf,
    /// How many games each plays
    #[arg(long, value_name = "N", default_value_t = 50, value_parser = within(GAMES))]
    games: u32,
    #[command(flatten)]
    series: SeriesArgs,
    #[command(flatten)]
    search: SearchArgs,
}

pub fn run(args: &Args, setup: &Setup) -> Result<()> {
    let a = Config::load(&args.a)?;
    let b = Config::load(&args.b)?;
    let stop = stop_on_interrupt()?;
    let entrants = [players::entrant(a, &args.search, &stop)?, players::entrant(b, &args.search, &stop)?];
    let series = args.series.series(args.games, &entrants[0].config);
    let bar = progress_bar(series.games);
    let comparison = arena::compare(&entrants, &series, || bar.inc(1))?;
    bar.finish_and_clear();
    setup.output.result(&comparison, || text(&comparison, &args.a.to_string_lossy(), &args.b.to_string_lossy()))
}

/// Counts the games of both entrants.
pub fn progress_bar(games_each: u32) -> ProgressBar {
    output::progress_bar(2 * u64::from(games_each), "{pos}/{len} games")
}

/// `a` and `b` are the entrants' names.
pub fn text(comparison: &Comparison, a: &str, b: &str) -> String {
    let Difference { pairs, difference, ci95: [low, high], better } = comparison.difference;
    let verdict = match better {
        Some(Side::A) => format!("{a} is stronger."),
        Some(Side::B) => format!("{b} is stronger."),
        None => "These games cannot tell which is stronger; play more with --games.".to_owned(),
    };
    format!(
        "{}\n{}\nDifference over {pairs} pairs: {difference:+.0} (95% interval {low:+.0} to {high:+.0})\n{verdict}",
        entrant_line(a, &comparison.a),
        entrant_line(b, &comparison.b)
    )
}

fn entrant_line(name: &str, statistics: &Statistics) -> String {
    let Statistics { mean_score, games, cpu_ms_per_move, moves_per_look, .. } = statistics;
    let line = format!("{name}: mean score {mean_score:.0} in {games} games, {cpu_ms_per_move:.3} ms of CPU a move");
    if *moves_per_look > 1.0 { format!("{line}, {moves_per_look:.2} moves a look") } else { line }
}
