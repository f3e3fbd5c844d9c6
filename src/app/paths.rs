//! The files that a command line reads and writes, and the one check that no output would do
//! harm.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::{self, Path, PathBuf},
};

use anyhow::{Result, bail};

use crate::{
    config::{self, presets},
    util::files::{self, list_folder},
};

/// A file's marker is looked for in this many of its first bytes. Ours all have it far sooner.
const MARKER_SEARCH_BYTES: u64 = 1 << 20;

/// A command's input and output files, each with the name by which an error refers to it.
#[derive(Default)]
pub struct CommandFiles {
    inputs: Vec<(&'static str, PathBuf)>,
    outputs: Vec<OutputFile>,
}

/// A file that a command writes.
struct OutputFile {
    /// The flag that names it, or from whose value its name follows.
    flag: &'static str,
    path: PathBuf,
    kind: OutputKind,
}

/// What decides whether a file may be written.
#[derive(Clone, Copy)]
pub enum OutputKind {
    /// The user gave its name, and it is no config.
    Named,
    Config,
    /// The user did not give its name. So it may replace only a file of the bot's own, which is one
    /// that contains `marker`.
    Derived {
        marker: &'static str,
    },
}

impl OutputFile {
    /// Fails if the file would replace one that the bot did not write, or pass for a config.
    fn check_name(&self) -> Result<()> {
        let Self { flag, path, kind } = self;
        let shown = path.display();
        let name = path.file_name().unwrap_or_default();
        let is_config_name = name.eq_ignore_ascii_case(config::FILE_NAME) || presets::is_name(name);
        match kind {
            OutputKind::Named if is_config_name => bail!(
                "commands in its folder would take {shown} for a config; give {flag} another \
                 name"
            ),
            OutputKind::Derived { marker } if path.exists() && !contains(path, marker) => bail!(
                "that would replace {shown}, which bot2048 did not write; move that file, or give \
                 {flag} another name"
            ),
            _ => Ok(()),
        }
    }
}

/// Whether `path` is a readable file with `marker` near its start.
fn contains(path: &Path, marker: &str) -> bool {
    let read_start = || {
        let start = File::open(path)?.take(MARKER_SEARCH_BYTES);
        io::read_to_string(files::text_reader(start))
    };
    path.is_file() && read_start().is_ok_and(|text| text.contains(marker))
}

impl CommandFiles {
    /// Adds files that are read. `role` is such as "the config". A folder covers the files in it.
    pub fn with_inputs<P: Into<PathBuf>>(
        mut self,
        role: &'static str,
        paths: impl IntoIterator<Item = P>,
    ) -> Self {
        self.inputs
            .extend(paths.into_iter().map(|path| (role, path.into())));
        self
    }

    /// Adds files that are written, which `flag` names and which are no configs.
    pub fn with_outputs<P: Into<PathBuf>>(
        self,
        flag: &'static str,
        paths: impl IntoIterator<Item = P>,
    ) -> Self {
        self.with_outputs_of_kind(OutputKind::Named, flag, paths)
    }

    /// Adds files that are written. `flag` is the one with which the user can give another name.
    pub fn with_outputs_of_kind<P: Into<PathBuf>>(
        mut self,
        kind: OutputKind,
        flag: &'static str,
        paths: impl IntoIterator<Item = P>,
    ) -> Self {
        let paths = paths.into_iter().map(Into::into);
        self.outputs
            .extend(paths.map(|path| OutputFile { flag, path, kind }));
        self
    }

    /// Fails if an output is also an input or another output, or has a name that its
    /// [`OutputKind`] forbids.
    pub fn check_outputs(&self) -> Result<()> {
        for (index, output) in self.outputs.iter().enumerate() {
            let OutputFile { flag, path, .. } = output;
            let shown = path.display();
            if let Some((role, input)) = self
                .inputs
                .iter()
                .find(|(_, input)| is_or_contains(input, path))
            {
                bail!(
                    "writing {shown} would replace {role}, {}; give {flag} another name",
                    input.display()
                );
            }
            if let Some(other) = self.outputs[..index]
                .iter()
                .find(|other| is_same_file(&other.path, path))
            {
                bail!(
                    "{} and {flag} would both write {shown}; give each a name of its own",
                    other.flag
                );
            }
            output.check_name()?;
        }
        Ok(())
    }
}

/// Whether `input` is the file `output`, or a folder that directly contains it.
fn is_or_contains(input: &Path, output: &Path) -> bool {
    is_same_file(input, output) || list_folder(input).any(|entry| is_same_file(&entry, output))
}

/// Compares through any links. The files need not exist yet.
fn is_same_file(a: &Path, b: &Path) -> bool {
    // Opening a pipe to compare it would wait for a writer.
    let are_files = a.is_file() && b.is_file();
    (are_files && same_file::is_same_file(a, b).unwrap_or(false))
        || resolve_links(a) == resolve_links(b)
}

/// The absolute path, with the links followed in as much of it as exists.
fn resolve_links(path: &Path) -> PathBuf {
    let path = path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let resolve = |start: &Path| {
        Some(
            fs::canonicalize(start)
                .ok()?
                .join(path.strip_prefix(start).ok()?),
        )
    };
    path.ancestors()
        .find_map(resolve)
        .unwrap_or_else(|| path.clone())
}
