//! `league`: plays every entry on the same simulated games, and prints a Markdown table.

use std::time::Duration;

use anyhow::Result;
use serde::Serialize;

use super::{
    context::CommandContext,
    flags::{
        parsers::{GAMES_RANGE, range_parser},
        series::SeriesArgs,
    },
    output, players,
};
use crate::{
    app::{interrupt::cancel_on_interrupt, league},
    engine::search::SearchSettings,
    game::Tile,
    lab::arena::{self, Contestant, LeagueEntry, SeriesStatistics},
    player::PlayerFactory,
};

/// The table has a column for the share of games that made each of these.
const REPORTED_TILES: [Tile; 4] = [
    Tile::from_rank(10),
    Tile::WINNING,
    Tile::from_rank(13),
    Tile::from_rank(15),
];

/// Rank every strategy and preset on the same simulated games
#[derive(clap::Args)]
#[command(
    after_help = "It uses the models that `train` saved, and leaves out those that are missing.\n\n\
                        Example:\n  bot2048 league --games 20"
)]
pub struct LeagueArgs {
    /// How many games each plays
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = range_parser(GAMES_RANGE))]
    games: u32,
    /// Mean time for a move, for those that go by time
    #[arg(
        long,
        value_name = "MS",
        default_value_t = 0.2,
        value_parser = range_parser(SearchSettings::MOVE_TIME_RANGE_MS)
    )]
    move_time: f64,
    /// Leave out the players that use the endgame tables
    #[arg(long)]
    no_tables: bool,
    #[command(flatten)]
    series: SeriesArgs,
}

/// One entry's results. The field names are those of `league --json`.
#[derive(Serialize)]
struct LeagueRow {
    player: String,
    #[serde(flatten)]
    statistics: SeriesStatistics,
    training_seconds: Option<f64>,
}

pub fn run(args: &LeagueArgs, mut context: CommandContext) -> Result<()> {
    let cancel = cancel_on_interrupt()?;
    context.config.search.tables &= !args.no_tables;
    let move_time = Duration::from_secs_f64(args.move_time / 1e3);
    let mut pending_header = table_header();
    let series = args.series.to_series(args.games, &context.config)?;
    for LeagueEntry { name, config } in
        arena::league_entries(&context.config, move_time, series.size)?
    {
        if let Some(message) = league::exclusion_message(&name, &config, series.size)? {
            output::print_stderr(message);
            continue;
        }
        let contestant = Contestant {
            players: PlayerFactory::load(&config, &cancel)?.with_target_tile(series.until),
            config,
        };
        players::prepare_for_size(&contestant.players, series.size)?;
        let results = contestant.play(&series, |_, _| Ok(()))?;
        if cancel.is_cancelled() {
            break;
        }
        let row = LeagueRow {
            player: name,
            statistics: results.statistics(),
            training_seconds: contestant.players.training_seconds(),
        };
        context
            .output
            .print_result(&row, || pending_header + &row.format_row())?;
        pending_header = String::new();
    }
    Ok(())
}

fn table_header() -> String {
    let tiles = REPORTED_TILES.map(|tile| tile.to_string()).join(" | ");
    let header = format!("Player | Mean score | 95% interval | {tiles} | CPU a move | Training");
    format!(
        "| {header} |\n|{}\n",
        "---|".repeat(header.matches(" | ").count() + 1)
    )
}

impl LeagueRow {
    fn format_row(&self) -> String {
        let SeriesStatistics {
            mean_score,
            ci95: [low, high],
            reached,
            cpu_ms_per_move,
            ..
        } = &self.statistics;
        let shares = REPORTED_TILES
            .map(|tile| format!("{:.0}%", reached[&tile] * 100.0))
            .join(" | ");
        let training = self.training_seconds.map_or(String::new(), |seconds| {
            format!("{:.0} min", seconds / 60.0)
        });
        format!(
            "| {} | {mean_score:.0} | {low:.0} to {high:.0} | {shares} | {:.1} µs | {training} |",
            self.player,
            cpu_ms_per_move * 1e3
        )
    }
}
