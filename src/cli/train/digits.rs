use std::{fs, path::PathBuf};

use anyhow::{Context, Result, ensure};

use crate::{
    cli::{Setup, bad_input, options::within, output},
    files::{self, Draft},
    vision::training,
};

/// The digit recogniser that is built into the binary, from font files
#[derive(clap::Args)]
pub struct Args {
    /// Folders of .ttf and .otf files, one for each family
    #[arg(required = true, value_name = "FOLDER")]
    families: Vec<PathBuf>,
    /// Where to write the model
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// How many tiles to draw
    #[arg(long, value_name = "N", default_value_t = 400_000, value_parser = within(100..=2_000_000u32))]
    tiles: u32,
    /// The same seed draws the same tiles
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
}

pub fn run(Args { families, out, tiles, seed }: &Args, setup: &Setup) -> Result<()> {
    let load_family = |folder: &PathBuf| {
        let files =
            fs::read_dir(folder).with_context(|| format!("cannot list the font folder {}", folder.display()))?;
        let mut paths: Vec<PathBuf> = files.flatten().map(|file| file.path()).collect();
        paths.sort();
        let fonts: Vec<_> = paths.iter().filter_map(|path| training::load_font(fs::read(path).ok()?)).collect();
        ensure!(
            !fonts.is_empty(),
            "{} holds no font with digits; give a folder of .ttf or .otf files",
            folder.display()
        );
        Ok(fonts)
    };
    let families = families.iter().map(load_family).collect::<Result<Vec<_>>>().map_err(bad_input)?;
    let cannot_write = || files::cannot_write(out);
    let draft = Draft::new(out).with_context(cannot_write).map_err(bad_input)?;
    output::note(format!("Drawing {tiles} tiles in {} fonts.", families.iter().map(Vec::len).sum::<usize>()));
    let mut losses = Vec::new();
    let model = training::train(&families, *tiles, *seed, |loss| {
        losses.push(loss);
        output::note(format!("Epoch {} of {}: loss {loss:.4}", losses.len(), training::EPOCHS));
    });
    draft.publish(&model).with_context(cannot_write)?;
    setup.output.result(&serde_json::json!({ "loss": losses.last() }), || format!("Wrote {}.", out.display()))
}
