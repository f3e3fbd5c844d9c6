//! The files of endgame tables and 3x3 solutions in the cache folder.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use crate::util::files::TEMPORARY_PREFIX;

const EXTENSION: &str = "table";

/// The file name for `table`, solved for this chance of a 4, in this format `version`. [`clear`]
/// removes all such files.
pub fn file_name(table: &str, four_chance: f32, version: u32) -> String {
    format!("{table}-fours-{four_chance}-v{version}.{EXTENSION}")
}

/// The table files of all odds and versions in `folder`, unfinished ones too, each with its size in
/// bytes. A missing folder has none.
fn list(folder: &Path) -> io::Result<Vec<(PathBuf, u64)>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries?,
    };
    let mut files = Vec::new();
    for entry in entries {
        let entry = entry?;
        let path = entry.path();
        let name = entry.file_name();
        let is_unfinished = name.to_string_lossy().starts_with(TEMPORARY_PREFIX);
        if is_unfinished || path.extension() == Some(EXTENSION.as_ref()) {
            files.push((path, entry.metadata()?.len()));
        }
    }
    Ok(files)
}

/// Removes the tables of all odds and versions from `folder`, and returns the bytes freed.
pub fn clear(folder: &Path) -> io::Result<u64> {
    let mut freed = 0;
    for (path, size) in list(folder)? {
        fs::remove_file(path)?;
        freed += size;
    }
    Ok(freed)
}
