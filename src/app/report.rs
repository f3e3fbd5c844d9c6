//! The steps of `report`, in order: find the records, read them, review their games, write the page.

use std::{
    fs::File,
    io,
    num::NonZeroUsize,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use rayon::ThreadPoolBuilder;

use super::{messages::Notify, play::run::coached_folder, saved_level};
use crate::{
    player::PlayerFactory,
    record::{ParsedRecord, reader::MAX_REPLAYED_MOVES},
    review::{self, PlayerLevel, PlayerRating, RecordReview},
    util::files::{self, AtomicFile},
};

/// In a folder, only the files with these extensions are looked at.
const RECORD_EXTENSIONS: [&str; 3] = ["jsonl", "vrs", "txt"];
/// The page of several records has this name, unless the user gives one.
const SHARED_PAGE_NAME: &str = "review.html";

/// The files and the folders that the user asks to review. There is at least one.
pub struct RecordSources(Vec<PathBuf>);

impl RecordSources {
    /// With no `paths`, it is the folder of the coach's own records.
    pub fn new(paths: &[PathBuf]) -> Result<Self> {
        if !paths.is_empty() {
            return Ok(Self(paths.to_vec()));
        }
        let folder = coached_folder()?;
        ensure!(
            folder.is_dir(),
            "the coach has recorded no game yet; run `bot2048 play --coach`, or name a record"
        );
        Ok(Self(vec![folder]))
    }

    /// Where the page goes by default: beside the first file, or in the first folder.
    pub fn page_path(&self) -> PathBuf {
        match &self.0[..] {
            [folder, ..] if folder.is_dir() => folder.join(SHARED_PAGE_NAME),
            [only] => only.with_extension("html"),
            _ => self.0[0].with_file_name(SHARED_PAGE_NAME),
        }
    }

    /// The heading of the page.
    pub fn title(&self) -> String {
        match &self.0[..] {
            [only] if !only.is_dir() => file_name(only),
            _ => "Your games".to_owned(),
        }
    }

    /// Each file in the order given, and those of a folder from the oldest to the newest. The flag
    /// is whether the user has named the file itself.
    pub fn files(&self) -> Vec<(PathBuf, bool)> {
        let expand = |path: &PathBuf| {
            if !path.is_dir() {
                return vec![(path.clone(), true)];
            }
            let mut found: Vec<PathBuf> = files::list_folder(path)
                .filter(|path| may_be_record(path))
                .collect();
            // Copied files may share one time. Then `game-9` still comes before `game-10`.
            found.sort_by_cached_key(|path| {
                let modified = path.metadata().and_then(|data| data.modified()).ok();
                (modified, path.as_os_str().len(), path.clone())
            });
            found.into_iter().map(|path| (path, false)).collect()
        };
        self.0.iter().flat_map(expand).collect()
    }

    /// Reads the files as one record. A file that the user has named must be sound; any other is
    /// skipped with a notice. So are the earliest, once the later ones have enough moves for a page.
    pub fn read(&self, notify: Notify) -> Result<ParsedRecord> {
        let mut files = self.files();
        let mut records = Vec::new();
        let mut moves = 0;
        while moves < MAX_REPLAYED_MOVES
            && let Some((path, is_named)) = files.pop()
        {
            match read_record(&path) {
                Ok(record) => {
                    moves += record.replayed_moves();
                    records.push((file_name(&path), record));
                }
                Err(error) if is_named => return Err(error),
                Err(error) => notify(format!("Skipped: {error:#}.")),
            }
        }
        if let Some((path, _)) = files.last() {
            notify(format!(
                "{} and the files before it are left out, since the later ones fill the page.",
                path.display()
            ));
        }
        ensure!(
            !records.is_empty(),
            "found no readable record (.jsonl) or replay (.vrs, .txt) in {:?}; name a folder or a file with one",
            self.0
        );
        Ok(ParsedRecord::joined(records.into_iter().rev()))
    }
}

fn may_be_record(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    path.is_file()
        && RECORD_EXTENSIONS
            .iter()
            .any(|known| extension.eq_ignore_ascii_case(known))
}

fn file_name(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

/// Reads a game record or a replay. An error names the file, and says what kind of file is needed.
fn read_record(path: &Path) -> Result<ParsedRecord> {
    File::open(path)
        .map_err(Into::into)
        .and_then(ParsedRecord::read)
        .with_context(|| {
            format!(
                "cannot read the record {} (give a file that --record wrote, or a 2048verse replay)",
                path.display()
            )
        })
}

/// Reviews the games at `level`, or else at the one that their moves suggest. `on_move_graded` is
/// called from the worker threads.
pub fn review_games(
    record: &ParsedRecord,
    grader_players: &PlayerFactory,
    level: Option<PlayerLevel>,
    on_move_graded: &(dyn Fn() + Sync),
) -> Result<RecordReview> {
    let pool = ThreadPoolBuilder::new()
        .num_threads(grader_players.context().settings.thread_count())
        .build()
        .context("cannot start the threads; ask for fewer with --threads")?;
    // The pool grades many moves at once, so each search gets one thread.
    let grader_players = grader_players.with_threads(Some(NonZeroUsize::MIN));
    let choose_level = |rating| level.unwrap_or_else(|| estimate_level(record, rating));
    Ok(pool
        .install(|| RecordReview::of(&record.games, &grader_players, choose_level, on_move_graded)))
}

/// The level that the moves of `record`, which have this `rating`, suggest. If they are all the
/// user's own and no level is saved yet, they are saved.
fn estimate_level(record: &ParsedRecord, rating: PlayerRating) -> PlayerLevel {
    let estimate = if record.games.iter().any(|game| game.has_user_moves()) {
        let is_users_own = record
            .games
            .iter()
            .all(|game| game.has_user_moves() && !game.is_replay);
        if is_users_own
            && saved_level::load().is_none()
            && rating.level().is_some()
            && let Err(error) = saved_level::update(rating)
        {
            log::warn!("{error:#}");
        }
        rating.level()
    } else {
        rating.level_by_accuracy()
    };
    estimate.unwrap_or_else(saved_level::load_or_assume)
}

/// Writes the HTML page to `file`.
pub fn write_page(
    file: AtomicFile,
    title: &str,
    record: &ParsedRecord,
    review: &RecordReview,
) -> io::Result<()> {
    file.commit(review::render_page(title, record, review).as_bytes())
        .map(drop)
}
