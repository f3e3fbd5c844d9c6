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

/// A file that takes its place only when published, so a failure leaves the old one whole.
pub struct AtomicFile {
    temporary: NamedTempFile,
    target: PathBuf,
}

impl AtomicFile {
    pub fn new(path: &Path) -> io::Result<Self> {
        // Through a symbolic link, it is the file behind it that is replaced.
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let existing = fs::metadata(&target).ok();
        if existing
            .as_ref()
            .is_some_and(|existing| !existing.is_file())
        {
            return Err(io::Error::other("it is not a regular file"));
        }
        if existing
            .as_ref()
            .is_some_and(|existing| existing.permissions().readonly())
        {
            return Err(io::Error::other("it is read-only"));
        }
        let folder = parent_folder(&target);
        // Opened like any new file, so that it gets the usual permissions and not a temporary file's.
        let temporary = tempfile::Builder::new()
            .prefix(".bot2048")
            .make_in(folder, |path| File::create_new(path))?;
        if let Some(existing) = existing {
            temporary
                .as_file()
                .set_permissions(existing.permissions())?;
        }
        Ok(Self { temporary, target })
    }

    /// Writes `bytes` and puts the file in place. It stays open for more.
    pub fn commit(mut self, bytes: &[u8]) -> io::Result<File> {
        self.write_and_sync(bytes)?;
        Ok(self.temporary.persist(self.target)?)
    }

    /// The same for a file that is too large to be put together in memory.
    pub fn commit_with(
        mut self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        write(&mut self.temporary)?;
        self.commit(&[]).map(drop)
    }

    /// Like [`Self::commit`], but a file that is in the way is kept under the first free one of the names FILE.old,
    /// FILE.old2 and so on, which it gives too.
    pub fn commit_with_backup(mut self, bytes: &[u8]) -> io::Result<(File, Option<PathBuf>)> {
        self.write_and_sync(bytes)?;
        let mut kept = None;
        // Another run may publish its file at any moment.
        loop {
            match self.temporary.persist_noclobber(&self.target) {
                Ok(file) => return Ok((file, kept)),
                Err(failure) if failure.error.kind() == io::ErrorKind::AlreadyExists => {
                    self.temporary = failure.file
                }
                Err(failure) => return Err(failure.error),
            }
            let free = reserve_backup_path(&self.target)?;
            fs::rename(&self.target, &free)?;
            kept = Some(free);
        }
    }

    fn write_and_sync(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.temporary.write_all(bytes)?;
        self.temporary.as_file().sync_all()
    }
}

/// Makes an empty file under that name, so that no other run takes it.
fn reserve_backup_path(path: &Path) -> io::Result<PathBuf> {
    let mut name = with_suffix(path, ".old");
    for count in 2.. {
        match File::create_new(&name) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                name = with_suffix(path, &format!(".old{count}"))
            }
            made => return made.map(|_| name),
        }
    }
    unreachable!("some name is free")
}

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

/// Where all is kept that may be deleted: tables, solutions, dumps and the desktop's grant.
pub fn cache_folder() -> anyhow::Result<PathBuf> {
    app_folder("cache", BaseDirs::cache_dir)
}

/// The folder `name` in `BOT2048_HOME` if that is set, or else ours in the system's `usual` place.
fn app_folder(name: &str, usual: fn(&BaseDirs) -> &Path) -> anyhow::Result<PathBuf> {
    match env::var_os("BOT2048_HOME").filter(|home| !home.is_empty()) {
        Some(home) => Ok(Path::new(&home).join(name)),
        None => {
            let folders = BaseDirs::new()
                .with_context(|| format!("there is no {name} folder for this user; set HOME"))?;
            Ok(usual(&folders).join("bot2048"))
        }
    }
}

/// Begins an output file before the work that fills it, so that a bad path is refused at once, and named.
pub fn create_output(path: &Path) -> anyhow::Result<AtomicFile> {
    AtomicFile::new(path).with_context(|| cannot_write_message(path))
}

pub fn cannot_write_message(path: &Path) -> String {
    format!(
        "cannot write {} (name a file that you may change, in a folder that exists)",
        path.display()
    )
}

/// `path` with `ending` added to its name.
pub fn with_suffix(path: &Path, ending: &str) -> PathBuf {
    let mut name = path.to_owned().into_os_string();
    name.push(ending);
    name.into()
}

/// Makes the folder for one of the bot's own files.
pub fn ensure_parent_folder(path: PathBuf) -> anyhow::Result<PathBuf> {
    path.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .with_context(|| cannot_write_message(&path))?;
    Ok(path)
}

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

/// The one place where the user's bytes become text: UTF-8, or UTF-16 after a byte order mark. What is neither
/// becomes [`char::REPLACEMENT_CHARACTER`].
pub fn text_reader(source: impl Read) -> impl BufRead {
    BufReader::new(
        DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding_rs::UTF_8))
            .bom_override(true)
            .build(source),
    )
}

/// All of a text file of at most `limit_mb` megabytes.
pub fn read_text(path: &Path, limit_mb: u64) -> io::Result<String> {
    io::read_to_string(text_reader(
        read_limited(File::open(path)?, limit_mb)?.as_slice(),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unpublished_draft_leaves_no_trace() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        write_atomically(&path, b"old").unwrap();
        drop(AtomicFile::new(&path).unwrap());
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[cfg(unix)]
    #[test]
    fn links_and_permissions_survive_a_write() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let folder = tempfile::tempdir().unwrap();
        let (file, link) = (folder.path().join("file"), folder.path().join("link"));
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
    fn unicode_decodes_with_any_mark_and_other_bytes_are_marked_as_lost() {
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
