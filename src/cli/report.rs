use std::{
    fs::{self, File},
    path::PathBuf,
};

use anyhow::{Context, Result, anyhow};

use super::{Setup, bad_input, output};
use crate::{files, report::Digest};

/// Turn a record into one HTML page with a replay and charts
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  bot2048 bench --games 3 --depth 3 --record games.jsonl\n  bot2048 report games.jsonl"
)]
pub struct Args {
    /// A file that --record wrote
    record: PathBuf,
    /// Where to write the page [default: beside the record]
    #[arg(long, value_name = "FILE.html")]
    out: Option<PathBuf>,
}

pub fn run(args: &Args, setup: &Setup) -> Result<()> {
    let out = args.out.clone().unwrap_or_else(|| args.record.with_extension("html"));
    let digest = File::open(&args.record).map_err(Into::into).and_then(Digest::read);
    let cannot_read = || format!("cannot read the record {} (give a file that --record wrote)", args.record.display());
    let digest = digest.with_context(cannot_read).map_err(bad_input)?;
    if fs::canonicalize(&out).is_ok_and(|out| fs::canonicalize(&args.record).is_ok_and(|record| record == out)) {
        return Err(bad_input(anyhow!("{} is the record itself; give --out another name", out.display())));
    }
    if digest.is_cut_short {
        output::note("The record's last line is cut short, and is left out.");
    }
    let page = digest.page(&args.record.file_name().unwrap_or_default().to_string_lossy());
    files::write_atomically(&out, page.as_bytes()).with_context(|| files::cannot_write(&out)).map_err(bad_input)?;
    let json = serde_json::json!({ "page": out.to_string_lossy(), "games": digest.games.len(), "cut_short": digest.is_cut_short });
    setup.output.result(&json, || format!("Wrote {}.", out.display()))
}
