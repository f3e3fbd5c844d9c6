//! The steps of `report`, in order: read a record, review its games, write the page.

use std::{fs::File, io, num::NonZeroUsize, path::Path};

use anyhow::{Context, Result};
use rayon::ThreadPoolBuilder;

use crate::{
    player::PlayerFactory,
    record::ParsedRecord,
    review::{self, GameReview},
    util::files::AtomicFile,
};

/// Reads a game record. An error names the file, and says what kind of file is needed.
pub fn read_record(path: &Path) -> Result<ParsedRecord> {
    File::open(path)
        .map_err(Into::into)
        .and_then(ParsedRecord::read)
        .with_context(|| {
            format!(
                "cannot read the record {} (give a file that --record wrote)",
                path.display()
            )
        })
}

/// Returns a review for each game; it is empty for a game that is not replayed. `on_move_graded` is
/// called from the worker threads.
pub fn review_games(
    record: &ParsedRecord,
    grader_players: &PlayerFactory,
    on_move_graded: &(dyn Fn() + Sync),
) -> Result<Vec<GameReview>> {
    let pool = ThreadPoolBuilder::new()
        .num_threads(grader_players.context().settings.thread_count())
        .build()
        .context("cannot start the threads; ask for fewer with --threads")?;
    // The pool grades many moves at once, so each search gets one thread.
    let grader_players = grader_players.with_threads(Some(NonZeroUsize::MIN));
    Ok(pool.install(|| {
        record
            .games
            .iter()
            .map(|game| GameReview::of(game, &grader_players, on_move_graded))
            .collect()
    }))
}

/// Writes the HTML page to `file`, with the record's file name as its title.
pub fn write_page(
    file: AtomicFile,
    record_path: &Path,
    record: &ParsedRecord,
    reviews: &[GameReview],
) -> io::Result<()> {
    let title = record_path
        .file_name()
        .unwrap_or_default()
        .to_string_lossy();
    file.commit(review::render_page(&title, record, reviews).as_bytes())
        .map(drop)
}
