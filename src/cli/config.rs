//! `config`: writes or prints a built-in config.

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::PossibleValuesParser;

use super::output::ResultPrinter;
use crate::{
    app::config_file,
    config::{
        Config,
        presets::{self, DEFAULTS},
    },
    util::{error::bad_input, files},
};

/// Write the commented default config, for editing
#[derive(clap::Args)]
#[command(after_help = "It never replaces a file.\n\n\
                  Examples:\n  \
                  bot2048 config\n  \
                  bot2048 config mine.toml --preset corner")]
pub struct ConfigArgs {
    /// Where to write it; `-` prints it [default: in the user's config folder]
    file: Option<PathBuf>,
    /// Write this preset instead
    #[arg(
        long,
        value_name = "NAME",
        value_parser = PossibleValuesParser::new(presets::all().map(|(name, _)| name))
    )]
    preset: Option<String>,
}

/// `explicit_path` is the file that --config gives.
pub fn run(args: &ConfigArgs, explicit_path: Option<PathBuf>, output: ResultPrinter) -> Result<()> {
    let text = presets::all()
        .find(|&(name, _)| args.preset.as_deref() == Some(name))
        .map_or(DEFAULTS, |(_, text)| text);
    let path = match args.file.clone().or(explicit_path) {
        Some(path) => path,
        None => files::ensure_parent_folder(Config::user_path()?)?,
    };
    if path.as_os_str() == "-" {
        return output.print_result(&serde_json::json!({ "text": text }), || {
            text.trim_end().to_owned()
        });
    }
    config_file::write_new(&path, text).map_err(bad_input)?;
    output.print_result(
        &serde_json::json!({ "path": path.to_string_lossy() }),
        || format!("Wrote {}.", path.display()),
    )
}
