//! Reading and writing the user's files safely.

use std::{
    env,
    fs::{self, File},
    io::{self, BufRead, BufReader, Read, Write},
    path::{Path, PathBuf},
};

use anyhow::Context;
use directories::BaseDirs;
use encoding_rs_io::DecodeReaderBytesBuilder;
use tempfile::NamedTempFile;

/// How the name of a file begins while it is being written. Only a killed process leaves one.
pub const TEMPORARY_PREFIX: &str = ".bot2048";

/// A file that replaces its target only when committed, so a failure leaves the old one intact.
/// Until then nothing is on disk.
pub struct AtomicFile {
    target: PathBuf,
}

impl AtomicFile {
    /// Checks that `path` can be written. Fails if a file there is read-only, or is not a regular
    /// file.
    pub fn new(path: &Path) -> io::Result<Self> {
        // Through a symbolic link, it is the file behind it that is replaced.
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let file = Self { target };
        file.create_temporary()?;
        Ok(file)
    }

    /// Writes `bytes` and moves the file into place. Returns it still open, for further writes.
    pub fn commit(self, bytes: &[u8]) -> io::Result<File> {
        self.commit_with(|file| file.write_all(bytes))
    }

    /// Like [`Self::commit`], for contents that are too large to assemble in memory.
    pub fn commit_with(
        self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<File> {
        Ok(self.write_temporary(write)?.persist(self.target)?)
    }

    /// Like [`Self::commit`], but an existing file is kept under the first free one of the names
    /// FILE.old, FILE.old2 and so on. Also returns that name, if there was such a file.
    pub fn commit_with_backup(self, bytes: &[u8]) -> io::Result<(File, Option<PathBuf>)> {
        let mut temporary = self.write_temporary(|file| file.write_all(bytes))?;
        let mut last_backup = None;
        // Another run may commit its file at any moment, so try until the target is free.
        loop {
            match temporary.persist_noclobber(&self.target) {
                Ok(file) => return Ok((file, last_backup)),
                Err(failure) if failure.error.kind() == io::ErrorKind::AlreadyExists => {
                    temporary = failure.file
                }
                Err(failure) => return Err(failure.error),
            }
            let backup = reserve_backup_path(&self.target)?;
            fs::rename(&self.target, &backup)?;
            last_backup = Some(backup);
        }
    }

    /// An empty file beside the target, with the permissions of any file that is there.
    fn create_temporary(&self) -> io::Result<NamedTempFile> {
        let existing = fs::metadata(&self.target).ok();
        if let Some(existing) = &existing {
            if !existing.is_file() {
                return Err(io::Error::other("it is not a regular file"));
            }
            if existing.permissions().readonly() {
                return Err(io::Error::other("it is read-only"));
            }
        }
        // Opened like any new file, so that it gets the usual permissions and not the private ones
        // of a temporary file.
        let temporary = tempfile::Builder::new()
            .prefix(TEMPORARY_PREFIX)
            .make_in(parent_folder(&self.target), |path| File::create_new(path))?;
        if let Some(existing) = existing {
            temporary
                .as_file()
                .set_permissions(existing.permissions())?;
        }
        Ok(temporary)
    }

    /// A temporary file whose contents are safely on disk.
    fn write_temporary(
        &self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<NamedTempFile> {
        let mut temporary = self.create_temporary()?;
        write(temporary.as_file_mut())?;
        temporary.as_file().sync_all()?;
        Ok(temporary)
    }
}

/// Copies any file at `path` to the first free one of the names FILE.old, FILE.old2 and so on, and
/// returns that name.
pub fn back_up(path: &Path) -> anyhow::Result<Option<PathBuf>> {
    if !path.exists() {
        return Ok(None);
    }
    let backup = reserve_backup_path(path).with_context(|| cannot_write_message(path))?;
    fs::copy(path, &backup).with_context(|| cannot_write_message(&backup))?;
    Ok(Some(backup))
}

/// Finds the first free backup name for `path`, and creates an empty file there so that no other
/// run takes it.
fn reserve_backup_path(path: &Path) -> io::Result<PathBuf> {
    let mut name = with_suffix(path, ".old");
    for count in 2.. {
        match File::create_new(&name) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                name = with_suffix(path, &format!(".old{count}"))
            }
            Err(error) => return Err(error),
            Ok(_) => return Ok(name),
        }
    }
    unreachable!("some name is free")
}

