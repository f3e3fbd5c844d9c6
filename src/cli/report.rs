//! `report`: reviews records, and prints a summary of the page that it writes.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Serialize;

use super::{
    context::CommandContext,
    flags::{level::LevelArgs, search::EffortArgs},
    output, players,
};
use crate::{
    app::{
        grading::{self, GraderPurpose},
        messages::{format::pluralise, grades},
        paths::{CommandFiles, OutputKind},
        report::{self, RecordSources},
    },
    game::Tile,
    player::PlayerFactory,
    record::{ParsedRecord, reader::RecordedGame},
    review::{GradeTally, MoveGrade, PAGE_MARKER, PlayerLevel, ReasonCount, RecordReview},
    util::{error::bad_input, files},
};

/// The summary lists this many of the latest games, and as many kinds of mistake.
const ROWS_SHOWN: usize = 5;

/// Review recorded games as a web page: accuracy, mistakes, practice and progress
#[derive(clap::Args)]
#[command(
    after_help = "Every move is judged afresh, at depth 4 unless you give --depth or \
                  --move-time.\n\n\
                  Example:\n  bot2048 play --coach\n  \
                  bot2048 report --open"
)]
pub struct ReportArgs {
    /// Files that --record or the coach wrote, 2048verse replays, or folders of them [default: all
    /// that the coach has recorded]
    #[arg(value_name = "RECORD")]
    records: Vec<PathBuf>,
    /// Where to write the page [default: beside the record; for several, review.html]
    #[arg(long, value_name = "FILE.html")]
    out: Option<PathBuf>,
    /// Open the page in your browser
    #[arg(long)]
    open: bool,
    #[command(flatten)]
    level: LevelArgs,
    #[command(flatten)]
    effort: EffortArgs,
}

/// The field names, here and below, are those of `report --json`.
#[derive(Serialize)]
struct ReportJson<'a> {
    page: String,
    games: usize,
    cut_short: bool,
    level: PlayerLevel,
    accuracy: Option<f64>,
    judged: u64,
    missed: u64,
    mistakes: Vec<MistakeJson>,
    reasons: Vec<ReasonCount>,
    trend: Vec<GameJson<'a>>,
}

#[derive(Serialize)]
struct MistakeJson {
    game: u32,
    #[serde(rename = "move")]
    number: u64,
    grade: MoveGrade,
    reason: Option<String>,
}

#[derive(Serialize)]
struct GameJson<'a> {
    game: u32,
    file: Option<&'a str>,
    score: u64,
    max_tile: Tile,
    accuracy: Option<f64>,
    judged: u64,
    mistakes: usize,
}

impl ReportArgs {
    pub fn paths(&self) -> CommandFiles {
        // `run` reports that there is nothing to review.
        let Ok(sources) = RecordSources::new(&self.records) else {
            return CommandFiles::default();
        };
        let kind = match self.out {
            Some(_) => OutputKind::Named,
            None => OutputKind::Derived {
                marker: PAGE_MARKER,
            },
        };
        CommandFiles::default()
            .with_inputs(
                "the record",
                sources.files().into_iter().map(|(path, _)| path),
            )
            .with_outputs_of_kind(kind, "--out", [self.out_path(&sources)])
    }

    fn out_path(&self, sources: &RecordSources) -> PathBuf {
        self.out.clone().unwrap_or_else(|| sources.page_path())
    }
}

