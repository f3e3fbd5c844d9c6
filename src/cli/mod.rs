//! The command line: it parses the flags, calls `app` or one lower layer, and prints the result. It
//! is the only layer that imports clap.
//!
//! Start at [`run`]. Each subcommand has a module of its name, with its flags and its `run`.
//! `context`, `flags`, `output` and `players` are shared between them, and `live` shows a run of
//! `play`. Doc comments on clap's items are the text of `--help`.

mod bench;
mod calibrate;
mod compare;
mod completions;
mod config;
mod context;
mod demo;
mod doctor;
mod flags;
mod hint;
mod league;
mod live;
mod output;
mod play;
mod players;
mod read;
mod replay;
mod report;
mod tables;
mod train;
mod tune;

use std::{
    env,
    ffi::OsString,
    io::Write,
    path::PathBuf,
    process::{self, ExitCode},
};

use anyhow::Result;
use clap::{ArgAction, CommandFactory, Parser, Subcommand, error::ErrorKind};

use crate::{
    app::{config_file::ConfigSource, error::PipeClosed, paths::CommandFiles},
    config::{Config, ConfigError},
    util::error::{BadInput, bad_input, escape_controls},
};
use context::CommandContext;
use output::ResultPrinter;

/// Plays 2048 in an open browser tab, from pixels alone.
#[derive(Parser)]
#[command(
    version,
    max_term_width = 100,
    help_template = help_template(),
    after_help = "Examples:\n  bot2048 demo\n  bot2048 play --pace turbo\n  bot2048 help play"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Settings file, or the name of a preset [default: ./config.toml, then the user's config
    /// folder]
    #[arg(long, global = true, value_name = "FILE", help_heading = "General")]
    config: Option<PathBuf>,
    /// Print only JSON on standard output, one object a line
    #[arg(long, global = true, help_heading = "General")]
    json: bool,
    /// In `play` and `demo`, log each move and why the bot waits; give it twice to log every
    /// picture
    #[arg(short, long, global = true, action = ArgAction::Count, help_heading = "General")]
    verbose: u8,
}

/// The headings under which `--help` lists the commands.
const COMMAND_GROUPS: [(&str, &[&str]); 4] = [
    (
        "To let the bot play",
        &["demo", "play", "calibrate", "config"],
    ),
    (
        "To improve your own game (see also `play --coach`)",
        &["hint", "report"],
    ),
    (
        "To measure and improve the bot",
        &["bench", "compare", "tune", "league", "train", "tables"],
    ),
    (
        "To set up, or when something goes wrong",
        &["doctor", "read", "replay", "completions"],
    ),
];

/// Clap's own help, but with the commands in their groups.
fn help_template() -> String {
    let commands = Command::augment_subcommands(clap::Command::new(""));
    let line = |name: &&str| {
        Some(format!(
            "  {name:<13}{}\n",
            commands.find_subcommand(name)?.get_about()?
        ))
    };
    let group = |(title, names): (&str, &[&str])| {
        format!(
            "{title}:\n{}\n",
            names.iter().filter_map(line).collect::<String>()
        )
    };
    format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{}Options:\n{{options}}{{after-help}}",
        COMMAND_GROUPS.map(group).concat()
    )
}

#[derive(Subcommand)]
enum Command {
    Play(play::PlayArgs),
    Demo(demo::DemoArgs),
    Calibrate(calibrate::CalibrateArgs),
    Read(read::ReadArgs),
    Replay(replay::ReplayArgs),
    Hint(hint::HintArgs),
    Bench(bench::BenchArgs),
    Compare(compare::CompareArgs),
    Tune(tune::TuneArgs),
    Tables(tables::TablesArgs),
    Train(train::TrainArgs),
    League(league::LeagueArgs),
    Report(report::ReportArgs),
    Doctor(doctor::DoctorArgs),
    Config(config::ConfigArgs),
    Completions(completions::CompletionsArgs),
}

impl Command {
    /// The files that the command reads and writes, apart from the config.
    fn paths(&self, config: &Config) -> CommandFiles {
        match self {
            Self::Play(args) => args.paths(config),
            Self::Demo(args) => args.paths(config),
            Self::Calibrate(args) => args.paths(),
            Self::Read(args) => args.paths(),
            Self::Bench(args) => args.paths(config),
            Self::Tune(args) => args.paths(config),
            Self::Train(args) => args.paths(),
            Self::Report(args) => args.paths(),
            // These write no file, only the bot's own files, or only a file that does not exist.
            Self::Replay(_)
            | Self::Hint(_)
            | Self::Compare(_)
            | Self::Tables(_)
            | Self::League(_)
            | Self::Doctor(_)
            | Self::Config(_)
            | Self::Completions(_) => CommandFiles::default(),
        }
    }
}