/// The folder that holds `path`, which is `.` for a bare file name.
fn parent_folder(path: &Path) -> &Path {
    path.parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

/// Where the user's config is kept.
pub fn config_folder() -> anyhow::Result<PathBuf> {
    app_folder("config", BaseDirs::config_dir)
}

/// Where trained models, learned tiles and coached games are kept.
pub fn data_folder() -> anyhow::Result<PathBuf> {
    app_folder("data", BaseDirs::data_dir)
}

/// Where everything is kept that may be deleted: tables, solutions, dumps and the desktop's
/// permission to share the screen.
pub fn cache_folder() -> anyhow::Result<PathBuf> {
    app_folder("cache", BaseDirs::cache_dir)
}

/// The folder `name` in `BOT2048_HOME` if that is set, or else `bot2048` in the system's folder of
/// that kind.
fn app_folder(name: &str, system_folder: fn(&BaseDirs) -> &Path) -> anyhow::Result<PathBuf> {
    match env::var_os("BOT2048_HOME").filter(|home| !home.is_empty()) {
        Some(home) => Ok(Path::new(&home).join(name)),
        None => {
            let folders = BaseDirs::new()
                .with_context(|| format!("there is no {name} folder for this user; set HOME"))?;
            Ok(system_folder(&folders).join("bot2048"))
        }
    }
}

/// The paths in `folder`, in no particular order. Entries that cannot be read are skipped, and a
/// folder that is missing or unreadable has none.
pub fn list_folder(folder: &Path) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
}

/// Opens an output file, with an error that names it. Call this before the work that fills the
/// file, so that a bad path is refused at once.
pub fn create_output(path: &Path) -> anyhow::Result<AtomicFile> {
    AtomicFile::new(path).with_context(|| cannot_write_message(path))
}

/// The context for any error in writing `path`, with advice for the user.
pub fn cannot_write_message(path: &Path) -> String {
    format!(
        "cannot write {} (name a file that you may change, in a folder that exists)",
        path.display()
    )
}

/// `path` with `suffix` appended to its name.
pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.to_owned().into_os_string();
    name.push(suffix);
    name.into()
}

/// Creates the folders above `path`, and returns it. This is for the bot's own files.
pub fn ensure_parent_folder(path: PathBuf) -> anyhow::Result<PathBuf> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder).with_context(|| cannot_write_message(&path))?;
    }
    Ok(path)
}

/// Replaces the file at `path` by `bytes`, or leaves it as it was. See [`AtomicFile`].
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    AtomicFile::new(path)?.commit(bytes).map(drop)
}

/// Reads all of `source`, but refuses more than `limit_mb` megabytes.
pub fn read_limited(source: impl Read, limit_mb: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take((limit_mb << 20) + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit_mb << 20 {
        return Err(io::Error::other(format!(
            "it is larger than the limit of {limit_mb} MB"
        )));
    }
    Ok(bytes)
}

/// Decodes `source` as UTF-8, or as UTF-16 after a byte order mark. Invalid bytes become
/// [`char::REPLACEMENT_CHARACTER`]. All of the user's text is decoded here.
pub fn text_reader(source: impl Read) -> impl BufRead {
    BufReader::new(
        DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding_rs::UTF_8))
            .bom_override(true)
            .build(source),
    )
}

/// Reads a text file through [`text_reader`], but refuses more than `limit_mb` megabytes.
pub fn read_text(path: &Path, limit_mb: u64) -> io::Result<String> {
    io::read_to_string(text_reader(
        read_limited(File::open(path)?, limit_mb)?.as_slice(),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_uncommitted_file_leaves_no_trace() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        write_atomically(&path, b"old").unwrap();
        // As in a process that is killed, nothing is dropped.
        std::mem::forget(AtomicFile::new(&path).unwrap());
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn a_backup_replaces_no_earlier_one() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        assert_eq!(back_up(&path).unwrap(), None);
        let backups = ["first", "second"].map(|text| {
            fs::write(&path, text).unwrap();
            back_up(&path).unwrap().unwrap()
        });
        let texts = backups.map(|backup| fs::read_to_string(backup).unwrap());
        assert_eq!(texts, ["first", "second"]);
    }

    #[cfg(unix)]
    #[test]
    fn links_and_permissions_survive_a_write() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("file");
        let link = folder.path().join("link");
        fs::write(&file, "old").unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
        symlink(&file, &link).unwrap();
        write_atomically(&link, b"new").unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read(&file).unwrap(), b"new");
        assert_eq!(
            fs::metadata(&file).unwrap().permissions().mode() & 0o777,
            0o640
        );
    }

    #[test]
    fn unicode_decodes_with_any_byte_order_mark_and_invalid_bytes_are_replaced() {
        let decoded = |bytes: &[u8]| io::read_to_string(text_reader(bytes)).unwrap();
        let utf16 = |unit: fn(u16) -> [u8; 2]| {
            "\u{feff}# é"
                .encode_utf16()
                .flat_map(unit)
                .collect::<Vec<u8>>()
        };
        for bytes in [
            "# é".into(),
            "\u{feff}# é".into(),
            utf16(u16::to_le_bytes),
            utf16(u16::to_be_bytes),
        ] {
            assert_eq!(decoded(&bytes), "# é");
        }
        assert_eq!(decoded(b"# \xe9\n"), "# \u{fffd}\n");
    }
}
