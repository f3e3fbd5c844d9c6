use std::{path::Path, time::Duration};

use anyhow::Result;
use clap::ValueEnum;
use serde::Serialize;

use super::{
    Setup,
    options::{GAMES, SearchArgs, within},
    output,
    series::SeriesArgs,
    stop_on_interrupt,
};
use crate::{
    arena::{Entrant, Statistics},
    config::{Config, presets::PRESETS},
    eval::EVALUATORS,
    game::Tile,
    player::model_of,
    search::{Effort, Needs, Settings, StrategyKind},
};

const TILES: [Tile; 4] = [Tile::from_rank(10), Tile::WINNING, Tile::from_rank(13), Tile::from_rank(15)];

/// Play every strategy, evaluator and preset on the same seeds, and print a Markdown table
#[derive(clap::Args)]
#[command(after_help = "It uses the models that `train` saved, and leaves out those that are missing.\n\n\
                        Example:\n  bot2048 league --games 20")]
pub struct Args {
    /// How many games each plays
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = within(GAMES))]
    games: u32,
    /// Mean time for a move, for those that go by time
    #[arg(long, value_name = "MS", default_value_t = 0.2, value_parser = within(Settings::MOVE_TIMES_MS))]
    move_time: f64,
    /// Leave out the player that uses the endgame tables
    #[arg(long)]
    no_tables: bool,
    #[command(flatten)]
    series: SeriesArgs,
}

#[derive(Serialize)]
struct Row {
    player: String,
    #[serde(flatten)]
    statistics: Statistics,
    training_seconds: Option<f64>,
}

fn players(args: &Args, mut base: Config) -> Result<Vec<(String, Config)>> {
    let has_tables = std::mem::take(&mut base.search.tables) && !args.no_tables;
    (base.search.effort, base.search.model) = (Effort::MeanTime(Duration::from_secs_f64(args.move_time / 1e3)), None);
    let with = |strategy, evaluator, tables| Config {
        search: Settings { strategy, evaluator, tables, ..base.search.clone() },
        ..base.clone()
    };
    let mut players = Vec::new();
    players
        .extend(has_tables.then(|| {
            ("expectimax, heuristic, tables".to_owned(), with(StrategyKind::Expectimax, EVALUATORS[0], true))
        }));
    for &strategy in StrategyKind::value_variants() {
        match strategy.needs() {
            Needs::Evaluator => players.extend(
                EVALUATORS
                    .map(|evaluator| (format!("{strategy}, {}", evaluator.name), with(strategy, evaluator, false))),
            ),
            _ => players.push((strategy.to_string(), with(strategy, EVALUATORS[0], false))),
        }
    }
    for (name, _) in PRESETS {
        players.push((format!("preset {name}"), Config::load(Path::new(name))?));
    }
    Ok(players)
}

pub fn run(args: &Args, setup: Setup) -> Result<()> {
    let (stop, mut is_first) = (stop_on_interrupt()?, true);
    for (player, config) in players(args, setup.config)? {
        if let Some((kind, _)) = model_of(&config.search)?.filter(|(_, path)| !path.exists()) {
            output::note(format!("Leaving out {player}: run `bot2048 train {kind}` first."));
            continue;
        }
        let entrant = Entrant::new(config, &SearchArgs::default(), &stop)?;
        let (games, cpu_time) = entrant.play(&args.series.series(args.games, &entrant.config), |_, _| Ok(()))?;
        if stop.is_requested() {
            break;
        }
        let row = Row {
            player,
            statistics: Statistics::of(&games, cpu_time),
            training_seconds: entrant.roster.training_seconds,
        };
        setup
            .output
            .result(&row, || if std::mem::take(&mut is_first) { heading() + &row.text() } else { row.text() })?;
    }
    Ok(())
}

fn heading() -> String {
    let tiles = TILES.map(|tile| tile.to_string()).join(" | ");
    format!(
        "| Player | Mean score | 95% interval | {tiles} | CPU a move | Training |\n|{}\n",
        "---|".repeat(TILES.len() + 5)
    )
}

impl Row {
    fn text(&self) -> String {
        let Statistics { mean_score, ci95: [low, high], reached, cpu_ms_per_move, .. } = &self.statistics;
        let shares = TILES.map(|tile| format!("{:.0}%", reached[&tile] * 100.0)).join(" | ");
        let training = self.training_seconds.map_or(String::new(), |seconds| format!("{:.0} min", seconds / 60.0));
        format!(
            "| {} | {mean_score:.0} | {low:.0} to {high:.0} | {shares} | {:.1} µs | {training} |",
            self.player,
            cpu_ms_per_move * 1e3
        )
    }
}
