//! Loads the fonts that the digit and letter recognisers are trained on.

use std::{
    fs,
    path::{Path, PathBuf},
};

use ab_glyph::FontArc;
use anyhow::{Context, Result, ensure};

use crate::vision::text_renderer::load_font;

/// The usable fonts in `folder`, in the order of their names. It is an error if there is none.
pub fn load_family(folder: &Path) -> Result<Vec<FontArc>> {
    let entries = fs::read_dir(folder)
        .with_context(|| format!("cannot list the font folder {}", folder.display()))?;
    let mut paths: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
    paths.sort();
    let fonts: Vec<_> = paths
        .iter()
        .filter_map(|path| load_font(fs::read(path).ok()?))
        .collect();
    ensure!(
        !fonts.is_empty(),
        "{} holds no font with digits; give a folder of .ttf or .otf files",
        folder.display()
    );
    Ok(fonts)
}