pub fn run(args: &ReportArgs, context: &CommandContext) -> Result<()> {
    let sources = RecordSources::new(&args.records).map_err(bad_input)?;
    let out = args.out_path(&sources);
    let record = sources.read(output::print_stderr).map_err(bad_input)?;
    let page_file = files::create_output(&out).map_err(bad_input)?;
    if record.is_truncated {
        output::print_stderr("The end of a record is cut short, and is left out.");
    }
    let role = GraderPurpose::Report(&|config| args.effort.apply(config));
    let grader_players = grading::load_players(&context.config, role)?;
    let review = review_with_progress(&record, &grader_players, args.level.level)?;
    report::write_page(page_file, &sources.title(), &record, &review)
        .with_context(|| files::cannot_write_message(&out))?;

    let games = || record.games.iter().zip(review.tallies());
    let json = ReportJson {
        page: out.to_string_lossy().into_owned(),
        games: record.games.len(),
        cut_short: record.is_truncated,
        level: review.level,
        accuracy: review.accuracy(),
        judged: review.tallies().map(GradeTally::graded_count).sum(),
        missed: review.tallies().map(|tally| tally.missed).sum(),
        mistakes: games().flat_map(mistakes_json).collect(),
        reasons: review.reason_counts(),
        trend: games().map(game_json).collect(),
    };
    context
        .output
        .print_result(&json, || format_summary(&json, &review))?;
    if args.open {
        open::that_detached(&out)
            .with_context(|| format!("found no browser; open {} yourself", out.display()))?;
    }
    Ok(())
}

/// Prepares the grader for each size of board in the record, and reviews it with a progress bar.
fn review_with_progress(
    record: &ParsedRecord,
    grader_players: &PlayerFactory,
    level: Option<PlayerLevel>,
) -> Result<RecordReview> {
    for game in &record.games {
        players::prepare_for_size(grader_players, game.size())?;
    }
    let bar = output::progress_bar(
        record.replayed_moves() as u64,
        "{pos} of {len} moves judged",
    );
    let review = report::review_games(record, grader_players, level, &|| bar.inc(1));
    bar.finish_and_clear();
    review
}

fn mistakes_json((game, tally): (&RecordedGame, &GradeTally)) -> impl Iterator<Item = MistakeJson> {
    tally.mistakes().map(move |graded| MistakeJson {
        game: game.number,
        number: graded.number,
        grade: graded.grade(),
        reason: graded.reason(),
    })
}

fn game_json<'a>((game, tally): (&'a RecordedGame, &GradeTally)) -> GameJson<'a> {
    GameJson {
        game: game.number,
        file: game.file.as_deref(),
        score: game.score,
        max_tile: game.max_tile,
        accuracy: tally.accuracy(),
        judged: tally.graded_count(),
        mistakes: tally.mistakes().count(),
    }
}

fn format_summary(report: &ReportJson, review: &RecordReview) -> String {
    let mut lines = Vec::new();
    match (&review.games[..], report.accuracy) {
        ([only], _) => lines.push(grades::format_tally(&only.tally)),
        (_, Some(accuracy)) => {
            let moves = pluralise(report.judged, "move", "moves");
            lines.push(format!("Accuracy {accuracy:.1}% over {moves}."));
            lines.extend(review.tallies().find_map(grades::format_tally_level));
            lines.push(format_trend(&report.trend));
        }
        (_, None) => {}
    }
    if !report.reasons.is_empty() {
        lines.push("The commonest mistakes:".to_owned());
        let row = |counted: &ReasonCount| format!("{:>6}  {}", counted.count, counted.title);
        lines.extend(report.reasons.iter().take(ROWS_SHOWN).map(row));
    }
    lines.push(format!("Wrote {}.", report.page));
    lines.join("\n")
}

/// A table of the latest games that were judged.
fn format_trend(games: &[GameJson]) -> String {
    let row = |game: &GameJson| {
        Some(format!(
            "\n{:>6}{:>9}{:>9}{:>9.1}%{:>10}",
            game.game,
            game.score,
            game.max_tile.value(),
            game.accuracy?,
            game.mistakes
        ))
    };
    let rows: Vec<String> = games.iter().filter_map(row).collect();
    let latest = rows[rows.len().saturating_sub(ROWS_SHOWN)..].concat();
    format!("  Game    Score  Largest  Accuracy  Mistakes{latest}")
}
