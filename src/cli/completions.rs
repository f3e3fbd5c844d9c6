//! `completions`: prints a completion script.

use anyhow::Result;

use super::output;

/// Print the completion script for a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(bot2048 completions bash)")]
pub struct CompletionsArgs {
    #[arg(ignore_case = true)]
    shell: clap_complete::Shell,
}

/// `command` describes the whole command line.
pub fn run(args: &CompletionsArgs, mut command: clap::Command) -> Result<()> {
    // Buffered, since the generator panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "bot2048", &mut script);
    output::print(String::from_utf8_lossy(&script).trim_end())
}