/// Runs the command line of this process. The status is 0 when done, 1 when the job could not
/// be done, and 2 for bad usage, config or input.
pub fn run() -> ExitCode {
    let cli = parse_arguments();
    start_logging(cli.verbose);
    match dispatch(cli) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if error.is::<PipeClosed>() => ExitCode::SUCCESS,
        Err(error) => {
            output::print_styled_stderr(format!(
                "{} {}",
                console::style("error:").for_stderr().red().bold(),
                escape_controls(&format!("{error:#}"))
            ));
            if error.is::<BadInput>() || error.is::<ConfigError>() {
                ExitCode::from(2)
            } else {
                ExitCode::FAILURE
            }
        }
    }
}

/// Logs to standard error. `verbosity` is the number of times that --verbose was given.
fn start_logging(verbosity: u8) {
    let level = match verbosity {
        0 => "warn",
        1 => "debug",
        _ => "trace",
    };
    let filter = env_logger::Env::default().default_filter_or(format!("bot2048={level}"));
    // A program that embeds the bot may have a logger of its own.
    let _ = env_logger::Builder::from_env(filter)
        .format(|line, record| {
            let message = escape_controls(&record.args().to_string());
            match record.level() {
                // A warning is for every user, to whom a module's path means nothing.
                log::Level::Warn => writeln!(line, "warning: {message}"),
                level => writeln!(line, "[{level:<5} {}] {message}", record.target()),
            }
        })
        .try_init();
}

/// Parses the command line. On bad usage, `--help` or `--version`, it prints and exits.
fn parse_arguments() -> Cli {
    let parsed = match Cli::try_parse() {
        Err(error)
            if error.kind() == ErrorKind::UnknownArgument
                && env::args_os().any(|argument| argument == "hint") =>
        {
            Cli::try_parse_from(env::args_os().map(escape_board))
        }
        parsed => parsed,
    };
    match parsed {
        Ok(cli) => cli,
        // Clap would quote the arguments with their control characters.
        Err(error) if error.use_stderr() => {
            output::print_stderr(error.to_string().trim_end());
            process::exit(error.exit_code())
        }
        Err(help) => help.exit(),
    }
}

/// Puts a space before a board that begins with a dash, for an empty cell or a ruled line, so that
/// clap does not take it for a flag. Other arguments are returned as they are.
fn escape_board(argument: OsString) -> OsString {
    let text = argument.to_str().unwrap_or_default();
    let first_word = text.split_whitespace().next().unwrap_or_default();
    if text.starts_with('-') && text.len() > "--".len() && !first_word.contains(char::is_alphabetic)
    {
        format!(" {text}").into()
    } else {
        argument
    }
}

fn dispatch(cli: Cli) -> Result<()> {
    let output = ResultPrinter { is_json: cli.json };
    let load_context = || -> Result<CommandContext> {
        let config_source = ConfigSource::find(cli.config.clone());
        // `calibrate` creates the file that it is given.
        let config = config_source.load(matches!(cli.command, Command::Calibrate(_)))?;
        cli.command
            .paths(&config)
            .with_inputs("the config", config_source.protected_file())
            .check_outputs()
            .map_err(bad_input)?;
        Ok(CommandContext {
            config,
            config_source,
            output,
        })
    };
    match &cli.command {
        Command::Play(args) => play::run(args, &load_context()?),
        Command::Demo(args) => demo::run(args, &load_context()?),
        Command::Calibrate(args) => calibrate::run(args, &load_context()?),
        Command::Read(args) => read::run(args, &load_context()?),
        Command::Replay(args) => replay::run(args, &load_context()?),
        Command::Hint(args) => hint::run(args, load_context()?),
        Command::Bench(args) => bench::run(args, load_context()?),
        Command::Compare(args) => compare::run(args, &load_context()?),
        Command::Tune(args) => tune::run(args, load_context()?),
        Command::Tables(args) => tables::run(args, &load_context()?),
        Command::Train(args) => train::run(args, &load_context()?),
        Command::League(args) => league::run(args, load_context()?),
        Command::Report(args) => report::run(args, &load_context()?),
        // These must work with a broken config too.
        Command::Doctor(_) => doctor::run(load_context(), output),
        Command::Config(args) => config::run(args, cli.config.clone(), output),
        Command::Completions(args) => completions::run(args, Cli::command()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_help_lists_every_command_and_the_general_flags() {
        let help = Cli::command().render_help().to_string();
        for command in Cli::command().get_subcommands() {
            assert!(
                help.contains(&format!("\n  {} ", command.get_name())),
                "{help}"
            );
        }
        assert!(help.contains("--config <FILE>"), "{help}");
    }
}
