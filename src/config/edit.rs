//! Changes values in a config file, and leaves the rest as the user has it.

use std::{io, path::Path};

use anyhow::{Context, Result, bail};
use toml_edit::{DocumentMut, Item, Value};

use super::{Config, ConfigError, presets::DEFAULTS, read_text};
use crate::{engine::eval::HeuristicWeights, util::files};

/// Fails if writing the config at `path` anew would fail, or would lose some of its text. It need not exist.
pub fn check_rewritable(path: &Path) -> Result<()> {
    let text = read_text(path).unwrap_or_default();
    if let Some(index) = text
        .lines()
        .position(|line| line.contains(char::REPLACEMENT_CHARACTER))
    {
        bail!(
            "{} is left as it is: line {} is not UTF-8, and would be lost; save the file as UTF-8, and try again",
            path.display(),
            index + 1
        );
    }
    files::create_output(path).map(drop)
}

/// Writes the file at `source`, or else the defaults, to `target` with a change. The file is read anew,
/// since the user may have edited it during a long run.
pub fn rewrite(
    source: Option<&Path>,
    target: &Path,
    change: impl FnOnce(&mut DocumentMut),
) -> Result<()> {
    check_rewritable(target)?;
    let old = match source.map(read_text) {
        Some(Err(ConfigError::Unreadable(_, error))) if error.kind() == io::ErrorKind::NotFound => {
            None
        }
        text => text.transpose()?,
    };
    let old = old.unwrap_or_else(|| DEFAULTS.to_owned());
    Config::parse(&old)
        .map_err(|mistake| ConfigError::Invalid(source.unwrap_or(target).to_owned(), mistake))?;
    let mut document: DocumentMut = old.parse()?;
    change(&mut document);
    let text = document.to_string().replace("\r\n", "\n");
    let text = if old.contains("\r\n") {
        text.replace('\n', "\r\n")
    } else {
        text
    };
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

/// Writes a copy of the config at `source` that has these weights.
pub fn save_weights(
    source: Option<&Path>,
    target: &Path,
    mut weights: HeuristicWeights,
) -> Result<()> {
    rewrite(source, target, |document| {
        let section = document["heuristic"].or_insert(toml_edit::table());
        for (name, weight) in weights.named_mut() {
            // By way of its text, or an f32 gains a tail of meaningless digits.
            set_keeping_comment(
                &mut section[name],
                weight
                    .to_string()
                    .parse()
                    .unwrap_or(f64::from(*weight))
                    .into(),
            );
        }
    })
}
