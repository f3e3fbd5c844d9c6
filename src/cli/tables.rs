//! `tables`: builds, lists and removes the endgame tables.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};

use super::{context::CommandContext, flags::parsers::range_parser, output};
use crate::{
    app::interrupt::cancel_on_interrupt,
    engine::{
        endgame::{self, TableBuildEvent, TableFileState, TableStatus, TableStore},
        table_files,
    },
    game::SpawnOdds,
    util::{error::bad_input, files},
};

/// List the endgame tables, or build your own for other spawn odds
#[derive(clap::Args)]
#[command(after_help = "Tables for the usual game are built in.\n\n\
                  Example:\n  bot2048 tables build --four-chance 0.5")]
pub struct TablesArgs {
    #[command(subcommand)]
    action: TablesCommand,
    /// The tables for this chance of a 4, instead of the config's
    #[arg(long, global = true, value_name = "P", value_parser = range_parser(0.0..=1.0f64))]
    four_chance: Option<f64>,
}

#[derive(clap::Subcommand)]
enum TablesCommand {
    /// Build those that are missing or damaged
    Build(TablesBuildArgs),
    /// Check and list them
    Status,
    /// Remove all that you have built, of any odds
    Clear,
}

#[derive(clap::Args)]
struct TablesBuildArgs {
    /// Build them even if they are ready, this many times as full as the built-in ones
    #[arg(long, value_name = "TIMES", value_parser = range_parser(0.01..=10.0f64))]
    size: Option<f64>,
    /// Build only the table of this name
    #[arg(long, value_name = "NAME")]
    only: Option<String>,
    /// Write them to this folder. The bot looks only in your cache folder
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
}

pub fn run(args: &TablesArgs, context: &CommandContext) -> Result<()> {
    let folder = match &args.action {
        TablesCommand::Build(TablesBuildArgs {
            out: Some(folder), ..
        }) => folder.clone(),
        _ => files::cache_folder()?,
    };
    let store = || {
        let odds = args
            .four_chance
            .map_or(context.config.spawns.clone(), SpawnOdds::with_four_chance);
        TableStore::new(folder.clone(), &odds).ok_or_else(|| {
            bad_input(anyhow!(
                "tables cover only games of 2s and 4s, and `spawns` has larger tiles; give \
                 --four-chance"
            ))
        })
    };
    match &args.action {
        TablesCommand::Clear => return clear(&folder, context),
        TablesCommand::Build(args) => build(store()?, args)?,
        TablesCommand::Status => {}
    }
    for status in store()?.statuses() {
        context
            .output
            .print_result(&status, || format_status(&status))?;
    }
    Ok(())
}

fn format_status(status: &TableStatus) -> String {
    let place = match (status.built_in, &status.state) {
        (true, TableFileState::Ready) => "built in".to_owned(),
        (true, _) => format!("{}; the built-in table stands in", status.path.display()),
        (false, _) => status.path.display().to_string(),
    };
    format!(
        "{:<16}{:<11}{:>5.1} MB  {place}",
        status.name,
        format!("{:?}", status.state),
        status.bytes as f64 / 1e6
    )
}

fn clear(folder: &Path, context: &CommandContext) -> Result<()> {
    let freed = table_files::clear(folder)
        .with_context(|| format!("cannot clear {} (remove it by hand)", folder.display()))?;
    context
        .output
        .print_result(&serde_json::json!({ "bytes_freed": freed }), || {
            format!("Freed {} MB.", freed / 1_000_000)
        })
}

/// Builds with a progress bar. Ctrl-C keeps the tables that are finished.
fn build(mut store: TableStore, args: &TablesBuildArgs) -> Result<()> {
    if let Some(name) = &args.only {
        let unknown = || {
            bad_input(anyhow!(
                "there is no table `{name}`; `bot2048 tables status` lists their names"
            ))
        };
        store = store.only(name).ok_or_else(unknown)?;
    }
    let mut bar = None;
    let result = endgame::build(
        &store,
        args.size,
        &cancel_on_interrupt()?,
        |event| match event {
            TableBuildEvent::WaitingForOther => output::print_stderr(
                "Waiting for another bot2048 that is building the endgame tables.",
            ),
            TableBuildEvent::Solved { done, total } => {
                bar.get_or_insert_with(|| output::progress_bar(total, "{percent}%"))
                    .set_position(done);
            }
        },
    );
    if let Some(bar) = bar {
        bar.finish_and_clear();
    }
    result
}
