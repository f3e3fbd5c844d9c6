//! `report`: reviews a record, and prints a summary of the page that it writes.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Serialize;

use super::{context::CommandContext, flags::search::EffortArgs, output, players};
use crate::{
    app::{
        grading::{self, GraderPurpose},
        messages::{format::pluralise, grades},
        paths::{CommandFiles, OutputKind},
        report,
    },
    player::PlayerFactory,
    record::ParsedRecord,
    review::{GameReview, GradeTally, MoveGrade, PAGE_MARKER},
    util::{error::bad_input, files},
};

/// Review a recorded game as a web page: accuracy, mistakes, a replay and charts
#[derive(clap::Args)]
#[command(
    after_help = "Every move is judged afresh, at depth 4 unless you give --depth or \
                  --move-time.\n\n\
                  Example:\n  bot2048 play --coach --record mine.jsonl\n  \
                  bot2048 report mine.jsonl --open"
)]
pub struct ReportArgs {
    /// A file that --record or the coach wrote
    record: PathBuf,
    /// Where to write the page [default: beside the record]
    #[arg(long, value_name = "FILE.html")]
    out: Option<PathBuf>,
    /// Open the page in your browser
    #[arg(long)]
    open: bool,
    #[command(flatten)]
    effort: EffortArgs,
}

/// The field names are those of `report --json`.
#[derive(Serialize)]
struct ReportJson {
    page: String,
    games: usize,
    cut_short: bool,
    accuracy: Option<f64>,
    judged: u64,
    missed: u64,
    mistakes: Vec<MistakeJson>,
}

#[derive(Serialize)]
struct MistakeJson {
    game: u32,
    #[serde(rename = "move")]
    number: u64,
    grade: MoveGrade,
}

impl ReportArgs {
    pub fn paths(&self) -> CommandFiles {
        let kind = match self.out {
            Some(_) => OutputKind::Named,
            None => OutputKind::Derived {
                marker: PAGE_MARKER,
            },
        };
        CommandFiles::default()
            .with_inputs("the record", [&self.record])
            .with_outputs_of_kind(kind, "--out", [self.out_path()])
    }

    fn out_path(&self) -> PathBuf {
        self.out
            .clone()
            .unwrap_or_else(|| self.record.with_extension("html"))
    }
}

pub fn run(args: &ReportArgs, context: &CommandContext) -> Result<()> {
    let out = args.out_path();
    let record = report::read_record(&args.record).map_err(bad_input)?;
    let page_file = files::create_output(&out).map_err(bad_input)?;
    if record.is_truncated {
        output::print_stderr("A line at the end of the record is cut short, and is left out.");
    }
    let role = GraderPurpose::Report(&|config| args.effort.apply(config));
    let reviews = review_with_progress(&record, &grading::load_players(&context.config, role)?)?;
    report::write_page(page_file, &args.record, &record, &reviews)
        .with_context(|| files::cannot_write_message(&out))?;

    let tallies = || reviews.iter().map(|review| &review.tally);
    let json = ReportJson {
        page: out.to_string_lossy().into_owned(),
        games: record.games.len(),
        cut_short: record.is_truncated,
        accuracy: GradeTally::accuracy_of(tallies()),
        judged: tallies().map(GradeTally::graded_count).sum(),
        missed: tallies().map(|tally| tally.missed).sum(),
        mistakes: record
            .games
            .iter()
            .zip(tallies())
            .flat_map(|(game, tally)| mistakes(game.number, tally))
            .collect(),
    };
    context
        .output
        .print_result(&json, || format_summary(&json, &reviews))?;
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
) -> Result<Vec<GameReview>> {
    for game in &record.games {
        players::prepare_for_size(grader_players, game.size())?;
    }
    let moves: usize = record.games.iter().map(|game| game.moves.len()).sum();
    let bar = output::progress_bar(moves as u64, "{pos} of {len} moves judged");
    let reviews = report::review_games(record, grader_players, &|| bar.inc(1));
    bar.finish_and_clear();
    reviews
}

fn mistakes(game: u32, tally: &GradeTally) -> impl Iterator<Item = MistakeJson> {
    tally
        .errors
        .iter()
        .filter(|graded| graded.grade().is_mistake_or_worse())
        .map(move |graded| MistakeJson {
            game,
            number: graded.number,
            grade: graded.grade(),
        })
}

fn format_summary(report: &ReportJson, reviews: &[GameReview]) -> String {
    let accuracy_text = match (reviews, report.accuracy) {
        ([only], _) => grades::format_tally(&only.tally) + "\n",
        (_, Some(accuracy)) => {
            format!(
                "Accuracy {accuracy:.1}% over {}.\n",
                pluralise(report.judged, "move", "moves")
            )
        }
        (_, None) => String::new(),
    };
    format!("{accuracy_text}Wrote {}.", report.page)
}
