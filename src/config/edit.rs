//! Changes values in a config file, and keeps the user's comments, layout and line endings.

use std::{io, path::Path};

use anyhow::{Context, Result, bail};
use toml_edit::{DocumentMut, Item, Value};

use super::{Config, ConfigError, presets::DEFAULTS, read_text};
use crate::{engine::eval::HeuristicWeights, util::files};

/// Fails if the config at `path` could not be rewritten, or would lose some of its text by that.
/// The file need not exist.
pub fn check_rewritable(path: &Path) -> Result<()> {
    let text = read_text(path).unwrap_or_default();
    if let Some(index) = text
        .lines()
        .position(|line| line.contains(char::REPLACEMENT_CHARACTER))
    {
        bail!(
            "{} is left as it is: line {} is not UTF-8, and would be lost; \
             save the file as UTF-8, and try again",
            path.display(),
            index + 1
        );
    }
    files::create_output(path).map(drop)
}

/// Applies `change` to the file at `source`, or to the defaults if there is none, and writes the
/// result to `target`. The file is read again, since the user may have edited it during a long run.
/// Fails without writing if it is invalid.
pub fn rewrite(
    source: Option<&Path>,
    target: &Path,
    change: impl FnOnce(&mut DocumentMut),
) -> Result<()> {
    check_rewritable(target)?;
    let old = match source.map(read_text) {
        None => DEFAULTS.to_owned(),
        Some(Err(ConfigError::Unreadable(_, error))) if error.kind() == io::ErrorKind::NotFound => {
            DEFAULTS.to_owned()
        }
        Some(text) => text?,
    };
    Config::parse(&old)
        .map_err(|error| ConfigError::Invalid(source.unwrap_or(target).to_owned(), error))?;
    let mut document: DocumentMut = old.parse()?;
    change(&mut document);
    let mut text = document.to_string().replace("\r\n", "\n");
    if old.contains("\r\n") {
        text = text.replace('\n', "\r\n");
    }
    files::write_atomically(target, text.as_bytes())
        .with_context(|| files::cannot_write_message(target))
}

/// Replaces a value and keeps the comment beside it.
pub fn set_keeping_comment(item: &mut Item, mut value: Value) {
    if let Some(old) = item.as_value() {
        *value.decor_mut() = old.decor().clone();
    }
    *item = Item::Value(value);
}

/// Writes to `target` a copy of the config at `source`, or of the defaults, with these weights.
pub fn save_weights(
    source: Option<&Path>,
    target: &Path,
    mut weights: HeuristicWeights,
) -> Result<()> {
    rewrite(source, target, |document| {
        let section = document["heuristic"].or_insert(toml_edit::table());
        for (name, weight) in weights.named_mut() {
            // A plain conversion from f32 to f64 would add a tail of meaningless digits.
            let value = weight.to_string().parse().unwrap_or(f64::from(*weight));
            set_keeping_comment(&mut section[name], value.into());
        }
    })
}
