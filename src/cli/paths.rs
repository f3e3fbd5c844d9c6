//! The files that a command line reads and writes, and the one check that no output would replace another of them.

use std::{
    fs,
    path::{self, Path, PathBuf},
};

use anyhow::{Result, bail};

/// A command's files, each with what a message calls it.
#[derive(Default)]
pub struct Paths {
    inputs: Vec<(&'static str, PathBuf)>,
    outputs: Vec<(&'static str, PathBuf)>,
}

impl Paths {
    /// `role` is such as "the config". A folder stands for the files in it.
    pub fn reads<P: Into<PathBuf>>(mut self, role: &'static str, paths: impl IntoIterator<Item = P>) -> Self {
        self.inputs.extend(paths.into_iter().map(|path| (role, path.into())));
        self
    }

    /// `flag` is the one that names the output.
    pub fn writes<P: Into<PathBuf>>(mut self, flag: &'static str, paths: impl IntoIterator<Item = P>) -> Self {
        self.outputs.extend(paths.into_iter().map(|path| (flag, path.into())));
        self
    }

    pub fn check(&self) -> Result<()> {
        for (at, (flag, output)) in self.outputs.iter().enumerate() {
            let shown = output.display();
            if let Some((role, input)) = self.inputs.iter().find(|(_, input)| is_or_holds(input, output)) {
                bail!("writing {shown} would replace {role}, {}; give {flag} another name", input.display());
            }
            if let Some((other, _)) = self.outputs[..at].iter().find(|(_, other)| is_same(other, output)) {
                bail!("{other} and {flag} would both write {shown}; give each a name of its own");
            }
        }
        Ok(())
    }
}

fn is_or_holds(input: &Path, output: &Path) -> bool {
    let mut held = fs::read_dir(input).into_iter().flatten().flatten();
    is_same(input, output) || held.any(|entry| is_same(&entry.path(), output))
}

/// Through any links, and for files that are yet to be made.
fn is_same(a: &Path, b: &Path) -> bool {
    // Opening a pipe to compare it would wait for a writer.
    let are_files = a.is_file() && b.is_file();
    are_files && same_file::is_same_file(a, b).unwrap_or(false) || resolved(a) == resolved(b)
}

/// With the links followed in as much of the path as exists.
fn resolved(path: &Path) -> PathBuf {
    let path = path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let resolve = |start: &Path| Some(fs::canonicalize(start).ok()?.join(path.strip_prefix(start).ok()?));
    path.ancestors().find_map(resolve).unwrap_or_else(|| path.clone())
}
