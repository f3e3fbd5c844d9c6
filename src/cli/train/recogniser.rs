//! What the commands that train the digit and the letter recogniser share.

use std::path::PathBuf;

use ab_glyph::FontArc;
use anyhow::{Context, Result};

use crate::{
    app::{fonts, paths::CommandFiles},
    cli::{context::CommandContext, output},
    util::{error::bad_input, files},
};

// The fonts to learn from, and the model to write. A doc comment here would become the commands'
// help.
#[derive(clap::Args)]
pub struct FontTrainingArgs {
    /// Folders of .ttf and .otf files, one for each family
    #[arg(required = true, value_name = "FOLDER")]
    families: Vec<PathBuf>,
    /// Where to write the model
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

impl FontTrainingArgs {
    pub fn paths(&self) -> CommandFiles {
        CommandFiles::default()
            .with_inputs("a font of the folder", &self.families)
            .with_outputs("--out", [&self.out])
    }

    /// Loads the fonts, lets `train` make a model of them, and writes it. `drawn` says what it
    /// draws, such as "100 tiles". `train` reports the loss of each of its `epochs`.
    pub fn train(
        &self,
        context: &CommandContext,
        drawn: &str,
        epochs: u32,
        train: impl FnOnce(&[Vec<FontArc>], &mut dyn FnMut(f32)) -> Vec<u8>,
    ) -> Result<()> {
        let families = self
            .families
            .iter()
            .map(|folder| fonts::load_family(folder));
        let families = families.collect::<Result<Vec<_>>>().map_err(bad_input)?;
        let file = files::create_output(&self.out).map_err(bad_input)?;
        output::print_stderr(format!(
            "Drawing {drawn} in {} fonts.",
            families.iter().map(Vec::len).sum::<usize>()
        ));
        let mut losses = Vec::new();
        let model = train(&families, &mut |loss| {
            losses.push(loss);
            output::print_stderr(format!(
                "Epoch {} of {epochs}: loss {loss:.4}",
                losses.len()
            ));
        });
        file.commit(&model)
            .with_context(|| files::cannot_write_message(&self.out))?;
        context
            .output
            .print_result(&serde_json::json!({ "loss": losses.last() }), || {
                format!("Wrote {}.", self.out.display())
            })
    }
}
