//! The files that a command line reads and writes, and the one check that no output would replace
//! another of them.

use std::{
    fs,
    path::{self, Path, PathBuf},
};

use anyhow::{Result, bail};

use crate::util::files::list_folder;

/// A command's input and output files, each with the name by which an error refers to it.
#[derive(Default)]
pub struct CommandFiles {
    inputs: Vec<(&'static str, PathBuf)>,
    outputs: Vec<(&'static str, PathBuf)>,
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

    /// Adds files that are written. `flag` is the one that names them.
    pub fn with_outputs<P: Into<PathBuf>>(
        mut self,
        flag: &'static str,
        paths: impl IntoIterator<Item = P>,
    ) -> Self {
        self.outputs
            .extend(paths.into_iter().map(|path| (flag, path.into())));
        self
    }

    /// Fails if an output is also an input, or if two outputs are the same file.
    pub fn check_no_overwrite(&self) -> Result<()> {
        for (index, (flag, output)) in self.outputs.iter().enumerate() {
            let shown = output.display();
            if let Some((role, input)) = self
                .inputs
                .iter()
                .find(|(_, input)| is_or_contains(input, output))
            {
                bail!(
                    "writing {shown} would replace {role}, {}; give {flag} another name",
                    input.display()
                );
            }
            if let Some((other, _)) = self.outputs[..index]
                .iter()
                .find(|(_, other)| is_same_file(other, output))
            {
                bail!("{other} and {flag} would both write {shown}; give each a name of its own");
            }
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
