//! `bench`: plays simulated games, and prints their statistics.

use std::{fmt::Write, path::PathBuf};

use anyhow::{Context, Result};

use super::{
    context::CommandContext,
    flags::{
        parsers::{GAMES_RANGE, documented_choice_parser, range_parser},
        search::SearchArgs,
        series::SeriesArgs,
    },
    output, players,
};
use crate::{
    app::{
        bench,
        interrupt::cancel_on_interrupt,
        messages::format::{backup_message, pluralise},
        paths::CommandFiles,
    },
    config::{Config, Pace},
    lab::arena::{GameSeries, SeriesStatistics, StagePassCounts},
    record::RecordWriter,
    util::{error::bad_input, files},
};

/// Measure playing strength on simulated games
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bot2048 bench --games 100 --move-time 1")]
pub struct BenchArgs {
    /// How many games to play
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = range_parser(GAMES_RANGE))]
    games: u32,
    #[command(flatten)]
    series: SeriesArgs,
    /// Write every move to this file, for `report`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Write the board on which each game entered each later stage to this file, one a line
    #[arg(long, value_name = "FILE")]
    save_starts: Option<PathBuf>,
    /// With turbo, make some moves without seeing the new tile, as `play` would [default: fast,
    /// unless config.toml sets `pace`]
    #[arg(long, ignore_case = true, value_parser = documented_choice_parser::<Pace>())]
    pace: Option<Pace>,
    #[command(flatten)]
    search: SearchArgs,
}

impl BenchArgs {
    pub fn paths(&self, config: &Config) -> CommandFiles {
        self.search
            .paths(config)
            .with_outputs("--record", &self.record)
            .with_outputs("--save-starts", &self.save_starts)
    }
}

pub fn run(args: &BenchArgs, mut context: CommandContext) -> Result<()> {
    context.config.play.pace = args.pace.unwrap_or(context.config.play.pace);
    let mut recorder = args
        .record
        .as_deref()
        .map(RecordWriter::create)
        .transpose()
        .map_err(bad_input)?;
    let starts_file = args
        .save_starts
        .as_deref()
        .map(files::create_output)
        .transpose()
        .map_err(bad_input)?;
    let cancel = cancel_on_interrupt()?;
    let series = GameSeries {
        records_moves: recorder.is_some(),
        ..args.series.to_series(args.games, &context.config)?
    };
    let contestant = players::load_contestant(
        context.config.clone(),
        &context.config_source.name(),
        &args.search,
        &series,
        &cancel,
    )?;
    let bar = output::progress_bar(args.games.into(), "{pos}/{len} games");
    let results = contestant.play(&series, |game, moves| {
        bar.inc(1);
        if let Some(recorder) = &mut recorder
            && let Some(backup) = bench::record_game(recorder, game, moves)?
        {
            bar.suspend(|| output::print_stderr(backup_message(&backup)));
        }
        Ok(())
    })?;
    bar.finish_and_clear();
    if let Some(file) = starts_file {
        file.commit(bench::format_start_boards(&results.games).as_bytes())
            .context("cannot write the boards of --save-starts")?;
    }
    let statistics = results.statistics();
    if statistics.games < args.games as usize {
        output::print_stderr(format!(
            "Stopped after {} of {} games; the CPU time includes the unfinished ones.",
            statistics.games, args.games
        ));
    }
    context
        .output
        .print_result(&statistics, || format_table(&statistics))
}

fn format_table(statistics: &SeriesStatistics) -> String {
    let SeriesStatistics {
        games,
        moves,
        mean_score,
        ci95: [low, high],
        median_score,
        reached,
        cpu_ms_per_move,
        moves_per_look,
        table_share,
        style,
        stages,
    } = statistics;
    let moves = pluralise(*moves, "move", "moves");
    let mut text = format!(
        "Games         {games} ({moves})\n\
         Mean score    {mean_score:.0} (95% interval {low:.0} to {high:.0})\n\
         Median score  {median_score:.0}\n\
         CPU a move    {cpu_ms_per_move:.3} ms"
    );
    if *moves_per_look > 1.0 {
        let _ = write!(
            text,
            "\nTurbo         {moves_per_look:.2} moves for each look at the board"
        );
    }
    if *table_share > 0.0 {
        let _ = write!(
            text,
            "\nBy tables     {:.1}% of the moves",
            table_share * 100.0
        );
    }
    if style.weights_share > 0.0 {
        let _ = write!(
            text,
            "\nBy weights    {:.1}% of the moves in which they had a say; {:.1}% were vetoed",
            style.weights_share * 100.0,
            style.veto_share * 100.0
        );
    }
    for tile in SeriesStatistics::tiles_to_report(&[statistics]) {
        let _ = write!(text, "\nMade {tile:<8} {:.1}%", reached[&tile] * 100.0);
    }
    for StagePassCounts {
        name,
        entered,
        passed,
    } in stages
    {
        let share = *passed as f64 / *entered as f64;
        let entered = pluralise(*entered as u64, "game", "games");
        let _ = write!(
            text,
            "\nStage {name:<14} passed in {passed} of {entered} ({:.1}%)",
            share * 100.0
        );
    }
    text
}
