use anyhow::Result;
use clap::CommandFactory;

use super::{Cli, output};

/// Print the completion script for a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(bot2048 completions bash)")]
pub struct Args {
    #[arg(ignore_case = true)]
    shell: clap_complete::Shell,
}

pub fn run(args: &Args) -> Result<()> {
    // By way of memory, since the generator panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "bot2048", &mut script);
    output::print(String::from_utf8_lossy(&script).trim_end())
}
