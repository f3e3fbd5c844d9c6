use std::path::PathBuf;

use anyhow::{Result, anyhow};

use super::{context::CommandContext, output};
use crate::{
    app::messages::format::{pluralise, shell_quote_path},
    record::dump,
    track::{FrameFit, ReplayedFrame},
    util::error::bad_input,
};

/// Show why `play` gave up, from the pictures that it saved
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bot2048 replay ~/.cache/bot2048/dumps/1798185600000")]
pub struct ReplayArgs {
    /// The folder that `play` named
    folder: PathBuf,
}

pub fn run(args: &ReplayArgs, setup: &CommandContext) -> Result<()> {
    if args.folder.is_file() {
        let file = shell_quote_path(&args.folder);
        return Err(bad_input(anyhow!(
            "{file} is a file, and `replay` takes the folder that `play` saves when it gives up; to see a recorded \
             game, run: bot2048 report --open {file}"
        )));
    }
    let (evidence, reason) = dump::load(&args.folder).map_err(bad_input)?;
    let keys: String = evidence
        .keys
        .iter()
        .map(|key| format!(", then {key}"))
        .collect();
    output::print_stderr(format!(
        "It gave up with: {}\nIt expected [{}]{keys}.",
        reason.replace(char::is_control, "?"),
        evidence.board
    ));
    evidence
        .replay(&setup.config.spawns)
        .iter()
        .zip(1..)
        .try_for_each(|(reread, number)| {
            let ReplayedFrame {
                fit,
                board,
                illegible,
            } = reread;
            let verdict = match fit {
                FrameFit::Unchanged => "as it was",
                FrameFit::Moved => "moved as expected",
                FrameFit::Unexpected => "not as expected",
            };
            let illegible = pluralise(*illegible as u64, "cell", "cells");
            setup.output.print_result(reread, || {
                format!("{number:02}.png  {verdict:<17}  [{board}]  {illegible} not legible")
            })
        })
}
