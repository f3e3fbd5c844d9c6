use std::{fs, path::PathBuf};

use anyhow::{Context, Result, anyhow};
use serde::Serialize;

use super::{Setup, bad_input, options::within, output, stop_on_interrupt};
use crate::{
    endgame::{self, BuildEvent, State, Store},
    files,
    game::SpawnOdds,
    stop::Stop,
};

/// Build, list or remove the endgame tables
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bot2048 tables build")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    /// The tables for this chance of a 4, instead of the config's
    #[arg(long, global = true, value_name = "P", value_parser = within(0.0..=1.0f64))]
    four_chance: Option<f64>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Build those that are missing or damaged
    Build {
        /// Run at the lowest priority, and leave the work to another builder if there is one
        #[arg(long)]
        background: bool,
    },
    /// Check and list them
    Status,
    /// Remove them all, of any odds
    Clear,
}

#[derive(Serialize)]
struct TableStatus {
    name: &'static str,
    state: State,
    bytes: u64,
    path: PathBuf,
}

pub fn run(args: &Args, setup: &Setup) -> Result<()> {
    let folder = files::cache_folder().context("there is no cache folder for this user; set HOME")?;
    if let Action::Clear = args.action {
        let freed =
            Store::clear(&folder).with_context(|| format!("cannot clear {} (remove it by hand)", folder.display()))?;
        return setup
            .output
            .result(&serde_json::json!({ "bytes_freed": freed }), || format!("Freed {} MB.", freed / 1_000_000));
    }
    let odds = args.four_chance.map_or(setup.config.spawns.clone(), SpawnOdds::with_four_chance);
    let store = Store::in_cache(&odds).ok_or_else(|| {
        bad_input(anyhow!("tables cover only games of 2s and 4s, and `spawns` has larger tiles; give --four-chance"))
    })?;
    match args.action {
        Action::Build { background: true } => return endgame::build_at_low_priority(&store),
        Action::Build { background: false } => build(&store, &stop_on_interrupt()?)?,
        Action::Status | Action::Clear => {}
    }
    store.formations().iter().try_for_each(|formation| {
        let path = store.path(formation);
        let status = TableStatus {
            name: formation.name,
            state: store.state(formation),
            bytes: fs::metadata(&path).map_or(0, |file| file.len()),
            path,
        };
        let TableStatus { name, state, bytes, path } = &status;
        setup.output.result(&status, || {
            format!("{name:<10}{:<11}{:>4} MB  {}", format!("{state:?}"), bytes / 1_000_000, path.display())
        })
    })
}

/// Builds what is lacking, with a progress bar. Ctrl-C keeps the tables that are finished.
fn build(store: &Store, stop: &Stop) -> Result<()> {
    let mut bar = None;
    let result = endgame::build_until_stopped(store, stop, |event| match event {
        BuildEvent::WaitingForOther => output::note("Waiting for another bot2048 that is building the endgame tables."),
        BuildEvent::Solved { done, total } => {
            let bar = bar.get_or_insert_with(|| {
                output::note("Building the endgame tables, which is needed only once.");
                output::progress_bar(total, "{percent}%")
            });
            bar.set_position(done);
        }
    });
    if let Some(bar) = bar {
        bar.finish_and_clear();
    }
    result
}

/// Builds the tables before a measurement. Where that fails, it goes ahead without them.
pub fn build_first(store: &Store, stop: &Stop) {
    if let Err(error) = build(store, stop) {
        output::note(format!("Going on without the missing tables, and so playing weaker: {error:#}"));
    }
}

/// Has another process build what is lacking, and says so.
pub fn build_in_background(store: &Store) {
    if endgame::spawn_builder(store) {
        output::note("Building the endgame tables in the background; play gets stronger as they arrive.");
    }
}
