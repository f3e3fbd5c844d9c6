//! `replay`: prints how each frame of a dump reads.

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

pub fn run(args: &ReplayArgs, context: &CommandContext) -> Result<()> {
    if args.folder.is_file() {
        let file = shell_quote_path(&args.folder);
        return Err(bad_input(anyhow!(
            "{file} is a file, and `replay` takes the folder that `play` saves when it gives up; \
             to see a recorded game, run: bot2048 report --open {file}"
        )));
    }
    let (snapshot, reason) = dump::load(&args.folder).map_err(bad_input)?;
    let keys: String = snapshot
        .keys
        .iter()
        .map(|key| format!(", then {key}"))
        .collect();
    output::print_stderr(format!(
        "It gave up with: {reason}\nIt expected [{}]{keys}.",
        snapshot.board
    ));
    for (frame, number) in snapshot.replay(&context.config.spawns).iter().zip(1..) {
        context
            .output
            .print_result(frame, || format_frame(frame, number))?;
    }
    Ok(())
}

/// `number` is that of the frame's file in the dump.
fn format_frame(frame: &ReplayedFrame, number: u32) -> String {
    let fit = match frame.fit {
        FrameFit::Unchanged => "as it was",
        FrameFit::Moved => "moved as expected",
        FrameFit::Unexpected => "not as expected",
    };
    format!(
        "{number:02}.png  {fit:<17}  [{}]  {} not legible",
        frame.board,
        pluralise(frame.illegible as u64, "cell", "cells")
    )
}
