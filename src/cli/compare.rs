use std::path::PathBuf;

use anyhow::Result;

use super::{
    Setup,
    options::{GAMES, SearchArgs, within},
    series::SeriesArgs,
    stop_on_interrupt,
};
use crate::{
    arena::{Entrant, compare},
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
    let (a, b) = (Config::load(&args.a)?, Config::load(&args.b)?);
    let stop = stop_on_interrupt()?;
    let entrants = [Entrant::new(a, &args.search, &stop)?, Entrant::new(b, &args.search, &stop)?];
    let comparison = compare(&entrants, &args.series.series(args.games, &entrants[0].config))?;
    setup.output.result(&comparison, || comparison.text([&args.a, &args.b].map(|path| path.display().to_string())))
}
